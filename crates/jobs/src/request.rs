//! What one pod asks for.

use labelgraft_enrich::Text;

/// One entry of a pod's list of claims.
#[derive(Clone, Debug, PartialEq)]
pub struct ClaimRef {
    /// The claim's name. It is empty until the claim has been made from its template.
    pub claim: Text,
    /// The template's name. It is empty for a claim that the pod names itself, and may share with other pods.
    pub template: Text,
}

/// The GPUs that one pod asks for: through resources, and through claims, whose size is looked up later.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuRequest {
    /// The number of devices of each resource.
    pub devices: Vec<(Text, f64)>,
    /// Its claims, which may be for other devices too.
    pub claims: Vec<ClaimRef>,
    /// Whether it wants only some of each device's memory or cores.
    pub is_for_parts: bool,
}

impl GpuRequest {
    /// Whether it is sure to be for no GPU.
    pub fn is_empty(&self) -> bool {
        self.devices.is_empty() && self.claims.is_empty()
    }

    /// About how many bytes of memory its entries take.
    pub(crate) fn memory(&self) -> usize {
        let devices = self.devices.iter().map(|(resource, _)| size_of::<(Text, f64)>() + resource.len());
        let claims = self.claims.iter().map(|it| size_of::<ClaimRef>() + it.claim.len() + it.template.len());
        devices.chain(claims).sum()
    }
}
