# The chart takes the groups of the parts that it runs, and puts its own release into the jobs' names.
groups:
  - name: worker
    rules:
      - alert: BioeventsNoWorker
        expr: absent(up{job="bioevents-worker"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker answers. If they exit at start-up, the last line of their log says what to change.
      - alert: BioeventsWorkerNotReady
        expr: bioevents_ready{job="bioevents-worker"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Worker {{ $labels.instance }} is stalled. Its log and its /readyz give the cause.
      - alert: BioeventsWorkersStuck
        expr: |
          max by (job) (bioevents_lag_records{job="bioevents-worker"}) > 0
          and sum by (job) (rate(bioevents_records_total{job="bioevents-worker"}[5m])) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Articles are waiting, and no worker finishes any. Look for "stalled" in the workers' logs.
      # Every worker reports every partition, hence max.
      - alert: BioeventsWorkersFallingBehind
        expr: |
          sum by (job) (max by (job, topic, partition) (bioevents_lag_records{job="bioevents-worker"})) > 100000
          and sum by (job) (max by (job, topic, partition) (bioevents_lag_records{job="bioevents-worker"}))
            >= sum by (job) (max by (job, topic, partition) (bioevents_lag_records{job="bioevents-worker"} offset 10m))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} records are waiting, and the number is not falling. Add workers, up to one for each partition."
      - alert: BioeventsDeadLetters
        expr: sum by (job, cause) (increase(bioevents_dead_letters_total{job="bioevents-worker"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Records went to the dead-letter topic for {{ $labels.cause }}. Their headers say where they came from.

  - name: follower
    rules:
      # NLM releases files daily. The follower has no metrics, so it is judged by what reaches the workers.
      - alert: BioeventsNoNewArticles
        expr: sum by (job) (increase(bioevents_records_total{job="bioevents-worker"}[2d])) == 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: No article has come for days. Read the follower's log.

  - name: serve
    rules:
      - alert: BioeventsServeDown
        expr: absent(up{job="bioevents-serve"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: serve does not answer, so there is no page and standing queries wait.
      - alert: BioeventsServeNotReady
        expr: bioevents_ready{job="bioevents-serve"} == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The index is not following the events. serve's log and its /readyz give the cause.
      - alert: BioeventsIndexBehind
        expr: sum by (job) (bioevents_index_lag_records{job="bioevents-serve"}) > 100000
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The index has {{ $value | humanize }} messages to read, so searches and standing queries are late.
      - alert: BioeventsAlertsFileRefused
        expr: bioevents_alert_file_ok{job="bioevents-serve"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The last edit of the standing queries was refused, and serve would not start with it. Its log gives the line.
      - alert: BioeventsAlertsUndelivered
        expr: bioevents_alert_backlog_age_seconds{job="bioevents-serve"} > 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} has been owed an alert for over an hour. serve keeps trying, and logs why it fails."
