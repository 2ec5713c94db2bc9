# GPU-hours, energy and cost by team and person.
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
  - name: a card passes from team A to B and back
    interval: 1m
    input_series:
      # A has it for 30 minutes at 400 W, B for 15 idle ones at 100 W, and A for 15 more at 200 W.
      - series: labelgraft_gpu_share{UUID="a", modelName="T4", pod="p", team="A"}
        values: 1x29 stale _x14 1x14 stale
      - series: labelgraft_gpu_busy{UUID="a", modelName="T4", pod="p", team="A"}
        values: 1x29 stale _x14 0.5x14 stale
      - series: labelgraft_gpu_power_watts{UUID="a", modelName="T4", pod="p", team="A"}
        values: 400x29 stale _x14 200x14 stale
      - {series: 'labelgraft_gpu_share{UUID="a", modelName="T4", pod="q", team="B"}', values: _x30 1x14 stale}
      - {series: 'labelgraft_gpu_busy{UUID="a", modelName="T4", pod="q", team="B"}', values: _x30 0x14 stale}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", modelName="T4", pod="q", team="B"}', values: _x30 100x14 stale}
      # The price doubles as A returns, which must not raise the cost of its first half hour.
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4"}', values: 2x44 4x20}
    promql_expr_test:
      # GPU-hours.
      - expr: |
          # panel
          sum by (team) (sum_over_time(owner:labelgraft_gpus:held[2h])) / 60
        eval_time: 65m
        exp_samples: [{labels: '{team="A"}', value: 0.75}, {labels: '{team="B"}', value: 0.25}]
      # Idle GPU-hours.
      - expr: |
          # panel
          sum by (team) (sum_over_time(owner:labelgraft_gpus:idle[2h])) / 60
        eval_time: 65m
        exp_samples: [{labels: '{team="A"}', value: 0}, {labels: '{team="B"}', value: 0.25}]
      # kWh: 0.5 h × 400 W + 0.25 h × 200 W, and 0.25 h × 100 W.
      - expr: |
          # panel
          sum by (team) (sum_over_time(owner:labelgraft_power_watts:sum[2h])) / 60 / 1000
        eval_time: 65m
        exp_samples: [{labels: '{team="A"}', value: 0.25}, {labels: '{team="B"}', value: 0.025}]
      # Cost: 0.5 h × 2 + 0.25 h × 4, and 0.25 h × 2.
      - expr: |
          # panel
          sum by (team) (sum_over_time(owner:labelgraft_cost:per_hour[2h])) / 60
        eval_time: 65m
        exp_samples: [{labels: '{team="A"}', value: 2}, {labels: '{team="B"}', value: 0.5}]
      - expr: |
          # panel
          sum(sum_over_time(card:labelgraft_power_watts:sum[2h])) / 60 / 1000
        eval_time: 65m
        exp_samples: [{labels: '{}', value: 0.275}]

  - name: free parts and cards of unknown sharers are in no one's bill
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", modelName="T4", pod="p", team="A", user="user-01"}', values: 0.25x2}
      - {series: 'labelgraft_gpu_busy{UUID="a", modelName="T4", pod="p", team="A", user="user-01"}', values: '0x2'}
      - series: labelgraft_gpu_power_watts{UUID="a", modelName="T4", pod="p", team="A", user="user-01"}
        values: 30x2
      - {series: 'labelgraft_gpu_share{UUID="a", modelName="T4", pod=""}', values: 0.75x2}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", modelName="T4", pod=""}', values: 10x2}
      - {series: 'labelgraft_gpu_share{UUID="b", modelName="T4", pod="q", team="B", sharing="unknown"}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{UUID="b", modelName="T4", pod="q", team="B", sharing="unknown"}', values: '0x2'}
      - series: labelgraft_gpu_power_watts{UUID="b", modelName="T4", pod="q", team="B", sharing="unknown"}
        values: 70x2
      # No price, and no readings.
      - {series: 'labelgraft_gpu_share{UUID="c", modelName="V100", pod="r", team="A", user="user-02"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4"}', values: 2x2}
    promql_expr_test:
      - expr: sum by (cluster, team, user) (owner:labelgraft_gpus:held)
        eval_time: 2m
        exp_samples:
          - {labels: '{team="A", user="user-01"}', value: 0.25}
          - {labels: '{team="A", user="user-02"}', value: 1}
      - expr: sum by (cluster, user) (owner:labelgraft_gpus:idle)
        eval_time: 2m
        exp_samples: [{labels: '{user="user-01"}', value: 0.25}]
      - expr: sum by (cluster, user) (owner:labelgraft_power_watts:sum)
        eval_time: 2m
        exp_samples: [{labels: '{user="user-01"}', value: 30}]
      - expr: sum by (cluster, user) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples: [{labels: '{user="user-01"}', value: 0.5}]
      - expr: sum by (cluster, user) (owner:labelgraft_gpus:unpriced)
        eval_time: 2m
        exp_samples: [{labels: '{user="user-01"}', value: 0}, {labels: '{user="user-02"}', value: 1}]
      - expr: sum by (cluster, team) (workload:labelgraft_gpus:held)
        eval_time: 2m
        exp_samples: [{labels: '{team="A"}', value: 1.25}]

  - name: the example prices
    interval: 1m
    promql_expr_test:
      - expr: sum by (cluster, modelName) (model:labelgraft_price:per_gpu_hour)
        eval_time: 1m
        exp_samples:
          - {labels: '{modelName="NVIDIA H100 80GB HBM3"}', value: 4}
          - {labels: '{modelName="NVIDIA A100-SXM4-80GB"}', value: 2}
          - {labels: '{modelName="NVIDIA L40S"}', value: 1}
          - {labels: '{modelName="NVIDIA L4"}', value: 0.5}
          - {labels: '{modelName="AMD Instinct MI300X OAM"}', value: 3}
