//! The phrases in logs and settings that show that a name comes next, such as `user=`.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::site_names;

/// These come before a user name in logs and paths.
pub const BEFORE_USER: [&str; 21] = [
    "userid=",
    "ugi=",
    "PrivilegedAction as:",
    "PrivilegedActionException as:",
    "USER=",
    "user=",
    "User=",
    "user: ",
    "User: ",
    "user.name=",
    "by user ",
    "for user ",
    "from user ",
    "owner=",
    "realUser=",
    "LOGNAME=",
    "USER_NAME=",
    "/user/",
    "/home/",
    "/usercache/",
    "Auth successful for ",
];
/// These come before a job name.
const BEFORE_JOB: [&str; 3] = [",name=", "jobName=", "Submitted application: "];
/// These come before a list of users in Spark's and YARN's messages about ACLs.
const BEFORE_USER_LIST: [&str; 6] = [
    " acls to: ",
    "users with view permissions: ",
    "users with modify permissions: ",
    "view.acls=",
    "modify.acls=",
    "admin.acls=",
];
const BEFORE_GROUP_LIST: [&str; 4] =
    [" acls groups to: ", "groups with view permissions: ", "groups with modify permissions: ", "acls.groups="];

/// These come before a host name in messages about connections.
const BEFORE_HOST: [&str; 10] = [
    "UnknownHostException: ",
    "Unknown host ",
    "unknown host: ",
    "Could not resolve host: ",
    "resolve hostname ",
    "translate host name ",
    "host=",
    "Host=",
    "Data Source=",
    "krb5.kdc=",
];

/// The kind of name that a phrase marks.
#[derive(Clone, Copy)]
pub enum NameKind {
    User,
    UserList,
    GroupList,
    Job,
    Host,
    Bucket,
    AzureAccount,
    DistinguishedName,
}

struct Searcher {
    automaton: AhoCorasick,
    /// The kind of each of the automaton's patterns.
    kinds: Vec<NameKind>,
}

static SEARCHER: LazyLock<Searcher> = LazyLock::new(|| {
    let lists: [(&[&str], NameKind); 8] = [
        (&BEFORE_USER, NameKind::User),
        (&BEFORE_USER_LIST, NameKind::UserList),
        (&BEFORE_GROUP_LIST, NameKind::GroupList),
        (&BEFORE_JOB, NameKind::Job),
        (&BEFORE_HOST, NameKind::Host),
        (&site_names::BEFORE_BUCKET, NameKind::Bucket),
        (&site_names::AFTER_AZURE_ACCOUNT, NameKind::AzureAccount),
        (&site_names::DISTINGUISHED_NAME_STARTS, NameKind::DistinguishedName),
    ];
    let mut phrases = Vec::<&str>::new();
    let mut kinds = Vec::new();
    for (list, kind) in lists {
        phrases.extend(list);
        kinds.extend(std::iter::repeat_n(kind, list.len()));
    }
    Searcher { automaton: AhoCorasick::new(phrases).expect("a few short phrases fit in an automaton"), kinds }
});

/// Returns the position of each marker in the text, and the kind of name that it marks.
pub fn find_markers(text: &str) -> impl Iterator<Item = (Range<usize>, NameKind)> {
    SEARCHER.automaton.find_iter(text).map(|found| (found.range(), SEARCHER.kinds[found.pattern().as_usize()]))
}
