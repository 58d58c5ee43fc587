# For `promtool test rules`.
rule_files: [../../../examples/alerts.yml]
tests:
  - name: a long queue is no alarm
    interval: 1m
    input_series:
      - { series: 'sluice_queued_decisions{job="sluice"}', values: 5000x30 }
      - { series: 'sluice_oldest_unfinished_seconds{job="sluice"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: SluiceDecisionsLate, exp_alerts: [] }

  - name: a stuck event is one alert, however many replicas see it
    interval: 1m
    input_series:
      - { series: 'sluice_oldest_unfinished_seconds{job="sluice",instance="a"}', values: 0+60x30 }
      - { series: 'sluice_oldest_unfinished_seconds{job="sluice",instance="b"}', values: 0+60x30 }
    alert_rule_test:
      - eval_time: 15m
        alertname: SluiceDecisionsLate
        exp_alerts:
          - exp_labels: { job: sluice, severity: page }
            exp_annotations: { summary: An event has waited 15m 0s for its decision or its start. }

  - name: the first failed start is seen
    interval: 1m
    input_series:
      - { series: 'sluice_decisions_total{job="sluice",outcome="FAILED_TO_START"}', values: 0x5 1x5 }
    alert_rule_test:
      - eval_time: 10m
        alertname: SluiceFailedToStart
        exp_alerts:
          - exp_labels: { job: sluice, severity: ticket }
            exp_annotations: { summary: A run could not be started. Its decision says why. }
