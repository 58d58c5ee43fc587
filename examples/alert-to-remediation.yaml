# A critical DiskFull alert from Alertmanager gets five minutes to clear, and then the host is cleaned.
# An alert that resolves first cancels its run.
#
#   OPS_TOKEN=… sluice apply -f examples/alert-to-remediation.yaml
#   sluice test 'Clean full disks' examples/samples/alert-firing.json
#   sluice test 'Stand down' examples/samples/alert-resolved.json

secrets:
  - name: OPS_TOKEN
    value: {env: OPS_TOKEN}

endpoints:
  - name: Alertmanager
    preset: alertmanager

templates:
  - name: Free disk space
    kind: steps
    timeoutMinutes: 60
    inputSchema:
      type: object
      properties:
        host: {type: string}
        summary: {type: string, default: The disk is full}
      required: [host]
    steps:
      - name: grace
        wait: {seconds: 300}
      - name: clean
        http:
          url: https://ops.example.com/hosts/${inputs.host}/clean
          headers: {Authorization: "Bearer ${secrets.OPS_TOKEN}"}
          json: {reason: "${inputs.summary}", run: "${run.url}"}

automations:
  - name: Clean full disks
    endpoint: Alertmanager
    template: Free disk space
    # In a storm the other alerts wait their turn.
    maxConcurrentRuns: 10
    filters:
      eventTypes: [firing]
      # Each alert of a group is its own event, with its fields under /alerts/0.
      match:
        - {pointer: /alerts/0/labels/alertname, op: eq, value: DiskFull}
        - {pointer: /alerts/0/labels/severity, op: eq, value: critical}
      fields:
        host: /alerts/0/labels/instance
        summary: /alerts/0/annotations/summary

  - name: Stand down
    endpoint: Alertmanager
    action: cancel
    filters:
      eventTypes: [resolved]
      match:
        - {pointer: /alerts/0/labels/alertname, op: eq, value: DiskFull}
