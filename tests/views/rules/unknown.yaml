# GPUs whose holder cannot be told, and containers that are on no card.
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
  - name: unknown GPUs are neither allocated nor free, and the three add up
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", pod="", sharing="unknown"}', values: 1x2}
      # A held MIG instance, one in doubt, and a part that is not partitioned.
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", namespace="red", pod="p", sharing="mig"}', values: 0.25x2}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", pod="", sharing="unknown"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", pod="", sharing="mig"}', values: 0.25x2}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="c", pod="", sharing="unknown"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{node="n1", UUID="c", pod="", sharing="mig"}', values: 0.5x2}
      # A time-sliced instance that names one sharer, beside an instance of its own.
      - {series: 'labelgraft_gpu_share{node="n2", UUID="d", namespace="red", pod="q", sharing="unknown"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{node="n2", UUID="d", namespace="red", pod="r", sharing="mig"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{node="n2", UUID="e", pod="", sharing="none"}', values: 1x2}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_gpus:unknown)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 2}, {labels: '{node="n2"}', value: 0.5}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:free)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0.75}, {labels: '{node="n2"}', value: 1}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:allocated)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0.25}, {labels: '{node="n2"}', value: 0.5}]
      - expr: |
          sum by (cluster, node) (
            node:labelgraft_gpus:present
            - node:labelgraft_gpus:allocated - node:labelgraft_gpus:free - node:labelgraft_gpus:unknown
          )
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 0}]
      - expr: sum by (cluster, node) (node:labelgraft_gpus:unbilled)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 0.5}]
      - expr: sum by (cluster, node) (owner:labelgraft_gpus:held)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0.25}, {labels: '{node="n2"}', value: 0.5}]
      - expr: sum by (cluster, UUID, holder) (card:labelgraft_holder:info)
        eval_time: 2m
        exp_samples:
          - {labels: '{UUID="a", holder="unknown"}', value: 1}
          - {labels: '{UUID="b", holder="red/p and maybe others"}', value: 1}
          - {labels: '{UUID="c", holder="unknown"}', value: 1}
          - {labels: '{UUID="d", holder="2 pods and maybe others"}', value: 1}
          - {labels: '{UUID="e", holder="free"}', value: 1}
      - expr: sum by (cluster, node) (node:labelgraft_cards:free)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="n2"}', value: 1}]
      - expr: sum by (cluster, node, reason) (node:labelgraft_unaccounted:info)
        eval_time: 2m
        exp_samples: [{labels: '{node="n1", reason="no_pods"}', value: 1}]
      - expr: |
          # panel
          sum(node:labelgraft_gpus:unknown)
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 2.5}]

  - name: a quiet card that may hold a model does not set the idle power
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="a", pod="", sharing="unknown"}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="a", pod="", sharing="unknown"}', values: '0x2'}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="a", pod="", sharing="unknown"}', values: 30x2}
      - {series: 'labelgraft_gpu_share{modelName="T4", UUID="b", pod="", sharing="none"}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{modelName="T4", UUID="b", pod="", sharing="none"}', values: '0x2'}
      - {series: 'labelgraft_gpu_power_watts{modelName="T4", UUID="b", pod="", sharing="none"}', values: 10x2}
    promql_expr_test:
      - expr: sum by (cluster) (model:labelgraft_idle_watts:median)
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 10}]

  - name: an unknown GPU or an unplaced container alone raises the alert, and no stray process is blamed
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="reserved", UUID="a", pod="p", sharing="none"}', values: 1x20}
      - {series: 'labelgraft_gpu_share{node="reserved", UUID="b", pod="", sharing="unknown"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="reserved", UUID="b", pod="", sharing="unknown"}', values: 0.9x20}
      - {series: 'labelgraft_gpu_share{node="full", UUID="c", pod="q", sharing="none"}', values: 1x20}
      - {series: 'labelgraft_gpu_unplaced{node="full", pod="r", resource="nvidia.com/gpu"}', values: 1x20}
    alert_rule_test:
      - {alertname: GpuBusyButUnallocated, eval_time: 20m, exp_alerts: []}
      - {alertname: GpuExporterNamesNoPods, eval_time: 9m, exp_alerts: []}
      - alertname: GpuExporterNamesNoPods
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, node: reserved, reason: no_pods}
            exp_annotations:
              summary: The holders of some GPUs on reserved cannot be told, so their use is in no bill.
              runbook: >-
                The Nodes dashboard lists the unplaced containers. Run `labelgraft explain` on one: it
                names the setting that mends it. If there is none, look for a KAI or Run:ai reservation
                pod without users, and check that Prometheus scrapes the proxy with `honor_labels: true`.
          - exp_labels: {severity: warning, node: full, reason: no_pods}
            exp_annotations:
              summary: The holders of some GPUs on full cannot be told, so their use is in no bill.
              runbook: >-
                The Nodes dashboard lists the unplaced containers. Run `labelgraft explain` on one: it
                names the setting that mends it. If there is none, look for a KAI or Run:ai reservation
                pod without users, and check that Prometheus scrapes the proxy with `honor_labels: true`.

  - name: a pod with an unplaced container has no utilisation, and one that was placed does not linger
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", UUID="a", namespace="red", pod="p", container="one"}', values: 1x3}
      - {series: 'labelgraft_gpu_busy{node="n1", UUID="a", namespace="red", pod="p", container="one"}', values: 1x3}
      - series: labelgraft_gpu_unplaced{node="n1", namespace="red", pod="p", container="two", resource="nvidia.com/gpu"}
        values: 2x3
      # Its series ends unmarked, as after a restart of Prometheus.
      - series: labelgraft_gpu_unplaced{node="n1", namespace="red", pod="q", container="one", resource="nvidia.com/gpu"}
        values: 1 1
      - {series: 'labelgraft_gpu_share{node="n1", UUID="b", namespace="red", pod="q", container="one"}', values: _ _ 1 1}
      - {series: 'labelgraft_gpu_busy{node="n1", UUID="b", namespace="red", pod="q", container="one"}', values: _ _ 1 1}
    promql_expr_test:
      - expr: sum by (cluster, pod, container, resource) (pod:labelgraft_devices:unplaced)
        eval_time: 3m
        exp_samples: [{labels: '{pod="p", container="two", resource="nvidia.com/gpu"}', value: 2}]
      - expr: |
          # panel
          sum by (cluster, node, team, namespace, pod, container, resource) (pod:labelgraft_devices:unplaced)
        eval_time: 3m
        exp_samples: [{labels: '{node="n1", namespace="red", pod="p", container="two", resource="nvidia.com/gpu"}', value: 2}]
      - expr: sum by (cluster, pod) (pod:labelgraft_utilisation:ratio)
        eval_time: 3m
        exp_samples: [{labels: '{pod="q"}', value: 1}]

  - name: a DRA node, which has no GPU capacity, and a KAI node, whose users request none, are sound
    interval: 1m
    input_series:
      - {series: 'ksm_node_ready{node="dra"}', values: 1x20}
      - {series: 'labelgraft_gpu_share{node="dra", UUID="a", pod="p", sharing="none"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="dra", UUID="a", pod="p", sharing="none"}', values: 0.9x20}
      - {series: 'labelgraft_gpu_share{node="dra", UUID="b", pod="", sharing="none"}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="dra", UUID="b", pod="", sharing="none"}', values: '0x20'}
      - {series: 'ksm_node_ready{node="kai"}', values: 1x20}
      - {series: 'ksm_node_gpu_capacity{node="kai", resource="nvidia_com_gpu"}', values: 1x20}
      - {series: 'ksm_node_gpu_allocatable{node="kai", resource="nvidia_com_gpu"}', values: 1x20}
      - series: ksm_gpu_requests_running{node="kai", resource="nvidia_com_gpu", namespace="kai-resource-reservation", pod="r"}
        values: 1x20
      - {series: 'labelgraft_gpu_share{node="kai", UUID="c", pod="q", sharing="vgpu"}', values: 0.5x20}
      - {series: 'labelgraft_gpu_busy{node="kai", UUID="c", pod="q", sharing="vgpu"}', values: 0.9x20}
      - {series: 'labelgraft_gpu_share{node="kai", UUID="c", pod="", sharing="vgpu"}', values: 0.5x20}
      - {series: 'labelgraft_gpu_busy{node="kai", UUID="c", pod="", sharing="vgpu"}', values: '0x20'}
    promql_expr_test:
      - expr: sum by (cluster, node) (node:labelgraft_faulty:bool)
        eval_time: 20m
        exp_samples: [{labels: '{node="dra"}', value: 0}, {labels: '{node="kai"}', value: 0}]
      - expr: sum by (cluster, node) (node:labelgraft_unaccounted:info)
        eval_time: 20m
        exp_samples: []
      - expr: sum by (cluster, alertname) (ALERTS)
        eval_time: 20m
        exp_samples: []

  - name: a node that is not accounted for counts once, whatever its reasons
    interval: 1m
    input_series:
      - {series: 'ksm_node_gpu_capacity{node="n1", resource="nvidia_com_gpu"}', values: 1x2}
      - {series: 'labelgraft_gpu_unplaced{node="n1", resource="nvidia_com_gpu", namespace="red", pod="p"}', values: 1x2}
    promql_expr_test:
      - expr: count by (cluster) (node:labelgraft_unaccounted:info)
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 2}]
      - expr: |
          # panel
          count(group by (cluster, node) (node:labelgraft_unaccounted:info)) or 0 * count(node:labelgraft_ready:bool)
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 1}]
