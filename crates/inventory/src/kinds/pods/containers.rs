//! Describes a pod's containers to the GPU ledger.

use labelgraft_ledger::ContainerSpec;

use super::wire::{Container, ContainerStatus, Spec, Status};
use crate::wire::Many;

/// Init containers first, and ephemeral ones last.
pub(super) fn all<'a>(spec: &'a Spec, status: &Status) -> Vec<ContainerSpec<'a>> {
    let mut all = Vec::new();
    for container in spec.init_containers.iter().flatten() {
        let is_running = is_running(container, &status.init_container_statuses).unwrap_or(false);
        all.push(describe(container).running(is_running).runs_once());
    }
    for container in spec.containers.iter().flatten() {
        let is_running =
            is_running(container, &status.container_statuses).unwrap_or(status.phase.0 == "Running");
        all.push(describe(container).running(is_running));
    }
    for container in spec.ephemeral_containers.iter().flatten() {
        let is_running = is_running(container, &status.ephemeral_container_statuses).unwrap_or(false);
        all.push(describe(container).running(is_running).runs_once());
    }
    all
}

/// `None` where the pod's status does not list the container.
fn is_running(container: &Container, statuses: &Many<ContainerStatus>) -> Option<bool> {
    let status = statuses.iter().flatten().find(|status| status.name.0 == container.name.0)?;
    Some(status.state.as_ref().is_some_and(|state| state.running.is_some()))
}

fn describe(container: &Container) -> ContainerSpec<'_> {
    let limits = container.resources.iter().flat_map(|resources| &resources.limits).flatten();
    let is_privileged =
        container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
    ContainerSpec::new(&container.name)
        .limits(limits.map(|(resource, amount)| (resource.as_str(), quantity(amount))))
        .privileged(is_privileged)
        .visible_devices(container.visible_devices.as_deref())
}

/// A whole quantity. The API server writes 20000 as `20k`.
fn quantity(written: &serde_json::Value) -> Option<u64> {
    let Some(text) = written.as_str() else { return written.as_u64() };
    let number = text.trim_end_matches(char::is_alphabetic);
    let suffix = &text[number.len()..];
    let base: f64 = if suffix.ends_with('i') { 1024.0 } else { 1000.0 };
    let power = match suffix.strip_suffix('i').unwrap_or(suffix) {
        "" => 0,
        "k" | "K" => 1,
        unit => ["M", "G", "T", "P", "E"].iter().position(|&larger| larger == unit)? as i32 + 2,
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
