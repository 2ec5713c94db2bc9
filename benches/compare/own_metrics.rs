//! What vmagent and Prometheus report of themselves. vmagent's lines are looser than the tests' reader allows.

/// The sum of one metric's series.
pub(crate) fn total(metrics: &str, name: &str) -> f64 {
    let series = metrics.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
    let values = series.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok());
    values.reduce(|a, b| a + b).unwrap_or_else(|| panic!("there is no metric {name}"))
}
