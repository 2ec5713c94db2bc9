//! Many records of labels and numbers, in little memory. A month of a large fleet has millions of them.

use indexmap::IndexSet;
use prost::encoding::{decode_varint, encode_varint};

use crate::Labels;

/// Records, each of which is some labels and a list of whole numbers.
///
/// A text is kept once, and a record names its labels by their places. A number takes a byte for each seven
/// bits that it needs, so small ones are cheap and negative ones are dear.
#[derive(Debug, Default)]
pub(crate) struct Packed {
    names: Vec<String>,
    values: String,
    /// For each label, the place of its name, and where its value ends in `values`.
    labels: Vec<(u32, u32)>,
    records: Vec<u8>,
}

/// A [`Packed`] in the making.
#[derive(Default)]
pub(crate) struct Packer {
    names: IndexSet<String>,
    labels: IndexSet<(usize, String)>,
    records: Vec<u8>,
}

/// The numbers of one record, which are read in order.
#[derive(Clone)]
pub(crate) struct Numbers<'a>(&'a [u8]);

impl Iterator for Numbers<'_> {
    type Item = i64;

    #[inline]
    fn next(&mut self) -> Option<i64> {
        if self.0.is_empty() { None } else { Some(decode_varint(&mut self.0).ok()? as i64) }
    }
}

impl Packer {
    pub(crate) fn push(&mut self, labels: &Labels, numbers: &[i64]) {
        let places = Vec::from_iter(labels.iter().map(|(name, value)| {
            let name = self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0);
            self.labels.insert_full((name, value.to_owned())).0 as i64
        }));
        for list in [&places, numbers] {
            let mut bytes = Vec::new();
            list.iter().for_each(|&number| encode_varint(number as u64, &mut bytes));
            encode_varint(bytes.len() as u64, &mut self.records);
            self.records.append(&mut bytes);
        }
    }

    pub(crate) fn finish(mut self) -> Packed {
        let mut values = String::with_capacity(self.labels.iter().map(|(_, value)| value.len()).sum());
        let labels = Vec::from_iter(self.labels.iter().map(|(name, value)| {
            values.push_str(value);
            (*name as u32, values.len() as u32)
        }));
        self.records.shrink_to_fit();
        Packed { names: Vec::from_iter(self.names), values, labels, records: self.records }
    }
}

impl Packed {
    /// Each record, with just those of its labels whose names are wanted.
    pub(crate) fn records(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (Labels, Numbers<'_>)> {
        let wanted = Vec::from_iter(self.names.iter().map(|name| is_wanted(name)));
        let mut rest = Numbers(&self.records);
        let mut next_list = move || {
            let length = rest.next()? as usize;
            rest.0.split_off(..length).map(Numbers)
        };
        let mut labels = Vec::new();
        std::iter::from_fn(move || {
            labels.clear();
            for place in next_list()?.map(|place| place as usize) {
                let (name, end) = self.labels[place];
                if wanted[name as usize] {
                    let start = place.checked_sub(1).map_or(0, |before| self.labels[before].1);
                    labels.push((&*self.names[name as usize], &self.values[start as usize..end as usize]));
                }
            }
            Some((Labels::in_order(labels.iter().copied()), next_list()?))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values.len() + size_of_val(&self.labels[..]) + self.records.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_as_they_were() {
        let records = [
            (Labels::from_iter([("a", "x"), ("b", "x")]), vec![0, -1, i64::MAX]),
            (Labels::default(), vec![]),
            (Labels::from_iter([("b", "x"), ("c", "é")]), vec![300]),
        ];
        let mut packer = Packer::default();
        records.iter().for_each(|(labels, numbers)| packer.push(labels, numbers));
        let packed = packer.finish();
        let read = packed.records(|_| true).map(|(labels, numbers)| (labels, Vec::from_iter(numbers)));
        assert_eq!(Vec::from_iter(read), records);
    }
}
