# Each endpoint is laid over the default settings, under the API's field names.
#
# - A subject blocks a second run for good, so it names one occurrence. Left out, it is the event's id.
# - A long-lived scope (a repository, an issue) takes `queue`, or later events would be suppressed.
# - A failed start is answered up to a second after answerWithinMs: both must fit the sender's timeout.
# - A sender posts from few addresses, so it gets a rate of its own in place of the address limit.

- name: autoswe
  title: auto-swe signed JSON
  checked: docs only
  endpoint:
    scheme: autoswe-v1
    typePointer: /type
    idPointer: /id
    subjectPointer: /subject
  setup:
    - Post JSON with a type, an id and a subject to the URL.
    - 'Sign each call with the header X-AutoSwe-Signature: t=<unix seconds>,v1=<hex HMAC-SHA256 of "<t>.<body>">.'
  notes: The best choice when you write the sender. A captured call stops verifying after five minutes.
  sample:
    body: |
      {"type": "alert.fired", "id": "a-123", "subject": "disk-full/db-1", "severity": "critical", "summary": "Disk on db-1 is 97% full"}

- name: cloudevents
  title: CloudEvents
  checked: docs only
  endpoint:
    scheme: autoswe-v1
    format: cloudevents
    typePointer: /type
    idPointer: /id
    subjectPointer: /subject
    scopePointer: /source
    timePointer: /time
  setup:
    - Post each event to the URL in structured mode, as application/cloudevents+json.
    - 'Sign each call with the header X-AutoSwe-Signature: t=<unix seconds>,v1=<hex HMAC-SHA256 of "<t>.<body>">.'
  notes: Binary mode and batches are refused.
  sample:
    headers: {Content-Type: application/cloudevents+json}
    body: |
      {"specversion": "1.0", "id": "e-481", "source": "//monitor/eu-1", "type": "com.example.alert.fired",
       "subject": "disk-full/db-1", "time": "2027-01-15T08:00:00Z", "data": {"severity": "critical"}}

- name: hmac-sha256
  title: HMAC-SHA256, GitHub-style header
  checked: published vector
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Hub-Signature-256
    signaturePrefix: sha256=
    signatureEncoding: hex
    typePointer: /action
    idPointer: /id
  setup:
    - Give the sender the URL and the secret.
    - Set the header, the prefix and the encoding to those the sender signs with.
  notes: The type and id pointers are placeholders. Set them to where the sender puts its own.
  sample:
    body: |
      {"action": "released", "id": "r-2041", "version": "1.8.0"}

- name: standard-webhooks
  title: Standard Webhooks and Svix
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: standard-webhooks
    typePointer: /type
    idPointer: header:webhook-id
    timePointer: /timestamp
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In the sender, add a webhook endpoint with the URL.
    - Copy the signing secret that it shows, whsec_ included, and rotate this endpoint's secret to it.
  notes: Calls with Svix's svix-* headers work too. Events of one type share a scope until you set a scope pointer.
  sample:
    body: |
      {"type": "invoice.paid", "timestamp": "2027-01-15T08:00:00Z", "data": {"id": "inv_2041", "total": 4900}}

- name: alertmanager
  title: Prometheus Alertmanager
  checked: run against the sender
  endpoint:
    scheme: shared-secret-header
    signatureHeader: Authorization
    signaturePrefix: "Bearer "
    splitPointer: /alerts
    typePointer: /alerts/0/status
    idPointer: [/alerts/0/fingerprint, /alerts/0/startsAt, /alerts/0/status]
    subjectPointer: [/alerts/0/fingerprint, /alerts/0/startsAt]
    scopePointer: /alerts/0/fingerprint
    timePointer: /alerts/0/startsAt
    whileRunning: latest
    maxBodyBytes: 10485760
    ratePerMinute: 6000
  setup:
    - 'In alertmanager.yml, add to receivers: {name: sluice, webhook_configs: [{url: "<URL>", http_config: {authorization: {credentials: "<secret>"}}}]}'
    - Route alerts to that receiver, and reload Alertmanager.
  notes: >-
    Each alert of a group is its own event, of type firing or resolved, with its fields under /alerts/0.
    A repeated notification is a duplicate. Keep groups under 5,000 alerts.
  sample:
    body: |
      {"version": "4", "receiver": "sluice", "status": "firing", "alerts": [{"status": "firing",
       "labels": {"alertname": "DiskFull", "instance": "db-1", "severity": "critical"},
       "annotations": {"summary": "Disk on db-1 is 97% full"},
       "startsAt": "2027-01-15T08:00:00Z", "endsAt": "0001-01-01T00:00:00Z", "fingerprint": "4d1f0c9a7be23658"}]}

- name: argocd
  title: Argo CD
  checked: docs only
  endpoint:
    scheme: shared-secret-header
    signatureHeader: Authorization
    signaturePrefix: "Bearer "
    typePointer: /type
    idPointer: [/uid, /startedAt, /type]
    scopePointer: /app
    timePointer: /startedAt
    whileRunning: queue
    ratePerMinute: 6000
  setup:
    - In the Secret argocd-notifications-secret, store the secret under the key sluice-secret.
    - 'In the ConfigMap argocd-notifications-cm, set service.webhook.sluice to: {url: "<URL>", headers: [{name: Authorization, value: "Bearer $sluice-secret"}]}'
    - >-
      Set template.sluice to: {webhook: {sluice: {method: POST, body: '{"type": "sync.{{.app.status.operationState.phase}}",
      "app": "{{.app.metadata.name}}", "uid": "{{.app.metadata.uid}}", "startedAt": "{{.app.status.operationState.startedAt}}",
      "revision": "{{.app.status.sync.revision}}"}'}}}
    - Add a trigger that sends that template when a sync ends, and subscribe your applications to it.
  notes: Argo CD sends whatever the template says, and uses GET unless the template says POST.
  sample:
    body: |
      {"type": "sync.Succeeded", "app": "billing", "uid": "0b6f2c1e-51d7-4a39-9c58-7e2d4f8a1b30",
       "startedAt": "2027-01-15T08:00:00Z", "revision": "9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345"}

- name: bitbucket
  title: Bitbucket Cloud
  checked: published vector
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Hub-Signature
    signaturePrefix: sha256=
    typePointer: header:X-Event-Key
    scopePointer: /repository/full_name
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In the repository, open Repository settings, Webhooks, Add webhook.
    - Paste the URL and the secret, and choose the triggers.
  notes: Types look like repo:push and pullrequest:created.
  sample:
    headers: {X-Event-Key: "repo:push"}
    body: |
      {"repository": {"full_name": "example/billing"},
       "push": {"changes": [{"new": {"type": "branch", "name": "main", "target": {"hash": "9f2c4e7a1b3d"}}}]}}

- name: buildkite
  title: Buildkite
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: X-Buildkite-Signature
    signatureSeparator: ","
    signaturePrefix: signature=
    timestampPrefix: timestamp=
    signedText: "{timestamp}.{body}"
    typePointer: /event
    scopePointer: /build/id
    whileRunning: queue
    maxBodyBytes: 5242880
    ratePerMinute: 6000
    answerWithinMs: 3000
  setup:
    - In the organization's Settings, open Notification Services and add a Webhook with the URL.
    - Choose to send the token as a signature, in X-Buildkite-Signature, and choose the events.
    - Copy the token, and rotate this endpoint's secret to it.
  notes: Types look like build.finished and job.started. Saving the webhook sends a ping.
  sample:
    body: |
      {"event": "build.finished", "pipeline": {"slug": "billing"},
       "build": {"id": "5c1e7a90-3b2d-4f68-a417-d09e6b8c2f53", "number": 412, "state": "failed", "branch": "main"}}

- name: circleci
  title: CircleCI
  checked: published vector
  endpoint:
    scheme: hmac
    signatureHeader: circleci-signature
    signatureSeparator: ","
    signaturePrefix: v1=
    typePointer: /type
    idPointer: /id
    scopePointer: /workflow/id
    timePointer: /happened_at
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In Project Settings, open Webhooks, Add Webhook.
    - Paste the URL, paste the secret as the secret token, and choose the events.
  notes: The types are workflow-completed and job-completed.
  sample:
    body: |
      {"type": "workflow-completed", "id": "7a3d9e12-64c0-4b85-8f21-c5e0a7d3b946", "happened_at": "2027-01-15T08:00:00.000Z",
       "project": {"slug": "github/example/billing"},
       "workflow": {"id": "e84b1f07-2a6c-4d93-b750-19c3f6a8d2e4", "name": "release", "status": "failed"}}

- name: datadog
  title: Datadog
  checked: docs only
  endpoint:
    scheme: shared-secret-header
    signatureHeader: Authorization
    signaturePrefix: "Bearer "
    typePointer: [/type, /transition]
    idPointer: /id
    subjectPointer: /cycle
    # With the monitor alone as the scope, one host's alert would displace another's.
    scopePointer: /group
    whileRunning: latest
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In Integrations, Webhooks, add a webhook named sluice with the URL.
    - 'Set its custom headers to: {"Authorization": "Bearer <secret>"}'
    - >-
      Set its payload to: {"type": "$EVENT_TYPE", "transition": "$ALERT_TRANSITION", "id": "$ID", "cycle": "$ALERT_CYCLE_KEY",
      "group": "$ALERT_ID/$ALERT_SCOPE", "title": "$EVENT_TITLE", "link": "$LINK"}
    - Mention @webhook-sluice in each monitor's message.
  notes: The type ends in the transition, so *.Triggered selects new alerts and *.Recovered their ends. Both have the same subject.
  sample:
    body: |
      {"type": "query_alert_monitor", "transition": "Triggered", "id": "7914620385517204863", "cycle": "7914620385501177420",
       "group": "20418/host:db-1", "title": "Disk on db-1 is 97% full", "link": "https://datadog.example.com/event/7914620385517204863"}

- name: flux
  title: Flux
  checked: published vector
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Signature
    signaturePrefix: sha256=
    typePointer: /reason
    scopePointer: /involvedObject/uid
    timePointer: /timestamp
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - Create a Kubernetes Secret that holds the secret under the key token.
    - Create a Provider of type generic-hmac, with the URL as its address and that Secret as its secretRef.
    - Create an Alert that names the Provider and the objects to watch.
  notes: The type is the event's reason, such as ReconciliationSucceeded or HealthCheckFailed.
  sample:
    body: |
      {"involvedObject": {"kind": "Kustomization", "namespace": "flux-system", "name": "billing", "uid": "3e9a5d74-c812-4f06-b3d9-6a1f0e7c5b28"},
       "severity": "error", "reason": "HealthCheckFailed", "message": "Deployment billing is not ready", "timestamp": "2027-01-15T08:00:00Z"}

- name: gitea
  title: Gitea
  checked: run against the sender
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Hub-Signature-256
    signaturePrefix: sha256=
    typePointer: [header:X-Gitea-Event, /action]
    scopePointer: /repository/full_name
    whileRunning: queue
    maxBodyBytes: 26214400
    ratePerMinute: 6000
    answerWithinMs: 3000
  setup:
    - In the repository, open Settings, Webhooks, Add Webhook, Gitea.
    - Paste the URL and the secret, keep POST and application/json, and choose the events.
    - If Sluice has a private address, add it to ALLOWED_HOST_LIST under [webhook] in Gitea's app.ini.
  notes: Types look like push and pull_request.opened. Gitea's form mode signs something other than the body it sends, and is refused.
  sample:
    headers: {X-Gitea-Event: push}
    body: |
      {"ref": "refs/heads/main", "after": "9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345",
       "repository": {"full_name": "example/billing"}, "head_commit": {"message": "Round totals once"}}

- name: github
  title: GitHub
  checked: published vector
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Hub-Signature-256
    signaturePrefix: sha256=
    typePointer: [header:X-GitHub-Event, /action]
    scopePointer: /repository/full_name
    whileRunning: queue
    maxBodyBytes: 26214400
    ratePerMinute: 6000
  setup:
    - In the repository or organization, open Settings, Webhooks, Add webhook.
    - Paste the URL as the payload URL, paste the secret, and choose the events. Either content type works.
  notes: Types look like push and pull_request.opened. The id is the body's digest, because X-GitHub-Delivery is not signed.
  sample:
    headers: {X-GitHub-Event: push}
    body: |
      {"ref": "refs/heads/main", "after": "9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345",
       "repository": {"full_name": "example/billing"}, "head_commit": {"message": "Round totals once"}}

- name: gitlab
  title: GitLab
  checked: docs only
  endpoint:
    scheme: shared-secret-header
    signatureHeader: X-Gitlab-Token
    typePointer: header:X-Gitlab-Event
    idPointer: header:Idempotency-Key
    scopePointer: /project/path_with_namespace
    whileRunning: queue
    maxBodyBytes: 26214400
    ratePerMinute: 6000
  setup:
    - In the project or group, open Settings, Webhooks, Add new webhook.
    - Paste the URL, paste the secret as the secret token, and choose the triggers.
  notes: Types look like Push Hook and Merge Request Hook. GitLab pauses a webhook that keeps failing, so switch the team on first.
  sample:
    headers: {X-Gitlab-Event: Push Hook}
    body: |
      {"object_kind": "push", "ref": "refs/heads/main", "checkout_sha": "9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345",
       "project": {"path_with_namespace": "example/billing"}}

- name: grafana
  title: Grafana Alerting
  checked: docs only
  endpoint:
    scheme: hmac
    signatureHeader: X-Grafana-Alerting-Signature
    splitPointer: /alerts
    typePointer: /alerts/0/status
    idPointer: [/alerts/0/fingerprint, /alerts/0/startsAt, /alerts/0/status]
    subjectPointer: [/alerts/0/fingerprint, /alerts/0/startsAt]
    scopePointer: /alerts/0/fingerprint
    timePointer: /alerts/0/startsAt
    whileRunning: latest
    maxBodyBytes: 26214400
    ratePerMinute: 6000
  setup:
    - In Alerting, Contact points, add a Webhook contact point with the URL.
    - Among its optional settings, add an HMAC signature with the secret and the header X-Grafana-Alerting-Signature.
    - Leave the timestamp header empty. Or name one, and here set the same timestampHeader and the signedText {timestamp}:{body}.
  notes: Each alert of a group is its own event, of type firing or resolved, with its fields under /alerts/0.
  sample:
    body: |
      {"receiver": "sluice", "status": "firing", "orgId": 1, "alerts": [{"status": "firing",
       "labels": {"alertname": "SlowCheckout", "severity": "warning"}, "values": {"A": 2.4},
       "annotations": {"summary": "Checkout takes 2.4 s"}, "startsAt": "2027-01-15T08:00:00Z", "fingerprint": "b7e2094c5a1d3f86"}]}

- name: harbor
  title: Harbor
  checked: docs only
  endpoint:
    scheme: shared-secret-header
    signatureHeader: Authorization
    format: cloudevents
    typePointer: /type
    idPointer: /id
    scopePointer: /source
    timePointer: /time
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
    answerWithinMs: 1500
  setup:
    - In the project, open Webhooks, New Webhook, and choose http with the payload format CloudEvents.
    - Paste the URL as the endpoint URL, paste the secret alone as the auth header, and choose the events.
  notes: Types look like harbor.artifact.pushed. All events of one webhook share a scope.
  sample:
    headers: {Content-Type: application/cloudevents+json}
    body: |
      {"specversion": "1.0", "id": "c2d84f19-7e30-4a6b-95c1-08f3b7e5a4d2", "source": "/projects/4/webhook/policies/2",
       "type": "harbor.artifact.pushed", "time": "2027-01-15T08:00:00Z",
       "data": {"repository": {"repo_full_name": "example/billing"}, "resources": [{"tag": "1.8.0"}]}}

- name: jira
  title: Jira Cloud
  checked: published vector
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Hub-Signature
    signaturePrefix: sha256=
    typePointer: /webhookEvent
    scopePointer: /issue/key
    timePointer: /timestamp
    whileRunning: queue
    maxBodyBytes: 26214400
    ratePerMinute: 6000
  setup:
    - As a Jira admin, open Settings, System, WebHooks, Create a WebHook.
    - Paste the URL and the secret, choose the events, and leave Exclude body off.
  notes: Types look like jira:issue_created. Only an admin's webhooks are signed this way, not those that an app registers.
  sample:
    body: |
      {"webhookEvent": "jira:issue_created", "timestamp": 1800000000000,
       "issue": {"id": "10412", "key": "OPS-412", "fields": {"summary": "Grant access to billing", "priority": {"name": "High"}}}}

- name: linear
  title: Linear
  checked: docs only
  secretFromSender: true
  endpoint:
    scheme: hmac-sha256
    signatureHeader: Linear-Signature
    typePointer: [/type, /action]
    # The body holds the time of sending, so its digest could make a retry look new. /webhookId names the webhook.
    idPointer: [/type, /action, /data/id, /createdAt]
    scopePointer: /data/id
    timePointer: /createdAt
    whileRunning: queue
    successStatus: 200
    maxBodyBytes: 5242880
    ratePerMinute: 6000
    answerWithinMs: 3000
  setup:
    - In Settings, API, add a webhook with the URL, and choose the kinds of data.
    - Copy the signing secret from the webhook's page, and rotate this endpoint's secret to it.
  notes: Types look like Issue.create and Comment.update.
  sample:
    body: |
      {"type": "Issue", "action": "create", "createdAt": "2027-01-15T08:00:00.000Z", "webhookTimestamp": 1800000000412,
       "data": {"id": "6f1b8d35-9c47-4e20-a8d6-2b7c0e5f9a13", "identifier": "OPS-412", "title": "Grant access to billing", "priority": 2}}

- name: objectstack
  title: ObjectStack
  checked: docs only
  endpoint:
    scheme: hmac
    signatureHeader: x-objectstack-signature
    signatureSeparator: ","
    signaturePrefix: v1=
    timestampPrefix: t=
    signedText: "{timestamp}.{body}"
    typePointer: /type
    idPointer: /id
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - Give this endpoint a hook with the flow's name.
    - Give the sender the hook's URL and the secret.
  notes: For a sender that signs the body alone, as sha256=<hex>, set the scheme to hmac-sha256 and the prefix to sha256=.
  sample:
    body: |
      {"type": "order.created", "id": "evt-2041", "record": {"number": "SO-2041", "total": 4900}}

- name: pagerduty
  title: PagerDuty
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: X-PagerDuty-Signature
    signatureSeparator: ","
    signaturePrefix: v1=
    typePointer: /event/event_type
    idPointer: /event/id
    scopePointer: /event/data/id
    timePointer: /event/occurred_at
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
    answerWithinMs: 3000
  setup:
    - In Integrations, Generic Webhooks (v3), add a webhook with the URL, and choose its scope and events.
    - Copy the secret, which is shown once, and rotate this endpoint's secret to it.
  notes: Types look like incident.triggered. Three refusals in a row switch the webhook off, so switch the team on first.
  sample:
    body: |
      {"event": {"id": "01JHM4T8Q2V6X0B3D5F7K9N1RS", "event_type": "incident.triggered", "occurred_at": "2027-01-15T08:00:00.000Z",
       "data": {"id": "Q2K7D4M9X1B5TZ", "title": "Disk on db-1 is 97% full", "urgency": "high", "service": {"summary": "Billing"}}}}

- name: sentry
  title: Sentry
  checked: docs only
  secretFromSender: true
  endpoint:
    scheme: hmac-sha256
    signatureHeader: Sentry-Hook-Signature
    typePointer: [header:Sentry-Hook-Resource, /action]
    scopePointer: /data/issue/id
    whileRunning: queue
    maxBodyBytes: 5242880
    ratePerMinute: 6000
    answerWithinMs: 0
  setup:
    - In Settings, Custom Integrations, create an internal integration with the URL as its webhook URL, and choose the webhooks.
    - Copy its client secret, and rotate this endpoint's secret to it.
  notes: Types look like issue.created and event_alert.triggered. Sentry waits one second, so a call is answered as soon as it is on disk.
  sample:
    headers: {Sentry-Hook-Resource: issue}
    body: |
      {"action": "created", "data": {"issue": {"id": "6120457", "title": "Division by zero in totals", "level": "error",
       "project": {"slug": "billing"}}}}

- name: shopify
  title: Shopify
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac-sha256
    signatureHeader: X-Shopify-Hmac-Sha256
    signatureEncoding: base64
    typePointer: header:X-Shopify-Topic
    scopePointer: /admin_graphql_api_id
    whileRunning: queue
    successStatus: 200
    maxBodyBytes: 10485760
    ratePerMinute: 6000
    answerWithinMs: 3000
  setup:
    - In the store's Settings, Notifications, Webhooks, create a JSON webhook with the URL.
    - Copy the signing key from that page (for an app, its client secret), and rotate this endpoint's secret to it.
  notes: >-
    Types look like orders/create. The id is the body's digest, because /id names the resource. Two topics that
    carry the same body are therefore one event: give each its own endpoint if both must start a run.
  sample:
    headers: {X-Shopify-Topic: orders/create}
    body: |
      {"id": 9310477265018844201, "admin_graphql_api_id": "gid://shopify/Order/9310477265018844201",
       "name": "#2041", "total_price": "49.00", "currency": "EUR"}

- name: slack
  title: Slack Events API
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: X-Slack-Signature
    signaturePrefix: v0=
    timestampHeader: X-Slack-Request-Timestamp
    signedText: "v0:{timestamp}:{body}"
    handshake: slack
    typePointer: /event/type
    idPointer: /event_id
    scopePointer: /event/channel
    timePointer: /event_time
    whileRunning: queue
    successStatus: 200
    maxBodyBytes: 1048576
    ratePerMinute: 6000
    answerWithinMs: 1500
  setup:
    - Copy the signing secret from the app's Basic Information page, and rotate this endpoint's secret to it.
    - Then, under Event Subscriptions, paste the URL as the request URL. Slack checks it at once.
    - Subscribe to events, and install the app.
  notes: Types look like app_mention and reaction_added. Slash commands, interactions and rate-limit notices hold no event, and are refused.
  sample:
    body: |
      {"type": "event_callback", "event_id": "Ev08K2M4P6R8", "event_time": 1800000000, "team_id": "T04B6D8F0H2",
       "event": {"type": "app_mention", "channel": "C05C7E9G1J3", "user": "U06D8F0H2K4", "text": "Deploy billing"}}

- name: stripe
  title: Stripe
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: Stripe-Signature
    signatureSeparator: ","
    signaturePrefix: v1=
    timestampPrefix: t=
    signedText: "{timestamp}.{body}"
    typePointer: /type
    idPointer: /id
    scopePointer: /data/object/id
    timePointer: /created
    whileRunning: queue
    maxBodyBytes: 5242880
    ratePerMinute: 6000
  setup:
    - In the Stripe Dashboard, open Webhooks, add an endpoint with the URL, and choose the events.
    - Reveal its signing secret, whsec_ included, and rotate this endpoint's secret to it.
  notes: Types look like invoice.payment_failed. Test mode and live mode have different secrets, so give each its own endpoint.
  sample:
    body: |
      {"id": "evt_3Qh7Lm2Xc9Vb4Nk8", "object": "event", "type": "invoice.payment_failed", "created": 1800000000, "livemode": false,
       "data": {"object": {"id": "in_1Qh7Kd5Wz3Tr6Yp0", "customer": "cus_Ra4Fg8Jk2Ln6", "amount_due": 4900}}}

- name: terraform-cloud
  title: HCP Terraform
  checked: docs only
  endpoint:
    scheme: hmac
    signatureHeader: X-TFE-Notification-Signature
    signatureAlgorithm: sha512
    # A run's notification has the first, and a workspace's the second.
    typePointer: [/notifications/0/trigger, /trigger]
    scopePointer: /run_id
    timePointer: /notifications/0/run_updated_at
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In the workspace, open Settings, Notifications, and create a Webhook notification.
    - Paste the URL, paste the secret as the token, and choose the events.
  notes: Types look like run:completed and assessment:drifted. Saving sends a verification call that must succeed, so switch the team on first.
  sample:
    body: |
      {"payload_version": 1, "run_id": "run-K7d4M9x1B5tZ2qWc", "workspace_name": "billing-production", "organization_name": "example",
       "notifications": [{"trigger": "run:errored", "run_status": "errored", "run_updated_at": "2027-01-15T08:00:00.000Z"}]}

- name: vercel
  title: Vercel
  checked: docs only
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: x-vercel-signature
    signatureAlgorithm: sha1
    typePointer: /type
    idPointer: /id
    scopePointer: /payload/deployment/id
    timePointer: /createdAt
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In the team's Settings, Webhooks, create a webhook with the URL, and choose the events.
    - Copy the secret, which is shown once, and rotate this endpoint's secret to it.
  notes: Types look like deployment.succeeded.
  sample:
    body: |
      {"id": "whk_Tz5Bq8Mx2Kd7", "type": "deployment.succeeded", "createdAt": 1800000000000,
       "payload": {"target": "production", "deployment": {"id": "dpl_4Nw9Rc1Vh6Ls", "name": "storefront", "url": "storefront.example.com"}}}

- name: zendesk
  title: Zendesk
  checked: published vector
  secretFromSender: true
  endpoint:
    scheme: hmac
    signatureHeader: X-Zendesk-Webhook-Signature
    signatureEncoding: base64
    timestampHeader: X-Zendesk-Webhook-Signature-Timestamp
    timestampFormat: rfc3339
    signedText: "{timestamp}{body}"
    typePointer: /type
    idPointer: /id
    scopePointer: /subject
    timePointer: /time
    whileRunning: queue
    maxBodyBytes: 1048576
    ratePerMinute: 6000
  setup:
    - In Admin Center, open Apps and integrations, Webhooks, and create a webhook for Zendesk events with the URL.
    - Reveal its signing secret, and rotate this endpoint's secret to it.
  notes: Types look like zen:event-type:ticket.created. A webhook that a trigger calls sends the body you write, so give that a type and an id.
  sample:
    body: |
      {"type": "zen:event-type:ticket.created", "id": "d51c7e28-0f94-4b63-8a7d-3e6b9c2f1a05", "time": "2027-01-15T08:00:00Z",
       "subject": "zen:ticket:2041", "detail": {"id": "2041", "subject": "Cannot download an invoice", "priority": "URGENT"}}
