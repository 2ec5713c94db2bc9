# Which GPU nodes are faulty, why, and for how long, and which workloads a fault hit.
# A change is sought over two or three minutes, since vmalert shows a rule the other rules' results a minute late.
groups:
  - name: labelgraft-faults
    interval: 1m
    rules:
      # The exporter keeps the last code until it restarts, and may leave it out until there is one.
      # That means 0 only in a scrape that has the card: after a failed one it would read as a reset.
      - record: card:labelgraft_xid:last
        expr: |
          group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info)
          * on ($CARD_KEY) group_left ()
          max by ($CARD_KEY) (labelgraft_card_last_xid)
          or 0 * group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info and on ($CARD_KEY) labelgraft_gpu_share)
      # So only a change of code is an event. The exporter's count also catches a repeated code,
      # and a fatal one that another replaced between two scrapes.
      - record: card:labelgraft_xid:seen_timestamp_seconds
        expr: |
          time() * (
            count_values by ($NODE_KEY, UUID, gpu) ("xid",
              card:labelgraft_xid:last > 0 != last_over_time(card:labelgraft_xid:last[1h] offset 5m)
            )
            or
            group by ($CARD_KEY, xid) (labelgraft_card_recent_xids > 0)
            * on ($CARD_KEY) group_left (node, gpu) card:labelgraft_card:info
          )
      - record: card:labelgraft_xid:reset_timestamp_seconds
        expr: time() + (card:labelgraft_xid:last == 0 and last_over_time(card:labelgraft_xid:last[1h] offset 5m) > 0)
      # The codes for which NVIDIA's XID catalogue prescribes a reset or a reboot, with 48 and 74.
      - record: card:labelgraft_fatal_xid:active
        expr: |
          group by ($NODE_KEY, UUID, gpu, xid) (
            last_over_time(
              card:labelgraft_xid:seen_timestamp_seconds{xid=~"46|48|62|64|74|79|95|109|110|119|120|136|140|143|151|155|156|158"}[1h]
            )
            unless
            last_over_time(card:labelgraft_xid:seen_timestamp_seconds[1h])
            < on ($CARD_KEY) group_left ()
            max by ($CARD_KEY) (last_over_time(card:labelgraft_xid:reset_timestamp_seconds[1h]))
          )

      # Recorded without the holder's labels, so that a change of pod does not restart the history.
      - record: card:labelgraft_memory_errors:max
        labels: {reason: ecc}
        expr: |
          group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info)
          * on ($CARD_KEY) group_left () max by ($CARD_KEY) (labelgraft_card_uncorrectable_ecc_errors_total)
      - record: card:labelgraft_memory_errors:max
        labels: {reason: row_remap}
        expr: |
          group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info)
          * on ($CARD_KEY) group_left () max by ($CARD_KEY) (labelgraft_card_uncorrectable_remapped_rows_total)
      - record: card:labelgraft_memory_fault:active
        expr: |
          group by ($NODE_KEY, UUID, gpu, reason) (
            (card:labelgraft_memory_errors:max > 0) > min_over_time(card:labelgraft_memory_errors:max[1h])
            or label_replace(
              card:labelgraft_card:info and on ($CARD_KEY) labelgraft_card_row_remap_failed == 1,
              "reason", "row_remap_failure", "", ""
            )
            or label_replace(
              card:labelgraft_card:info and on ($CARD_KEY) labelgraft_card_row_remap_pending == 1,
              "reason", "row_remap_pending", "", ""
            )
          )

      - record: card:labelgraft_unhealthy:active
        labels: {reason: unhealthy}
        expr: |
          group by ($NODE_KEY, UUID, gpu) (card:labelgraft_card:info and on ($CARD_KEY) labelgraft_card_unhealthy == 1)

      # One sample when a fault begins, for each workload that a row of the card named then. The look
      # back finds one whose pods the fault has already ended. One event can show in several ways at once,
      # so `topk` keeps one: an XID before a memory fault, and that before ill health.
      # The last line spares the card's next holder.
      - record: workload_card:labelgraft_fault_hit:timestamp_seconds
        expr: |
          time() * group by ($WORKLOAD, node, UUID, gpu, reason, xid) (
            group by ($WORKLOAD, node, UUID, gpu) (
              last_over_time(row:labelgraft_gpus:share{$NAMED}[3m])
            )
            * on ($CARD_KEY) group_left (reason, xid)
            topk by ($CARD_KEY) (1,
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
                and on ($CARD_KEY) card:labelgraft_card:info offset 3m
                unless last_over_time(card:labelgraft_memory_fault:active[1h] offset 3m)
              )
              or 0.5 * (
                card:labelgraft_unhealthy:active
                and on ($CARD_KEY) card:labelgraft_card:info offset 3m
                unless last_over_time(card:labelgraft_unhealthy:active[1h] offset 3m)
              )
            )
          )
          unless on ($CARD_KEY) last_over_time(workload_card:labelgraft_fault_hit:timestamp_seconds[3m])

      # When a card leaves the scrape, each card that its node had notes how many there were.
      # A new machine under the node's name has none of these cards, and so inherits no count.
      - record: card:labelgraft_cards_before_loss:count
        expr: |
          group by ($NODE_KEY, UUID) (
            card:labelgraft_card:info offset 2m
            and on ($NODE_KEY) (card:labelgraft_card:info offset 2m unless on ($CARD_KEY) card:labelgraft_card:info)
          )
          * on ($NODE_KEY) group_left ()
          count by ($NODE_KEY) (group by ($NODE_KEY, UUID) (card:labelgraft_card:info offset 2m))
      # Likewise, a node notes how many devices it had when the kubelet zeroes its capacity.
      - record: node:labelgraft_devices_before_loss:count
        expr: |
          sum by ($NODE_KEY) (
            max by ($NODE_KEY, resource) (ksm_node_gpu_capacity offset 5m or labelgraft_node_capacity_devices offset 5m)
          ) > 0
          and sum by ($NODE_KEY) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices) == 0
      # A card that the exporter lost; else a device that the device plugin withdrew; else all the
      # devices of a dead plugin, whose capacity the kubelet zeroes after five minutes. A node that has been
      # away meanwhile is taken for a new one, whose plugin has yet to start. A node whose plugin
      # offers nothing has lost no card if a DRA driver offers them now, or if they are for virtual machines.
      - record: node:labelgraft_gpus:missing
        expr: |
          max by ($NODE_KEY) (
            max_over_time(card:labelgraft_cards_before_loss:count[1d]) and on ($NODE_KEY, UUID) card:labelgraft_card:info
          )
          - count by ($NODE_KEY) (group by ($NODE_KEY, UUID) (card:labelgraft_card:info)) > 0
          or (
            sum by ($NODE_KEY) (
              max by ($NODE_KEY, resource) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices)
              - max by ($NODE_KEY, resource) (ksm_node_gpu_allocatable or labelgraft_node_allocatable_devices)
            ) > 0
            or (
              max by ($NODE_KEY) (last_over_time(node:labelgraft_devices_before_loss:count[1d]))
              and sum by ($NODE_KEY) (ksm_node_gpu_capacity or labelgraft_node_capacity_devices) == 0
              and on ($NODE_KEY) (
                last_over_time(node:labelgraft_gpus:missing[5m]) or node:labelgraft_devices_before_loss:count
              )
            )
          )
          unless on ($NODE_KEY) (
            (labelgraft_node_dra_info or labelgraft_node_vm_info)
            unless on ($NODE_KEY) labelgraft_node_allocatable_devices > 0
          )

      - record: node:labelgraft_fault:active
        expr: |
          group by ($NODE_KEY, reason) (
            label_replace(card:labelgraft_fatal_xid:active, "reason", "xid", "", "")
            or card:labelgraft_memory_fault:active
            or card:labelgraft_unhealthy:active
            or label_replace(node:labelgraft_gpus:missing, "reason", "gpu_missing", "", "")
            or label_replace(node:labelgraft_ready:bool == 0, "reason", "not_ready", "", "")
          )
          and on ($NODE_KEY) (node:labelgraft_gpus:present or node:labelgraft_ready:bool)
      # 0 needs evidence: a fault has not cleared just because its source fell silent.
      - record: node:labelgraft_faulty:bool
        expr: |
          group by ($NODE_KEY) (node:labelgraft_fault:active)
          or (
            0 * group by ($NODE_KEY) (node:labelgraft_gpus:present)
            unless on ($NODE_KEY) (last_over_time(node:labelgraft_ready:bool[1h]) unless node:labelgraft_ready:bool)
          )
      # One sample for each fault, 35 minutes after it began: 1 if the node was sound again within
      # 30, else 0. The five minutes to spare are for evaluators whose results arrive late.
      - record: node:labelgraft_fault:cleared30m
        expr: |
          (1 - min_over_time(node:labelgraft_faulty:bool[30m] offset 5m) or 0 * node:labelgraft_faulty:bool offset 35m)
          and node:labelgraft_faulty:bool offset 35m == 1
          and last_over_time(node:labelgraft_faulty:bool[1h] offset 36m) == 0
