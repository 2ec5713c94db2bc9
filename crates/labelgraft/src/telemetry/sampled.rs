//! The metrics that are read off the cache and the process at each request.

use std::sync::atomic::AtomicU64;

use labelgraft_inventory::Inventory;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::{Counters, OwnLabels, add, labels, register, unix_seconds};

type Gauges = Family<OwnLabels, Gauge<f64, AtomicU64>>;

pub(super) fn cache(inventory: &Inventory) -> Registry {
    let mut registry = Registry::with_prefix("labelgraft");
    let r = &mut registry;
    let synced: Gauge = register(r, "cache_synced", "Whether the cache has synced for the first time");
    let objects: Gauges = register(r, "cache_objects", "Objects in the cache");
    let contact: Gauges =
        register(r, "apiserver_last_contact_timestamp_seconds", "When the API server last answered, or 0");
    let up: Gauges = register(r, "apiserver_watch_up", "Whether the watch is open");
    let errors: Counters = register(r, "apiserver_errors", "Lists and watches that failed");
    let lists: Counters = register(r, "apiserver_lists", "Full lists that were read");

    synced.set(inventory.check_synced().is_ok().into());
    for kind in inventory.kinds() {
        let resource = ("resource", kind.resource);
        objects.get_or_create(&labels([resource, ("state", "live")])).set(kind.live as f64);
        objects.get_or_create(&labels([resource, ("state", "deleted")])).set(kind.deleted as f64);
        if let Some(watch) = &kind.watch {
            // An optional kind may rightly go without contact, and an alert reads this as an outage.
            if kind.is_required {
                contact.get_or_create(&labels([resource])).set(watch.last_contact.map_or(0.0, unix_seconds));
            }
            up.get_or_create(&labels([resource])).set(u8::from(watch.is_up).into());
            add(&errors, [resource], watch.errors);
            add(&lists, [resource], watch.lists);
        }
    }
    registry
}

#[cfg(not(target_os = "linux"))]
pub(super) fn process() -> Registry {
    Registry::default()
}

#[cfg(target_os = "linux")]
pub(super) fn process() -> Registry {
    use procfs::process::{LimitValue, Process};
    use prometheus_client::metrics::counter::ConstCounter;
    use prometheus_client::metrics::gauge::ConstGauge;

    let mut registry = Registry::with_prefix("process");
    let Ok(process) = Process::myself() else { return registry };
    let Ok(stat) = process.stat() else { return registry };
    let ticks = procfs::ticks_per_second();
    let max_fds = process.limits().ok().and_then(|limits| match limits.max_open_files.soft_limit {
        LimitValue::Value(limit) => Some(limit),
        LimitValue::Unlimited => None,
    });
    let start = procfs::boot_time_secs().ok().map(|boot| boot + stat.starttime / ticks);
    let cpu = (stat.utime + stat.stime) as f64 / ticks as f64;
    registry.register("cpu_seconds", "User and system CPU time", ConstCounter::new(cpu));
    for (name, help, value) in [
        ("resident_memory_bytes", "Resident memory", Some(stat.rss * procfs::page_size())),
        ("virtual_memory_bytes", "Virtual memory", Some(stat.vsize)),
        ("open_fds", "Open file descriptors", process.fd_count().ok().map(|count| count as u64)),
        ("max_fds", "The limit on open file descriptors", max_fds),
        ("threads", "Threads", stat.num_threads.try_into().ok()),
        ("start_time_seconds", "When the process started", start),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
    registry
}
