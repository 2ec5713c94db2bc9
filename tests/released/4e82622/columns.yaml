# The columns, in order, that `top`, `report` and the pages give over the history of cluster/.
top: [state, gpus, busy, idle_gpus, sm_busy, tensor_busy, memory_used_bytes, watts]
report: [state, gpu_hours, busy_gpu_hours, idle_gpu_hours, kwh, cost, coverage]

pages:
  cluster:
    figures: [allocation, utilisation, idle_gpus, free_gpus, waiting_workloads, faulty_nodes]
    details: []
    tables:
      now: [part, gpus, of_fleet]
      hours: [part, gpu_hours, of_fleet, coverage]
      gpus: [timestamp_seconds, held_not_idle, idle, unknown, free, busy]
      rates: [timestamp_seconds, allocation, utilisation, vacancy]
      teams: [team, gpus, idle_gpus, utilisation]
      models: [modelName, gpus, free_gpus, allocation]
      queues: [cluster, source, resource, queue, allocated_devices, quota_devices, use_of_quota]
      faults: [cluster, node, fault]
      waiting: [cluster, namespace, workload_kind, workload, team, user, wait_seconds, wants, reason, message]
    need_a_store: [hours, gpus, rates]
  nodes:
    figures: [utilisation, idle_gpus, free_gpus, watts, temperature_celsius, faulty_nodes]
    details: []
    tables:
      cards: [cluster, node, gpu, UUID, modelName, namespace, workload, pod, team, user, state, gpus, busy, watts, temperature_celsius, fault]
      power: [timestamp_seconds, held_watts, unknown_watts, free_watts]
      temperature: [timestamp_seconds, highest_celsius, mean_celsius]
      faults: [cluster, node, fault]
      faulty: [timestamp_seconds, faulty_nodes]
      nodes: [cluster, node, gpus, held_gpus, idle_gpus, free_gpus, utilisation, watts, temperature_celsius]
    need_a_store: [power, temperature, faulty]
  jobs:
    figures: [running_workloads, waiting_workloads, gpus, utilisation, gpu_hours, success_rate]
    details: []
    tables:
      waiting: [cluster, namespace, workload_kind, workload, team, user, wait_seconds, wants, reason, message]
      running: [cluster, namespace, workload_kind, workload, team, user, gpus, idle_gpus, utilisation, tensor_activity, memory_used_bytes, watts, gpu_hours, cost, left_out, coverage]
      finished: [cluster, namespace, workload_kind, workload, team, user, state, gpu_hours, idle_gpu_hours, utilisation, kwh, cost, left_out, coverage]
  people:
    figures: [gpus, idle_gpus, gpu_hours, idle_gpu_hours, kwh, cost]
    details: []
    tables:
      teams: [team, gpus, idle_gpus, utilisation, gpu_hours, idle_gpu_hours, mean_utilisation, kwh, cost, coverage]
      persons: [user, team, gpus, idle_gpus, utilisation, gpu_hours, idle_gpu_hours, mean_utilisation, kwh, cost, coverage]
  job?namespace=ml&workload=train:
    figures: [wait_seconds, gpus, utilisation, gpu_hours, kwh, cost]
    details: [state, team, person, queue, started]
    tables:
      activity: [timestamp_seconds, utilisation, sm_activity, tensor_activity]
      memory: [timestamp_seconds, memory_used_bytes]
      advice: [finding, advice]
      faults: [timestamp_seconds, node, gpu, fault]
      ranks: [pod, node, gpu, UUID, gpus, utilisation, tensor_activity, memory_used_bytes, watts, gpu_hours, mean_utilisation, coverage]
      runs: [job_name, user, state, created_timestamp_seconds, wait_seconds, start_timestamp_seconds, end_timestamp_seconds]
    need_a_store: [activity, memory, faults]
  job?namespace=ml&workload=wait:
    figures: [wait_seconds, gpus, utilisation, gpu_hours, kwh, cost]
    details: [state, team, person, queue]
    tables:
      waiting: [cluster, namespace, workload_kind, workload, team, user, wait_seconds, wants, reason, message]
      runs: [job_name, user, state, created_timestamp_seconds, wait_seconds, start_timestamp_seconds, end_timestamp_seconds]
  job?namespace=ml&workload=done:
    figures: [wait_seconds, gpus, utilisation, gpu_hours, kwh, cost]
    details: [state, team, person, queue, started, ended]
    tables:
      runs: [job_name, user, state, created_timestamp_seconds, wait_seconds, start_timestamp_seconds, end_timestamp_seconds]
