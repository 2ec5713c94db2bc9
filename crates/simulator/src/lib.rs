//! A simulated GPU cluster: its Kubernetes objects, and what dcgm-exporter, AMD's exporter,
//! kube-state-metrics and Volcano would say of it.
//!
//! Every output is a pure function of the time asked for, so tests can repeat a moment and a demo
//! can follow the clock. [`Cluster`] is small and has one of everything; [`Fleet`] is as large as a
//! benchmark needs.
//!
//! ```
//! use std::time::{Duration, SystemTime};
//!
//! use labelgraft_simulator::Cluster;
//!
//! let start = SystemTime::now();
//! let cluster = Cluster::demo(start);
//! let scrape = cluster.dcgm("gpu-h100-1", start).unwrap();
//! assert!(scrape.contains(r#"namespace="llm",pod="pretrain-70b-worker-0""#));
//!
//! assert_eq!(cluster.dcgm("gpu-h100-1", start).unwrap(), scrape);
//! assert_ne!(cluster.dcgm("gpu-h100-1", start + Duration::from_secs(30)).unwrap(), scrape);
//! ```

mod amd;
mod dcgm;
mod demo;
mod dra;
mod fleet;
mod gpu;
mod ident;
mod job;
mod kai;
mod ksm;
mod load;
mod node;
mod objects;
mod pod;
mod resource;
mod snapshot;
mod text;
mod volcano;
mod work;
mod workload;

pub use dcgm::ExporterVersion;
pub use demo::Cluster;
pub use fleet::Fleet;
