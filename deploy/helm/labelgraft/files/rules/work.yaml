# Written by deploy/views/rule-files from deploy/views/rules.
# What workloads really do with their cards. Utilisation says only that some kernel ran.
#
# These read the scraped gauges, so that no further series is recorded for every row. `max by` counts
# two proxies once, and the match with a recorded row drops past holders and frozen cards.
groups:
  - name: labelgraft-work
    interval: 2m
    rules:
      # Each activity has its own divisor, because an exporter can collect one and not the other.
      - record: workload:labelgraft_gpus:sm_busy
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_sm_busy{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:measured
          )
      - record: workload:labelgraft_gpus:sm_measured
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_sm_busy
          )
      - record: workload:labelgraft_gpus:tensor_busy
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_tensor_busy{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:measured
          )
      - record: workload:labelgraft_gpus:tensor_measured
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}
            and on (cluster, UUID, mig_profile, namespace, pod, container) labelgraft_gpu_tensor_busy
          )
      - record: workload:labelgraft_memory_used_bytes:sum
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            max by (cluster, namespace, workload, workload_kind, queue, team, user, UUID, mig_profile, pod, container) (
              labelgraft_gpu_memory_used_bytes{pod!="", sharing!="unknown"}
            )
            and on (cluster, UUID, mig_profile, namespace, pod, container, team, user, queue) row:labelgraft_gpus:share
            unless on (cluster, UUID) card:labelgraft_readings:frozen
          )

      # The rest compares the whole cards of a workload that has several. Most of it is rarely there.
      - record: workload:labelgraft_whole_cards:count
        expr: |
          count by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:share{pod!="", sharing=~"none|vgpu"} == 1
          ) >= 2
      - record: workload:labelgraft_whole_cards:working
        expr: |
          count by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:measured{pod!="", sharing=~"none|vgpu"} == 1
            and on (cluster, UUID, mig_profile, namespace, pod, container) (
              labelgraft_gpu_tensor_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
              or labelgraft_gpu_dram_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
            )
          )
          and workload:labelgraft_whole_cards:count
      # A rank that waits in a collective spins in a kernel: it is fully utilised, and does nothing.
      - record: workload:labelgraft_whole_cards:stalled
        expr: |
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
      # It reads itself, so that a hang does not end when the last real work is an hour old.
      # A server's ranks spin in just this way while no request comes, so a server is never called hung.
      - record: workload:labelgraft_whole_cards:hung
        expr: |
          workload:labelgraft_whole_cards:stalled{workload_kind!~"Deployment|ReplicaSet|Rollout|DaemonSet|InferenceService|KnativeService|RayService|StatefulSet|LeaderWorkerSet|PodClique"}
          >= workload:labelgraft_whole_cards:count * scalar(max(setting:labelgraft_threshold:value{name="hung_cards"}))
          and (
            last_over_time(workload:labelgraft_whole_cards:working[1h])
            or last_over_time(workload:labelgraft_whole_cards:hung[10m])
          )

  - name: labelgraft-stragglers
    interval: 1m
    rules:
      # A card's reading over the median of its workload's cards of that model, where it lags now.
      # The replicas of a server do not wait for each other, so they are not compared.
      - record: workload_card:labelgraft_lag:ratio
        labels: {lags_in: tensor}
        expr: |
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
      # A card at rest lowers its clock, so only busy cards are compared.
      - record: workload_card:labelgraft_lag:ratio
        labels: {lags_in: clock}
        expr: |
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
      # Cards are read at different moments of a training step, so one lagging minute means nothing.
      - record: workload_card:labelgraft_straggler:ratio10m
        expr: |
          avg_over_time(workload_card:labelgraft_lag:ratio[10m])
          and count_over_time(workload_card:labelgraft_lag:ratio[10m]) >= 8
          and on (cluster, namespace, workload, workload_kind, pod, UUID) row:labelgraft_gpus:measured
