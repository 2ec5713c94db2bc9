//! Makes a true allocation: one node, its cards, and who holds what. It knows nothing of how that is shown.

use fastrand::Rng;
use strum::VariantArray;

/// The compute slices of a whole card.
const SLICES: u32 = 7;

/// The way in which a node hands out its cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub(crate) enum Kind {
    Whole,
    TimeSliced,
    /// Time-slicing under the name `nvidia.com/gpu.shared`.
    Renamed,
    Mps,
    /// MIG's mixed strategy: a resource for each profile, and some cards may be left whole.
    Mig,
    SlicedMig,
    /// MIG's single strategy: instances of one profile, offered as cards are.
    SingleMig,
    SlicedSingleMig,
    Gke,
    GkeShared,
    GkeMig,
    GkeSharedMig,
    Dra,
    DraMig,
    Kai,
    Koordinator,
    Hami,
    HamiMig,
    Volcano,
    /// Alibaba's gpushare, which the ledger cannot place.
    Aliyun,
    /// AMD's whole cards.
    Amd,
    /// The same as virtual functions, which have no serials.
    AmdVirtual,
    /// AMD's single strategy: partitions of one mode, offered as cards are.
    AmdSingle,
    /// AMD's mixed strategy: a resource for each mode.
    AmdMixed,
    AmdDra,
}

impl Kind {
    pub(crate) fn is_gke(self) -> bool {
        matches!(self, Self::Gke | Self::GkeShared | Self::GkeMig | Self::GkeSharedMig)
    }

    pub(crate) fn is_dra(self) -> bool {
        matches!(self, Self::Dra | Self::DraMig | Self::AmdDra)
    }

    pub(crate) fn is_amd(self) -> bool {
        matches!(self, Self::Amd | Self::AmdVirtual | Self::AmdSingle | Self::AmdMixed | Self::AmdDra)
    }

    /// Whether the device plugin's ids are made up, and say nothing of the card that a pod got.
    pub(crate) fn has_false_ids(self) -> bool {
        matches!(self, Self::Hami | Self::HamiMig | Self::Volcano | Self::Aliyun)
    }

    /// Whether the kubelet hands out its devices, which it keeps for an init container until the pod ends.
    pub(crate) fn is_of_kubelet(self) -> bool {
        !(self.is_dra() || self.has_false_ids() || matches!(self, Self::Kai | Self::Koordinator))
    }

    fn has_replicas(self) -> bool {
        matches!(self, Self::TimeSliced | Self::Renamed | Self::Mps | Self::GkeShared)
            || matches!(self, Self::SlicedMig | Self::SlicedSingleMig | Self::GkeSharedMig)
    }
}

/// A card that is whole, a MIG instance, or a partition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Device {
    pub card: usize,
    pub instance: Option<Instance>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instance {
    pub id: usize,
    pub slices: u32,
    /// The slices of its card, or the number of its partitions.
    pub of: u32,
}

impl Device {
    pub(crate) fn uuid(self) -> String {
        match self.instance {
            Some(instance) => format!("MIG-{:08}-{:04}-2222-3333-444455556666", self.card, instance.id),
            None => card_uuid(self.card),
        }
    }

    pub(crate) fn profile(self) -> Option<String> {
        self.instance.map(|instance| format!("{}g.{}gb", instance.slices, memory_gb(instance.slices)))
    }

    /// The mode in which one of AMD's cards has such devices.
    pub(crate) fn mode(self) -> &'static str {
        match self.instance.map(|instance| instance.of) {
            None => "spx",
            Some(2) => "dpx",
            Some(4) => "qpx",
            Some(_) => "cpx",
        }
    }

    /// The part of its card that it is.
    pub(crate) fn size(self) -> f64 {
        self.instance.map_or(1.0, |instance| f64::from(instance.slices) / f64::from(instance.of))
    }
}

pub(crate) fn card_uuid(card: usize) -> String {
    format!("GPU-{card:08}-1111-2222-3333-444455556666")
}

pub(crate) fn memory_gb(slices: u32) -> u32 {
    slices.next_power_of_two() * 10
}

/// What a container was given of one device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Whole,
    /// The replica with this number.
    Replica(u32),
    Percent(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grant {
    pub device: Device,
    pub part: Part,
}

#[derive(Clone, Debug)]
pub(crate) struct Container {
    pub name: String,
    pub grants: Vec<Grant>,
    /// The ResourceClaim through which it has them. All who use a claim have its grants in equal parts.
    pub claim: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Running,
    /// It has ended, and its devices may be another's by now.
    Finished,
    /// KAI's stand-in for the pods that share a card.
    Reservation,
    /// A DaemonSet's pod with an admin claim on every device.
    Monitor,
}

/// What the containers of a pod that has not finished are doing. It holds its devices in each of these.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub(crate) enum State {
    Working,
    /// Its init container runs, and the others wait for that.
    Initialising,
    /// Their image cannot be pulled.
    NeverStarted,
    Crashing,
    /// They still run, and the pod is being deleted.
    Terminating,
}

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub number: usize,
    pub namespace: &'static str,
    pub role: Role,
    pub state: State,
    pub containers: Vec<Container>,
    /// An init container, which asks for all that the others have. Its own grants are what it has beyond that.
    pub init: Option<Container>,
}

impl Pod {
    pub(crate) fn name(&self) -> String {
        format!("pod-{}", self.number)
    }
}

/// A container, with its pod.
#[derive(Clone, Copy)]
pub(crate) struct User<'a> {
    pub pod: &'a Pod,
    pub container: &'a Container,
}

impl User<'_> {
    pub(crate) fn is_init(self) -> bool {
        self.pod.init.as_ref().is_some_and(|init| std::ptr::eq(init, self.container))
    }

    /// `namespace/pod/container`
    pub(crate) fn path(self) -> String {
        format!("{}/{}/{}", self.pod.namespace, self.pod.name(), self.container.name)
    }
}

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub cards: usize,
    /// The replicas of each device, which is 1 without time-slicing or MPS.
    pub replicas: u32,
    pub devices: Vec<Device>,
    pub pods: Vec<Pod>,
}

impl Node {
    pub(crate) fn random(kind: Kind, rng: &mut Rng) -> Self {
        let cards = rng.usize(1..=4);
        let replicas = if kind.has_replicas() { rng.u32(2..=4) } else { 1 };
        let devices = if kind.is_amd() { partition(kind, cards, rng) } else { cut(kind, cards, rng) };
        let mut node = Self { kind, cards, replicas, devices, pods: Vec::new() };

        // The pods that have finished came first, and gave their devices back.
        for _ in 0..rng.usize(0..=2) {
            node.admit_pod(rng);
        }
        node.pods.iter_mut().for_each(|pod| pod.role = Role::Finished);
        for _ in 0..rng.usize(0..=2 * cards + 2) {
            node.admit_pod(rng);
        }

        if kind == Kind::Kai {
            node.add_reservations();
        }
        if kind.is_dra() && rng.bool() {
            let grants = node.devices.iter().map(|&device| Grant { device, part: Part::Whole }).collect();
            let container = Container { name: "main".into(), grants, claim: Some("admin".into()) };
            node.add_pod("gpu-operator", Role::Monitor, vec![container]);
        }
        node
    }

    /// Every container, whatever its pod's role.
    pub(crate) fn users(&self) -> impl Iterator<Item = User<'_>> {
        self.pods.iter().flat_map(|pod| {
            pod.containers.iter().chain(&pod.init).map(move |container| User { pod, container })
        })
    }

    /// The containers that truly hold something.
    pub(crate) fn holders(&self) -> impl Iterator<Item = User<'_>> {
        self.users().filter(|user| user.pod.role == Role::Running && !user.container.grants.is_empty())
    }

    /// How many containers have this one's grants between them.
    pub(crate) fn sharers(&self, container: &Container) -> usize {
        match &container.claim {
            Some(_) => self.holders().filter(|other| other.container.claim == container.claim).count(),
            None => 1,
        }
    }

    /// The part of a card that one of a container's grants is.
    pub(crate) fn share_of_grant(&self, container: &Container, grant: &Grant) -> f64 {
        let part = match grant.part {
            Part::Whole => 1.0,
            Part::Replica(_) => 1.0 / f64::from(self.replicas),
            Part::Percent(percent) => f64::from(percent) / 100.0,
        };
        grant.device.size() * part / self.sharers(container) as f64
    }

    /// The part of a card that a container holds.
    pub(crate) fn share(&self, container: &Container, card: usize) -> f64 {
        let on_card = container.grants.iter().filter(|grant| grant.device.card == card);
        on_card.map(|grant| self.share_of_grant(container, grant)).sum()
    }

    /// The resource under which the device plugin offers a device.
    pub(crate) fn resource(&self, device: Device) -> String {
        match (self.kind, device.profile()) {
            (Kind::Mig | Kind::SlicedMig, Some(profile)) => format!("nvidia.com/mig-{profile}"),
            (Kind::Renamed, _) => "nvidia.com/gpu.shared".into(),
            (Kind::AmdMixed, _) => format!("amd.com/{}_nps1", device.mode()),
            (kind, _) if kind.is_amd() => "amd.com/gpu".into(),
            _ => "nvidia.com/gpu".into(),
        }
    }

    fn add_pod(&mut self, namespace: &'static str, role: Role, containers: Vec<Container>) {
        self.pods.push(Pod {
            number: self.pods.len(),
            namespace,
            role,
            state: State::Working,
            containers,
            init: None,
        });
    }

    /// Adds a running pod, if there is room for it.
    fn admit_pod(&mut self, rng: &mut Rng) {
        if self.kind.is_dra() && rng.u8(..4) == 0 {
            let chosen = rng.choice(self.holders().collect::<Vec<_>>());
            if let Some((namespace, container)) = chosen.map(|it| (it.pod.namespace, it.container.clone())) {
                return self.add_pod(namespace, Role::Running, vec![container]);
            }
        }
        let namespace = ["red", "blue", "green"][rng.usize(..3)];
        let number = self.pods.len();
        self.add_pod(namespace, Role::Running, Vec::new());
        // These two schedulers keep one record for a whole pod.
        let may_have_two = !matches!(self.kind, Kind::Kai | Kind::Koordinator);
        for name in ["main", "second"].into_iter().take(if may_have_two && rng.u8(..4) == 0 { 2 } else { 1 })
        {
            let grants = self.choose_grants(rng);
            if !grants.is_empty() {
                let claim = self.kind.is_dra().then(|| format!("claim-{number}-{name}"));
                self.pods[number].containers.push(Container { name: name.into(), grants, claim });
            }
        }
        if self.pods[number].containers.is_empty() {
            self.pods.pop();
            return;
        }
        if rng.bool() {
            self.pods[number].state = State::VARIANTS[rng.usize(..State::VARIANTS.len())];
        }
        if self.pods[number].state == State::Initialising || rng.u8(..6) == 0 {
            self.add_init(number, rng);
        }
        if rng.u8(..4) == 0 {
            let place = rng.usize(..=self.pods[number].containers.len());
            let logger = Container { name: "logger".into(), grants: Vec::new(), claim: None };
            self.pods[number].containers.insert(place, logger);
        }
    }

    /// Gives a pod an init container, which at times needs more devices than the others together.
    fn add_init(&mut self, number: usize, rng: &mut Rng) {
        let pod = &self.pods[number];
        let own: Vec<Device> = pod.containers.iter().flat_map(|it| &it.grants).map(|it| it.device).collect();
        let mut grants = if rng.bool() { self.choose_grants(rng) } else { Vec::new() };
        match self.kind {
            kind if kind.is_of_kubelet() => {
                grants.retain(|it| self.resource(it.device) == self.resource(own[0]));
            }
            // HAMi takes the part back once the init container has ended.
            Kind::Hami if pod.state == State::Initialising => grants.retain(|it| !own.contains(&it.device)),
            _ => grants.clear(),
        }
        self.pods[number].init = Some(Container { name: "init".into(), grants, claim: None });
    }

    /// One or two parts that are free, of one resource.
    fn choose_grants(&self, rng: &mut Rng) -> Vec<Grant> {
        let percent = Part::Percent([10, 25, 40, 50][rng.usize(..4)]);
        let parts: Vec<Part> = match self.kind {
            _ if self.replicas > 1 => (0..self.replicas).map(Part::Replica).collect(),
            Kind::Hami | Kind::Volcano | Kind::Aliyun | Kind::Koordinator => vec![percent],
            Kind::Kai if rng.u8(..4) > 0 => vec![percent],
            Kind::Dra if rng.u8(..3) == 0 => vec![percent],
            _ => vec![Part::Whole],
        };
        let all =
            self.devices.iter().flat_map(|&device| parts.iter().map(move |&part| Grant { device, part }));
        let mut free: Vec<Grant> = all.filter(|grant| self.is_free(grant)).collect();
        rng.shuffle(&mut free);
        if let Some(first) = free.first().map(|grant| self.resource(grant.device)) {
            free.retain(|grant| self.resource(grant.device) == first);
        }
        let may_have_two =
            !matches!(self.kind, Kind::Aliyun | Kind::Mps | Kind::GkeShared | Kind::GkeSharedMig);
        free.truncate(if may_have_two && rng.u8(..4) == 0 { 2 } else { 1 });
        free
    }

    fn is_free(&self, wanted: &Grant) -> bool {
        let given = self.holders().flat_map(|holder| &holder.container.grants);
        let taken: Vec<Part> = given.filter(|it| it.device == wanted.device).map(|it| it.part).collect();
        let percent = |part: &Part| if let Part::Percent(percent) = part { *percent } else { 100 };
        match wanted.part {
            Part::Replica(_) => !taken.contains(&wanted.part),
            part => taken.iter().map(percent).sum::<u32>() + percent(&part) <= 100,
        }
    }

    /// The kubelet gives each card that KAI shares out to a pod of KAI's own.
    fn add_reservations(&mut self) {
        for device in self.devices.clone() {
            let is_fraction = |grant: &Grant| grant.device == device && grant.part != Part::Whole;
            if self.holders().any(|holder| holder.container.grants.iter().any(is_fraction)) {
                let grants = vec![Grant { device, part: Part::Whole }];
                let container = Container { name: "main".into(), grants, claim: None };
                self.add_pod("kai-resource-reservation", Role::Reservation, vec![container]);
            }
        }
    }
}

/// Cuts cards into the devices that a node of this kind has.
fn cut(kind: Kind, cards: usize, rng: &mut Rng) -> Vec<Device> {
    const WHOLE: &[u32] = &[];
    const ALIKE: [&[u32]; 3] = [&[3, 3], &[2, 2, 2], &[7]];
    const MIXED: [&[u32]; 4] = [&[3, 3], &[4, 2, 1], &[3, 2, 1, 1], &[3]];
    let alike = ALIKE[rng.usize(..ALIKE.len())];
    let mut devices = Vec::new();
    for card in 0..cards {
        let sizes = match kind {
            Kind::SingleMig | Kind::SlicedSingleMig | Kind::GkeMig | Kind::GkeSharedMig => alike,
            Kind::Mig | Kind::SlicedMig | Kind::DraMig if card > 0 && rng.u8(..3) == 0 => WHOLE,
            Kind::Mig | Kind::SlicedMig | Kind::DraMig | Kind::HamiMig => MIXED[rng.usize(..MIXED.len())],
            _ => WHOLE,
        };
        if sizes.is_empty() {
            devices.push(Device { card, instance: None });
        }
        for (id, &slices) in (1..).zip(sizes) {
            devices.push(Device { card, instance: Some(Instance { id, slices, of: SLICES }) });
        }
    }
    devices
}

/// The same for AMD's cards. A node's model has six compute dies, or eight.
fn partition(kind: Kind, cards: usize, rng: &mut Rng) -> Vec<Device> {
    let counts = [1, 2, 4, if rng.u8(..3) == 0 { 6 } else { 8 }];
    let alike = counts[rng.usize(1..counts.len())];
    let mut devices = Vec::new();
    for card in 0..cards {
        let of = match kind {
            Kind::AmdSingle => alike,
            Kind::AmdMixed | Kind::AmdDra => counts[rng.usize(..counts.len())],
            _ => 1,
        };
        for id in 0..of as usize {
            devices.push(Device { card, instance: (of > 1).then_some(Instance { id, slices: 1, of }) });
        }
    }
    devices
}
