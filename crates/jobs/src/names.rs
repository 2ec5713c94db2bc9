//! The name of each family that this crate serves.

#![expect(missing_docs, reason = "each family's help text describes it")]

pub const JOB_STATE: &str = "labelgraft_job_state";
pub const JOB_PODS: &str = "labelgraft_job_pods";
pub const JOB_CREATED_TIMESTAMP_SECONDS: &str = "labelgraft_job_created_timestamp_seconds";
pub const JOB_REQUEUED_TIMESTAMP_SECONDS: &str = "labelgraft_job_requeued_timestamp_seconds";
pub const JOB_START_TIMESTAMP_SECONDS: &str = "labelgraft_job_start_timestamp_seconds";
pub const JOB_END_TIMESTAMP_SECONDS: &str = "labelgraft_job_end_timestamp_seconds";
pub const POD_RUNNING_DEVICES: &str = "labelgraft_pod_running_devices";
pub const WORKLOAD_PENDING_DEVICES: &str = "labelgraft_workload_pending_devices";
pub const WORKLOAD_WAITING_PODS: &str = "labelgraft_workload_waiting_pods";
pub const WORKLOAD_WAITING_SINCE_TIMESTAMP_SECONDS: &str =
    "labelgraft_workload_waiting_since_timestamp_seconds";
pub const WORKLOAD_WAITING_INFO: &str = "labelgraft_workload_waiting_info";
pub const NODE_VM_INFO: &str = "labelgraft_node_vm_info";
pub const NODE_CAPACITY_DEVICES: &str = "labelgraft_node_capacity_devices";
pub const NODE_ALLOCATABLE_DEVICES: &str = "labelgraft_node_allocatable_devices";
pub const NODE_FREE_DEVICES: &str = "labelgraft_node_free_devices";
pub const NODE_DRA_INFO: &str = "labelgraft_node_dra_info";
pub const NODE_CLOSED_INFO: &str = "labelgraft_node_closed_info";
pub const CLUSTER_FITTING_PODS: &str = "labelgraft_cluster_fitting_pods";
pub const CLUSTER_STRANDED_DEVICES: &str = "labelgraft_cluster_stranded_devices";
pub const QUEUE_QUOTA_DEVICES: &str = "labelgraft_queue_quota_devices";
pub const QUEUE_DESERVED_DEVICES: &str = "labelgraft_queue_deserved_devices";
pub const QUEUE_ALLOCATED_DEVICES: &str = "labelgraft_queue_allocated_devices";
pub const LOCAL_QUEUE_INFO: &str = "labelgraft_local_queue_info";
pub const NAMESPACE_OVER_LIMIT: &str = labelgraft_enrich::LeftOut::METRIC;
