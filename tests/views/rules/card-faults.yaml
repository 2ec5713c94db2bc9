# Which of a card's errors are faults, and for how long.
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
  - name: a fatal XID counts for about an hour, however long the exporter repeats it
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", pod=""}', values: 1x80}
      # Absent until the error.
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: _x10 79x70}
    promql_expr_test:
      - expr: sum by (cluster) (card:labelgraft_xid:last)
        eval_time: 9m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (node:labelgraft_faulty:bool)
        eval_time: 9m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster, node, reason) (node:labelgraft_fault:active)
        eval_time: 10m
        exp_samples: [{labels: '{node="n1", reason="xid"}', value: 1}]
      - expr: sum by (cluster, xid) (card:labelgraft_xid:seen_timestamp_seconds)
        eval_time: 12m
        exp_samples: [{labels: '{xid="79"}', value: 720}]
      - expr: sum by (cluster, xid) (card:labelgraft_fatal_xid:active)
        eval_time: 70m
        exp_samples: [{labels: '{xid="79"}', value: 1}]
      - expr: sum by (cluster) (node:labelgraft_faulty:bool)
        eval_time: 76m
        exp_samples: [{labels: '{}', value: 0}]
    alert_rule_test:
      - {alertname: GpuFatalXid, eval_time: 9m, exp_alerts: []}
      - alertname: GpuFatalXid
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, node: n1, gpu: "0", UUID: a, xid: "79"}
            exp_annotations:
              summary: GPU 0 of n1 reported the fatal XID 79.
              runbook: >-
                Drain the node, save the kernel log's NVRM lines and the output of nvidia-bug-report.sh,
                then reset the GPU or reboot. Uncordon once `dcgmi diag -r 3` passes. This alert ends after
                an hour even if nothing was mended.
      - {alertname: GpuFatalXid, eval_time: 76m, exp_alerts: []}

  - name: a failed scrape is no reset
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", pod=""}', values: 1x19 stale 1x20}
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: _x10 79x9 stale 79x20}
      # The card's group of rules ran before the scrape failed, and the faults' group after.
      - {series: 'card:labelgraft_card:info{node="n1", gpu="0", UUID="a", late="yes"}', values: _x20 1 stale}
    promql_expr_test:
      - expr: sum by (cluster, xid) (card:labelgraft_fatal_xid:active)
        eval_time: 23m
        exp_samples: [{labels: '{xid="79"}', value: 1}]

  - name: an application's XID and a code from before the first scrape are no faults
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod=""}', values: 1x20}
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: 0x9 31x10}
      - {series: 'labelgraft_card_recent_xids{UUID="a", xid="31"}', values: _x10 3x4 stale}
      - {series: 'labelgraft_gpu_share{UUID="b", pod=""}', values: 1x20}
      - {series: 'labelgraft_card_last_xid{UUID="b"}', values: 79x20}
      - {series: 'labelgraft_card_recent_xids{UUID="b", xid="79"}', values: '0x20'}
      - {series: 'labelgraft_card_uncorrectable_remapped_rows_total{UUID="b"}', values: 2x20}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_fault:active)
        eval_time: 20m
        exp_samples: []
      - expr: sum by (cluster) (node:labelgraft_faulty:bool)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 0}]

  - name: a reset ends a fatal XID, and a later code does not
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="reset", pod=""}', values: 1x40}
      - {series: 'labelgraft_card_last_xid{UUID="reset"}', values: 0x9 48x9 0x9 13x10}
      - {series: 'labelgraft_gpu_share{UUID="replaced", pod=""}', values: 1x40}
      - {series: 'labelgraft_card_last_xid{UUID="replaced"}', values: 0x9 48 45x29}
      - {series: 'labelgraft_gpu_share{UUID="again", pod=""}', values: 1x40}
      - {series: 'labelgraft_card_last_xid{UUID="again"}', values: 0x9 48x9 0x9 48x10}
      # The code stays the same, so only the count shows it.
      - {series: 'labelgraft_gpu_share{UUID="repeated", pod=""}', values: 1x40}
      - {series: 'labelgraft_card_last_xid{UUID="repeated"}', values: 119x40}
      - {series: 'labelgraft_card_recent_xids{UUID="repeated", xid="119"}', values: 0x29 1x4 0x5}
    promql_expr_test:
      - expr: sum by (cluster, UUID) (card:labelgraft_xid:reset_timestamp_seconds)
        eval_time: 20m
        exp_samples: [{labels: '{UUID="reset"}', value: 1200}, {labels: '{UUID="again"}', value: 1200}]
      - expr: sum by (cluster, UUID) (card:labelgraft_fatal_xid:active)
        eval_time: 20m
        exp_samples: [{labels: '{UUID="replaced"}', value: 1}]
      - expr: sum by (cluster, UUID) (card:labelgraft_fatal_xid:active)
        eval_time: 40m
        exp_samples:
          - {labels: '{UUID="replaced"}', value: 1}
          - {labels: '{UUID="again"}', value: 1}
          - {labels: '{UUID="repeated"}', value: 1}

  - name: new memory errors count for an hour, and a failed remapping for as long as it lasts
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", pod=""}', values: 1x75}
      - {series: 'labelgraft_card_uncorrectable_ecc_errors_total{UUID="a"}', values: 0x9 2x9 0x55}
      - {series: 'labelgraft_card_uncorrectable_remapped_rows_total{UUID="a"}', values: 3x9 4x65}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", pod=""}', values: 1x75}
      - {series: 'labelgraft_card_row_remap_failed{UUID="b"}', values: 1x75}
    promql_expr_test:
      - expr: sum by (cluster, reason) (card:labelgraft_memory_errors:max)
        eval_time: 10m
        exp_samples: [{labels: '{reason="ecc"}', value: 2}, {labels: '{reason="row_remap"}', value: 4}]
      - expr: sum by (cluster, gpu, reason) (card:labelgraft_memory_fault:active)
        eval_time: 10m
        exp_samples:
          - {labels: '{gpu="0", reason="ecc"}', value: 1}
          - {labels: '{gpu="0", reason="row_remap"}', value: 1}
          - {labels: '{gpu="1", reason="row_remap_failure"}', value: 1}
      # The reset at 20 minutes cleared the volatile count.
      - expr: sum by (cluster, reason) (node:labelgraft_fault:active)
        eval_time: 20m
        exp_samples: [{labels: '{reason="row_remap"}', value: 1}, {labels: '{reason="row_remap_failure"}', value: 1}]
    alert_rule_test:
      - alertname: GpuMemoryFault
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, gpu: "1", UUID: b, reason: row_remap_failure}
            exp_annotations:
              summary: GPU 1 of n1 has a memory fault (row_remap_failure).
              runbook: >-
                Read `nvidia-smi -q -d ECC,ROW_REMAPPER`, or `amd-smi metric --ecc`. Drain the node and reset the GPU, so that pending
                rows are remapped. After a failed remapping, have the card replaced.
