# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one live replica is enough
    interval: 1m
    input_series:
      - {series: 'up{job="sverka", instance="a"}', values: 0x30}
      - {series: 'up{job="sverka", instance="b"}', values: 1x10 0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: SverkaDown}
      - eval_time: 20m
        alertname: SverkaDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No Sverka broker answers, or none reaches its database."}

  - name: a failed run, until the next one succeeds
    interval: 1m
    input_series:
      - {series: 'sverka_last_run_failed{source_id="erp", target_id="dwh"}', values: 0x5 1x20 0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: SverkaRunFailed}
      - eval_time: 20m
        alertname: SverkaRunFailed
        exp_alerts:
          - exp_labels: {severity: warning, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "The latest run of erp/dwh failed or was interrupted."}
      - {eval_time: 30m, alertname: SverkaRunFailed}

  - name: the last success is judged by the link's audit period, unless that is never
    interval: 1m
    input_series:
      - {series: 'sverka_last_success_timestamp_seconds{source_id="erp", target_id="dwh"}', values: 0x250}
      - {series: 'sverka_audit_period_seconds{source_id="erp", target_id="dwh"}', values: 3600x250}
      - {series: 'sverka_last_success_timestamp_seconds{source_id="crm", target_id="dwh"}', values: 0+60x250}
      - {series: 'sverka_audit_period_seconds{source_id="crm", target_id="dwh"}', values: 3600x250}
      - {series: 'sverka_last_success_timestamp_seconds{source_id="once", target_id="dwh"}', values: 0x250}
      - {series: 'sverka_audit_period_seconds{source_id="once", target_id="dwh"}', values: 0x250}
    alert_rule_test:
      - {eval_time: 2h, alertname: SverkaNoRecentSuccess}
      - eval_time: 4h
        alertname: SverkaNoRecentSuccess
        exp_alerts:
          - exp_labels: {severity: critical, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "No run has compared erp/dwh within its audit period."}

  - name: a silent agent, but not a restart
    interval: 1m
    input_series:
      - {series: 'sverka_agent_connected{source_id="erp", target_id="dwh", side="source"}', values: 1x5 0x2 1x20}
      - {series: 'sverka_agent_connected{source_id="erp", target_id="dwh", side="target"}', values: 1x10 0x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: SverkaAgentSilent}
      - eval_time: 20m
        alertname: SverkaAgentSilent
        exp_alerts:
          - exp_labels: {severity: critical, source_id: erp, target_id: dwh, side: target}
            exp_annotations: {summary: "The target agent of erp/dwh is not connected."}

  - name: each link is judged by its own threshold, once for all replicas
    interval: 1m
    input_series:
      - {series: 'sverka_consistency_ratio{source_id="erp", target_id="dwh", instance="a"}', values: 0.9x60}
      - {series: 'sverka_consistency_ratio{source_id="erp", target_id="dwh", instance="b"}', values: 0.9x60}
      - {series: 'sverka_consistency_ratio{source_id="crm", target_id="dwh", instance="a"}', values: 0.9x60}
      - {series: 'sverka_consistency_threshold{source_id="erp", target_id="dwh", instance="a"}', values: 0.99x60}
      - {series: 'sverka_consistency_threshold{source_id="erp", target_id="dwh", instance="b"}', values: 0.99x60}
      - {series: 'sverka_consistency_threshold{source_id="crm", target_id="dwh", instance="a"}', values: 0.9x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: SverkaBelowThreshold}
      - eval_time: 31m
        alertname: SverkaBelowThreshold
        exp_alerts:
          - exp_labels: {severity: critical, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "erp/dwh has a consistency ratio of 0.9, below its threshold."}

  - name: coverage spares a link that is never audited
    interval: 1m
    input_series:
      - {series: 'sverka_coverage{source_id="erp", target_id="dwh"}', values: 0.75x130}
      - {series: 'sverka_consistency_ratio{source_id="erp", target_id="dwh"}', values: 1x130}
      - {series: 'sverka_coverage{source_id="feed", target_id="dwh"}', values: 0x130}
    alert_rule_test:
      - {eval_time: 1h, alertname: SverkaCoverageIncomplete}
      - eval_time: 121m
        alertname: SverkaCoverageIncomplete
        exp_alerts:
          - exp_labels: {severity: warning, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "Only 75% of erp/dwh has a fresh audit."}

  - name: overdue partitions, waiting decisions and a stalled queue
    interval: 1m
    input_series:
      - {series: 'sverka_partitions{source_id="erp", target_id="dwh", state="overdue"}', values: 0x20 3x280}
      - {series: 'sverka_partitions{source_id="erp", target_id="dwh", state="waiting"}', values: 7x300}
      - {series: 'sverka_decisions_waiting{source_id="erp", target_id="dwh"}', values: 12x300}
      - {series: 'sverka_queue_age_seconds{source_id="erp", target_id="dwh"}', values: 0+60x300}
    alert_rule_test:
      - {eval_time: 20m, alertname: SverkaPartitionsOverdue}
      - eval_time: 40m
        alertname: SverkaPartitionsOverdue
        exp_alerts:
          - exp_labels: {severity: warning, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "3 partitions of erp/dwh wait for a side that is silent."}
      - {eval_time: 3h, alertname: SverkaDecisionsWaiting}
      - eval_time: 241m
        alertname: SverkaDecisionsWaiting
        exp_alerts:
          - exp_labels: {severity: warning, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "12 discrepancies of erp/dwh wait for an operator."}
      - {eval_time: 1h, alertname: SverkaQueueStalled}
      - eval_time: 70m
        alertname: SverkaQueueStalled
        exp_alerts:
          - exp_labels: {severity: critical, source_id: erp, target_id: dwh}
            exp_annotations: {summary: "A packet of erp/dwh has been undelivered for 1h 10m 0s."}

  - name: a late part carries its owner, and ends with its delivery
    interval: 1m
    input_series:
      - {series: 'sverka_late_part_seconds{dataset="sales", date="2026-09-15", key="store_012", owner="north"}', values: 0+60x10 stale}
    alert_rule_test:
      - eval_time: 10m
        alertname: SverkaPartLate
        exp_alerts:
          - exp_labels: {severity: warning, dataset: sales, date: "2026-09-15", key: store_012, owner: north}
            exp_annotations: {summary: "store_012 of sales for 2026-09-15 is 10m 0s late."}
      - {eval_time: 12m, alertname: SverkaPartLate}
