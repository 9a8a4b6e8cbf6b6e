//! Reads application IDs from arguments and from standard input.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, IsTerminal};

use yarn_error::{Error, Result};
use yarn_model::AppId;

/// Returns each ID once, in order. An argument that contains no ID is added to `errors`.
pub fn parse(arguments: &[String], from_stdin: bool, errors: &mut Vec<(String, Error)>) -> Result<Vec<AppId>> {
    let mut ids = Vec::new();
    for argument in arguments {
        let found: Vec<AppId> = AppId::find_all(argument).collect();
        if found.is_empty() {
            let error = Error::new(format!("'{argument}' contains no application ID")).help(
                "an ID looks like application_1798203825652_0042; to select applications, use --queue, --name or \
                 --all; to read IDs from a text, use --ids",
            );
            errors.push((argument.clone(), error));
        }
        ids.extend(found);
    }
    if from_stdin {
        ids.extend(read_from_stdin()?);
    }
    let mut seen = BTreeSet::new();
    ids.retain(|&id| seen.insert(id));
    Ok(ids)
}

/// Returns the IDs in the text on standard input.
pub fn read_from_stdin() -> Result<Vec<AppId>> {
    let stdin = std::io::stdin().lock();
    if stdin.is_terminal() {
        return Err(Error::new("--ids reads standard input, which is the terminal")
            .help("pipe a text into it, or give the IDs as arguments"));
    }
    let mut ids = Vec::new();
    let mut text = yarn_text_input::open(stdin, "standard input")?;
    for line in BufReader::new(&mut text).split(b'\n') {
        let line = line.map_err(|cause| {
            Error::new(format!("cannot read standard input: {cause}")).help("check what is piped in")
        })?;
        for id in AppId::find_all(&String::from_utf8_lossy(&line)) {
            // A log may repeat one ID on millions of lines.
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }
    if let Some(format) = text.embedded_format {
        return Err(Error::new(format!("standard input has {format} data in the middle of its text"))
            .help("unpack the files before joining them"));
    }
    Ok(ids)
}

/// Like [`parse`], but returns None if there is no argument and no `--ids`, so that filters select the applications.
///
/// A single mistyped ID is returned as the error, so it is reported even if no cluster is configured.
pub fn parse_if_given(
    arguments: &[String],
    from_stdin: bool,
    errors: &mut Vec<(String, Error)>,
) -> Result<Option<Vec<AppId>>> {
    if arguments.is_empty() && !from_stdin {
        return Ok(None);
    }
    let ids = parse(arguments, from_stdin, errors)?;
    fail_if_only_error(!ids.is_empty(), errors)?;
    Ok(Some(ids))
}

/// Returns the error if there is exactly one and there are no answers. A report would then add nothing.
pub fn fail_if_only_error(has_answers: bool, errors: &[(String, Error)]) -> Result<()> {
    match errors {
        [(_, error)] if !has_answers => Err(error.clone()),
        _ => Ok(()),
    }
}
