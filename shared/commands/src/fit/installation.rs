//! Finds Spark's files on this host. They are part of the question, so they never come from a bundle.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use yarn_config::spark::{Installation, SubmitCommand, TextFile};
use yarn_error::{Error, Result};

const MAX_FILE_SIZE: u64 = 4 << 20;

/// Reads the settings that `spark-submit` would read on this host.
pub fn find(command: &SubmitCommand) -> Result<Installation> {
    let mut environment = environment();
    environment.extend(command.environment.iter().cloned());
    environment.retain(|_, value| !value.is_empty());
    let program = find_program(&command.program, environment.get("PATH"));
    let home = match environment.get("SPARK_HOME") {
        Some(home) => Some(PathBuf::from(home)),
        None => program.as_deref().and_then(home_of),
    };
    let conf_dir = match (environment.get("SPARK_CONF_DIR"), &home) {
        (Some(dir), _) => Some(PathBuf::from(dir)),
        (None, home) => conf_dir_of(home.as_deref(), program.as_deref()),
    };
    let read_if_present = |name: &str| match conf_dir.as_ref().map(|dir| dir.join(name)) {
        Some(path) if path.is_file() => read(&path).map(Some),
        _ => Ok(None),
    };
    let release = home.as_deref().and_then(release);
    Ok(Installation {
        release,
        is_found: conf_dir.as_ref().is_some_and(|dir| dir.is_dir()) || home.as_deref().is_some_and(is_from_pip),
        defaults: if command.reads_defaults() { read_if_present("spark-defaults.conf")? } else { None },
        properties_file: command.option("--properties-file").map(|path| read(Path::new(path))).transpose()?,
        env_script: read_if_present("spark-env.sh")?,
        environment,
    })
}

/// Returns the environment variables that are UTF-8.
fn environment() -> BTreeMap<String, String> {
    let texts = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    texts.collect()
}

fn find_program(program: &str, path: Option<&String>) -> Option<PathBuf> {
    if program.contains('/') {
        return Some(program.into());
    }
    std::env::split_paths(path?).map(|dir| dir.join(program)).find(|file| file.is_file())
}

/// Returns the first configuration directory that exists. A Cloudera parcel has none at its root: `spark3-submit` reads
/// `lib/spark3/conf` in it, or `/etc/spark3/conf`.
fn conf_dir_of(home: Option<&Path>, program: Option<&Path>) -> Option<PathBuf> {
    let program_name = program.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let spark = format!("spark{}", program_name.replace(|letter: char| !letter.is_ascii_digit(), ""));
    let mut candidates = Vec::new();
    if let Some(home) = home {
        candidates.extend([home.join("conf"), home.join("lib").join(&spark).join("conf")]);
    }
    if program.is_some() && !home.is_some_and(is_from_pip) {
        candidates.push(Path::new("/etc").join(&spark).join("conf"));
    }
    candidates.into_iter().find(|dir| dir.is_dir())
}

/// PySpark from pip has no configuration directory, and so no defaults.
fn is_from_pip(home: &Path) -> bool {
    home.ends_with("pyspark")
}

/// Returns Spark's home: the parent of the program's `bin`, or the directory in which pip installed PySpark.
fn home_of(program: &Path) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    let prefix = program.parent()?.parent()?;
    let mut candidates = vec![prefix.to_owned()];
    if let Ok(entries) = std::fs::read_dir(prefix.join("lib")) {
        for python in entries.flatten() {
            candidates.push(python.path().join("site-packages/pyspark"));
            candidates.push(python.path().join("dist-packages/pyspark"));
        }
    }
    candidates.into_iter().find(|home| release(home).is_some())
}

/// Returns Spark's major and minor version, from a file name such as `spark-core_2.12-3.5.6.jar`.
fn release(home: &Path) -> Option<(u32, u32)> {
    std::fs::read_dir(home.join("jars")).ok()?.flatten().find_map(|jar| {
        let name = jar.file_name().into_string().ok()?;
        let (_scala_version, version) = name.strip_prefix("spark-core_")?.split_once('-')?;
        let mut numbers = version.split('.');
        let major = numbers.next()?.parse().ok()?;
        let minor = numbers.next()?.parse().ok()?;
        Some((major, minor))
    })
}

fn read(file: &Path) -> Result<TextFile> {
    let path = file.display().to_string();
    let name = format!("Spark's {path}");
    let read_error = |cause: io::Error| {
        let help = match cause.kind() {
            ErrorKind::PermissionDenied => "run yarn-fit as the user who submits the job",
            _ => "check the path; a relative path starts from the current directory",
        };
        Error::new(format!("cannot read {name}: {cause}")).help(help)
    };
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)).map_err(read_error)?;
    let text = yarn_text_input::decode(&bytes).into_owned();
    // Spark reads plain UTF-8 only. An answer from settings that it would not see would be wrong.
    let problem = match encoding_rs::Encoding::for_bom(&bytes) {
        _ if bytes.len() as u64 > MAX_FILE_SIZE => "is larger than 4 MiB",
        _ if yarn_text_input::is_compressed(&bytes) => "is compressed, which Spark cannot read",
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => "is in UTF-16, which Spark cannot read",
        Some(_) if !text.starts_with(['#', '\r', '\n']) => {
            "starts with a byte order mark, which makes Spark ignore its first setting"
        }
        _ => {
            yarn_text_input::check_is_text(&bytes, &name)?;
            return Ok(TextFile { path, text });
        }
    };
    Err(Error::new(format!("{name} {problem}")).help("save it as plain UTF-8 without a byte order mark"))
}
