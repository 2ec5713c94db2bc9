# docs/dashboards.md lists these. Each carries what to do about it in its `runbook` annotation.
# The limits of those on cards and workloads are in thresholds.yaml.
groups:
  - name: labelgraft-gpu-alerts
    interval: 1m
    rules:
      - alert: GpuFatalXid
        expr: card:labelgraft_fatal_xid:active
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} reported the fatal XID {{ $labels.xid }}.
          runbook: >-
            Drain the node, save the kernel log's NVRM lines and the output of nvidia-bug-report.sh,
            then reset the GPU or reboot. Uncordon once `dcgmi diag -r 3` passes. This alert ends
            after an hour even if nothing was mended.
      - alert: GpuMemoryFault
        expr: card:labelgraft_memory_fault:active
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} has a memory fault ({{ $labels.reason }}).
          runbook: >-
            Read `nvidia-smi -q -d ECC,ROW_REMAPPER`, or `amd-smi metric --ecc`.
            Drain the node and reset the GPU, so that
            pending rows are remapped. After a failed remapping, have the card replaced.
      - alert: GpuUnhealthy
        expr: card:labelgraft_unhealthy:active
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is unhealthy, as its exporter judges it.
          runbook: >-
            The exporter's log names the errors that passed its limits. Drain the node, then reset the
            GPU or reboot. If the card turns unhealthy again, have it replaced.
      - alert: GpuMissing
        expr: node:labelgraft_gpus:missing
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} has lost {{ $value }} of its GPU devices."
          runbook: >-
            Compare `nvidia-smi -L` or `amd-smi list` with `lspci`, and read the device plugin's log. Drain
            and power-cycle the node if a card has left the bus. If you removed the card yourself,
            silence this for a day.
      - alert: GpuFaultHitWorkload
        expr: |
          group by ($WORKLOAD_KEY, $OWNER, node, UUID, gpu) (
            last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h])
          )
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} had a fault while {{ $labels.namespace }}/{{ $labels.workload }} held it.
          runbook: >-
            If the workload failed or hangs, the card is the likely cause. Restart it on another node
            from a checkpoint older than the fault. The Faults dashboard has the time and the reason.
      - alert: GpuExporterNamesNoPods
        expr: node:labelgraft_unaccounted:info{reason="no_pods"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The holders of some GPUs on {{ $labels.node }} cannot be told, so their use is in no bill.
          runbook: >-
            The Nodes dashboard lists the unplaced containers. Run `labelgraft explain` on one: it
            names the setting that mends it. If there is none, look for a KAI or Run:ai reservation
            pod without users, and check that Prometheus scrapes the proxy with `honor_labels: true`.
      - alert: GpuNodeUnreported
        expr: |
          node:labelgraft_unaccounted:info{reason="unreported"}
          unless on ($NODE_KEY) node:labelgraft_ready:bool == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The GPUs of {{ $labels.node }} are in no figure, because no exporter reports them.
          runbook: >-
            Check that the GPUs' exporter and the proxy both run on the node and tolerate its taints,
            and that the proxy is up on Prometheus' targets page. AMD's nodes need the chart's `amd.enabled`.

  # These read every card, and wait ten minutes or more before they fire.
  - name: labelgraft-gpu-slow-alerts
    interval: 2m
    rules:
      - alert: GpuTooHot
        expr: card:labelgraft_temperature_celsius:max >= scalar(max(setting:labelgraft_threshold:value{name="too_hot_celsius"}))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is at {{ $value }} °C.
          runbook: >-
            Check `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` or `amd-smi metric` for thermal slowdown.
            One hot card
            points to its heat sink or fan, a whole node to the airflow. Lower the power limit or
            drain the node until it is mended.
      - alert: GpuThrottledByHeat
        expr: |
          group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info)
          * on ($CARD_KEY) group_left () (
            max by ($CARD_KEY) (rate(labelgraft_card_thermal_throttle_seconds_total[10m]))
            > scalar(max(setting:labelgraft_threshold:value{name="throttled_time"}))
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Heat slows GPU {{ $labels.gpu }} of {{ $labels.node }} for {{ $value | humanizePercentage }} of the time.
          runbook: >-
            Its memory can be too hot while its core is not. Read `nvidia-smi -q -d TEMPERATURE`, and
            check the fans and the airflow. A job that spans this card runs at its pace.
      - alert: GpuPowerAbnormal
        expr: |
          max by ($NODE_KEY, UUID, gpu) (
            card:labelgraft_power_of_limit:ratio
              > scalar(max(setting:labelgraft_threshold:value{name="excess_power_of_limit"}))
            or (
              card:labelgraft_power_of_limit:ratio
                > scalar(max(setting:labelgraft_threshold:value{name="resting_power_of_limit"}))
              and card:labelgraft_power_watts:sum > scalar(max(setting:labelgraft_threshold:value{name="resting_watts"}))
              and card:labelgraft_activity:ratio < $IDLE_BELOW
              unless on ($CARD_KEY) row:labelgraft_gpus:transcoding
            )
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} draws {{ $value | humanizePercentage }} of its power limit.
          runbook: >-
            It is over its limit, or draws much while it does no work. Compare `nvidia-smi -q -d
            POWER,CLOCK` with the node's other cards, then drain the node and run `dcgmi diag -r 3`.
      - alert: GpuWorkloadHung
        expr: sum by ($WORKLOAD_KEY, $OWNER) (workload:labelgraft_whole_cards:hung)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.workload }} seems hung: {{ $value }} GPUs are fully utilised and do no work."
          runbook: >-
            See whether its log still advances. On the Jobs dashboard, a card that differs from the
            rest is the likely cause. Save a stack trace of each rank, then restart the workload.
      # Not `info`, which the Alertmanager of kube-prometheus-stack inhibits.
      - alert: GpuHeldButIdle
        expr: sum by ($WORKLOAD_KEY, $OWNER) (row:labelgraft_gpus:vacant)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.workload }} has left {{ $value | humanize }} GPUs idle for an hour."
          runbook: >-
            Ask the owner in the `user` and `team` labels to stop the workload or request less.
            If only some of its GPUs are idle, look for a hung worker on the Jobs dashboard.
      - alert: GpuBusyButUnallocated
        expr: |
          sum by ($NODE_KEY, UUID, gpu) (
            row:labelgraft_gpus:busy{$FREE} >= $IDLE_BELOW * row:labelgraft_gpus:share
            or row:labelgraft_gpus:busy{$FREE, sharing=~"mig|partitions"} >= $IDLE_BELOW * $SMALLEST_INSTANCE
          )
          unless on ($NODE_KEY) node:labelgraft_unaccounted:info
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is working, but no pod holds it.
          runbook: >-
            The Nodes dashboard lists the containers that can reach GPUs they were not given. If it
            has none, find the process with `nvidia-smi` or `amd-smi process` on the node: it may run on the host, or in
            an image that sets NVIDIA_VISIBLE_DEVICES.

  # These read the proxy's own metrics, from /-/metrics.
  - name: labelgraft-proxy-alerts
    interval: 1m
    rules:
      # The job's name is the user's choice, so a proxy is known by what it served before.
      - alert: LabelgraftDown
        expr: |
          group by (cluster, instance) (
            up == 0 and on (cluster, job, instance) last_over_time(labelgraft_build_info[6h])
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot scrape the proxy {{ $labels.instance }}.
          runbook: >-
            Read the scrape error on Prometheus' targets page, then the pod's events and log.
            If the pod runs, check network policies and the scraper's certificate or password.
      # A route with a single target has no labelgraft_upstream_up: its whole scrape fails.
      # The GPUs' exporter is not missed where the nodes are listed and none needs it: no ready node has GPUs,
      # or `discover` finds no pod and every ready node's GPUs are reported.
      - alert: LabelgraftUpstreamDown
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
              (labelgraft_upstream_up{$GPU_UPSTREAM} or labelgraft_upstream_requests_total{$GPU_UPSTREAM})
              unless on (cluster) (
                (
                  labelgraft_node_capacity_devices > 0 or ksm_node_gpu_capacity > 0 or labelgraft_node_dra_info
                  or node:labelgraft_gpus:present or node:labelgraft_gpus:unreported or labelgraft_pod_running_devices
                )
                unless on ($NODE_KEY) ksm_node_ready == 0
              )
              or labelgraft_upstream_up{$GPU_UPSTREAM, target=""}
              unless on (cluster) (
                (node:labelgraft_gpus:unreported or labelgraft_node_dra_info unless on ($NODE_KEY) node:labelgraft_gpus:present)
                unless on ($NODE_KEY) ksm_node_ready == 0
              )
            )
            and on (cluster) (ksm_node_ready or labelgraft_upstream_up{upstream="ksm"} == 1)
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The proxy {{ $labels.instance }} cannot fetch its upstream {{ $labels.upstream }}.
          runbook: >-
            The proxy's status page and log give the target and the reason. Check that the exporter
            runs, and that `url` or `discover` still points at it.
      - alert: LabelgraftOverloaded
        expr: sum by (cluster, instance, upstream) (increase(labelgraft_upstream_requests_total{result="busy"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The proxy {{ $labels.instance }} has no time for some targets of its upstream {{ $labels.upstream }}.
          runbook: >-
            Their series are missing, though they may be well. Raise the scrape timeout, mend the
            targets that hang, or run a proxy on each node.
      - alert: LabelgraftCacheStale
        expr: |
          group by (cluster, instance) (
            time() - labelgraft_apiserver_last_contact_timestamp_seconds > 300 or labelgraft_cache_synced == 0
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The proxy {{ $labels.instance }} does not hear from the API server, so new pods get no labels.
          runbook: >-
            The proxy's log names the request that fails. Check that its service account may list
            and watch that resource, and that no network policy bars the API server.
      - alert: LabelgraftJoinMisses
        expr: |
          sum by (cluster, instance, upstream) (rate(labelgraft_joins_total{result!~"joined|no_pod"}[10m]))
          / sum by (cluster, instance, upstream) (rate(labelgraft_joins_total{result!="no_pod"}[10m]))
          > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} finds no pod for {{ $value | humanizePercentage }} of the {{ $labels.upstream }} series that name one."
          runbook: >-
            The `result` label of labelgraft_joins_total gives the reason. Run `labelgraft explain`
            on one of the pods, and check that `kubernetes.node` is the exporter's node.
      - alert: LabelgraftLinesDropped
        expr: sum by (cluster, instance, upstream, reason) (increase(labelgraft_lines_dropped_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps dropping lines of {{ $labels.upstream }} ({{ $labels.reason }})."
          runbook: >-
            The proxy's log gives the cause. Save one scrape of the exporter and pass it to
            `labelgraft enrich` for the line numbers. With dcgm-exporter, look for a text field or
            a repeated one in its counters file.
      - alert: LabelgraftReloadFailed
        expr: |
          group by (cluster, instance) (
            labelgraft_config_last_reload_successful == 0
            or labelgraft_config_reload_pending == 1
            or labelgraft_config_files_refused > 0
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The proxy {{ $labels.instance }} runs on an old config, certificate or credential.
          runbook: >-
            Its status page names the file and the cause. Mend it soon: a proxy that restarts with
            a bad file does not come up.
