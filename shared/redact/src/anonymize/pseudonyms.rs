//! Replaces names with pseudonyms such as `user-01`. They are numbered in the order of the names, so that a sorted
//! list stays sorted.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::dictionary::Dictionary;
use super::markers::BEFORE_USER;
use super::names::Names;
use super::user_settings::{lists_users, user_in_setting_name};
use crate::Field;

/// Service accounts, and the words of Hadoop's own messages. A name that consists only of these identifies nobody,
/// and replacing it would change the meaning of messages.
static GENERIC_WORDS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| include_str!("generic_words.txt").split_whitespace().collect());

const LIST_SEPARATORS: [char; 5] = [',', ';', ':', '=', ' '];
#[rustfmt::skip]
const SERVICE_ACCOUNTS: [&str; 16] = [
    "anonymous", "dr.who", "flink", "hadoop", "hbase", "hdfs", "hive", "hue", "impala", "knox", "livy", "mapred",
    "nobody", "root", "spark", "yarn",
];
/// MapReduce truncates a job's name to this length in the name of its history file.
const MAX_HISTORY_FILE_NAME_PART: usize = 50;

/// A real name and the pseudonym that replaces it.
pub struct Replacement {
    pub name: String,
    pub pseudonym: String,
}

#[derive(Default)]
pub struct Pseudonyms {
    /// The names that are replaced in any text.
    in_text: Dictionary,
    /// The names that are replaced in the name of a property, such as hosts and buckets.
    in_property_names: Dictionary,
    /// The pseudonyms for fields that contain only a job name, where even a number or a generic word is replaced.
    jobs: BTreeMap<String, String>,
    /// The same for fields that contain only user names.
    users: BTreeMap<String, String>,
    queues_and_labels: BTreeSet<String>,
    pub replacements: Vec<Replacement>,
}

impl Pseudonyms {
    pub fn new(mut names: Names) -> Self {
        names.domains.retain(|domain| !names.nodes.contains(domain));
        let mut pseudonyms = Self { queues_and_labels: names.queues_and_labels.clone(), ..Self::default() };
        // If a name is of several kinds, the first kind decides its pseudonym in text.
        pseudonyms.add_users(&names);
        pseudonyms.add_hosts(&names);
        pseudonyms.add_others(&names);
        pseudonyms.add_jobs(&names);
        pseudonyms
    }

    fn add_users(&mut self, names: &Names) {
        // A generic word counts as a user only if a REST reply says so. If a queue has the same name, it is kept.
        let is_personal_account = |user: &String| {
            names.accounts.contains(user)
                && !SERVICE_ACCOUNTS.contains(&user.as_str())
                && !names.queues_and_labels.contains(user)
        };
        let users = names.users.iter().filter(|user| !is_generic(user) || is_personal_account(user));
        for replacement in number_names("user", users) {
            let Replacement { name, pseudonym } = &replacement;
            if is_small_number(name) || is_one_generic_word(name) {
                // In text, such a name is replaced only after a marker such as `user=`.
                for marker in BEFORE_USER {
                    self.in_text.add(&format!("{marker}{name}"), &format!("{marker}{pseudonym}"));
                    self.in_text.add(&format!("{marker}\"{name}"), &format!("{marker}\"{pseudonym}"));
                }
            } else {
                self.in_text.add(name, pseudonym);
                // YARN writes a user's dots in this way in the name of that user's queue.
                self.in_text.add(&name.replace('.', "_dot_"), pseudonym);
                self.in_text.add(&as_in_history_file_name(name), pseudonym);
            }
            self.users.insert(name.clone(), pseudonym.clone());
            self.replacements.push(replacement);
        }
    }

    fn add_hosts(&mut self, names: &Names) {
        let short_node_names: BTreeSet<_> =
            names.nodes.iter().filter(|node| node.contains('.')).map(|node| short_name(node)).collect();
        let needs_pseudonym = |host: &&String| {
            if names.nodes.contains(*host) {
                return !is_one_generic_word(host);
            }
            // A node's short name gets the pseudonym of its full name, below.
            !is_generic(host) && !names.queues_and_labels.contains(*host) && !short_node_names.contains(host.as_str())
        };
        let mut hosts: Vec<_> = names.hosts.difference(&names.domains).filter(needs_pseudonym).collect();
        // Node IDs have the form `host:port`, and they must keep their order.
        hosts.sort_by_cached_key(|host| format!("{host}:"));
        let (addresses, host_names): (Vec<_>, Vec<_>) = hosts.into_iter().partition(|host| is_ip_address(host));

        let mut replacements = number_names("host", host_names.into_iter());
        for (index, address) in (0..).zip(addresses) {
            replacements.push(Replacement { name: address.clone(), pseudonym: pseudonym_address(index) });
        }
        for Replacement { name, pseudonym } in number_names("domain", names.domains.iter()) {
            replacements.push(Replacement { name, pseudonym: format!("{pseudonym}.invalid") });
        }
        for Replacement { name, pseudonym } in &replacements {
            self.add_everywhere(name, pseudonym);
        }
        for Replacement { name, pseudonym } in &replacements {
            let short = short_name(name);
            let is_named_node = names.nodes.contains(name) && !is_ip_address(name);
            let is_ambiguous = is_generic(short) || is_small_number(short) || names.queues_and_labels.contains(short);
            if is_named_node && !is_ambiguous {
                self.add_everywhere(short, pseudonym);
            }
        }
        self.replacements.extend(replacements);
    }

    fn add_others(&mut self, names: &Names) {
        let needs_pseudonym = |name: &&String| {
            !is_generic(name)
                && !names.queues_and_labels.contains(*name)
                && !names.users.contains(*name)
                && !names.hosts.contains(*name)
        };
        for replacement in number_names("name", names.others.iter().filter(needs_pseudonym)) {
            self.add_everywhere(&replacement.name, &replacement.pseudonym);
            self.replacements.push(replacement);
        }
    }

    fn add_jobs(&mut self, names: &Names) {
        for replacement in number_names("job", names.jobs.iter().filter(|job| !job.trim().is_empty())) {
            let Replacement { name, pseudonym } = &replacement;
            let is_ambiguous =
                is_generic(name) || is_small_number(name) || name.len() <= 2 || names.queues_and_labels.contains(name);
            if !is_ambiguous {
                let as_in_app_summary = name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
                self.in_text.add(name, pseudonym);
                self.in_text.add(&as_in_app_summary, pseudonym);
                self.in_text.add(&html_escape::encode_double_quoted_attribute(name), pseudonym);
                self.in_text.add(&as_in_history_file_name(name), pseudonym);
            }
            self.jobs.insert(name.clone(), pseudonym.clone());
            self.replacements.push(replacement);
        }
    }

    fn add_everywhere(&mut self, name: &str, pseudonym: &str) {
        self.in_text.add(name, pseudonym);
        self.in_property_names.add(name, pseudonym);
    }

    pub fn replace_in_text(&self, text: &[u8]) -> Vec<u8> {
        self.in_text.replace(text)
    }

    /// Replaces the names in one string of a JSON or XML document.
    pub fn replace_in_field(&self, field: Field, value: &str) -> String {
        let replace_whole_value = |pseudonyms: &BTreeMap<String, String>| match pseudonyms.get(value) {
            Some(pseudonym) => pseudonym.clone(),
            None => self.in_text.replace_str(value),
        };
        match field {
            Field::Member { parent: "app", name: "name" } => replace_whole_value(&self.jobs),
            Field::Member { name: "user" | "username", .. } | Field::Member { parent: "user", name: "name" } => {
                replace_whole_value(&self.users)
            }
            _ if lists_users(field) => {
                let list = self.in_text.replace_str(value);
                list.split_inclusive(LIST_SEPARATORS).map(|item| self.replace_user(item)).collect()
            }
            Field::Member { name: "state" | "finalStatus" | "type" | "applicationType", .. } => value.to_owned(),
            Field::Member { name, .. } if name.ends_with("Version") => value.to_owned(),
            Field::SettingName => self.replace_in_setting_name(value),
            _ => self.in_text.replace_str(value),
        }
    }

    /// Replaces a user name, which may be followed by a list separator.
    fn replace_user(&self, item: &str) -> String {
        let name = item.trim_end_matches(LIST_SEPARATORS);
        match self.users.get(name) {
            Some(pseudonym) => format!("{pseudonym}{}", &item[name.len()..]),
            None => item.to_owned(),
        }
    }

    /// Replaces names only where a setting's name can contain them. The other parts are Hadoop's own words, which
    /// must stay even if a user has the same name.
    fn replace_in_setting_name(&self, name: &str) -> String {
        let parts: Vec<_> = name.split('.').collect();
        let is_queue_setting = parts.contains(&"root");
        let mut replaced = Vec::new();
        for &part in &parts {
            if is_queue_setting && self.queues_and_labels.contains(part) {
                replaced.push(self.in_text.replace_str(part));
            } else {
                replaced.push(part.to_owned());
            }
        }
        if let Some(user_parts) = user_in_setting_name(&parts) {
            let user = self.replace_user(&parts[user_parts.clone()].join("."));
            replaced.splice(user_parts, [user]);
        }
        self.in_property_names.replace_str(&replaced.join("."))
    }
}

/// Gives the names the pseudonyms `KIND-01`, `KIND-02` and so on.
fn number_names<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> Vec<Replacement> {
    let names: Vec<_> = names.collect();
    let width = names.len().to_string().len().max(2);
    (1..)
        .zip(names)
        .map(|(number, name)| Replacement { name: name.clone(), pseudonym: format!("{kind}-{number:0width$}") })
        .collect()
}

/// Returns an address in 198.18.0.0/15, which is reserved for benchmarks and not routed.
///
/// The last two numbers always have three digits, so that the addresses are also in order as text.
fn pseudonym_address(index: u32) -> String {
    const BASE: u32 = 150;
    format!("198.{}.{}.{}", 18 + index / BASE / BASE, 100 + index / BASE % BASE, 101 + index % BASE)
}

fn short_name(host: &str) -> &str {
    host.split('.').next().unwrap_or(host)
}

fn is_ip_address(host: &str) -> bool {
    host.parse::<IpAddr>().is_ok()
}

/// Returns true if every word of the name is a generic word.
fn is_generic(name: &str) -> bool {
    let lower = name.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).all(|word| word.is_empty() || GENERIC_WORDS.contains(word))
}

fn is_one_generic_word(name: &str) -> bool {
    is_generic(name) && name.chars().all(char::is_alphanumeric)
}

/// Returns true for a number that could also be an exit code, a port or a size.
fn is_small_number(name: &str) -> bool {
    name.len() < 6 && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// Encodes and truncates a name as MapReduce does in the name of a job's history file.
fn as_in_history_file_name(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'*').remove(b' ');
    let mut encoded = String::new();
    for character in name.chars() {
        let next = utf8_percent_encode(&character.to_string(), ESCAPED).to_string().replace(' ', "+");
        if encoded.len() + next.len() > MAX_HISTORY_FILE_NAME_PART {
            break;
        }
        encoded += &next;
    }
    encoded
}
