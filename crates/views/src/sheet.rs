//! A breakdown in named columns, as CSV and JSON.

use labelgraft_figures::{Breakdown, Figures, History, InputError, Row, STATE};
use serde_json::{Map, Value, json};
use strum::IntoEnumIterator;

use crate::export::{self, rounded, without_formulas};

/// A column of figures. docs/reports.md defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Column {
    Gpus,
    Busy,
    IdleGpus,
    SmBusy,
    TensorBusy,
    MemoryUsedBytes,
    Watts,
    GpuHours,
    BusyGpuHours,
    IdleGpuHours,
    Kwh,
    Cost,
    Coverage,
}

impl Column {
    /// Its name in a header, and its key in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A breakdown with the columns that it is published in: its labels, `state`, and the figures.
#[derive(Clone, Copy, Debug)]
pub struct Sheet<'a> {
    /// The breakdown that it shows.
    pub breakdown: &'a Breakdown,
    /// Its columns of figures.
    pub columns: &'static [Column],
    coverage: Option<f64>,
}

impl<'a> Sheet<'a> {
    /// Fails if a label to group by would clash with a column of figures.
    pub fn check_labels(by: &[String]) -> Result<(), InputError> {
        match Column::iter().map(Column::name).find(|column| by.iter().any(|label| label == column)) {
            Some(column) => Err(InputError::ColumnName(column.to_owned())),
            None => Ok(()),
        }
    }

    /// The columns of the present.
    pub fn of_present(breakdown: &'a Breakdown) -> Self {
        use Column::{Busy, Gpus, IdleGpus, MemoryUsedBytes, SmBusy, TensorBusy, Watts};
        let columns = &[Gpus, Busy, IdleGpus, SmBusy, TensorBusy, MemoryUsedBytes, Watts];
        Self { breakdown, columns, coverage: None }
    }

    /// The columns of a bill.
    pub fn of_history(history: &'a History) -> Self {
        use Column::{BusyGpuHours, Cost, Coverage, GpuHours, IdleGpuHours, Kwh};
        let columns = &[GpuHours, BusyGpuHours, IdleGpuHours, Kwh, Cost, Coverage];
        Self { breakdown: &history.breakdown, columns, coverage: Some(history.coverage.ratio()) }
    }

    /// The names of all its columns.
    pub fn header(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let labels = self.breakdown.by.iter().map(String::as_str);
        labels.chain([STATE]).chain(self.columns.iter().map(|column| column.name()))
    }

    /// A row's labels and state, in the order of the header.
    pub fn texts(&self, row: &'a Row) -> impl Iterator<Item = &'a str> + use<'a> {
        self.breakdown.by.iter().map(|label| row.labels.get(label)).chain([row.state.name()])
    }

    /// One figure of a row or a total.
    pub fn value(&self, figures: &Figures, column: Column) -> Option<f64> {
        let value = match column {
            Column::Gpus | Column::GpuHours => figures.gpus(),
            Column::Busy | Column::BusyGpuHours => figures.busy(),
            Column::IdleGpus | Column::IdleGpuHours => figures.idle_gpus(),
            Column::SmBusy => figures.sm_busy(),
            Column::TensorBusy => figures.tensor_busy(),
            Column::MemoryUsedBytes => return figures.memory_used_bytes().map(f64::round),
            Column::Watts => figures.watts(),
            Column::Kwh => figures.kwh(),
            Column::Cost => figures.cost(),
            Column::Coverage => self.coverage,
        };
        value.map(rounded)
    }

    fn values(&self, row: &Row) -> impl Iterator<Item = Option<f64>> {
        self.columns.iter().map(|&column| self.value(&row.figures, column))
    }

    /// CSV with one header row. A missing figure is an empty field, and no label becomes a formula.
    pub fn to_csv(&self) -> String {
        let record = |row| {
            let figures = self.values(row).map(|value| value.map(|it| it.to_string()).unwrap_or_default());
            self.texts(row).map(without_formulas).chain(figures).collect()
        };
        export::to_csv(self.header(), self.breakdown.rows.iter().map(record))
    }

    /// `{"rows": [...]}`, in which each row has the columns as its keys. A missing figure is `null`.
    pub fn to_json(&self) -> Value {
        let rows = self.breakdown.rows.iter().map(|row| {
            let cells = self.texts(row).map(Value::from).chain(self.values(row).map(Value::from));
            self.header().map(str::to_owned).zip(cells).collect::<Map<_, _>>()
        });
        json!({"rows": rows.collect::<Vec<_>>()})
    }
}
