# Activity, vacancy, and what a missing reading does to them.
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
  - name: 2 of 8 GPUs are held and busy
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="train"}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="b", pod="train"}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="c", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="d", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="e", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="f", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="g", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_share{UUID="h", pod=""}', values: 1x35}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="train"}', values: 1x35}
      - {series: 'labelgraft_gpu_busy{UUID="b", pod="train"}', values: 1x35}
      - {series: 'labelgraft_gpu_busy{UUID="c", pod=""}', values: '0x35'}
      - {series: 'labelgraft_gpu_busy{UUID="d", pod=""}', values: '0x35'}
      - {series: 'labelgraft_gpu_busy{UUID="e", pod=""}', values: '0x35'}
      - {series: 'labelgraft_gpu_busy{UUID="f", pod=""}', values: '0x35'}
      - {series: 'labelgraft_gpu_busy{UUID="g", pod=""}', values: '0x35'}
      - {series: 'labelgraft_gpu_busy{UUID="h", pod=""}', values: '0x35'}
    promql_expr_test:
      # Free GPUs over held ones would read 300%.
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:vacant) / sum(node:labelgraft_allocated_gpus:measured) or
          sum(node:labelgraft_gpus:allocated) + sum(node:labelgraft_gpus:unknown) == 0
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (cluster:labelgraft_fleet_utilisation:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: |
          # panel
          sum(node:labelgraft_gpus:busy) / sum(node:labelgraft_gpus:measured)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: sum by (cluster) (cluster:labelgraft_allocated_utilisation:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:busy) / sum(node:labelgraft_allocated_gpus:measured)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (node:labelgraft_gpus:busy)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: sum by (cluster) (node:labelgraft_cards:busy)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: sum by (cluster) (node:labelgraft_cards:free)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 6}]

  - name: 9 minutes at 100, then 1 free
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="train"}', values: _ 1x8 stale}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="train"}', values: _ 1x8 stale}
      - {series: 'labelgraft_gpu_share{UUID="a", pod=""}', values: _x10 1}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod=""}', values: _x10 0}
    promql_expr_test:
      # The mean of the two series' means would read 50%.
      - expr: sum by (cluster) (card:labelgraft_activity:avg10m)
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 0.9}]
      - expr: sum by (cluster) (card:labelgraft_activity:ratio)
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 0}]
      # Nothing is allocated any more: no vacancy, and no utilisation of allocated GPUs at all.
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio)
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:vacant) / sum(node:labelgraft_allocated_gpus:measured) or
          sum(node:labelgraft_gpus:allocated) + sum(node:labelgraft_gpus:unknown) == 0
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: sum by (cluster) (cluster:labelgraft_allocated_utilisation:ratio)
        eval_time: 10m
        exp_samples: []

  - name: vacant is idle for the whole window
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="idle"}', values: 1x40}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="idle"}', values: 0.03125x40}
      - {series: 'labelgraft_gpu_share{UUID="b", pod="blip"}', values: 1x40}
      - {series: 'labelgraft_gpu_busy{UUID="b", pod="blip"}', values: 0x19 1 0x19}
      - {series: 'labelgraft_gpu_share{UUID="c", pod="new"}', values: _x12 1x28}
      - {series: 'labelgraft_gpu_busy{UUID="c", pod="new"}', values: _x12 0x28}
      # No one knows what this one did for ten minutes.
      - {series: 'labelgraft_gpu_share{UUID="d", pod="gap"}', values: 1x40}
      - {series: 'labelgraft_gpu_busy{UUID="d", pod="gap"}', values: 0x14 stale _x9 0x15}
    promql_expr_test:
      - expr: sum by (cluster) (row:labelgraft_gpus:idle)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 4}]
      - expr: sum by (cluster, pod) (row:labelgraft_gpus:vacant)
        eval_time: 40m
        exp_samples: [{labels: '{pod="idle"}', value: 1}]
      - expr: sum by (cluster) (node:labelgraft_allocated_gpus:vacant)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:vacant) / sum(node:labelgraft_allocated_gpus:measured) or
          sum(node:labelgraft_gpus:allocated) + sum(node:labelgraft_gpus:unknown) == 0
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 0.25}]

  - name: a small share is judged against its own size
    interval: 1m
    input_series:
      # 1/32 of a card is a quarter of what this pod holds.
      - {series: 'labelgraft_gpu_share{UUID="a", pod="small"}', values: 0.125x35}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="small"}', values: 0.03125x35}
      - {series: 'labelgraft_gpu_share{UUID="a", pod=""}', values: 0.875x35}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod=""}', values: '0x35'}
    promql_expr_test:
      - expr: sum by (cluster) (row:labelgraft_gpus:idle)
        eval_time: 35m
        exp_samples: []
      - expr: sum by (cluster) (cluster:labelgraft_allocated_utilisation:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0.25}]

  - name: a GPU without a reading is not an idle one
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", pod="p"}', values: 1x35}
      - {series: 'labelgraft_gpu_busy{node="n1", UUID="a", pod="p"}', values: 0.75x35}
      - {series: 'labelgraft_gpu_power_watts{node="n1", UUID="a", pod="p"}', values: 200x35}
      # Of this card's two instances, only one has a reading.
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", pod="q"}', values: 0.5x35}
      - {series: 'labelgraft_gpu_busy{node="n1", UUID="b", pod="q"}', values: 0.375x35}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", pod="r"}', values: 0.5x35}
      - {series: 'labelgraft_gpu_share{node="n2", UUID="c", pod="s"}', values: 1x35}
    promql_expr_test:
      - expr: sum by (cluster, pod) (row:labelgraft_gpus:measured)
        eval_time: 35m
        exp_samples: [{labels: '{pod="p"}', value: 1}, {labels: '{pod="q"}', value: 0.5}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:measured)
        eval_time: 35m
        exp_samples: [{labels: '{node="n1"}', value: 1.5}]
      - expr: sum by (cluster, node) (node:labelgraft_allocated_gpus:measured)
        eval_time: 35m
        exp_samples: [{labels: '{node="n1"}', value: 1.5}]
      - expr: sum by (cluster, node) (node:labelgraft_allocated_gpus:busy)
        eval_time: 35m
        exp_samples: [{labels: '{node="n1"}', value: 1.125}]
      - expr: sum by (cluster, node) (node:labelgraft_allocated_gpus:vacant)
        eval_time: 35m
        exp_samples: [{labels: '{node="n1"}', value: 0}]
      - expr: sum by (cluster) (cluster:labelgraft_fleet_utilisation:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{}', value: 0.75}]
      - expr: sum by (cluster, UUID) (card:labelgraft_activity:ratio)
        eval_time: 35m
        exp_samples: [{labels: '{UUID="a"}', value: 0.75}]
      - expr: sum by (cluster, node) (node:labelgraft_cards:unmeasured)
        eval_time: 35m
        exp_samples: [{labels: '{node="n1"}', value: 1}, {labels: '{node="n2"}', value: 1}]

  - name: with no reading at all, there is no vacancy to report
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="p"}', values: 1x35}
    promql_expr_test:
      - expr: sum by (cluster) (cluster:labelgraft_vacancy:ratio)
        eval_time: 35m
        exp_samples: []
      - expr: |
          # panel
          sum(node:labelgraft_allocated_gpus:vacant) / sum(node:labelgraft_allocated_gpus:measured) or
          sum(node:labelgraft_gpus:allocated) + sum(node:labelgraft_gpus:unknown) == 0
        eval_time: 35m
        exp_samples: []
