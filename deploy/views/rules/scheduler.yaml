# What the schedulers believe. The series of `kubernetes.watch: [jobs]` go first. Where they say nothing,
# the rollups of config/views.yaml and Volcano's own metrics do.
# A namespace that is past its limit has sums with no `workload`, and the rollups would count their pods again.
# So would a folded rollup, which names no pod or workload, beside the series that do.
# Each rule takes a `max` across proxies, so that two in front of one source count once.
groups:
  - name: labelgraft-scheduler
    interval: 1m
    rules:
      - record: pod:labelgraft_devices:running
        expr: |
          max by ($WORKLOAD, node, resource, pod) (
            labelgraft_pod_running_devices
          )
          or on ($POD_KEY)
          max by ($WORKLOAD, node, resource, pod) (
            ksm_gpu_requests_running
          ) > 0
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
          unless on (cluster, namespace) (
            labelgraft_namespace_over_limit{limit="rollups"}
            and on (cluster, namespace) labelgraft_pod_running_devices
          )
      # The proxy gives 0 for pods that their queue has given up.
      - record: workload:labelgraft_devices:pending
        expr: |
          (
            max by ($WORKLOAD, node, resource) (
              sum by ($WORKLOAD, node, resource, job, instance) (
                labelgraft_workload_pending_devices
              )
            )
            or on ($WORKLOAD_KEY)
            max by ($WORKLOAD, node, resource) (
              ksm_gpu_requests_pending
            )
            unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="jobs"}
            unless on (cluster, namespace) (
              labelgraft_namespace_over_limit{limit="rollups"}
              and on (cluster, namespace) labelgraft_workload_pending_devices
            )
          ) > 0

      # The scheduler knows no model names, so a node takes the one that its exporter gave.
      - record: node:labelgraft_model:info
        expr: |
          group by ($NODE_KEY, modelName) (last_over_time(node:labelgraft_gpus:present[1h]))
          and on ($NODE_KEY)
          count by ($NODE_KEY) (
            group by ($NODE_KEY, modelName) (last_over_time(node:labelgraft_gpus:present[1h]))
          ) == 1
      - record: node:labelgraft_devices:allocatable
        expr: |
          max by ($NODE_KEY, node_pool, resource) (
            labelgraft_node_allocatable_devices or on ($NODE_KEY, resource) ksm_node_gpu_allocatable
          )
          * on ($NODE_KEY) group_left (modelName) node:labelgraft_model:info
          or on ($NODE_KEY, resource)
          max by ($NODE_KEY, node_pool, resource) (
            labelgraft_node_allocatable_devices or on ($NODE_KEY, resource) ksm_node_gpu_allocatable
          )
      # A pod that is bound but not started holds its devices too.
      - record: node:labelgraft_devices:requested
        expr: |
          0 * node:labelgraft_devices:allocatable
          + on ($NODE_KEY, resource) group_left ()
          sum by ($NODE_KEY, resource) (
            pod:labelgraft_devices:running or workload:labelgraft_devices:pending{node!=""}
          )
          or 0 * node:labelgraft_devices:allocatable
      - record: node:labelgraft_ready:bool
        expr: |
          max by ($NODE_KEY) (ksm_node_ready)
          and on ($NODE_KEY) (labelgraft_node_capacity_devices or ksm_node_gpu_capacity or node:labelgraft_gpus:present)

      # Where the exporter's count cannot be trusted.
      - record: node:labelgraft_unaccounted:info
        labels: {reason: unreported}
        expr: |
          group by ($NODE_KEY) (labelgraft_node_capacity_devices > 0 or ksm_node_gpu_capacity > 0)
          unless on ($NODE_KEY) node:labelgraft_gpus:present
      # An unknown row that names a pod is no reason by itself: any other pod on its card is unplaced.
      # The last clause needs no word from the proxy, so it also catches a scrape that loses `pod`.
      - record: node:labelgraft_unaccounted:info
        labels: {reason: no_pods}
        expr: |
          group by ($NODE_KEY) (pod:labelgraft_devices:unplaced)
          or group by ($NODE_KEY) (row:labelgraft_gpus:share{pod="", $UNKNOWN} > 0)
          or (
            group by ($NODE_KEY) (pod:labelgraft_devices:running)
            and sum by ($NODE_KEY) (node:labelgraft_gpus:allocated) == 0
            unless on ($NODE_KEY) row:labelgraft_gpus:share{$NAMED, $UNKNOWN}
          )

      # Jobs that request GPUs. A job is a workload for which there is a start time. A folded group is none.
      - record: workload:labelgraft_job:start_time_seconds
        expr: |
          min by ($WORKLOAD) (
            labelgraft_job_start_timestamp_seconds{workload_kind!="CronJob"}
          )
          or on ($WORKLOAD_KEY)
          group by ($WORKLOAD) (
            {__name__=~"ksm_gpu_requests_(pending|running|succeeded|failed)"} > 0
            or on ($WORKLOAD_KEY) pod:labelgraft_devices:running
          )
          * on ($WORKLOAD_KEY) group_left ()
          min by ($WORKLOAD_KEY) (ksm_job_start_time_seconds{workload!=""})
      - record: workload:labelgraft_job:running
        expr: |
          group by ($WORKLOAD) (pod:labelgraft_devices:running)
          and on ($WORKLOAD_KEY) workload:labelgraft_job:start_time_seconds
      # The controller's verdict, 1 or 0. The first two rules are for jobs whose objects are not read.
      # Volcano's counters are born at 1, so only their presence tells. A job that fails can lose its
      # pods at once, hence the look back for its labels. Where rollups are folded they give no verdict, since
      # that of the failures may be folded and that of the successes not.
      - record: workload:labelgraft_job:succeeded
        labels: {workload_kind: VolcanoJob}
        expr: |
          group by (cluster, namespace, workload, queue, $OWNER) (
            last_over_time(workload:labelgraft_job:start_time_seconds{workload_kind="VolcanoJob"}[1h])
          )
          * on (cluster, namespace, workload) group_left ()
          label_replace(
            label_replace(
              0 * group by (cluster, job_name) (volcano_job_failed_phase_count)
              or group by (cluster, job_name) (volcano_job_completed_phase_count),
              "namespace", "$1", "job_name", "(.+)/.+"
            ),
            "workload", "$1", "job_name", "(?:.+/)?(.+)"
          )
          unless on (cluster, namespace, workload) labelgraft_job_state{workload_kind="VolcanoJob"}
      - record: workload:labelgraft_job:succeeded
        labels: {workload_kind: Job}
        expr: |
          group by (cluster, namespace, workload, queue, $OWNER) (
            last_over_time(workload:labelgraft_job:start_time_seconds{workload_kind="Job"}[1h])
          )
          * on (cluster, namespace, workload) group_left ()
          label_replace(
            0 * group by (cluster, namespace, job_name) (ksm_job_failed == 1)
            or group by (cluster, namespace, job_name) (ksm_job_complete == 1),
            "workload", "$1", "job_name", "(.+)"
          )
          unless on (cluster, namespace, workload) labelgraft_job_state{workload_kind="Job"}
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit="rollups"}
      # A job's object has its verdict. Without that, the pods of the remaining kinds have to tell.
      - record: workload:labelgraft_job:succeeded
        expr: |
          0 * group by ($WORKLOAD) (
            labelgraft_job_state{state="failed", workload_kind!="CronJob"}
          )
          or group by ($WORKLOAD) (
            labelgraft_job_state{state="succeeded", workload_kind!="CronJob"}
          )
          or (
            0 * group by ($WORKLOAD) (ksm_gpu_requests_failed)
            or group by ($WORKLOAD) (ksm_gpu_requests_succeeded)
          )
          and workload:labelgraft_job:start_time_seconds{workload_kind!~"Job|VolcanoJob"}
          unless on ($WORKLOAD_KEY)
            (pod:labelgraft_devices:running or workload:labelgraft_devices:pending or labelgraft_job_state)
          unless on (cluster, namespace) labelgraft_namespace_over_limit{limit=~"jobs|rollups"}

      # Volcano's metrics count a GPU as 1000. A queue without a quota has none here, not a quota of 0.
      # A Cohort's amounts include those of its queues, so it would count them twice.
      # Each figure is the sum over the vendors' resources of whole GPUs.
      # A queue that has a quota for one, and holds another without a quota, has none for the sum.
      - record: queue:labelgraft_devices:quota
        expr: |
          (
            sum by (cluster, queue) (
              max by (cluster, queue, resource) (labelgraft_queue_quota_devices{$WHOLE_GPU, source!="kueue_cohort"})
            ) > 0
            or sum by (cluster, queue) (
              label_replace(
                max by (cluster, queue_name, resource) (volcano_queue_capacity_scalar_resources{$WHOLE_GPU}),
                "queue", "$1", "queue_name", "(.+)"
              ) / 1000 > 0 < 1e9
            )
          )
          unless on (cluster, queue) (
            labelgraft_queue_allocated_devices{$WHOLE_GPU} > 0
            and on (cluster, queue) labelgraft_queue_quota_devices{$WHOLE_GPU}
            unless on (cluster, queue, resource) labelgraft_queue_quota_devices
          )
      # Volcano's default plugin works this out from the queues' weights, so its metric goes first.
      - record: queue:labelgraft_devices:deserved
        expr: |
          sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_deserved_scalar_resources{$WHOLE_GPU}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
          or sum by (cluster, queue) (max by (cluster, queue, resource) (labelgraft_queue_deserved_devices{$WHOLE_GPU}))
      - record: queue:labelgraft_devices:allocated
        expr: |
          sum by (cluster, queue) (
            max by (cluster, queue, resource) (labelgraft_queue_allocated_devices{$WHOLE_GPU, source!="kueue_cohort"})
          )
          or sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_allocated_scalar_resources{$WHOLE_GPU}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
      - record: queue:labelgraft_devices:requested
        expr: |
          sum by (cluster, queue) (
            label_replace(
              max by (cluster, queue_name, resource) (volcano_queue_request_scalar_resources{$WHOLE_GPU}),
              "queue", "$1", "queue_name", "(.+)"
            )
          ) / 1000
