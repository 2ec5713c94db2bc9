# Which workloads a fault hit.
rule_files: [../../../deploy/helm/labelgraft/files/rules/*.yaml, ../../../deploy/helm/labelgraft/files/example-prices.yaml]
group_eval_order:
  - labelgraft-prices
  - labelgraft-thresholds
  - labelgraft-gpus
  - labelgraft-cards
  - labelgraft-gpu-means
  - labelgraft-scheduler
  - labelgraft-owners
  - labelgraft-workload-means
  - labelgraft-energy-models
  - labelgraft-energy
  - labelgraft-faults
  - labelgraft-work
  - labelgraft-stragglers
  - labelgraft-mig
  - labelgraft-gpu-alerts
  - labelgraft-gpu-slow-alerts
  - labelgraft-proxy-alerts
tests:
  - name: the holder is named though its pod has gone, and not the one before or after it
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="earlier", pod="e", node="n1", gpu="0", namespace="red", team="A"}', values: 1x2 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="victim", pod="v", node="n1", gpu="0", namespace="red", team="A"}', values: _x3 1x6 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", pod="", node="n1", gpu="0"}', values: _x10 1 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="later", pod="l", node="n1", gpu="0", namespace="red", team="A"}', values: _x11 1x60}
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: 0x9 62x61}
      - {series: 'labelgraft_card_uncorrectable_ecc_errors_total{UUID="a"}', values: 0x9 1x61}
    promql_expr_test:
      - expr: sum by (cluster, workload, reason, xid) (max_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h]))
        eval_time: 30m
        exp_samples: [{labels: '{workload="victim", reason="xid", xid="62"}', value: 600}]
    alert_rule_test:
      - {alertname: GpuFaultHitWorkload, eval_time: 9m, exp_alerts: []}
      - alertname: GpuFaultHitWorkload
        eval_time: 69m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: red, workload: victim, team: A, node: n1, gpu: "0", UUID: a}
            exp_annotations:
              summary: "GPU 0 of n1 had a fault while red/victim held it."
              runbook: >-
                If the workload failed or hangs, the card is the likely cause. Restart it on another node from
                a checkpoint older than the fault. The Faults dashboard has the time and the reason.
      - {alertname: GpuFaultHitWorkload, eval_time: 71m, exp_alerts: []}

  - name: each new memory error hits every sharer, and an application's XID no one
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", workload="one", pod="p"}', values: 0.5x22}
      - {series: 'labelgraft_gpu_share{UUID="a", workload="two", pod="q"}', values: 0.5x22}
      - {series: 'labelgraft_card_uncorrectable_ecc_errors_total{UUID="a"}', values: 0x4 1x9 2x7}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="buggy", pod="b"}', values: 1x22}
      - {series: 'labelgraft_card_last_xid{UUID="b"}', values: 0x4 31x17}
    promql_expr_test:
      - expr: sum by (cluster, workload, reason) (count_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h]))
        eval_time: 22m
        exp_samples:
          - {labels: '{workload="one", reason="ecc"}', value: 2}
          - {labels: '{workload="two", reason="ecc"}', value: 2}

  - name: a card that turns unhealthy hits its holder once
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="victim", pod="v", node="n1", gpu="0", namespace="red", team="A"}', values: 1x20}
      - {series: 'labelgraft_card_unhealthy{UUID="a"}', values: 0x9 1x10}
    promql_expr_test:
      - expr: sum by (cluster, workload, reason) (count_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h]))
        eval_time: 20m
        exp_samples: [{labels: '{workload="victim", reason="unhealthy"}', value: 1}]
      - expr: sum by (cluster, gpu, reason) (card:labelgraft_unhealthy:active)
        eval_time: 10m
        exp_samples: [{labels: '{gpu="0", reason="unhealthy"}', value: 1}]
    alert_rule_test:
      - {alertname: GpuUnhealthy, eval_time: 14m, exp_alerts: []}
      - alertname: GpuUnhealthy
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, reason: unhealthy, node: n1, gpu: "0", UUID: a}
            exp_annotations:
              summary: GPU 0 of n1 is unhealthy, as its exporter judges it.
              runbook: >-
                The exporter's log names the errors that passed its limits. Drain the node, then reset the
                GPU or reboot. If the card turns unhealthy again, have it replaced.
