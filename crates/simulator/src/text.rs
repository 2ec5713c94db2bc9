//! Writes the Prometheus text format. No simulated name or value needs escaping.

use std::fmt::{self, Display, Write};

pub(crate) type Label<'a> = (&'a str, &'a str);

#[derive(Default)]
pub(crate) struct Exposition {
    text: String,
    family: &'static str,
}

impl Exposition {
    /// Opens the family to which the next samples belong.
    pub(crate) fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        self.text.extend(["# HELP ", name, " ", help, "\n# TYPE ", name, " ", kind, "\n"]);
    }

    /// Writes a sample with the labels that name its object, and then its own.
    pub(crate) fn sample(&mut self, object: &[Label], own: &[Label], value: impl Display) {
        self.text.push_str(self.family);
        for (index, (name, value)) in object.iter().chain(own).enumerate() {
            self.text.extend([if index == 0 { "{" } else { "," }, name, "=\"", value, "\""]);
        }
        writeln!(self.text, "}} {value}").expect("a String takes any write");
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }
}

/// A number as Go's exporters print it: with an exponent from a million up.
pub(crate) struct GoFloat(pub(crate) f64);

impl Display for GoFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1e6 {
            return self.0.fmt(f);
        }
        let scientific = format!("{:e}", self.0);
        let (digits, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        write!(f, "{digits}e+{exponent:0>2}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_go() {
        let printed = [0.0, 0.25, 999_999.0, 1_782_468_840.0, 9.5e11].map(|n| GoFloat(n).to_string());
        assert_eq!(printed, ["0", "0.25", "999999", "1.78246884e+09", "9.5e+11"]);
    }
}
