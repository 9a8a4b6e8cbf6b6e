//! Finds the container and the host that an entry means by a task, an executor or a container.

use yarn_model::ContainerId;

use crate::am_log::leading_id;
use crate::attempt_logs::AttemptLogs;
use crate::event::Event;

/// Returns the worker that the entry names by its container ID, and the position of that ID.
///
/// An ID inside a path is not counted, because a task also runs code from the driver's directory.
pub fn named_container(logs: &AttemptLogs, event: &Event) -> Option<(usize, ContainerId)> {
    let entry = &event.entry;
    let flat = &entry.text.flat;
    let positions = entry.positions_of("container_").filter(|&position| position >= entry.last_failure_start);
    let mut ids = positions.filter(|&position| !flat[..position].ends_with('/'));
    ids.find_map(|position| Some((position, ContainerId::parse(&flat[position..]).filter(|&id| logs.is_worker(id))?)))
}

/// Returns the container in which the task or executor of this entry ran.
pub fn container_of(logs: &AttemptLogs, event: &Event) -> Option<ContainerId> {
    let by_name = || named_container(logs, event).map(|(_, container)| container);
    let by_executor = || container_beside(logs, &format!("for executor with ID {} ", executor_of(event)?));
    let by_task_attempt = || container_beside(logs, task_attempt_of(event)?);
    // A Python worker's traceback has the executor's directory in its first path.
    let by_path = || ContainerId::find_all(event.entry.after_last("Traceback (most")?).find(|&id| logs.is_worker(id));
    logs.writing_worker(event).or_else(by_name).or_else(by_executor).or_else(by_task_attempt).or_else(by_path)
}

/// Returns the container on a line of the ApplicationMaster's log that has this phrase.
fn container_beside(logs: &AttemptLogs, phrase: &str) -> Option<ContainerId> {
    let events = logs.main_files().flat_map(|file| &file.events);
    let mut lines = events.map(|event| event.entry.headline).filter(|line| line.contains(phrase));
    lines.find_map(|line| ContainerId::find_all(line).find(|&id| logs.is_worker(id)))
}

/// Returns the number of the Spark executor that was lost, or that ran the task.
pub fn executor_of<'a>(event: &Event<'a>) -> Option<&'a str> {
    let entry = &event.entry;
    let after_task = || Some(entry.after_last("Lost task ")?.split_once("executor ")?.1);
    let rest = entry.after_last("Lost executor ").or_else(after_task)?;
    rest.split(|c: char| !c.is_ascii_digit()).next().filter(|number| !number.is_empty())
}

/// Returns the ID of the last MapReduce or Tez task attempt in the entry.
pub fn task_attempt_of<'a>(event: &Event<'a>) -> Option<&'a str> {
    let flat = &event.entry.text.flat;
    let position =
        event.entry.positions_of("attempt_").filter(|&position| !flat[..position].ends_with("app")).last()?;
    Some(leading_id(&flat[position..]))
}

/// Returns the start that the IDs of all attempts of the failed MapReduce task share.
pub fn attempts_of_failed_task(event: &Event) -> Option<String> {
    Some(format!("attempt_{}_", leading_id(event.entry.after_last("Task failed task_")?)))
}

/// Returns the host in Spark's and Flink's messages about a task or a container.
pub fn host_of<'a>(event: &Event<'a>) -> Option<&'a str> {
    let words = |text: &'a str| text.split([' ', ',', '(', ')', ':', '/']).filter(|word| !word.is_empty());
    let entry = &event.entry;
    // Spark writes "(TID 3, worker4, executor 1)", or from 3.1 on "(TID 3) (worker4 executor 1)".
    let of_task = || words(entry.after_last("Lost task ")?.split_once("(TID ")?.1).nth(1);
    let of_container = || words(entry.after_last(" on host: ").or(entry.after_last("Error: Node: "))?).next();
    let of_flink_task = || words(entry.after_last(" to FAILED on ")?.split_once(" @ ")?.1).next();
    of_task().or_else(of_container).or_else(of_flink_task).map(|host| host.trim_end_matches('.'))
}
