//! Who can fix a failure, and whether a retry helps, in words.

use yarn_failure::{Blame, Retry};

pub fn responsibility(blame: Blame) -> &'static str {
    match blame {
        Blame::User => "This is an error in the application.",
        Blame::Operator => "An admin has to fix this.",
        Blame::Platform => "This is a fault in the cluster.",
        Blame::None => "This is not an error.",
        Blame::Unknown => "The fault may be in the application or in the cluster.",
    }
}

pub fn outlook(blame: Blame, retry: Retry) -> String {
    let retry_advice = match retry {
        Retry::Yes => "A retry should work.",
        Retry::No => "A retry will not help.",
        Retry::Maybe => "A retry may work.",
    };
    format!("{} {retry_advice}", responsibility(blame))
}
