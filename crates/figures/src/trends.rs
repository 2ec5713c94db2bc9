//! Each model's figures in each day, week or month, to compare them with the one before.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use labelgraft_jobs::names::WORKLOAD_PENDING_DEVICES;

use crate::definitions::{WORKLOAD, WORKLOAD_KEY, may_be_whole_gpu};
use crate::levels::Level;
use crate::spans::{Spans, hours};
use crate::{Digest, Group, Labels, Period, Question, Row, Run, State};

/// The figures of one model, or of all, in one part of the period.
#[derive(Clone, Debug, Default)]
pub struct TrendFigures {
    /// Held GPU-hours over all.
    pub allocation: Option<f64>,
    /// That of the held GPUs.
    pub utilisation: Option<f64>,
    /// That of the viewer's own rows.
    pub idle_cost: Option<f64>,
    /// The GPUs that were waited for, times the time.
    pub gpu_hours_waited: Option<f64>,
    /// The median wait of the runs that started, in seconds.
    pub median_wait: Option<f64>,
    /// The wait that nine in ten of them stayed within.
    pub long_wait: Option<f64>,
}

/// One part of the period.
#[derive(Debug)]
pub struct TrendPart {
    /// Its time.
    pub period: Period,
    /// How much of that has history. Sums are compared by the hour of it.
    pub hours_with_history: f64,
    /// All models together.
    pub all: TrendFigures,
    /// By `modelName`. A wait counts for the model that its workload then ran on most, or for none.
    pub by_model: BTreeMap<String, TrendFigures>,
}

#[derive(Default)]
struct Sums {
    rows: Vec<Row>,
    gpu_hours_waited: f64,
    waits: Vec<f64>,
}

struct Trender<'a> {
    question: &'a Question,
    parts: &'a [Period],
    /// For each part, by model.
    sums: Vec<BTreeMap<String, Sums>>,
    /// Each workload's model, with the GPU-hours of its largest row.
    models: HashMap<Labels, (Arc<str>, f64)>,
}

/// `parts` are the period in whole days of the digests' zone, but for its ends.
pub(crate) fn trends(
    question: &Question,
    parts: &[Period],
    digests: &[Arc<Digest>],
    runs: &[Run],
) -> Vec<TrendPart> {
    let sums = parts.iter().map(|_| BTreeMap::new()).collect();
    let mut trender = Trender { question, parts, sums, models: HashMap::new() };
    digests.iter().for_each(|digest| trender.add_rows(digest));
    trender.add_demand(digests);
    runs.iter().for_each(|run| trender.add_run(run));

    let seen =
        Spans::from_iter(digests.iter().flat_map(|digest| Vec::from_iter(digest.presence.seen().iter())));
    let listed =
        Spans::from_iter(digests.iter().flat_map(|digest| Vec::from_iter(digest.presence.listed().iter())));
    // What waits has no card yet, so filters on cards cannot be held against it.
    let can_filter_waits =
        question.selection.without(&[WORKLOAD, &["modelName"]].concat()).filters().is_empty();
    let part = |(&period, sums): (&Period, BTreeMap<String, Sums>)| {
        let knows_waits = can_filter_waits && !listed.within(&period.millis()).is_empty();
        TrendPart {
            period,
            hours_with_history: hours(seen.within(&period.millis()).millis()),
            all: figures(&Vec::from_iter(sums.values()), knows_waits),
            by_model: sums
                .iter()
                .map(|(model, sums)| (model.clone(), figures(&[sums], knows_waits)))
                .collect(),
        }
    };
    parts.iter().zip(trender.sums).map(part).collect()
}

fn figures(sums: &[&Sums], knows_waits: bool) -> TrendFigures {
    let rows = Group::from_iter(sums.iter().flat_map(|sums| &sums.rows));
    let mut waits = Vec::from_iter(sums.iter().flat_map(|sums| &sums.waits).copied().filter(|_| knows_waits));
    waits.sort_by(f64::total_cmp);
    let within =
        |part: f64| waits.get(((waits.len() as f64 * part).ceil() as usize).checked_sub(1)?).copied();
    TrendFigures {
        allocation: rows.allocation(),
        utilisation: rows.held().total().utilisation(),
        idle_cost: rows.own().held().total().idle_cost(),
        gpu_hours_waited: knows_waits
            .then(|| sums.iter().map(|sums| sums.gpu_hours_waited).sum::<f64>() + 0.0),
        median_wait: within(0.5),
        long_wait: within(0.9),
    }
}

impl Trender<'_> {
    fn sums(&mut self, minute: i64, model: &str) -> Option<&mut Sums> {
        let part = self.parts.iter().position(|part| (part.start..part.end).contains(&minute))?;
        Some(self.sums[part].entry(model.to_owned()).or_default())
    }

    fn add_rows(&mut self, digest: &Digest) {
        let Question { selection, period, .. } = self.question;
        let steps = digest.steps.within(*period);
        let mut model: Arc<str> = "".into();
        for record in digest
            .records(&[WORKLOAD_KEY, &selection.filtered_labels()].concat())
            .take_while(|_| !steps.is_empty())
        {
            let (labels, state) = (&record.labels, record.state);
            let figures = record.figures_in(digest.steps, &steps);
            let Some(gpu_hours) = figures.gpus().filter(|_| state != State::Unseen) else { continue };
            if *model != *labels.get("modelName") {
                model = labels.get("modelName").into();
            }
            if !labels.get("workload").is_empty() {
                let known = self.models.entry(labels.only(WORKLOAD_KEY)).or_default();
                if gpu_hours > known.1 {
                    *known = (Arc::clone(&model), gpu_hours);
                }
            }
            let sums = selection
                .keeps(labels, state)
                .then(|| self.sums(record.tariff.day.max(period.start), &model));
            if let Some(Sums { rows, .. }) = sums.flatten() {
                let is_alike =
                    |row: &Row| row.state == state && row.figures.has_others() == figures.has_others();
                match rows.iter().position(is_alike) {
                    Some(index) => rows[index].figures.add(&figures),
                    None => rows.push(Row { labels: Labels::default(), state, figures }),
                }
            }
        }
    }

    /// The model of a series' workload, if the series passes the filters.
    fn model_of(&self, series: &Labels) -> Option<Arc<str>> {
        let model = self
            .models
            .get(&series.only(WORKLOAD_KEY))
            .map(|(model, _)| Arc::clone(model))
            .unwrap_or_default();
        let labels = [("modelName", &*model)].into_iter().chain(series.iter()).collect();
        self.question.selection.keeps(&labels, State::Held).then_some(model)
    }

    /// Only whole GPUs count, since nothing says how much of a card another device is.
    fn add_demand(&mut self, digests: &[Arc<Digest>]) {
        let key = [WORKLOAD, &["resource"]].concat();
        // Two replicas of the central proxy serve the same demand, and digests can overlap.
        let mut counted = HashMap::<Labels, Spans>::new();
        for (labels, levels) in digests.iter().flat_map(|digest| digest.levels(WORKLOAD_PENDING_DEVICES)) {
            let is_waited_for = labels.get("node").is_empty() && may_be_whole_gpu(labels.get("resource"));
            let is_known = is_waited_for && self.question.viewer.owns(&labels);
            let Some(model) = self.model_of(&labels).filter(|_| is_known) else { continue };
            let counted = counted.entry(labels.only(&key)).or_default();
            for Level { span, value } in levels {
                let new = Spans::from(span).without(counted);
                counted.extend(new.iter());
                for part in self.parts.iter().filter(|part| !new.within(&part.millis()).is_empty()) {
                    if let Some(sums) = self.sums(part.start, &model) {
                        sums.gpu_hours_waited += value * hours(new.within(&part.millis()).millis());
                    }
                }
            }
        }
    }

    fn add_run(&mut self, run: &Run) {
        if let (Some(started), Some(wait), Some(model)) =
            (run.started, run.wait(), self.model_of(&run.labels))
            && let Some(sums) = self.sums(started as i64 / 60, &model)
        {
            sums.waits.push(wait);
        }
    }
}
