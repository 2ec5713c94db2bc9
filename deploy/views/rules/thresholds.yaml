# The limits behind the alerts on cards and workloads, the stragglers and the MIG advice.
#
# THEY HAVE NOT BEEN TRIED ON REAL JOBS. Compare them with your own, and edit them here.
# A number up to 1 is a part of a whole card's, unless its comment says otherwise.
groups:
  - name: labelgraft-thresholds
    interval: 1m
    rules:
      # A card is stalled at this utilisation or more, while it is under each of the next three.
      - record: setting:labelgraft_threshold:value
        labels: {name: stalled_utilisation}
        expr: vector(0.95)
      - record: setting:labelgraft_threshold:value
        labels: {name: stalled_tensor}
        expr: vector(0.02)
      - record: setting:labelgraft_threshold:value
        labels: {name: stalled_dram}
        expr: vector(0.05)
      - record: setting:labelgraft_threshold:value
        labels: {name: stalled_power_of_limit}
        expr: vector(0.4)
      # The part of a workload's cards that must be stalled. The rank that caused a hang is often idle.
      - record: setting:labelgraft_threshold:value
        labels: {name: hung_cards}
        expr: vector(0.75)
      # Tensor or memory-interface activity that counts as real work.
      - record: setting:labelgraft_threshold:value
        labels: {name: working}
        expr: vector(0.1)
      # A card lags under these parts of the median of its workload's cards.
      - record: setting:labelgraft_threshold:value
        labels: {name: straggler_tensor}
        expr: vector(0.8)
      - record: setting:labelgraft_threshold:value
        labels: {name: straggler_clock}
        expr: vector(0.9)
      # A pod's peaks are multiplied by this before they are fitted to a MIG profile.
      - record: setting:labelgraft_threshold:value
        labels: {name: mig_headroom}
        expr: vector(1.15)
      # Memory that may be a server's reservation, and so says nothing of what it needs.
      - record: setting:labelgraft_threshold:value
        labels: {name: reserved_memory}
        expr: vector(0.75)
      - record: setting:labelgraft_threshold:value
        labels: {name: too_hot_celsius}
        expr: vector(85)
      # The part of the time for which heat may slow a card.
      - record: setting:labelgraft_threshold:value
        labels: {name: throttled_time}
        expr: vector(0.1)
      # Power is abnormal above the first on any card, and above the second on one that does no work.
      - record: setting:labelgraft_threshold:value
        labels: {name: excess_power_of_limit}
        expr: vector(1.05)
      - record: setting:labelgraft_threshold:value
        labels: {name: resting_power_of_limit}
        expr: vector(0.5)
      # A small card with a model loaded rests at over half of its limit, so it must also draw this many watts.
      - record: setting:labelgraft_threshold:value
        labels: {name: resting_watts}
        expr: vector(100)
