//! The readings that belong to a card as a whole, and are not split among its holders.

use labelgraft_enrich::Text;

use crate::fields::Quantity;
use crate::names;
use crate::readings::CardReadings;

/// A family that has a series for each card. It is a counter if its name ends in `_total`.
#[derive(Debug)]
pub(crate) struct BoardFamily {
    pub name: &'static str,
    pub help: &'static str,
    quantity: Quantity,
}

pub(crate) const FAMILIES: &[BoardFamily] = &[
    BoardFamily {
        name: names::CARD_MEMORY_SIZE_BYTES,
        help: "The size of the card's memory.",
        quantity: Quantity::MemorySize,
    },
    BoardFamily {
        name: names::CARD_TEMPERATURE_CELSIUS,
        help: "The temperature of the GPU.",
        quantity: Quantity::Temperature,
    },
    BoardFamily {
        name: names::CARD_POWER_LIMIT_WATTS,
        help: "The board's power limit.",
        quantity: Quantity::PowerLimit,
    },
    BoardFamily {
        name: names::CARD_ENERGY_JOULES_TOTAL,
        help: "The energy that the board has drawn since the driver loaded.",
        quantity: Quantity::Energy,
    },
    BoardFamily {
        name: names::CARD_SM_CLOCK_HERTZ,
        help: "The clock of the multiprocessors.",
        quantity: Quantity::SmClock,
    },
    BoardFamily {
        name: names::CARD_THERMAL_THROTTLE_SECONDS_TOTAL,
        help: "The time for which heat has held the clocks back.",
        quantity: Quantity::ThermalThrottle,
    },
    BoardFamily {
        name: names::CARD_LAST_XID,
        help: "The code of the last XID error, or 0 for none.",
        quantity: Quantity::LastXid,
    },
    BoardFamily {
        name: names::CARD_RECENT_XIDS,
        help: "How often an XID error came up in the exporter's window.",
        quantity: Quantity::RecentXids,
    },
    BoardFamily {
        name: names::CARD_UNCORRECTABLE_ECC_ERRORS_TOTAL,
        help: "Uncorrectable memory errors since the driver loaded.",
        quantity: Quantity::UncorrectableEccErrors,
    },
    BoardFamily {
        name: names::CARD_UNCORRECTABLE_REMAPPED_ROWS_TOTAL,
        help: "Memory rows that were remapped after uncorrectable errors.",
        quantity: Quantity::UncorrectableRemappedRows,
    },
    BoardFamily {
        name: names::CARD_ROW_REMAP_FAILED,
        help: "1 if a memory row could not be remapped.",
        quantity: Quantity::RowRemapFailed,
    },
    BoardFamily {
        name: names::CARD_ROW_REMAP_PENDING,
        help: "1 if a remap waits for a reset of the GPU.",
        quantity: Quantity::RowRemapPending,
    },
    BoardFamily {
        name: names::CARD_UNHEALTHY,
        help: "1 if the exporter judges the card, or a partition of it, unhealthy.",
        quantity: Quantity::Unhealthy,
    },
];

/// One series of a card.
#[derive(Clone, Debug)]
pub(crate) struct BoardValue {
    pub family: &'static BoardFamily,
    /// The code of an XID error, where the value counts those.
    pub xid: Option<Text>,
    pub value: f64,
}

/// A value for all that was measured.
pub(crate) fn values(readings: &CardReadings) -> Vec<BoardValue> {
    let mut values = Vec::new();
    for family in FAMILIES {
        let value = match family.quantity {
            Quantity::RecentXids => {
                let count =
                    |(xid, &value): (&Text, &f64)| BoardValue { family, xid: Some(xid.clone()), value };
                values.extend(readings.recent_xids.iter().map(count));
                continue;
            }
            Quantity::MemorySize => readings.memory_size(),
            // A card that has no limit to set reads 0.
            Quantity::PowerLimit => readings.whole.value(family.quantity).filter(|&watts| watts > 0.0),
            quantity => readings.whole.value(quantity),
        };
        values.extend(value.map(|value| BoardValue { family, xid: None, value }));
    }
    values
}
