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
          group by ($CARD_KEY) (
            max by ($CARD_KEY) (labelgraft_card_energy_joules_total > 0)
            == max by ($CARD_KEY) (labelgraft_card_energy_joules_total offset ${FROZEN_MINUTES}m)
          )

      # Rows. Only a card's newest scrape counts: during a rollout, or after Prometheus restarts,
      # an older one can still name the card's last holder. `max by` drops the target's labels.
      - record: row:labelgraft_gpus:share
        expr: |
          max by ($ROW) (
            labelgraft_gpu_share
            unless
            timestamp(labelgraft_gpu_share) < on ($CARD_KEY) group_left ()
              max by ($CARD_KEY) (timestamp(labelgraft_gpu_share))
          )
      - record: row:labelgraft_gpus:busy
        expr: |
          max by ($ROW) (
            labelgraft_gpu_busy
            and
            timestamp(labelgraft_gpu_busy) == on ($CARD_KEY) group_left ()
              max by ($CARD_KEY) (timestamp(labelgraft_gpu_share))
          )
          unless on ($CARD_KEY) card:labelgraft_readings:frozen
      - record: row:labelgraft_power_watts:sum
        expr: |
          max by ($ROW) (
            labelgraft_gpu_power_watts
            and
            timestamp(labelgraft_gpu_power_watts) == on ($CARD_KEY) group_left ()
              max by ($CARD_KEY) (timestamp(labelgraft_gpu_share))
          )
          unless on ($CARD_KEY) card:labelgraft_readings:frozen
      # The divisor of every utilisation: a GPU without a reading must not count as an idle one.
      # Not built on the rules above, because vmalert gives a rule their last minute's results, and
      # the two sides of a ratio must be of the same minute.
      - record: row:labelgraft_gpus:measured
        expr: |
          max by ($ROW) (
            labelgraft_gpu_share
            and
            timestamp(labelgraft_gpu_busy) == on ($CARD_KEY) group_left ()
              max by ($CARD_KEY) (timestamp(labelgraft_gpu_share))
          )
          unless on ($CARD_KEY) card:labelgraft_readings:frozen
      # Only the rows whose encoder or decoder is at $IDLE_BELOW of their share or more, which are few.
      - record: row:labelgraft_gpus:transcoding
        expr: |
          max by ($ROW) (labelgraft_gpu_video_busy > 0)
          >= $IDLE_BELOW * row:labelgraft_gpus:measured
      - record: row:labelgraft_gpus:idle
        expr: |
          row:labelgraft_gpus:share{$HELD} and row:labelgraft_gpus:busy < $IDLE_BELOW * row:labelgraft_gpus:share
          unless row:labelgraft_gpus:transcoding
      # The peak comes from the scraped series, to catch a burst between two evaluations.
      - record: row:labelgraft_gpus:vacant
        expr: |
          row:labelgraft_gpus:idle
          and on ($HOLDER_KEY)
            max by ($HOLDER_KEY) (max_over_time(labelgraft_gpu_busy{$NAMED}[30m]))
            < $IDLE_BELOW * max by ($HOLDER_KEY) (row:labelgraft_gpus:idle)
          and on ($HOLDER_KEY)
            last_over_time(row:labelgraft_gpus:busy{$HELD}[5m] offset 30m)
          and on ($HOLDER_KEY)
            sum by ($HOLDER_KEY) (count_over_time(row:labelgraft_gpus:busy{$HELD}[30m])) >= 27
          unless on ($HOLDER_KEY) last_over_time(row:labelgraft_gpus:transcoding[30m])

      # Nodes. `or ... 0 * ...` writes a zero only where the node is known to have none. It names the
      # labels to match, because OpenShift can add `namespace` to each recorded series, and a sum drops it.
      # Counted from the rows, so that under vmalert it is of the same minute as its three parts:
      # allocated, free and unknown.
      - record: node:labelgraft_gpus:present
        expr: |
          count by ($NODE) (
            group by ($NODE, UUID) (row:labelgraft_gpus:share)
          )
      - record: node:labelgraft_gpus:allocated
        expr: |
          sum by ($NODE) (row:labelgraft_gpus:share{$HELD})
          or on ($NODE) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:free
        expr: |
          sum by ($NODE) (row:labelgraft_gpus:share{$FREE})
          or on ($NODE) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:unknown
        expr: |
          sum by ($NODE) (row:labelgraft_gpus:share{$UNKNOWN})
          or on ($NODE) 0 * node:labelgraft_gpus:present
      - record: node:labelgraft_gpus:busy
        expr: sum by ($NODE) (row:labelgraft_gpus:busy)
      - record: node:labelgraft_gpus:measured
        expr: sum by ($NODE) (row:labelgraft_gpus:measured)
      - record: node:labelgraft_allocated_gpus:busy
        expr: sum by ($NODE) (row:labelgraft_gpus:busy{$HELD})
      - record: node:labelgraft_allocated_gpus:measured
        expr: sum by ($NODE) (row:labelgraft_gpus:measured{$HELD})
      # Taken from its divisor, or under vmalert it would outlast it, and vacancy would pass 100%.
      - record: node:labelgraft_allocated_gpus:vacant
        expr: |
          sum by ($NODE) (row:labelgraft_gpus:measured and row:labelgraft_gpus:vacant)
          or on ($NODE) 0 * node:labelgraft_allocated_gpus:measured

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
        expr: group by ($CARD) (row:labelgraft_gpus:share)
      - record: card:labelgraft_activity:ratio
        expr: |
          sum by ($CARD) (row:labelgraft_gpus:busy)
          unless on ($CARD_KEY) (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy)
      - record: card:labelgraft_power_watts:sum
        expr: sum by ($CARD) (row:labelgraft_power_watts:sum)
      # Two proxies can serve one card, hence `max`.
      - record: card:labelgraft_power_of_limit:ratio
        expr: |
          card:labelgraft_power_watts:sum
          / on ($CARD_KEY) group_left ()
          max by ($CARD_KEY) (labelgraft_card_power_limit_watts > 0)
      - record: card:labelgraft_temperature_celsius:max
        expr: |
          card:labelgraft_card:info
          * on ($CARD_KEY) group_left ()
          max by ($CARD_KEY) (labelgraft_card_temperature_celsius)
          unless on ($CARD_KEY) card:labelgraft_readings:frozen
      # The first that fits names the holder: the pod of an unshared card, a count of several pods, one pod,
      # "unknown" or "free". Any `unknown` row of the card, with a pod or without, adds a suffix to a count or a pod.
      - record: card:labelgraft_holder:info
        expr: |
          group by ($CARD, holder) (
            label_join(row:labelgraft_gpus:share{$NAMED, sharing="none"}, "holder", "/", "namespace", "pod")
            or on ($CARD_KEY)
            label_join(
              (
                label_replace(
                  count_values by ($CARD) ("pods",
                    count by ($CARD) (
                      group by ($CARD, namespace, pod) (row:labelgraft_gpus:share{$NAMED, sharing!="none"})
                    ) > 1
                  ),
                  "known", "$1 pods", "pods", "(.+)"
                )
                or on ($CARD_KEY)
                label_join(row:labelgraft_gpus:share{$NAMED, sharing!="none"}, "known", "/", "namespace", "pod")
              )
              * on ($CARD_KEY) group_left (suffix) (
                label_replace(
                  group by ($CARD_KEY) (row:labelgraft_gpus:share{$UNKNOWN}),
                  "suffix", " and maybe others", "", ""
                )
                or on ($CARD_KEY)
                group by ($CARD_KEY) (row:labelgraft_gpus:share{sharing!="none"})
              ),
              "holder", "", "known", "suffix"
            )
            or on ($CARD_KEY)
            label_replace(row:labelgraft_gpus:share{$UNKNOWN}, "holder", "unknown", "", "")
            or on ($CARD_KEY)
            label_replace(row:labelgraft_gpus:share{$FREE}, "holder", "free", "", "")
          )

      # Each node's cards.
      - record: node:labelgraft_cards:free
        expr: |
          count by ($NODE) (card:labelgraft_holder:info{holder="free"})
          or 0 * count by ($NODE) (card:labelgraft_holder:info)
      - record: node:labelgraft_cards:busy
        expr: sum by ($NODE) (card:labelgraft_activity:ratio >= bool $IDLE_BELOW)
      - record: node:labelgraft_cards:unmeasured
        expr: |
          count by ($NODE) (
            card:labelgraft_card:info unless (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
          )
          or on ($NODE) 0 * node:labelgraft_cards:free

      # The part of the unknown GPUs that names a pod.
      - record: node:labelgraft_gpus:unbilled
        expr: |
          sum by ($NODE) (row:labelgraft_gpus:share{$NAMED, $UNKNOWN})
          or on ($NODE) 0 * node:labelgraft_gpus:present
      # Both sides come from one series, and so from one minute.
      - record: cluster:labelgraft_allocation:ratio
        expr: |
          sum by (cluster) (row:labelgraft_gpus:share{$HELD})
          / count by (cluster) (group by ($CARD_KEY) (row:labelgraft_gpus:share))
          or 0 * group by (cluster) (node:labelgraft_cards:free)

      # What containers were granted and no row shows. As with rows, only the newest scrape counts.
      - record: pod:labelgraft_devices:unplaced
        expr: |
          max by ($NODE_KEY, node_pool, resource, namespace, pod,
                  container, $OWNER, workload, workload_kind, queue) (
            labelgraft_gpu_unplaced
            unless
            timestamp(labelgraft_gpu_unplaced) < on ($NODE_KEY) group_left ()
              max by ($NODE_KEY) (timestamp(labelgraft_gpu_share))
          )

  - name: labelgraft-gpu-means
    interval: 2m
    rules:
      - record: card:labelgraft_activity:avg10m
        expr: avg_over_time(card:labelgraft_activity:ratio[10m]) and card:labelgraft_card:info
