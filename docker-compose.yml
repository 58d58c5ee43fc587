# Sluice on PostgreSQL, with a Temporal server of its own and that server's UI.
#
#   cat > .env <<END
#   POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   SLUICE_MASTER_KEY=$(openssl rand -base64 32)
#   SLUICE_ADMIN_PASSWORD=$(openssl rand -hex 12)
#   END
#   docker compose up --build
#
# Keep .env: the master key opens the stored secrets. Temporal and its UI have no
# login, so never publish their ports beyond 127.0.0.1.
name: sluice

x-database-password: &database-password ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 16}
x-temporal-tools: &temporal-tools temporalio/admin-tools:1.31.0

services:
  sluice:
    build: .
    command: [serve]
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }
    environment:
      SLUICE_DATABASE_URL: postgres://sluice@postgres:5432/sluice?sslmode=disable
      # Apart from the URL, so that it needs no escaping.
      PGPASSWORD: *database-password
      SLUICE_MASTER_KEY: ${SLUICE_MASTER_KEY:?set it in .env to the output of openssl rand -base64 32, and keep it}
      SLUICE_ADMIN_EMAIL: ${SLUICE_ADMIN_EMAIL:-admin@localhost}
      SLUICE_ADMIN_PASSWORD: ${SLUICE_ADMIN_PASSWORD:?set it in .env to the first password of the admin}
      SLUICE_PUBLIC_URL: ${SLUICE_PUBLIC_URL:-http://127.0.0.1:8080}
      SLUICE_TRUSTED_PROXIES: ${SLUICE_TRUSTED_PROXIES:-}
      SLUICE_EGRESS_ALLOW: ${SLUICE_EGRESS_ALLOW:-}
      SLUICE_TEMPORAL_UI_URL: http://127.0.0.1:8233
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8080:8080"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:16
    # Each of Temporal's four services has pools of its own.
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    environment:
      POSTGRES_USER: sluice
      POSTGRES_PASSWORD: *database-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: during its first set-up the image listens on the socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sluice]
      interval: 2s
      retries: 60

  temporal-schema:
    image: *temporal-tools
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: sluice
      SQL_PASSWORD: *database-password
    entrypoint: [sh, -euc]
    command:
      - |
        migrate() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: sluice
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      LOG_LEVEL: warn
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/settings.yaml
    configs:
      - { source: temporal-settings, target: /etc/temporal/settings.yaml }
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60

  temporal-namespace:
    image: *temporal-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -euc]
    command:
      - |
        for _ in $$(seq 60); do
          temporal operator namespace describe -n default >/dev/null 2>&1 && exit 0
          temporal operator namespace create -n default --retention 720h || sleep 1
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports: ["127.0.0.1:8233:8080"]

configs:
  temporal-settings:
    content: |
      # The first workflow task comes back with the start.
      system.enableEagerWorkflowStart: [{ value: true }]
      # A decision's workflow id is used again as soon as its queued event may go.
      history.workflowIdReuseMinimalInterval: [{ value: 0s }]
      # On one host, more partitions only add forwarding.
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]
      frontend.enableServerVersionCheck: [{ value: false }]

volumes:
  postgres:
