//! The series of the ledger and of jobs keep their names and labels.

use std::collections::BTreeSet;

use crate::release::Release;

#[test]
fn each_series_has_the_labels_that_it_had() {
    for release in Release::all() {
        let samples = release.cluster_samples();
        for series in &release.offered.series {
            for name in &series.names {
                let named = samples.iter().filter(|sample| sample.name == *name);
                let labels: BTreeSet<_> = named.flat_map(|sample| sample.labels.keys().cloned()).collect();
                assert_eq!(Vec::from_iter(labels), series.labels, "{name} of {}", release.name);
            }
        }
    }
}
