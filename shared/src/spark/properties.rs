//! The syntax of Spark's two files: Java properties, and the plain assignments of a shell script.

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

/// In the file's order. Spark trims the values.
pub fn properties(text: &str) -> Vec<(String, String)> {
    let text = text.replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS));
    let mut all = Vec::new();
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut line = first.to_owned();
        while line.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1 {
            line.pop();
            line += lines.next().unwrap_or_default();
        }
        let mut escaped = false;
        let end = line.find(|c: char| {
            let ends = !escaped && (BLANKS.contains(&c) || c == '=' || c == ':');
            escaped = !escaped && c == '\\';
            ends
        });
        let (key, rest) = line.split_at(end.unwrap_or(line.len()));
        let rest = rest.trim_start_matches(BLANKS);
        all.push((unescaped(key), unescaped(rest.strip_prefix(['=', ':']).unwrap_or(rest)).trim().to_owned()));
    }
    all
}

fn unescaped(text: &str) -> String {
    let (mut chars, mut plain) = (text.chars(), String::new());
    while let Some(c) = chars.next() {
        plain.extend(match (c == '\\').then(|| chars.next()) {
            None => Some(c),
            Some(Some('t')) => Some('\t'),
            Some(Some('n')) => Some('\n'),
            Some(Some('r')) => Some('\r'),
            Some(Some('f')) => Some('\x0c'),
            Some(Some('u')) => {
                let digits: String = chars.by_ref().take(4).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            Some(other) => other,
        });
    }
    plain
}

#[derive(Debug, PartialEq)]
pub enum Assignment {
    Plain(String),
    /// Only running the script would tell.
    Computed,
}

/// What the script last gives the variable. An indented line is taken to be under a condition.
pub fn assignment(script: &str, name: &str) -> Option<Assignment> {
    let start = format!("{name}=");
    let sets = |line: &&str| line.split([' ', '\t', ';']).any(|word| word.starts_with(&start));
    let code = script.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
    let line = code.rev().find(sets)?;
    let value = line.strip_prefix("export ").unwrap_or(line).strip_prefix(&start);
    let is_plain = |value: &&str| value.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:[]*".contains(c));
    let plain = value.map(|value| value.trim_matches(['"', '\''])).filter(is_plain);
    Some(plain.map_or(Assignment::Computed, |value| Assignment::Plain(value.to_owned())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn javas_syntax() {
        let text = "# a\\\n! b\n a=1\r\nb : 2 \rc\\ d\t= =3\ne 4\\\n  5\nf\ng \\u0041\\\\\nh 1 # no comment\\";
        let wanted =
            [("a", "1"), ("b", "2"), ("c d", "=3"), ("e", "45"), ("f", ""), ("g", "A\\"), ("h", "1 # no comment")];
        assert_eq!(properties(text), wanted.map(|(key, value)| (key.to_owned(), value.to_owned())));
    }

    #[test]
    fn only_a_plain_assignment_is_believed() {
        let of = |script| assignment(script, "MASTER");
        assert_eq!(of("MASTER=local\nexport MASTER=\"yarn\" # ours\n"), Some(Assignment::Plain("yarn".into())));
        assert_eq!(of("# MASTER=yarn\nSPARK_MASTER=x\n"), None);
        for script in ["MASTER=${MASTER:-yarn}", "if x; then\n  MASTER=yarn\nfi", "x && MASTER=yarn"] {
            assert_eq!(of(script), Some(Assignment::Computed), "{script}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_setting_survives_whatever_stands_before_it(noise in "[\\\\a=: u#\n\ré]{0,20}", gap in " *[ =:]\t?") {
            let all = properties(&format!("{noise}\n\nspark.x{gap}8g \n"));
            prop_assert_eq!(all.last(), Some(&("spark.x".to_owned(), "8g".to_owned())));
        }
    }
}
