//! The released items of the crate `labelgraft-enrich`.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;
use std::sync::Arc;

use compact_str::CompactString;
use labelgraft_enrich::{
    Added, Allow, Condition, Container, Entries, Field, GpuLimit, GpuUse, Graft, Join, Joined, Joiner, Kind,
    Limited, List, Metadata, Miss, Namespace, Node, Objects, Origin, Outcome, Owner, Patterns, Pod, Policy,
    Reads, Rule, RuleNameError, Scheduler, Series, Snapshot, Source, Splicer, Standing, Step, Subject, Text,
    Value, Workload,
};
use labelgraft_exposition::{Label, Sample};
use regex::Regex;
use strum::{EnumCount, VariantArray, VariantNames};

use super::AutoTraits;

open_structs! {
    Condition { source: Source, patterns: Patterns }
    Container {
        name: Text,
        is_running: bool,
        limits: [Option<GpuLimit>; 2],
        is_privileged: bool,
        visible_devices: Option<Vec<Text>>,
    }
    GpuLimit { devices: u64, core_percent: Option<u64> }
    GpuUse { allocations: [Text; 2], containers: Vec<Container> }
    Graft<'a> {
        name: Cow<'a, str>,
        value: &'a str,
        origin: Origin<'a>,
        cut_from: Option<usize>,
        is_surplus: bool,
    }
    Join { kind: Kind, namespace: Vec<String>, pod: Vec<String>, uid: Vec<String>, node: Vec<String> }
    Limited { values_cut: u64, labels_left_out: u64 }
    Metadata { labels: Entries, annotations: Entries }
    Namespace { name: Text, metadata: Metadata }
    Node { name: Text, ip: Text, metadata: Metadata }
    Objects<'a> {
        pod: Option<&'a Pod>,
        node: Option<&'a Node>,
        namespace: Option<&'a Namespace>,
        node_name: &'a str,
        namespace_name: &'a str,
    }
    Owner<'a> { api_version: &'a str, kind: &'a str, name: &'a str }
    Pod {
        namespace: Text,
        name: Text,
        uid: Text,
        node: Text,
        metadata: Metadata,
        node_selector: Entries,
        ip: Text,
        phase: Text,
        is_ready: bool,
        is_terminating: bool,
        priority_class: Text,
        scheduler: Text,
        service_account: Text,
        workload: Workload,
        gpu_use: Option<Box<GpuUse>>,
    }
    Policy { allow: Allow, rules: Vec<Rule>, max_value_bytes: usize, max_labels: usize }
    Rule { name: String, steps: Vec<Step> }
    Step { value: Value, regex: Option<Regex>, when: Vec<Condition> }
    Subject<'a> { namespace: &'a str, pod: &'a str, uid: &'a str, node: &'a str, host: &'a str }
    Workload { kind: Text, name: Text, role: Text, queue: Text, pod_group: Text }
}

public_fields! {
    Reads { gpu_use: bool }
    Series<'a> { sample: Sample<'a> }
}

unit_enums! {
    Field {
        PodName,
        PodUid,
        PodIp,
        PodPhase,
        PodReady,
        PodPriorityClass,
        PodScheduler,
        PodServiceAccount,
        NodeName,
        NodeIp,
        NamespaceName,
        WorkloadName,
        WorkloadKind,
        WorkloadQueue,
        WorkloadRole,
        WorkloadPodGroup,
    }
    Kind { Dcgm, KubeStateMetrics, Cadvisor, Kepler, Generic }
    List { PodLabels, PodAnnotations, NodeLabels, NodeAnnotations, NamespaceLabels, NamespaceAnnotations }
    Outcome { Joined, NoPod, PodNotFound, UidMismatch, OtherNode }
    Scheduler { Volcano, Hami }
}

enums! {
    Miss<'a> { ConditionFalse(&'a Condition), ObjectNotCached, Absent, NoMatch }
    Origin<'a> { Key { list: List, key: &'a str, clashed: bool }, Rule(&'a Step) }
    RuleNameError { Invalid, Reserved, AllowlistPrefix(&'static str) }
    Source { Key(List, Text), NodeSelector(Text), Field(Field) }
    Standing { Deleted(u64), Live(u64) }
    Value { From(Source), Literal(String) }
}

signatures! {
    fn Allow::add(this: &mut Allow, list: List, entries: impl IntoIterator<Item = impl AsRef<str>>);
    fn Allow::allows(this: &Allow, list: List, key: &str) -> bool;
    fn Allow::patterns<'this>(this: &'this Allow, list: List) -> Option<&'this Patterns>;
    fn Condition::holds(this: &Condition, objects: &Objects<'_>) -> bool;
    fn Entries::get<'this>(this: &'this Entries, key: &str) -> Option<&'this str>;
    fn Entries::iter<'this>(this: &'this Entries) -> impl Iterator<Item = (&'this str, &'this str)>;
    fn Join::of(kind: Kind) -> Join;
    fn Join::uses(this: &Join, label: &str) -> bool;
    fn Joined::outcome<'a>(this: Joined<'a>) -> Outcome;
    fn Joined::added<'a>(this: Joined<'a>) -> Added<'a>;
    fn Joined::objects<'a>(this: Joined<'a>) -> Objects<'a>;
    fn Joiner::new<'s>(
        snapshot: &'s Snapshot,
        policy: &'s Policy,
        join: &'s Join,
        exporter_node: Option<&'s str>,
    ) -> Joiner<'s>;
    fn Joiner::join_next<'s, 'this>(this: &'this mut Joiner<'s>, sample: Sample<'_>) -> Joined<'this>;
    fn Joiner::subject<'s, 'a>(this: &Joiner<'s>, sample: Sample<'a>) -> Subject<'a>;
    fn Joiner::join<'s, 'this>(this: &'this mut Joiner<'s>, subject: &Subject<'_>) -> Joined<'this>;
    fn Joiner::current<'s, 'this>(this: &'this Joiner<'s>) -> Joined<'this>;
    fn Joiner::limited<'s>(this: &Joiner<'s>) -> Limited;
    fn Kind::runs_on_each_node(this: Kind) -> bool;
    fn List::label_prefix(this: List) -> &'static str;
    fn List::entries<'a>(this: List, objects: &Objects<'a>) -> Option<&'a Entries>;
    fn List::label_name(this: List, key: &str) -> String;
    fn Patterns::everything() -> Patterns;
    fn Patterns::matches(this: &Patterns, text: &str) -> bool;
    fn Patterns::inclusions<'this>(this: &'this Patterns) -> impl Iterator<Item = &'this str>;
    fn Policy::grafts<'a>(this: &'a Policy, objects: &Objects<'a>) -> Vec<Graft<'a>>;
    fn Reads::add_policy(this: &mut Reads, policy: &Policy);
    fn Reads::add_allow(this: &mut Reads, allow: &Allow);
    fn Reads::add_source(this: &mut Reads, source: &Source);
    fn Reads::key(this: &Reads, list: List, key: &str) -> bool;
    fn Reads::node_selector_keys<'this>(this: &'this Reads) -> impl Iterator<Item = &'this str>;
    fn Reads::namespaces(this: &Reads) -> bool;
    fn Reads::covers(this: &Reads, other: &Reads) -> bool;
    fn Rule::check_name(name: &str) -> Result<(), RuleNameError>;
    fn Rule::built_in() -> [Rule; 4];
    fn Scheduler::allocation_key(this: Scheduler) -> &'static str;
    fn Scheduler::registration_key(this: Scheduler) -> &'static str;
    fn Scheduler::limit(this: Scheduler, resource: impl Fn(&str) -> Option<u64>) -> Option<GpuLimit>;
    fn Series::labels<'a>(this: &Series<'a>) -> impl Iterator<Item = Label<'a>>;
    fn Series::added_labels<'a>(this: &Series<'a>) -> impl Iterator<Item = Label<'a>>;
    fn Series::get<'a>(this: &Series<'a>, name: &str) -> &'a str;
    fn Series::identity<'a>(this: &Series<'a>, name: &str) -> u64;
    fn Series::write<'a>(this: &Series<'a>, out: &mut Vec<u8>, prefix: &str);
    fn Snapshot::new(
        pods: impl IntoIterator<Item = (Arc<Pod>, Standing)>,
        nodes: impl IntoIterator<Item = Arc<Node>>,
        namespaces: impl IntoIterator<Item = Arc<Namespace>>,
    ) -> Snapshot;
    fn Snapshot::node<'this>(this: &'this Snapshot, name: &str) -> Option<&'this Node>;
    fn Snapshot::running_pods<'this>(this: &'this Snapshot) -> impl Iterator<Item = &'this Pod>;
    fn Snapshot::gpu_users<'this>(this: &'this Snapshot, node: &str) -> &'this [Arc<Pod>];
    fn Source::parse(text: &str) -> Option<Source>;
    fn Source::all(key: &str) -> impl Iterator<Item = Source>;
    fn Source::read<'a>(this: &Source, objects: &Objects<'a>) -> Option<&'a str>;
    fn Splicer::new<'s>(policy: &'s Policy, join: &'s Join, drop_labels: &'s [String]) -> Splicer<'s>;
    fn Splicer::splice<'s, 'a>(
        this: &'a mut Splicer<'s>,
        sample: Sample<'a>,
        added: Added<'a>,
        enrich: bool,
    ) -> Series<'a>;
    fn Step::evaluate<'a>(this: &'a Step, objects: &Objects<'a>) -> Result<&'a str, Miss<'a>>;
    fn Workload::of(
        pod_name: &str,
        metadata: &Metadata,
        owner: Option<Owner<'_>>,
        created: Option<i64>,
    ) -> Workload;
}

implements! {
    Added<'static>: Clone, Copy, Debug, Default, AutoTraits;
    Allow: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Condition: Clone, Debug, Display, AutoTraits;
    Container: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Entries: Clone, Debug, Default, Eq, FromIterator<(&'static str, String)>, PartialEq, AutoTraits;
    Field: Clone, Copy, Debug, Display, Eq, FromStr, PartialEq, TryFrom<&'static str>, VariantArray,
        AutoTraits;
    GpuLimit: Clone, Copy, Debug, Eq, PartialEq, AutoTraits;
    GpuUse: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Graft<'static>: Clone, Debug, AutoTraits;
    Join: Clone, Debug, AutoTraits;
    Joined<'static>: Clone, Copy, AutoTraits;
    Joiner<'static>: AutoTraits;
    Kind: Clone, Copy, Debug, Display, Eq, FromStr, PartialEq, TryFrom<&'static str>, VariantNames,
        AutoTraits;
    Limited: Clone, Copy, Debug, Default, Eq, PartialEq, AutoTraits;
    List: Clone, Copy, Debug, Display, Eq, PartialEq, VariantArray, AutoTraits;
    Metadata: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Miss<'static>: Clone, Copy, Debug, AutoTraits;
    Namespace: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Node: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Objects<'static>: Clone, Copy, Debug, Default, AutoTraits;
    Origin<'static>: Clone, Copy, Debug, AutoTraits;
    &'static str: From<&'static Outcome>;
    Outcome: Clone, Copy, Debug, EnumCount, Eq, Into<&'static str>, PartialEq, VariantArray, AutoTraits;
    Owner<'static>: Clone, Copy, Debug, AutoTraits;
    Patterns: Clone, Debug, Default, Display, Eq, Extend<String>, FromIterator<String>, PartialEq, AutoTraits;
    Pod: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
    Policy: Clone, Debug, Default, AutoTraits;
    Reads: Clone, Debug, Default, AutoTraits;
    Rule: Clone, Debug, AutoTraits;
    RuleNameError: Debug, Display, Eq, PartialEq, std::error::Error, AutoTraits;
    Scheduler: Clone, Copy, Debug, Eq, PartialEq, VariantArray, AutoTraits;
    Series<'static>: Clone, Copy, Debug, AutoTraits;
    Snapshot: Debug, Default, AutoTraits;
    Source: Clone, Debug, Display, Eq, PartialEq, AutoTraits;
    Splicer<'static>: AutoTraits;
    Standing: Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, AutoTraits;
    Step: Clone, Debug, Display, From<Source>, AutoTraits;
    Subject<'static>: Clone, Copy, Debug, Default, Eq, Hash, PartialEq, AutoTraits;
    Value: Clone, Debug, AutoTraits;
    Workload: Clone, Debug, Default, Eq, PartialEq, AutoTraits;
}

const _: &str = Allow::LAST_APPLIED;
const _: fn(Text) -> CompactString = |text| text;
