# What the rules need beside the scrapes, so that each of them gives a series.

# The series of other jobs: Volcano's, and those of a proxy that has every trouble.
more: |
  volcano_queue_request_scalar_resources{queue_name="research",resource="nvidia.com/gpu"} 2000
  up{job="own",instance="proxy"} 0
  labelgraft_build_info{job="own",instance="proxy"} 1
  labelgraft_cache_synced{job="own",instance="proxy"} 0
  labelgraft_config_last_reload_successful{job="own",instance="proxy"} 0
  labelgraft_upstream_requests_total{job="own",instance="proxy",upstream="dcgm",result="timeout"} 1
  labelgraft_upstream_requests_total{job="own",instance="proxy",upstream="dcgm",result="busy"} 1
  labelgraft_joins_total{job="own",instance="proxy",upstream="dcgm",result="pod_not_found"} 1
  labelgraft_lines_dropped_total{job="own",instance="proxy",upstream="dcgm",reason="syntax"} 1

# From its minute on, the series with this name and these labels have the value. Without one, they are gone.
changes:
  - {minute: 0, name: labelgraft_card_energy_joules_total, labels: {}, value: 3000}
  - {minute: 5, name: ksm_node_ready, labels: {node: n2}, value: 0}
  - {minute: 7, name: ksm_node_ready, labels: {node: n2}, value: 1}
  - {minute: 20, name: labelgraft_gpu_tensor_busy, labels: {}, value: 0}
  - {minute: 42, name: labelgraft_card_last_xid, labels: {UUID: GPU-1}, value: 79}
  - {minute: 42, name: labelgraft_card_last_xid, labels: {UUID: GPU-2}, value: 0}
  - {minute: 44, name: labelgraft_gpu_share, labels: {UUID: GPU-4}}
  - {minute: 44, name: labelgraft_node_capacity_devices, labels: {node: n2}, value: 0}
