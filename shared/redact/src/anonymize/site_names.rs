//! Finds other names that identify a site: its clusters, storage buckets, LDAP names and Kerberos realms.

/// The endings of the properties whose values are such names.
const NAMING_PROPERTIES: [&str; 8] = [
    "cluster-id",
    "cluster.id",
    "cluster.name",
    "nameservices",
    "nameservice.id",
    "realm",
    "default.realm",
    "project.id",
];
/// In the name of a property, one of these is followed by a bucket or an account, and then by the option.
pub const BEFORE_BUCKET: [&str; 7] = [
    "fs.s3a.bucket.",
    "fs.s3.bucket.",
    "fs.oss.bucket.",
    "fs.gs.bucket.",
    "fs.adl.account.",
    "fs.swift.service.",
    "fs.viewfs.mounttable.",
];
/// The words with which the options of a bucket start. A bucket's own name may have dots.
#[rustfmt::skip]
const BUCKET_OPTIONS: [&str; 26] = [
    "access", "secret", "session", "endpoint", "aws", "assumed", "encryption", "server-side-encryption", "server-side-encryption-algorithm",
    "path", "connection", "committer", "accesspoint", "requester", "signing-algorithm", "proxy", "security", "delegation", "oauth2", "link",
    "linkFallback", "auth", "acl", "fast", "multipart", "region",
];
/// In an Azure host name, these follow the storage account.
pub const AFTER_AZURE_ACCOUNT: [&str; 2] = [".dfs.core.", ".blob.core."];
/// The attributes that make a list of `name=value` an LDAP or X.500 name.
pub const DISTINGUISHED_NAME_STARTS: [&str; 10] =
    ["CN=", "cn=", "OU=", "ou=", "DC=", "dc=", "uid=", "UID=", "O=", "o="];
const DISTINGUISHED_NAME_ATTRIBUTES: [&str; 9] = ["cn", "ou", "dc", "uid", "o", "l", "st", "c", "emailaddress"];

/// Returns the site's names in the value of a setting.
pub fn in_setting<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let value = value.trim();
    if NAMING_PROPERTIES.iter().any(|ending| name.strip_suffix(ending).is_some_and(|start| start.ends_with('.'))) {
        value.split(',').map(str::trim).collect()
    } else if name.ends_with("principal") {
        // A realm with a dot is found as a domain.
        match value.rsplit_once('@') {
            Some((_, realm)) if !realm.contains('.') => vec![realm],
            _ => Vec::new(),
        }
    } else if name.ends_with("auth_to_local") || name.ends_with("name.rules") {
        // These rules have realms and users inside regular expressions, so each rule is replaced as a whole.
        value.split_whitespace().filter(|rule| *rule != "DEFAULT").collect()
    } else {
        Vec::new()
    }
}

/// Returns the bucket name at the start of `rest`, the text after one of [`BEFORE_BUCKET`].
pub fn bucket(rest: &str) -> Option<&str> {
    let property = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).next()?;
    let first_dot = property.find('.')?;
    let is_before_option =
        |dot: &usize| property[dot + 1..].split('.').next().is_some_and(|word| BUCKET_OPTIONS.contains(&word));
    let end = property.match_indices('.').map(|(dot, _)| dot).find(is_before_option).unwrap_or(first_dot);
    Some(&property[..end])
}

/// Returns the storage account at the end of `before`, the text before one of [`AFTER_AZURE_ACCOUNT`].
///
/// A property for a shared access signature (SAS) also contains the name of a container, which is returned too.
pub fn azure_account(before: &str) -> Vec<&str> {
    let word = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)).next().unwrap_or_default();
    let has_container =
        word.contains("fs.azure.sas.") && !word.contains(".sas.token.") && !word.contains(".sas.fixed.");
    word.rsplit('.').take(if has_container { 2 } else { 1 }).collect()
}

/// Returns the distinguished name at the start of the text, such as `OU=Risk,DC=acme,DC=de`.
pub fn distinguished_name(text: &str) -> Option<&str> {
    let line = &text[..text.floor_char_boundary(512)];
    let line = line.split(['\n', '\r', '\t', '"', '\'', '(', ')', '<', ']', ';']).next()?;
    let is_attribute = |part: &&str| {
        let Some((name, _)) = part.split_once('=') else { return false };
        DISTINGUISHED_NAME_ATTRIBUTES.contains(&name.trim().to_ascii_lowercase().as_str())
    };
    let attributes: Vec<_> = line.split(',').take_while(is_attribute).collect();
    let (last, others) = attributes.split_last()?;
    if others.is_empty() {
        return None;
    }
    // The last attribute ends at a space, because the sentence around the name may continue.
    let leading_spaces = last.len() - last.trim_start().len();
    let last_length = last.trim_start().find(' ').map_or(last.len(), |space| leading_spaces + space);
    let others_length: usize = others.iter().map(|attribute| attribute.len() + 1).sum();
    Some(&line[..others_length + last_length])
}
