# Each recorded series with its labels, or with null where the scrapes in input/ do not give it.
records:
  card:labelgraft_activity:avg10m: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_activity:ratio: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_card:info: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_fatal_xid:active: null
  card:labelgraft_holder:info: [UUID, cluster, gpu, holder, modelName, node, node_pool]
  card:labelgraft_memory_errors:max: [UUID, cluster, gpu, node, reason]
  card:labelgraft_memory_fault:active: [UUID, cluster, gpu, node, reason]
  card:labelgraft_power_of_limit:ratio: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_power_watts:dynamic: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_power_watts:idle: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_power_watts:sum: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_temperature_celsius:max: [UUID, cluster, gpu, modelName, node, node_pool]
  card:labelgraft_xid:last: [UUID, cluster, gpu, node]
  card:labelgraft_xid:reset_timestamp_seconds: null
  card:labelgraft_xid:seen_timestamp_seconds: null
  cluster:labelgraft_allocated_utilisation:ratio: [cluster]
  cluster:labelgraft_allocation:ratio: [cluster]
  cluster:labelgraft_fleet_utilisation:ratio: [cluster]
  cluster:labelgraft_vacancy:ratio: [cluster]
  deployment:labelgraft_busy_replicas:sum: [cluster, namespace, workload]
  model:labelgraft_fit_n:sum: [cluster, modelName]
  model:labelgraft_fit_watts:intercept1h: [cluster, modelName]
  model:labelgraft_fit_watts:slope1h: [cluster, modelName]
  model:labelgraft_fit_x:sum: [cluster, modelName]
  model:labelgraft_fit_xx:sum: [cluster, modelName]
  model:labelgraft_fit_xy:sum: [cluster, modelName]
  model:labelgraft_fit_y:sum: [cluster, modelName]
  model:labelgraft_idle_watts:avg1d: [cluster, modelName]
  model:labelgraft_idle_watts:median: [cluster, modelName]
  model:labelgraft_price:per_gpu_hour: [modelName]
  node:labelgraft_allocated_gpus:busy: [cluster, modelName, node, node_pool]
  node:labelgraft_allocated_gpus:measured: [cluster, modelName, node, node_pool]
  node:labelgraft_allocated_gpus:vacant: [cluster, modelName, node, node_pool]
  node:labelgraft_cards:busy: [cluster, modelName, node, node_pool]
  node:labelgraft_cards:free: [cluster, modelName, node, node_pool]
  node:labelgraft_cards:unmeasured: [cluster, modelName, node, node_pool]
  node:labelgraft_devices:allocatable: [cluster, modelName, node, node_pool, resource]
  node:labelgraft_devices:requested: [cluster, modelName, node, node_pool, resource]
  node:labelgraft_fault:active: [cluster, node, reason]
  node:labelgraft_fault:cleared30m: null
  node:labelgraft_faulty:bool: [cluster, node]
  node:labelgraft_gpus:allocated: [cluster, modelName, node, node_pool]
  node:labelgraft_gpus:busy: [cluster, modelName, node, node_pool]
  node:labelgraft_gpus:free: [cluster, modelName, node, node_pool]
  node:labelgraft_gpus:measured: [cluster, modelName, node, node_pool]
  node:labelgraft_gpus:missing: [cluster, node]
  node:labelgraft_gpus:present: [cluster, modelName, node, node_pool]
  node:labelgraft_gpus:unbilled: [cluster, modelName, node, node_pool]
  node:labelgraft_model:info: [cluster, modelName, node]
  node:labelgraft_ready:bool: [cluster, node]
  node:labelgraft_unaccounted:info: null
  owner:labelgraft_cost:per_hour: [cluster, modelName, node, team, user]
  owner:labelgraft_gpus:held: [cluster, modelName, node, team, user]
  owner:labelgraft_gpus:idle: [cluster, modelName, node, team, user]
  owner:labelgraft_gpus:unpriced: [cluster, modelName, node, team, user]
  owner:labelgraft_power_watts:sum: [cluster, modelName, node, team, user]
  pod:labelgraft_devices:running: [cluster, namespace, node, pod, queue, resource, team, user, workload, workload_kind]
  pod:labelgraft_utilisation:ratio: [cluster, namespace, pod, workload, workload_kind]
  queue:labelgraft_devices:allocated: null
  queue:labelgraft_devices:deserved: null
  queue:labelgraft_devices:quota: null
  queue:labelgraft_devices:requested: null
  row:labelgraft_gpus:busy: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  row:labelgraft_gpus:idle: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  row:labelgraft_gpus:measured: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  row:labelgraft_gpus:share: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  row:labelgraft_gpus:vacant: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  row:labelgraft_power_watts:sum: [UUID, cluster, container, gpu, modelName, namespace, node, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
  workload:labelgraft_devices:pending: [cluster, namespace, queue, resource, team, user, workload, workload_kind]
  workload:labelgraft_gpus:held: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_job:running: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_job:start_time_seconds: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_job:succeeded: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_power_watts:avg10m: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_power_watts:sum: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_utilisation:ratio10m: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload:labelgraft_utilisation:spread10m: [cluster, namespace, queue, team, user, workload, workload_kind]
  workload_card:labelgraft_utilisation:ratio10m: [UUID, cluster, gpu, namespace, node, queue, team, user, workload, workload_kind]
alerts:
  - GpuBusyButUnallocated
  - GpuExporterNamesNoPods
  - GpuFatalXid
  - GpuHeldButIdle
  - GpuMemoryFault
  - GpuMissing
  - GpuNodeUnreported
  - GpuTooHot
  - LabelgraftCacheStale
  - LabelgraftDown
  - LabelgraftJoinMisses
  - LabelgraftLinesDropped
  - LabelgraftReloadFailed
  - LabelgraftUpstreamDown
