//! The sentence that describes each kind of finding.

use yarn_rmlog::{ActivationLimit, CappedList, Evidence, Finding, FindingId};

use super::format::{
    counted, duration, how_often, limit_text, percent, prefixed, short_list, to_size, truncated, with_commas,
};

/// Returns the message without its final full stop.
pub fn message(finding: &Finding, log_bytes: u64) -> String {
    let times = how_often(finding.count);
    match finding.id {
        FindingId::FailedStart => failed_start(finding),
        FindingId::RemovedNode => removed_node(finding),
        FindingId::FinishedApp => finished_app(finding),
        FindingId::StuckReservation => stuck_reservation(finding),
        FindingId::QueueAmLimit if !finding.certain => held_apps(finding, ActivationLimit::EitherAmLimit),
        FindingId::QueueAmLimit => held_apps(finding, ActivationLimit::QueueAmLimit),
        FindingId::UserAmLimit => held_apps(finding, ActivationLimit::UserAmLimit),
        FindingId::QueueMaxRunning => held_apps(finding, ActivationLimit::QueueMaxRunning),
        FindingId::UserMaxRunning => held_apps(finding, ActivationLimit::UserMaxRunning),
        FindingId::NodeLost => node_outage(finding, "lost"),
        FindingId::NodeUnhealthy => node_outage(finding, "unhealthy"),
        FindingId::NodeFlapping => {
            format!("{} went out of service {times} in a short time", short_list(&finding.nodes))
        }
        FindingId::PreemptionStorm => preemption_storm(finding),
        FindingId::ProposalFailures => {
            let total = if let Evidence::TotalProposals(total) = finding.evidence { total } else { finding.count };
            let failed = with_commas(finding.count);
            format!("{failed} of {} failed ({})", counted(total, "allocation proposal"), percent(finding.count, total))
        }
        FindingId::JvmPause => format!("the JVM paused {times}, for {}", longest(finding)),
        FindingId::Backlog => {
            let events = counted(finding.worst.amount as u64, "event");
            format!("up to {events} waited in the {}'s queue", finding.worst.state())
        }
        FindingId::Silence => format!("the log stopped during steady work {times}, for {}", longest(finding)),
        FindingId::Flood => flood(finding, log_bytes),
    }
}

/// Returns `prefix` followed by the items, or an empty string if there are none.
fn prefixed_list<T: ToString>(prefix: &str, list: &CappedList<T>) -> String {
    if list.items.is_empty() { String::new() } else { format!("{prefix}{}", short_list(list)) }
}

/// Returns the duration of the longest occurrence, such as "11s" or "up to 11s".
fn longest(finding: &Finding) -> String {
    let longest = duration(finding.worst.amount);
    if finding.count == 1 { longest } else { format!("up to {longest}") }
}

/// Returns a clause such as "; 2 are still waiting at the end of the log", or an empty string.
fn still_open(finding: &Finding, state: &str) -> String {
    match finding.evidence {
        Evidence::Open(1) => format!("; 1 is still {state} at the end of the log"),
        Evidence::Open(open @ 2..) => format!("; {} are still {state} at the end of the log", with_commas(open)),
        _ => String::new(),
    }
}

fn failed_start(finding: &Finding) -> String {
    let mut text = format!("the ResourceManager failed to start {}", how_often(finding.count));
    if let Evidence::FailedStart { cause, became_active_later } = &finding.evidence {
        if *became_active_later {
            text += ", and became active later";
        }
        if let Some(cause) = cause {
            text += if finding.count == 1 { ". The cause: " } else { ". The last cause: " };
            text += &truncated(cause.trim_end_matches('.'), 300);
        }
    }
    text
}

fn removed_node(finding: &Finding) -> String {
    let text = format!("the scheduler tried to schedule on a removed node {}", how_often(finding.count));
    if finding.nodes.items.is_empty() {
        format!("{text}; this release does not log which node")
    } else {
        format!("{text}: {}", short_list(&finding.nodes))
    }
}

fn finished_app(finding: &Finding) -> String {
    let mut text = format!("the scheduler found a reservation of a finished application {}", how_often(finding.count));
    text += &prefixed_list(": ", &finding.containers);
    text += &prefixed_list(" on ", &finding.nodes);
    if finding.nodes.items.is_empty() {
        text += "; this release logs neither the node nor the container";
    }
    text
}

fn stuck_reservation(finding: &Finding) -> String {
    let worst = &finding.worst;
    let verb = if finding.count == 1 { "was" } else { "were" };
    let mut text = format!("{} {verb} stuck", counted(finding.count, "reservation"));
    if matches!(finding.evidence, Evidence::Open(0)) {
        text += "; none is left";
    }
    text += &still_open(finding, "open");
    text += if finding.count == 1 { ". It was a reservation" } else { ". The longest was a reservation" };
    text += &prefixed(" for ", worst.size.map(to_size));
    text += &prefixed(" on ", worst.node.as_ref());
    text += &prefixed(" by ", worst.app);
    text += &prefixed(", run by ", worst.user.as_ref());
    text += &prefixed(" in ", worst.queue.as_ref());
    text += &format!(". It lasted {}", duration(worst.amount));
    match worst.retries {
        0 => text + "; retries are not logged at this log level",
        retries => format!("{text} and was retried {}", how_often(retries)),
    }
}

fn held_apps(finding: &Finding, limit: ActivationLimit) -> String {
    let queues = prefixed_list(" in ", &finding.queues);
    if matches!(finding.evidence, Evidence::NoAppNamed) {
        let times = how_often(finding.count);
        return format!("an AM limit blocked an AM {times}{queues}; the log does not name the application");
    }
    format!(
        "{} blocked {}{queues} for {}{}{}",
        limit_text(limit),
        counted(finding.count, "application"),
        longest(finding),
        prefixed_list(": ", &finding.apps),
        still_open(finding, "waiting")
    )
}

fn node_outage(finding: &Finding, state: &str) -> String {
    let verb = if finding.nodes.items.len() == 1 { "was" } else { "were" };
    let mut text = format!("{} {verb} {state} {}", short_list(&finding.nodes), how_often(finding.count));
    if let Some((_, health_report)) = finding.worst.detail.as_deref().and_then(|detail| detail.split_once("details: "))
    {
        text += &format!(" ({})", truncated(health_report, 110));
    }
    if matches!(finding.evidence, Evidence::Open(0)) {
        text += ", and came back";
    }
    text + &still_open(finding, state)
}

fn preemption_storm(finding: &Finding) -> String {
    let mut text = counted(finding.count, "container");
    if let Evidence::PreemptedAms(ams @ 1..) = finding.evidence {
        text += &format!(", including {},", counted(ams, "AM"));
    }
    text += " were preempted in bursts";
    text += &prefixed_list(" from ", &finding.apps);
    text + &prefixed_list(" in ", &finding.queues)
}

fn flood(finding: &Finding, log_bytes: u64) -> String {
    let floods = if let Evidence::Flood(floods) = &finding.evidence { &floods[..] } else { &[] };
    let share = percent(floods.iter().map(|flood| flood.bytes).sum(), log_bytes);
    let verb = if floods.len() == 1 { "is" } else { "are" };
    format!("{} {verb} {share} of the log", counted(floods.len() as u64, "repeated message"))
}
