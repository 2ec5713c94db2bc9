# What waits, and why. The tests' clock starts at 0.
rule_files: [../../../deploy/helm/labelgraft/files/rules/*.yaml, ../../../deploy/helm/labelgraft/files/example-prices.yaml]
group_eval_order:
  - labelgraft-gpus
  - labelgraft-cards
  - labelgraft-gpu-means
  - labelgraft-scheduler
  - labelgraft-waiting
tests:
  - name: a gang waits beside free and idle GPUs
    interval: 1m
    input_series:
      # Its pods differ in a label that the rules do not keep.
      - series: labelgraft_workload_pending_devices{namespace="red", workload="gang", resource="gpu", role="master"}
        values: 8x10
      - series: labelgraft_workload_pending_devices{namespace="red", workload="gang", resource="gpu", role="worker"}
        values: 24x10
      - series: labelgraft_workload_waiting_pods{namespace="red", workload="gang", resource="gpu", devices_per_pod="8", role="master"}
        values: 1x10
      - series: labelgraft_workload_waiting_pods{namespace="red", workload="gang", resource="gpu", devices_per_pod="8", role="worker"}
        values: 3x10
      # The rollup has only the pods that exist.
      - {series: 'ksm_gpu_requests_pending{namespace="red", workload="gang", queue="other", resource="gpu"}', values: 8x10}
      - {series: 'labelgraft_workload_waiting_since_timestamp_seconds{namespace="red", workload="gang"}', values: 60x10}
      - {series: 'labelgraft_workload_waiting_info{namespace="red", workload="gang", reason="Pending"}', values: 1x10}
      - {series: 'labelgraft_node_free_devices{node="n1", resource="gpu"}', values: 7x10}
      - {series: 'labelgraft_node_free_devices{node="n2", resource="gpu"}', values: 10x10}
      - {series: 'labelgraft_cluster_fitting_pods{resource="gpu", devices_per_pod="8"}', values: 1x10}
      - {series: 'labelgraft_cluster_stranded_devices{resource="gpu", devices_per_pod="8"}', values: 9x10}
      # One idle GPU is its own, and one is another's.
      - {series: 'labelgraft_gpu_share{UUID="a", node="n1", namespace="red", workload="gang", pod="p"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="a", node="n1", namespace="red", workload="gang", pod="p"}', values: '0x10'}
      - {series: 'labelgraft_gpu_share{UUID="b", node="n2", namespace="blue", workload="book", pod="q"}', values: 1x10}
      - {series: 'labelgraft_gpu_busy{UUID="b", node="n2", namespace="blue", workload="book", pod="q"}', values: '0x10'}
    promql_expr_test:
      - expr: sum by (cluster, workload) (workload:labelgraft_devices:pending)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 32}
      - expr: sum by (cluster, workload) (workload:labelgraft_wait_seconds:max)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 540}
      - expr: sum by (cluster, workload) (workload:labelgraft_pods:waiting)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 4}
      - expr: sum by (cluster, workload) (workload:labelgraft_pods:fitting)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 1}
      - expr: sum by (cluster, workload) (workload:labelgraft_devices:stranded)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 9}
      - expr: sum by (cluster, workload) (workload:labelgraft_gpus:idle_elsewhere)
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="gang"}', value: 1}
      - expr: sum by (cluster, reason) (workload:labelgraft_waiting:info)
        eval_time: 10m
        exp_samples:
          - {labels: '{reason="Pending"}', value: 1}
      - expr: sum by (cluster, resource) (cluster:labelgraft_devices:free)
        eval_time: 10m
        exp_samples:
          - {labels: '{resource="gpu"}', value: 17}

  - name: waiting times count the jobs that still wait
    interval: 1m
    input_series:
      - {series: 'labelgraft_job_state{namespace="red", job_name="quick", queue="q", state="running"}', values: 1x10}
      - {series: 'labelgraft_job_created_timestamp_seconds{namespace="red", job_name="quick", queue="q"}', values: '0x10'}
      - {series: 'labelgraft_job_start_timestamp_seconds{namespace="red", job_name="quick", queue="q"}', values: 60x10}
      - {series: 'labelgraft_job_state{namespace="red", job_name="slow", queue="q", state="succeeded"}', values: 1x10}
      - {series: 'labelgraft_job_created_timestamp_seconds{namespace="red", job_name="slow", queue="q"}', values: '0x10'}
      - {series: 'labelgraft_job_start_timestamp_seconds{namespace="red", job_name="slow", queue="q"}', values: 180x10}
      - {series: 'labelgraft_job_state{namespace="red", job_name="stuck", queue="q", state="waiting"}', values: 1x10}
      - {series: 'labelgraft_job_created_timestamp_seconds{namespace="red", job_name="stuck", queue="q"}', values: '120x10'}
      - {series: 'labelgraft_job_state{namespace="red", job_name="old", queue="q", state="succeeded"}', values: 1x10}
      - {series: 'labelgraft_job_created_timestamp_seconds{namespace="red", job_name="old", queue="q"}', values: '-700000x10'}
      - {series: 'labelgraft_job_start_timestamp_seconds{namespace="red", job_name="old", queue="q"}', values: -600000x10}
      - {series: 'labelgraft_queue_quota_devices{queue="q", resource="gpu"}', values: 16x10}
      - {series: 'labelgraft_queue_allocated_devices{queue="q", resource="gpu"}', values: 12x10}
    promql_expr_test:
      - expr: sum by (cluster, job_name) (workload_job:labelgraft_wait_seconds:max)
        eval_time: 10m
        exp_samples:
          - {labels: '{job_name="quick"}', value: 60}
          - {labels: '{job_name="slow"}', value: 180}
          - {labels: '{job_name="stuck"}', value: 480}
          - {labels: '{job_name="old"}', value: 100000}
      - expr: sum by (cluster, job_name) (workload_job:labelgraft_job:created_time_seconds > 0)
        eval_time: 10m
        exp_samples:
          - {labels: '{job_name="stuck"}', value: 120}
      - expr: sum by (cluster, queue) (queue_resource:labelgraft_devices:quota)
        eval_time: 10m
        exp_samples:
          - {labels: '{queue="q"}', value: 16}
      - expr: sum by (cluster, queue) (queue_resource:labelgraft_devices:allocated)
        eval_time: 10m
        exp_samples:
          - {labels: '{queue="q"}', value: 12}
      # Of 1, 3 and 8 minutes. The job of eight days ago is left out.
      - expr: |
          # panel
          quantile by (cluster, queue) (0.5,
            max by (cluster, namespace, job_kind, job_name, queue) (max_over_time(workload_job:labelgraft_wait_seconds:max[7d]))
            and (
              max by (cluster, namespace, job_kind, job_name, queue) (max_over_time(workload_job:labelgraft_job:created_time_seconds[7d]))
              > time() - 7 * 86400
            )
          ) / 60
        eval_time: 10m
        exp_samples:
          - {labels: '{queue="q"}', value: 3}

  - name: a namespace with folded rollups counts each pod once, and they give it no job and no verdict
    interval: 1m
    input_series:
      - {series: 'labelgraft_namespace_over_limit{namespace="red", limit="rollups"}', values: 4x10}
      - {series: 'labelgraft_workload_pending_devices{namespace="red", workload="waits", resource="gpu"}', values: 8x10}
      - {series: 'labelgraft_pod_running_devices{namespace="red", pod="p", node="n1", resource="gpu"}', values: 4x10}
      - {series: 'ksm_gpu_requests_pending{namespace="red", resource="gpu"}', values: 8x10}
      - {series: 'ksm_gpu_requests_running{namespace="red", pod="", node="n1", resource="gpu"}', values: 4x10}
      # This one has the rollups alone.
      - {series: 'labelgraft_namespace_over_limit{namespace="blue", limit="rollups"}', values: 4x10}
      - {series: 'ksm_gpu_requests_pending{namespace="blue", resource="gpu"}', values: 2x10}
      - {series: 'ksm_gpu_requests_running{namespace="blue", pod="", node="n1", resource="gpu"}', values: 3x10}
      - {series: 'ksm_job_start_time_seconds{namespace="blue"}', values: 1x10}
      # The failures of this one are folded, and its successes are not.
      - {series: 'labelgraft_namespace_over_limit{namespace="green", limit="rollups"}', values: 2x10}
      - {series: 'ksm_gpu_requests_failed{namespace="green"}', values: 1x10}
      - {series: 'ksm_job_failed{namespace="green"}', values: 1x10}
      - {series: 'ksm_gpu_requests_succeeded{namespace="green", workload="gang"}', values: 1x10}
      - {series: 'ksm_job_start_time_seconds{namespace="green", workload="gang"}', values: 1x10}
      - {series: 'ksm_gpu_requests_succeeded{namespace="green", workload="done", workload_kind="Job"}', values: 1x10}
      - {series: 'ksm_job_start_time_seconds{namespace="green", workload="done", workload_kind="Job"}', values: 1x10}
      - {series: 'ksm_job_complete{namespace="green", job_name="done"}', values: 1x10}
    promql_expr_test:
      - expr: sum by (cluster, namespace) (workload:labelgraft_devices:pending)
        eval_time: 10m
        exp_samples:
          - {labels: '{namespace="red"}', value: 8}
          - {labels: '{namespace="blue"}', value: 2}
      - expr: sum by (cluster, namespace) (pod:labelgraft_devices:running)
        eval_time: 10m
        exp_samples:
          - {labels: '{namespace="red"}', value: 4}
          - {labels: '{namespace="blue"}', value: 3}
      - expr: count by (cluster, namespace) (workload:labelgraft_job:start_time_seconds)
        eval_time: 10m
        exp_samples:
          - {labels: '{namespace="green"}', value: 2}
      - expr: workload:labelgraft_job:succeeded
        eval_time: 10m
        exp_samples: []

  - name: a namespace that is past its limit counts each pod once, and its jobs get no verdict from their pods
    interval: 1m
    input_series:
      - {series: 'labelgraft_namespace_over_limit{namespace="red", limit="jobs"}', values: 2x10}
      - {series: 'labelgraft_workload_pending_devices{namespace="red", workload="kept", resource="gpu"}', values: 1x10}
      - {series: 'labelgraft_workload_pending_devices{namespace="red", resource="gpu"}', values: 8x10}
      - {series: 'labelgraft_pod_running_devices{namespace="red", pod="", node="n1", resource="gpu"}', values: 4x10}
      - {series: 'ksm_gpu_requests_pending{namespace="red", workload="kept", resource="gpu"}', values: 1x10}
      - {series: 'ksm_gpu_requests_pending{namespace="red", workload="summed", resource="gpu"}', values: 8x10}
      # One of its pods is done, and another runs on.
      - {series: 'ksm_gpu_requests_running{namespace="red", workload="gang", pod="p", node="n1", resource="gpu"}', values: 4x10}
      - {series: 'ksm_gpu_requests_succeeded{namespace="red", workload="gang"}', values: 4x10}
      - {series: 'ksm_job_start_time_seconds{namespace="red", workload="gang"}', values: 1x10}
      # This one is past a limit that sums no demand.
      - {series: 'labelgraft_namespace_over_limit{namespace="blue", limit="suspects"}', values: 1x10}
      - {series: 'ksm_gpu_requests_pending{namespace="blue", workload="book", resource="gpu"}', values: 2x10}
    promql_expr_test:
      - expr: sum by (cluster, namespace) (workload:labelgraft_devices:pending)
        eval_time: 10m
        exp_samples:
          - {labels: '{namespace="red"}', value: 9}
          - {labels: '{namespace="blue"}', value: 2}
      - expr: sum by (cluster, namespace) (pod:labelgraft_devices:running)
        eval_time: 10m
        exp_samples:
          - {labels: '{namespace="red"}', value: 4}
      - expr: workload:labelgraft_job:succeeded
        eval_time: 10m
        exp_samples: []

  - name: A job that was suspended at minute 5 and resumed at minute 8 has waited 3 minutes, long after it stops saying so
    input_series:
      - {series: 'labelgraft_job_created_timestamp_seconds{job_name="a"}', values: '0x40'}
      - {series: 'labelgraft_job_requeued_timestamp_seconds{job_name="a"}', values: _x5 300x2 stale}
      - {series: 'labelgraft_job_start_timestamp_seconds{job_name="a"}', values: _x8 480x32}
    promql_expr_test:
      - expr: sum by (cluster) (workload_job:labelgraft_job:requeued_time_seconds)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 300}]
      - expr: sum by (cluster) (workload_job:labelgraft_wait_seconds:max)
        eval_time: 40m
        exp_samples: [{labels: '{}', value: 180}]

  - name: A quota for one vendor's GPUs is none for a queue that holds another's too
    input_series:
      - {series: 'labelgraft_queue_quota_devices{queue="mixed", resource="nvidia_com_gpu"}', values: 4x5}
      - {series: 'labelgraft_queue_allocated_devices{queue="mixed", resource="amd_com_gpu"}', values: 8x5}
      - {series: 'labelgraft_queue_quota_devices{queue="plain", resource="nvidia_com_gpu"}', values: 4x5}
    promql_expr_test:
      - expr: sum by (cluster, queue) (queue:labelgraft_devices:quota)
        eval_time: 5m
        exp_samples: [{labels: '{queue="plain"}', value: 4}]
