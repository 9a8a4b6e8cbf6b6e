//! Finds Hadoop's configuration directory and reads the files in it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use yarn_config::properties::Properties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_text_input::decode;

use super::environment::env_var;
use super::source::LocalFile;

const YARN_SITE: &str = "yarn-site.xml";

pub struct ConfDir {
    pub path: PathBuf,
    /// True if the user gave the directory with `--conf`, and false if it was found through the environment.
    pub is_explicit: bool,
}

/// A place where the configuration directory may be.
struct Candidate {
    /// The variable that sets it, for error messages.
    name: &'static str,
    /// None if the variable is not set.
    path: Option<PathBuf>,
}

/// Returns the places to search, in order.
fn candidates() -> [Candidate; 4] {
    let from_variable = |name| Candidate { name, path: env_var(name).map(PathBuf::from) };
    let below_home = env_var("HADOOP_HOME").map(|home| Path::new(&home).join("etc/hadoop"));
    [
        from_variable("YARN_CONF_DIR"),
        from_variable("HADOOP_CONF_DIR"),
        Candidate { name: "HADOOP_HOME", path: below_home },
        Candidate { name: "the default directory", path: Some("/etc/hadoop/conf".into()) },
    ]
}

impl ConfDir {
    /// Returns the directory of `--conf`, or the first candidate with a `yarn-site.xml`, or the first that exists.
    pub fn find(flag: Option<&Path>) -> Result<Option<Self>> {
        if let Some(given) = flag {
            return Self::from_flag(given).map(Some);
        }
        let paths: Vec<_> = candidates().into_iter().filter_map(|candidate| candidate.path).collect();
        let with_yarn_site = paths.iter().find(|path| path.join(YARN_SITE).exists());
        let found = with_yarn_site.or_else(|| paths.iter().find(|path| path.is_dir()));
        Ok(found.map(|path| Self { path: path.clone(), is_explicit: false }))
    }

    /// Accepts a directory, or an XML file in the directory.
    fn from_flag(given: &Path) -> Result<Self> {
        let is_xml_file = given.is_file() && given.extension().is_some_and(|extension| extension == "xml");
        let path = match given.parent() {
            Some(directory) if is_xml_file => directory.join(""),
            _ if given.is_dir() => given.to_owned(),
            _ => {
                return Err(Error::new(format!("--conf {} is not a directory", given.display()))
                    .help(format!("give the directory that contains {YARN_SITE}, such as /etc/hadoop/conf")));
            }
        };
        Ok(Self { path, is_explicit: true })
    }

    /// Returns the error for a host on which no ResourceManager address was found.
    pub fn no_address_error(found: Option<&Self>) -> Error {
        let help = "pass --rm HOST, set HADOOP_CONF_DIR, or try --demo";
        if let Some(dir) = found.filter(|dir| dir.is_explicit) {
            return Error::new(format!("{} does not exist", dir.site_path().display())).help(help);
        }
        let flags = ["--rm, --conf: not given".to_owned(), "YARN_RM: not set".to_owned()];
        let places = candidates().map(|Candidate { name, path }| match path {
            Some(path) => format!("{name}: no {}", path.join(YARN_SITE).display()),
            None => format!("{name}: not set"),
        });
        Error::new("no ResourceManager is configured on this host").tried(flags).tried(places).help(help)
    }

    pub fn site_path(&self) -> PathBuf {
        self.path.join(YARN_SITE)
    }

    /// Reads `core-site.xml` and then `yarn-site.xml`. Returns None if there is no `yarn-site.xml`.
    pub fn read_site(&self, user: &str) -> Result<Option<Properties>> {
        // Addresses often use these two variables, which Hadoop's defaults and the JVM define.
        let defaults = [("yarn.resourcemanager.hostname", "0.0.0.0"), ("user.name", user)];
        let mut site: Properties =
            defaults.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        if let LocalFile::Xml { path, root } = self.read_file("core-site.xml")? {
            site.load(&root, &path)?;
        }
        match self.read_file(YARN_SITE)? {
            LocalFile::Xml { path, root } => site.load(&root, &path)?,
            LocalFile::Unusable { path, reason } => {
                let help = "ask for read access, or point --conf at a copy";
                return Err(Error::new(format!("{path} {reason}")).help(help));
            }
            LocalFile::Absent | LocalFile::Text(_) => return Ok(None),
        }
        site.expand(|name| std::env::var(name).ok());
        Ok(Some(site))
    }

    pub fn read_file(&self, name: &str) -> Result<LocalFile> {
        let file = self.path.join(name);
        let path = file.display().to_string();
        match yarn_config::size_limits::read(&file) {
            Ok(bytes) if name.ends_with(".json") => Ok(LocalFile::Text(decode(&bytes).into_owned())),
            Ok(bytes) => Ok(LocalFile::Xml { path, root: Element::parse_file(&bytes, &file)? }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(LocalFile::Absent),
            Err(cause) => Ok(LocalFile::Unusable { path, reason: format!("cannot be read: {}", cause.kind()) }),
        }
    }
}
