//! How many GPUs a pod's DRA claims stand for.

use foldhash::{HashMap, HashSet};
use labelgraft_enrich::{Snapshot, Text};

use crate::{ClaimRef, GpuRequest, Records};

/// The GPUs that a ResourceClaim or a ResourceClaimTemplate stands for.
#[derive(Debug, PartialEq)]
pub struct ClaimSize {
    /// The namespace that it is in.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
    /// Whether it is a template, from which each pod gets such a claim.
    pub is_template: bool,
    /// The number of devices of each class.
    pub devices: Vec<(Text, f64)>,
}

/// Turns requests into numbers of devices. A claim that pods share counts for the first of them alone.
pub(crate) struct Counter<'a> {
    claims: HashMap<(&'a str, &'a str), &'a ClaimSize>,
    templates: HashMap<(&'a str, &'a str), &'a ClaimSize>,
    counted: HashSet<(&'a str, &'a str)>,
}

/// Some pods, each of which asks for the same number of devices of one resource.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub resource: &'a str,
    pub devices_per_pod: f64,
    pub pods: u64,
}

impl Wanted<'_> {
    pub(crate) fn devices(&self) -> f64 {
        self.devices_per_pod * self.pods as f64
    }
}

impl<'a> Counter<'a> {
    pub(crate) fn new(cluster: &'a Snapshot) -> Self {
        let by_name = |is_template| {
            let sizes =
                Records::<ClaimSize>::of(cluster).iter().filter(|size| size.is_template == is_template);
            sizes.map(|size| ((&*size.namespace, &*size.name), &**size)).collect()
        };
        Self { claims: by_name(false), templates: by_name(true), counted: HashSet::default() }
    }

    /// Whether a request is for any GPU. Claims can be for other devices too.
    pub(crate) fn wants_gpus(&self, namespace: &'a str, request: &'a GpuRequest) -> bool {
        !request.devices.is_empty()
            || request.claims.iter().any(|entry| self.size(namespace, entry).is_some())
    }

    /// What `pods` pods with this request ask for between them.
    pub(crate) fn count(
        &mut self,
        namespace: &'a str,
        request: &'a GpuRequest,
        pods: u64,
    ) -> Vec<Wanted<'a>> {
        let mut wants = Vec::new();
        add(&mut wants, &request.devices, pods);
        for entry in &request.claims {
            let Some(size) = self.size(namespace, entry) else { continue };
            if size.is_template {
                add(&mut wants, &size.devices, pods);
            } else if self.counted.insert((namespace, &size.name)) {
                add(&mut wants, &size.devices, 1);
            }
        }
        wants
    }

    fn size(&self, namespace: &'a str, entry: &'a ClaimRef) -> Option<&'a ClaimSize> {
        let claim = self.claims.get(&(namespace, &*entry.claim));
        claim.or_else(|| self.templates.get(&(namespace, &*entry.template))).copied()
    }
}

fn add<'a>(wants: &mut Vec<Wanted<'a>>, devices: &'a [(Text, f64)], pods: u64) {
    for (resource, amount) in devices {
        match wants.iter_mut().find(|want| want.resource == resource && want.pods == pods) {
            Some(want) => want.devices_per_pod += amount,
            None => wants.push(Wanted { resource, devices_per_pod: *amount, pods }),
        }
    }
}
