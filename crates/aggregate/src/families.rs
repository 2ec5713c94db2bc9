//! Series that are kept as text, family by family, until they can be merged.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_exposition::MetricType;

/// What a hash set of series' identities takes for each, at its emptiest.
pub(crate) const BYTES_PER_IDENTITY: usize = 20;

/// What an empty family takes, in bytes.
const FAMILY_OVERHEAD: usize = 384;

/// Text is kept in blocks of this size. One buffer that grew by doubling would leave as much again in holes.
const BLOCK_BYTES: usize = 64 << 10;
const ROOM_FOR_A_LINE: usize = 2 << 10;

/// The families of one target, under the names that they are served by.
#[derive(Default)]
pub(crate) struct Families {
    families: IndexMap<String, FamilyText, RandomState>,
    /// About how much memory they take.
    pub bytes: usize,
}

#[derive(Default)]
pub(crate) struct FamilyText {
    pub help: Option<String>,
    pub metric_type: Option<MetricType>,
    /// The blocks that are full.
    earlier: Vec<Block>,
    /// The block that is being written.
    lines: Block,
}

impl FamilyText {
    /// Its lines, in blocks.
    pub(crate) fn take_blocks(&mut self) -> Vec<Block> {
        self.earlier.push(std::mem::take(&mut self.lines));
        std::mem::take(&mut self.earlier)
    }
}

#[derive(Default)]
pub(crate) struct Block {
    pub text: Vec<u8>,
    /// A hash of the name and labels of each line.
    pub identities: Vec<u64>,
}

impl Families {
    /// The index of a family, which is made if it is new.
    pub(crate) fn family(&mut self, name: String) -> usize {
        let entry = self.families.entry(name);
        let index = entry.index();
        let bytes = FAMILY_OVERHEAD + 3 * entry.key().len();
        entry.or_insert_with(|| {
            self.bytes += bytes;
            FamilyText::default()
        });
        index
    }

    /// The index of a family that the proxy computes.
    pub(crate) fn declare(&mut self, name: &str, help: &str, metric_type: MetricType) -> usize {
        self.families.get_index_of(name).unwrap_or_else(|| {
            let family = self.family(name.to_owned());
            self.set_help(family, help);
            self.set_type(family, metric_type);
            family
        })
    }

    pub(crate) fn set_help(&mut self, family: usize, help: &str) {
        self.bytes += help.len();
        self.families[family].help = Some(help.to_owned());
    }

    pub(crate) fn set_type(&mut self, family: usize, metric_type: MetricType) {
        self.families[family].metric_type = Some(metric_type);
    }

    /// Gives back the room for more lines.
    pub(crate) fn shrink(mut self) -> Self {
        self.families.values_mut().for_each(|family| family.lines.text.shrink_to_fit());
        self
    }

    /// Each family with its name, in the order in which they first came.
    pub(crate) fn into_named(self) -> impl Iterator<Item = (String, FamilyText)> {
        self.families.into_iter()
    }

    /// Adds the one line that `write` appends.
    #[inline]
    pub(crate) fn push(&mut self, family: usize, identity: u64, write: impl FnOnce(&mut Vec<u8>)) {
        let FamilyText { earlier, lines, .. } = &mut self.families[family];
        if lines.text.len() > BLOCK_BYTES - ROOM_FOR_A_LINE {
            let identities = Vec::with_capacity(lines.identities.len());
            let mut full =
                std::mem::replace(lines, Block { text: Vec::with_capacity(BLOCK_BYTES), identities });
            full.text.shrink_to_fit();
            earlier.push(full);
        }
        let before = lines.text.len();
        write(&mut lines.text);
        lines.identities.push(identity);
        self.bytes += lines.text.len() - before + size_of::<u64>() + BYTES_PER_IDENTITY;
    }
}
