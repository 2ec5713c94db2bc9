//! kube-state-metrics: family by family, so that each object recurs all through the body.

mod jobs;
mod nodes;
mod pods;

use crate::ident;
use crate::snapshot::Snapshot;
use crate::text::{Exposition, GoFloat, Label};

/// The body of one shard. Each shard has every family, and the objects whose UID hashes to it.
pub(crate) fn render(cluster: &Snapshot, shard: usize, shards: usize) -> String {
    assert!(shard < shards, "there is no shard {shard} among {shards}");
    let mine = |id: &str| ident::hash(id) % shards as u64 == shard as u64;
    let mut out = Exposition::default();
    jobs::write(&mut out, cluster, mine);
    nodes::write(&mut out, cluster, mine);
    pods::write(&mut out, cluster, mine);
    out.finish()
}

/// A family's name, its help, and how to write one object's series.
type Family<T> = (&'static str, &'static str, fn(&T, &mut Series));

fn write_families<T>(
    out: &mut Exposition,
    families: &[Family<T>],
    objects: &[T],
    identify: fn(&T) -> Vec<Label<'_>>,
) {
    let identities: Vec<_> = objects.iter().map(identify).collect();
    for (name, help, write) in families {
        out.family(name, if name.ends_with("_total") { "counter" } else { "gauge" }, help);
        for (object, identity) in objects.iter().zip(&identities) {
            write(object, &mut Series { out, identity });
        }
    }
}

/// Takes the series of one object in one family.
struct Series<'a> {
    out: &'a mut Exposition,
    identity: &'a [Label<'a>],
}

impl Series<'_> {
    fn value(&mut self, labels: &[Label], value: impl Into<f64>) {
        self.out.sample(self.identity, labels, GoFloat(value.into()));
    }

    fn info(&mut self, labels: &[Label]) {
        self.value(labels, 1);
    }

    fn time(&mut self, labels: &[Label], seconds: Option<i64>) {
        if let Some(seconds) = seconds {
            self.value(labels, seconds as f64);
        }
    }

    /// One series for each state, of which the current one is 1.
    fn states(&mut self, label: &str, states: &[&str], current: &str) {
        states.iter().for_each(|state| self.value(&[(label, state)], *state == current));
    }

    fn condition(&mut self, holds: bool) {
        self.states("condition", &["true", "false", "unknown"], if holds { "true" } else { "false" });
    }
}
