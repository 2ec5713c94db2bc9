# Real work, memory, hung jobs and stragglers.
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
  - name: a card without a tensor reading is in neither side, and a frozen card in no figure
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="w", pod="a"}', values: 1x12}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 1x12}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 0.75x12}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 0.5x12}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="a", sharing="none", workload="w", pod="a"}', values: 300x12}
      - {series: 'labelgraft_card_energy_joules_total{UUID="a"}', values: 1+60x12}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="w", pod="b"}', values: 1x12}
      - {series: 'labelgraft_gpu_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: 1x12}
      - {series: 'labelgraft_gpu_sm_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: 0.25x12}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="b", sharing="none", workload="w", pod="b"}', values: 100x12}
      # A constant 0 is no energy meter.
      - {series: 'labelgraft_card_energy_joules_total{UUID="b"}', values: '0x12'}
      - {series: 'labelgraft_gpu_share{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x12}
      - {series: 'labelgraft_gpu_busy{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x12}
      - {series: 'labelgraft_gpu_sm_busy{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x12}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x12}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="c", sharing="none", workload="w", pod="c"}', values: 50x12}
      - {series: 'labelgraft_card_energy_joules_total{UUID="c"}', values: 7x12}
    promql_expr_test:
      - expr: sum by (cluster) (card:labelgraft_readings:frozen)
        eval_time: 9m
        exp_samples: []
      - expr: sum by (cluster, UUID) (card:labelgraft_readings:frozen)
        eval_time: 10m
        exp_samples: [{labels: '{UUID="c"}', value: 1}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:sm_busy)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:sm_measured)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:tensor_busy)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 0.5}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:tensor_measured)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (workload:labelgraft_memory_used_bytes:sum)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 400}]
      - expr: sum by (cluster) (workload:labelgraft_whole_cards:count)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 3}]
      - expr: sum by (cluster) (workload:labelgraft_whole_cards:working)
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a transcoder is not idle, nor vacant for 30 minutes after it stops
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="w", pod="a"}', values: 1x42}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: '0x42'}
      - {series: 'labelgraft_gpu_video_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 0.5x10 0x31}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="w", pod="b"}', values: 1x42}
      - {series: 'labelgraft_gpu_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: '0x42'}
      - {series: 'labelgraft_gpu_video_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: 0.04x42}
    promql_expr_test:
      - expr: sum by (cluster, UUID) (row:labelgraft_gpus:transcoding)
        eval_time: 10m
        exp_samples: [{labels: '{UUID="a"}', value: 0.5}]
      - expr: sum by (cluster, UUID) (row:labelgraft_gpus:idle)
        eval_time: 10m
        exp_samples: [{labels: '{UUID="b"}', value: 1}]
      - expr: sum by (cluster, UUID) (row:labelgraft_gpus:vacant)
        eval_time: 35m
        exp_samples: [{labels: '{UUID="b"}', value: 1}]
      - expr: sum by (cluster) (row:labelgraft_gpus:vacant)
        eval_time: 42m
        exp_samples: [{labels: '{}', value: 2}]

  - name: three ranks wait for a fourth that has died, and go on for over an hour
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="w", pod="a", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="none", workload="w", pod="a", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="a", sharing="none", workload="w", pod="a", namespace="red", team="A"}', values: 0.5x4 0x65}
      - {series: 'labelgraft_gpu_dram_busy{UUID="a", sharing="none", workload="w", pod="a", namespace="red", team="A"}', values: 0.4x4 0x65}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", sharing="none", workload="w", pod="a", namespace="red", team="A"}', values: 380x4 90x65}
      - {series: 'labelgraft_card_power_limit_watts{UUID="a"}', values: 400x70}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="w", pod="b", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="b", sharing="none", workload="w", pod="b", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="b", sharing="none", workload="w", pod="b", namespace="red", team="A"}', values: 0.5x4 0x65}
      - {series: 'labelgraft_gpu_dram_busy{UUID="b", sharing="none", workload="w", pod="b", namespace="red", team="A"}', values: 0.4x4 0x65}
      - {series: 'labelgraft_gpu_power_watts{UUID="b", sharing="none", workload="w", pod="b", namespace="red", team="A"}', values: 380x4 90x65}
      - {series: 'labelgraft_card_power_limit_watts{UUID="b"}', values: 400x70}
      - {series: 'labelgraft_gpu_share{UUID="c", sharing="none", workload="w", pod="c", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="c", sharing="none", workload="w", pod="c", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="c", sharing="none", workload="w", pod="c", namespace="red", team="A"}', values: 0.5x4 0x65}
      - {series: 'labelgraft_gpu_dram_busy{UUID="c", sharing="none", workload="w", pod="c", namespace="red", team="A"}', values: 0.4x4 0x65}
      - {series: 'labelgraft_gpu_power_watts{UUID="c", sharing="none", workload="w", pod="c", namespace="red", team="A"}', values: 380x4 90x65}
      - {series: 'labelgraft_card_power_limit_watts{UUID="c"}', values: 400x70}
      - {series: 'labelgraft_gpu_share{UUID="d", sharing="none", workload="w", pod="d", namespace="red", team="A"}', values: 1x70}
      - {series: 'labelgraft_gpu_busy{UUID="d", sharing="none", workload="w", pod="d", namespace="red", team="A"}', values: 1x4 0x65}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="d", sharing="none", workload="w", pod="d", namespace="red", team="A"}', values: 0.5x4 0x65}
      - {series: 'labelgraft_gpu_dram_busy{UUID="d", sharing="none", workload="w", pod="d", namespace="red", team="A"}', values: 0.4x4 0x65}
      - {series: 'labelgraft_gpu_power_watts{UUID="d", sharing="none", workload="w", pod="d", namespace="red", team="A"}', values: 380x4 90x65}
      - {series: 'labelgraft_card_power_limit_watts{UUID="d"}', values: 400x70}
    promql_expr_test:
      - expr: sum by (cluster) (workload:labelgraft_whole_cards:stalled)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 3}]
      - expr: sum by (cluster) (workload:labelgraft_whole_cards:hung)
        eval_time: 70m
        exp_samples: [{labels: '{}', value: 3}]
    alert_rule_test:
      - {alertname: GpuWorkloadHung, eval_time: 14m, exp_alerts: []}
      - alertname: GpuWorkloadHung
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: red, workload: w, team: A}
            exp_annotations:
              summary: "red/w seems hung: 3 GPUs are fully utilised and do no work."
              runbook: >-
                See whether its log still advances. On the Jobs dashboard, a card that differs from the rest
                is the likely cause. Save a stack trace of each rank, then restart the workload.

  - name: one rank lags in tensor activity and one in clock, while all read 100
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="w", pod="a"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="a", sharing="none", workload="w", pod="a"}', values: 0.5x10}
      - {series: 'labelgraft_card_sm_clock_hertz{UUID="a"}', values: 1000x10}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="w", pod="b"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="b", sharing="none", workload="w", pod="b"}', values: 0.25x10}
      - {series: 'labelgraft_card_sm_clock_hertz{UUID="b"}', values: 1000x10}
      - {series: 'labelgraft_gpu_share{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="c", sharing="none", workload="w", pod="c"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="c", sharing="none", workload="w", pod="c"}', values: 0.5x10}
      - {series: 'labelgraft_card_sm_clock_hertz{UUID="c"}', values: 750x10}
      - {series: 'labelgraft_gpu_share{UUID="d", sharing="none", workload="w", pod="d"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="d", sharing="none", workload="w", pod="d"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="d", sharing="none", workload="w", pod="d"}', values: 0.5x8 0.125 0.5}
      - {series: 'labelgraft_card_sm_clock_hertz{UUID="d"}', values: 1000x10}
      - {series: 'labelgraft_gpu_share{UUID="e", sharing="none", workload="w", pod="e"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="e", sharing="none", workload="w", pod="e"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="e", sharing="none", workload="w", pod="e"}', values: 0.5x10}
      - {series: 'labelgraft_card_sm_clock_hertz{UUID="e"}', values: 1000x10}
      # A server's replicas are not ranks.
      - {series: 'labelgraft_gpu_share{UUID="f", sharing="none", workload="s", pod="f", workload_kind="Deployment"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="f", sharing="none", workload="s", pod="f", workload_kind="Deployment"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="f", sharing="none", workload="s", pod="f", workload_kind="Deployment"}', values: 0.5x10}
      - {series: 'labelgraft_gpu_share{UUID="g", sharing="none", workload="s", pod="g", workload_kind="Deployment"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="g", sharing="none", workload="s", pod="g", workload_kind="Deployment"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="g", sharing="none", workload="s", pod="g", workload_kind="Deployment"}', values: '0x10'}
      - {series: 'labelgraft_gpu_share{UUID="h", sharing="none", workload="r", pod="h", workload_kind="RayService"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="h", sharing="none", workload="r", pod="h", workload_kind="RayService"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="h", sharing="none", workload="r", pod="h", workload_kind="RayService"}', values: 0.5x10}
      - {series: 'labelgraft_gpu_share{UUID="i", sharing="none", workload="r", pod="i", workload_kind="RayService"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="i", sharing="none", workload="r", pod="i", workload_kind="RayService"}', values: 1x10}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="i", sharing="none", workload="r", pod="i", workload_kind="RayService"}', values: '0x10'}
    promql_expr_test:
      - expr: sum by (cluster, pod, lags_in) (workload_card:labelgraft_lag:ratio)
        eval_time: 9m
        exp_samples:
          - {labels: '{pod="b", lags_in="tensor"}', value: 0.5}
          - {labels: '{pod="c", lags_in="clock"}', value: 0.75}
          - {labels: '{pod="d", lags_in="tensor"}', value: 0.25}
      - expr: sum by (cluster, pod, lags_in) (workload_card:labelgraft_straggler:ratio10m)
        eval_time: 10m
        exp_samples:
          - {labels: '{pod="b", lags_in="tensor"}', value: 0.5}
          - {labels: '{pod="c", lags_in="clock"}', value: 0.75}
