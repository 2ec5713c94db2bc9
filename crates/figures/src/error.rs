//! Why a question cannot be asked.

/// A fault in what a person typed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum InputError {
    /// The text is not the name of a label.
    #[error("`{0}` is not a label's name: use letters, digits and `_`, with no digit or `__` in front")]
    LabelName(String),
    /// A label to group by has the name of a column of figures.
    #[error("cannot group by `{0}`: a column of figures has that name")]
    ColumnName(String),
    /// A filter has no `=`, or an operator of PromQL.
    #[error("expected LABEL=PATTERN, such as team=vision, 'pod=train-*' or 'team=!vision'")]
    Filter,
    /// A filter on `state` fits no state.
    #[error("`{0}` is no state; the states are held, unknown, free and unseen")]
    State(String),
    /// The time zone is not in the database.
    #[error("unknown time zone `{0}`; give a name such as Europe/Berlin or UTC")]
    Zone(String),
    /// The text is not a month.
    #[error("`{0}` is not a month; write it like 2026-11, or `last` or `this`")]
    Month(String),
    /// The text is not a time.
    #[error("`{text}` is not a time such as 2026-11-01T00:00:00Z or 2026-11-01: {cause}")]
    Time {
        /// What was typed.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The text is not a length of time.
    #[error("`{0}` is not a length of time such as 6h or 7d")]
    Length(String),
    /// So many `m` may be minutes or months.
    #[error("`{0}m` may mean minutes or months; write `{0}min`, or days such as `30d`, or name the month")]
    MinutesOrMonths(u64),
    /// The length is in months.
    #[error("`{0}` has no one length, as months differ; write days such as `30d`, or name the month")]
    Months(String),
    /// The period does not end after its start.
    #[error("the period must end at least a minute after it starts")]
    EmptyPeriod,
    /// The period is longer than any store keeps, or outside the calendar.
    #[error("the period must start after 1970, and last ten years at most")]
    LongPeriod,
    /// The text is not the code of a currency.
    #[error("`{0}` is not a currency; write its three letters, such as EUR or USD")]
    Currency(String),
}
