//! Labels that are looked up once for a run of samples of one shape.

use smallvec::SmallVec;

use crate::Sample;

/// Where the labels that can give one value stand among a sample's, in order of preference. It holds for
/// the samples that [repeat its shape](Sample::repeats_shape).
#[derive(Debug, Default)]
pub struct Places(SmallVec<[usize; 2]>);

impl Places {
    /// The places in `sample` of those of `names` that it has.
    #[inline]
    pub fn find(sample: Sample<'_>, names: &[impl AsRef<str>]) -> Self {
        let mut places = SmallVec::new();
        for name in names {
            if let Some(place) = sample.place_of(name.as_ref()) {
                places.push(place);
            }
        }
        Self(places)
    }

    /// How many of a sample's first labels it takes to have all of these.
    pub fn extent(&self) -> usize {
        self.0.iter().max().map_or(0, |last| last + 1)
    }

    /// The place and the escaped value of the first whose value is not empty.
    #[inline]
    pub fn first_with_value<'a>(&self, sample: Sample<'a>) -> Option<(usize, &'a str)> {
        self.0.iter().map(|&place| (place, sample.label_value(place))).find(|(_, value)| !value.is_empty())
    }

    /// That value; empty where there is none.
    #[inline]
    pub fn read<'a>(&self, sample: Sample<'a>) -> &'a str {
        self.first_with_value(sample).map_or("", |(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Label, SampleBuf};

    #[test]
    fn the_first_name_with_a_value_is_read_wherever_it_stands() {
        let labels = [("uuid", "a"), ("UUID", "b"), ("pod", ""), ("pod_name", "c"), ("od", "d")];
        let sample = SampleBuf::new("m", labels.map(|(name, value)| Label { name, value }), "1");
        let find = |names: &[&str]| {
            let places = Places::find(sample.as_sample(), names);
            (places.read(sample.as_sample()), places.extent())
        };
        assert_eq!(find(&["UUID", "uuid"]), ("b", 2));
        assert_eq!(find(&["pod", "pod_name"]), ("c", 4));
        assert_eq!(find(&["m", "po", "d", ""]), ("", 0));
    }
}
