# A push to main on GitHub is deployed. A repository's deploys never overlap: of the pushes that
# arrive during one, only the latest runs next.
#
#   DEPLOY_TOKEN=… sluice apply -f examples/push-to-deploy.yaml
#   sluice test 'Deploy main' -H 'X-GitHub-Event: push' examples/samples/push.json

secrets:
  - name: DEPLOY_TOKEN
    value: {env: DEPLOY_TOKEN}

endpoints:
  - name: GitHub
    preset: github
    # Generated, and shown once, if the variable is not set.
    secret: {env: GITHUB_WEBHOOK_SECRET}

templates:
  - name: Deploy
    kind: steps
    timeoutMinutes: 60
    inputSchema:
      type: object
      properties:
        service: {type: string}
        commit: {type: string, pattern: "^[0-9a-f]{40,64}$"}
        environment: {enum: [staging, production]}
      required: [service, commit, environment]
    steps:
      - name: deploy
        http:
          url: https://deploy.example.com/deployments
          headers: {Authorization: "Bearer ${secrets.DEPLOY_TOKEN}"}
          json:
            service: ${inputs.service}
            commit: ${inputs.commit}
            environment: ${inputs.environment}
          timeoutSeconds: 600
      - name: settle
        wait: {seconds: 60}
      - name: check
        http:
          method: GET
          url: https://deploy.example.com/deployments/${steps.deploy/id}/health
          headers: {Authorization: "Bearer ${secrets.DEPLOY_TOKEN}"}

automations:
  - name: Deploy main
    endpoint: GitHub
    template: Deploy
    whileRunning: latest
    inputs: {environment: production}
    filters:
      eventTypes: [push]
      match:
        - {pointer: /ref, op: eq, value: refs/heads/main}
        # Deleting a branch is a push too, with no commit.
        - {pointer: /head_commit, op: exists}
      fields:
        service: /repository/full_name
        commit: /after
