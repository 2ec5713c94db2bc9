# A workload's utilisation and power, and what autoscalers read.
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
  - name: ten minutes of a workload that grows
    interval: 1m
    input_series:
      # One GPU at 100% for 10 minutes and one at 25% for 5: 11.25 busy minutes of 15.
      - {series: 'labelgraft_gpu_share{UUID="a", namespace="red", workload="train", pod="p"}', values: _ 1x9}
      - {series: 'labelgraft_gpu_busy{UUID="a", namespace="red", workload="train", pod="p"}', values: _ 1x9}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", namespace="red", workload="train", pod="p"}', values: _ 300x9}
      - {series: 'labelgraft_gpu_share{UUID="b", namespace="red", workload="train", pod="q"}', values: _x6 1x4}
      - {series: 'labelgraft_gpu_busy{UUID="b", namespace="red", workload="train", pod="q"}', values: _x6 0.25x4}
      - {series: 'labelgraft_gpu_power_watts{UUID="b", namespace="red", workload="train", pod="q"}', values: _x6 100x4}
      # Its namesake has a card without readings.
      - {series: 'labelgraft_gpu_share{UUID="c", namespace="blue", workload="train", pod="p"}', values: _ 1x9}
      - {series: 'labelgraft_gpu_busy{UUID="c", namespace="blue", workload="train", pod="p"}', values: _ 0.5x9}
      - {series: 'labelgraft_gpu_power_watts{UUID="c", namespace="blue", workload="train", pod="p"}', values: _ 200x9}
      - {series: 'labelgraft_gpu_share{UUID="d", namespace="blue", workload="train", pod="p"}', values: _ 1x9}
      # This one has ended.
      - {series: 'labelgraft_gpu_share{UUID="e", namespace="gone", workload="train", pod="p"}', values: 1x7 stale}
      - {series: 'labelgraft_gpu_busy{UUID="e", namespace="gone", workload="train", pod="p"}', values: 1x7 stale}
      - series: labelgraft_gpu_power_watts{UUID="e", namespace="gone", workload="train", pod="p"}
        values: 300x7 stale
    promql_expr_test:
      - expr: sum by (cluster, namespace) (workload:labelgraft_utilisation:ratio10m)
        eval_time: 10m
        exp_samples: [{labels: '{namespace="red"}', value: 0.75}, {labels: '{namespace="blue"}', value: 0.5}]
      - expr: sum by (cluster, UUID) (workload_card:labelgraft_utilisation:ratio10m)
        eval_time: 10m
        exp_samples:
          - {labels: '{UUID="a"}', value: 1}
          - {labels: '{UUID="b"}', value: 0.25}
          - {labels: '{UUID="c"}', value: 0.5}
      - expr: sum by (cluster, namespace) (workload:labelgraft_utilisation:spread10m)
        eval_time: 10m
        exp_samples: [{labels: '{namespace="red"}', value: 0.75}, {labels: '{namespace="blue"}', value: 0}]
      - expr: sum by (cluster, namespace) (workload:labelgraft_power_watts:sum)
        eval_time: 10m
        exp_samples: [{labels: '{namespace="red"}', value: 400}]
      - expr: sum by (cluster, namespace) (workload:labelgraft_power_watts:avg10m)
        eval_time: 10m
        exp_samples: [{labels: '{namespace="red"}', value: 350}]

  - name: a Deployment's load is all of its replicas' or none
    interval: 1m
    input_series:
      # One replica has a whole card at 75%. The other uses half of its half, until its node falls silent.
      - series: labelgraft_gpu_share{UUID="a", namespace="llm", workload="api", workload_kind="Deployment", pod="p"}
        values: 1x10
      - series: labelgraft_gpu_busy{UUID="a", namespace="llm", workload="api", workload_kind="Deployment", pod="p"}
        values: 0.75x10
      - series: labelgraft_gpu_share{UUID="b", namespace="llm", workload="api", workload_kind="Deployment", pod="q"}
        values: 0.5x2 stale _ 0.5x5
      - series: labelgraft_gpu_busy{UUID="b", namespace="llm", workload="api", workload_kind="Deployment", pod="q"}
        values: 0.25x2 stale _ _ _ 0.25x3
      - series: ksm_gpu_requests_running{namespace="llm", workload="api", workload_kind="Deployment", pod="p"}
        values: 1x8 stale
      - series: ksm_gpu_requests_running{namespace="llm", workload="api", workload_kind="Deployment", pod="q"}
        values: 1x8 stale
    promql_expr_test:
      - expr: sum by (cluster, pod) (pod:labelgraft_utilisation:ratio)
        eval_time: 2m
        exp_samples: [{labels: '{pod="p"}', value: 0.75}, {labels: '{pod="q"}', value: 0.5}]
      - expr: sum by (cluster, namespace, workload) (deployment:labelgraft_busy_replicas:sum)
        eval_time: 2m
        exp_samples: [{labels: '{namespace="llm", workload="api"}', value: 1.25}]
      # The node is silent.
      - expr: sum by (cluster) (deployment:labelgraft_busy_replicas:sum)
        eval_time: 4m
        exp_samples: []
      # It is back, with no reading.
      - expr: sum by (cluster, pod) (pod:labelgraft_utilisation:ratio)
        eval_time: 6m
        exp_samples: [{labels: '{pod="p"}', value: 0.75}]
      - expr: sum by (cluster) (deployment:labelgraft_busy_replicas:sum)
        eval_time: 6m
        exp_samples: []
      - expr: sum by (cluster) (deployment:labelgraft_busy_replicas:sum)
        eval_time: 8m
        exp_samples: [{labels: '{}', value: 1.25}]
      # Without kube-state-metrics, no one knows whether a replica is missing.
      - expr: sum by (cluster) (deployment:labelgraft_busy_replicas:sum)
        eval_time: 10m
        exp_samples: []

  - name: a card of unknown sharers says nothing of one pod's load
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="p", sharing="unknown"}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="p", sharing="unknown"}', values: 1x2}
    promql_expr_test:
      - expr: sum by (cluster) (pod:labelgraft_utilisation:ratio)
        eval_time: 2m
        exp_samples: []
      - expr: sum by (cluster) (workload:labelgraft_utilisation:ratio10m)
        eval_time: 2m
        exp_samples: []
