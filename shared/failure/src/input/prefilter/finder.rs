//! Finds hundreds of phrases almost as fast as one.
//!
//! Aho-Corasick reads every byte, and is several times slower than grep. This search probes only every fourth
//! position. Any phrase of at least eight bytes contains a five-byte sequence (a "gram") that starts at such a position.

use std::ops::Range;

use rustc_hash::FxHashMap;

const GRAM_LENGTH: usize = 5;
/// The distance between two probes.
const STRIDE: usize = 4;
pub const MIN_PHRASE_LENGTH: usize = GRAM_LENGTH + STRIDE - 1;
const PROBES_PER_BLOCK: usize = 8;
const BLOCK_LENGTH: usize = PROBES_PER_BLOCK * STRIDE;
const FILTER_BITS: u32 = 16;
/// Words that most log lines contain. A phrase is indexed by grams outside these words if possible.
const COMMON_WORDS: &str = "INFO org.apache.hadoop.yarn.server.resourcemanager.scheduler.mapreduce.spark.executor \
    java.lang.Exception Error: container_application_attempt Container Application memory file task failed with for the ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub position: usize,
    /// The index of the phrase.
    pub phrase: usize,
}

/// A place where a gram occurs in a phrase.
struct Candidate {
    phrase: usize,
    offset: usize,
}

pub struct Finder<'a> {
    phrases: Vec<&'a [u8]>,
    /// Marks the hash of every indexed gram. Most probes end here.
    filter: Box<[bool; 1 << FILTER_BITS]>,
    candidates: FxHashMap<u64, Vec<Candidate>>,
}

/// Returns the gram at the start of these bytes.
fn gram(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..GRAM_LENGTH].copy_from_slice(&bytes[..GRAM_LENGTH]);
    u64::from_le_bytes(word)
}

/// Hashes the first five bytes of a word. The shifted multiplier discards the other three.
fn filter_index(word: u64) -> usize {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15 << (64 - 8 * GRAM_LENGTH);
    (word.wrapping_mul(MULTIPLIER) >> (64 - FILTER_BITS)) as usize
}

/// Estimates how often each gram of the phrases causes a false match.
fn gram_costs(phrases: &[&[u8]]) -> FxHashMap<u64, usize> {
    let mut costs = FxHashMap::default();
    for bytes in phrases.iter().flat_map(|phrase| phrase.windows(GRAM_LENGTH)) {
        *costs.entry(gram(bytes)).or_default() += 1;
    }
    for bytes in COMMON_WORDS.as_bytes().windows(GRAM_LENGTH) {
        *costs.entry(gram(bytes)).or_default() += 100;
    }
    costs
}

impl<'a> Finder<'a> {
    /// A phrase that is shorter than [`MIN_PHRASE_LENGTH`] is never found.
    pub fn new(phrases: impl Iterator<Item = &'a str>) -> Self {
        let phrases: Vec<&[u8]> = phrases.map(str::as_bytes).collect();
        let costs = gram_costs(&phrases);
        let cost_of = |part: &[u8]| part.windows(GRAM_LENGTH).map(|bytes| costs[&gram(bytes)]).sum::<usize>();

        let mut filter = Box::new([false; 1 << FILTER_BITS]);
        let mut candidates = FxHashMap::<u64, Vec<Candidate>>::default();
        for (index, phrase) in phrases.iter().enumerate() {
            let parts = phrase.windows(MIN_PHRASE_LENGTH).enumerate();
            let Some((rarest_start, _)) = parts.min_by_key(|(_, part)| cost_of(part)) else { continue };
            for offset in rarest_start..rarest_start + STRIDE {
                let gram = gram(&phrase[offset..]);
                filter[filter_index(gram)] = true;
                candidates.entry(gram).or_default().push(Candidate { phrase: index, offset });
            }
        }
        Self { phrases, filter, candidates }
    }

    /// Returns the matches that start within the range, in no particular order.
    pub fn find(&self, bytes: &[u8], starts: Range<usize>) -> Vec<Match> {
        let longest_phrase = self.phrases.iter().map(|phrase| phrase.len()).max().unwrap_or(0);
        let end = bytes.len().min(starts.end + longest_phrase);
        let mut matches = Vec::new();
        let mut position = starts.start;
        // The last probe of a block reads a whole word, which ends four bytes after the block.
        while let Some(block) = bytes[..end].get(position..).and_then(<[u8]>::first_chunk::<{ BLOCK_LENGTH + 4 }>) {
            // One bit for each probe, so that this loop has no branch.
            let mut hits = 0_u32;
            for probe in 0..PROBES_PER_BLOCK {
                let word = u64::from_le_bytes(std::array::from_fn(|byte| block[probe * STRIDE + byte]));
                hits |= u32::from(self.filter[filter_index(word)]) << probe;
            }
            while hits != 0 {
                self.verify(bytes, position + hits.trailing_zeros() as usize * STRIDE, &mut matches);
                hits &= hits - 1;
            }
            position += BLOCK_LENGTH;
        }
        while position + GRAM_LENGTH <= end {
            self.verify(bytes, position, &mut matches);
            position += STRIDE;
        }
        matches.retain(|found| starts.contains(&found.position));
        matches
    }

    /// Adds the phrases that really occur around a probed position.
    fn verify(&self, bytes: &[u8], probe: usize, matches: &mut Vec<Match>) {
        let Some(candidates) = self.candidates.get(&gram(&bytes[probe..])) else { return };
        for &Candidate { phrase, offset } in candidates {
            if let Some(position) = probe.checked_sub(offset)
                && bytes[position..].starts_with(self.phrases[phrase])
            {
                matches.push(Match { position, phrase });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            phrases in prop::collection::vec("[ab]{8,11}", 1..20),
            text in "[ab]{0,300}",
            skipped_at_start in 0..40_usize,
            skipped_at_end in 0..40_usize,
        ) {
            let starts = skipped_at_start.min(text.len())..text.len().saturating_sub(skipped_at_end);
            let mut found = Finder::new(phrases.iter().map(String::as_str)).find(text.as_bytes(), starts.clone());
            found.sort_unstable();
            let mut expected = Vec::new();
            for position in starts {
                for (index, phrase) in phrases.iter().enumerate() {
                    if text[position..].starts_with(phrase) {
                        expected.push(Match { position, phrase: index });
                    }
                }
            }
            prop_assert_eq!(found, expected);
        }
    }
}
