//! The one table of `top` or `report`, in named columns, as CSV and JSON.

use labelgraft_figures::{Bill, Breakdown, Charge, Figures, InputError, Labels, Line, Period, STATE, State};
use serde_json::{Map, Value, json};

use crate::export::{self, rounded, without_formulas};

/// A column after the labels and the state. docs/figures.md defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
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
    UnusableGpus,
    GpuHours,
    BusyGpuHours,
    IdleGpuHours,
    Kwh,
    Cost,
    Coverage,
    IdleCost,
    Overhead,
    Currency,
    From,
    To,
}

impl Column {
    const OF_PRESENT: &[Self] = &[
        Self::Gpus,
        Self::Busy,
        Self::IdleGpus,
        Self::SmBusy,
        Self::TensorBusy,
        Self::MemoryUsedBytes,
        Self::Watts,
        Self::UnusableGpus,
    ];
    const OF_BILL: &[Self] = &[
        Self::GpuHours,
        Self::BusyGpuHours,
        Self::IdleGpuHours,
        Self::Kwh,
        Self::Cost,
        Self::Coverage,
        Self::IdleCost,
        Self::Overhead,
        Self::Currency,
        Self::From,
        Self::To,
    ];

    /// Its name in a header, and its key in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One row of a sheet.
#[derive(Debug)]
pub struct SheetRow<'a> {
    /// Its labels.
    pub labels: &'a Labels,
    /// Its state.
    pub state: State,
    /// A number, a text or a null for each column. The first two are its GPUs, and how many of them are busy.
    pub values: Vec<Value>,
}

/// Rows with the columns that they are published in: their labels, `state`, and the figures.
#[derive(Debug)]
pub struct Sheet<'a> {
    /// The names of the labels.
    pub by: &'a [String],
    /// The columns after `state`.
    pub columns: &'static [Column],
    /// Its rows.
    pub rows: Vec<SheetRow<'a>>,
    /// The values of all rows together, but for the unseen ones.
    pub total: Vec<Value>,
    /// The decimals of its money.
    pub decimals: usize,
}

fn number(value: Option<f64>) -> Value {
    value.map(rounded).into()
}

fn check_labels(by: &[String], columns: &[Column]) -> Result<(), InputError> {
    match columns.iter().map(|column| column.name()).find(|column| by.iter().any(|label| label == column)) {
        Some(column) => Err(InputError::ColumnName(column.to_owned())),
        None => Ok(()),
    }
}

impl<'a> Sheet<'a> {
    /// Fails if a label to group by would clash with a column of the present.
    pub fn check_labels_of_present(by: &[String]) -> Result<(), InputError> {
        check_labels(by, Column::OF_PRESENT)
    }

    /// Fails if a label to group by would clash with a column of a bill.
    pub fn check_labels_of_bill(by: &[String]) -> Result<(), InputError> {
        check_labels(by, Column::OF_BILL)
    }

    /// The sheet of the present.
    pub fn of_present(breakdown: &'a Breakdown) -> Self {
        let values = |it: &Figures| {
            let memory = it.memory_used_bytes().map(f64::round);
            [
                it.gpus(),
                it.busy(),
                it.idle_gpus(),
                it.sm_busy(),
                it.tensor_busy(),
                memory,
                it.watts(),
                it.unusable_gpus(),
            ]
            .map(number)
            .into()
        };
        let rows = breakdown.rows.iter().map(|row| SheetRow {
            labels: &row.labels,
            state: row.state,
            values: values(&row.figures),
        });
        Self {
            by: &breakdown.by,
            columns: Column::OF_PRESENT,
            rows: rows.collect(),
            total: values(&breakdown.fleet().total()),
            decimals: 0,
        }
    }

    /// The sheet of a bill.
    pub fn of_bill(bill: &'a Bill) -> Self {
        let card = &bill.terms.card;
        let values = |Charge { usage, cost, idle_cost, overhead }, coverage, period: Period| {
            let hours = [usage.gpu_hours, usage.busy_gpu_hours, usage.idle_gpu_hours, usage.kwh];
            let figures = hours.into_iter().chain([cost, Some(coverage), idle_cost, overhead]).map(number);
            let currency = Some(card.currency.code()).filter(|code| !code.is_empty()).into();
            figures
                .chain([currency, card.zone.write(period.start).into(), card.zone.write(period.end).into()])
                .collect()
        };
        let row = |line: &'a Line| SheetRow {
            labels: &line.labels,
            state: line.state,
            values: values(line.charge, line.coverage, line.period),
        };
        Self {
            by: bill.terms.selection.by(),
            columns: Column::OF_BILL,
            rows: bill.lines.iter().map(row).collect(),
            total: values(bill.total(), bill.coverage.ratio(), bill.terms.period),
            decimals: card.currency.decimals(),
        }
    }

    fn header(&self) -> impl Iterator<Item = &str> {
        self.by
            .iter()
            .map(String::as_str)
            .chain([STATE])
            .chain(self.columns.iter().map(|column| column.name()))
    }

    /// A row's labels and state.
    pub fn texts(&self, row: &SheetRow<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        let labels = row.labels;
        self.by.iter().map(|label| labels.get(label)).chain([row.state.name()])
    }

    /// CSV with one header row. A missing figure is an empty field, and no label becomes a formula.
    pub fn to_csv(&self) -> String {
        let record = |row: &SheetRow<'a>| {
            self.texts(row).map(without_formulas).chain(row.values.iter().map(export::field)).collect()
        };
        export::to_csv(self.header(), self.rows.iter().map(record))
    }

    /// `{"rows": [...]}`, in which each row has the columns as its keys. A missing figure is `null`.
    pub fn to_json(&self) -> Value {
        let rows = self.rows.iter().map(|row| {
            let cells = self.texts(row).map(Value::from).chain(row.values.iter().cloned());
            self.header().map(str::to_owned).zip(cells).collect::<Map<_, _>>()
        });
        json!({"rows": rows.collect::<Vec<_>>()})
    }
}
