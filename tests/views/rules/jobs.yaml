# Jobs and queues. The tests' clock starts at 0, so a start time of -700000 is over 8 days ago.
rule_files: [../../../deploy/helm/labelgraft/files/rules/*.yaml, ../../../deploy/helm/labelgraft/files/example-prices.yaml]
group_eval_order:
  - labelgraft-prices
  - labelgraft-thresholds
  - labelgraft-gpus
  - labelgraft-cards
  - labelgraft-gpu-means
  - labelgraft-scheduler
  - labelgraft-owners
  - labelgraft-workload-means
  - labelgraft-energy-models
  - labelgraft-energy
  - labelgraft-faults
  - labelgraft-work
  - labelgraft-stragglers
  - labelgraft-mig
  - labelgraft-gpu-alerts
  - labelgraft-gpu-slow-alerts
  - labelgraft-proxy-alerts
tests:
  - name: jobs running, started and succeeded
    interval: 1m
    input_series:
      - {series: 'ksm_node_ready{node="n1"}', values: 1x10}
      - {series: 'ksm_node_gpu_capacity{node="n1"}', values: 8x10}
      # Two pods of one running job; a Deployment; and a job without GPUs.
      - series: ksm_gpu_requests_running{namespace="red", workload="runs", workload_kind="VolcanoJob", pod="p"}
        values: 4x10
      - series: ksm_gpu_requests_running{namespace="red", workload="runs", workload_kind="VolcanoJob", pod="q"}
        values: 4x10
      - series: ksm_job_start_time_seconds{namespace="red", workload="runs", workload_kind="VolcanoJob"}
        values: -100x10
      - series: ksm_gpu_requests_running{namespace="red", workload="api", workload_kind="Deployment", pod="r"}
        values: 1x10
      - {series: 'ksm_job_start_time_seconds{namespace="red", workload="cpu", workload_kind="Job"}', values: -100x10}
      - {series: 'ksm_job_failed{namespace="red", job_name="cpu"}', values: 1x10}
      # It fails, Volcano removes its pods, and then the job is deleted with its counter.
      - series: ksm_gpu_requests_running{namespace="red", workload="train", workload_kind="VolcanoJob", pod="s"}
        values: 1 1 stale
      - series: ksm_job_start_time_seconds{namespace="red", workload="train", workload_kind="VolcanoJob"}
        values: -100 -100 stale
      - {series: 'volcano_job_failed_phase_count{job_name="red/train"}', values: _x3 1 1 stale}
      # Its namesake completes.
      - series: ksm_gpu_requests_succeeded{namespace="blue", workload="train", workload_kind="VolcanoJob"}
        values: 1x10
      - series: ksm_job_start_time_seconds{namespace="blue", workload="train", workload_kind="VolcanoJob"}
        values: -100x10
      - {series: 'volcano_job_completed_phase_count{job_name="blue/train"}', values: 1x10}
      # A Job that completes at its second try.
      - {series: 'ksm_gpu_requests_failed{namespace="red", workload="retry", workload_kind="Job"}', values: 1x10}
      - {series: 'ksm_gpu_requests_succeeded{namespace="red", workload="retry", workload_kind="Job"}', values: 1x10}
      - {series: 'ksm_job_start_time_seconds{namespace="red", workload="retry", workload_kind="Job"}', values: -100x10}
      - {series: 'ksm_job_complete{namespace="red", job_name="retry"}', values: 1x10}
      - series: ksm_gpu_requests_succeeded{namespace="red", workload="torch", workload_kind="PyTorchJob"}
        values: 2x10
      - series: ksm_job_start_time_seconds{namespace="red", workload="torch", workload_kind="PyTorchJob"}
        values: -100x10
      # A failure from before the seven days.
      - {series: 'ksm_gpu_requests_failed{namespace="red", workload="old", workload_kind="Job"}', values: 1x10}
      - {series: 'ksm_job_start_time_seconds{namespace="red", workload="old", workload_kind="Job"}', values: -700000x10}
      - {series: 'ksm_job_failed{namespace="red", job_name="old"}', values: 1x10}
    promql_expr_test:
      - expr: sum by (cluster, namespace, workload) (workload:labelgraft_job:succeeded)
        eval_time: 4m
        exp_samples:
          - {labels: '{namespace="red", workload="train"}', value: 0}
          - {labels: '{namespace="blue", workload="train"}', value: 1}
          - {labels: '{namespace="red", workload="retry"}', value: 1}
          - {labels: '{namespace="red", workload="torch"}', value: 1}
          - {labels: '{namespace="red", workload="old"}', value: 0}
      - expr: sum by (cluster, workload) (workload:labelgraft_job:running)
        eval_time: 10m
        exp_samples: [{labels: '{workload="runs"}', value: 1}]
      - expr: sum by (cluster, workload) (workload:labelgraft_job:start_time_seconds{workload=~"old|cpu|api"})
        eval_time: 10m
        exp_samples: [{labels: '{workload="old"}', value: -700000}]
      - expr: |
          # panel
          count(group by (cluster, namespace, workload, workload_kind) (workload:labelgraft_job:running)) or 0
          * count(node:labelgraft_ready:bool)
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 1}]
      # runs, train twice, retry and torch.
      - expr: |
          # panel
          count(min by (cluster, namespace, workload, workload_kind)
          (min_over_time(workload:labelgraft_job:start_time_seconds[7d])) > time() - 7 * 86400) or 0 *
          count(node:labelgraft_ready:bool)
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 5}]
      - expr: |
          # panel
          avg(min by (cluster, namespace, workload, workload_kind)
          (last_over_time(workload:labelgraft_job:succeeded[7d])) and min by (cluster, namespace, workload,
          workload_kind) (min_over_time(workload:labelgraft_job:start_time_seconds[7d])) > time() - 7 * 86400
          unless group by (cluster, namespace, workload, workload_kind) (workload:labelgraft_job:running))
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 0.75}]

  - name: pods give the verdict only when the last has ended
    interval: 1m
    input_series:
      - series: ksm_job_start_time_seconds{namespace="red", workload="torch", workload_kind="PyTorchJob"}
        values: '0x5'
      - {series: 'ksm_gpu_requests_failed{namespace="red", workload="torch", workload_kind="PyTorchJob"}', values: 1x5}
      - series: ksm_gpu_requests_running{namespace="red", workload="torch", workload_kind="PyTorchJob", pod="p"}
        values: 1x2 stale
      - series: ksm_gpu_requests_succeeded{namespace="red", workload="torch", workload_kind="PyTorchJob"}
        values: _x3 1x2
    promql_expr_test:
      - expr: sum by (cluster) (workload:labelgraft_job:succeeded)
        eval_time: 2m
        exp_samples: []
      - expr: sum by (cluster) (workload:labelgraft_job:succeeded)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 0}]

  - name: no jobs is 0, but no kube-state-metrics is no data
    interval: 1m
    input_series:
      - {series: 'ksm_node_ready{node="n1"}', values: 1x2 stale}
      - {series: 'ksm_node_gpu_capacity{node="n1"}', values: 8x2 stale}
    promql_expr_test:
      - expr: |
          # panel
          count(group by (cluster, namespace, workload, workload_kind) (workload:labelgraft_job:running)) or 0
          * count(node:labelgraft_ready:bool)
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 0}]
      - expr: |
          # panel
          count(group by (cluster, namespace, workload, workload_kind) (workload:labelgraft_job:running)) or 0
          * count(node:labelgraft_ready:bool)
        eval_time: 5m
        exp_samples: []

  - name: Volcano's queues
    interval: 1m
    input_series:
      - series: volcano_queue_capacity_scalar_resources{queue_name="train", resource="nvidia.com/gpu"}
        values: 16000x2
      - series: volcano_queue_deserved_scalar_resources{queue_name="train", resource="nvidia.com/gpu"}
        values: 14000x2
      - series: volcano_queue_allocated_scalar_resources{queue_name="train", resource="nvidia.com/gpu"}
        values: 12000x2
      - series: volcano_queue_request_scalar_resources{queue_name="train", resource="nvidia.com/gpu"}
        values: 18000x2
      - series: volcano_queue_request_scalar_resources{queue_name="train", resource="amd.com/gpu"}
        values: 2000x2
      - {series: 'volcano_queue_allocated_scalar_resources{queue_name="train", resource="pods"}', values: 99000x2}
      - {series: 'volcano_queue_capacity_scalar_resources{queue_name="open", resource="nvidia.com/gpu"}', values: '0x2'}
      - series: volcano_queue_allocated_scalar_resources{queue_name="open", resource="nvidia.com/gpu"}
        values: 1000x2
    promql_expr_test:
      - expr: sum by (cluster, queue) (queue:labelgraft_devices:quota)
        eval_time: 2m
        exp_samples: [{labels: '{queue="train"}', value: 16}]
      - expr: sum by (cluster, queue) (queue:labelgraft_devices:deserved)
        eval_time: 2m
        exp_samples: [{labels: '{queue="train"}', value: 14}]
      - expr: sum by (cluster, queue) (queue:labelgraft_devices:allocated)
        eval_time: 2m
        exp_samples: [{labels: '{queue="train"}', value: 12}, {labels: '{queue="open"}', value: 1}]
      - expr: sum by (cluster, queue) (queue:labelgraft_devices:requested)
        eval_time: 2m
        exp_samples: [{labels: '{queue="train"}', value: 20}]
      - expr: |
          # panel
          100 * (sum by (cluster, queue) (queue:labelgraft_devices:allocated) / sum by (cluster, queue)
          (queue:labelgraft_devices:quota))
        eval_time: 2m
        exp_samples: [{labels: '{queue="train"}', value: 75}]
