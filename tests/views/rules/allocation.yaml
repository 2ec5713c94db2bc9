# What is present, allocated and free, by the exporter's count and the scheduler's.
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
  - name: several GPU containers in a pod, one pod name in two namespaces, and a pod that is not ready
    interval: 1m
    input_series:
      # 4 of 5 cards are held. A maximum per pod name over ready pods would find 1.
      - series: labelgraft_gpu_share{node="n1", UUID="a", namespace="red", pod="train", container="one"}
        values: 1x5
      - series: labelgraft_gpu_share{node="n1", UUID="b", namespace="red", pod="train", container="two"}
        values: 1x5
      - series: labelgraft_gpu_share{node="n1", UUID="c", namespace="blue", pod="train", container="one"}
        values: 1x5
      - series: labelgraft_gpu_share{node="n1", UUID="d", namespace="red", pod="unready", container="one"}
        values: 1x5
      - {series: 'labelgraft_gpu_share{node="n1", UUID="e", pod=""}', values: 1x5}
      - {series: 'ksm_node_gpu_allocatable{node="n1", resource="nvidia_com_gpu"}', values: 5x5}
      - series: ksm_gpu_requests_running{node="n1", resource="nvidia_com_gpu", namespace="red", pod="train"}
        values: 2x5
      - series: ksm_gpu_requests_running{node="n1", resource="nvidia_com_gpu", namespace="blue", pod="train"}
        values: 1x5
      - series: ksm_gpu_requests_running{node="n1", resource="nvidia_com_gpu", namespace="red", pod="unready"}
        values: 1x5
      # A kube-state-metrics that is also scraped directly changes nothing.
      - {series: 'kube_pod_status_ready{namespace="red", pod="unready", condition="true"}', values: '0x5'}
      - {series: 'kube_pod_container_resource_requests{node="n1", resource="nvidia_com_gpu", pod="train"}', values: 1x5}
    promql_expr_test:
      - expr: sum by (cluster, namespace) (row:labelgraft_gpus:share)
        eval_time: 5m
        exp_samples:
          - {labels: '{namespace="red"}', value: 3}
          - {labels: '{namespace="blue"}', value: 1}
          - {labels: '{}', value: 1}
      - expr: sum by (cluster) (node:labelgraft_gpus:present)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 5}]
      - expr: sum by (cluster) (node:labelgraft_gpus:allocated)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 4}]
      - expr: sum by (cluster) (node:labelgraft_gpus:free)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum by (cluster) (cluster:labelgraft_allocation:ratio)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 0.8}]
      - expr: |
          # panel
          sum(node:labelgraft_gpus:allocated) / sum(node:labelgraft_gpus:present)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 0.8}]
      - expr: sum by (cluster, namespace) (pod:labelgraft_devices:running)
        eval_time: 5m
        exp_samples: [{labels: '{namespace="red"}', value: 3}, {labels: '{namespace="blue"}', value: 1}]
      - expr: sum by (cluster) (node:labelgraft_devices:requested)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 4}]
      - expr: sum by (cluster) (node:labelgraft_unaccounted:info)
        eval_time: 5m
        exp_samples: []

  - name: shared cards count once, by pool and model
    interval: 1m
    input_series:
      # A MIG card with a half and a quarter held; a card of unknown sharers; a free card.
      - {series: 'labelgraft_gpu_share{node="n1", node_pool="mig", modelName="A30", UUID="a", pod="p"}', values: 0.5x5}
      - {series: 'labelgraft_gpu_share{node="n1", node_pool="mig", modelName="A30", UUID="a", pod="q"}', values: 0.25x5}
      - {series: 'labelgraft_gpu_share{node="n1", node_pool="mig", modelName="A30", UUID="a", pod=""}', values: 0.25x5}
      - series: labelgraft_gpu_share{node="n2", node_pool="dev", modelName="T4", UUID="b", pod="r", sharing="unknown"}
        values: 1x5
      - {series: 'labelgraft_gpu_share{node="n2", node_pool="dev", modelName="T4", UUID="c", pod=""}', values: 1x5}
      - {series: 'ksm_node_gpu_allocatable{node="n1", node_pool="mig", resource="nvidia_com_mig_1g_6gb"}', values: 4x5}
      - {series: 'ksm_node_gpu_allocatable{node="n2", node_pool="dev", resource="nvidia_com_gpu"}', values: 8x5}
      - {series: 'ksm_node_gpu_allocatable{node="silent", node_pool="dev", resource="nvidia_com_gpu"}', values: 2x5}
      # 3 run and 1 is bound but has not started. Those that wait or have finished hold nothing.
      - series: ksm_gpu_requests_running{node="n2", resource="nvidia_com_gpu", namespace="red", pod="r"}
        values: 3x5
      - {series: 'ksm_gpu_requests_pending{node="n2", resource="nvidia_com_gpu", namespace="red"}', values: 1x5}
      - {series: 'ksm_gpu_requests_pending{node="", resource="nvidia_com_gpu", namespace="red"}', values: 16x5}
      - {series: 'ksm_gpu_requests_succeeded{namespace="red"}', values: 32x5}
    promql_expr_test:
      - expr: sum by (cluster, UUID) (card:labelgraft_card:info)
        eval_time: 5m
        exp_samples:
          - {labels: '{UUID="a"}', value: 1}
          - {labels: '{UUID="b"}', value: 1}
          - {labels: '{UUID="c"}', value: 1}
      - expr: sum by (cluster, node_pool, modelName) (node:labelgraft_gpus:allocated)
        eval_time: 5m
        exp_samples:
          - {labels: '{node_pool="mig", modelName="A30"}', value: 0.75}
          - {labels: '{node_pool="dev", modelName="T4"}', value: 0}
      - expr: sum by (cluster, node) (node:labelgraft_gpus:free)
        eval_time: 5m
        exp_samples: [{labels: '{node="n1"}', value: 0.25}, {labels: '{node="n2"}', value: 1}]
      - expr: sum by (cluster, node) (node:labelgraft_cards:free)
        eval_time: 5m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 1}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:unbilled)
        eval_time: 5m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 1}]
      - expr: sum by (cluster, node, modelName) (node:labelgraft_model:info)
        eval_time: 5m
        exp_samples:
          - {labels: '{node="n1", modelName="A30"}', value: 1}
          - {labels: '{node="n2", modelName="T4"}', value: 1}
      - expr: sum by (cluster, node_pool, modelName) (node:labelgraft_devices:allocatable)
        eval_time: 5m
        exp_samples:
          - {labels: '{node_pool="mig", modelName="A30"}', value: 4}
          - {labels: '{node_pool="dev", modelName="T4"}', value: 8}
          - {labels: '{node_pool="dev"}', value: 2}
      - expr: sum by (cluster, node_pool, modelName) (node:labelgraft_devices:requested)
        eval_time: 5m
        exp_samples:
          - {labels: '{node_pool="mig", modelName="A30"}', value: 0}
          - {labels: '{node_pool="dev", modelName="T4"}', value: 4}
          - {labels: '{node_pool="dev"}', value: 0}
      - expr: sum by (cluster, node) (workload:labelgraft_devices:pending)
        eval_time: 5m
        exp_samples: [{labels: '{node="n2"}', value: 1}, {labels: '{}', value: 16}]

  - name: a card's last holder lingers, unmarked, as after a restart of Prometheus
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="old"}', values: 1 1}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="old"}', values: 1 1}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", pod="old"}', values: 300 300}
      - {series: 'labelgraft_gpu_share{UUID="a", pod="new"}', values: _ _ 1 1}
      - {series: 'labelgraft_gpu_busy{UUID="a", pod="new"}', values: _ _ 0.5 0.5}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", pod="new"}', values: _ _ 200 200}
    promql_expr_test:
      - expr: sum by (cluster, pod) (row:labelgraft_gpus:share)
        eval_time: 3m
        exp_samples: [{labels: '{pod="new"}', value: 1}]
      - expr: sum by (cluster, pod) (row:labelgraft_gpus:busy)
        eval_time: 3m
        exp_samples: [{labels: '{pod="new"}', value: 0.5}]
      - expr: sum by (cluster, pod) (row:labelgraft_power_watts:sum)
        eval_time: 3m
        exp_samples: [{labels: '{pod="new"}', value: 200}]

  - name: a node of two models lends its devices to neither
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", modelName="A30", UUID="a", pod=""}', values: 1x5}
      - {series: 'labelgraft_gpu_share{node="n1", modelName="T4", UUID="b", pod=""}', values: 1x5}
      - {series: 'ksm_node_gpu_allocatable{node="n1", resource="nvidia_com_gpu"}', values: 2x5}
    promql_expr_test:
      - expr: sum by (cluster, modelName) (node:labelgraft_devices:allocatable)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 2}]
