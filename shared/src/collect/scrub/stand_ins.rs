//! Replaces names with stand-ins. They are numbered in the names' order, so that what is sorted stays so.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::document::{Field, escaped};
use super::names::{Names, user_in_setting};

/// Service accounts, and the words of Hadoop's own messages. A name made of these alone tells nothing about anyone,
/// and replacing it would change what a message means.
static PLAIN_WORDS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| include_str!("plain_words.txt").split_whitespace().collect());

#[derive(Default)]
pub struct StandIns {
    everywhere: Dictionary,
    hosts: Dictionary,
    /// For the members that hold nothing else, where even a number or a plain word can be replaced.
    jobs: BTreeMap<String, String>,
    users: BTreeMap<String, String>,
    places: BTreeSet<String>,
    /// Each stand-in and its name.
    pub pairs: Vec<(String, String)>,
}

impl StandIns {
    pub fn new(mut names: Names) -> Self {
        names.domains.retain(|domain| !names.nodes.contains(domain));
        let mut own = Self { places: names.places.clone(), ..Self::default() };
        for (user, stand_in) in numbered("user", names.users.iter().filter(|user| !is_plain(user))) {
            if !is_small_number(user) {
                // A queue that is named after a user has its dots spelled out.
                [user, &user.replace('.', "_dot_")].into_iter().for_each(|form| own.everywhere.add(form, &stand_in));
            }
            own.users.insert(user.clone(), stand_in.clone());
            own.pairs.push((stand_in, user.clone()));
        }
        own.add_hosts(&names);
        for (job, stand_in) in numbered("job", names.jobs.iter().filter(|job| !job.trim().is_empty())) {
            if !is_plain(job) && !is_small_number(job) && job.len() > 2 && !names.places.contains(job) {
                let in_summary = job.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
                let forms = [job.clone(), in_summary, escaped(job).replace('"', "&quot;")];
                forms.iter().for_each(|form| own.everywhere.add(form, &stand_in));
            }
            own.jobs.insert(job.clone(), stand_in.clone());
            own.pairs.push((stand_in, job.clone()));
        }
        own
    }

    fn add_hosts(&mut self, names: &Names) {
        let mut hosts: Vec<_> = names.hosts.difference(&names.domains).filter(|host| !is_plain(host)).collect();
        hosts.retain(|host| !names.places.contains(*host) || names.nodes.contains(*host));
        hosts.sort_by_cached_key(|host| format!("{host}:"));
        let (addresses, hosts): (Vec<_>, Vec<_>) = hosts.into_iter().partition(|host| host.parse::<IpAddr>().is_ok());
        let short = |host: &str| host.split('.').next().unwrap_or(host).to_owned();
        let shortened: BTreeSet<_> =
            names.nodes.iter().filter(|node| node.contains('.')).map(|node| short(node)).collect();
        let hosts = hosts.into_iter().filter(|host| !shortened.contains(*host) || names.nodes.contains(*host));

        let mut pairs = numbered("host", hosts);
        pairs.extend(addresses.into_iter().zip(0..).map(|(address, number)| (address, address_at(number))));
        pairs.extend(numbered("domain", names.domains.iter()).into_iter().map(|(name, own)| (name, own + ".invalid")));
        let mut forms: Vec<_> = pairs.iter().map(|(name, stand_in)| ((*name).clone(), stand_in)).collect();
        let nodes = pairs.iter().filter(|(host, _)| names.nodes.contains(*host) && host.parse::<IpAddr>().is_err());
        let short_names = nodes.map(|(host, stand_in)| (short(host), stand_in));
        forms.extend(
            short_names.filter(|(name, _)| !is_plain(name) && !is_small_number(name) && !names.places.contains(name)),
        );
        for (form, stand_in) in forms {
            self.everywhere.add(&form, stand_in);
            self.hosts.add(&form, stand_in);
        }
        self.pairs.extend(pairs.into_iter().map(|(name, stand_in)| (stand_in, name.clone())));
    }

    pub fn text(&self, text: &[u8]) -> Vec<u8> {
        self.everywhere.replace(text)
    }

    pub fn field(&self, field: Field, value: &str) -> String {
        let replaced = |dictionary: &Dictionary, text: &str| {
            String::from_utf8_lossy(&dictionary.replace(text.as_bytes())).into_owned()
        };
        let known = match field {
            Field::Member { parent: "app", name: "name" } => self.jobs.get(value),
            Field::Member { name: "user" | "username", .. } => self.users.get(value),
            Field::Member { name: "state" | "finalStatus" | "type" | "applicationType", .. } => {
                return value.to_owned();
            }
            Field::Member { name, .. } if name.ends_with("Version") => return value.to_owned(),
            Field::SettingName => {
                // The rest of a setting's name is Hadoop's, whoever else is called so.
                let parts: Vec<_> = value.split('.').collect();
                let (user, is_of_queue) = (user_in_setting(&parts), parts.contains(&"root"));
                let part = |(position, &part): (usize, &&str)| match user == Some(position) {
                    false if !is_of_queue || !self.places.contains(part) => part.to_owned(),
                    _ => replaced(&self.everywhere, part),
                };
                return replaced(&self.hosts, &parts.iter().enumerate().map(part).collect::<Vec<_>>().join("."));
            }
            _ => None,
        };
        known.cloned().unwrap_or_else(|| replaced(&self.everywhere, value))
    }
}

fn numbered<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> Vec<(&'a String, String)> {
    let names: Vec<_> = names.collect();
    let width = names.len().to_string().len().max(2);
    names.into_iter().zip(1..).map(|(name, number)| (name, format!("{kind}-{number:0width$}"))).collect()
}

/// In the range for benchmarks, which no network routes. Numbers of three digits sort as text too.
fn address_at(position: u32) -> String {
    const RUN: u32 = 150;
    format!("198.{}.{}.{}", 18 + position / RUN / RUN, 100 + position / RUN % RUN, 101 + position % RUN)
}

fn is_plain(name: &str) -> bool {
    let lower = name.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).all(|word| word.is_empty() || PLAIN_WORDS.contains(word))
}

/// It could be an exit code, a port or a size.
fn is_small_number(name: &str) -> bool {
    name.len() < 6 && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// Replaces whole words in any case, the longest name first.
#[derive(Default)]
struct Dictionary {
    /// By a name's first word: how far into the name that is, and the name's length. The longest come first.
    shapes: FxHashMap<Vec<u8>, Vec<(usize, usize)>>,
    exact: FxHashMap<Vec<u8>, String>,
    any_case: FxHashMap<Vec<u8>, String>,
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

impl Dictionary {
    /// A name that is there already keeps its stand-in.
    fn add(&mut self, name: &str, stand_in: &str) {
        let lower = name.as_bytes().to_ascii_lowercase();
        let Some(offset) = lower.iter().position(is_in_word) else { return };
        let shapes = self.shapes.entry(lower[offset..].iter().copied().take_while(is_in_word).collect()).or_default();
        if !shapes.contains(&(offset, name.len())) {
            shapes.push((offset, name.len()));
            shapes.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
        }
        self.exact.entry(name.into()).or_insert_with(|| stand_in.to_owned());
        self.any_case.entry(lower).or_insert_with(|| stand_in.to_owned());
    }

    fn replace(&self, text: &[u8]) -> Vec<u8> {
        let (lower, mut out) = (text.to_ascii_lowercase(), Vec::with_capacity(text.len()));
        let (mut done, mut at) = (0, 0);
        while let Some(gap) = text[at..].iter().position(is_in_word) {
            let word = at + gap;
            at = word + text[word..].iter().take_while(|byte| is_in_word(byte)).count();
            // In `\nalice` and `%2Falice` the word starts after the escape.
            let escape = match word.checked_sub(1).map(|before| text[before]) {
                Some(b'\\') => 1,
                Some(b'%') => 2,
                _ => 0,
            };
            let name_at = |word: usize| {
                self.shapes.get(lower.get(word..at)?)?.iter().find_map(|&(offset, length)| {
                    let start = word.checked_sub(offset).filter(|&start| start >= done)?;
                    let (name, end) = (text.get(start..start + length)?, start + length);
                    let runs_on = name.last().is_some_and(is_in_word) && text.get(end).is_some_and(is_in_word);
                    let stand_in = self.exact.get(name).or(self.any_case.get(&lower[start..end]));
                    Some((start..end, stand_in.filter(|_| !runs_on)?))
                })
            };
            if let Some((place, stand_in)) = name_at(word).or_else(|| name_at(word + escape).filter(|_| escape > 0)) {
                out.extend_from_slice(&text[done..place.start]);
                out.extend_from_slice(stand_in.as_bytes());
                (done, at) = (place.end, place.end);
            }
        }
        out.extend_from_slice(&text[done..]);
        out
    }
}
