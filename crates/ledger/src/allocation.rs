//! Cuts one card into the parts whose activity is measured, and gives each holder its stake in them.

use crate::devices::DeviceKey;
use crate::fields::Quantity;
use crate::grant::{Extent, Grant, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::readings::{CardReadings, DeviceReadings, Reading};
use crate::reconcile::Holdings;
use crate::replicas::Replicas;
use crate::work::Work;
use crate::{Doubt, Holder, Ignored, Sharing, mig};

/// A card cut into parts, with the holders of each.
pub(crate) struct Allocation<'a> {
    pub sharing: Sharing,
    /// Why the whole card is [`Sharing::Unknown`], if it is.
    pub doubt: Option<Doubt>,
    /// The size of the card, in the unit of its parts and their stakes: slices, partitions, replicas or percent.
    pub size: f64,
    /// The card itself, or each of its MIG instances or partitions.
    pub parts: Vec<Part<'a>>,
}

pub(crate) struct Part<'a> {
    /// An instance's profile, as the exporter spells it. It is empty for a whole card.
    pub profile: &'a str,
    pub size: f64,
    /// What this part does, with its activities from 0 to 1.
    pub work: Work,
    /// The readings in which each pod's own activity and memory may be found.
    pub activity_by_pod: Option<&'a Reading>,
    pub memory_by_pod: Option<&'a Reading>,
    /// Its holders, in order of their names.
    pub stakes: Vec<Stake<'a>>,
}

/// What one container holds of a [`Part`], or a piece of it that an unplaced container may hold.
#[derive(Clone, Copy)]
pub(crate) struct Stake<'a> {
    pub holder: Option<&'a Holder>,
    pub source: Option<HolderSource>,
    pub doubt: Option<Doubt>,
    pub size: f64,
}

/// `mig_slices` is the config's size for the card's model, if it gives one.
pub(crate) fn allocate<'a>(
    card: usize,
    readings: &'a CardReadings,
    holdings: &Holdings<'a>,
    mig_slices: Option<u32>,
    ignored: &mut IgnoredCounts,
) -> Allocation<'a> {
    let instances = by_instance(card, readings, holdings, mig_slices, ignored);
    let has_instance_holders =
        holdings.has_holder(card) && holdings.grants(&DeviceKey::whole(card)).is_empty();
    let mut allocation = match instances {
        Some(instances) if has_instance_holders => instances,
        Some(instances) if !holdings.has_holder(card) && !holdings.evidence.registered.contains(&card) => {
            instances
        }
        // Its scheduler gives out parts of it, and does not say in which instances they are.
        Some(instances) => {
            let mut allocation = undivided(card, readings, holdings);
            allocation.parts[0].work = instances.work();
            allocation
        }
        None => undivided(card, readings, holdings),
    };
    if !holdings.has_holder(card) {
        allocation.doubt = holdings.doubt_of_empty_card(card);
    }
    if allocation.doubt.is_some() {
        allocation.sharing = Sharing::Unknown;
    }
    allocation
}

fn undivided<'a>(card: usize, readings: &'a CardReadings, holdings: &Holdings<'a>) -> Allocation<'a> {
    let device = DeviceKey::whole(card);
    let grants = holdings.grants(&device);
    let sharing = match grants {
        [] if holdings.evidence.registered.contains(&card) => Sharing::Vgpu,
        [first, ..] if first.source == HolderSource::Scheduler => Sharing::Vgpu,
        [] | [Grant { extent: Extent::Whole | Extent::Unnumbered, .. }] => Sharing::None,
        _ => Sharing::Replicas,
    };
    let (size, stakes) = divide(&device, holdings);
    let whole = &readings.whole;
    let busy = whole.reading(Quantity::Utilisation).or_else(|| whole.reading(Quantity::EngineActivity));
    let part = Part::new(size, whole, busy, stakes);
    Allocation { sharing, doubt: holdings.doubt(&device), size, parts: vec![part] }
}

/// A device's size and its holders' stakes, in one unit. Where more is held than there is, the device is
/// taken to be that large, which scales all shares down.
pub(crate) fn divide<'a>(device: &DeviceKey, holdings: &Holdings<'a>) -> (f64, Vec<Stake<'a>>) {
    let grants = holdings.grants(device);
    let doubt = holdings.doubt(device);
    let is_mixed = matches!(doubt, Some(Doubt::ShareUnreadable | Doubt::Contradiction));
    let stake = |grant: &&'a Grant| Stake {
        holder: Some(&grant.holder),
        source: Some(grant.source),
        doubt,
        size: if is_mixed { 1.0 } else { size_of_grant(grant, grants) },
    };
    let mut stakes: Vec<_> = grants.iter().map(stake).collect();
    let held: f64 = stakes.iter().map(|stake| stake.size).sum();
    let size = match grants {
        // Nothing of a device in doubt can be called free.
        _ if doubt.is_some() => return (held, stakes),
        [Grant { extent: Extent::Percent(_), .. }, ..] => 100.0,
        _ => replicas_in_force(device, holdings).unwrap_or(1.0),
    };
    if held < size && holdings.has_holder(device.card) && holdings.may_hide_in_rest(device) {
        stakes.push(Stake {
            holder: None,
            source: None,
            doubt: Some(Doubt::MayHideUnplaced),
            size: size - held,
        });
    }
    (size.max(held), stakes)
}

/// The device's replicas, where its holders have replicas and their number is known.
fn replicas_in_force(device: &DeviceKey, holdings: &Holdings<'_>) -> Option<f64> {
    let grants = holdings.grants(device);
    let has_replicas = |grant: &&Grant| match grant.extent {
        Extent::Replica(_) => true,
        Extent::Unnumbered => grants.len() > 1,
        _ => false,
    };
    let count = holdings.slicing.replicas(device).count()?;
    // A count that was only worked out from the capacity is wrong if there is a replica past it.
    let is_within = |grant: &&Grant| match &grant.extent {
        Extent::Replica(number) => number.parse().ok().is_none_or(|number: u32| number < count),
        _ => true,
    };
    let is_labelled = matches!(holdings.slicing.replicas(device), Replicas::Labelled(_));
    (grants.iter().any(has_replicas) && (is_labelled || grants.iter().all(is_within)))
        .then_some(f64::from(count))
}

fn size_of_grant(grant: &Grant, on_device: &[&Grant]) -> f64 {
    match &grant.extent {
        Extent::Percent(percent) => *percent,
        Extent::Replica(_) => {
            let is_same =
                |other: &&&Grant| other.extent == grant.extent && other.holder.shares_pod_with(&grant.holder);
            1.0 / on_device.iter().filter(is_same).count() as f64
        }
        Extent::Whole | Extent::Unnumbered | Extent::Untold => 1.0,
    }
}

/// The card as its MIG instances, if it has any.
fn by_instance<'a>(
    card: usize,
    readings: &'a CardReadings,
    holdings: &Holdings<'a>,
    mig_slices: Option<u32>,
    ignored: &mut IgnoredCounts,
) -> Option<Allocation<'a>> {
    if readings.instances.is_empty() {
        return None;
    }
    let mut parts = Vec::with_capacity(readings.instances.len());
    for (id, instance) in &readings.instances {
        let slices = mig::slices_of_profile(&instance.profile).unwrap_or_else(|| {
            ignored.count(Ignored::MalformedProfile);
            1
        });
        let size = f64::from(slices);
        let stakes = stakes_in_instance(&DeviceKey { card, instance: id.clone() }, holdings, size);
        let part = Part::new(size, instance, instance.reading(Quantity::EngineActivity), stakes);
        parts.push(Part { profile: &instance.profile, ..part });
    }
    let slices = mig_slices.unwrap_or_else(|| mig::slices_of_model(&readings.model));
    let size = parts.iter().map(|part| part.size).sum::<f64>().max(f64::from(slices));
    Some(Allocation { sharing: Sharing::Mig, doubt: None, size, parts })
}

/// The stakes in an instance of so many slices. Where nothing says how much each holder has, the instance goes
/// to its pods in equal parts, and each pod's part to its containers likewise.
fn stakes_in_instance<'a>(device: &DeviceKey, holdings: &Holdings<'a>, slices: f64) -> Vec<Stake<'a>> {
    let (size, mut stakes) = divide(device, holdings);
    let has_percents = holdings.grants(device).iter().any(|grant| matches!(grant.extent, Extent::Percent(_)));
    if has_percents || replicas_in_force(device, holdings).is_some() {
        stakes.iter_mut().for_each(|stake| stake.size *= slices / size);
        return stakes;
    }
    stakes.dedup_by_key(|stake| stake.holder);
    let pods = stakes.chunk_by(Stake::shares_pod_with).count();
    for containers in stakes.chunk_by_mut(Stake::shares_pod_with) {
        let size = slices / (pods * containers.len()) as f64;
        containers.iter_mut().for_each(|stake| stake.size = size);
    }
    stakes
}

impl<'a> Part<'a> {
    fn new(size: f64, device: &'a DeviceReadings, busy: Option<&'a Reading>, stakes: Vec<Stake<'a>>) -> Self {
        let memory_by_pod = device.reading(Quantity::MemoryUsed);
        Self { profile: "", size, work: Work::of(device, busy), activity_by_pod: busy, memory_by_pod, stakes }
    }
}

impl Stake<'_> {
    pub(crate) fn shares_pod_with(&self, other: &Self) -> bool {
        self.holder.zip(other.holder).is_some_and(|(own, other)| own.shares_pod_with(other))
    }
}

impl Allocation<'_> {
    /// What the whole card does, in the amounts that every part has.
    fn work(&self) -> Work {
        let of_card = |part: &Part<'_>| part.work.map_activity(|activity| activity * part.size / self.size);
        self.parts.iter().map(of_card).fold(Work::ZERO, Work::plus)
    }
}
