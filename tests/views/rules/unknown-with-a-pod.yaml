# An unknown row that names a pod is not held, so it is neither allocated nor idle.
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
  - name: it is in the fleet's figures, and in none of the allocated GPUs
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="held", sharing="none"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="held", sharing="none"}', values: 0.25x70}
      - {series: 'labelgraft_gpu_share{UUID="b", pod="busy", sharing="unknown"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="b", pod="busy", sharing="unknown"}', values: 0.75x70}
      - {series: 'labelgraft_gpu_share{UUID="c", pod="quiet", sharing="unknown"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="c", pod="quiet", sharing="unknown"}', values: '0x70'}
      - {series: 'labelgraft_gpu_share{UUID="d", pod="", sharing="none"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="d", pod="", sharing="none"}', values: '0x70'}
    promql_expr_test:
      - expr: sum by (cluster) (cluster:labelgraft_allocation:ratio)
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: sum by (cluster) (cluster:labelgraft_allocated_utilisation:ratio)
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: sum by (cluster) (cluster:labelgraft_fleet_utilisation:ratio)
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio)
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (row:labelgraft_gpus:idle or row:labelgraft_gpus:vacant)
        eval_time: 70m
        exp_samples: []
      - expr: sum by (cluster, alertname) (ALERTS)
        eval_time: 70m
        exp_samples: []

  - name: where nothing else is held, vacancy cannot be told, and the node's pods are accounted for
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", namespace="red", pod="p", sharing="unknown"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="n1", UUID="a", namespace="red", pod="p", sharing="unknown"}', values: 0.5x20}
      - {series: 'ksm_gpu_requests_running{node="n1", resource="nvidia_com_gpu", namespace="red", pod="p"}', values: 1x20}
    promql_expr_test:
      - expr: sum by (cluster) (cluster:labelgraft_allocation:ratio)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio or cluster:labelgraft_allocated_utilisation:ratio)
        eval_time: 20m
        exp_samples: []
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:vacant) / sum(node:labelgraft_allocated_gpus:measured) or
          sum(node:labelgraft_gpus:allocated) + sum(node:labelgraft_gpus:unknown) == 0
        eval_time: 20m
        exp_samples: []
      - expr: sum by (cluster) (node:labelgraft_unaccounted:info or ALERTS)
        eval_time: 20m
        exp_samples: []

  - name: its minutes do not count towards vacancy once it is held
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="p", sharing="unknown"}', values: 1x34 stale}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="p", sharing="unknown"}', values: 0x34 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", pod="p", sharing="none"}', values: _x35 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="p", sharing="none"}', values: _x35 0x30}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_allocated_gpus:vacant)
        eval_time: 64m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (node:labelgraft_allocated_gpus:vacant)
        eval_time: 65m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a fault on its card still hits its workload
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", node="n1", workload="w", pod="p", sharing="unknown"}', values: 1x20}
      - {series: 'labelgraft_card_last_xid{UUID="a"}', values: 0x9 79x10}
    promql_expr_test:
      - expr: count by (cluster, workload) (ALERTS{alertname="GpuFaultHitWorkload"})
        eval_time: 20m
        exp_samples: [{labels: '{workload="w"}', value: 1}]
