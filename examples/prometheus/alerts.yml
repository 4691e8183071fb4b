# Every replica reports the same state, so each rule folds them into one alert.
groups:
  - name: sverka
    rules:
      - alert: SverkaDown
        expr: absent(up{job="sverka"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Sverka broker answers, or none reaches its database.

      - alert: SverkaRunFailed
        expr: max by (source_id, target_id) (sverka_last_run_failed) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The latest run of {{ $labels.source_id }}/{{ $labels.target_id }} failed or was interrupted."

      - alert: SverkaNoRecentSuccess
        expr: >-
          max by (source_id, target_id)
          (time() - sverka_last_success_timestamp_seconds > bool (sverka_audit_period_seconds > 0)) > 0
        for: 2h
        labels: {severity: critical}
        annotations:
          summary: "No run has compared {{ $labels.source_id }}/{{ $labels.target_id }} within its audit period."

      - alert: SverkaAgentSilent
        expr: max by (source_id, target_id, side) (sverka_agent_connected) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.side }} agent of {{ $labels.source_id }}/{{ $labels.target_id }} is not connected."

      - alert: SverkaBelowThreshold
        expr: max by (source_id, target_id) (sverka_consistency_ratio < sverka_consistency_threshold)
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.source_id }}/{{ $labels.target_id }} has a consistency ratio of {{ $value }}, below its threshold."

      - alert: SverkaCoverageIncomplete
        expr: max by (source_id, target_id) (sverka_coverage < 1 and sverka_consistency_ratio)
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of {{ $labels.source_id }}/{{ $labels.target_id }} has a fresh audit."

      - alert: SverkaPartitionsOverdue
        expr: max by (source_id, target_id) (sverka_partitions{state="overdue"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions of {{ $labels.source_id }}/{{ $labels.target_id }} wait for a side that is silent."

      - alert: SverkaDecisionsWaiting
        expr: max by (source_id, target_id) (sverka_decisions_waiting) > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} discrepancies of {{ $labels.source_id }}/{{ $labels.target_id }} wait for an operator."

      - alert: SverkaQueueStalled
        expr: max by (source_id, target_id) (sverka_queue_age_seconds) > 3600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A packet of {{ $labels.source_id }}/{{ $labels.target_id }} has been undelivered for {{ $value | humanizeDuration }}."

      - alert: SverkaPartLate
        expr: max by (dataset, date, key, owner) (sverka_late_part_seconds)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.key }} of {{ $labels.dataset }} for {{ $labels.date }} is {{ $value | humanizeDuration }} late."
