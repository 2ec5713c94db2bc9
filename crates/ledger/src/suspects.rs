//! Finds the containers that may be at work on a card that is busy but unallocated.

use labelgraft_enrich::Text;

use crate::node_view::NodeView;
use crate::{Card, Holder};

/// A container that can reach GPUs which it was not given. It never counts as a holder.
#[derive(Clone, Debug)]
pub struct Suspect {
    /// The container.
    pub holder: Holder,
    /// The name of its node.
    pub node: Text,
    /// How it can reach them: `privileged` or `visible_devices`.
    pub access: &'static str,
    /// The card that it names, where that is one of the scrape's.
    pub(crate) uuid: Option<Text>,
}

/// The suspects on one node, given the cards of the scrape.
pub(crate) fn on_node(view: &NodeView<'_>, cards: &[Card]) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for pod in view.pods.iter().filter(|it| it.pod.phase == "Running") {
        for container in &pod.containers {
            let mut add = |access, uuid| {
                suspects.push(Suspect {
                    holder: pod.holder(container),
                    node: view.name.into(),
                    access,
                    uuid,
                });
            };
            if container.is_privileged {
                add("privileged", None);
            }
            let named = container.visible_devices.as_ref().filter(|_| view.vendor.obeys_visible_devices);
            let Some(named) = named else { continue };
            let known: Vec<_> = cards.iter().filter(|card| named.contains(&card.uuid)).collect();
            if known.is_empty() {
                add("visible_devices", None);
            }
            for card in known {
                add("visible_devices", Some(card.uuid.clone()));
            }
        }
    }
    suspects
}
