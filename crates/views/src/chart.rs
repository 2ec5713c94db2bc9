//! Figures over time, as inline SVG. The plot stretches to its panel, and the axes' text keeps its size.

use askama::Template;
use labelgraft_figures::{Steps, Zone};

use crate::page::{Body, OrMissing};
use crate::request::Request;
use crate::table::{Table, figure};
use crate::unit::Unit;

pub(crate) const NO_READINGS: &str = "Prometheus has no such readings in this range.";

/// The minutes between the marks of a time axis. The first that gives few enough marks is used.
const TIME_STEPS: [i64; 14] = [1, 2, 5, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080, 30240];
const MAX_TIME_MARKS: i64 = 5;

/// One figure at each step.
struct Trace {
    key: &'static str,
    name: &'static str,
    /// The class that gives its colour.
    colour: &'static str,
    /// Whether it is an area on top of the areas before it, and not a line.
    is_stacked: bool,
    values: Vec<Option<f64>>,
}

/// A mark on an axis, at a place in percent.
struct Mark {
    place: String,
    text: String,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub(crate) struct Chart {
    steps: Steps,
    unit: Unit,
    zone: Zone,
    traces: Vec<Trace>,
}

impl Chart {
    pub(crate) fn new(steps: Steps, unit: Unit, request: &Request) -> Self {
        Self { steps, unit, zone: request.locale.zone.clone(), traces: Vec::new() }
    }

    /// Adds a line. `names` are its key in JSON and its name in the legend.
    pub(crate) fn line(
        self,
        names: [&'static str; 2],
        colour: &'static str,
        values: Vec<Option<f64>>,
    ) -> Self {
        self.with(Trace { key: names[0], name: names[1], colour, is_stacked: false, values })
    }

    /// Adds an area on top of the earlier ones.
    pub(crate) fn area(
        self,
        names: [&'static str; 2],
        colour: &'static str,
        values: Vec<Option<f64>>,
    ) -> Self {
        self.with(Trace { key: names[0], name: names[1], colour, is_stacked: true, values })
    }

    fn with(mut self, trace: Trace) -> Self {
        self.traces.push(trace);
        self
    }

    /// The chart with its table, or `when_empty` if it has no value at all.
    pub(crate) fn finish(mut self, when_empty: &str) -> OrMissing<Body> {
        let mut columns = vec![figure("timestamp_seconds", "", Unit::Time)];
        columns.extend(self.traces.iter().map(|trace| figure(trace.key, "", self.unit)));
        let mut table = Table::new(&columns, "");
        for (index, step) in self.steps.iter().enumerate() {
            let mut row = vec![Some((step.end * 60) as f64).into()];
            row.extend(self.traces.iter().map(|trace| trace.values[index].into()));
            table.push(row);
        }
        self.traces.retain(|trace| trace.values.iter().any(Option::is_some));
        if self.traces.is_empty() { Err(when_empty.to_owned()) } else { Ok(Body::drawn(self, table)) }
    }

    fn count(&self) -> usize {
        self.steps.iter().count()
    }

    /// The height at which the trace with this index starts, at one step.
    fn floor(&self, index: usize, step: usize) -> f64 {
        if !self.traces[index].is_stacked {
            return 0.0;
        }
        self.traces[..index].iter().filter(|it| it.is_stacked).filter_map(|it| it.values[step]).sum()
    }

    /// The round distance between the marks of the value axis, and the number of such distances.
    fn scale(&self) -> (f64, usize) {
        let mut most = if self.unit == Unit::Ratio { 1.0 } else { 0.0_f64 };
        for (index, trace) in self.traces.iter().enumerate() {
            for (step, value) in trace.values.iter().enumerate() {
                most = most.max(self.floor(index, step) + value.unwrap_or(0.0));
            }
        }
        // Less a little, so that the noise of a sum does not add a mark.
        let most = most * (1.0 - 1e-6);
        let base = self.unit.base(most);
        let least_distance = (most / base / 4.0).max(if self.unit == Unit::Ratio { 0.25 } else { 1.0 });
        let power = 10_f64.powf(least_distance.log10().floor());
        let round = [1.0, 2.0, 2.5, 5.0].into_iter().find(|round| round * power >= least_distance);
        let distance = round.unwrap_or(10.0) * power * base;
        (distance, ((most / distance).ceil() as usize).clamp(1, 5))
    }

    fn value_marks(&self) -> Vec<Mark> {
        let (distance, count) = self.scale();
        let mark = |index: usize| Mark {
            place: format!("{:.2}", 100.0 - 100.0 * index as f64 / count as f64),
            text: self.unit.write(Some(index as f64 * distance)),
        };
        (0..=count).map(mark).collect()
    }

    fn time_marks(&self) -> Vec<Mark> {
        let period = self.steps.period;
        let fits = |step: &i64| period.minutes() <= step * MAX_TIME_MARKS;
        let step = TIME_STEPS.into_iter().find(fits).unwrap_or(period.minutes());
        // The last step is as wide as the others, though it may be shorter.
        let width = self.count() as i64 * self.steps.minutes;
        let on_clock = |minute: i64| minute + self.zone.minutes_ahead(minute);
        let mark = |minute: i64| Mark {
            place: format!("{:.2}", 100.0 * (minute - period.start) as f64 / width as f64),
            text: self
                .zone
                .format(minute * 60, if on_clock(minute) % 1440 == 0 { "%b %-d" } else { "%H:%M" }),
        };
        (period.start..=period.end).filter(|&minute| on_clock(minute) % step == 0).map(mark).collect()
    }

    /// Each trace with its SVG path, in a box that is 1 wide for each step and 100 high. A gap stays a gap.
    fn paths(&self) -> Vec<(&Trace, String)> {
        let (distance, count) = self.scale();
        let point =
            |x: usize, value: f64| format!("{x},{:.1}", 100.0 - 100.0 * value / (distance * count as f64));
        let steps: Vec<_> = (0..self.count()).collect();
        let mut paths = Vec::new();
        for (index, trace) in self.traces.iter().enumerate() {
            let mut path = String::new();
            for run in steps.split(|&step| trace.values[step].is_none()).filter(|run| !run.is_empty()) {
                // A value is drawn at the end of its step, and the first of a run also stands for its start.
                let edge = |height: &dyn Fn(usize) -> f64| {
                    let ends = run.iter().map(|&step| point(step + 1, height(step)));
                    Vec::from_iter([point(run[0], height(run[0]))].into_iter().chain(ends))
                };
                let mut points = edge(&|step| self.floor(index, step) + trace.values[step].unwrap_or(0.0));
                if trace.is_stacked {
                    points.extend(edge(&|step| self.floor(index, step)).into_iter().rev());
                }
                path += &format!("M{}", points.join(" "));
            }
            paths.push((trace, path));
        }
        paths
    }

    /// What a pointer that rests on each step is told.
    fn tooltips(&self) -> Vec<String> {
        let tooltip = |(step, end): (usize, i64)| {
            let lines =
                self.traces.iter().map(|it| format!("\n{}: {}", it.name, self.unit.write(it.values[step])));
            self.zone.format(end * 60, "%b %-d, %H:%M %Z") + &lines.collect::<String>()
        };
        self.steps.iter().map(|step| step.end).enumerate().map(tooltip).collect()
    }
}
