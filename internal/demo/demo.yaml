secrets:
  - name: OPS_URL
    value: {env: OPS_URL}

endpoints:
  - name: Monitoring
    preset: autoswe
  - name: Alertmanager
    preset: alertmanager
  - name: GitHub
    preset: github
  - name: Helpdesk
    preset: autoswe
    scopePointer: /customer

templates:
  - name: Free disk space
    kind: steps
    costPerRunCents: 5
    inputSchema:
      type: object
      properties:
        host: {type: string}
      required: [host]
    steps:
      - name: clean
        http: {url: "${secrets.OPS_URL}/hosts/${inputs.host}/clean"}
      - name: report
        http:
          url: ${secrets.OPS_URL}/chat
          json: {text: "Freed ${steps.clean/freedGB} GB on ${inputs.host}: ${run.url}"}

  - name: Page the on-call
    kind: steps
    inputSchema:
      type: object
      properties:
        summary: {type: string}
    steps:
      - name: grace
        wait: {seconds: 900}
      - name: page
        http:
          url: ${secrets.OPS_URL}/chat
          json: {text: "Still firing: ${inputs.summary}"}

  - name: Deploy
    kind: steps
    costPerRunCents: 40
    inputSchema:
      type: object
      properties:
        commit: {type: string}
        message: {type: string}
      required: [commit]
    steps:
      - name: deploy
        http:
          url: ${secrets.OPS_URL}/deploys
          json: {commit: "${inputs.commit}"}
          timeoutSeconds: 120

  - name: Refund
    kind: steps
    costPerRunCents: 10
    inputSchema:
      type: object
      properties:
        amount: {type: number}
        order: {type: string}
      required: [amount, order]
    steps:
      - name: ask
        approval: {message: "Refund ${inputs.amount} EUR on order ${inputs.order}?"}
      - name: refund
        http:
          url: ${secrets.OPS_URL}/refunds
          json: {order: "${inputs.order}", amount: "${inputs.amount}"}

automations:
  - name: Clean full disks
    endpoint: Monitoring
    template: Free disk space
    whileRunning: allow
    filters:
      eventTypes: [alert.fired]
      match:
        - {pointer: /severity, op: eq, value: critical}
      fields: {host: /host}

  - name: Page unless it resolves
    endpoint: Alertmanager
    template: Page the on-call
    filters:
      eventTypes: [firing]
      fields: {summary: /alerts/0/annotations/summary}

  - name: Stand down
    endpoint: Alertmanager
    action: cancel
    filters:
      eventTypes: [resolved]

  - name: Deploy main
    endpoint: GitHub
    template: Deploy
    whileRunning: latest
    filters:
      eventTypes: [push]
      match:
        - {pointer: /ref, op: eq, value: refs/heads/main}
      fields: {commit: /after, message: /head_commit/message}

  - name: Refund with approval
    endpoint: Helpdesk
    template: Refund
    cooldownMinutes: 60
    filters:
      eventTypes: [refund.requested]
      fields: {amount: /amount, order: /order}
