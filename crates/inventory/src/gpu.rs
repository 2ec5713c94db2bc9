//! What the GPU ledger needs of a pod's containers.

use labelgraft_enrich::{Container, Entries, GpuUse, Owner, Scheduler, Text};

use crate::object::{self, ContainerStatus, Many, Spec, Status};

const SCHEDULERS: [Scheduler; 2] = [Scheduler::Volcano, Scheduler::Hami];
/// How the names of GPU resources start. Network cards are under `nvidia.com/` too.
const GPU_RESOURCES: [&str; 3] = ["nvidia.com/gpu", "nvidia.com/mig-", "volcano.sh/vgpu-"];

/// `None` for the great majority of pods, which have no vGPU record and no suspect container.
pub(crate) fn gpu_use(
    annotations: &Entries,
    owner: Option<Owner<'_>>,
    spec: &Spec,
    status: &Status,
) -> Option<Box<GpuUse>> {
    // Drivers, plugins and agents are privileged on every node.
    let is_daemon = owner.is_some_and(|owner| owner.kind == "DaemonSet");
    let is_running = |statuses: &Many<ContainerStatus>, name: &str| {
        let status = statuses.iter().flatten().find(|status| status.name.0 == name)?;
        Some(status.state.as_ref().is_some_and(|state| state.running.is_some()))
    };
    // These are never started again once they have ended.
    let passing = |containers: &Many<object::Container>, statuses| -> Vec<_> {
        let record = |container: &object::Container| {
            let is_running = is_running(statuses, &container.name).unwrap_or(false);
            record(container, is_running, is_running && !is_daemon)
        };
        containers.iter().flatten().map(record).collect()
    };
    let mut containers = passing(&spec.init_containers, &status.init_container_statuses);
    containers.extend(spec.containers.iter().flatten().map(|container| {
        let is_running =
            is_running(&status.container_statuses, &container.name).unwrap_or(status.phase.0 == "Running");
        record(container, is_running, !is_daemon)
    }));
    containers.extend(passing(&spec.ephemeral_containers, &status.ephemeral_container_statuses));
    let allocations =
        SCHEDULERS.map(|scheduler| Text::from(annotations.get(scheduler.allocation_key()).unwrap_or("")));

    let has_suspect =
        containers.iter().any(|container| container.is_privileged || container.visible_devices.is_some());
    let has_record = allocations.iter().any(|allocation| !allocation.is_empty());
    (has_suspect || has_record).then(|| Box::new(GpuUse { allocations, containers }))
}

fn record(container: &object::Container, is_running: bool, may_be_suspect: bool) -> Container {
    let limits = container.resources.as_ref().and_then(|resources| resources.limits.as_ref());
    let asks_for_gpu = limits.into_iter().flatten().any(|(resource, amount)| {
        GPU_RESOURCES.iter().any(|prefix| resource.starts_with(prefix)) && quantity(amount) != Some(0)
    });
    let visible_devices = (container.visible_devices.as_deref().map(str::trim))
        .filter(|devices| may_be_suspect && !asks_for_gpu && !matches!(*devices, "" | "void" | "none"))
        .map(|devices| {
            devices.split(',').map(str::trim).filter(|id| id.starts_with("GPU-")).map(Text::from).collect()
        });
    let is_privileged =
        container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
    Container {
        name: container.name.0.clone(),
        is_running,
        limits: SCHEDULERS.map(|scheduler| scheduler.limit(|resource| quantity(limits?.get(resource)?))),
        is_privileged: is_privileged && may_be_suspect,
        visible_devices,
    }
}

/// A whole quantity. The API server writes 20000 as `20k`.
fn quantity(written: &serde_json::Value) -> Option<u64> {
    let Some(text) = written.as_str() else { return written.as_u64() };
    let number = text.trim_end_matches(char::is_alphabetic);
    let (unit, base) = text[number.len()..]
        .strip_suffix('i')
        .map_or((&text[number.len()..], 1000f64), |unit| (unit, 1024.0));
    let power = match unit {
        "" => 0,
        "k" | "K" => 1,
        _ => ["M", "G", "T", "P", "E"].iter().position(|&larger| larger == unit)? as i32 + 2,
    };
    Some((number.parse::<f64>().ok()? * base.powi(power)) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_the_api_server_writes_them() {
        for (text, expected) in
            [("2", 2), ("20k", 20_000), ("4Ki", 4096), ("1e3", 1000), ("2M", 2_000_000), ("-1", 0)]
        {
            assert_eq!(quantity(&text.into()), Some(expected), "{text}");
        }
        assert_eq!(quantity(&"many".into()), None);
    }
}
