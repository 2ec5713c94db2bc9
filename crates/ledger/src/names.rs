//! The name of each family that the ledger serves.

#![expect(missing_docs, reason = "each family's help text describes it")]

pub const SHARE: &str = "labelgraft_gpu_share";
pub const BUSY: &str = "labelgraft_gpu_busy";
pub const POWER_WATTS: &str = "labelgraft_gpu_power_watts";
pub const SM_BUSY: &str = "labelgraft_gpu_sm_busy";
pub const TENSOR_BUSY: &str = "labelgraft_gpu_tensor_busy";
pub const DRAM_BUSY: &str = "labelgraft_gpu_dram_busy";
pub const VIDEO_BUSY: &str = "labelgraft_gpu_video_busy";
pub const MEMORY_USED_BYTES: &str = "labelgraft_gpu_memory_used_bytes";
pub const ACCESS_INFO: &str = "labelgraft_gpu_access_info";
pub const UNPLACED: &str = "labelgraft_gpu_unplaced";
pub const CARD_MEMORY_SIZE_BYTES: &str = "labelgraft_card_memory_size_bytes";
pub const CARD_TEMPERATURE_CELSIUS: &str = "labelgraft_card_temperature_celsius";
pub const CARD_POWER_LIMIT_WATTS: &str = "labelgraft_card_power_limit_watts";
pub const CARD_ENERGY_JOULES_TOTAL: &str = "labelgraft_card_energy_joules_total";
pub const CARD_SM_CLOCK_HERTZ: &str = "labelgraft_card_sm_clock_hertz";
pub const CARD_THERMAL_THROTTLE_SECONDS_TOTAL: &str = "labelgraft_card_thermal_throttle_seconds_total";
pub const CARD_LAST_XID: &str = "labelgraft_card_last_xid";
pub const CARD_RECENT_XIDS: &str = "labelgraft_card_recent_xids";
pub const CARD_UNCORRECTABLE_ECC_ERRORS_TOTAL: &str = "labelgraft_card_uncorrectable_ecc_errors_total";
pub const CARD_UNCORRECTABLE_REMAPPED_ROWS_TOTAL: &str = "labelgraft_card_uncorrectable_remapped_rows_total";
pub const CARD_UNHEALTHY: &str = "labelgraft_card_unhealthy";
pub const CARD_ROW_REMAP_FAILED: &str = "labelgraft_card_row_remap_failed";
pub const CARD_ROW_REMAP_PENDING: &str = "labelgraft_card_row_remap_pending";
