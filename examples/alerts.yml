# Prometheus alert rules for Sluice, scraped as job "sluice" from SLUICE_METRICS_ADDR.
# docs/operations.md says what to do about each.
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: up{job="sluice"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "Sluice on {{ $labels.instance }} does not answer."

      - alert: SluiceDatabaseDown
        expr: sluice_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database, and keeps no events."

      - alert: SluiceTemporalDown
        expr: sluice_temporal_up == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot reach Temporal. Events are kept, and no run starts."

      # Every replica reports the same ledger, hence max. Events that an automation queued do not count.
      - alert: SluiceDecisionsLate
        expr: max by (job) (sluice_oldest_unfinished_seconds) > 300
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "An event has waited {{ $value | humanizeDuration }} for its decision or its start."

      - alert: SluiceCallsFailing
        expr: sum by (job) (rate(sluice_calls_total{code=~"INTERNAL|SERVICE_UNAVAILABLE"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: Senders get errors for events that were not kept.

      - alert: SluiceFailedToStart
        expr: sum by (job) (increase(sluice_decisions_total{outcome="FAILED_TO_START"}[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A run could not be started. Its decision says why.

      - alert: SluiceRunsFailing
        expr: sum by (job) (increase(sluice_runs_ended_total{status=~"FAILED|TIMED_OUT"}[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A run failed or timed out.

      - alert: SluiceRunsWithoutWorker
        expr: max by (job) (sluice_runs_without_worker) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "Nothing polls the task queue of {{ $value }} open runs."

      - alert: SluiceSignaturesRefused
        expr: sum by (job, reason) (rate(sluice_refusals_total{reason=~"mismatch|stale"}[10m])) > 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "Calls keep being refused as {{ $labels.reason }}. A sender may have an old secret or a wrong clock."
