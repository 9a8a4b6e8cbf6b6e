//! Finds and replaces the secrets and names in one document or text.

use std::borrow::Cow;

use yarn_redact::anonymize::{Names, Pseudonyms, Replacement};
use yarn_redact::{Field, KnownSecrets, Redactor};

use crate::document;

/// The first pass, which finds what must be replaced.
pub struct Scanner {
    secrets: KnownSecrets,
    /// None without `--anonymize`.
    names: Option<Names>,
}

impl Scanner {
    pub fn new(anonymize: bool) -> Self {
        Self { secrets: KnownSecrets::default(), names: anonymize.then(Names::default) }
    }

    /// Adds the user who collects the bundle, and the host in the source's origin.
    pub fn add_caller(&mut self, user: &str, origin: &str) {
        if let Some(names) = &mut self.names {
            names.add_account(user);
            names.add_node(origin.split(' ').next().unwrap_or(origin));
        }
    }

    pub fn add_node(&mut self, host: &str) {
        if let Some(names) = &mut self.names {
            names.add_node(host);
        }
    }

    /// Scans JSON or XML. Anything else is scanned as text.
    pub fn scan_document(&mut self, bytes: &[u8]) {
        let mut scan_field = |field: Field, value: &str| {
            if let Field::Setting(name) | Field::Member { name, .. } = field {
                self.secrets.learn_setting(name, value);
            }
            if let Some(names) = &mut self.names {
                names.scan_field(field, value);
            }
            // The rewritten document is not used.
            String::new()
        };
        if document::rewrite(bytes, &mut scan_field).is_none() {
            self.scan_text(bytes);
        }
    }

    /// Scans a file with the Capacity Scheduler's JSON mapping rules.
    pub fn scan_mapping_rules(&mut self, json: &[u8]) {
        if let Some(names) = &mut self.names {
            names.scan_mapping_rules(json);
        }
    }

    pub fn scan_text(&mut self, text: &[u8]) {
        self.secrets.learn_text(text);
        if let Some(names) = &mut self.names {
            names.scan_text(text);
        }
    }

    pub fn into_scrubber(self) -> Scrubber {
        let redactor = Redactor::new(&self.secrets);
        let pseudonyms = self.names.map(|mut names| {
            // Hive names a job after its query, which may contain a secret. Secrets are removed before names are
            // replaced, so the name to look for is the redacted one.
            names.jobs = names.jobs.iter().map(|job| redactor.text(job).into_owned()).collect();
            Pseudonyms::new(names)
        });
        Scrubber { redactor, pseudonyms }
    }
}

/// The second pass, which replaces what the [`Scanner`] found.
pub struct Scrubber {
    redactor: Redactor,
    pseudonyms: Option<Pseudonyms>,
}

impl Scrubber {
    /// Scrubs JSON or XML. Anything else is scrubbed as text.
    pub fn scrub_document(&self, bytes: &[u8]) -> Vec<u8> {
        let rewritten = document::rewrite(bytes, &mut |field, value| self.scrub_field(field, value));
        rewritten.unwrap_or_else(|| self.scrub_bytes(bytes))
    }

    pub fn scrub_bytes(&self, text: &[u8]) -> Vec<u8> {
        let redacted = self.redactor.bytes(text);
        match &self.pseudonyms {
            Some(pseudonyms) => pseudonyms.replace_in_text(&redacted),
            None => redacted.into_owned(),
        }
    }

    pub fn scrub_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.scrub_bytes(text.as_bytes())).into_owned()
    }

    pub fn scrub_user(&self, name: &str) -> String {
        self.scrub_field(Field::Member { parent: "", name: "user" }, name)
    }

    /// Replaces the names in an item's key. A key contains no secrets, and its first segment is part of the format.
    pub fn scrub_key(&self, key: &str) -> String {
        match (&self.pseudonyms, key.split_once('/')) {
            (Some(pseudonyms), Some((kind, rest))) => {
                format!("{kind}/{}", String::from_utf8_lossy(&pseudonyms.replace_in_text(rest.as_bytes())))
            }
            _ => key.to_owned(),
        }
    }

    /// Returns each pseudonym with the name that it replaces.
    pub fn into_replacements(self) -> Vec<Replacement> {
        self.pseudonyms.map(|pseudonyms| pseudonyms.replacements).unwrap_or_default()
    }

    fn scrub_field(&self, field: Field, value: &str) -> String {
        let redacted = match field {
            Field::Setting(name) | Field::Member { name, .. } => self.redactor.setting(name, value).into_owned(),
            Field::SettingName => value.to_owned(),
        };
        match &self.pseudonyms {
            Some(pseudonyms) => pseudonyms.replace_in_field(field, &redacted),
            None => redacted,
        }
    }
}

/// Returns a file as text in which secrets can be found, or None for a binary file such as a heap dump or an archive.
pub fn as_text(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
    const CONTROL_BYTES_IN_TEXT: &[u8] = b"\0\t\n\r\x08\x0c\x1b";
    let binary_bytes = bytes.iter().filter(|byte| byte.is_ascii_control() && !CONTROL_BYTES_IN_TEXT.contains(byte));
    if bytes.starts_with(GZIP_MAGIC) || binary_bytes.count() > 8.max(bytes.len() / 20) {
        return None;
    }
    if !bytes.contains(&0) {
        return Some(Cow::Borrowed(bytes));
    }
    // Without its zero bytes, UTF-16 can be searched too.
    Some(Cow::Owned(bytes.iter().copied().filter(|&byte| byte != 0).collect()))
}
