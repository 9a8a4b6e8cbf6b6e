//! The Capacity Scheduler's queue mappings, in the legacy and the JSON form.

use serde::Deserialize;
use yarn_error::{Error, Result};
use yarn_model::{Action, Fallback, Matcher, Placement, ReleaseRules, Rule};

use crate::properties::Properties;
use crate::site::SourcedProperties;
use crate::values::file_name;

/// Returns the placement rules. `placement_rules` has `yarn.scheduler.queue-placement-rules` and the properties below
/// it, without that prefix. `read_file` returns the text of a file in the configuration directory.
pub fn placement(
    scheduler: &SourcedProperties,
    placement_rules: &Properties,
    release: ReleaseRules,
    read_file: impl FnOnce(&str) -> Result<Option<String>>,
) -> Result<Placement> {
    let settings = &scheduler.properties;
    let classes: Vec<_> = placement_rules.list("").collect();
    let has_custom_class = classes.iter().any(|&class| class != "user-group" && class != "app-name");
    let rules = if release.has_mapping_rules && settings.get("mapping-rule-format") == Some("json") {
        json_rules(settings, read_file)?
    } else {
        Some(legacy_rules(settings, placement_rules, release, &classes)?)
    };
    Ok(Placement {
        known: scheduler.is_complete && !has_custom_class && rules.is_some(),
        rules: rules.unwrap_or_default(),
        overrides: settings.flag("queue-mappings-override.enable") == Some(true),
        escapes_dots: release.has_mapping_rules,
    })
}

fn invalid(what: String) -> Error {
    Error::new(format!("capacity-scheduler.xml has {what}"))
        .help("correct the file, or point --conf at the copy that the ResourceManager uses")
}

fn legacy_rules(
    settings: &Properties,
    placement_rules: &Properties,
    release: ReleaseRules,
    classes: &[&str],
) -> Result<Vec<Rule>> {
    let fallback = if release.has_mapping_rules {
        Fallback::DefaultQueue
    } else if release.drops_failed_mappings {
        Fallback::NamedQueue
    } else {
        Fallback::Reject
    };
    // The rule engine runs both kinds. Older releases run the classes that are listed, in that order.
    let classes = match classes {
        _ if release.has_mapping_rules => &["user-group", "app-name"],
        [] => &["user-group"][..],
        listed => listed,
    };
    let mut rules = Vec::new();
    for &class in classes {
        let mappings = match class {
            "user-group" => settings.list("queue-mappings"),
            "app-name" => placement_rules.list(".app-name"),
            _ => continue,
        };
        for text in mappings {
            rules.push(legacy_rule(text, class == "app-name", fallback)?);
        }
    }
    Ok(rules)
}

fn legacy_rule(text: &str, is_by_app_name: bool, fallback: Fallback) -> Result<Rule> {
    let parts: Vec<_> = text.split(':').map(str::trim).collect();
    let (matcher, path) = match parts[..] {
        ["u", "%user", path] | ["%application", path] => (Matcher::Anyone, path),
        ["u", user, path] => (Matcher::User(user.to_owned()), path),
        ["g", group, path] => (Matcher::Group(group.to_owned()), path),
        [name, path] if is_by_app_name => (Matcher::AppName(name.to_owned()), path),
        _ => return Err(invalid(format!("the queue mapping '{text}', which is not u:USER:QUEUE or g:GROUP:QUEUE"))),
    };
    Ok(Rule { matcher, action: place(path.to_owned(), true), fallback, text: text.to_owned() })
}

fn place(path: String, create: bool) -> Action {
    Action::Place { path, create, create_parent: true }
}

#[derive(Deserialize)]
struct JsonRules {
    rules: Vec<JsonRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonRule {
    r#type: String,
    matches: String,
    policy: String,
    parent_queue: Option<String>,
    fallback_result: Option<String>,
    create: Option<bool>,
    value: Option<String>,
    custom_placement: Option<String>,
}

/// Returns `None` if the rules are in a file that this host does not have.
fn json_rules(
    settings: &Properties,
    read_file: impl FnOnce(&str) -> Result<Option<String>>,
) -> Result<Option<Vec<Rule>>> {
    let text = match (settings.get("mapping-rule-json"), settings.get("mapping-rule-json-file")) {
        (Some(inline), _) => inline.to_owned(),
        (None, Some(path)) if path.ends_with(".json") => match read_file(file_name(path))? {
            Some(text) => text,
            None => return Ok(None),
        },
        (None, Some(_)) => return Ok(None),
        (None, None) => return Ok(Some(Vec::new())),
    };
    let parsed: JsonRules = serde_json::from_str(&text)
        .map_err(|cause| invalid(format!("JSON mapping rules that cannot be read: {cause}")))?;
    parsed.rules.into_iter().map(JsonRule::into_model).collect::<Result<_>>().map(Some)
}

/// Converts one element of the list `rules`.
pub fn json_rule(rule: &serde_json::Value) -> Result<Rule> {
    let parsed =
        JsonRule::deserialize(rule).map_err(|cause| invalid(format!("a JSON mapping rule with a fault: {cause}")));
    parsed?.into_model()
}

impl JsonRule {
    fn into_model(self) -> Result<Rule> {
        let text = format!("{} {} -> {}", self.r#type, self.matches, self.policy);
        let unknown = || invalid(format!("the JSON mapping rule '{text}', whose type or policy is unknown"));
        let matcher = match (self.r#type.as_str(), self.matches.as_str()) {
            // For an application, `*` is only a name.
            ("user", "*" | "%user") | ("application", "%application") => Matcher::Anyone,
            ("user", _) => Matcher::User(self.matches),
            ("group", _) => Matcher::Group(self.matches),
            ("application", _) => Matcher::AppName(self.matches),
            _ => return Err(unknown()),
        };
        let create = self.create.unwrap_or(true);
        let below_parent = |leaf: &str| {
            place(self.parent_queue.as_ref().map_or(leaf.to_owned(), |parent| format!("{parent}.{leaf}")), create)
        };
        let action = match self.policy.as_str() {
            "reject" => Action::Reject,
            "setDefaultQueue" => Action::SetDefault(self.value.ok_or_else(unknown)?),
            "defaultQueue" => place("%default".into(), true),
            "specified" => place("%specified".into(), create),
            "custom" => place(self.custom_placement.ok_or_else(unknown)?, create),
            "user" => below_parent("%user"),
            "primaryGroup" => below_parent("%primary_group"),
            "secondaryGroup" => below_parent("%secondary_group"),
            "primaryGroupUser" => below_parent("%primary_group.%user"),
            "secondaryGroupUser" => below_parent("%secondary_group.%user"),
            "applicationName" => below_parent("%application"),
            _ => return Err(unknown()),
        };
        let fallback = match self.fallback_result.as_deref() {
            Some("placeDefault") => Fallback::DefaultQueue,
            Some("reject") => Fallback::Reject,
            _ => Fallback::NextRule,
        };
        Ok(Rule { matcher, action, fallback, text })
    }
}
