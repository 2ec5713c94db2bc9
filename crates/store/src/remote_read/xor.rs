//! Prometheus' XOR chunks. A time is stored as the change of the interval, and a value as the bits in which it
//! differs from the one before.

use labelgraft_figures::Point;

/// The bits that a change of the interval takes, by the number of ones before it.
const INTERVAL_BITS: [u32; 5] = [0, 14, 17, 20, 64];

/// Adds the samples of a chunk to `points`. It gives `None` if the chunk is broken.
pub(super) fn decode(chunk: &[u8], points: &mut Vec<Point>) -> Option<()> {
    let mut bits = Bits { rest: chunk, buffer: 0, buffered: 0 };
    let count = bits.take(16)?;
    let mut millis = 0_i64;
    let mut interval = 0_i64;
    let mut value = Value::default();
    for index in 0..count {
        if index == 0 {
            let zigzag = bits.varint()?;
            millis = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
            value.bits = bits.take(64)?;
        } else {
            let change = if index == 1 { bits.varint()? as i64 } else { change_of_interval(&mut bits)? };
            interval = interval.checked_add(change)?;
            millis = millis.checked_add(interval)?;
            value.advance(&mut bits)?;
        }
        points.push(Point { millis, value: f64::from_bits(value.bits) });
    }
    Some(())
}

fn change_of_interval(bits: &mut Bits<'_>) -> Option<i64> {
    let mut ones = 0;
    while ones < INTERVAL_BITS.len() - 1 && bits.take(1)? == 1 {
        ones += 1;
    }
    let size = INTERVAL_BITS[ones];
    let change = bits.take(size)? as i64;
    // The upper half of a short field's range, but for its first value, stands for the negative numbers.
    let is_negative = (1..64).contains(&size) && change > 1 << (size - 1);
    Some(if is_negative { change - (1 << size) } else { change })
}

/// The last value, and the run of its bits in which it differed from the one before.
#[derive(Default)]
struct Value {
    bits: u64,
    run_length: u32,
    zeros_after_run: u32,
}

impl Value {
    fn advance(&mut self, bits: &mut Bits<'_>) -> Option<()> {
        let has_changed = bits.take(1)? == 1;
        if !has_changed {
            return Some(());
        }
        let has_new_run = bits.take(1)? == 1;
        if has_new_run {
            let zeros_before_run = bits.take(5)? as u32;
            self.run_length = match bits.take(6)? {
                0 => 64,
                length => length as u32,
            };
            self.zeros_after_run = 64_u32.checked_sub(zeros_before_run + self.run_length)?;
        }
        self.bits ^= bits.take(self.run_length)? << self.zeros_after_run;
        Some(())
    }
}

/// A chunk's bits, the highest of each byte first.
struct Bits<'a> {
    rest: &'a [u8],
    /// Its lowest `buffered` bits come next.
    buffer: u128,
    buffered: u32,
}

impl Bits<'_> {
    /// The next bits, which are 64 at most.
    fn take(&mut self, count: u32) -> Option<u64> {
        while self.buffered < count {
            self.buffer = self.buffer << 8 | u128::from(*self.rest.split_off_first()?);
            self.buffered += 8;
        }
        self.buffered -= count;
        Some((self.buffer >> self.buffered & ((1 << count) - 1)) as u64)
    }

    /// A number in groups of seven bits, the lowest first.
    fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(8)?;
            number |= (byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}
