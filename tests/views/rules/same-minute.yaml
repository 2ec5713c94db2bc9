# Figures whose parts must be of one minute. rules.rs runs these again in the way of vmalert, where
# a rule reads the other rules' last results.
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
  - name: cards, readings and watts come and go
    interval: 1m
    input_series:
      # Every held card with a reading is at 100%, and a free card draws 50 W.
      - {series: 'labelgraft_gpu_share{UUID="a", workload="w", pod="stays"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{UUID="a", workload="w", pod="stays"}', values: 1x20}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", workload="w", pod="stays"}', values: 300x9 100x10}
      - {series: 'labelgraft_gpu_share{UUID="b", workload="w", pod="visits"}', values: _x6 1x4 stale}
      - {series: 'labelgraft_gpu_busy{UUID="b", workload="w", pod="visits"}', values: _x6 1x4 stale}
      - {series: 'labelgraft_gpu_share{UUID="c", workload="w", pod="falls-silent"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{UUID="c", workload="w", pod="falls-silent"}', values: 1x13 stale}
      - {series: 'labelgraft_gpu_share{UUID="d", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{UUID="d", pod=""}', values: '0x20'}
      - {series: 'labelgraft_gpu_power_watts{UUID="d", pod=""}', values: 50x20}
    promql_expr_test:
      - expr: min by (cluster) (min_over_time(cluster:labelgraft_allocated_utilisation:ratio[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: max by (cluster) (max_over_time(cluster:labelgraft_allocated_utilisation:ratio[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: max by (cluster) (max_over_time(workload:labelgraft_utilisation:ratio10m[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      # 3 of 4, while the visitor's card is there.
      - expr: max by (cluster) (max_over_time(cluster:labelgraft_allocation:ratio[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 0.75}]
      - expr: |
          max by (cluster) (max_over_time(abs(
            node:labelgraft_gpus:present
            - node:labelgraft_gpus:allocated - node:labelgraft_gpus:free - node:labelgraft_gpus:unknown
          )[20m:1m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: min by (cluster) (min_over_time(card:labelgraft_power_watts:idle[20m]))
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 50}]

  - name: a lost card, and the victim of a fault, are still found
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", node="n1", workload="w", pod="p"}', values: 1x11 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", node="n1", pod=""}', values: _x12 1x8}
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: 0x9 79x10}
      - {series: 'labelgraft_gpu_share{UUID="b", node="n1", pod=""}', values: 1x9 stale}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_gpus:missing)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: count by (cluster, workload) (last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h]))
        eval_time: 20m
        exp_samples: [{labels: '{workload="w"}', value: 1}]

  - name: one of two vacant GPUs goes
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="stays"}', values: 1x45}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="stays"}', values: '0x45'}
      - {series: 'labelgraft_gpu_share{UUID="b", pod="goes"}', values: 1x38 stale}
      - {series: 'labelgraft_gpu_busy{UUID="b", pod="goes"}', values: 0x38 stale}
    promql_expr_test:
      - expr: max by (cluster) (max_over_time(cluster:labelgraft_vacancy:ratio[45m]))
        eval_time: 45m
        exp_samples: [{labels: '{}', value: 1}]
