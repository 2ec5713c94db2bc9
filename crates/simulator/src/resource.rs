//! Amounts of CPU, memory and devices, as the API and kube-state-metrics each spell them.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Resource {
    MilliCpu(u32),
    Mebibytes(&'static str, u32),
    Count(String, u32),
}

impl Resource {
    pub(crate) fn count(name: &str, count: usize) -> Self {
        Self::Count(name.to_owned(), count as u32)
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::MilliCpu(_) => "cpu",
            Self::Mebibytes(name, _) => name,
            Self::Count(name, _) => name,
        }
    }

    pub(crate) fn quantity(&self) -> String {
        match self {
            Self::MilliCpu(milli) if milli % 1000 == 0 => (milli / 1000).to_string(),
            Self::MilliCpu(milli) => format!("{milli}m"),
            Self::Mebibytes(_, 0) => "0".to_owned(),
            Self::Mebibytes(_, mebibytes) => format!("{mebibytes}Mi"),
            Self::Count(_, count) => count.to_string(),
        }
    }

    /// The `resource` label, the `unit` label and the value of a kube-state-metrics series.
    pub(crate) fn series(&self) -> (String, &'static str, f64) {
        let (unit, value) = match self {
            Self::MilliCpu(milli) => ("core", f64::from(*milli) / 1000.0),
            Self::Mebibytes(_, mebibytes) => ("byte", f64::from(*mebibytes) * 1024.0 * 1024.0),
            Self::Count(_, count) => ("integer", f64::from(*count)),
        };
        (self.name().replace(['.', '/', '-'], "_"), unit, value)
    }
}

/// Counts the devices of each name, in the order that the names first come.
pub(crate) fn tally(devices: impl IntoIterator<Item = (String, u32)>) -> Vec<Resource> {
    let mut totals: Vec<(String, u32)> = Vec::new();
    for (name, count) in devices {
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += count,
            None => totals.push((name, count)),
        }
    }
    totals.into_iter().map(|(name, total)| Resource::Count(name, total)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_name_is_flattened_for_its_label() {
        let (name, unit, value) = Resource::count("nvidia.com/mig-1g.10gb", 2).series();
        assert_eq!((name.as_str(), unit, value), ("nvidia_com_mig_1g_10gb", "integer", 2.0));
    }
}
