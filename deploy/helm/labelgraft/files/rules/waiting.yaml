# Written by deploy/views/rule-files from deploy/views/rules.
# What waits for GPUs, and why. These need `kubernetes.watch: [jobs]`, and docs/figures.md defines them.
# Two proxies count once: a rule sums within one `job` and `instance`, and takes the `max` of those.
groups:
  - name: labelgraft-waiting
    interval: 1m
    rules:
      # Workloads that wait now.
      - record: workload:labelgraft_wait_seconds:max
        expr: |
          time() - min by (cluster, namespace, workload, workload_kind, queue, team, user) (
            labelgraft_workload_waiting_since_timestamp_seconds
          )
      - record: workload:labelgraft_waiting:info
        expr: |
          group by (cluster, namespace, workload, workload_kind, queue, team, user, source, reason, message) (
            labelgraft_workload_waiting_info
          )
      - record: workload:labelgraft_pods:waiting
        expr: |
          max by (cluster, namespace, workload, workload_kind, queue, team, user, resource, devices_per_pod) (
            sum by (cluster, namespace, workload, workload_kind, queue, team, user, resource, devices_per_pod, job, instance) (
              labelgraft_workload_waiting_pods
            )
          )

      # What they could have, by GPUs alone.
      - record: cluster:labelgraft_devices:free
        expr: sum by (cluster, resource) (max by (cluster, node, resource) (labelgraft_node_free_devices))
      - record: workload:labelgraft_pods:fitting
        expr: |
          0 * workload:labelgraft_pods:waiting
          + on (cluster, resource, devices_per_pod) group_left ()
          max by (cluster, resource, devices_per_pod) (labelgraft_cluster_fitting_pods)
      - record: workload:labelgraft_devices:stranded
        expr: |
          0 * workload:labelgraft_pods:waiting
          + on (cluster, resource, devices_per_pod) group_left ()
          max by (cluster, resource, devices_per_pod) (labelgraft_cluster_stranded_devices)
      # All idle GPUs less the workload's own. It is 0 only where some card is measured.
      - record: workload:labelgraft_gpus:idle_elsewhere
        expr: |
          (
            0 * workload:labelgraft_wait_seconds:max
            - on (cluster, namespace, workload, workload_kind) group_left ()
            sum by (cluster, namespace, workload, workload_kind) (row:labelgraft_gpus:idle)
            or 0 * workload:labelgraft_wait_seconds:max
          )
          + on (cluster) group_left () (
            sum by (cluster) (row:labelgraft_gpus:idle)
            or 0 * sum by (cluster) (node:labelgraft_gpus:measured)
          )

      # Each job object. The runs of a CronJob are one workload, and several jobs.
      - record: workload_job:labelgraft_job:created_time_seconds
        expr: |
          max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
      # It reads itself, since a job that is resumed no longer says when it was suspended.
      - record: workload_job:labelgraft_job:requeued_time_seconds
        expr: |
          max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_requeued_timestamp_seconds)
          or max by (cluster, namespace, job_kind, job_name, queue, team, user) (last_over_time(workload_job:labelgraft_job:requeued_time_seconds[15m]))
            > max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
      # A job can fail or be stopped without ever having run, though its controller calls it started.
      # One that was preempted counts its latest wait, and not the time for which it ran.
      - record: workload_job:labelgraft_wait_seconds:max
        expr: |
          clamp_min(
            (
              time() * group by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_state{state="waiting"})
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_start_timestamp_seconds)
            )
            - (
              max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_requeued_timestamp_seconds)
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (workload_job:labelgraft_job:requeued_time_seconds)
              or max by (cluster, namespace, job_kind, job_name, queue, team, user) (labelgraft_job_created_timestamp_seconds)
            ),
            0
          )
          unless on (cluster, namespace, job_kind, job_name) labelgraft_job_state{state=~"failed|stopped"}

      # Queues, in each resource.
      - record: queue_resource:labelgraft_devices:quota
        expr: max by (cluster, source, queue, resource) (labelgraft_queue_quota_devices)
      - record: queue_resource:labelgraft_devices:allocated
        expr: max by (cluster, source, queue, resource) (labelgraft_queue_allocated_devices)
