//! One node's dcgm-exporter.

mod fields;

use self::fields::{FIELDS, Field, Reading, Scope};
use crate::dra::{self, Claim};
use crate::gpu::{Card, Instance, Model};
use crate::ident;
use crate::node::{Node, Sharing};
use crate::pod::{Part, Phase, Pod};
use crate::snapshot::Snapshot;
use crate::text::{Exposition, Label};
use crate::work::Work;

const XID_WINDOW_SECONDS: i64 = 300;

/// A version of dcgm-exporter, which decides the names and units in its scrape.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ExporterVersion {
    /// The old names, with percentages, MiB, MHz and millijoules, and the label `Hostname` of 4.8.2.
    V4_8,
    /// The new names, with base units, the label `hostname`, and a MIG board's values written once.
    V4_9,
}

/// A running pod on a card or instance.
struct User<'a> {
    pod: &'a Pod,
    part: Part,
    /// What the exporter says of its replica or its claim.
    labels: Vec<(&'static str, String)>,
    work: Work,
    used_mib: f64,
}

/// What the exporter writes series for: a card, or one of its MIG instances.
struct Entity<'a> {
    role: Role,
    version: ExporterVersion,
    labels: Vec<(&'static str, String)>,
    reading: Reading<'a>,
    users: Vec<User<'a>>,
}

#[derive(Clone, Copy)]
enum Role {
    WholeCard,
    /// A card in MIG mode, apart from its instances.
    MigBoard,
    MigInstance,
}

/// The scrape of the node's exporter, if there is such a node and it has NVIDIA's GPUs.
pub(crate) fn render(cluster: &Snapshot, node: &str) -> Option<String> {
    let node = cluster.nodes.iter().find(|each| each.name == node && each.sharing != Sharing::Amd)?;
    let model = node.model?;
    let entities: Vec<_> =
        (0..node.cards.len()).flat_map(|gpu| entities(cluster, node, model, gpu)).collect();
    let mut out = Exposition::default();
    for field in FIELDS.iter().filter(|field| node.has_extra_counters || !field.is_extra) {
        let Some(name) = field.name(node.exporter) else { continue };
        let mut supported = entities.iter().filter(|entity| entity.reports(field.scope)).peekable();
        if supported.peek().is_some() {
            out.family(name, field.kind, &field.help(node.exporter));
        }
        supported.for_each(|entity| entity.write_field(&mut out, field));
    }
    let boards: Vec<_> = entities.iter().filter(|entity| entity.reports(Scope::Board)).collect();
    write_xids(&mut out, &boards, node.exporter);
    Some(out.finish())
}

fn entities<'a>(cluster: &'a Snapshot, node: &'a Node, model: &'a Model, gpu: usize) -> Vec<Entity<'a>> {
    let card = &node.cards[gpu];
    let mut users = Vec::new();
    let mut board_load = 0.0;
    let mut full_power_seconds = card.past_full_power_seconds;
    for pod in cluster.pods.iter().filter(|pod| pod.node == Some(node.index)) {
        for &(_, part) in pod.gpus.iter().filter(|(used, _)| *used == gpu) {
            let load = pod.load.on(&card.uuid);
            let age = pod.run_time(cluster.time);
            let weight = if let Part::Instance(instance) = part { instance.share() } else { 1.0 };
            full_power_seconds += weight * load.full_power_seconds(age);
            if cluster.phase(pod) == Phase::Running {
                let work = load.work(age);
                board_load += weight * work.power;
                users.push(User {
                    pod,
                    part,
                    labels: user_labels(node, gpu, pod, part),
                    work,
                    used_mib: used_mib(model, pod, part),
                });
            }
        }
    }
    let idle_watts = model.idle_watts * (0.97 + 0.06 * ident::fraction(&card.uuid));
    let uptime = (cluster.time - node.created as f64).max(0.0);
    let entity = |role, instance: Option<Instance>, users: Vec<User<'a>>| Entity {
        role,
        version: node.exporter,
        labels: labels(node, model, gpu, instance),
        reading: Reading {
            model,
            card,
            board_load,
            watts: idle_watts + model.dynamic_watts * board_load,
            joules: idle_watts * uptime + model.dynamic_watts * full_power_seconds,
            throttled_seconds: if card.is_badly_cooled { full_power_seconds } else { 0.0 },
            work: users.iter().map(|user| user.work).sum(),
            memory_mib: f64::from(instance.map_or(model.memory_mib, |part| 1000 * part.gigabytes())),
            // A sum of no floats is -0, which would be printed with its sign.
            used_mib: users.iter().fold(0.0, |sum, user| sum + user.used_mib),
        },
        users,
    };
    if card.instances.is_empty() {
        return vec![entity(Role::WholeCard, None, users)];
    }
    let mut entities = vec![entity(Role::MigBoard, None, Vec::new())];
    for &instance in &card.instances {
        let own_users = users.extract_if(.., |user| user.part == Part::Instance(instance)).collect();
        entities.push(entity(Role::MigInstance, Some(instance), own_users));
    }
    entities
}

fn used_mib(model: &Model, pod: &Pod, part: Part) -> f64 {
    let room = match part {
        Part::Whole | Part::Claimed(Claim::Own) | Part::Unasked => model.memory_mib,
        Part::Instance(instance) => 1000 * instance.gigabytes(),
        Part::Replica(_) => model.memory_mib / 4,
        Part::Vgpu { memory_mib, .. } => memory_mib,
        Part::Fraction(request) => request.memory_mib(model),
        Part::Claimed(Claim::Shared { pods, .. }) => model.memory_mib / pods,
        Part::Reserved | Part::Claimed(Claim::Admin) | Part::AmdCard | Part::Partition(_) => 0,
    };
    let taken = pod.load.memory.unwrap_or_else(|| 0.55 + 0.35 * ident::fraction(&pod.image));
    (f64::from(room) * taken).round()
}

fn labels(node: &Node, model: &Model, gpu: usize, instance: Option<Instance>) -> Vec<(&'static str, String)> {
    let mut labels = vec![
        ("gpu", gpu.to_string()),
        ("UUID", node.cards[gpu].uuid.clone()),
        ("pci_bus_id", format!("00000000:{:02X}:00.0", 0x53 + 0x11 * gpu)),
        ("device", format!("nvidia{gpu}")),
        ("modelName", model.name.to_owned()),
    ];
    if let Some(instance) = instance {
        labels.extend([("GPU_I_PROFILE", instance.profile()), ("GPU_I_ID", instance.id.to_string())]);
    }
    let (host_label, driver_label) = match node.exporter {
        ExporterVersion::V4_8 => ("Hostname", "DCGM_FI_DRIVER_VERSION"),
        ExporterVersion::V4_9 => ("hostname", "DCGM_FI_SYSTEM_DRIVER_VERSION"),
    };
    labels.extend([(host_label, node.name.clone()), (driver_label, "580.105.08".to_owned())]);
    labels
}

fn user_labels(node: &Node, gpu: usize, pod: &Pod, part: Part) -> Vec<(&'static str, String)> {
    match part {
        Part::Replica(number) if !node.cards[gpu].names_one_sharer => vec![("vgpu", number.to_string())],
        Part::Claimed(claim) => dra::exporter_labels(claim, pod, node, gpu),
        _ => Vec::new(),
    }
}

fn write_xids(out: &mut Exposition, entities: &[&Entity], version: ExporterVersion) {
    let last_xid = |entity: &Entity| entity.reading.card.xid;
    if entities.iter().any(|entity| last_xid(entity).is_some()) {
        let name = match version {
            ExporterVersion::V4_8 => "DCGM_FI_DEV_XID_ERRORS",
            ExporterVersion::V4_9 => "DCGM_FI_DEV_XID_ERROR",
        };
        out.family(name, "gauge", "Code of the last XID error.");
    }
    for (entity, xid) in entities.iter().filter_map(|entity| Some((entity, last_xid(entity)?))) {
        let code = xid.code.to_string();
        entity.write_copies(out, &[("err_code", &code), ("err_msg", xid.message)], &code);
    }
    out.family("DCGM_EXP_XID_ERRORS_COUNT", "gauge", "XID errors within the window.");
    let window = (XID_WINDOW_SECONDS * 1000).to_string();
    let window = ("window_size_in_ms", window.as_str());
    for entity in entities {
        match last_xid(entity).filter(|xid| xid.seconds_ago < XID_WINDOW_SECONDS) {
            Some(xid) => entity.write_copies(out, &[window, ("xid", &xid.code.to_string())], "1"),
            None => entity.write_copies(out, &[window], "0"),
        }
    }
}

impl Entity<'_> {
    /// Whether the exporter writes the fields of this scope for it.
    fn reports(&self, scope: Scope) -> bool {
        match (self.role, scope) {
            (Role::WholeCard, _) | (Role::MigInstance, Scope::Instance) => true,
            (Role::MigInstance, Scope::Board) => self.version == ExporterVersion::V4_8,
            (Role::MigBoard, Scope::Board) => self.version == ExporterVersion::V4_9,
            (Role::MigInstance | Role::MigBoard, _) => false,
        }
    }

    /// The users that the exporter names, out of those that the kubelet tells it of.
    fn holders(&self) -> impl Iterator<Item = &User<'_>> {
        let is_known =
            |user: &&User| !matches!(user.part, Part::Vgpu { .. } | Part::Fraction(_) | Part::Unasked);
        let most = if self.reading.card.names_one_sharer { 1 } else { self.users.len() };
        self.users.iter().filter(is_known).take(most)
    }

    fn write_field(&self, out: &mut Exposition, field: &Field) {
        let print = |reading: &Reading| field.print(reading, self.version);
        let Card { per_pod_values, .. } = self.reading.card;
        if !(field.per_pod && *per_pod_values) {
            return self.write_copies(out, &[], &print(&self.reading));
        }
        self.write(out, &[], None, &print(&self.reading));
        for user in self.holders() {
            let own = Reading { work: user.work, used_mib: user.used_mib, ..self.reading };
            self.write(out, &[], Some(user), &print(&own));
        }
    }

    /// Writes the same value for each holder, or once with no pod where there is none.
    fn write_copies(&self, out: &mut Exposition, extra: &[Label], value: &str) {
        if self.holders().next().is_none() {
            self.write(out, extra, None, value);
        }
        self.holders().for_each(|user| self.write(out, extra, Some(user), value));
    }

    fn write(&self, out: &mut Exposition, extra: &[Label], holder: Option<&User>, value: &str) {
        let device: Vec<_> = self.labels.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let mut attributes = extra.to_vec();
        if let Some(User { pod, labels, .. }) = holder {
            attributes.extend([
                ("container", pod.container),
                ("namespace", &pod.namespace),
                ("pod", &pod.name),
            ]);
            attributes.extend(labels.iter().map(|(name, value)| (*name, value.as_str())));
        }
        attributes.sort_unstable();
        out.sample(&device, &attributes, value);
    }
}
