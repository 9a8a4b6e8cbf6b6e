//! Finds hundreds of phrases at nearly the speed of finding one.
//!
//! An automaton reads every byte and is several times slower than grep. This looks at every fourth position only:
//! a phrase of eight bytes or more covers one of them with five bytes to spare.

use std::ops::Range;

use rustc_hash::FxHashMap;

const GRAM: usize = 5;
const STRIDE: usize = 4;
pub const SHORTEST_ANCHOR: usize = GRAM + STRIDE - 1;
const FILTER_BITS: u32 = 16;
/// What most log lines hold, and a phrase is better not recognised by.
const COMMONPLACE: &str = "INFO org.apache.hadoop.yarn.server.resourcemanager.scheduler.mapreduce.spark.executor \
    java.lang.Exception Error: container_application_attempt Container Application memory file task failed with for the ";

pub struct Finder<'a> {
    phrases: Vec<&'a [u8]>,
    filter: Box<[bool; 1 << FILTER_BITS]>,
    /// The phrases that hold a gram, and where.
    holders: FxHashMap<u64, Vec<(usize, usize)>>,
}

fn gram(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..GRAM].copy_from_slice(&bytes[..GRAM]);
    u64::from_le_bytes(word)
}

fn slot(gram: u64) -> usize {
    // The shift drops what lies beyond the gram.
    (gram.wrapping_mul(0x9e37_79b9_7f4a_7c15 << (64 - 8 * GRAM)) >> (64 - FILTER_BITS)) as usize
}

impl<'a> Finder<'a> {
    pub fn new(phrases: impl Iterator<Item = &'a str>) -> Self {
        let phrases: Vec<_> = phrases.map(str::as_bytes).collect();
        let mut uses = FxHashMap::<u64, usize>::default();
        phrases
            .iter()
            .flat_map(|phrase| phrase.windows(GRAM))
            .for_each(|bytes| *uses.entry(gram(bytes)).or_default() += 1);
        COMMONPLACE.as_bytes().windows(GRAM).for_each(|bytes| *uses.entry(gram(bytes)).or_default() += 100);
        let mut finder = Self { phrases, filter: Box::new([false; 1 << FILTER_BITS]), holders: FxHashMap::default() };
        for (number, phrase) in finder.phrases.iter().enumerate() {
            let cost =
                |(_, window): &(usize, &[u8])| window.windows(GRAM).map(|bytes| uses[&gram(bytes)]).sum::<usize>();
            let rarest = phrase.windows(SHORTEST_ANCHOR).enumerate().min_by_key(cost);
            for offset in rarest.into_iter().flat_map(|(start, _)| start..start + STRIDE) {
                finder.filter[slot(gram(&phrase[offset..]))] = true;
                finder.holders.entry(gram(&phrase[offset..])).or_default().push((number, offset));
            }
        }
        finder
    }

    /// The position and number of each phrase that starts within the range.
    pub fn find(&self, bytes: &[u8], starts: Range<usize>) -> Vec<(usize, usize)> {
        const BLOCK: usize = 8 * STRIDE;
        let longest = self.phrases.iter().map(|phrase| phrase.len()).max().unwrap_or(0);
        let (mut found, mut position, end) = (Vec::new(), starts.start, bytes.len().min(starts.end + longest));
        while let Some(block) = bytes[..end].get(position..).and_then(<[u8]>::first_chunk::<{ BLOCK + 4 }>) {
            let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| block[at + byte]));
            let mut hits =
                (0..8).fold(0_u32, |hits, probe| hits | u32::from(self.filter[slot(word(probe * STRIDE))]) << probe);
            while hits != 0 {
                self.verify(bytes, position + hits.trailing_zeros() as usize * STRIDE, &mut found);
                hits &= hits - 1;
            }
            position += BLOCK;
        }
        (position..(end + 1).saturating_sub(GRAM))
            .step_by(STRIDE)
            .for_each(|probe| self.verify(bytes, probe, &mut found));
        found.retain(|(start, _)| starts.contains(start));
        found
    }

    fn verify(&self, bytes: &[u8], probe: usize, found: &mut Vec<(usize, usize)>) {
        for &(number, offset) in self.holders.get(&gram(&bytes[probe..])).into_iter().flatten() {
            let start = probe.checked_sub(offset).filter(|&start| bytes[start..].starts_with(self.phrases[number]));
            found.extend(start.map(|start| (start, number)));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            phrases in prop::collection::vec("[ab]{8,11}", 1..20), text in "[ab]{0,300}", from in 0..40_usize, cut in 0..40_usize,
        ) {
            let starts = from.min(text.len())..text.len().saturating_sub(cut);
            let mut found = Finder::new(phrases.iter().map(String::as_str)).find(text.as_bytes(), starts.clone());
            found.sort_unstable();
            let pairs = starts.flat_map(|start| (0..phrases.len()).map(move |number| (start, number)));
            prop_assert_eq!(found, pairs.filter(|&(start, number)| text[start..].starts_with(&phrases[number])).collect::<Vec<_>>());
        }
    }
}
