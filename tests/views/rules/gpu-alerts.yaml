# Alerts on heat, waste and blind spots. Those on faults are tested with the faults.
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
  - name: too hot for ten minutes
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", pod=""}', values: 1x15}
      - {series: 'labelgraft_card_temperature_celsius{UUID="a"}', values: 70x4 88x10}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", pod=""}', values: 1x15}
      - {series: 'labelgraft_card_temperature_celsius{UUID="b"}', values: 84x15}
    alert_rule_test:
      - {alertname: GpuTooHot, eval_time: 14m, exp_alerts: []}
      - alertname: GpuTooHot
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, gpu: "0", UUID: a}
            exp_annotations:
              summary: GPU 0 of n1 is at 88 °C.
              runbook: >-
                Check `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` or `amd-smi metric` for thermal slowdown. One hot card points
                to its heat sink or fan, a whole node to the airflow. Lower the power limit or drain the
                node until it is mended.

  - name: held but idle for an hour
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", namespace="red", workload="notes", team="A", pod="p"}', values: 1x60}
      - {series: 'labelgraft_gpu_busy{UUID="a", namespace="red", workload="notes", team="A", pod="p"}', values: '0x60'}
      - {series: 'labelgraft_gpu_share{UUID="b", namespace="red", workload="notes", team="A", pod="p"}', values: 0.5x60}
      - {series: 'labelgraft_gpu_busy{UUID="b", namespace="red", workload="notes", team="A", pod="p"}', values: '0x60'}
      - {series: 'labelgraft_gpu_share{UUID="c", pod=""}', values: 1x60}
      - {series: 'labelgraft_gpu_busy{UUID="c", pod=""}', values: '0x60'}
    alert_rule_test:
      - {alertname: GpuHeldButIdle, eval_time: 59m, exp_alerts: []}
      - alertname: GpuHeldButIdle
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: red, workload: notes, team: A}
            exp_annotations:
              summary: red/notes has left 1.5 GPUs idle for an hour.
              runbook: >-
                Ask the owner in the `user` and `team` labels to stop the workload or request less. If only
                some of its GPUs are idle, look for a hung worker on the Jobs dashboard.

  - name: one unheld MIG instance at 30% is at work, though its card is at 4%
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", sharing="mig"}', values: 1x15}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="0", UUID="a", sharing="mig"}', values: 0.043x15}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", sharing="none"}', values: 1x15}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="1", UUID="b", sharing="none"}', values: 0.043x15}
    promql_expr_test:
      - expr: count by (cluster, UUID) (ALERTS{alertname="GpuBusyButUnallocated", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{UUID="a"}', value: 1}]

  - name: busy but unallocated, unless the exporter names no pods at all
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="a", pod=""}', values: 1x15}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="0", UUID="a", pod=""}', values: 0.8x15}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", pod=""}', values: 1x15}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="1", UUID="b", pod=""}', values: 0.01x15}
      - {series: 'labelgraft_gpu_share{node="blind", gpu="0", UUID="c", pod=""}', values: 1x15}
      - {series: 'labelgraft_gpu_busy{node="blind", gpu="0", UUID="c", pod=""}', values: 0.8x15}
      - {series: 'ksm_gpu_requests_running{node="blind", namespace="red", pod="p"}', values: 1x15}
    alert_rule_test:
      - {alertname: GpuBusyButUnallocated, eval_time: 14m, exp_alerts: []}
      - alertname: GpuBusyButUnallocated
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, gpu: "0", UUID: a}
            exp_annotations:
              summary: GPU 0 of n1 is working, but no pod holds it.
              runbook: >-
                The Nodes dashboard lists the containers that can reach GPUs they were not given. If it has
                none, find the process with `nvidia-smi` or `amd-smi process` on the node: it may run on the host, or in an image
                that sets NVIDIA_VISIBLE_DEVICES.
      - {alertname: GpuExporterNamesNoPods, eval_time: 9m, exp_alerts: []}
      - alertname: GpuExporterNamesNoPods
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, node: blind, reason: no_pods}
            exp_annotations:
              summary: The holders of some GPUs on blind cannot be told, so their use is in no bill.
              runbook: >-
                The Nodes dashboard lists the unplaced containers. Run `labelgraft explain` on one: it
                names the setting that mends it. If there is none, look for a KAI or Run:ai reservation
                pod without users, and check that Prometheus scrapes the proxy with `honor_labels: true`.

  - name: a ready GPU node that no exporter reports
    interval: 1m
    input_series:
      - {series: 'ksm_node_gpu_capacity{node="n1"}', values: 8x15}
      - {series: 'ksm_node_ready{node="n1"}', values: 1x15}
      - {series: 'ksm_node_gpu_capacity{node="down"}', values: 8x15}
      - {series: 'ksm_node_ready{node="down"}', values: '0x15'}
      - {series: 'ksm_node_gpu_capacity{node="fine"}', values: 1x15}
      - {series: 'labelgraft_gpu_share{node="fine", UUID="a", pod=""}', values: 1x15}
    promql_expr_test:
      - expr: sum by (cluster, node, reason) (node:labelgraft_unaccounted:info)
        eval_time: 15m
        exp_samples:
          - {labels: '{node="n1", reason="unreported"}', value: 1}
          - {labels: '{node="down", reason="unreported"}', value: 1}
    alert_rule_test:
      - {alertname: GpuNodeUnreported, eval_time: 14m, exp_alerts: []}
      - alertname: GpuNodeUnreported
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, reason: unreported}
            exp_annotations:
              summary: The GPUs of n1 are in no figure, because no exporter reports them.
              runbook: >-
                Check that the GPUs' exporter and the proxy both run on the node and tolerate its taints, and
                that the proxy is up on Prometheus' targets page. AMD's nodes need the chart's `amd.enabled`.

  - name: slowed by heat, and abnormal power
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="hot", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="0", UUID="hot", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_power_watts{node="n1", gpu="0", UUID="hot", pod=""}', values: 400x20}
      - {series: 'labelgraft_card_power_limit_watts{UUID="hot"}', values: 400x20}
      - {series: 'labelgraft_card_thermal_throttle_seconds_total{UUID="hot"}', values: 0+30x20}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="over", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="1", UUID="over", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_power_watts{node="n1", gpu="1", UUID="over", pod=""}', values: 440x20}
      - {series: 'labelgraft_card_power_limit_watts{UUID="over"}', values: 400x20}
      - {series: 'labelgraft_card_thermal_throttle_seconds_total{UUID="over"}', values: 500x20}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="2", UUID="resting", pod=""}', values: 1x20}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="2", UUID="resting", pod=""}', values: '0x20'}
      - {series: 'labelgraft_gpu_power_watts{node="n1", gpu="2", UUID="resting", pod=""}', values: 300x20}
      - {series: 'labelgraft_card_power_limit_watts{UUID="resting"}', values: 400x20}
      - {series: 'labelgraft_card_thermal_throttle_seconds_total{UUID="resting"}', values: 0+3x20}
    alert_rule_test:
      - {alertname: GpuThrottledByHeat, eval_time: 10m, exp_alerts: []}
      - alertname: GpuThrottledByHeat
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, gpu: "0", UUID: hot}
            exp_annotations:
              summary: "Heat slows GPU 0 of n1 for 50% of the time."
              runbook: >-
                Its memory can be too hot while its core is not. Read `nvidia-smi -q -d TEMPERATURE`, and
                check the fans and the airflow. A job that spans this card runs at its pace.
      - {alertname: GpuPowerAbnormal, eval_time: 9m, exp_alerts: []}
      - alertname: GpuPowerAbnormal
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, gpu: "1", UUID: over}
            exp_annotations:
              summary: "GPU 1 of n1 draws 110% of its power limit."
              runbook: >-
                It is over its limit, or draws much while it does no work. Compare `nvidia-smi -q -d
                POWER,CLOCK` with the node's other cards, then drain the node and run `dcgmi diag -r 3`.
          - exp_labels: {severity: warning, node: n1, gpu: "2", UUID: resting}
            exp_annotations:
              summary: "GPU 2 of n1 draws 75% of its power limit."
              runbook: >-
                It is over its limit, or draws much while it does no work. Compare `nvidia-smi -q -d
                POWER,CLOCK` with the node's other cards, then drain the node and run `dcgmi diag -r 3`.

  - name: a threshold can be looked up by its name
    interval: 1m
    promql_expr_test:
      - expr: sum(setting:labelgraft_threshold:value{name="too_hot_celsius"})
        eval_time: 0m
        exp_samples: [{labels: '{}', value: 85}]
