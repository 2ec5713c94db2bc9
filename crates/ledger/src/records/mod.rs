//! What the cache keeps for the ledger, beside the records that the join reads.

mod binding;
mod container;
pub mod dra;
mod node;
mod pod;
mod recorded;
mod requested;
mod spec;
mod trim;

pub use self::binding::{Binding, BindingIndex};
pub use self::container::ContainerSpec;
pub use self::node::{GpuNode, GpuNodeIndex, Offered};
pub(crate) use self::pod::GpuContainer;
pub use self::pod::{ClaimUse, GpuPod, GpuPodIndex, Role};
pub use self::spec::PodSpec;
