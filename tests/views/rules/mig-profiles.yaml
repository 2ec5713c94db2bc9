# Rows that differ only in their MIG profile.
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
  - name: a container's two profiles add up, and each is vacant or not by itself
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: '0.25x40'}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: '0x40'}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: '0x40'}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: '0x40'}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: '100x40'}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", mig_profile="1g.12gb", workload="w", pod="a"}', values: '0.25x40'}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", mig_profile="1g.12gb", workload="w", pod="a"}', values: '0.25x40'}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="mig", mig_profile="1g.12gb", workload="w", pod="a"}', values: '0.125x40'}
      - {series: 'labelgraft_gpu_tensor_busy{UUID="a", sharing="mig", mig_profile="1g.12gb", workload="w", pod="a"}', values: '0.0625x40'}
      - {series: 'labelgraft_gpu_memory_used_bytes{UUID="a", sharing="mig", mig_profile="1g.12gb", workload="w", pod="a"}', values: '300x40'}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", mig_profile="1g.6gb"}', values: '0.25x40'}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", mig_profile="1g.6gb"}', values: '0x40'}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig"}', values: '0.25x40'}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig"}', values: '0x40'}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_gpus:allocated)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 0.5}]
      - expr: sum by (cluster) (node:labelgraft_gpus:free)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 0.5}]
      - expr: sum by (cluster) (workload:labelgraft_memory_used_bytes:sum)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 400}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:sm_busy) / sum by (cluster) (workload:labelgraft_gpus:sm_measured)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 0.25}]
      - expr: sum by (cluster, mig_profile) (row:labelgraft_gpus:vacant)
        eval_time: 40m
        exp_samples: [{labels: '{mig_profile="1g.6gb"}', value: 0.25}]
      - expr: sum by (cluster, holder) (card:labelgraft_holder:info)
        eval_time: 40m
        exp_samples: [{labels: '{holder="/a"}', value: 1}]

  - name: a row with no profile counts, and only until the rows with profiles take its place
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", workload="w", pod="a"}', values: 1x5}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", workload="w", pod="a"}', values: 0.5x5}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="mig", workload="w", pod="a"}', values: 0.5x5}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", mig_profile="2g.12gb", workload="w", pod="a"}', values: _x6 0.5x6}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", mig_profile="2g.12gb", workload="w", pod="a"}', values: _x6 0.25x6}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="mig", mig_profile="2g.12gb", workload="w", pod="a"}', values: _x6 0.25x6}
      - {series: 'labelgraft_gpu_share{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: _x6 0.5x6}
      - {series: 'labelgraft_gpu_busy{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: _x6 0.125x6}
      - {series: 'labelgraft_gpu_sm_busy{UUID="a", sharing="mig", mig_profile="1g.6gb", workload="w", pod="a"}', values: _x6 0.125x6}
    promql_expr_test:
      - expr: sum by (cluster) (node:labelgraft_gpus:allocated)
        eval_time: 4m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:sm_busy)
        eval_time: 4m
        exp_samples: [{labels: '{}', value: 0.5}]
      - expr: sum by (cluster) (node:labelgraft_gpus:allocated)
        eval_time: 8m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (workload:labelgraft_gpus:sm_busy)
        eval_time: 8m
        exp_samples: [{labels: '{}', value: 0.375}]
