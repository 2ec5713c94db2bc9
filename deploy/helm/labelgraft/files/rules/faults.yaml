# Which GPU nodes are faulty, why, and for how long. The bounds keep out DCGM's sentinels.
groups:
  - name: labelgraft-faults
    interval: 1m
    rules:
      # The exporter keeps the last code until it restarts, and may leave it out until there is one.
      - record: card:labelgraft_xid:last
        expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left ()
          max by (cluster, UUID) (DCGM_FI_DEV_XID_ERRORS < 1e6 or DCGM_FI_DEV_XID_ERROR < 1e6)
          or 0 * group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
      # So only a change of code is an event. The exporter's count also catches a repeated code,
      # and a fatal one that another replaced between two scrapes.
      - record: card:labelgraft_xid:seen_timestamp_seconds
        expr: |
          time() * (
            count_values by (cluster, node, UUID, gpu) ("xid",
              card:labelgraft_xid:last > 0 != last_over_time(card:labelgraft_xid:last[1h] offset 5m)
            )
            or
            group by (cluster, UUID, xid) (DCGM_EXP_XID_ERRORS_COUNT > 0)
            * on (cluster, UUID) group_left (node, gpu) card:labelgraft_card:info
          )
      - record: card:labelgraft_xid:reset_timestamp_seconds
        expr: time() + (card:labelgraft_xid:last == 0 and last_over_time(card:labelgraft_xid:last[1h] offset 5m) > 0)
      - record: card:labelgraft_fatal_xid:active
        expr: |
          group by (cluster, node, UUID, gpu, xid) (
            last_over_time(card:labelgraft_xid:seen_timestamp_seconds{xid=~"48|64|74|79|95|119|120|140"}[1h])
            unless
            last_over_time(card:labelgraft_xid:seen_timestamp_seconds[1h])
            < on (cluster, UUID) group_left ()
            max by (cluster, UUID) (last_over_time(card:labelgraft_xid:reset_timestamp_seconds[1h]))
          )

      # Recorded without the holder's labels, so that a change of pod does not restart the history.
      - record: card:labelgraft_memory_errors:max
        labels: {reason: ecc}
        expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left () max by (cluster, UUID) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL < 1e9)
      - record: card:labelgraft_memory_errors:max
        labels: {reason: row_remap}
        expr: |
          group by (cluster, node, UUID, gpu) (card:labelgraft_card:info)
          * on (cluster, UUID) group_left () max by (cluster, UUID) (DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS < 1e9)
      - record: card:labelgraft_memory_fault:active
        expr: |
          group by (cluster, node, UUID, gpu, reason) (
            card:labelgraft_memory_errors:max > min_over_time(card:labelgraft_memory_errors:max[1h])
            or label_replace(
              card:labelgraft_card:info and on (cluster, UUID) DCGM_FI_DEV_ROW_REMAP_FAILURE == 1,
              "reason", "row_remap_failure", "", ""
            )
          )

      # A card that the exporter lost; else a device that the device plugin withdrew.
      - record: node:labelgraft_gpus:missing
        expr: |
          sum by (cluster, node) (max_over_time(node:labelgraft_gpus:present[1d]) - node:labelgraft_gpus:present) > 0
          or
          sum by (cluster, node) (
            max by (cluster, node, resource) (ksm_node_gpu_capacity)
            - max by (cluster, node, resource) (ksm_node_gpu_allocatable)
          ) > 0

      - record: node:labelgraft_fault:active
        expr: |
          group by (cluster, node, reason) (
            label_replace(card:labelgraft_fatal_xid:active, "reason", "xid", "", "")
            or card:labelgraft_memory_fault:active
            or label_replace(node:labelgraft_gpus:missing, "reason", "gpu_missing", "", "")
            or label_replace(node:labelgraft_ready:bool == 0, "reason", "not_ready", "", "")
          )
          and on (cluster, node) (node:labelgraft_gpus:present or node:labelgraft_ready:bool)
      # 0 needs evidence: a fault has not cleared just because its source fell silent.
      - record: node:labelgraft_faulty:bool
        expr: |
          group by (cluster, node) (node:labelgraft_fault:active)
          or (
            0 * group by (cluster, node) (node:labelgraft_gpus:present)
            unless (last_over_time(node:labelgraft_ready:bool[1h]) unless node:labelgraft_ready:bool)
          )
      # One sample for each fault, 35 minutes after it began: 1 if the node was sound again within
      # 30, else 0. The five minutes to spare are for evaluators whose results arrive late.
      - record: node:labelgraft_fault:cleared30m
        expr: |
          (1 - min_over_time(node:labelgraft_faulty:bool[30m] offset 5m) or 0 * node:labelgraft_faulty:bool offset 35m)
          and node:labelgraft_faulty:bool offset 35m == 1
          and last_over_time(node:labelgraft_faulty:bool[1h] offset 36m) == 0
