//! Reads what it can from `spark-env.sh` without running it.

#[derive(Debug, PartialEq)]
pub enum Assignment {
    Constant(String),
    /// The value depends on a condition, a variable or a command, so only running the script would show it.
    Computed,
}

fn lines_without_comments(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(|line| line.split('#').next().unwrap_or_default().trim())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ';']).filter(|word| !word.is_empty())
}

/// Returns the last assignment to a variable.
pub fn last_assignment(script: &str, name: &str) -> Option<Assignment> {
    let prefix = format!("{name}=");
    // The number of conditions, loops and functions that are open.
    let mut depth = 0;
    let mut last = None;
    for line in lines_without_comments(script) {
        if words(line).any(|word| word.starts_with(&prefix)) {
            last = Some(match constant_value(line, &prefix) {
                Some(value) if depth == 0 => Assignment::Constant(value.to_owned()),
                _ => Assignment::Computed,
            });
        }
        for word in words(line) {
            match word {
                "if" | "case" | "do" | "{" => depth += 1,
                "fi" | "esac" | "done" | "}" => depth -= 1,
                _ if word.ends_with("){") => depth += 1,
                _ => {}
            }
        }
    }
    last
}

/// Returns the value if the whole line is `NAME=value` or `export NAME=value`, and the shell would not expand it.
fn constant_value<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let value = line.strip_prefix("export ").unwrap_or(line).strip_prefix(prefix)?.trim_matches(['"', '\'']);
    let is_constant = value.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:[]*".contains(c));
    is_constant.then_some(value)
}

/// Returns true if the script runs `source` or `.` anywhere.
pub fn sources_other_files(script: &str) -> bool {
    for command in lines_without_comments(script).flat_map(|line| line.split(';')) {
        let mut is_command_name = true;
        for word in words(command) {
            if is_command_name && matches!(word, "." | "source") {
                return true;
            }
            is_command_name = matches!(word, "then" | "else" | "do" | "&&" | "||");
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unconditional_constant_is_read() {
        let master = |script| last_assignment(script, "MASTER");
        for script in ["MASTER=local\nexport MASTER=\"yarn\" # ours\n", "if x; then y; fi\n  MASTER=yarn"] {
            assert_eq!(master(script), Some(Assignment::Constant("yarn".into())));
        }
        assert_eq!(master("# MASTER=yarn\nSPARK_MASTER=x\n"), None);
        for script in
            ["MASTER=${MASTER:-yarn}", "if x; then\nMASTER=yarn\nfi", "x && MASTER=yarn", "f(){\nMASTER=yarn\n}"]
        {
            assert_eq!(master(script), Some(Assignment::Computed), "{script}");
        }
    }

    #[test]
    fn detects_that_other_files_are_sourced() {
        assert!([". /etc/site.sh", "[ -f x ] && source x", "if x; then . y; fi"].into_iter().all(sources_other_files));
        assert!(!["# . x", "cd .", "./run", "echo source"].into_iter().any(sources_other_files));
    }
}
