//! The kinds of job, one family to a module. Each makes an outline of its object, and `outline` makes the
//! record of that.

mod batch;
mod jobset;
mod kubeflow;
mod outline;
mod ray;
mod train;
mod volcano;
mod workloads;

pub(crate) use self::batch::BatchJobs;
pub(crate) use self::jobset::JobSets;
pub(crate) use self::kubeflow::{JaxJobs, MpiJobs, PaddleJobs, PyTorchJobs, TfJobs, XgBoostJobs};
pub(crate) use self::outline::Jobs;
pub(crate) use self::ray::RayJobs;
pub(crate) use self::train::TrainJobs;
pub(crate) use self::volcano::VolcanoJobs;
pub(crate) use self::workloads::KueueWorkloads;
