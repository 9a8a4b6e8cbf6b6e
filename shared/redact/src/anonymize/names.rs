//! Collects the users, hosts, addresses and job names that a bundle mentions.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, Ipv6Addr};

use yarn_model::AppId;

use super::hosts::{embedded_addresses, extract_host, is_domain, is_name_char, looks_like_host};
use super::markers::{NameKind, find_markers};
use super::site_names;
use super::user_settings::{lists_users, user_in_setting_name};
use crate::Field;

const MAX_USER_NAME_BYTES: usize = 128;
const MAX_JOB_NAME_CHARS: usize = 500;

#[derive(Default)]
pub struct Names {
    pub users: BTreeSet<String>,
    /// The users that a REST reply gives as an owner. These are certainly user names.
    pub accounts: BTreeSet<String>,
    pub jobs: BTreeSet<String>,
    /// Host names and IP addresses, in lower case.
    pub hosts: BTreeSet<String>,
    /// The hosts that belong to the cluster. Their short names are replaced too.
    pub nodes: BTreeSet<String>,
    /// The names of queues and node labels, which are not replaced.
    pub queues_and_labels: BTreeSet<String>,
    /// The domains of nodes and email addresses, and Kerberos realms.
    pub domains: BTreeSet<String>,
    /// Tags, groups, the cluster's ID, buckets, storage accounts, LDAP names and Kerberos rules.
    pub others: BTreeSet<String>,
}

impl Names {
    /// Collects the names in one string of a JSON or XML document.
    pub fn scan_field(&mut self, field: Field, value: &str) {
        match field {
            Field::Member { parent: "app", name: "name" } => {
                self.jobs.insert(value.to_owned());
            }
            Field::Member { name: "user" | "username", .. } | Field::Member { parent: "user", name: "name" } => {
                self.add_account(value);
            }
            Field::Member { name: "queue" | "queueName" | "queuePath" | "nodeLabels" | "partitionName", .. }
            | Field::Member { parent: "queue" | "pool" | "nodeLabelInfo", name: "name" } => {
                self.queues_and_labels.extend(value.split('.').map(str::to_owned));
            }
            Field::Member { name: "nodeHostName" | "nodeId" | "nodeHTTPAddress" | "nodeHttpAddress", .. }
            | Field::Member { name: "amHostHttpAddress" | "host", .. }
            | Field::Member { parent: "node", name: "id" } => self.add_node(value),
            Field::Member { name: "applicationTags", .. } => {
                for tag in value.split(',').filter(|tag| !tag.starts_with("userid=")) {
                    self.add_other(tag);
                }
            }
            Field::Member { .. } if lists_users(field) => self.scan_acl(value),
            // A version such as 2.6.5.0 looks like an IP address.
            Field::Member { name, .. } if name.contains("version") || name.contains("Version") => return,
            Field::Setting(name) if name.contains("version") => return,
            Field::Member { .. } => {}
            Field::Setting(name) => self.scan_setting(name, value),
            Field::SettingName => return self.scan_setting_name(value),
        }
        self.scan_text(value.as_bytes());
    }

    fn scan_setting_name(&mut self, name: &str) {
        self.scan_markers(name);
        let parts: Vec<_> = name.split('.').collect();
        if let Some(user_parts) = user_in_setting_name(&parts) {
            self.add_user(&parts[user_parts].join("."));
        }
    }

    fn scan_setting(&mut self, name: &str, value: &str) {
        for site_name in site_names::in_setting(name, value) {
            self.add_other(site_name);
        }
        let items = value.split([',', ';']).map(str::trim);
        match name.rsplit('.').next().unwrap_or(name) {
            "queue-mappings" => {
                for user in items.filter_map(|rule| rule.strip_prefix("u:")?.split(':').next()) {
                    self.add_user(user);
                }
            }
            // Static group mappings, written as `user=group,group;user=group`.
            "overrides" => {
                for (user, _groups) in value.split(';').filter_map(|mapping| mapping.split_once('=')) {
                    self.add_user(user);
                }
            }
            "mapping-rule-json" => self.scan_mapping_rules(value.as_bytes()),
            _ if lists_users(Field::Setting(name)) => self.scan_acl(value),
            _ if ["address", "hostname", "quorum", ".host"].iter().any(|word| name.contains(word)) => {
                let is_host_setting = name.contains("hostname") || name.ends_with("host");
                for host in items.filter(|item| is_host_setting || item.contains(':')) {
                    self.add_node(host);
                }
            }
            _ => {}
        }
    }

    /// Collects the users and job names in the Capacity Scheduler's JSON mapping rules.
    pub fn scan_mapping_rules(&mut self, json: &[u8]) {
        let rules: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
        for rule in rules["rules"].as_array().into_iter().flatten() {
            match (rule["type"].as_str(), rule["matches"].as_str()) {
                (Some("user"), Some(user)) => self.add_user(user),
                (Some("application"), Some(job)) if !job.starts_with(['*', '%']) => {
                    self.jobs.insert(job.to_owned());
                }
                _ => {}
            }
        }
    }

    /// Collects the users of an ACL, which is written as `user,user group,group`.
    fn scan_acl(&mut self, acl: &str) {
        let users = acl.split(' ').next().unwrap_or_default();
        for user in users.split(',') {
            self.add_user(user);
        }
    }

    /// Collects the names in free text, such as a log.
    pub fn scan_text(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        self.scan_markers(&text);
        self.scan_dotted_words(&text.replace("%40", "@"));
        self.scan_urls(&text);
        self.scan_ipv6_addresses(&text);
    }

    /// Collects the names that are next to a phrase such as `user=`.
    fn scan_markers(&mut self, text: &str) {
        let mut distinguished_name_end = 0;
        for (marker, kind) in find_markers(text) {
            let before = &text[..marker.start];
            let after = &text[marker.end..];
            match kind {
                // This is the end of a longer name, such as `maxApplicationsPerUser=`.
                NameKind::User if before.ends_with(char::is_alphabetic) && text[marker.start..].starts_with('U') => {}
                NameKind::User => self.add_user_from_text(leading_name(after).trim_end_matches('.')),
                NameKind::UserList => {
                    for user in leading_list(after) {
                        self.add_user_from_text(user);
                    }
                }
                NameKind::GroupList => {
                    for group in leading_list(after) {
                        self.add_other(group);
                    }
                }
                NameKind::Job => {
                    self.jobs.insert(leading_job_name(after));
                }
                NameKind::Host => self.add_host(leading_name(after)),
                NameKind::Bucket => {
                    if let Some(bucket) = site_names::bucket(after) {
                        self.add_other(bucket);
                    }
                }
                NameKind::AzureAccount => {
                    for name in site_names::azure_account(before) {
                        self.add_other(name);
                    }
                }
                NameKind::DistinguishedName => {
                    if marker.start >= distinguished_name_end && !before.ends_with(char::is_alphanumeric) {
                        let name = site_names::distinguished_name(&text[marker.start..]).unwrap_or_default();
                        distinguished_name_end = marker.start + name.len();
                        self.add_other(name);
                    }
                }
            }
        }
    }

    /// Collects host names, IPv4 addresses, email addresses and Kerberos principals.
    fn scan_dotted_words(&mut self, text: &str) {
        let is_separator = |character: char| !character.is_ascii() || !is_name_char(character);
        // A token is a word with the separator that follows it.
        let mut previous_token = "";
        let mut token_end = 0;
        for token in text.split_inclusive(is_separator) {
            token_end += token.len();
            let word = token.trim_end_matches(is_separator).trim_matches(['.', '-']);
            if word.contains('.') {
                let after = &text[token_end - usize::from(token.ends_with(':'))..];
                self.scan_dotted_word(word, previous_token, token.ends_with(':'), after);
            }
            previous_token = token;
        }
    }

    fn scan_dotted_word(&mut self, word: &str, previous_token: &str, is_before_colon: bool, after: &str) {
        if previous_token.ends_with('@') && is_domain(word) {
            if is_before_colon {
                // With a port it is the address of a service, as in `spark://YarnAM@host:7078`.
                self.add_host(word);
            } else {
                self.scan_email_or_principal(previous_token.trim_end_matches('@'), word);
            }
        } else if word.parse::<Ipv4Addr>().is_ok() {
            self.add_host(word);
            // Java prints an address as `host/10.0.0.1`.
            if let Some(host) = previous_token.strip_suffix('/')
                && host.contains(|character: char| character.is_ascii_digit() || character == '.')
            {
                self.add_host(host);
            }
        } else if self.is_host(word, after) {
            self.add_host(word);
        } else {
            for address in embedded_addresses(word) {
                self.add_host(address);
            }
        }
    }

    /// Collects both parts of `name@domain`.
    fn scan_email_or_principal(&mut self, name: &str, domain: &str) {
        let domain = domain.to_ascii_lowercase();
        if self.nodes.contains(&domain) {
            self.add_host(&domain);
        } else {
            self.domains.insert(domain);
        }
        // In a service's principal, `yarn/host@REALM`, the name before the `@` is a host.
        if !self.hosts.contains(&name.to_ascii_lowercase()) {
            self.add_user_from_text(name);
        }
    }

    fn scan_urls(&mut self, text: &str) {
        for (start, separator) in text.match_indices("://") {
            let rest = &text[start + separator.len()..];
            let authority = rest.split(|c| !is_name_char(c) && !":@[]".contains(c)).next().unwrap_or_default();
            self.add_host(authority.rsplit('@').next().unwrap_or_default());
        }
    }

    fn scan_ipv6_addresses(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != ':');
        for word in words.filter(|word| word.len() > 6) {
            if word.parse::<Ipv6Addr>().is_ok() {
                self.add_host(word);
            } else if let Some((address, _port)) = word.rsplit_once(':')
                && address.parse::<Ipv6Addr>().is_ok()
            {
                // Java appends a port to an address without putting the address in brackets.
                self.add_host(address);
            }
        }
    }

    fn is_host(&self, word: &str, after: &str) -> bool {
        let word = word.to_ascii_lowercase();
        let is_in_known_domain = word.match_indices('.').any(|(dot, _)| self.domains.contains(&word[dot + 1..]));
        // A file that is named after its node, as a daemon's log is, is not a host.
        let ends_with_node = || word.match_indices(['-', '_']).any(|(dash, _)| self.nodes.contains(&word[dash + 1..]));
        (is_in_known_domain || looks_like_host(&word, after)) && !ends_with_node()
    }

    /// Adds a user that was found in free text, where a number is more often a limit or a process ID.
    fn add_user_from_text(&mut self, text: &str) {
        if text.contains(char::is_alphabetic) {
            self.add_user(text);
        }
    }

    /// Adds a name that is certainly a user's.
    pub fn add_account(&mut self, name: &str) {
        self.add_user(name);
        self.accounts.insert(name.to_owned());
    }

    /// Adds a user name, or the user and the realm of a principal.
    fn add_user(&mut self, text: &str) {
        let text = text.trim();
        let (name, realm) = text.split_once('@').unwrap_or((text, ""));
        if is_domain(realm) {
            self.domains.insert(realm.to_ascii_lowercase());
        }
        let name = name.split('/').next().unwrap_or(name);
        let is_app_id = AppId::find_all(name).next().is_some();
        let is_plausible =
            name.starts_with(char::is_alphanumeric) && name.len() <= MAX_USER_NAME_BYTES && !name.contains(':');
        if is_plausible && !is_app_id {
            self.users.insert(name.to_owned());
        }
    }

    /// Adds a host of the cluster, and its domain.
    pub fn add_node(&mut self, text: &str) {
        let Some(host) = extract_host(text) else { return };
        if let Some((_, domain)) = host.split_once('.')
            && is_domain(domain)
        {
            self.domains.insert(domain.to_owned());
        }
        self.nodes.insert(host.clone());
        self.hosts.insert(host);
    }

    fn add_host(&mut self, text: &str) {
        if let Some(host) = extract_host(text) {
            self.hosts.insert(host);
        }
    }

    fn add_other(&mut self, name: &str) {
        if name.contains(char::is_alphabetic) && !name.contains("${") {
            self.others.insert(name.trim().to_owned());
        }
    }
}

/// Returns the name at the start of the text, which may be in quotes.
fn leading_name(text: &str) -> &str {
    let text = text.trim_start_matches(['"', '\'']);
    text.split(|c| !is_name_char(c) && c != '@').next().unwrap_or_default()
}

/// Returns the names in the list at the start of the text: `a,b`, `a, b` or `Set(a, b)`.
fn leading_list(text: &str) -> impl Iterator<Item = &str> {
    let text = text.strip_prefix("Set(").unwrap_or(text);
    let list = text.split(|c| !is_name_char(c) && !", @".contains(c)).next().unwrap_or_default();
    list.split(',').filter_map(|item| item.split_whitespace().next()).filter(|name| *name != "EMPTY")
}

/// Returns the job name at the start of the text. An application summary escapes commas and equal signs in it.
fn leading_job_name(text: &str) -> String {
    let mut name = String::new();
    let mut characters = text.chars().take(MAX_JOB_NAME_CHARS);
    while let Some(character) = characters.next() {
        match character {
            ',' | '\n' | '\r' => break,
            '\\' => name.extend(characters.next()),
            _ => name.push(character),
        }
    }
    name
}
