-- The schema is written once for both databases. The names in double braces are column types.

CREATE TABLE users (
    {{.Row}},
    email         {{.Key}} NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    role          TEXT NOT NULL,
    active        BOOLEAN NOT NULL,
    password_hash TEXT NOT NULL,
    session_epoch BIGINT NOT NULL
);
CREATE INDEX users_listed ON users (created_at, seq);

CREATE TABLE api_tokens (
    {{.Row}},
    user_id    {{.Key}} NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    hash       {{.Key}} NOT NULL UNIQUE,
    last4      TEXT NOT NULL,
    expires_at {{.Time}} NOT NULL
);
CREATE INDEX api_tokens_by_user ON api_tokens (user_id, created_at, seq);

CREATE TABLE organizations (
    {{.Row}},
    name                   TEXT NOT NULL,
    monthly_budget_cents   BIGINT,
    inbound_events_enabled BOOLEAN
);

CREATE TABLE spend (
    organization_id {{.Key}} NOT NULL,
    month           {{.Key}} NOT NULL,
    cents           BIGINT NOT NULL,
    PRIMARY KEY (organization_id, month)
);

CREATE TABLE teams (
    {{.Row}},
    name                   TEXT NOT NULL,
    organization_id        {{.Key}} NOT NULL REFERENCES organizations (id),
    active                 BOOLEAN NOT NULL,
    task_queues            TEXT,
    temporal_namespace     TEXT NOT NULL,
    egress_allow           TEXT,
    inbound_events_enabled BOOLEAN
);
CREATE INDEX teams_by_organization ON teams (organization_id);

CREATE TABLE members (
    {{.Row}},
    team_id {{.Key}} NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    user_id {{.Key}} NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role    TEXT NOT NULL,
    UNIQUE (team_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE team_secrets (
    {{.Row}},
    team_id    {{.Key}} NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    name       {{.Key}} NOT NULL,
    sealed     {{.Bytes}} NOT NULL,
    updated_at {{.Time}} NOT NULL,
    UNIQUE (team_id, name)
);

CREATE TABLE connections (
    {{.Row}},
    team_id              {{.Key}} NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    name                 TEXT NOT NULL,
    url                  TEXT NOT NULL,
    default_branch       TEXT NOT NULL,
    api_url              TEXT NOT NULL,
    active               BOOLEAN NOT NULL,
    shared_with_team_ids TEXT,
    sealed_credential    {{.Bytes}},
    credential_last4     TEXT NOT NULL
);
CREATE INDEX connections_by_team ON connections (team_id, created_at, seq);

CREATE TABLE endpoints (
    {{.Row}},
    team_id             {{.Key}} NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    name                TEXT NOT NULL,
    enabled             BOOLEAN NOT NULL,
    preset              TEXT NOT NULL,
    scheme              TEXT NOT NULL,
    signature_header    TEXT NOT NULL,
    signature_prefix    TEXT NOT NULL,
    signature_encoding  TEXT NOT NULL,
    signature_algorithm TEXT NOT NULL,
    signature_separator TEXT NOT NULL,
    timestamp_header    TEXT NOT NULL,
    timestamp_prefix    TEXT NOT NULL,
    timestamp_format    TEXT NOT NULL,
    tolerance_seconds   BIGINT NOT NULL,
    signed_text         TEXT NOT NULL,
    format              TEXT NOT NULL,
    type_pointer        TEXT,
    id_pointer          TEXT,
    subject_pointer     TEXT,
    scope_pointer       TEXT,
    time_pointer        TEXT,
    split_pointer       TEXT,
    handshake           TEXT NOT NULL,
    hook                TEXT,
    hook_key            {{.Key}} UNIQUE,
    while_running       TEXT NOT NULL,
    success_status      BIGINT NOT NULL,
    max_body_bytes      BIGINT NOT NULL,
    rate_per_minute     BIGINT,
    answer_within_ms    BIGINT NOT NULL,
    secret_last4        TEXT NOT NULL,
    sealed_secret       {{.Bytes}} NOT NULL,
    sealed_previous     {{.Bytes}},
    previous_until      {{.Time}}
);
CREATE INDEX endpoints_by_team ON endpoints (team_id, created_at, seq);

CREATE TABLE templates (
    {{.Row}},
    team_id            {{.Key}} REFERENCES teams (id) ON DELETE CASCADE,
    name               TEXT NOT NULL,
    active             BOOLEAN NOT NULL,
    kind               TEXT NOT NULL,
    input_schema       TEXT,
    cost_per_run_cents BIGINT NOT NULL,
    timeout_minutes    BIGINT NOT NULL,
    workflow_type      TEXT NOT NULL,
    task_queue         TEXT NOT NULL,
    args               TEXT,
    steps              TEXT
);
CREATE INDEX templates_by_team ON templates (team_id, created_at, seq);

-- An automation outlives its template: its events then fail to start, and say why.
CREATE TABLE automations (
    {{.Row}},
    team_id              {{.Key}} NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    endpoint_id          {{.Key}} NOT NULL REFERENCES endpoints (id),
    position             BIGINT NOT NULL,
    name                 TEXT NOT NULL,
    enabled              BOOLEAN NOT NULL,
    source               TEXT NOT NULL,
    event_types          TEXT,
    conditions           TEXT,
    fields               TEXT,
    action               TEXT NOT NULL,
    signal_name          TEXT NOT NULL,
    template_id          {{.Key}},
    inputs               TEXT,
    target_connection_id {{.Key}} REFERENCES connections (id) ON DELETE CASCADE,
    scope_pointer        TEXT,
    same_subject_minutes BIGINT,
    cooldown_minutes     BIGINT NOT NULL,
    while_running        TEXT NOT NULL,
    max_runs_per_day     BIGINT,
    max_concurrent_runs  BIGINT,
    on_limit             TEXT NOT NULL
);
CREATE INDEX automations_by_team ON automations (team_id, created_at, seq);
CREATE INDEX automations_by_endpoint ON automations (endpoint_id, position);
CREATE INDEX automations_by_connection ON automations (target_connection_id);

CREATE TABLE audit_entries (
    {{.Row}},
    team_id   {{.Key}},
    entity    TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    action    TEXT NOT NULL,
    actor_id  TEXT,
    details   TEXT
);
CREATE INDEX audit_entries_listed ON audit_entries (created_at, seq);
CREATE INDEX audit_entries_by_team ON audit_entries (team_id, created_at, seq);

-- The ledger has no foreign keys: a decision outlives what made it.
CREATE TABLE decisions (
    {{.Row}},
    team_id       {{.Key}} NOT NULL,
    endpoint_id   {{.Key}} NOT NULL,
    automation_id {{.Key}} NOT NULL,
    action        {{.Key}} NOT NULL,
    event_id      {{.Key}} NOT NULL,
    ticket_id     {{.Key}} NOT NULL,
    subject_key   {{.Key}} NOT NULL,
    scope_key     {{.Key}} NOT NULL,
    facts         TEXT NOT NULL,
    outcome       {{.Key}} NOT NULL,
    reason        TEXT NOT NULL DEFAULT '',
    blocked_by    {{.Key}},
    lifts_at      {{.Time}},
    retried_at    {{.Time}},
    first_seq     BIGINT,
    attempt       BIGINT NOT NULL,
    corrections   TEXT,
    refused       BOOLEAN NOT NULL DEFAULT FALSE,
    due_at        {{.Time}},
    hold          {{.Key}} NOT NULL DEFAULT '',
    behind        {{.Key}},
    workflow_id   TEXT NOT NULL DEFAULT '',
    namespace     TEXT NOT NULL DEFAULT '',
    run_status    {{.Key}} NOT NULL DEFAULT '',
    plan          TEXT,
    cost_cents    BIGINT NOT NULL DEFAULT 0,
    started_at    {{.Time}},
    ended_at      {{.Time}},
    approvals     TEXT,
    watch_at      {{.Time}},
    awaited       BOOLEAN NOT NULL DEFAULT FALSE,
    cancel_due    BOOLEAN NOT NULL DEFAULT FALSE,
    verdict_due   BOOLEAN NOT NULL DEFAULT FALSE,
    terminate_at  {{.Time}}
);

-- At most one run per event rests on this index.
CREATE UNIQUE INDEX decisions_ticket ON decisions (ticket_id) WHERE retried_at IS NULL;

-- The history is read as ranges of these, one for each outcome or key asked for.
CREATE INDEX decisions_by_team ON decisions (team_id, outcome, created_at, seq);
CREATE INDEX decisions_by_endpoint ON decisions (endpoint_id, outcome, created_at, seq);
CREATE INDEX decisions_by_automation ON decisions (automation_id, outcome, created_at, seq);
CREATE INDEX decisions_by_status ON decisions (team_id, run_status, created_at, seq) WHERE run_status NOT IN ('', 'COMPLETED');
CREATE INDEX decisions_by_event ON decisions (event_id, created_at, seq);
CREATE INDEX decisions_by_subject ON decisions (subject_key, created_at, seq);

-- The guards and the reconciler read only these partial indexes, so their cost does not grow with the ledger.
-- Some hold a column that their condition fixes: a planner without statistics picks the index that matches most columns.
CREATE INDEX runs_by_subject ON decisions (endpoint_id, subject_key, started_at) WHERE started_at IS NOT NULL;
CREATE INDEX runs_by_scope ON decisions (endpoint_id, scope_key, started_at) WHERE started_at IS NOT NULL;
CREATE INDEX runs_by_automation ON decisions (automation_id, started_at) WHERE started_at IS NOT NULL;
CREATE INDEX open_by_scope ON decisions (endpoint_id, scope_key, started_at) WHERE started_at IS NOT NULL AND ended_at IS NULL;
CREATE INDEX open_by_automation ON decisions (automation_id, awaited) WHERE started_at IS NOT NULL AND ended_at IS NULL;
CREATE INDEX open_to_watch ON decisions (watch_at) WHERE watch_at IS NOT NULL;
CREATE INDEX cancels_by_subject ON decisions (endpoint_id, subject_key) WHERE action = 'cancel';
CREATE INDEX signals_by_subject ON decisions (endpoint_id, subject_key, seq) WHERE action = 'signal' AND outcome = 'STARTING';
CREATE INDEX queued_by_subject ON decisions (endpoint_id, outcome, subject_key, seq) WHERE outcome = 'QUEUED';
CREATE INDEX queued_by_scope ON decisions (endpoint_id, outcome, scope_key, seq) WHERE outcome = 'QUEUED';
CREATE INDEX queued_by_automation ON decisions (automation_id, outcome, seq) WHERE outcome = 'QUEUED';
CREATE INDEX queued_for_limit ON decisions (automation_id, seq) WHERE hold IN ('concurrency', 'daily_cap', 'budget');
CREATE INDEX queued_behind ON decisions (behind) WHERE behind IS NOT NULL;
CREATE INDEX heads_by_automation ON decisions (automation_id, outcome, behind, hold) WHERE outcome = 'QUEUED' AND behind IS NULL;
CREATE INDEX heads_by_scope ON decisions (endpoint_id, outcome, behind, scope_key) WHERE outcome = 'QUEUED' AND behind IS NULL;
CREATE INDEX pending_by_endpoint ON decisions (endpoint_id, outcome, seq) WHERE outcome = 'PENDING';
CREATE INDEX queued_due ON decisions (endpoint_id, outcome, due_at) WHERE outcome = 'QUEUED' AND due_at IS NOT NULL;
CREATE INDEX unfinished_by_endpoint ON decisions (endpoint_id, due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX unfinished_due ON decisions (due_at, seq) WHERE due_at IS NOT NULL;

CREATE TABLE activity_counts (
    team_id     {{.Key}} NOT NULL,
    endpoint_id {{.Key}} NOT NULL,
    hour        {{.Time}} NOT NULL,
    kind        {{.Key}} NOT NULL,
    label       {{.Key}} NOT NULL,
    detail      {{.Key}} NOT NULL,
    count       BIGINT NOT NULL,
    PRIMARY KEY (endpoint_id, hour, kind, label, detail)
);
CREATE INDEX activity_counts_by_team ON activity_counts (team_id, kind, hour);

-- The outcomes above, summed over a team's endpoints, so that its chart costs the same for a thousand as for one.
CREATE TABLE outcome_counts (
    team_id {{.Key}} NOT NULL,
    hour    {{.Time}} NOT NULL,
    outcome {{.Key}} NOT NULL,
    count   BIGINT NOT NULL,
    PRIMARY KEY (team_id, hour, outcome)
);

-- One row. Every change to the configuration raises its version, which is how caches learn of it.
CREATE TABLE installation (
    config_version BIGINT NOT NULL
);
INSERT INTO installation (config_version) VALUES (1);

CREATE TABLE leases (
    name       {{.Key}} PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at {{.Time}} NOT NULL
);
