# The MIG profile that a pod on one whole card would fit. Each card here has 100 bytes of memory.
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
  - name: the peaks count, with 15% to spare
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="light", sharing="none", workload="w", pod="light", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="light", sharing="none", workload="w", pod="light", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="light", sharing="none", workload="w", pod="light", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="light", sharing="none", workload="w", pod="light", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="light"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="peaked", sharing="none", workload="w", pod="peaked", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="peaked", sharing="none", workload="w", pod="peaked", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="peaked", sharing="none", workload="w", pod="peaked", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="peaked", sharing="none", workload="w", pod="peaked", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x4 20 10x24}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="peaked"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="busier", sharing="none", workload="w", pod="busier", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="busier", sharing="none", workload="w", pod="busier", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="busier", sharing="none", workload="w", pod="busier", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.125x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="busier", sharing="none", workload="w", pod="busier", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="busier"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="large", sharing="none", workload="w", pod="large", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="large", sharing="none", workload="w", pod="large", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="large", sharing="none", workload="w", pod="large", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="large", sharing="none", workload="w", pod="large", modelName="NVIDIA A100-SXM4-80GB"}', values: 40x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="large"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="a30", sharing="none", workload="w", pod="a30", modelName="NVIDIA A30"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="a30", sharing="none", workload="w", pod="a30", modelName="NVIDIA A30"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a30", sharing="none", workload="w", pod="a30", modelName="NVIDIA A30"}', values: 0.3x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="a30", sharing="none", workload="w", pod="a30", modelName="NVIDIA A30"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="a30"}', values: 100x30}
    promql_expr_test:
      - expr: sum by (cluster, modelName, quarter) (model:labelgraft_mig_sizes:info)
        eval_time: 1m
        exp_samples:
          - {labels: '{modelName="NVIDIA A100-SXM4-80GB", quarter="20gb"}', value: 1}
          - {labels: '{modelName="NVIDIA A30", quarter="6gb"}', value: 1}
      - expr: sum by (cluster) (pod:labelgraft_card_compute:ratio{pod="peaked"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 0.1}]
      - expr: sum by (cluster) (pod:labelgraft_card_memory:ratio{pod="peaked"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 0.1}]
      - expr: sum by (cluster) (round(1000 * pod:labelgraft_compute_needed:ratio1d{pod="peaked"}))
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 115}]
      - expr: sum by (cluster) (round(1000 * pod:labelgraft_memory_needed:ratio1d{pod="peaked"}))
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 230}]
      - expr: sum by (cluster) (pod:labelgraft_mig_advice:info)
        eval_time: 29m
        exp_samples: []
      - expr: sum by (cluster, pod, profile) (pod:labelgraft_mig_advice:info)
        eval_time: 30m
        exp_samples:
          - {labels: '{pod="light", profile="1g.10gb"}', value: 1}
          - {labels: '{pod="peaked", profile="1g.20gb"}', value: 1}
          - {labels: '{pod="busier", profile="2g.20gb"}', value: 1}
          - {labels: '{pod="large", profile="3g.40gb"}', value: 1}
          - {labels: '{pod="a30", profile="2g.12gb"}', value: 1}

  - name: where no profile is advised
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="server", sharing="none", workload="w", pod="server", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="server", sharing="none", workload="w", pod="server", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="server", sharing="none", workload="w", pod="server", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="server", sharing="none", workload="w", pod="server", modelName="NVIDIA A100-SXM4-80GB"}', values: 90x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="server"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="trainer", sharing="none", workload="w", pod="trainer", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="trainer", sharing="none", workload="w", pod="trainer", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="trainer", sharing="none", workload="w", pod="trainer", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.9x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="trainer", sharing="none", workload="w", pod="trainer", modelName="NVIDIA A100-SXM4-80GB"}', values: 90x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="trainer"}', values: 100x30}
      # Only its utilisation is known, which is 100%.
      - {series: 'labelgraft_gpu_share{UUID="unprofiled", sharing="none", workload="w", pod="unprofiled", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="unprofiled", sharing="none", workload="w", pod="unprofiled", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="unprofiled", sharing="none", workload="w", pod="unprofiled", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="unprofiled"}', values: 100x30}
      # A model without MIG, and a pod on two cards.
      - {series: 'labelgraft_gpu_share{UUID="l4", sharing="none", workload="w", pod="l4", modelName="NVIDIA L4"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="l4", sharing="none", workload="w", pod="l4", modelName="NVIDIA L4"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="l4", sharing="none", workload="w", pod="l4", modelName="NVIDIA L4"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="l4", sharing="none", workload="w", pod="l4", modelName="NVIDIA L4"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="l4"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="a", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="a"}', values: 100x30}
      - {series: 'labelgraft_gpu_share{UUID="b", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_busy{UUID="b", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 1x30}
      - {series: 'labelgraft_gpu_sm_busy{UUID="b", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 0.1x30}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="b", sharing="none", workload="w", pod="two", modelName="NVIDIA A100-SXM4-80GB"}', values: 10x30}
      - {series: 'labelgraft_card_memory_size_bytes{UUID="b"}', values: 100x30}
    promql_expr_test:
      - expr: sum by (cluster, pod, profile) (pod:labelgraft_mig_advice:info)
        eval_time: 30m
        exp_samples:
          - {labels: '{pod="server", profile="cannot tell"}', value: 1}
          - {labels: '{pod="trainer", profile="whole card"}', value: 1}
          - {labels: '{pod="unprofiled", profile="whole card"}', value: 1}
