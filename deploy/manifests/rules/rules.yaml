# Written by deploy/render from the Helm chart.
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: labelgraft
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: complete
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
spec:
  groups:
    - interval: 1m
      name: labelgraft-gpu-alerts
      rules:
      - alert: GpuFatalXid
        annotations:
          runbook: Drain the node, save the kernel log's NVRM lines and the output of
            nvidia-bug-report.sh, then reset the GPU or reboot. Uncordon once `dcgmi diag
            -r 3` passes. This alert ends after an hour even if nothing was mended.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} reported the fatal XID
            {{ $labels.xid }}.
        expr: card:labelgraft_fatal_xid:active
        labels:
          severity: critical
      - alert: GpuMemoryFault
        annotations:
          runbook: Read `nvidia-smi -q -d ECC,ROW_REMAPPER`, or `amd-smi metric --ecc`.
            Drain the node and reset the GPU, so that pending rows are remapped. After
            a failed remapping, have the card replaced.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} has a memory fault ({{
            $labels.reason }}).
        expr: card:labelgraft_memory_fault:active
        labels:
          severity: warning
      - alert: GpuUnhealthy
        annotations:
          runbook: The exporter's log names the errors that passed its limits. Drain the
            node, then reset the GPU or reboot. If the card turns unhealthy again, have
            it replaced.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is unhealthy, as its exporter
            judges it.
        expr: card:labelgraft_unhealthy:active
        for: 5m
        labels:
          severity: warning
      - alert: GpuMissing
        annotations:
          runbook: Compare `nvidia-smi -L` or `amd-smi list` with `lspci`, and read the
            device plugin's log. Drain and power-cycle the node if a card has left the
            bus. If you removed the card yourself, silence this for a day.
          summary: '{{ $labels.node }} has lost {{ $value }} of its GPU devices.'
        expr: node:labelgraft_gpus:missing
        for: 10m
        labels:
          severity: critical
      - alert: GpuFaultHitWorkload
        annotations:
          runbook: If the workload failed or hangs, the card is the likely cause. Restart
            it on another node from a checkpoint older than the fault. The Faults dashboard
            has the time and the reason.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} had a fault while {{ $labels.namespace
            }}/{{ $labels.workload }} held it.
        expr: |
          group by (cluster, namespace, workload, workload_kind, team, user, node, UUID, gpu) (
            last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h])
          )
        labels:
          severity: warning
      - alert: GpuExporterNamesNoPods
        annotations:
          runbook: 'The Nodes dashboard lists the unplaced containers. Run `labelgraft
            explain` on one: it names the setting that mends it. If there is none, look
            for a KAI or Run:ai reservation pod without users, and check that Prometheus
            scrapes the proxy with `honor_labels: true`.'
          summary: The holders of some GPUs on {{ $labels.node }} cannot be told, so their
            use is in no bill.
        expr: node:labelgraft_unaccounted:info{reason="no_pods"}
        for: 10m
        labels:
          severity: warning
      - alert: GpuNodeUnreported
        annotations:
          runbook: Check that the GPUs' exporter and the proxy both run on the node and
            tolerate its taints, and that the proxy is up on Prometheus' targets page.
            AMD's nodes need the chart's `amd.enabled`.
          summary: The GPUs of {{ $labels.node }} are in no figure, because no exporter
            reports them.
        expr: |
          node:labelgraft_unaccounted:info{reason="unreported"}
          unless on (cluster, node) node:labelgraft_ready:bool == 0
        for: 15m
        labels:
          severity: warning
    - interval: 2m
      name: labelgraft-gpu-slow-alerts
      rules:
      - alert: GpuTooHot
        annotations:
          runbook: Check `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` or `amd-smi metric`
            for thermal slowdown. One hot card points to its heat sink or fan, a whole
            node to the airflow. Lower the power limit or drain the node until it is mended.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is at {{ $value }} °C.
        expr: card:labelgraft_temperature_celsius:max >= scalar(max(setting:labelgraft_threshold:value{name="too_hot_celsius"}))
        for: 10m
        labels:
          severity: warning
      - alert: GpuThrottledByHeat
        annotations:
          runbook: Its memory can be too hot while its core is not. Read `nvidia-smi -q
            -d TEMPERATURE`, and check the fans and the airflow. A job that spans this
            card runs at its pace.
          summary: Heat slows GPU {{ $labels.gpu }} of {{ $labels.node }} for {{ $value
            | humanizePercentage }} of the time.
        expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left () (
            max by (cluster, UUID) (rate(labelgraft_card_thermal_throttle_seconds_total[10m]))
            > scalar(max(setting:labelgraft_threshold:value{name="throttled_time"}))
          )
        for: 10m
        labels:
          severity: warning
      - alert: GpuPowerAbnormal
        annotations:
          runbook: It is over its limit, or draws much while it does no work. Compare
            `nvidia-smi -q -d POWER,CLOCK` with the node's other cards, then drain the
            node and run `dcgmi diag -r 3`.
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} draws {{ $value | humanizePercentage
            }} of its power limit.
        expr: |
          max by (cluster, node, UUID, gpu) (
            card:labelgraft_power_of_limit:ratio
              > scalar(max(setting:labelgraft_threshold:value{name="excess_power_of_limit"}))
            or (
              card:labelgraft_power_of_limit:ratio
                > scalar(max(setting:labelgraft_threshold:value{name="resting_power_of_limit"}))
              and card:labelgraft_power_watts:sum > scalar(max(setting:labelgraft_threshold:value{name="resting_watts"}))
              and card:labelgraft_activity:ratio < 0.05
              unless on (cluster, UUID) row:labelgraft_gpus:transcoding
            )
          )
        for: 10m
        labels:
          severity: warning
      - alert: GpuWorkloadHung
        annotations:
          runbook: See whether its log still advances. On the Jobs dashboard, a card that
            differs from the rest is the likely cause. Save a stack trace of each rank,
            then restart the workload.
          summary: '{{ $labels.namespace }}/{{ $labels.workload }} seems hung: {{ $value
            }} GPUs are fully utilised and do no work.'
        expr: sum by (cluster, namespace, workload, workload_kind, team, user) (workload:labelgraft_whole_cards:hung)
        for: 10m
        labels:
          severity: warning
      - alert: GpuHeldButIdle
        annotations:
          runbook: Ask the owner in the `user` and `team` labels to stop the workload
            or request less. If only some of its GPUs are idle, look for a hung worker
            on the Jobs dashboard.
          summary: '{{ $labels.namespace }}/{{ $labels.workload }} has left {{ $value
            | humanize }} GPUs idle for an hour.'
        expr: sum by (cluster, namespace, workload, workload_kind, team, user) (row:labelgraft_gpus:vacant)
        for: 30m
        labels:
          severity: warning
      - alert: GpuBusyButUnallocated
        annotations:
          runbook: 'The Nodes dashboard lists the containers that can reach GPUs they
            were not given. If it has none, find the process with `nvidia-smi` or `amd-smi
            process` on the node: it may run on the host, or in an image that sets NVIDIA_VISIBLE_DEVICES.'
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is working, but no pod
            holds it.
        expr: |
          sum by (cluster, node, UUID, gpu) (
            row:labelgraft_gpus:busy{pod="", sharing!="unknown"} >= 0.05 * row:labelgraft_gpus:share
            or row:labelgraft_gpus:busy{pod="", sharing!="unknown", sharing=~"mig|partitions"} >= 0.05 * 0.14285714285714285
          )
          unless on (cluster, node) node:labelgraft_unaccounted:info
        for: 15m
        labels:
          severity: warning
    - interval: 1m
      name: labelgraft-proxy-alerts
      rules:
      - alert: LabelgraftDown
        annotations:
          runbook: Read the scrape error on Prometheus' targets page, then the pod's events
            and log. If the pod runs, check network policies and the scraper's certificate
            or password.
          summary: Prometheus cannot scrape the proxy {{ $labels.instance }}.
        expr: |
          group by (cluster, instance) (
            up == 0 and on (cluster, job, instance) last_over_time(labelgraft_build_info[6h])
          )
        for: 10m
        labels:
          severity: warning
      - alert: LabelgraftUpstreamDown
        annotations:
          runbook: The proxy's status page and log give the target and the reason. Check
            that the exporter runs, and that `url` or `discover` still points at it.
          summary: The proxy {{ $labels.instance }} cannot fetch its upstream {{ $labels.upstream
            }}.
        expr: |
          group by (cluster, instance, upstream) (
            labelgraft_upstream_up == 0
            or (
              sum by (cluster, instance, upstream) (increase(labelgraft_upstream_requests_total{result=~"upstream_error|timeout|limit"}[5m])) > 0
              unless
              sum by (cluster, instance, upstream) (increase(labelgraft_upstream_requests_total{result="ok"}[5m])) > 0
            )
          )
          unless on (cluster, instance, upstream) (
            (
              (labelgraft_upstream_up{upstream=~".*(dcgm|amd).*"} or labelgraft_upstream_requests_total{upstream=~".*(dcgm|amd).*"})
              unless on (cluster) (
                (
                  labelgraft_node_capacity_devices > 0 or ksm_node_gpu_capacity > 0 or labelgraft_node_dra_info
                  or node:labelgraft_gpus:present or node:labelgraft_gpus:unreported or labelgraft_pod_running_devices
                )
                unless on (cluster, node) ksm_node_ready == 0
              )
              or labelgraft_upstream_up{upstream=~".*(dcgm|amd).*", target=""}
              unless on (cluster) (
                (node:labelgraft_gpus:unreported or labelgraft_node_dra_info unless on (cluster, node) node:labelgraft_gpus:present)
                unless on (cluster, node) ksm_node_ready == 0
              )
            )
            and on (cluster) (ksm_node_ready or labelgraft_upstream_up{upstream="ksm"} == 1)
          )
        for: 5m
        labels:
          severity: warning
      - alert: LabelgraftOverloaded
        annotations:
          runbook: Their series are missing, though they may be well. Raise the scrape
            timeout, mend the targets that hang, or run a proxy on each node.
          summary: The proxy {{ $labels.instance }} has no time for some targets of its
            upstream {{ $labels.upstream }}.
        expr: sum by (cluster, instance, upstream) (increase(labelgraft_upstream_requests_total{result="busy"}[5m]))
          > 0
        for: 10m
        labels:
          severity: warning
      - alert: LabelgraftCacheStale
        annotations:
          runbook: The proxy's log names the request that fails. Check that its service
            account may list and watch that resource, and that no network policy bars
            the API server.
          summary: The proxy {{ $labels.instance }} does not hear from the API server,
            so new pods get no labels.
        expr: |
          group by (cluster, instance) (
            time() - labelgraft_apiserver_last_contact_timestamp_seconds > 300 or labelgraft_cache_synced == 0
          )
        for: 5m
        labels:
          severity: warning
      - alert: LabelgraftJoinMisses
        annotations:
          runbook: The `result` label of labelgraft_joins_total gives the reason. Run
            `labelgraft explain` on one of the pods, and check that `kubernetes.node`
            is the exporter's node.
          summary: '{{ $labels.instance }} finds no pod for {{ $value | humanizePercentage
            }} of the {{ $labels.upstream }} series that name one.'
        expr: |
          sum by (cluster, instance, upstream) (rate(labelgraft_joins_total{result!~"joined|no_pod"}[10m]))
          / sum by (cluster, instance, upstream) (rate(labelgraft_joins_total{result!="no_pod"}[10m]))
          > 0.05
        for: 15m
        labels:
          severity: warning
      - alert: LabelgraftLinesDropped
        annotations:
          runbook: The proxy's log gives the cause. Save one scrape of the exporter and
            pass it to `labelgraft enrich` for the line numbers. With dcgm-exporter, look
            for a text field or a repeated one in its counters file.
          summary: '{{ $labels.instance }} keeps dropping lines of {{ $labels.upstream
            }} ({{ $labels.reason }}).'
        expr: sum by (cluster, instance, upstream, reason) (increase(labelgraft_lines_dropped_total[10m]))
          > 0
        for: 15m
        labels:
          severity: warning
      - alert: LabelgraftReloadFailed
        annotations:
          runbook: 'Its status page names the file and the cause. Mend it soon: a proxy
            that restarts with a bad file does not come up.'
          summary: The proxy {{ $labels.instance }} runs on an old config, certificate
            or credential.
        expr: |
          group by (cluster, instance) (
            labelgraft_config_last_reload_successful == 0
            or labelgraft_config_reload_pending == 1
            or labelgraft_config_files_refused > 0
          )
        for: 5m
        labels:
          severity: warning
    - interval: 4m
      name: labelgraft-energy-models
      rules:
      - expr: |
          quantile by (cluster, modelName) (0.5,
            card:labelgraft_power_watts:sum
            and on (cluster, UUID) card:labelgraft_holder:info{holder="free"}
            and card:labelgraft_activity:ratio < 0.05
            unless on (cluster, UUID) row:labelgraft_gpus:transcoding
          )
        record: model:labelgraft_idle_watts:median
      - expr: count by (cluster, modelName) (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
        record: model:labelgraft_fit_n:sum
      - expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
        record: model:labelgraft_fit_x:sum
      - expr: sum by (cluster, modelName) (card:labelgraft_power_watts:sum and card:labelgraft_activity:ratio)
        record: model:labelgraft_fit_y:sum
      - expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio ^ 2 and card:labelgraft_power_watts:sum)
        record: model:labelgraft_fit_xx:sum
      - expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio * card:labelgraft_power_watts:sum)
        record: model:labelgraft_fit_xy:sum
      - expr: |
          (
            sum_over_time(model:labelgraft_fit_xy:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])
            - sum_over_time(model:labelgraft_fit_x:sum[1h]) * sum_over_time(model:labelgraft_fit_y:sum[1h])
              / sum_over_time(model:labelgraft_fit_n:sum[1h]) ^ 2
          )
          / (
            sum_over_time(model:labelgraft_fit_xx:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])
            - (sum_over_time(model:labelgraft_fit_x:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])) ^ 2
            >= 0.01
          )
        record: model:labelgraft_fit_watts:slope1h
      - expr: |
          (
            sum_over_time(model:labelgraft_fit_y:sum[1h])
            - model:labelgraft_fit_watts:slope1h * sum_over_time(model:labelgraft_fit_x:sum[1h])
          )
          / sum_over_time(model:labelgraft_fit_n:sum[1h])
        record: model:labelgraft_fit_watts:intercept1h
    - interval: 1m
      name: labelgraft-energy
      rules:
      - expr: avg_over_time(model:labelgraft_idle_watts:median[1d])
        record: model:labelgraft_idle_watts:avg1d
      - expr: |
          clamp_min(
            card:labelgraft_power_watts:sum - on (cluster, modelName) group_left () model:labelgraft_idle_watts:avg1d,
            0
          )
        record: card:labelgraft_power_watts:dynamic
      - expr: |
          card:labelgraft_power_watts:sum - clamp_min(
            card:labelgraft_power_watts:sum - on (cluster, modelName) group_left () model:labelgraft_idle_watts:avg1d,
            0
          )
        record: card:labelgraft_power_watts:idle
    - interval: 1m
      name: labelgraft-faults
      rules:
      - expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left ()
          max by (cluster, UUID) (labelgraft_card_last_xid)
          or 0 * group by (cluster, node, UUID, gpu) (card:labelgraft_card:info and on (cluster, UUID) labelgraft_gpu_share)
        record: card:labelgraft_xid:last
      - expr: |
          time() * (
            count_values by (cluster, node, UUID, gpu) ("xid",
              card:labelgraft_xid:last > 0 != last_over_time(card:labelgraft_xid:last[1h] offset 5m)
            )
            or
            group by (cluster, UUID, xid) (labelgraft_card_recent_xids > 0)
            * on (cluster, UUID) group_left (node, gpu) card:labelgraft_card:info
          )
        record: card:labelgraft_xid:seen_timestamp_seconds
      - expr: time() + (card:labelgraft_xid:last == 0 and last_over_time(card:labelgraft_xid:last[1h]
          offset 5m) > 0)
        record: card:labelgraft_xid:reset_timestamp_seconds
      - expr: |
          group by (cluster, node, UUID, gpu, xid) (
            last_over_time(
              card:labelgraft_xid:seen_timestamp_seconds{xid=~"46|48|62|64|74|79|95|109|110|119|120|136|140|143|151|155|156|158"}[1h]
            )
            unless
            last_over_time(card:labelgraft_xid:seen_timestamp_seconds[1h])
            < on (cluster, UUID) group_left ()
            max by (cluster, UUID) (last_over_time(card:labelgraft_xid:reset_timestamp_seconds[1h]))
          )
        record: card:labelgraft_fatal_xid:active
      - expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_uncorrectable_ecc_errors_total)
        labels:
          reason: ecc
        record: card:labelgraft_memory_errors:max
      - expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_uncorrectable_remapped_rows_total)
        labels:
          reason: row_remap
        record: card:labelgraft_memory_errors:max
      - expr: |
          group by (cluster, node, UUID, gpu, reason) (
            (card:labelgraft_memory_errors:max > 0) > min_over_time(card:labelgraft_memory_errors:max[1h])
            or label_replace(
              card:labelgraft_card:info and on (cluster, UUID) labelgraft_card_row_remap_failed == 1,
              "reason", "row_remap_failure", "", ""
            )
            or label_replace(
              card:labelgraft_card:info and on (cluster, UUID) labelgraft_card_row_remap_pending == 1,
              "reason", "row_remap_pending", "", ""
            )
          )
        record: card:labelgraft_memory_fault:active
      - expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info and on (cluster, UUID) labelgraft_card_unhealthy == 1)
        labels:
          reason: unhealthy
        record: card:labelgraft_unhealthy:active
      - expr: |
          time() * group by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu, reason, xid) (
            group by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu) (
              last_over_time(row:labelgraft_gpus:share{pod!=""}[3m])
            )
            * on (cluster, UUID) group_left (reason, xid)
            topk by (cluster, UUID) (1,
              2 * label_replace(
                card:labelgraft_fatal_xid:active
                and card:labelgraft_xid:seen_timestamp_seconds
                unless card:labelgraft_xid:seen_timestamp_seconds offset 3m,
                "reason", "xid", "", ""
              )
              or (
                card:labelgraft_memory_fault:active
                and (card:labelgraft_memory_errors:max > 0) > card:labelgraft_memory_errors:max offset 3m
              )
              or (
                card:labelgraft_memory_fault:active
                and on (cluster, UUID) card:labelgraft_card:info offset 3m
                unless last_over_time(card:labelgraft_memory_fault:active[1h] offset 3m)
              )
              or 0.5 * (
                card:labelgraft_unhealthy:active
                and on (cluster, UUID) card:labelgraft_card:info offset 3m
                unless last_over_time(card:labelgraft_unhealthy:active[1h] offset 3m)
              )
            )
          )
          unless on (cluster, UUID) last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[3m])
        record: workload_card:labelgraft_fault_hit:timestamp_seconds
      - expr: |
          group by (cluster, node, UUID) (
            card:labelgraft_card:info offset 2m
            and on (cluster, node) (card:labelgraft_card:info offset 2m unless on (cluster, UUID) card:labelgraft_card:info)
          )
          * on (cluster, node) group_left ()
          count by (cluster, node) (group by (cluster, node, UUID) (card:labelgraft_card:info offset 2m))
        record: card:labelgraft_cards_before_loss:count
      - expr: |
          sum by (cluster, node) (
            max by (cluster, node, resource) (ksm_node_gpu_capacity offset 5m or labelgraft_node_capacity_devices offset 5m)
          ) > 0
          and sum by (cluster, node) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices) == 0
        record: node:labelgraft_devices_before_loss:count
      - expr: |
          max by (cluster, node) (
            max_over_time(card:labelgraft_cards_before_loss:count[1d]) and on (cluster, node, UUID) card:labelgraft_card:info
          )
          - count by (cluster, node) (group by (cluster, node, UUID) (card:labelgraft_card:info)) > 0
          or (
            sum by (cluster, node) (
              max by (cluster, node, resource) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices)
              - max by (cluster, node, resource) (ksm_node_gpu_allocatable or labelgraft_node_allocatable_devices)
            ) > 0
            or (
              max by (cluster, node) (last_over_time(node:labelgraft_devices_before_loss:count[1d]))
              and sum by (cluster, node) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices) == 0
              and on (cluster, node) (
                last_over_time(node:labelgraft_gpus:missing[5m]) or node:labelgraft_devices_before_loss:count
              )
            )
          )
          unless on (cluster, node) (
            (labelgraft_node_dra_info or labelgraft_node_vm_info)
            unless on (cluster, node) labelgraft_node_allocatable_devices > 0
          )
        record: node:labelgraft_gpus:missing
      - expr: |
          group by (cluster, node, reason) (
            label_replace(card:labelgraft_fatal_xid:active, "reason", "xid", "", "")
            or card:labelgraft_memory_fault:active
            or card:labelgraft_unhealthy:active
            or label_replace(node:labelgraft_gpus:missing, "reason", "gpu_missing", "", "")
            or label_replace(node:labelgraft_ready:bool == 0, "reason", "not_ready", "", "")
          )
          and on (cluster, node) (node:labelgraft_gpus:present or node:labelgraft_ready:bool)
        record: node:labelgraft_fault:active
      - expr: |
          group by (cluster, node) (node:labelgraft_fault:active)
          or (
            0 * group by (cluster, node) (node:labelgraft_gpus:present)
            unless on (cluster, node) (last_over_time(node:labelgraft_ready:bool[1h]) unless node:labelgraft_ready:bool)
          )
        record: node:labelgraft_faulty:bool
      - expr: |
          (1 - min_over_time(node:labelgraft_faulty:bool[30m] offset 5m) or 0 * node:labelgraft_faulty:bool offset 35m)
          and node:labelgraft_faulty:bool offset 35m == 1
          and last_over_time(node:labelgraft_faulty:bool[1h] offset 36m) == 0
        record: node:labelgraft_fault:cleared30m
    - interval: 1m
      name: labelgraft-gpus
      rules:
      - expr: |
          group by (cluster, UUID) (
            max by (cluster, UUID) (labelgraft_card_energy_joules_total > 0)
            == max by (cluster, UUID) (labelgraft_card_energy_joules_total offset 10m)
          )
        record: card:labelgraft_readings:frozen
      - expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_share
            unless
            timestamp(labelgraft_gpu_share) < on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
        record: row:labelgraft_gpus:share
      - expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_busy
            and
            timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
        record: row:labelgraft_gpus:busy
      - expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_power_watts
            and
            timestamp(labelgraft_gpu_power_watts) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
        record: row:labelgraft_power_watts:sum
      - expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_share
            and
            timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
        record: row:labelgraft_gpus:measured
      - expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (labelgraft_gpu_video_busy > 0)
          >= 0.05 * row:labelgraft_gpus:measured
        record: row:labelgraft_gpus:transcoding
      - expr: |
          row:labelgraft_gpus:share{pod!="", sharing!="unknown"} and row:labelgraft_gpus:busy < 0.05 * row:labelgraft_gpus:share
          unless row:labelgraft_gpus:transcoding
        record: row:labelgraft_gpus:idle
      - expr: |
          row:labelgraft_gpus:idle
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            max by (cluster, UUID, mig_profile, namespace, pod, container) (max_over_time(labelgraft_gpu_busy{pod!=""}[30m]))
            < 0.05 * max by (cluster, UUID, mig_profile, namespace, pod, container) (row:labelgraft_gpus:idle)
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            last_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[5m] offset 30m)
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            sum by (cluster, UUID, mig_profile, namespace, pod, container) (count_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[30m])) >= 27
          unless on (cluster, UUID, mig_profile, namespace, pod, container) last_over_time(row:labelgraft_gpus:transcoding[30m])
        record: row:labelgraft_gpus:vacant
      - expr: |
          count by (cluster, node, node_pool, modelName) (
            group by (cluster, node, node_pool, modelName, UUID) (row:labelgraft_gpus:share)
          )
        record: node:labelgraft_gpus:present
      - expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
        record: node:labelgraft_gpus:allocated
      - expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod="", sharing!="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
        record: node:labelgraft_gpus:free
      - expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{sharing="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
        record: node:labelgraft_gpus:unknown
      - expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:busy)
        record: node:labelgraft_gpus:busy
      - expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured)
        record: node:labelgraft_gpus:measured
      - expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:busy{pod!="",
          sharing!="unknown"})
        record: node:labelgraft_allocated_gpus:busy
      - expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured{pod!="",
          sharing!="unknown"})
        record: node:labelgraft_allocated_gpus:measured
      - expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured and row:labelgraft_gpus:vacant)
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_allocated_gpus:measured
        record: node:labelgraft_allocated_gpus:vacant
      - expr: sum by (cluster) (node:labelgraft_gpus:busy) / sum by (cluster) (node:labelgraft_gpus:measured)
        record: cluster:labelgraft_fleet_utilisation:ratio
      - expr: |
          sum by (cluster) (node:labelgraft_allocated_gpus:busy)
          / sum by (cluster) (node:labelgraft_allocated_gpus:measured)
        record: cluster:labelgraft_allocated_utilisation:ratio
      - expr: |
          sum by (cluster) (node:labelgraft_allocated_gpus:vacant)
          / sum by (cluster) (node:labelgraft_allocated_gpus:measured)
          or sum by (cluster) (node:labelgraft_gpus:allocated) + sum by (cluster) (node:labelgraft_gpus:unknown) == 0
        record: cluster:labelgraft_vacancy:ratio
    - interval: 1m
      name: labelgraft-cards
      rules:
      - expr: group by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_gpus:share)
        record: card:labelgraft_card:info
      - expr: |
          sum by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_gpus:busy)
          unless on (cluster, UUID) (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy)
        record: card:labelgraft_activity:ratio
      - expr: sum by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_power_watts:sum)
        record: card:labelgraft_power_watts:sum
      - expr: |
          card:labelgraft_power_watts:sum
          / on (cluster, UUID) group_left ()
          max by (cluster, UUID) (labelgraft_card_power_limit_watts > 0)
        record: card:labelgraft_power_of_limit:ratio
      - expr: |
          card:labelgraft_card:info
          * on (cluster, UUID) group_left ()
          max by (cluster, UUID) (labelgraft_card_temperature_celsius)
          unless on (cluster, UUID) card:labelgraft_readings:frozen
        record: card:labelgraft_temperature_celsius:max
      - expr: |
          group by (cluster, node, node_pool, UUID, gpu, modelName, holder) (
            label_join(row:labelgraft_gpus:share{pod!="", sharing="none"}, "holder", "/", "namespace", "pod")
            or on (cluster, UUID)
            label_join(
              (
                label_replace(
                  count_values by (cluster, node, node_pool, UUID, gpu, modelName) ("pods",
                    count by (cluster, node, node_pool, UUID, gpu, modelName) (
                      group by (cluster, node, node_pool, UUID, gpu, modelName, namespace, pod) (row:labelgraft_gpus:share{pod!="", sharing!="none"})
                    ) > 1
                  ),
                  "known", "$1 pods", "pods", "(.+)"
                )
                or on (cluster, UUID)
                label_join(row:labelgraft_gpus:share{pod!="", sharing!="none"}, "known", "/", "namespace", "pod")
              )
              * on (cluster, UUID) group_left (suffix) (
                label_replace(
                  group by (cluster, UUID) (row:labelgraft_gpus:share{sharing="unknown"}),
                  "suffix", " and maybe others", "", ""
                )
                or on (cluster, UUID)
                group by (cluster, UUID) (row:labelgraft_gpus:share{sharing!="none"})
              ),
              "holder", "", "known", "suffix"
            )
            or on (cluster, UUID)
            label_replace(row:labelgraft_gpus:share{sharing="unknown"}, "holder", "unknown", "", "")
            or on (cluster, UUID)
            label_replace(row:labelgraft_gpus:share{pod="", sharing!="unknown"}, "holder", "free", "", "")
          )
        record: card:labelgraft_holder:info
      - expr: |
          count by (cluster, node, node_pool, modelName) (card:labelgraft_holder:info{holder="free"})
          or 0 * count by (cluster, node, node_pool, modelName) (card:labelgraft_holder:info)
        record: node:labelgraft_cards:free
      - expr: sum by (cluster, node, node_pool, modelName) (card:labelgraft_activity:ratio
          >= bool 0.05)
        record: node:labelgraft_cards:busy
      - expr: |
          count by (cluster, node, node_pool, modelName) (
            card:labelgraft_card:info unless (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
          )
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_cards:free
        record: node:labelgraft_cards:unmeasured
      - expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod!="", sharing="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
        record: node:labelgraft_gpus:unbilled
      - expr: |
          sum by (cluster) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          / count by (cluster) (group by (cluster, UUID) (row:labelgraft_gpus:share))
          or 0 * group by (cluster) (node:labelgraft_cards:free)
        record: cluster:labelgraft_allocation:ratio
      - expr: |
          max by (cluster, node, node_pool, resource, namespace, pod,
                  container, team, user, workload, workload_kind, queue) (
            labelgraft_gpu_unplaced
            unless
            timestamp(labelgraft_gpu_unplaced) < on (cluster, node) group_left ()
              max by (cluster, node) (timestamp(labelgraft_gpu_share))
          )
        record: pod:labelgraft_devices:unplaced
    - interval: 2m
      name: labelgraft-gpu-means
      rules:
      - expr: avg_over_time(card:labelgraft_activity:ratio[10m]) and card:labelgraft_card:info
        record: card:labelgraft_activity:avg10m
    - interval: 4m
      name: labelgraft-mig
      rules:
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*A100.*40GB.*"})
        labels:
          eighth: 5gb
          half: 20gb
          quarter: 10gb
          slices: "7"
        record: model:labelgraft_mig_sizes:info
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*(A100.*80GB|H100
          80GB|H100 PCIe).*"})
        labels:
          eighth: 10gb
          half: 40gb
          quarter: 20gb
          slices: "7"
        record: model:labelgraft_mig_sizes:info
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*H100
          NVL"})
        labels:
          eighth: 12gb
          half: 47gb
          quarter: 24gb
          slices: "7"
        record: model:labelgraft_mig_sizes:info
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*
          H200( NVL)?"})
        labels:
          eighth: 18gb
          half: 71gb
          quarter: 35gb
          slices: "7"
        record: model:labelgraft_mig_sizes:info
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*
          B200"})
        labels:
          eighth: 23gb
          half: 90gb
          quarter: 45gb
          slices: "7"
        record: model:labelgraft_mig_sizes:info
      - expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*
          A30"})
        labels:
          half: 12gb
          quarter: 6gb
          slices: "4"
        record: model:labelgraft_mig_sizes:info
      - expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, pod, modelName) (
            (
              max_over_time(labelgraft_gpu_sm_busy{pod!="", sharing="none"}[5m])
              or on (cluster, UUID, mig_profile, namespace, pod, container)
                max_over_time(row:labelgraft_gpus:busy{pod!="", sharing="none"}[5m])
              or label_replace(max_over_time(row:labelgraft_gpus:transcoding[5m]), "engine", "video", "", "")
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue)
              row:labelgraft_gpus:measured{pod!="", sharing="none"}
          )
          and on (cluster, modelName) model:labelgraft_mig_sizes:info
          and on (cluster, namespace, pod) count by (cluster, namespace, pod) (row:labelgraft_gpus:share{pod!=""}) == 1
        record: pod:labelgraft_card_compute:ratio
      - expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, pod, modelName) (
            max_over_time(labelgraft_gpu_memory_used_bytes{pod!="", sharing="none"}[5m])
            / on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_memory_size_bytes > 0)
          )
          and pod:labelgraft_card_compute:ratio
        record: pod:labelgraft_card_memory:ratio
      - expr: |
          max_over_time(pod:labelgraft_card_compute:ratio[1d])
          * scalar(max(setting:labelgraft_threshold:value{name="mig_headroom"}))
          and pod:labelgraft_card_compute:ratio
          and pod:labelgraft_card_compute:ratio offset 30m
        record: pod:labelgraft_compute_needed:ratio1d
      - expr: |
          max_over_time(pod:labelgraft_card_memory:ratio[1d])
          * scalar(max(setting:labelgraft_threshold:value{name="mig_headroom"}))
          and pod:labelgraft_card_memory:ratio
          and pod:labelgraft_card_memory:ratio offset 30m
        record: pod:labelgraft_memory_needed:ratio1d
      - expr: |
          group by (cluster, namespace, workload, workload_kind, queue, team, user, pod, modelName, profile) (
            label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/8 and pod:labelgraft_compute_needed:ratio1d <= 1/7)
              * on (cluster, modelName) group_left (eighth) model:labelgraft_mig_sizes:info{slices="7"},
              "profile", "1g.$1", "eighth", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/4 and pod:labelgraft_compute_needed:ratio1d <= 1/7)
              * on (cluster, modelName) group_left (quarter) model:labelgraft_mig_sizes:info{slices="7"},
              "profile", "1g.$1", "quarter", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/4 and pod:labelgraft_compute_needed:ratio1d <= 2/7)
              * on (cluster, modelName) group_left (quarter) model:labelgraft_mig_sizes:info{slices="7"},
              "profile", "2g.$1", "quarter", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/2 and pod:labelgraft_compute_needed:ratio1d <= 3/7)
              * on (cluster, modelName) group_left (half) model:labelgraft_mig_sizes:info{slices="7"},
              "profile", "3g.$1", "half", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/2 and pod:labelgraft_compute_needed:ratio1d <= 4/7)
              * on (cluster, modelName) group_left (half) model:labelgraft_mig_sizes:info{slices="7"},
              "profile", "4g.$1", "half", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/4 and pod:labelgraft_compute_needed:ratio1d <= 1/4)
              * on (cluster, modelName) group_left (quarter) model:labelgraft_mig_sizes:info{slices="4"},
              "profile", "1g.$1", "quarter", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              (pod:labelgraft_memory_needed:ratio1d <= 1/2 and pod:labelgraft_compute_needed:ratio1d <= 2/4)
              * on (cluster, modelName) group_left (half) model:labelgraft_mig_sizes:info{slices="4"},
              "profile", "2g.$1", "half", "(.+)"
            )
            or on (cluster, namespace, pod) label_replace(
              pod:labelgraft_memory_needed:ratio1d
                >= scalar(max(setting:labelgraft_threshold:value{name="reserved_memory"}))
                * scalar(max(setting:labelgraft_threshold:value{name="mig_headroom"}))
              and (pod:labelgraft_compute_needed:ratio1d <= 4/7 unless pod:labelgraft_compute_needed:ratio1d{modelName=~".* A30"} > 2/4),
              "profile", "cannot tell", "", ""
            )
            or on (cluster, namespace, pod) label_replace(
              pod:labelgraft_memory_needed:ratio1d and pod:labelgraft_compute_needed:ratio1d,
              "profile", "whole card", "", ""
            )
          )
        record: pod:labelgraft_mig_advice:info
    - interval: 1m
      name: labelgraft-owners
      rules:
      - expr: sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:share{pod!="",
          sharing!="unknown"})
        record: owner:labelgraft_gpus:held
      - expr: |
          sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:idle)
          or 0 * sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:measured{pod!="", sharing!="unknown"})
        record: owner:labelgraft_gpus:idle
      - expr: sum by (cluster, team, user, node, modelName) (row:labelgraft_power_watts:sum{pod!="",
          sharing!="unknown"})
        record: owner:labelgraft_power_watts:sum
      - expr: group by (cluster, node_pool, modelName) (last_over_time(labelgraft_gpu_share[10m]))
        record: pool:labelgraft_model:info
      - expr: |
          group by (cluster, node_pool, modelName) (
            model:labelgraft_price:per_gpu_hour
            unless ignoring (cluster, node_pool, modelName, instance, job, endpoint, service, prometheus, replica, __replica__, prometheus_replica, receive_replica, rule_replica, ruler_replica, thanos_ruler_replica)
            (pool:labelgraft_model:info or vector(1))
            unless (
              model:labelgraft_price:per_gpu_hour{pod!=""} and ignoring (cluster, node_pool, modelName, instance, job, endpoint, service, prometheus, replica, __replica__, prometheus_replica, receive_replica, rule_replica, ruler_replica, thanos_ruler_replica, namespace, pod, container) vector(1)
            )
          )
          and on () pool:labelgraft_model:info
        record: model:labelgraft_price:unusable
      - expr: |
          group by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share)
          * on (cluster, node_pool, modelName) group_left () (
            max by (cluster, node_pool, modelName) (
              pool:labelgraft_model:info * on (cluster, node_pool, modelName) group_left ()
              max by (cluster, node_pool, modelName) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool!="", modelName!=""} >= 0)
            )
            or max by (cluster, node_pool, modelName) (
              label_replace(
                pool:labelgraft_model:info * on (cluster, node_pool) group_left ()
                max by (cluster, node_pool) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool!="", modelName=""} >= 0),
                "by", "cluster node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (cluster, modelName) group_left ()
                max by (cluster, modelName) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool="", modelName!=""} >= 0),
                "by", "cluster modelName", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool, modelName) group_left ()
                max by (node_pool, modelName) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool!="", modelName!=""} >= 0),
                "by", "node_pool modelName", "", ""
              )
            )
            or max by (cluster, node_pool, modelName) (
              label_replace(
                pool:labelgraft_model:info * on (cluster) group_left ()
                max by (cluster) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool="", modelName=""} >= 0),
                "by", "cluster", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool) group_left ()
                max by (node_pool) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool!="", modelName=""} >= 0),
                "by", "node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (modelName) group_left ()
                max by (modelName) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool="", modelName!=""} >= 0),
                "by", "modelName", "", ""
              )
            )
            or max by (cluster, node_pool, modelName) (
              pool:labelgraft_model:info * on () group_left ()
              max(model:labelgraft_price:per_gpu_hour{cluster="", node_pool="", modelName=""} >= 0)
            )
          )
          unless on (cluster, modelName) model:labelgraft_price:unusable
          unless on (modelName) model:labelgraft_price:unusable{cluster=""}
          unless on (cluster) model:labelgraft_price:unusable{modelName=""}
          unless on () model:labelgraft_price:unusable{cluster="", modelName=""}
        record: node:labelgraft_price:per_gpu_hour
      - expr: |
          owner:labelgraft_gpus:held
          * on (cluster, node, modelName) group_left ()
          max by (cluster, node, modelName) (node:labelgraft_price:per_gpu_hour)
        record: owner:labelgraft_cost:per_hour
      - expr: |
          (owner:labelgraft_gpus:held unless on (cluster, node, modelName) node:labelgraft_price:per_gpu_hour)
          or 0 * owner:labelgraft_gpus:held
        record: owner:labelgraft_gpus:unpriced
      - expr: |
          (
            sum by (cluster, node) (max by (cluster, node, modelName) (last_over_time(node:labelgraft_gpus:present[1h])))
            or max by (cluster, node) (last_over_time(node:labelgraft_gpus:unreported[1h]))
            or sum by (cluster, node) (
              max by (cluster, node, resource) (labelgraft_node_capacity_devices or on (cluster, node) ksm_node_gpu_capacity)
            )
          )
          and on (cluster, node) (
            node:labelgraft_unaccounted:info{reason="unreported"}
            or ksm_node_ready unless on (cluster, node) (labelgraft_node_capacity_devices or ksm_node_gpu_capacity)
          )
          unless on (cluster, node) node:labelgraft_gpus:present
        labels:
          reason: unreported
        record: node:labelgraft_gpus:unreported
      - expr: |
          group by (cluster) (ksm_node_ready)
          or group by (cluster) (labelgraft_node_capacity_devices)
          or group by (cluster) (ksm_node_gpu_capacity)
          or 0 * group by (cluster) (node:labelgraft_gpus:present)
        record: cluster:labelgraft_nodes_listed:bool
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:share{pod!="", sharing!="unknown"}
          )
        record: workload:labelgraft_gpus:held
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_power_watts:sum{pod!="", sharing!="unknown"}
          )
          unless on (cluster, namespace, workload, workload_kind)
            (row:labelgraft_gpus:share unless row:labelgraft_power_watts:sum)
        record: workload:labelgraft_power_watts:sum
      - expr: |
          sum by (cluster, namespace, pod, workload, workload_kind) (row:labelgraft_gpus:busy{pod!="", sharing!="unknown"})
          / sum by (cluster, namespace, pod, workload, workload_kind) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          unless on (cluster, namespace, pod)
            (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy{pod!="", sharing!="unknown"})
          unless on (cluster, namespace, pod) pod:labelgraft_devices:unplaced
        record: pod:labelgraft_utilisation:ratio
      - expr: |
          sum by (cluster, namespace, workload) (pod:labelgraft_utilisation:ratio{workload_kind="Deployment"})
          and on (cluster, namespace, workload) pod:labelgraft_devices:running{workload_kind="Deployment"}
          unless on (cluster, namespace, workload) (
            pod:labelgraft_devices:running{workload_kind="Deployment"}
            unless on (cluster, namespace, pod, workload) pod:labelgraft_utilisation:ratio
          )
        record: deployment:labelgraft_busy_replicas:sum
    - interval: 2m
      name: labelgraft-workload-means
      rules:
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
          )
          / sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
          )
          and workload:labelgraft_gpus:held
        record: workload:labelgraft_utilisation:ratio10m
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
          )
          / sum by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
          )
          and on (cluster, namespace, workload, workload_kind, UUID) row:labelgraft_gpus:share
        record: workload_card:labelgraft_utilisation:ratio10m
      - expr: |
          max without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
          - min without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
        record: workload:labelgraft_utilisation:spread10m
      - expr: avg_over_time(workload:labelgraft_power_watts:sum[10m]) and workload:labelgraft_gpus:held
        record: workload:labelgraft_power_watts:avg10m
    - interval: 1m
      name: labelgraft-scheduler
      rules:
      - expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, node, resource, pod) (
            labelgraft_pod_running_devices
          )
          or on (cluster, namespace, pod)
          max by (cluster, namespace, workload, workload_kind, queue, team, user, node, resource, pod) (
            ksm_gpu_requests_running
          ) > 0
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
          unless on (cluster, namespace) (
            labelgraft_namespace_over_limit{limit="rollups"}
            and on (cluster, namespace) labelgraft_pod_running_devices
          )
        record: pod:labelgraft_devices:running
      - expr: |
          (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, node, resource) (
              sum by (cluster, namespace, workload, workload_kind, queue, team, user, node, resource, job, instance) (
                labelgraft_workload_pending_devices
              )
            )
            or on (cluster, namespace, workload, workload_kind)
            max by (cluster, namespace, workload, workload_kind, queue, team, user, node, resource) (
              ksm_gpu_requests_pending
            )
            unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
            unless on (cluster, namespace) (
              labelgraft_namespace_over_limit{limit="rollups"}
              and on (cluster, namespace) labelgraft_workload_pending_devices
            )
          ) > 0
        record: workload:labelgraft_devices:pending
      - expr: |
          group by (cluster, node, modelName) (last_over_time(node:labelgraft_gpus:present[1h]))
          and on (cluster, node)
          count by (cluster, node) (
            group by (cluster, node, modelName) (last_over_time(node:labelgraft_gpus:present[1h]))
          ) == 1
        record: node:labelgraft_model:info
      - expr: |
          max by (cluster, node, node_pool, resource) (
            labelgraft_node_allocatable_devices or on (cluster, node, resource) ksm_node_gpu_allocatable
          )
          * on (cluster, node) group_left (modelName) node:labelgraft_model:info
          or on (cluster, node, resource)
          max by (cluster, node, node_pool, resource) (
            labelgraft_node_allocatable_devices or on (cluster, node, resource) ksm_node_gpu_allocatable
          )
        record: node:labelgraft_devices:allocatable
      - expr: |
          0 * node:labelgraft_devices:allocatable
          + on (cluster, node, resource) group_left ()
          sum by (cluster, node, resource) (
            pod:labelgraft_devices:running or workload:labelgraft_devices:pending{node!=""}
          )
          or 0 * node:labelgraft_devices:allocatable
        record: node:labelgraft_devices:requested
      - expr: |
          max by (cluster, node) (ksm_node_ready)
          and on (cluster, node) (labelgraft_node_capacity_devices or ksm_node_gpu_capacity or node:labelgraft_gpus:present)
        record: node:labelgraft_ready:bool
      - expr: |
          group by (cluster, node) (labelgraft_node_capacity_devices > 0 or ksm_node_gpu_capacity > 0)
          unless on (cluster, node) node:labelgraft_gpus:present
        labels:
          reason: unreported
        record: node:labelgraft_unaccounted:info
      - expr: |
          group by (cluster, node) (pod:labelgraft_devices:unplaced)
          or group by (cluster, node) (row:labelgraft_gpus:share{pod="", sharing="unknown"} > 0)
          or (
            group by (cluster, node) (pod:labelgraft_devices:running)
            and sum by (cluster, node) (node:labelgraft_gpus:allocated) == 0
            unless on (cluster, node) row:labelgraft_gpus:share{pod!="", sharing="unknown"}
          )
        labels:
          reason: no_pods
        record: node:labelgraft_unaccounted:info
      - expr: |
          min by (cluster, namespace, workload, workload_kind, queue, team, user) (
            labelgraft_job_start_timestamp_seconds{workload_kind!="CronJob"}
          )
          or on (cluster, namespace, workload, workload_kind)
          group by (cluster, namespace, workload, workload_kind, queue, team, user) (
            {__name__=~"ksm_gpu_requests_(pending|running|succeeded|failed)"} > 0
            or on (cluster, namespace, workload, workload_kind) pod:labelgraft_devices:running
          )
          * on (cluster, namespace, workload, workload_kind) group_left ()
          min by (cluster, namespace, workload, workload_kind) (ksm_job_start_time_seconds{workload!=""})
        record: workload:labelgraft_job:start_time_seconds
      - expr: |
          group by (cluster, namespace, workload, workload_kind, queue, team, user) (pod:labelgraft_devices:running)
          and on (cluster, namespace, workload, workload_kind) workload:labelgraft_job:start_time_seconds
        record: workload:labelgraft_job:running
      - expr: |
          group by (cluster, namespace, workload, queue, team, user) (
            last_over_time(workload:labelgraft_job:start_time_seconds{workload_kind="VolcanoJob"}[1h])
          )
          * on (cluster, namespace, workload) group_left ()
          label_replace(
            label_replace(
              0 * group by (cluster, job_name) (volcano_job_failed_phase_count)
              or group by (cluster, job_name) (volcano_job_completed_phase_count),
              "namespace", "$1", "job_name", "(.+)/.+"
            ),
            "workload", "$1", "job_name", "(?:.+/)?(.+)"
          )
          unless on (cluster, namespace, workload) labelgraft_job_state{workload_kind="VolcanoJob"}
        labels:
          workload_kind: VolcanoJob
        record: workload:labelgraft_job:succeeded
      - expr: |
          group by (cluster, namespace, workload, queue, team, user) (
            last_over_time(workload:labelgraft_job:start_time_seconds{workload_kind="Job"}[1h])
          )
          * on (cluster, namespace, workload) group_left ()
          label_replace(
            0 * group by (cluster, namespace, job_name) (ksm_job_failed == 1)
            or group by (cluster, namespace, job_name) (ksm_job_complete == 1),
            "workload", "$1", "job_name", "(.+)"
          )
          unless on (cluster, namespace, workload) labelgraft_job_state{workload_kind="Job"}
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="rollups"}
        labels:
          workload_kind: Job
        record: workload:labelgraft_job:succeeded
      - expr: |
          0 * group by (cluster, namespace, workload, workload_kind, queue, team, user) (
            labelgraft_job_state{state="failed", workload_kind!="CronJob"}
          )
          or group by (cluster, namespace, workload, workload_kind, queue, team, user) (
            labelgraft_job_state{state="succeeded", workload_kind!="CronJob"}
          )
          or (
            0 * group by (cluster, namespace, workload, workload_kind, queue, team, user) (ksm_gpu_requests_failed)
            or group by (cluster, namespace, workload, workload_kind, queue, team, user) (ksm_gpu_requests_succeeded)
          )
          and workload:labelgraft_job:start_time_seconds{workload_kind!~"Job|VolcanoJob"}
          unless on (cluster, namespace, workload, workload_kind)
            (pod:labelgraft_devices:running or workload:labelgraft_devices:pending or labelgraft_job_state)
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit=~"jobs|rollups"}
        record: workload:labelgraft_job:succeeded
      - expr: |
          (
            sum by (cluster, queue) (
              max by (cluster, queue, resource) (labelgraft_queue_quota_devices{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1", source!="kueue_cohort"})
            ) > 0
            or sum by (cluster, queue) (
              label_replace(
                max by (cluster, queue_name, resource) (volcano_queue_capacity_scalar_resources{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}),
                "queue", "$1", "queue_name", "(.+)"
              ) / 1000 > 0 < 1e9
            )
          )
          unless on (cluster, queue) (
            labelgraft_queue_allocated_devices{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"} > 0
            and on (cluster, queue) labelgraft_queue_quota_devices{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}
            unless on (cluster, queue, resource) labelgraft_queue_quota_devices
          )
        record: queue:labelgraft_devices:quota
      - expr: |
          sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_deserved_scalar_resources{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
          or sum by (cluster, queue) (max by (cluster, queue, resource) (labelgraft_queue_deserved_devices{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}))
        record: queue:labelgraft_devices:deserved
      - expr: |
          sum by (cluster, queue) (
            max by (cluster, queue, resource) (labelgraft_queue_allocated_devices{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1", source!="kueue_cohort"})
          )
          or sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_allocated_scalar_resources{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
        record: queue:labelgraft_devices:allocated
      - expr: |
          sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_request_scalar_resources{resource=~"nvidia.com.gpu|amd.com.gpu|amd.com.spx.nps1"}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
        record: queue:labelgraft_devices:requested
    - interval: 1m
      name: labelgraft-thresholds
      rules:
      - expr: vector(0.95)
        labels:
          name: stalled_utilisation
        record: setting:labelgraft_threshold:value
      - expr: vector(0.02)
        labels:
          name: stalled_tensor
        record: setting:labelgraft_threshold:value
      - expr: vector(0.05)
        labels:
          name: stalled_dram
        record: setting:labelgraft_threshold:value
      - expr: vector(0.4)
        labels:
          name: stalled_power_of_limit
        record: setting:labelgraft_threshold:value
      - expr: vector(0.75)
        labels:
          name: hung_cards
        record: setting:labelgraft_threshold:value
      - expr: vector(0.1)
        labels:
          name: working
        record: setting:labelgraft_threshold:value
      - expr: vector(0.8)
        labels:
          name: straggler_tensor
        record: setting:labelgraft_threshold:value
      - expr: vector(0.9)
        labels:
          name: straggler_clock
        record: setting:labelgraft_threshold:value
      - expr: vector(1.15)
        labels:
          name: mig_headroom
        record: setting:labelgraft_threshold:value
      - expr: vector(0.75)
        labels:
          name: reserved_memory
        record: setting:labelgraft_threshold:value
      - expr: vector(85)
        labels:
          name: too_hot_celsius
        record: setting:labelgraft_threshold:value
      - expr: vector(0.1)
        labels:
          name: throttled_time
        record: setting:labelgraft_threshold:value
      - expr: vector(1.05)
        labels:
          name: excess_power_of_limit
        record: setting:labelgraft_threshold:value
      - expr: vector(0.5)
        labels:
          name: resting_power_of_limit
        record: setting:labelgraft_threshold:value
      - expr: vector(100)
        labels:
          name: resting_watts
        record: setting:labelgraft_threshold:value
    - interval: 1m
      name: labelgraft-waiting
      rules:
      - expr: |
          time() - min by (cluster, namespace, workload, workload_kind, queue, team, user) (
            labelgraft_workload_waiting_since_timestamp_seconds
          )
        record: workload:labelgraft_wait_seconds:max
      - expr: |
          group by (cluster, namespace, workload, workload_kind, queue, team, user, source, reason, message) (
            labelgraft_workload_waiting_info
          )
        record: workload:labelgraft_waiting:info
      - expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, resource, devices_per_pod) (
            sum by (cluster, namespace, workload, workload_kind, queue, team, user, resource, devices_per_pod, job, instance) (
              labelgraft_workload_waiting_pods
            )
          )
        record: workload:labelgraft_pods:waiting
      - expr: sum by (cluster, resource) (max by (cluster, node, resource) (labelgraft_node_free_devices))
        record: cluster:labelgraft_devices:free
      - expr: |
          0 * workload:labelgraft_pods:waiting
          + on (cluster, resource, devices_per_pod) group_left ()
          max by (cluster, resource, devices_per_pod) (labelgraft_cluster_fitting_pods)
        record: workload:labelgraft_pods:fitting
      - expr: |
          0 * workload:labelgraft_pods:waiting
          + on (cluster, resource, devices_per_pod) group_left ()
          max by (cluster, resource, devices_per_pod) (labelgraft_cluster_stranded_devices)
        record: workload:labelgraft_devices:stranded
      - expr: |
          (
            0 * workload:labelgraft_wait_seconds:max
            - on (cluster, namespace, workload, workload_kind) group_left ()
            sum by (cluster, namespace, workload, workload_kind) (row:labelgraft_gpus:idle)
            or 0 * workload:labelgraft_wait_seconds:max
          )
          + on (cluster) group_left () (
            sum by (cluster) (row:labelgraft_gpus:idle)
            or 0 * sum by (cluster) (node:labelgraft_gpus:measured)
          )
        record: workload:labelgraft_gpus:idle_elsewhere
      - expr: |
          max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
        record: workload_job:labelgraft_job:created_time_seconds
      - expr: |
          max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_requeued_timestamp_seconds)
          or max by (cluster, namespace, job_kind, job_name, queue, team, user) (last_over_time(workload_job:labelgraft_job:requeued_time_seconds[15m]))
            > max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
        record: workload_job:labelgraft_job:requeued_time_seconds
      - expr: |
          clamp_min(
            (
              time() * group by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_state{state="waiting"})
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_start_timestamp_seconds)
            )
            - (
              max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_requeued_timestamp_seconds)
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (workload_job:labelgraft_job:requeued_time_seconds)
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
            ),
            0
          )
          unless on (cluster, namespace, job_kind, job_name) labelgraft_job_state{state=~"failed|stopped"}
        record: workload_job:labelgraft_wait_seconds:max
      - expr: max by (cluster, source, queue, resource) (labelgraft_queue_quota_devices)
        record: queue_resource:labelgraft_devices:quota
      - expr: max by (cluster, source, queue, resource) (labelgraft_queue_allocated_devices)
        record: queue_resource:labelgraft_devices:allocated
    - interval: 2m
      name: labelgraft-work
      rules:
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_sm_busy{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:measured
          )
        record: workload:labelgraft_gpus:sm_busy
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_sm_busy
          )
        record: workload:labelgraft_gpus:sm_measured
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_tensor_busy{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:measured
          )
        record: workload:labelgraft_gpus:tensor_busy
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_tensor_busy
          )
        record: workload:labelgraft_gpus:tensor_measured
      - expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_memory_used_bytes{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:share
            unless on (cluster, UUID) card:labelgraft_readings:frozen
          )
        record: workload:labelgraft_memory_used_bytes:sum
      - expr: |
          count by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:share{pod!="", sharing=~"none|vgpu"} == 1
          ) >= 2
        record: workload:labelgraft_whole_cards:count
      - expr: |
          count by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing=~"none|vgpu"} == 1
            and on (cluster, UUID, mig_profile, namespace, pod, container) (
              labelgraft_gpu_tensor_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
              or labelgraft_gpu_dram_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
            )
          )
          and workload:labelgraft_whole_cards:count
        record: workload:labelgraft_whole_cards:working
      - expr: |
          count by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:busy{pod!="", sharing=~"none|vgpu"}
              >= scalar(max(setting:labelgraft_threshold:value{name="stalled_utilisation"}))
            and on (cluster, UUID) card:labelgraft_power_of_limit:ratio
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_power_of_limit"}))
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_tensor_busy
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_tensor"}))
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_dram_busy
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_dram"}))
            unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
          )
          and workload:labelgraft_whole_cards:count
        record: workload:labelgraft_whole_cards:stalled
      - expr: |
          workload:labelgraft_whole_cards:stalled{workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService|StatefulSet|LeaderWorkerSet|PodClique"}
          >= workload:labelgraft_whole_cards:count * scalar(max(setting:labelgraft_threshold:value{name="hung_cards"}))
          and (
            last_over_time(workload:labelgraft_whole_cards:working[1h])
            or last_over_time(workload:labelgraft_whole_cards:hung[10m])
          )
        record: workload:labelgraft_whole_cards:hung
    - interval: 1m
      name: labelgraft-stragglers
      rules:
      - expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, modelName, pod, node, UUID, gpu) (
            labelgraft_gpu_tensor_busy{pod!="", sharing=~"none|vgpu", workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService"}
            and on (cluster, UUID, mig_profile, namespace, pod, container) row:labelgraft_gpus:measured == 1
          )
          / on (cluster, namespace, workload, workload_kind, modelName) group_left () (
            quantile by (cluster, namespace, workload, workload_kind, modelName) (0.5,
              max by (cluster, namespace, workload, workload_kind, modelName, UUID) (
                labelgraft_gpu_tensor_busy{pod!="", sharing=~"none|vgpu", workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService"}
                and on (cluster, UUID, mig_profile, namespace, pod, container) row:labelgraft_gpus:measured == 1
              )
            ) >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
          )
          < scalar(max(setting:labelgraft_threshold:value{name="straggler_tensor"}))
        labels:
          lags_in: tensor
        record: workload_card:labelgraft_lag:ratio
      - expr: |
          group by (cluster, namespace, workload, workload_kind, queue, team, user, modelName, pod, node, UUID, gpu) (
            row:labelgraft_gpus:busy{pod!="", sharing=~"none|vgpu", workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService"} >= 0.5
            unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
          )
          * on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_sm_clock_hertz)
          / on (cluster, namespace, workload, workload_kind, modelName) group_left ()
          quantile by (cluster, namespace, workload, workload_kind, modelName) (0.5,
            group by (cluster, namespace, workload, workload_kind, modelName, UUID) (
              row:labelgraft_gpus:busy{pod!="", sharing=~"none|vgpu", workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService"} >= 0.5
              unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
            )
            * on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_sm_clock_hertz)
          )
          < scalar(max(setting:labelgraft_threshold:value{name="straggler_clock"}))
        labels:
          lags_in: clock
        record: workload_card:labelgraft_lag:ratio
      - expr: |
          avg_over_time(workload_card:labelgraft_lag:ratio[10m])
          and count_over_time(workload_card:labelgraft_lag:ratio[10m]) >= 8
          and on (cluster, namespace, workload, workload_kind, pod, UUID) row:labelgraft_gpus:measured
        record: workload_card:labelgraft_straggler:ratio10m
