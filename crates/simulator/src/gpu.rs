//! GPU models, and the cards of a node.

use crate::ident;

/// Compute slices of a card that supports MIG.
const MIG_SLICES: f64 = 7.0;

#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) name: &'static str,
    pub(crate) memory_mib: u32,
    pub(crate) idle_watts: f64,
    /// What full activity adds to `idle_watts`.
    pub(crate) dynamic_watts: f64,
    pub(crate) limit_watts: f64,
    pub(crate) sm_mhz: f64,
    pub(crate) memory_mhz: f64,
}

pub(crate) static H100: Model = Model {
    name: "NVIDIA H100 80GB HBM3",
    memory_mib: 81_559,
    idle_watts: 70.0,
    dynamic_watts: 600.0,
    limit_watts: 700.0,
    sm_mhz: 1980.0,
    memory_mhz: 2619.0,
};

pub(crate) static A100: Model = Model {
    name: "NVIDIA A100-SXM4-80GB",
    memory_mib: 81_920,
    idle_watts: 60.0,
    dynamic_watts: 320.0,
    limit_watts: 400.0,
    sm_mhz: 1410.0,
    memory_mhz: 1593.0,
};

pub(crate) static L40S: Model = Model {
    name: "NVIDIA L40S",
    memory_mib: 46_068,
    idle_watts: 35.0,
    dynamic_watts: 300.0,
    limit_watts: 350.0,
    sm_mhz: 2520.0,
    memory_mhz: 9001.0,
};

pub(crate) static L4: Model = Model {
    name: "NVIDIA L4",
    memory_mib: 23_034,
    idle_watts: 16.0,
    dynamic_watts: 54.0,
    limit_watts: 72.0,
    sm_mhz: 2040.0,
    memory_mhz: 6251.0,
};

pub(crate) static MI300X: Model = Model {
    name: "AMD Instinct MI300X OAM",
    memory_mib: 196_592,
    idle_watts: 150.0,
    dynamic_watts: 580.0,
    limit_watts: 750.0,
    sm_mhz: 2100.0,
    memory_mhz: 1300.0,
};

/// A MIG instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instance {
    pub(crate) id: u32,
    pub(crate) slices: u32,
}

impl Instance {
    pub(crate) const fn new(id: u32, slices: u32) -> Self {
        Self { id, slices }
    }

    /// Memory on an 80 GB card, which has eight memory slices to seven of compute.
    pub(crate) fn gigabytes(self) -> u32 {
        10 * self.slices.next_power_of_two()
    }

    pub(crate) fn profile(self) -> String {
        format!("{}g.{}gb", self.slices, self.gigabytes())
    }

    /// Its resource under the mixed strategy.
    pub(crate) fn resource(self) -> String {
        format!("nvidia.com/mig-{}", self.profile())
    }

    pub(crate) fn share(self) -> f64 {
        f64::from(self.slices) / MIG_SLICES
    }
}

/// The last XID error of a card.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Xid {
    pub(crate) code: u32,
    pub(crate) message: &'static str,
    pub(crate) seconds_ago: i64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Card {
    pub(crate) uuid: String,
    /// Empty unless the card is in MIG mode.
    pub(crate) instances: Vec<Instance>,
    /// Whether it is one of AMD's in mode cpx.
    pub(crate) is_partitioned: bool,
    /// Whether the exporter gives a device total and per-pod values, as it does from 4.8.2.
    pub(crate) per_pod_values: bool,
    /// Whether the exporter names one sharer and no replica, as it does without `--kubernetes-virtual-gpus`.
    pub(crate) names_one_sharer: bool,
    pub(crate) xid: Option<Xid>,
    /// Uncorrectable memory errors. The device plugin withdraws a card that has any.
    pub(crate) double_bit_errors: u32,
    /// Whether a memory row waits to be remapped at the next reset.
    pub(crate) has_pending_remap: bool,
    /// Whether it overheats under any load, and lowers its clock.
    pub(crate) is_badly_cooled: bool,
    /// Work of pods that have since been deleted, which the energy counter still holds.
    pub(crate) past_full_power_seconds: f64,
}

impl Card {
    pub(crate) fn new(node: &str, index: usize) -> Self {
        Self { uuid: format!("GPU-{}", ident::uuid(&format!("{node}/{index}"))), ..Self::default() }
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.double_bit_errors == 0
    }

    /// The UUID of one of its MIG instances, which tells neither the card nor the instance's id.
    pub(crate) fn instance_uuid(&self, instance: Instance) -> String {
        format!("MIG-{}", ident::uuid(&format!("{}/{}", self.uuid, instance.id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_are_those_of_an_80_gb_card() {
        let profiles = [1, 2, 3, 4, 7].map(|slices| Instance::new(0, slices).profile());
        assert_eq!(profiles, ["1g.10gb", "2g.20gb", "3g.40gb", "4g.40gb", "7g.80gb"]);
    }
}
