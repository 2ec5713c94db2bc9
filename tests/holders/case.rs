//! All that follows from one seed.

use std::fmt;

use fastrand::Rng;
use serde_json::Value;
use strum::VariantArray;

use crate::sources::Sources;
use crate::truth::{Kind, Node, User};
use crate::{amd_exporter, exporter, objects};

/// A true allocation, and what the ledger is shown of it.
pub(crate) struct Case {
    pub seed: u64,
    pub node: Node,
    pub sources: Sources,
    pub objects: Vec<Value>,
    pub body: String,
}

impl Case {
    /// The seeds take the kinds of node in turn.
    pub(crate) fn new(seed: u64, choose_sources: fn(&mut Rng) -> Sources) -> Self {
        let mut rng = Rng::with_seed(seed);
        let node = Node::random(Kind::VARIANTS[seed as usize % Kind::VARIANTS.len()], &mut rng);
        let sources = choose_sources(&mut rng);
        let objects = objects::all(&node, &sources);
        let write = if node.kind.is_amd() { amd_exporter::body } else { exporter::body };
        let body = write(&node, &sources, &mut rng);
        Self { seed, node, sources, objects, body }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Node { kind, cards, replicas, .. } = self.node;
        writeln!(
            out,
            "Seed {}: {kind:?}, {cards} cards, {replicas} replicas\n{:?}",
            self.seed, self.sources
        )?;
        writeln!(out, "The truth:")?;
        for user @ User { pod, container } in self.node.users() {
            for grant in &container.grants {
                let claim = container.claim.as_deref().unwrap_or("");
                writeln!(
                    out,
                    "  {:?} {:?} {} {:?} of {:?} {claim}",
                    pod.role,
                    pod.state,
                    user.path(),
                    grant.part,
                    grant.device
                )?;
            }
        }
        writeln!(out, "The objects:")?;
        self.objects.iter().try_for_each(|object| writeln!(out, "{object}"))?;
        write!(out, "The scrape:\n{}", self.body)
    }
}
