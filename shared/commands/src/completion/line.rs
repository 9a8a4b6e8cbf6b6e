//! Determines which kind of value completes a partly typed command line.

use clap::Parser;

use crate::definition::{Completion, Definition};
use crate::flags::common::CommonFlags;

/// The flags that select the cluster and the user.
const CONNECTION: [&str; 9] =
    ["rm", "conf", "demo", "from", "user", "cacert", "insecure", "credentials", "kerberos-host"];

#[derive(Debug)]
pub struct Line {
    pub wanted: Completion,
    /// The part of the value that is typed already.
    pub typed: String,
    /// The earlier items of a list with commas, as in `--ignore a,b,`.
    pub list_prefix: String,
    pub common: CommonFlags,
}

#[derive(Parser)]
struct Connection {
    #[command(flatten)]
    common: CommonFlags,
}

impl Line {
    /// `text` ends at the cursor. Returns None if neither the cluster nor the catalogue has values for the last word.
    pub fn read(definition: &Definition, text: &str) -> Option<Self> {
        // The added character keeps an empty last word in the list.
        let mut words = shlex::split(&format!("{text}_"))?;
        let mut typed = words.pop()?;
        typed.pop();
        let mut command = (definition.flags)();
        command.build();
        if let Some((flag, value)) = typed.clone().split_once('=').filter(|_| typed.starts_with("--")) {
            words.push(flag.to_owned());
            typed = value.to_owned();
        }

        let mut connection = vec![String::new()];
        let mut flag_without_value = None::<String>;
        let mut subcommand = None;
        for word in words.iter().skip(1) {
            let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            let is_this_flag = |arg: &&clap::Arg| {
                arg.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long))
                    || arg.get_short().is_some_and(|short| name == format!("-{short}"))
            };
            let flag = command.get_arguments().find(is_this_flag);
            let long = match (flag_without_value.take(), flag) {
                (Some(long), _) => long,
                (None, Some(arg)) => {
                    let long = arg.get_long().unwrap_or_default().to_owned();
                    if arg.get_action().takes_values() && value.is_none() {
                        flag_without_value = Some(long.clone());
                    }
                    long
                }
                (None, None) if word == "--" => return None,
                (None, None) => {
                    if let Some(inner) = command.find_subcommand(word).cloned() {
                        command = inner;
                        subcommand = Some(word.as_str());
                    }
                    continue;
                }
            };
            if CONNECTION.contains(&&*long) {
                connection.push(expanded(word));
            }
        }
        let wanted = match (flag_without_value.as_deref(), subcommand) {
            _ if typed.starts_with('-') => return None,
            (Some("queue"), _) => definition.queues,
            (Some("label" | "am-label"), _) => Completion::Labels,
            (Some("explain" | "ignore"), _) => Completion::CatalogueIds,
            (Some("app"), _) | (None, Some("app")) => Completion::RecentApps,
            (None, None) => definition.arguments?,
            _ => return None,
        };
        let is_list = flag_without_value.as_deref() == Some("ignore");
        let start = match typed.rfind(',') {
            Some(comma) if is_list => comma + 1,
            _ => 0,
        };
        let list_prefix = typed[..start].to_owned();
        let typed = typed[start..].to_owned();
        let common = Connection::try_parse_from(connection).ok()?.common;
        Some(Self { wanted, typed, list_prefix, common })
    }
}

/// Expands `~` and variables, which the shell has not done yet. Only exported variables can be seen here.
fn expanded(word: &str) -> String {
    let variable = |name: &str| std::env::var(name).ok();
    shellexpand::full_with_context_no_errors(word, || variable("HOME"), variable).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Completion::*;
    use super::*;

    fn read(text: &str) -> Option<Line> {
        let command = crate::COMMANDS.iter().find(|command| text.contains(command.definition.name))?;
        Line::read(command.definition, text)
    }

    #[test]
    fn each_position_of_the_cursor_gets_its_kind_of_value() {
        for (text, expected) in [
            ("yarn-fit --mem 8g --queue ", Some((LeafQueues, ""))),
            ("/opt/bin/yarn-fit -q et", Some((LeafQueues, "et"))),
            ("yarn-capacity --label=g", Some((Labels, "g"))),
            ("yarn-capacity --nodes ", Some((Queues, ""))),
            ("yarn-why --rm 'rm1:8088' app", Some((WaitingApps, "app"))),
            ("yarn-exit --explain mem", Some((CatalogueIds, "mem"))),
            ("yarn-collect app ", Some((RecentApps, ""))),
            ("yarn-collect show ", None),
            ("yarn-why --user ", None),
            ("yarn-why --al", None),
            ("yarn-fit -- spark-submit --queue ", None),
            ("yarn-why 'open", None),
        ] {
            let line = read(text);
            assert_eq!(line.as_ref().map(|line| (line.wanted, &*line.typed)), expected, "{text}");
        }
        let source = read("yarn-fit --mem 1g --rm=rm1:1 -u bob --insecure --queue ").unwrap().common.source();
        assert_eq!((source.rm.as_deref(), source.user.as_deref(), source.insecure), (Some("rm1:1"), Some("bob"), true));
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(64))]

        #[test]
        fn the_typed_part_is_the_end_of_the_line(rest in "( |--queue|--rm|=|-|é|a){0,8}") {
            let text = format!("yarn-capacity {rest}");
            prop_assert!(read(&text).is_none_or(|line| text.ends_with(&line.typed)));
        }
    }
}
