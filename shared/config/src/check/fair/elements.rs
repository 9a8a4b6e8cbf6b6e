//! Checks each element that has a value: its name, the type of its value, and whether it appears twice.

use std::collections::BTreeMap;

use super::amounts;
use crate::check::catalogue::{
    BAD_AMOUNT, BAD_VALUE, DUPLICATE, NO_EFFECT, OUT_OF_RANGE, PERCENT_FOR_FRACTION, POLICY_CONFLICT, UNKNOWN_KEY,
    UNKNOWN_POLICY, UNSUPPORTED,
};
use crate::check::context::Context;
use crate::check::java::ClassSetting;
use crate::check::problem::Consequence::{Doubtful, Harmful, Refused};
use crate::check::problem::{Problem, nearest};
use crate::check::{acls, java};
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Integer,
    Seconds,
    Weight,
    Fraction,
    Boolean,
    Amount,
    /// An amount that may not be a percentage.
    FixedAmount,
    Policy,
    DefaultPolicy,
    Acl,
    /// Other elements or any text. It may appear several times.
    Other,
}

use Content::{Acl, Amount, Boolean, DefaultPolicy, FixedAmount, Fraction, Integer, Other, Policy, Seconds, Weight};

pub type KnownElements = &'static [(&'static str, Content)];

pub const OF_FILE: KnownElements = &[
    ("queue", Other),
    ("pool", Other),
    ("user", Other),
    ("queuePlacementPolicy", Other),
    ("userMaxAppsDefault", Integer),
    ("queueMaxAppsDefault", Integer),
    ("queueMaxResourcesDefault", Amount),
    ("queueMaxAMShareDefault", Fraction),
    ("defaultFairSharePreemptionTimeout", Seconds),
    ("fairSharePreemptionTimeout", Seconds),
    ("defaultMinSharePreemptionTimeout", Seconds),
    ("defaultFairSharePreemptionThreshold", Fraction),
    ("defaultQueueSchedulingPolicy", DefaultPolicy),
    ("defaultQueueSchedulingMode", DefaultPolicy),
    ("reservation-planner", Other),
    ("reservation-agent", Other),
    ("reservation-policy", Other),
];

pub const OF_USERS: KnownElements = &[("maxRunningApps", Integer)];

pub const OF_QUEUES: KnownElements = &[
    ("queue", Other),
    ("pool", Other),
    ("reservation", Other),
    ("minResources", FixedAmount),
    ("maxResources", Amount),
    ("maxChildResources", Amount),
    ("maxContainerAllocation", FixedAmount),
    ("maxRunningApps", Integer),
    ("maxAMShare", Fraction),
    ("weight", Weight),
    ("minSharePreemptionTimeout", Seconds),
    ("fairSharePreemptionTimeout", Seconds),
    ("fairSharePreemptionThreshold", Fraction),
    ("allowPreemptionFrom", Boolean),
    ("schedulingPolicy", Policy),
    ("schedulingMode", Policy),
    ("aclSubmitApps", Acl),
    ("aclAdministerApps", Acl),
    ("aclSubmitReservations", Acl),
    ("aclAdministerReservations", Acl),
    ("aclListReservations", Acl),
];

/// Checks the children of `parent`. `owner` names the parent in messages.
pub fn check(parent: &Element, owner: &str, known: KnownElements, context: &Context, problems: &mut Vec<Problem>) {
    let mut earlier = BTreeMap::<&str, &Element>::new();
    for element in &parent.children {
        let name = format!("<{}> in {owner}", element.name);
        let mut add = |problem: Problem| problems.push(problem.at(&element.location));
        let Some(&(_, content)) = known.iter().find(|(known, _)| *known == element.name) else {
            let problem = Problem::new(&UNKNOWN_KEY, Doubtful, format!("{name} is ignored"));
            let is_among = |list: KnownElements| list.iter().any(|(name, _)| *name == element.name);
            add(if is_among(OF_FILE) {
                problem.corrected_by("It belongs directly inside <allocations>.")
            } else if is_among(OF_QUEUES) {
                problem.corrected_by("It belongs inside a <queue>.")
            } else if let Some(name) = nearest(&element.name, known.iter().map(|(name, _)| *name)) {
                problem.corrected_by(format!("Did you mean {name}?"))
            } else if let Some(name) = nearest(&element.name, OF_FILE.iter().map(|(name, _)| *name)) {
                problem.corrected_by(format!("Did you mean {name}, directly inside <allocations>?"))
            } else {
                problem
            });
            continue;
        };
        if !is_supported(&element.name, context) {
            add(Problem::new(
                &UNSUPPORTED,
                Doubtful,
                format!("{name} is ignored, because this release does not have it"),
            ));
            continue;
        }
        if let Some(first) = earlier.insert(&element.name, element)
            && content != Other
            && first.text != element.text
        {
            let message = format!(
                "{name} is '{}' here, which replaces '{}' on line {}",
                element.text, first.text, first.location.line
            );
            add(Problem::new(&DUPLICATE, Doubtful, message));
        }
        if let Some(problem) = check_value(&name, &element.text, content, context) {
            add(problem);
        }
    }
}

fn is_supported(name: &str, context: &Context) -> bool {
    let rules = context.rules;
    match name {
        _ if rules.is_vendor_build => true,
        "maxContainerAllocation" => rules.fair_has_max_allocation,
        "maxChildResources" | "queueMaxResourcesDefault" => rules.fair_has_child_maximum,
        "allowPreemptionFrom" => rules.file.fair_checks_policies,
        _ => true,
    }
}

fn check_value(name: &str, text: &str, content: Content, context: &Context) -> Option<Problem> {
    let not_a = |wanted: &str| {
        let problem = Problem::new(&BAD_VALUE, Refused, format!("{name} is '{text}', which is not {wanted}"));
        if text.contains("${") {
            return Some(
                problem.corrected_by("The Fair Scheduler has no variables. If the file is a template, render it."),
            );
        }
        Some(problem.corrected_by(format!("Write {wanted} and nothing else.")))
    };
    match content {
        Integer if text.parse::<i32>().is_err() => not_a("a whole number"),
        Seconds if text.parse::<i64>().is_err() => not_a("a whole number of seconds"),
        Weight | Fraction => {
            java::float(text).map_or_else(|| not_a("a number"), |value| check_range(name, value, content))
        }
        Boolean if text.is_empty() => not_a("true or false"),
        Boolean if text.to_ascii_lowercase().parse::<bool>().is_err() => {
            let problem =
                Problem::new(&BAD_VALUE, Doubtful, format!("{name} is '{text}', which Hadoop reads as false"));
            Some(problem.corrected_by("Write true or false."))
        }
        Amount | FixedAmount => check_amount(name, text, content, context),
        Policy | DefaultPolicy => check_policy(name, text, content, context),
        Acl if text.is_empty() => Some(
            Problem::new(&BAD_VALUE, Refused, format!("{name} is empty")).corrected_by("For nobody, write one space."),
        ),
        Acl => acls::syntax_problem(name, text),
        Integer | Seconds | Boolean | Other => None,
    }
}

fn check_range(name: &str, value: f32, content: Content) -> Option<Problem> {
    if content == Fraction && value > 1.0 {
        let problem =
            Problem::new(&PERCENT_FOR_FRACTION, Harmful, format!("{name} is {value}, which Hadoop reads as 100%"));
        return Some(problem.corrected_by(format!("For {value}%, write {}.", value / 100.0)));
    }
    let is_off = content == Fraction && value == -1.0;
    (value < 0.0 && !is_off)
        .then(|| Problem::new(&OUT_OF_RANGE, Harmful, format!("{name} is {value}, which is negative")))
}

fn check_amount(name: &str, text: &str, content: Content, context: &Context) -> Option<Problem> {
    if let Some(fault) = amounts::fault(text, context) {
        return Some(Problem::new(&BAD_AMOUNT, Refused, format!("{name} is '{text}', which {fault}")));
    }
    if let Some(misreading) = amounts::misreading(text) {
        return Some(Problem::new(&BAD_AMOUNT, Harmful, format!("{name} is '{text}', {misreading}")));
    }
    let problem = Problem::new(&NO_EFFECT, Doubtful, format!("{name} is ignored, because it is a percentage"));
    (content == FixedAmount && text.contains('%')).then(|| problem.corrected_by(BAD_AMOUNT.advice))
}

fn check_policy(name: &str, text: &str, content: Content, context: &Context) -> Option<Problem> {
    let lower_case = text.to_ascii_lowercase();
    if content == DefaultPolicy && lower_case == "fifo" && context.rules.file.fair_checks_policies {
        let problem = Problem::new(&POLICY_CONFLICT, Refused, format!("{name} is fifo, which cannot be the default"));
        return Some(problem.corrected_by("Write fair or drf, and give fifo to single leaf queues."));
    }
    let known = ClassSetting {
        name,
        short_names: &["fair", "drf", "fifo"],
        classes: &["FairSharePolicy", "DominantResourceFairnessPolicy", "FifoPolicy"],
        package: "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies",
        check: &UNKNOWN_POLICY,
        consequence: Refused,
    };
    known.problem_with(if text.contains('.') { text } else { &lower_case })
}
