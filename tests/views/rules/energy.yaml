# Idle and dynamic power, and the line of watts on activity.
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
  - name: idle power comes from cards that are free and at rest
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="a", pod=""}', values: 1x4 stale}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="a", pod=""}', values: 0x4 stale}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="a", pod=""}', values: 40x4 stale}
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="b", pod=""}', values: 1x4 stale}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="b", pod=""}', values: 0x4 stale}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="b", pod=""}', values: 60x4 stale}
      # Free, but in use.
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="c", pod=""}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="c", pod=""}', values: 1x10}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="c", pod=""}', values: 300x10}
      # At rest, but held: a loaded model keeps the clocks up.
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="d", pod="p"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="d", pod="p"}', values: '0x10'}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="d", pod="p"}', values: 90x10}
      # A model that never has a free card.
      - {series: 'labelgraft_gpu_share{modelName="V100", UUID="e", pod="q"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{modelName="V100", UUID="e", pod="q"}', values: 1x10}
      - {series: 'labelgraft_gpu_power_watts{modelName="V100", UUID="e", pod="q"}', values: 250x10}
    promql_expr_test:
      - expr: sum by (cluster, modelName) (model:labelgraft_idle_watts:median)
        eval_time: 4m
        exp_samples: [{labels: '{modelName="T4"}', value: 50}]
      - expr: sum by (cluster, UUID) (card:labelgraft_power_watts:dynamic)
        eval_time: 4m
        exp_samples:
          - {labels: '{UUID="a"}', value: 0}
          - {labels: '{UUID="b"}', value: 10}
          - {labels: '{UUID="c"}', value: 250}
          - {labels: '{UUID="d"}', value: 40}
      - expr: sum by (cluster, UUID) (card:labelgraft_power_watts:idle)
        eval_time: 4m
        exp_samples:
          - {labels: '{UUID="a"}', value: 40}
          - {labels: '{UUID="b"}', value: 50}
          - {labels: '{UUID="c"}', value: 50}
          - {labels: '{UUID="d"}', value: 50}
      # The estimate outlasts the free cards.
      - expr: sum by (cluster, modelName) (model:labelgraft_idle_watts:avg1d)
        eval_time: 10m
        exp_samples: [{labels: '{modelName="T4"}', value: 50}]

  - name: the least-squares line
    interval: 1m
    input_series:
      # (0, 50), (0, 70), (1, 340) and (1, 380): the line passes through (0, 60) and (1, 360).
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="a", pod="p"}', values: 1x1}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="a", pod="p"}', values: 0 1}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="a", pod="p"}', values: 50 340}
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="b", pod="q"}', values: 1x1}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="b", pod="q"}', values: 0 1}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="b", pod="q"}', values: 70 380}
      # Half a point is no point.
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="c", pod="r"}', values: 1x1}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="c", pod="r"}', values: 999x1}
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="d", pod="s"}', values: 1x1}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="d", pod="s"}', values: 1x1}
      # This model's activity hardly varies, so it gets no line.
      - {series: 'labelgraft_gpu_share{modelName="V100", UUID="e", pod="t"}', values: 1x1}
      - {series: 'labelgraft_gpu_busy{modelName="V100", UUID="e", pod="t"}', values: 0.4375 0.5}
      - {series: 'labelgraft_gpu_power_watts{modelName="V100", UUID="e", pod="t"}', values: 250 200}
    promql_expr_test:
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_n:sum)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 2}, {labels: '{modelName="V100"}', value: 1}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_x:sum)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 2}, {labels: '{modelName="V100"}', value: 0.5}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_y:sum)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 720}, {labels: '{modelName="V100"}', value: 200}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_xx:sum)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 2}, {labels: '{modelName="V100"}', value: 0.25}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_xy:sum)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 720}, {labels: '{modelName="V100"}', value: 100}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_watts:slope1h)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 300}]
      - expr: sum by (cluster, modelName) (model:labelgraft_fit_watts:intercept1h)
        eval_time: 1m
        exp_samples: [{labels: '{modelName="T4"}', value: 60}]
