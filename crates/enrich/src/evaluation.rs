//! Works out the values of a policy's rules for one set of objects.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use crate::source::Read;
use crate::{Controller, Entries, Metadata, Miss, Objects, Policy, Rule, Snapshot, Source, Step, Value};

/// A policy, applied to the objects of one series.
pub struct Evaluation<'a> {
    policy: &'a Policy,
    objects: Objects<'a>,
    snapshot: &'a Snapshot,
    controllers: OnceCell<Vec<&'a Controller>>,
    /// The value of each rule that another has asked for.
    labels: RefCell<HashMap<&'a str, &'a str>>,
}

impl<'a> Evaluation<'a> {
    /// `snapshot` is the one in which the objects were found.
    pub fn new(policy: &'a Policy, objects: &Objects<'a>, snapshot: &'a Snapshot) -> Self {
        Self { policy, objects: *objects, snapshot, controllers: OnceCell::new(), labels: RefCell::default() }
    }

    /// A step's value, which is never empty.
    pub fn step(&self, step: &'a Step) -> Result<&'a str, Miss<'a>> {
        if let Some(unmet) = step.when.iter().find(|when| !when.is_met_by(self.read(&when.source))) {
            return Err(Miss::ConditionFalse(unmet));
        }
        let Read { mut text, cut } = match &step.value {
            Value::From(source) => self.read(source).ok_or(Miss::ObjectNotCached)?,
            Value::Literal(text) => Read::whole(text),
        };
        if text.is_empty() {
            return Err(Miss::Absent);
        }
        if let Some(search) = &step.regex {
            let found = match cut {
                Some(cut) => cut.found_by(search),
                None => search.find(text),
            };
            text = found.filter(|text| !text.is_empty()).ok_or(Miss::NoMatch)?;
        }
        if let Some(map) = &step.map {
            text = map.get(text).filter(|text| !text.is_empty()).ok_or(Miss::NotInMap)?;
        }
        Ok(text)
    }

    /// The first step of a rule that gives a value, and that value.
    pub(crate) fn rule(&self, rule: &'a Rule) -> Option<(&'a Step, &'a str)> {
        rule.steps.iter().find_map(|step| Some((step, self.step(step).ok()?)))
    }

    /// `None` where the object that would have the value is not in the cache.
    fn read(&self, source: &Source) -> Option<Read<'a>> {
        match source {
            Source::OwnerLabel(key) => self.read_of_controllers(|metadata| &metadata.labels, key),
            Source::OwnerAnnotation(key) => self.read_of_controllers(|metadata| &metadata.annotations, key),
            Source::Label(name) => Some(Read::whole(self.label(name).unwrap_or(""))),
            _ => source.read(&self.objects),
        }
    }

    fn read_of_controllers(&self, entries: fn(&Metadata) -> &Entries, key: &str) -> Option<Read<'a>> {
        let pod = self.objects.pod?;
        let controllers = self.controllers.get_or_init(|| self.snapshot.controllers.above(pod));
        let mut reads =
            controllers.iter().map(|&controller| Read::of_key(entries(&controller.metadata), key));
        Some(reads.find(|read| !read.text.is_empty()).unwrap_or_default())
    }

    /// The value that a rule or a constant label serves.
    fn label(&self, name: &str) -> Option<&'a str> {
        if let Some(known) = self.labels.borrow().get(name) {
            return Some(known);
        }
        let cut = |whole: &'a str| &whole[..whole.floor_char_boundary(self.policy.max_value_bytes)];
        let Some(rule) = self.policy.rules.iter().find(|rule| rule.name == name) else {
            return self.policy.constants.get(name).map(cut);
        };
        // So a rule that leads back to itself reads nothing there.
        self.labels.borrow_mut().insert(&rule.name, "");
        let (_, whole) = self.rule(rule)?;
        self.labels.borrow_mut().insert(&rule.name, cut(whole));
        Some(cut(whole))
    }
}
