# Faulty nodes, the fault rate, unavailable time and faults that clear.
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
  - name: a GPU goes missing from the exporter, or from the scheduler
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", pod=""}', values: 1x4 stale}
      - {series: 'ksm_node_gpu_capacity{node="n2", resource="nvidia_com_gpu"}', values: 8x20}
      - {series: 'ksm_node_gpu_allocatable{node="n2", resource="nvidia_com_gpu"}', values: 8x9 6x4 8x5}
      - {series: 'ksm_node_ready{node="n2"}', values: 1x20}
      # A silent exporter has not lost its GPUs.
      - {series: 'labelgraft_gpu_share{node="n3", UUID="c", pod=""}', values: 1x4 stale}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_gpus:missing)
        eval_time: 12m
        exp_samples: [{labels: '{node="n1"}', value: 1}, {labels: '{node="n2"}', value: 2}]
      - expr: sum by (cluster, reason) (node:labelgraft_fault:active)
        eval_time: 12m
        exp_samples: [{labels: '{reason="gpu_missing"}', value: 2}]
    alert_rule_test:
      - {alertname: GpuMissing, eval_time: 14m, exp_alerts: []}
      - alertname: GpuMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, node: n1}
            exp_annotations:
              summary: n1 has lost 1 of its GPU devices.
              runbook: >-
                Compare `nvidia-smi -L` or `amd-smi list` with `lspci`, and read the device plugin's log. Drain and
                power-cycle the node if a card has left the bus. If you removed the card yourself, silence
                this for a day.

  - name: of four nodes, one is out for 30 minutes and one for 33
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", pod=""}', values: 1x70}
      - {series: 'labelgraft_gpu_share{node="n2", UUID="b", pod=""}', values: 1x70}
      - {series: 'labelgraft_gpu_share{node="n3", UUID="c", pod=""}', values: 1x70}
      - {series: 'labelgraft_gpu_share{node="n4", UUID="d", pod=""}', values: 1x70}
      - {series: 'ksm_node_ready{node="n1"}', values: 1x4 0x29 1x35}
      - {series: 'ksm_node_ready{node="n2"}', values: 1x9 0x32 1x27}
      - {series: 'ksm_node_ready{node="cpu-only"}', values: '0x70'}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_ready:bool)
        eval_time: 7m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 1}]
      - expr: |
          # panel
          sum(node:labelgraft_faulty:bool)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: |
          # panel
          avg(node:labelgraft_faulty:bool)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 0.5}]
      - expr: |
          # panel
          sum(sum_over_time(node:labelgraft_faulty:bool[2h])) / 60
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 1.05}]
      # The verdicts come 35 minutes after each fault began, once each.
      - expr: sum by (cluster, node) (node:labelgraft_fault:cleared30m)
        eval_time: 40m
        exp_samples: [{labels: '{node="n1"}', value: 1}]
      - expr: sum by (cluster) (node:labelgraft_fault:cleared30m)
        eval_time: 41m
        exp_samples: []
      - expr: sum by (cluster, node) (node:labelgraft_fault:cleared30m)
        eval_time: 45m
        exp_samples: [{labels: '{node="n2"}', value: 0}]
      - expr: |
          # panel
          sum(sum_over_time(node:labelgraft_fault:cleared30m[2h])) /
          sum(count_over_time(node:labelgraft_fault:cleared30m[2h]))
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 0.5}]

  - name: a fault does not clear because its source fell silent
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", pod=""}', values: 1x50}
      - {series: 'ksm_node_ready{node="n1"}', values: 1x4 0x4 stale}
      - {series: 'labelgraft_gpu_share{node="n2", UUID="b", pod=""}', values: 1x9 stale}
      - {series: 'labelgraft_card_row_remap_failed{UUID="b"}', values: 0x4 1x4 stale}
      - {series: 'ksm_node_gpu_capacity{node="n2"}', values: 1x50}
      - {series: 'ksm_node_ready{node="n2"}', values: 1x50}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_faulty:bool)
        eval_time: 9m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: sum by (cluster) (node:labelgraft_faulty:bool)
        eval_time: 20m
        exp_samples: []
      - expr: |
          # panel
          sum(sum_over_time(node:labelgraft_fault:cleared30m[2h])) /
          sum(count_over_time(node:labelgraft_fault:cleared30m[2h]))
        eval_time: 50m
        exp_samples: [{labels: '{}', value: 0}]

  - name: a dead plugin's devices are missing, whatever the node had earlier that day
    interval: 1m
    input_series:
      - {series: 'ksm_node_gpu_capacity{node="n1", resource="nvidia_com_mig_1g_10gb"}', values: 56x2 0 stale}
      - {series: 'ksm_node_gpu_capacity{node="n1", resource="nvidia_com_gpu"}', values: _x5 8x14 0x30}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_devices_before_loss:count)
        eval_time: 21m
        exp_samples: [{labels: '{node="n1"}', value: 8}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:missing)
        eval_time: 45m
        exp_samples: [{labels: '{node="n1"}', value: 8}]

  - name: a node that is briefly in two pools has lost no card
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", node_pool="old", UUID="a", pod=""}', values: 1x9 stale}
      - {series: 'labelgraft_gpu_share{node="n1", node_pool="new", UUID="a", pod=""}', values: _x5 1x15}
    promql_expr_test:
      - expr: sum by (cluster, node) (max_over_time(node:labelgraft_gpus:missing[1h]))
        eval_time: 20m
        exp_samples: []

  - name: a machine that comes back short of a card is faulty, and another machine under its name is not
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="same", UUID="a", pod=""}', values: 1x4 stale _x9 1x5}
      - {series: 'labelgraft_gpu_share{node="same", UUID="b", pod=""}', values: 1x4 stale}
      - {series: 'labelgraft_gpu_share{node="new", UUID="c", pod=""}', values: 1x4 stale}
      - {series: 'labelgraft_gpu_share{node="new", UUID="d", pod=""}', values: 1x4 stale}
      - {series: 'labelgraft_gpu_share{node="new", UUID="e", pod=""}', values: _x5 1x15}
    promql_expr_test:
      - expr: sum by (cluster, node) (card:labelgraft_cards_before_loss:count)
        eval_time: 5m
        exp_samples: [{labels: '{node="same"}', value: 4}, {labels: '{node="new"}', value: 4}]
      - expr: sum by (cluster, node) (max_over_time(node:labelgraft_gpus:missing[1h]))
        eval_time: 20m
        exp_samples: [{labels: '{node="same"}', value: 1}]
