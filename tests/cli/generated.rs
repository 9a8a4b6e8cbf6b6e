//! The generated files: completions, man pages, JSON Schemas, the plugin and the packages' list of commands.
//! `UPDATE_DOCS=1 cargo test --test cli generated::` rewrites them.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use yarn_commands::COMMANDS;

use crate::support::{Run, by_name, keep_in_step, root};

/// Each shell's script first asks the command for values from the cluster, and only then offers flags and files.
/// Names from the cluster are shown, and never evaluated.
const BASH: &str = r#"_yarn_tools_live() {
    local value about values=() shown=()
    while IFS=$'\t' read -r value about; do
        values+=("$value")
        shown+=("$value${about:+  ($about)}")
    done < <("${1/#\~/$HOME}" --complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    # 63 is the Tab that only lists.
    if [[ ${COMP_TYPE-} == 63 && ${#values[@]} -gt 1 ]]; then
        COMPREPLY=("${shown[@]}")
    else
        COMPREPLY=(${values[@]+"${values[@]}"})
    fi
    [[ ${#values[@]} -gt 0 ]]
}

"#;
const ZSH: &str = r#"_yarn_tools_live() {
    local -a found
    found=(${(f)"$(${~words[1]} --complete "${(j: :)words[1,CURRENT]}" 2>/dev/null)"})
    (( $#found )) || return 1
    found=("${(@)${(@)found%$'\t'}/$'\t'/:}")
    compset -P '--*='
    _describe value found
}

"#;
const FISH: &str = "function __yarn_tools_live
    set -l program (string replace -r '^~' $HOME -- (commandline -opc)[1])
    $program --complete (commandline -cp | string collect) 2>/dev/null
end
";

fn completion(shell: Shell, command: &Command, takes_files: bool) -> String {
    let name = command.get_name();
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), name, &mut bytes);
    let script = String::from_utf8(bytes).unwrap();
    let with_hook = |live: &str, hook: &str| {
        let body = script.find("() {\n").unwrap();
        let start = script[..body].rfind('\n').map_or(0, |end| end + 1);
        format!(
            "{}{live}{}() {{\n    {hook} && return 0\n{}",
            &script[..start],
            &script[start..body],
            &script[body + 5..]
        )
    };
    match shell {
        // With no reply, bash completes files itself, and knows about spaces and directories.
        Shell::Bash => with_hook(BASH, r#"_yarn_tools_live "$1""#).replace(r#"($(compgen -f "${cur}"))"#, "()"),
        Shell::Zsh => with_hook(ZSH, "_yarn_tools_live"),
        _ => {
            let is_live = |long: &&str| ["queue", "label", "am-label", "explain", "ignore", "app"].contains(long);
            let flags = command.get_arguments().filter_map(|arg| arg.get_long()).filter(is_live);
            let of_flags: String = flags
                .map(|long| {
                    format!(
                        "complete -c {name} -l {long} {}-xa '(__yarn_tools_live)'\n",
                        if long == "queue" { "-s q " } else { "" }
                    )
                })
                .collect();
            let files = if takes_files { "" } else { "-f " };
            format!("{script}{FISH}{of_flags}complete -c {name} {files}-a '(__yarn_tools_live)'\n")
        }
    }
}

fn roff(text: &str) -> String {
    text.replace('\\', "\\e").replace('-', "\\-").lines().map(|line| format!("\\&{line}\n")).collect()
}

fn man_page(command: &Command) -> String {
    let after_help = command.get_after_help().unwrap().to_string();
    assert!(after_help.contains("Examples:\n") && after_help.contains("Exit status:\n"), "{}", command.get_name());
    let page = Man::new(command.clone()).source("yarn-tools");
    let mut bytes = Vec::new();
    let parts =
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section];
    parts.iter().for_each(|part| part(&page, &mut bytes).unwrap());
    let mut text = String::from_utf8(bytes).unwrap();
    for inner in command.get_subcommands() {
        let help =
            inner.clone().help_template("{about}\n\n{all-args}").disable_help_flag(true).term_width(72).render_help();
        text += &format!(".SH \"{} {}\"\n.nf\n{}.fi\n", command.get_name(), inner.get_name(), roff(&help.to_string()));
    }
    for section in after_help.split("\n\n") {
        let (title, lines) = section.split_once(":\n").unwrap_or(("Notes", section));
        text += &format!(".SH \"{}\"\n.nf\n{}.fi\n", title.to_uppercase(), roff(lines));
    }
    text + ".SH \"SEE ALSO\"\n.BR yarn\\-tools (7)\n"
}

fn overview() -> String {
    let mut entries = String::new();
    for command in COMMANDS {
        let about = (command.definition.flags)().get_about().unwrap().to_string();
        entries += &format!(".TP\n.BR {} (1)\n{}", command.definition.name.replace('-', "\\-"), roff(&about));
    }
    include_str!("../../packaging/overview.7.in").replace("@COMMANDS@\n", &entries)
}

fn launcher_plugin() -> String {
    let mut functions = String::new();
    let mut usage = String::new();
    for command in COMMANDS {
        let subcommand = command.definition.name.strip_prefix("yarn-").unwrap();
        functions += &format!("yarn_subcommand_{subcommand}() {{ yarn_tools_exec {subcommand} \"$@\"; }}\n");
        usage += &format!("    hadoop_add_subcommand {subcommand} client \"{}\"\n", command.definition.summary);
    }
    include_str!("../../packaging/yarn-tools.sh.in").replace("@FUNCTIONS@\n", &functions).replace("@USAGE@\n", &usage)
}

#[test]
fn completions_and_man_pages_follow_the_flags() {
    for command in COMMANDS {
        let name = command.definition.name;
        let flags = (command.definition.flags)();
        let script = |shell| completion(shell, &flags, command.definition.takes_files);
        assert_eq!(flags.get_name(), name);
        keep_in_step(format!("completions/bash/{name}"), &script(Shell::Bash));
        keep_in_step(format!("completions/zsh/_{name}"), &script(Shell::Zsh));
        keep_in_step(format!("completions/fish/{name}.fish"), &script(Shell::Fish));
        keep_in_step(format!("man/{name}.1"), &man_page(&flags));
    }
    keep_in_step("man/yarn-tools.7", &overview());
}

/// `yarn-tail` prints one object for each line of a log.
fn has_envelope(command: &yarn_commands::Command) -> bool {
    command.definition.name != "yarn-tail"
}

/// [`Run::json`] validates every answer of every test against these schemas.
#[test]
fn json_schemas_follow_the_reports() {
    for command in COMMANDS {
        let schema = (command.schema)();
        for key in ["schema", "cluster", "assumptions", "errors"].into_iter().filter(|_| has_envelope(command)) {
            let required = schema.get("required").unwrap().as_array().unwrap();
            assert!(required.contains(&key.into()), "{} lacks {key}", command.definition.name);
        }
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        keep_in_step(format!("docs/schemas/{}.json", command.definition.name), &text);
    }
}

#[test]
fn the_plugin_and_the_packages_have_every_command() {
    keep_in_step("packaging/yarn-tools.sh", &launcher_plugin());
    let mut list = String::new();
    for command in COMMANDS {
        list += format!("{} {}", command.definition.name, command.definition.demo_arguments).trim_end();
        list += "\n";
    }
    keep_in_step("packaging/commands.txt", &list);

    let manifest = std::fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let binaries = manifest.split("[[bin]]\nname = \"").skip(1).map(|entry| entry.split('"').next().unwrap());
    assert_eq!(
        binaries.collect::<Vec<_>>(),
        COMMANDS.iter().map(|command| command.definition.name).collect::<Vec<_>>()
    );
}

#[test]
fn every_command_answers_about_the_demo_cluster_in_the_same_envelope() {
    let folder = tempfile::tempdir().unwrap();
    for command in COMMANDS {
        let arguments = command.definition.demo_arguments.split_whitespace().chain(["--demo"]);
        let name = command.definition.name.strip_prefix("yarn-").unwrap();
        if !has_envelope(command) {
            assert!(!by_name(name, arguments).json_lines().is_empty());
            continue;
        }
        let answer = by_name(name, arguments).current_dir(folder.path()).json();
        assert_eq!(answer["schema"], 1, "{name}");
        assert!(answer["cluster"]["source"].as_str().unwrap().contains("demo"), "{name}: {}", answer["cluster"]);
        assert_eq!(answer["errors"], serde_json::json!([]), "{name}");
    }
}

#[test]
fn an_answer_with_a_wrong_type_or_a_missing_key_breaks_its_schema() {
    let answer = by_name("fit", ["--demo", "--mem", "1g"]).json();
    let mut wrong_type = answer.clone();
    wrong_type["max_containers"]["low"] = "many".into();
    assert!(crate::support::schema::validate("yarn-fit", &wrong_type).is_err());
    let mut missing_key = answer;
    missing_key.as_object_mut().unwrap().remove("errors");
    assert!(crate::support::schema::validate("yarn-fit", &missing_key).is_err());
}
