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
          sum by ($WORKLOAD) (
            max by ($WORKLOAD, UUID, mig_profile, pod, container) (
              labelgraft_gpu_sm_busy{$HELD}
            )
            and on ($HOLDER_KEY, $OWNER, queue) row:labelgraft_gpus:measured
          )
      - record: workload:labelgraft_gpus:sm_measured
        expr: |
          sum by ($WORKLOAD) (
            row:labelgraft_gpus:measured{$HELD}
            and on ($HOLDER_KEY) labelgraft_gpu_sm_busy
          )
      - record: workload:labelgraft_gpus:tensor_busy
        expr: |
          sum by ($WORKLOAD) (
            max by ($WORKLOAD, UUID, mig_profile, pod, container) (
              labelgraft_gpu_tensor_busy{$HELD}
            )
            and on ($HOLDER_KEY, $OWNER, queue) row:labelgraft_gpus:measured
          )
      - record: workload:labelgraft_gpus:tensor_measured
        expr: |
          sum by ($WORKLOAD) (
            row:labelgraft_gpus:measured{$HELD}
            and on ($HOLDER_KEY) labelgraft_gpu_tensor_busy
          )
      - record: workload:labelgraft_memory_used_bytes:sum
        expr: |
          sum by ($WORKLOAD) (
            max by ($WORKLOAD, UUID, mig_profile, pod, container) (
              labelgraft_gpu_memory_used_bytes{$HELD}
            )
            and on ($HOLDER_KEY, $OWNER, queue) row:labelgraft_gpus:share
            unless on ($CARD_KEY) card:labelgraft_readings:frozen
          )

      # The rest compares the whole cards of a workload that has several. Most of it is rarely there.
      - record: workload:labelgraft_whole_cards:count
        expr: |
          count by ($WORKLOAD) (
            row:labelgraft_gpus:share{$NAMED, sharing=~"none|vgpu"} == 1
          ) >= 2
      - record: workload:labelgraft_whole_cards:working
        expr: |
          count by ($WORKLOAD) (
            row:labelgraft_gpus:measured{$NAMED, sharing=~"none|vgpu"} == 1
            and on ($HOLDER_KEY) (
              labelgraft_gpu_tensor_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
              or labelgraft_gpu_dram_busy >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
            )
          )
          and workload:labelgraft_whole_cards:count
      # A rank that waits in a collective spins in a kernel: it is fully utilised, and does nothing.
      - record: workload:labelgraft_whole_cards:stalled
        expr: |
          count by ($WORKLOAD) (
            row:labelgraft_gpus:busy{$NAMED, sharing=~"none|vgpu"}
              >= scalar(max(setting:labelgraft_threshold:value{name="stalled_utilisation"}))
            and on ($CARD_KEY) card:labelgraft_power_of_limit:ratio
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_power_of_limit"}))
            and on ($HOLDER_KEY) labelgraft_gpu_tensor_busy
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_tensor"}))
            and on ($HOLDER_KEY) labelgraft_gpu_dram_busy
              < scalar(max(setting:labelgraft_threshold:value{name="stalled_dram"}))
            unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
          )
          and workload:labelgraft_whole_cards:count
      # It reads itself, so that a hang does not end when the last real work is an hour old.
      # A server's ranks spin in just this way while no request comes, so a server is never called hung.
      - record: workload:labelgraft_whole_cards:hung
        expr: |
          workload:labelgraft_whole_cards:stalled{workload_kind!~"$SERVER_KINDS"}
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
          max by ($WORKLOAD, modelName, pod, node, UUID, gpu) (
            labelgraft_gpu_tensor_busy{$NAMED, sharing=~"none|vgpu", workload_kind!~"$REPLICA_KINDS"}
            and on ($HOLDER_KEY) row:labelgraft_gpus:measured == 1
          )
          / on ($WORKLOAD_KEY, modelName) group_left () (
            quantile by ($WORKLOAD_KEY, modelName) (0.5,
              max by ($WORKLOAD_KEY, modelName, UUID) (
                labelgraft_gpu_tensor_busy{$NAMED, sharing=~"none|vgpu", workload_kind!~"$REPLICA_KINDS"}
                and on ($HOLDER_KEY) row:labelgraft_gpus:measured == 1
              )
            ) >= scalar(max(setting:labelgraft_threshold:value{name="working"}))
          )
          < scalar(max(setting:labelgraft_threshold:value{name="straggler_tensor"}))
      # A card at rest lowers its clock, so only busy cards are compared.
      - record: workload_card:labelgraft_lag:ratio
        labels: {lags_in: clock}
        expr: |
          group by ($WORKLOAD, modelName, pod, node, UUID, gpu) (
            row:labelgraft_gpus:busy{$NAMED, sharing=~"none|vgpu", workload_kind!~"$REPLICA_KINDS"} >= 0.5
            unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
          )
          * on ($CARD_KEY) group_left () max by ($CARD_KEY) (labelgraft_card_sm_clock_hertz)
          / on ($WORKLOAD_KEY, modelName) group_left ()
          quantile by ($WORKLOAD_KEY, modelName) (0.5,
            group by ($WORKLOAD_KEY, modelName, UUID) (
              row:labelgraft_gpus:busy{$NAMED, sharing=~"none|vgpu", workload_kind!~"$REPLICA_KINDS"} >= 0.5
              unless row:labelgraft_gpus:share{sharing="vgpu"} < 1
            )
            * on ($CARD_KEY) group_left () max by ($CARD_KEY) (labelgraft_card_sm_clock_hertz)
          )
          < scalar(max(setting:labelgraft_threshold:value{name="straggler_clock"}))
      # Cards are read at different moments of a training step, so one lagging minute means nothing.
      - record: workload_card:labelgraft_straggler:ratio10m
        expr: |
          avg_over_time(workload_card:labelgraft_lag:ratio[10m])
          and count_over_time(workload_card:labelgraft_lag:ratio[10m]) >= 8
          and on ($WORKLOAD_KEY, pod, UUID) row:labelgraft_gpus:measured
