//! Searches in the few dozen bytes of a name or a value, 16 at a time. They are inlined: at these
//! lengths a call to `memchr` or `memcmp` costs more than the search.

use wide::u8x16;

/// How many bytes `a` and `b` start with in common.
#[inline(always)]
pub(crate) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u8x16::from_array(*a).simd_eq(u8x16::from_array(*b)).to_bitmask() {
            0xffff => length += 16,
            same => return length + same.trailing_ones() as usize,
        }
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(a, b)| a == b).count()
}

/// Where the first of the `wanted` bytes is.
#[inline(always)]
pub(crate) fn find<const N: usize>(wanted: [u8; N], bytes: &[u8]) -> Option<usize> {
    let (blocks, rest) = bytes.as_chunks();
    for (index, &block) in blocks.iter().enumerate() {
        let mark = |found, &byte| found | u8x16::from_array(block).simd_eq(u8x16::splat(byte));
        let found = wanted.iter().fold(u8x16::splat(0), mark).to_bitmask();
        if found != 0 {
            return Some(16 * index + found.trailing_zeros() as usize);
        }
    }
    let at = rest.iter().position(|byte| wanted.iter().any(|wanted| wanted == byte))?;
    Some(16 * blocks.len() + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_any_place_in_any_length() {
        for length in 0..50 {
            let plain = vec![0xc3; length];
            assert_eq!((find(*b"\"\\", &plain), common_prefix(&plain, &[0xc3; 50])), (None, length));
            for place in 0..length {
                let mut marked = plain.clone();
                marked[length - 1] = b'"';
                marked[place] = b'\\';
                assert_eq!((find(*b"\"\\", &marked), common_prefix(&marked, &plain)), (Some(place), place));
            }
        }
    }
}
