# Written by deploy/views/rule-files from deploy/views/rules.
# The ledger's rows, summed to cards, nodes and clusters. docs/figures.md defines each figure.
# Hours are counted in samples, so a group of these files that runs each minute must go on doing so.
# The slower groups have only figures that no one sums to hours.
# Mimir takes at most 20 rules in a group.
groups:
  # The rows, and the series that are added up or divided by each other. One group gives them all one timestamp.
  - name: labelgraft-gpus
    interval: 1m
    rules:
      # A card at rest still draws power, so a still energy counter means that all its readings are old.
      # A card without an energy meter can report a constant 0.
      - record: card:labelgraft_readings:frozen
        expr: |
          group by (cluster, UUID) (
            max by (cluster, UUID) (labelgraft_card_energy_joules_total > 0)
            == max by (cluster, UUID) (labelgraft_card_energy_joules_total offset 10m)
          )

      # Rows. Only a card's newest scrape counts: during a rollout, or after Prometheus restarts,
      # an older one can still name the card's last holder. `max by` drops the target's labels.
      - record: row:labelgraft_gpus:share
        expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_share
            unless
            timestamp(labelgraft_gpu_share) < on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
      - record: row:labelgraft_gpus:busy
        expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_busy
            and
            timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
      - record: row:labelgraft_power_watts:sum
        expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_power_watts
            and
            timestamp(labelgraft_gpu_power_watts) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
      # The divisor of every utilisation: a GPU without a reading must not count as an idle one.
      # Not built on the rules above, because vmalert gives a rule their last minute's results, and
      # the two sides of a ratio must be of the same minute.
      - record: row:labelgraft_gpus:measured
        expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (
            labelgraft_gpu_share
            and
            timestamp(labelgraft_gpu_busy) == on (cluster, UUID) group_left ()
              max by (cluster, UUID) (timestamp(labelgraft_gpu_share))
          )
          unless on (cluster, UUID) card:labelgraft_readings:frozen
      # Only the rows whose encoder or decoder is at 0.05 of their share or more, which are few.
      - record: row:labelgraft_gpus:transcoding
        expr: |
          max by (cluster, node, node_pool, UUID, gpu, modelName, sharing, mig_profile, namespace, pod, container, workload, workload_kind, queue, team, user) (labelgraft_gpu_video_busy > 0)
          >= 0.05 * row:labelgraft_gpus:measured
      - record: row:labelgraft_gpus:idle
        expr: |
          row:labelgraft_gpus:share{pod!="", sharing!="unknown"} and row:labelgraft_gpus:busy < 0.05 * row:labelgraft_gpus:share
          unless row:labelgraft_gpus:transcoding
      # The peak comes from the scraped series, to catch a burst between two evaluations.
      - record: row:labelgraft_gpus:vacant
        expr: |
          row:labelgraft_gpus:idle
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            max by (cluster, UUID, mig_profile, namespace, pod, container) (max_over_time(labelgraft_gpu_busy{pod!=""}[30m]))
            < 0.05 * max by (cluster, UUID, mig_profile, namespace, pod, container) (row:labelgraft_gpus:idle)
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            last_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[5m] offset 30m)
          and on (cluster, UUID, mig_profile, namespace, pod, container)
            sum by (cluster, UUID, mig_profile, namespace, pod, container) (count_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[30m])) >= 27
          unless on (cluster, UUID, mig_profile, namespace, pod, container) last_over_time(row:labelgraft_gpus:transcoding[30m])

      # Nodes. `or ... 0 * ...` writes a zero only where the node is known to have none. It names the
      # labels to match, because OpenShift can add `namespace` to each recorded series, and a sum drops it.
      # Counted from the rows, so that under vmalert it is of the same minute as its three parts:
      # allocated, free and unknown.
      - record: node:labelgraft_gpus:present
        expr: |
          count by (cluster, node, node_pool, modelName) (
            group by (cluster, node, node_pool, modelName, UUID) (row:labelgraft_gpus:share)
          )
      - record: node:labelgraft_gpus:allocated
        expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:free
        expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod="", sharing!="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:unknown
        expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{sharing="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:busy
        expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:busy)
      - record: node:labelgraft_gpus:measured
        expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured)
      - record: node:labelgraft_allocated_gpus:busy
        expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:busy{pod!="", sharing!="unknown"})
      - record: node:labelgraft_allocated_gpus:measured
        expr: sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured{pod!="", sharing!="unknown"})
      # Taken from its divisor, or under vmalert it would outlast it, and vacancy would pass 100%.
      - record: node:labelgraft_allocated_gpus:vacant
        expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:measured and row:labelgraft_gpus:vacant)
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_allocated_gpus:measured

      # Clusters: always a ratio of sums, never a mean of ratios.
      - record: cluster:labelgraft_fleet_utilisation:ratio
        expr: sum by (cluster) (node:labelgraft_gpus:busy) / sum by (cluster) (node:labelgraft_gpus:measured)
      - record: cluster:labelgraft_allocated_utilisation:ratio
        expr: |
          sum by (cluster) (node:labelgraft_allocated_gpus:busy)
          / sum by (cluster) (node:labelgraft_allocated_gpus:measured)
      # Without a held GPU it is 0 only if none is unknown either, since a pod may hold those.
      - record: cluster:labelgraft_vacancy:ratio
        expr: |
          sum by (cluster) (node:labelgraft_allocated_gpus:vacant)
          / sum by (cluster) (node:labelgraft_allocated_gpus:measured)
          or sum by (cluster) (node:labelgraft_gpus:allocated) + sum by (cluster) (node:labelgraft_gpus:unknown) == 0

  # This group runs at another moment than the one above, and can find that one halfway through its rules.
  # So no sum or ratio here combines two of that group's series.
  - name: labelgraft-cards
    interval: 1m
    rules:
      - record: card:labelgraft_card:info
        expr: group by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_gpus:share)
      - record: card:labelgraft_activity:ratio
        expr: |
          sum by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_gpus:busy)
          unless on (cluster, UUID) (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy)
      - record: card:labelgraft_power_watts:sum
        expr: sum by (cluster, node, node_pool, UUID, gpu, modelName) (row:labelgraft_power_watts:sum)
      # Two proxies can serve one card, hence `max`.
      - record: card:labelgraft_power_of_limit:ratio
        expr: |
          card:labelgraft_power_watts:sum
          / on (cluster, UUID) group_left ()
          max by (cluster, UUID) (labelgraft_card_power_limit_watts > 0)
      - record: card:labelgraft_temperature_celsius:max
        expr: |
          card:labelgraft_card:info
          * on (cluster, UUID) group_left ()
          max by (cluster, UUID) (labelgraft_card_temperature_celsius)
          unless on (cluster, UUID) card:labelgraft_readings:frozen
      # The first that fits names the holder: the pod of an unshared card, a count of several pods, one pod,
      # "unknown" or "free". Any `unknown` row of the card, with a pod or without, adds a suffix to a count or a pod.
      - record: card:labelgraft_holder:info
        expr: |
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

      # Each node's cards.
      - record: node:labelgraft_cards:free
        expr: |
          count by (cluster, node, node_pool, modelName) (card:labelgraft_holder:info{holder="free"})
          or 0 * count by (cluster, node, node_pool, modelName) (card:labelgraft_holder:info)
      - record: node:labelgraft_cards:busy
        expr: sum by (cluster, node, node_pool, modelName) (card:labelgraft_activity:ratio >= bool 0.05)
      - record: node:labelgraft_cards:unmeasured
        expr: |
          count by (cluster, node, node_pool, modelName) (
            card:labelgraft_card:info unless (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
          )
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_cards:free

      # The part of the unknown GPUs that names a pod.
      - record: node:labelgraft_gpus:unbilled
        expr: |
          sum by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share{pod!="", sharing="unknown"})
          or on (cluster, node, node_pool, modelName) 0 * node:labelgraft_gpus:present
      # Both sides come from one series, and so from one minute.
      - record: cluster:labelgraft_allocation:ratio
        expr: |
          sum by (cluster) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          / count by (cluster) (group by (cluster, UUID) (row:labelgraft_gpus:share))
          or 0 * group by (cluster) (node:labelgraft_cards:free)

      # What containers were granted and no row shows. As with rows, only the newest scrape counts.
      - record: pod:labelgraft_devices:unplaced
        expr: |
          max by (cluster, node, node_pool, resource, namespace, pod,
                  container, team, user, workload, workload_kind, queue) (
            labelgraft_gpu_unplaced
            unless
            timestamp(labelgraft_gpu_unplaced) < on (cluster, node) group_left ()
              max by (cluster, node) (timestamp(labelgraft_gpu_share))
          )

  - name: labelgraft-gpu-means
    interval: 2m
    rules:
      - record: card:labelgraft_activity:avg10m
        expr: avg_over_time(card:labelgraft_activity:ratio[10m]) and card:labelgraft_card:info
