//! The name under which a MIG instance's profile is served, and so priced.
//!
//! People know a profile by the device plugin's name for it, which the exporter may misspell. Only what a node
//! says of itself corrects that. So no tenant has a say, and the name does not change with the holder.

use labelgraft_enrich::Text;

use crate::mig;
use crate::node_view::NodeView;
use crate::records::dra::SliceIndex;

/// The profiles that one node names, in the device plugin's spelling.
pub(crate) struct ProfileNames(Vec<String>);

impl ProfileNames {
    pub(crate) fn of(view: &NodeView<'_>) -> Self {
        let of_node = view.gpu_node.into_iter().flat_map(|node| &node.mig_profiles);
        let slices = view.cluster.index::<SliceIndex>();
        let of_slices = slices.into_iter().flat_map(|slices| slices.mig_profiles_on(view.name));
        Self(of_node.chain(of_slices).map(|profile| as_in_resources(profile)).collect())
    }

    /// The node's name for a profile of the exporter's, or else the exporter's own.
    pub(crate) fn name(&self, exported: &str) -> Text {
        let exported = as_in_resources(exported);
        let gigabytes = |profile: &str| mig::gigabytes_of_profile(profile).unwrap_or(0);
        let own = gigabytes(&exported);
        // A node with two models of card can have two that fit. The exporter errs on the low side.
        let distance = |known: &&String| (gigabytes(known).abs_diff(own), gigabytes(known) < own);
        let fitting = self.0.iter().filter(|known| mig::is_same_profile(known, &exported));
        fitting.min_by_key(distance).unwrap_or(&exported).as_str().into()
    }
}

/// A resource's name cannot have a `+`, so `1g.10gb+me` is `1g.10gb.me` there.
fn as_in_resources(profile: &str) -> String {
    profile.replace('+', ".")
}
