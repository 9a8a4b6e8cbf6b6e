//! Recognises host names and addresses in text. Classes, files and properties have dots too, and must not match.

use std::net::{Ipv4Addr, Ipv6Addr};

/// A dotted word that ends with one of these is a host name.
#[rustfmt::skip]
const TOP_LEVEL_DOMAINS: [&str; 58] = [
    "com", "net", "org", "edu", "gov", "mil", "biz", "corp", "lan", "internal", "intranet", "intra", "localdomain", "ae", "au", "br",
    "ca", "ch", "cl", "cn", "cz", "de", "dk", "ee", "eg", "es", "eu", "fi", "fr", "gr", "hk", "hu", "ie", "il", "jp", "kr", "kz", "lu",
    "mx", "ng", "nl", "nz", "ph", "pk", "pt", "ro", "ru", "sa", "se", "sg", "sk", "th", "tr", "tw", "ua", "uk", "vn", "za",
];
/// Properties, packages and files also end with these, so a host name with such an ending must have three parts.
#[rustfmt::skip]
const AMBIGUOUS_TOP_LEVEL_DOMAINS: [&str; 20] = [
    "io", "ai", "co", "us", "in", "it", "is", "at", "be", "no", "me", "my", "pl", "ar", "tv", "local", "cloud", "tech", "bank", "aws",
];
const PACKAGES: [&str; 9] = ["java", "javax", "jdk", "sun", "scala", "org", "com", "io", "self"];
#[rustfmt::skip]
const PROPERTY_PREFIXES: [&str; 18] = [
    "yarn", "spark", "hadoop", "mapreduce", "mapred", "fs", "dfs", "hive", "tez", "flink", "ipc", "hbase", "oozie", "log4j", "pyspark",
    "net", "security", "zookeeper",
];
/// In a stack trace, a file name with a line number looks like a host with a port.
#[rustfmt::skip]
const FILE_EXTENSIONS: [&str; 24] = [
    "java", "scala", "py", "pyx", "kt", "groovy", "clj", "c", "cc", "cpp", "h", "go", "rs", "js", "r", "rb", "sh", "sql", "xml", "jar",
    "so", "txt", "csv", "log",
];

/// The domains in licence headers, XML namespaces and links to documentation. They say nothing about a site.
const PUBLIC_DOMAINS: [&str; 8] =
    ["apache.org", "w3.org", "sun.com", "oracle.com", "java.com", "python.org", "slf4j.org", "github.com"];

/// Returns true if a dotted word in lower case looks like a host name. `after` is the text that follows the word.
pub fn looks_like_host(word: &str, after: &str) -> bool {
    let Some((first, _)) = word.split_once('.') else { return false };
    let last = word.rsplit('.').next().unwrap_or(word);
    // A property such as `fs.azure.account.key.ACCOUNT.dfs.core.windows.net` only ends with a host name.
    if PACKAGES.contains(&first) || FILE_EXTENSIONS.contains(&last) || word.contains("fs.azure.") {
        return false;
    }
    if TOP_LEVEL_DOMAINS.contains(&last) {
        return true;
    }
    if PROPERTY_PREFIXES.contains(&first) || word.matches('.').count() < 2 {
        return false;
    }
    let port_digits = after.strip_prefix(':').map_or(0, |port| port.bytes().take_while(u8::is_ascii_digit).count());
    let has_port = (3..=5).contains(&port_digits);
    (has_port && is_domain(word)) || AMBIGUOUS_TOP_LEVEL_DOMAINS.contains(&last)
}

/// Returns true if the text ends with a dot and at least two letters.
pub fn is_domain(text: &str) -> bool {
    let Some((_, last)) = text.rsplit_once('.') else { return false };
    last.len() >= 2 && last.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Returns true for a character that can be part of a host name or a user name.
pub fn is_name_char(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

/// Returns the host of a URL, of `host:port` or of Java's `host/address`, in lower case.
///
/// Returns None if there is no host, or if it does not need to be replaced.
pub fn extract_host(text: &str) -> Option<String> {
    let authority = text.rsplit("://").next()?.split('/').next()?;
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().filter(|host| host.parse::<Ipv6Addr>().is_ok())?,
        None if authority.parse::<Ipv6Addr>().is_ok() => authority,
        None => authority.split(':').next().filter(|host| host.chars().all(is_name_char))?,
    };
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let is_public = PUBLIC_DOMAINS.iter().any(|domain| host == *domain || host.ends_with(&format!(".{domain}")));
    let is_number = host.bytes().all(|byte| byte.is_ascii_digit());
    if is_public || is_number || host == "0.0.0.0" || !(2..=253).contains(&host.len()) {
        return None;
    }
    Some(host)
}

/// Returns the IPv4 addresses inside a longer word, such as `BP-1-10.0.0.1-2` or `10.0.0.1.8020`.
pub fn embedded_addresses(word: &str) -> impl Iterator<Item = &str> {
    // A first number below 10 more often starts a version.
    let is_address = |text: &&str| text.parse::<Ipv4Addr>().is_ok_and(|address| address.octets()[0] >= 10);
    word.split(['-', '_']).flat_map(|piece| [Some(piece), strip_dotted_port(piece)]).flatten().filter(is_address)
}

fn strip_dotted_port(text: &str) -> Option<&str> {
    let (address, port) = text.rsplit_once('.')?;
    port.parse::<u16>().is_ok_and(|port| port >= 1024).then_some(address)
}
