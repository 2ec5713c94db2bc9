# Written by deploy/views/rule-files from deploy/views/rules.
# The smallest MIG profile that would do for a pod that holds one whole card.
groups:
  - name: labelgraft-mig
    interval: 4m
    rules:
      # The models that have MIG: their compute slices, and what their profiles call each part of the memory.
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "7", eighth: 5gb, quarter: 10gb, half: 20gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*A100.*40GB.*"})
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "7", eighth: 10gb, quarter: 20gb, half: 40gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*(A100.*80GB|H100 80GB|H100 PCIe).*"})
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "7", eighth: 12gb, quarter: 24gb, half: 47gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".*H100 NVL"})
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "7", eighth: 18gb, quarter: 35gb, half: 71gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".* H200( NVL)?"})
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "7", eighth: 23gb, quarter: 45gb, half: 90gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".* B200"})
      - record: model:labelgraft_mig_sizes:info
        labels: {slices: "4", quarter: 6gb, half: 12gb}
        expr: group by (cluster, modelName) (node:labelgraft_gpus:present{modelName=~".* A30"})

      # The peaks since the last evaluation, with a minute to spare for a scrape that was under way.
      # SM activity is the part of the card's cores in use. Without it, utilisation is an upper bound.
      - record: pod:labelgraft_card_compute:ratio
        expr: |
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
      - record: pod:labelgraft_card_memory:ratio
        expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, pod, modelName) (
            max_over_time(labelgraft_gpu_memory_used_bytes{pod!="", sharing="none"}[5m])
            / on (cluster, UUID) group_left () max by (cluster, UUID) (labelgraft_card_memory_size_bytes > 0)
          )
          and pod:labelgraft_card_compute:ratio

      # The last day's peaks with headroom. A pod that is still starting has none yet.
      - record: pod:labelgraft_compute_needed:ratio1d
        expr: |
          max_over_time(pod:labelgraft_card_compute:ratio[1d])
          * scalar(max(setting:labelgraft_threshold:value{name="mig_headroom"}))
          and pod:labelgraft_card_compute:ratio
          and pod:labelgraft_card_compute:ratio offset 30m
      - record: pod:labelgraft_memory_needed:ratio1d
        expr: |
          max_over_time(pod:labelgraft_card_memory:ratio[1d])
          * scalar(max(setting:labelgraft_threshold:value{name="mig_headroom"}))
          and pod:labelgraft_card_memory:ratio
          and pod:labelgraft_card_memory:ratio offset 30m

      # The first clause that fits a pod counts, so they go from the smallest profile up.
      - record: pod:labelgraft_mig_advice:info
        expr: |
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
