# Each test gives every alert that fires at a time, so a rule that fires out of turn fails too.
rule_files: [../chart/files/rules.yml]
evaluation_interval: 1m

tests:
  - name: a healthy day with a restart, and a backlog that is being worked off
    interval: 1m
    input_series:
      - {series: 'up{job="bioevents-worker", instance="a"}', values: 1x30 0x2 1x90}
      - {series: 'up{job="bioevents-serve", instance="s"}', values: 1x30 0x2 1x90}
      - {series: 'bioevents_ready{job="bioevents-worker", instance="a"}', values: 1x30 0x2 1x90}
      - {series: 'bioevents_ready{job="bioevents-serve", instance="s"}', values: 1x30 0x2 1x90}
      - {series: 'bioevents_records_total{job="bioevents-worker", instance="a"}', values: 0+1000x30 0+1000x90}
      - {series: 'bioevents_lag_records{job="bioevents-worker", instance="a", topic="t", partition="0"}', values: 900000-1000x120}
      - {series: 'bioevents_dead_letters_total{job="bioevents-worker", instance="a", cause="bad_json"}', values: 3x30 0x90}
      - {series: 'bioevents_index_lag_records{job="bioevents-serve", instance="s", partition="0"}', values: 500000x20 0x100}
      - {series: 'bioevents_alert_file_ok{job="bioevents-serve", instance="s"}', values: 1x120}
      - {series: 'bioevents_alert_backlog_age_seconds{job="bioevents-serve", instance="s", destination="lab"}', values: 0+60x20 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[2h])
        eval_time: 2h

  - name: nothing runs
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="BioeventsNoWorker"}', value: 1}
          - {labels: '{alertname="BioeventsServeDown"}', value: 1}

  - name: Kafka takes no output
    interval: 1m
    input_series:
      - &worker {series: 'up{job="bioevents-worker", instance="a"}', values: 1x120}
      - &serve {series: 'up{job="bioevents-serve", instance="s"}', values: 1x120}
      - {series: 'up{job="bioevents-worker", instance="b"}', values: 0x120}
      - {series: 'bioevents_ready{job="bioevents-worker", instance="a"}', values: 0x20}
      - {series: 'bioevents_ready{job="bioevents-serve", instance="s"}', values: 0x20}
      - {series: 'bioevents_records_total{job="bioevents-worker", instance="a"}', values: 50x20}
      - {series: 'bioevents_lag_records{job="bioevents-worker", instance="a", topic="t", partition="0"}', values: 7x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="BioeventsWorkerNotReady"}', value: 1}
          - {labels: '{alertname="BioeventsWorkersStuck"}', value: 1}
          - {labels: '{alertname="BioeventsServeNotReady"}', value: 1}

  - name: a growing lag counts each partition once, however many workers report it
    interval: 1m
    input_series:
      - *worker
      - *serve
      - {series: 'bioevents_records_total{job="bioevents-worker", instance="a"}', values: 0+100x120}
      - {series: 'bioevents_lag_records{job="bioevents-worker", instance="a", topic="t", partition="0"}', values: 0+1000x120}
      - {series: 'bioevents_lag_records{job="bioevents-worker", instance="b", topic="t", partition="0"}', values: 0+1000x120}
      - {series: 'bioevents_lag_records{job="bioevents-worker", instance="a", topic="t", partition="1"}', values: 0+1000x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 75m
    alert_rule_test:
      - alertname: BioeventsWorkersFallingBehind
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: bioevents-worker, severity: warning}
            exp_annotations:
              summary: 180k records are waiting, and the number is not falling. Add workers, up to one for each partition.

  - name: a bad record, a bad edit, a dead webhook and a slow index
    interval: 1m
    input_series:
      - *worker
      - *serve
      - {series: 'bioevents_dead_letters_total{job="bioevents-worker", instance="a", cause="bad_json"}', values: 0x30 1x90}
      - {series: 'bioevents_alert_file_ok{job="bioevents-serve", instance="s"}', values: 1x30 0x90}
      - {series: 'bioevents_alert_backlog_age_seconds{job="bioevents-serve", instance="s", destination="lab"}', values: 0+60x120}
      - {series: 'bioevents_index_lag_records{job="bioevents-serve", instance="s", partition="0"}', values: 60000x120}
      - {series: 'bioevents_index_lag_records{job="bioevents-serve", instance="s", partition="1"}', values: 60000x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="BioeventsDeadLetters"}', value: 1}
          - {labels: '{alertname="BioeventsAlertsFileRefused"}', value: 1}
          - {labels: '{alertname="BioeventsAlertsUndelivered"}', value: 1}
          - {labels: '{alertname="BioeventsIndexBehind"}', value: 1}

  - name: a weekend with no file passes, and a dead follower does not
    interval: 5m
    input_series:
      - {series: 'up{job="bioevents-worker", instance="a"}', values: 1x1000}
      - {series: 'up{job="bioevents-serve", instance="s"}', values: 1x1000}
      - {series: 'bioevents_records_total{job="bioevents-worker", instance="a"}', values: 0 30000x1000}
    promql_expr_test:
      - expr: *firing
        eval_time: 2d12h
      - expr: *firing
        eval_time: 3d1h
        exp_samples:
          - {labels: '{alertname="BioeventsNoNewArticles"}', value: 1}
