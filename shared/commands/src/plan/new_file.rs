//! The file that is planned: its problems, its configuration, and its differences from the running one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use yarn_config::check::{self, Context, Document};
use yarn_config::from_file::{self, Installation};
use yarn_config::site::SourcedProperties;
use yarn_config::size_limits;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{Cluster, Configuration, ReleaseRules, SchedulerKind};
use yarn_output::report::json_word;
use yarn_text_input::decode;

use super::report::{Edit, FileResult};

/// What `--demo` plans if no change is given.
const EXAMPLE: &str = include_str!("../../../../docs/examples/capacity-scheduler.xml");

pub struct NewFile<'a> {
    pub path: &'a Path,
    pub document: Document,
}

impl<'a> NewFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, document: check::read_document(path)? })
    }

    pub fn example() -> Result<Self> {
        let path = Path::new("capacity-scheduler.xml");
        Ok(Self { path, document: check::parse_document(EXAMPLE.as_bytes(), path)? })
    }

    /// Fails if the file is for another scheduler than `scheduler`, which `owner` has.
    pub fn require_scheduler(&self, scheduler: SchedulerKind, owner: &str) -> Result<()> {
        let own = self.document.root().and_then(check::scheduler_of_file);
        if scheduler != SchedulerKind::Fifo && own.is_none_or(|own| own == scheduler) {
            return Ok(());
        }
        let kind = own.map_or("a".to_owned(), |own| format!("the {}", json_word(own)));
        let message = format!(
            "{} is for {kind} scheduler, and {owner} the {} scheduler",
            self.path.display(),
            json_word(scheduler)
        );
        Err(Error::new(message).help("give the right file, or check this one alone with --offline"))
    }

    /// `written` are the settings of the running file. To ignore `config.unknown-class` says that the classes exist.
    pub fn check(
        &self,
        rules: ReleaseRules,
        site: &SourcedProperties,
        running: Option<&Cluster>,
        written: Option<&BTreeMap<String, String>>,
        ignored: &[String],
    ) -> FileResult<'a> {
        let read_file = |name: &str| self.read_neighbour(name);
        let context = Context { rules, site, running, running_settings: written, read_file: &read_file };
        let mut problems = check::check_document(&self.document, &context);
        problems.retain(|problem| problem.foreign_class.is_none() || ignored.iter().all(|id| id != problem.check.id));
        let scheduler =
            self.document.root().and_then(check::scheduler_of_file).or(running.map(|running| running.scheduler));
        let edits = written.and_then(|written| self.edits(written.clone(), site));
        FileResult { path: self.path, scheduler, problems, edits }
    }

    /// Returns the configuration of a ResourceManager that is installed like `running` and starts with this file.
    pub fn configuration(&self, running: &Cluster, site: &SourcedProperties) -> Result<Option<Configuration>> {
        let Some(root) = self.document.root() else { return Ok(None) };
        let installation = Installation {
            rules: running.configuration.rules,
            types: running.types.clone(),
            labels: running.labels.clone(),
        };
        let path = self.path.display().to_string();
        from_file::configuration(root, &path, site, installation, |name| Ok(self.read_neighbour(name))).map(Some)
    }

    fn read_neighbour(&self, name: &str) -> Option<String> {
        Some(decode(&size_limits::read(&self.path.with_file_name(name)).ok()?).into_owned())
    }

    /// Returns the settings whose text differs from those of the running file.
    fn edits(&self, mut running: BTreeMap<String, String>, site: &SourcedProperties) -> Option<Vec<Edit>> {
        let mut new = check::settings_by_name(self.document.root()?, &site.properties);
        let names: BTreeSet<_> = running.keys().chain(new.keys()).cloned().collect();
        let edit = |setting: String| Edit { before: running.remove(&setting), after: new.remove(&setting), setting };
        Some(names.into_iter().map(edit).filter(|edit| edit.before != edit.after).collect())
    }
}

/// Reads the file of `--before`, which must be well-formed.
pub fn read_before(path: &Path) -> Result<Element> {
    match check::read_document(path)? {
        Document::Parsed { root, .. } => Ok(root),
        Document::Malformed(problem) => Err(Error::new(format!("--before {}: {}", path.display(), problem.message))
            .help("give the file that the cluster runs")),
    }
}
