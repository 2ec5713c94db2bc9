//! Shows that the seeds reach what they are meant to.

use strum::VariantArray;

use crate::SEEDS_WITH_SOURCES_MISSING;
use crate::case::Case;
use crate::sources::{Naming, Records, Sources, Version};
use crate::truth::{Kind, Part, Role, State, User};

/// The cases in which someone holds something.
fn cases() -> Vec<Case> {
    let all = SEEDS_WITH_SOURCES_MISSING.map(|seed| Case::new(seed, Sources::some));
    all.filter(|case| case.node.holders().next().is_some()).collect()
}

#[test]
fn each_kind_of_node_meets_each_exporter_and_lacks_each_source() {
    let cases = cases();
    for &kind in Kind::VARIANTS {
        let of_kind = || cases.iter().filter(move |case| case.node.kind == kind);
        let assert_some = |what: &str, has_it: &dyn Fn(&Sources) -> bool| {
            assert!(of_kind().any(|case| has_it(&case.sources)), "no {kind:?} node has {what}");
        };
        for &version in Version::VARIANTS {
            assert_some(&format!("{version:?}"), &|sources| sources.version == version);
        }
        for &naming in Naming::VARIANTS {
            assert_some(&format!("{naming:?}"), &|sources| sources.naming == naming);
        }
        for records in [Records::All, Records::EveryOther, Records::None] {
            assert_some(&format!("{records:?}"), &|sources| sources.records == records);
        }
        for is_on in [false, true] {
            assert_some(&format!("device ids {is_on}"), &|sources| sources.has_device_ids == is_on);
            assert_some(&format!("node labels {is_on}"), &|sources| sources.has_node_labels == is_on);
            assert_some(&format!("claims {is_on}"), &|sources| sources.watches_claims == is_on);
            assert_some(&format!("slices {is_on}"), &|sources| sources.has_slices == is_on);
            assert_some(&format!("MIG UUIDs {is_on}"), &|sources| sources.has_mig_uuids == is_on);
            assert_some(&format!("misspelling {is_on}"), &|sources| sources.misspells_profiles == is_on);
            assert_some(&format!("registration {is_on}"), &|sources| sources.has_registration == is_on);
        }
        for &state in State::VARIANTS {
            let has_it = of_kind().any(|case| case.node.holders().any(|holder| holder.pod.state == state));
            assert!(has_it, "no {kind:?} node has a holder that is {state:?}");
        }
        assert!(of_kind().any(|case| has_role(case, Role::Finished)), "no {kind:?} node has a finished pod");
    }
}

#[test]
fn the_rarer_allocations_and_series_all_occur() {
    let cases = cases();
    let assert_several = |what: &str, has_it: &dyn Fn(&Case) -> bool| {
        let count = cases.iter().filter(|case| has_it(case)).count();
        assert!(count >= 5, "only {count} seeds have {what}");
    };
    assert_several("an admin claim", &|case| has_role(case, Role::Monitor));
    assert_several("a reservation pod", &|case| has_role(case, Role::Reservation));
    assert_several("a shared claim", &|case| {
        case.node.holders().any(|holder| case.node.sharers(holder.container) > 1)
    });
    assert_several("consumed capacity", &|case| {
        let mut grants = case.node.holders().flat_map(|holder| &holder.container.grants);
        case.node.kind.is_dra() && grants.any(|grant| matches!(grant.part, Part::Percent(_)))
    });
    assert_several("a container with two grants", &|case| {
        case.node.holders().any(|holder| holder.container.grants.len() > 1)
    });
    assert_several("devices that the kubelet keeps for an init container", &|case| {
        case.node.kind.is_of_kubelet() && case.node.holders().any(User::is_init)
    });
    assert_several("a part that HAMi gives an init container", &|case| {
        case.node.kind == Kind::Hami && case.node.holders().any(User::is_init)
    });
    assert_several("a claim of several pods on AMD's cards", &|case| {
        case.node.kind.is_amd() && case.node.holders().any(|holder| case.node.sharers(holder.container) > 1)
    });
    assert_several("a held partition that the exporter leaves out", &|case| {
        let mut grants = case.node.holders().flat_map(|holder| &holder.container.grants);
        let has_later_one = grants.any(|grant| grant.device.instance.is_some_and(|it| it.id > 0));
        case.node.kind.is_amd() && !case.sources.lists_all_partitions && has_later_one
    });
    assert_several("six partitions of no known model", &|case| {
        let mut partitions = case.node.devices.iter().filter_map(|device| device.instance);
        !case.sources.has_node_labels && partitions.any(|it| it.of == 6)
    });
    assert_several("a misspelt profile", &|case| case.body.contains("3g.39gb"));
    assert_several("an empty pod label", &|case| case.body.contains(r#",pod="""#));
    assert_several("copies for replicas", &|case| case.body.contains("vgpu="));
    assert_several("copies for claims", &|case| case.body.contains("dra_claim_name="));
    assert_several("a pod's value over 100", &|case| case.body.contains("} 130\n"));
}

fn has_role(case: &Case, role: Role) -> bool {
    case.node.pods.iter().any(|pod| pod.role == role)
}
