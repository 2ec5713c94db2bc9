# What the totals over a time range of two hours lack.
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
  - name: a listed node is unreported for 90 minutes, and keeps its size of 2 cards, not its 8 replicas
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x120'}
      - {series: 'labelgraft_gpu_share{node="b", UUID="b", pod=""}', values: '1x30 stale'}
      - {series: 'labelgraft_gpu_share{node="b", UUID="c", pod=""}', values: '1x30 stale'}
      - {series: 'labelgraft_gpu_power_watts{node="a", UUID="a", pod=""}', values: '50x90 stale'}
      - {series: 'ksm_node_gpu_capacity{node="b", resource="nvidia_com_gpu"}', values: '8x120'}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_gpus:unreported)
        eval_time: 2h
        exp_samples: [{labels: '{node="b"}', value: 2}]
      # 120 + 2 × 30 of 3 × 120 GPU-minutes.
      - expr: &gpus |
          # panel
          clamp_max((sum(sum by (cluster) (sum_over_time(node:labelgraft_gpus:present[2h])) and max by (cluster)
          (count_over_time(cluster:labelgraft_nodes_listed:bool[2h]))) or vector(0)) / sum(sum by (cluster)
          (sum_over_time(node:labelgraft_gpus:present[2h]) or sum_over_time(node:labelgraft_gpus:unreported[2h])) *
          clamp_min((7200 / 60 - 2) / max by (cluster) (count_over_time(cluster:labelgraft_nodes_listed:bool[2h])),
          1) or (sum by (cluster) (last_over_time(node:labelgraft_gpus:present[1d] offset 2h)) * 7200 / 60 unless
          max by (cluster) (count_over_time(cluster:labelgraft_nodes_listed:bool[2h])))), 1)
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.5}]
      # Only 90 of them have a power reading.
      - expr: &power |
          # panel
          clamp_max((sum(sum by (cluster) (count_over_time(card:labelgraft_power_watts:sum[2h])) and max by
          (cluster) (count_over_time(cluster:labelgraft_nodes_listed:bool[2h]))) or vector(0)) / sum(sum by
          (cluster) (sum_over_time(node:labelgraft_gpus:present[2h]) or
          sum_over_time(node:labelgraft_gpus:unreported[2h])) * clamp_min((7200 / 60 - 2) / max by (cluster)
          (count_over_time(cluster:labelgraft_nodes_listed:bool[2h])), 1) or (sum by (cluster)
          (last_over_time(node:labelgraft_gpus:present[1d] offset 2h)) * 7200 / 60 unless max by (cluster)
          (count_over_time(cluster:labelgraft_nodes_listed:bool[2h])))), 1)
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.25}]
      # The scheduler was seen throughout.
      - expr: &scheduler |
          # panel
          min(1 / clamp_min((7200 / 60 - 2) / max by (cluster)
          (sum_over_time(cluster:labelgraft_nodes_listed:bool[2h])), 1) or 0 * group by (cluster)
          (last_over_time(cluster:labelgraft_nodes_listed:bool[1d] offset 2h)))
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 1}]

  - name: a node that was never seen counts its devices, once for two sources
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x120'}
      - {series: 'labelgraft_node_capacity_devices{node="b", resource="nvidia_com_gpu"}', values: '3x120'}
      - {series: 'ksm_node_gpu_capacity{node="b", resource="nvidia_com_gpu"}', values: '3x120'}
    promql_expr_test:
      # 1 of 4 GPUs.
      - expr: *gpus
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.25}]

  - name: a DRA node has no capacity, and is missing for as long as it exists
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x30 stale'}
      - {series: 'ksm_node_ready{node="a"}', values: '1x60 stale'}
      - {series: 'ksm_node_ready{node="cpu"}', values: '1x120'}
    promql_expr_test:
      # 30 of 60 GPU-minutes.
      - expr: *gpus
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.5}]

  - name: nothing is recorded for 61 minutes
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x29 stale _x60 1x29'}
      - {series: 'ksm_node_ready{node="a"}', values: '1x29 stale _x60 1x29'}
    promql_expr_test:
      # 29 + 30 of the 118 minutes that are due.
      - expr: *gpus
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.5}]
      # The same.
      - expr: *scheduler
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0.5}]

  - name: a pool that scales to zero has no gap
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x30 stale'}
      - {series: 'ksm_node_gpu_capacity{node="a", resource="nvidia_com_gpu"}', values: '1x30 stale'}
      - {series: 'ksm_node_ready{node="cpu"}', values: '1x120'}
    promql_expr_test:
      # 30 of 30 GPU-minutes.
      - expr: *gpus
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (cluster:labelgraft_nodes_listed:bool)
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 1}]

  - name: one of two clusters is away for all of the time range
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node="a", UUID="a", pod=""}', values: '1x125'}
      - {series: 'ksm_node_ready{cluster="east", node="a"}', values: '1x125'}
      - {series: 'labelgraft_gpu_share{cluster="west", node="a", UUID="a", pod=""}', values: '1x2 stale'}
      - {series: 'labelgraft_gpu_share{cluster="west", node="a", UUID="b", pod=""}', values: '1x2 stale'}
      - {series: 'labelgraft_gpu_share{cluster="west", node="a", UUID="c", pod=""}', values: '1x2 stale'}
    promql_expr_test:
      # 1 of 4 GPUs.
      - expr: *gpus
        eval_time: 125m
        exp_samples: [{labels: '{}', value: 0.25}]
      # West is the worst.
      - expr: *scheduler
        eval_time: 125m
        exp_samples: [{labels: '{}', value: 0}]

  - name: the last two minutes may be late, and exporters alone say nothing of the scheduler
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="a", UUID="a", pod=""}', values: '1x118 stale'}
    promql_expr_test:
      # 118 of 118.
      - expr: *gpus
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 1}]
      # 0 of 118.
      - expr: *scheduler
        eval_time: 2h
        exp_samples: [{labels: '{}', value: 0}]

  - name: a cost is shown only while all its hours have a price
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", modelName="T4", pod="p", team="A"}', values: '1x30'}
      - {series: 'labelgraft_gpu_share{UUID="b", modelName="V100", pod="q", team="B"}', values: '_x30 1'}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4"}', values: '2x30'}
    promql_expr_test:
      # 0.5 h × 2.
      - expr: &cost |
          # panel
          sum(sum_over_time(owner:labelgraft_cost:per_hour[2h])) / 60 unless
          sum(sum_over_time(owner:labelgraft_gpus:unpriced[2h])) / 60 > 0
        eval_time: 29m
        exp_samples: [{labels: '{}', value: 1}]
      # A V100 has been held for a minute.
      - expr: *cost
        eval_time: 30m
        exp_samples: []
