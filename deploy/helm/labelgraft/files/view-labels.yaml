# Written by deploy/render from deploy/views/rules.
# The chart puts `views.labels` after these labels in a rollup's `by`.
owner: [team, user]
# The expressions of files/rules that carry them, with $VIEW_LABELS in their place.
rules:
  - expr: |
      group by (cluster, namespace, workload, workload_kind, team, user, $VIEW_LABELS, node, UUID, gpu) (
        last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[1h])
      )
  - expr: sum by (cluster, namespace, workload, workload_kind, team, user, $VIEW_LABELS) (workload:labelgraft_whole_cards:hung)
  - expr: sum by (cluster, namespace, workload, workload_kind, team, user, $VIEW_LABELS) (row:labelgraft_gpus:vacant)
  - expr: |
      time() * group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, UUID, gpu, reason, xid) (
        group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, UUID, gpu) (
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
  - expr: |
      max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_gpu_share
        unless
        timestamp(labelgraft_gpu_share) < on (cluster, UUID) group_left ()
          max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
      )
  - expr: |
      max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_gpu_busy
        and
        timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
          max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
      )
      unless on (cluster, UUID) card:labelgraft_readings:frozen
  - expr: |
      max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_gpu_power_watts
        and
        timestamp(labelgraft_gpu_power_watts) == on (cluster, UUID) group_left ()
          max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
      )
      unless on (cluster, UUID) card:labelgraft_readings:frozen
  - expr: |
      max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_gpu_share
        and
        timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
          max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
      )
      unless on (cluster, UUID) card:labelgraft_readings:frozen
  - expr: |
      max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user, $VIEW_LABELS) (labelgraft_gpu_video_busy > 0)
      >= 0.05 * row:labelgraft_gpus:measured
  - expr: |
      max by (cluster, node, node_pool, resource, namespace, pod,
              container, team, user, $VIEW_LABELS, workload, workload_kind, queue) (
        labelgraft_gpu_unplaced
        unless
        timestamp(labelgraft_gpu_unplaced) < on (cluster, node) group_left ()
          max by (cluster, node) (timestamp(labelgraft_gpu_share))
      )
  - expr: |
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, pod, modelName) (
        (
          max_over_time(labelgraft_gpu_sm_busy{pod!="", sharing="none"}[5m])
          or on (cluster, UUID, mig_profile, namespace, pod, container)
            max_over_time(row:labelgraft_gpus:busy{pod!="", sharing="none"}[5m])
          or label_replace(max_over_time(row:labelgraft_gpus:transcoding[5m]), "engine", "video", "", "")
        )
        and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, $VIEW_LABELS, queue)
          row:labelgraft_gpus:measured{pod!="", sharing="none"}
      )
      and on (cluster, modelName) model:labelgraft_mig_sizes:info
      and on (cluster, namespace, pod) count by (cluster, namespace, pod) (row:labelgraft_gpus:share{pod!=""}) == 1
  - expr: |
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, pod, modelName) (
        max_over_time(labelgraft_gpu_memory_used_bytes{pod!="", sharing="none"}[5m])
        / on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_memory_size_bytes > 0)
      )
      and pod:labelgraft_card_compute:ratio
  - expr: |
      group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, pod, modelName, profile) (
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
  - expr: sum by (cluster, team, user, $VIEW_LABELS, node, modelName) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
  - expr: |
      sum by (cluster, team, user, $VIEW_LABELS, node, modelName) (row:labelgraft_gpus:idle)
      or 0 * sum by (cluster, team, user, $VIEW_LABELS, node, modelName) (row:labelgraft_gpus:measured{pod!="", sharing!="unknown"})
  - expr: sum by (cluster, team, user, $VIEW_LABELS, node, modelName) (row:labelgraft_power_watts:sum{pod!="", sharing!="unknown"})
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_gpus:share{pod!="", sharing!="unknown"}
      )
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_power_watts:sum{pod!="", sharing!="unknown"}
      )
      unless on (cluster, namespace, workload, workload_kind)
        (row:labelgraft_gpus:share unless row:labelgraft_power_watts:sum)
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
      )
      / sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
      )
      and workload:labelgraft_gpus:held
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, UUID, gpu) (
        sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
      )
      / sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, UUID, gpu) (
        sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
      )
      and on (cluster, namespace, workload, workload_kind, UUID) row:labelgraft_gpus:share
  - expr: |
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, resource, pod) (
        labelgraft_pod_running_devices
      )
      or on (cluster, namespace, pod)
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, resource, pod) (
        ksm_gpu_requests_running
      ) > 0
      unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
      unless on (cluster, namespace) (
        labelgraft_namespace_over_limit{limit="rollups"}
        and on (cluster, namespace) labelgraft_pod_running_devices
      )
  - expr: |
      (
        max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, resource) (
          sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, resource, job, instance) (
            labelgraft_workload_pending_devices
          )
        )
        or on (cluster, namespace, workload, workload_kind)
        max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, node, resource) (
          ksm_gpu_requests_pending
        )
        unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
        unless on (cluster, namespace) (
          labelgraft_namespace_over_limit{limit="rollups"}
          and on (cluster, namespace) labelgraft_workload_pending_devices
        )
      ) > 0
  - expr: |
      min by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_job_start_timestamp_seconds{workload_kind!="CronJob"}
      )
      or on (cluster, namespace, workload, workload_kind)
      group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        {__name__=~"ksm_gpu_requests_(pending|running|succeeded|failed)"} > 0
        or on (cluster, namespace, workload, workload_kind) pod:labelgraft_devices:running
      )
      * on (cluster, namespace, workload, workload_kind) group_left ()
      min by (cluster, namespace, workload, workload_kind) (ksm_job_start_time_seconds{workload!=""})
  - expr: |
      group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (pod:labelgraft_devices:running)
      and on (cluster, namespace, workload, workload_kind) workload:labelgraft_job:start_time_seconds
  - expr: |
      group by (cluster, namespace, workload, queue, team, user, $VIEW_LABELS) (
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
  - expr: |
      group by (cluster, namespace, workload, queue, team, user, $VIEW_LABELS) (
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
  - expr: |
      0 * group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_job_state{state="failed", workload_kind!="CronJob"}
      )
      or group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_job_state{state="succeeded", workload_kind!="CronJob"}
      )
      or (
        0 * group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (ksm_gpu_requests_failed)
        or group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (ksm_gpu_requests_succeeded)
      )
      and workload:labelgraft_job:start_time_seconds{workload_kind!~"Job|VolcanoJob"}
      unless on (cluster, namespace, workload, workload_kind)
        (pod:labelgraft_devices:running or workload:labelgraft_devices:pending or labelgraft_job_state)
      unless on (cluster, namespace) labelgraft_namespace_over_limit{limit=~"jobs|rollups"}
  - expr: |
      time() - min by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        labelgraft_workload_waiting_since_timestamp_seconds
      )
  - expr: |
      group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, source, reason, message) (
        labelgraft_workload_waiting_info
      )
  - expr: |
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, resource, devices_per_pod) (
        sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, resource, devices_per_pod, job, instance) (
          labelgraft_workload_waiting_pods
        )
      )
  - expr: |
      max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_created_timestamp_seconds)
  - expr: |
      max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_requeued_timestamp_seconds)
      or max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (last_over_time(workload_job:labelgraft_job:requeued_time_seconds[15m]))
        > max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_created_timestamp_seconds)
  - expr: |
      clamp_min(
        (
          time() * group by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_state{state="waiting"})
          or max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_start_timestamp_seconds)
        )
        - (
          max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_requeued_timestamp_seconds)
          or max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (workload_job:labelgraft_job:requeued_time_seconds)
          or max by (cluster, namespace, job_kind, job_name, queue, team, user, $VIEW_LABELS) (labelgraft_job_created_timestamp_seconds)
        ),
        0
      )
      unless on (cluster, namespace, job_kind, job_name) labelgraft_job_state{state=~"failed|stopped"}
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, UUID, mig_profile, pod, container) (
          labelgraft_gpu_sm_busy{pod!="", sharing!="unknown"}
        )
        and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, $VIEW_LABELS, queue) row:labelgraft_gpus:measured
      )
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
        and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_sm_busy
      )
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, UUID, mig_profile, pod, container) (
          labelgraft_gpu_tensor_busy{pod!="", sharing!="unknown"}
        )
        and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, $VIEW_LABELS, queue) row:labelgraft_gpus:measured
      )
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
        and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_tensor_busy
      )
  - expr: |
      sum by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, UUID, mig_profile, pod, container) (
          labelgraft_gpu_memory_used_bytes{pod!="", sharing!="unknown"}
        )
        and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, $VIEW_LABELS, queue) row:labelgraft_gpus:share
        unless on (cluster, UUID) card:labelgraft_readings:frozen
      )
  - expr: |
      count by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_gpus:share{pod!="", sharing=~"none|vgpu"} == 1
      ) >= 2
  - expr: |
      count by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
        row:labelgraft_gpus:measured{pod!="", sharing=~"none|vgpu"} == 1
        and on (cluster, UUID, mig_profile, namespace, pod, container) (
          labelgraft_gpu_tensor_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
          or labelgraft_gpu_dram_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
        )
      )
      and workload:labelgraft_whole_cards:count
  - expr: |
      count by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS) (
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
  - expr: |
      max by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, modelName, pod, node, UUID, gpu) (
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
  - expr: |
      group by (cluster, namespace, workload, workload_kind, queue, team, user, $VIEW_LABELS, modelName, pod, node, UUID, gpu) (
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
