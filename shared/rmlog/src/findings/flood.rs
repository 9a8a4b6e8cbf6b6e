//! Finds messages that fill the log far more often than the scheduler's work explains.

use std::array;

use yarn_model::Order;

use super::finding::{Evidence, Finding, FindingId};
use super::repeated_message::RepeatedMessage;
use crate::bounded::TopMap;
use crate::event::{Event, EventKind};
use crate::layout::Header;
use crate::summary::Totals;

const MIN_COUNT: u64 = 1000;
/// This is nearly one message for each heartbeat of one node.
const MIN_PEAK_PER_MINUTE: u64 = 50;
/// Normally, no message is written more often than this for one container or application.
const NORMAL_COUNT_PER_OPERATION: u64 = 12;
/// The same limit for the messages of retries. It is lower, because a busy cluster does not explain them.
const NORMAL_RETRIES_PER_OPERATION: u64 = 2;
/// The share of the log's bytes that each message of a flood must have.
const MIN_PERCENT_EACH: u64 = 2;
/// The share of the log's bytes that they must have together.
const MIN_PERCENT_TOGETHER: u64 = 20;

#[derive(Default)]
pub struct Flood {
    messages: TopMap<u64, RepeatedMessage, 3500>,
    last_key: u64,
}

/// Hashes the logger, the level and the leading letters of the first words. This leaves out IDs and amounts.
fn key(header: &Header) -> u64 {
    const WORDS: usize = 4;
    let mix = |hash: u64, value: u64| (hash.rotate_left(5) ^ value).wrapping_mul(0x517c_c1b7_2722_0a95);
    let logger_end = header.logger.last_chunk().map_or(0, |end| u64::from_le_bytes(*end));
    let mut hash = mix(logger_end, (header.logger.len() * 8 + header.level as usize) as u64);
    let mut rest = header.message;
    for _ in 0..WORDS {
        let (letters, length) = leading_letters(rest);
        hash = mix(hash, letters);
        let end = if rest.get(length) == Some(&b' ') { Some(length) } else { memchr::memchr2(b' ', b'\t', rest) };
        let Some(end) = end else { break };
        rest = &rest[end + 1..];
    }
    hash
}

/// Returns a hash of the letters that the text starts with, and their number. It runs for every entry, so it takes
/// eight bytes at a time.
#[inline]
fn leading_letters(text: &[u8]) -> (u64, usize) {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    let mut hash = 0_u64;
    let mut length = 0;
    loop {
        let rest = &text[length..];
        let bytes =
            rest.first_chunk().copied().unwrap_or_else(|| array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        let word = u64::from_le_bytes(bytes);
        // Each sum sets the top bit of the bytes that reach a bound.
        let lower_case = (word | (EACH_BYTE * 0x20)) & (EACH_BYTE * 0x7f);
        let from_a = lower_case + EACH_BYTE * u64::from(0x80 - b'a');
        let beyond_z = lower_case + EACH_BYTE * u64::from(0x7f - b'z');
        let others = (!from_a | beyond_z | word) & (EACH_BYTE * 0x80);
        if others != 0 {
            let count = others.trailing_zeros() / 8;
            return (hash ^ (word & ((1 << (count * 8)) - 1)), length + count as usize);
        }
        hash = (hash ^ word).rotate_left(7);
        length += 8;
    }
}

impl Flood {
    #[inline]
    pub fn add(&mut self, header: &Header, line: &[u8], length: u64) {
        self.last_key = key(header);
        let message = self.messages.entry(self.last_key, || RepeatedMessage::new(header, line));
        message.add(header.time, length);
    }

    /// Counts a further line of the last entry.
    pub fn add_continuation(&mut self, length: u64) {
        if let Some(message) = self.messages.all.get_mut(&self.last_key) {
            message.bytes += length;
        }
    }

    pub fn finish(self, totals: &Totals) -> Option<Finding> {
        let containers = totals.allocated.max(totals.released);
        let operations = containers + totals.reserved + totals.submitted + totals.node_changes;
        let is_flood = |message: &RepeatedMessage| {
            let is_retry = message.quiet_since().is_some();
            let per_operation = if is_retry { NORMAL_RETRIES_PER_OPERATION } else { NORMAL_COUNT_PER_OPERATION };
            message.count >= MIN_COUNT.max(operations * per_operation)
                && message.peak_per_minute >= MIN_PEAK_PER_MINUTE
                && message.bytes * 100 >= totals.bytes * MIN_PERCENT_EACH
        };
        let mut floods: Vec<_> = self.messages.all.into_values().filter(is_flood).collect();
        let flood_bytes: u64 = floods.iter().map(|flood| flood.bytes).sum();
        if flood_bytes * 100 < totals.bytes * MIN_PERCENT_TOGETHER {
            return None;
        }
        floods.order_by(|a, b| (b.bytes, &b.message).cmp(&(a.bytes, &a.message)));
        let largest = floods.first()?;
        // Only the time and the line of this event are used.
        let mut sample = Event::new(largest.span.first, EventKind::ReservationRetried);
        sample.line = Some(largest.line.clone());
        Some(Finding {
            count: floods.iter().map(|flood| flood.count).sum(),
            first: floods.iter().map(|flood| flood.span.first).min()?,
            last: floods.iter().map(|flood| flood.span.last).max()?,
            evidence: Evidence::Flood(floods),
            ..Finding::new(FindingId::Flood, &sample)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn only_the_leading_letters_count(letters in "[a-zA-Z]{0,20}", rest: Vec<u8>) {
            let text = [letters.as_bytes(), &rest].concat();
            let length = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            prop_assert_eq!(leading_letters(&text), (leading_letters(&text[..length]).0, length));
        }
    }
}
