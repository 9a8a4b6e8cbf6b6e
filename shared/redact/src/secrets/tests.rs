use proptest::prelude::*;

use crate::{KnownSecrets, REDACTED, Redactor};

/// Each line is one sample. `§` stands for the secret, and `⏎` for a line break.
const WITH_SECRET: &str = include_str!("../../../../tests/secrets/secrets.txt");
const HARMLESS: &str = include_str!("../../../../tests/secrets/harmless.txt");

const QUOTES: &[&str] = &["", "\"", "'", "\\\"", "&quot;", "\\u0027", "`"];

fn samples(file: &str) -> impl Iterator<Item = String> {
    file.lines().map(|line| line.replace('⏎', "\n"))
}

fn redacted(text: &str) -> String {
    Redactor::default().text(text).into_owned()
}

/// Returns the samples in which the secret, or half of it, is left.
fn leaking_samples(secret: &str) -> Vec<String> {
    let (head, tail) = secret.split_at(secret.len() / 2);
    let results = samples(WITH_SECRET).map(|sample| redacted(&sample.replace('§', secret)));
    results.filter(|result| result.contains(head) || result.contains(tail)).collect()
}

#[test]
fn typical_passwords_are_removed_from_every_sample() {
    for password in ["Summer2026", "Tr0ub4dor!", "P@ssw0rd#77", "Winter_2027"] {
        assert_eq!(leaking_samples(password), [""; 0], "{password}");
    }
}

#[test]
fn lines_without_a_secret_stay_as_they_are() {
    let changed: Vec<_> = samples(HARMLESS)
        .map(|line| redacted(&line))
        .filter(|line| !HARMLESS.contains(&line.replace('\n', "⏎")))
        .collect();
    assert_eq!(changed, [""; 0]);
}

#[test]
fn only_the_secret_is_removed() {
    // Built from parts, so that no scanner of this repository takes them for real keys.
    let body = "Qk9EWTAxMjM0NTY3ODlCT0RZMDEyMzQ1Njc4OQ";
    let begin = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");
    let end = ["-----END RSA", "PRIVATE KEY-----"].join(" ");
    for (text, wanted) in [
        (format!("id is {}{} denied", "AKIA", "0123456789ABCDEF"), "id is § denied".to_owned()),
        (format!("got eyJ{body}.{body}.{body} back"), "got § back".to_owned()),
        (format!("args: [etl, {body}==, orders]"), "args: [etl, §, orders]".to_owned()),
        (format!("https://{body}@git.example/x"), "https://§@git.example/x".to_owned()),
        (format!("{begin}\n{body}\n{body}==\n{end}\nnext"), format!("{begin}\n§\n{end}\nnext")),
        (format!("{begin}\n{body}\nab1=\nthe log goes on"), format!("{begin}\n§\nthe log goes on")),
        (format!("{body}\nab1=\n{end}\n"), format!("§\n{end}\n")),
    ] {
        assert_eq!(redacted(&text), wanted.replace('§', REDACTED));
    }
    for (text, wanted) in [
        ("ftp://etl:p@ss/w0rd@files/x", "ftp://etl:§@files/x"),
        ("password=\"two \\\" words\" next", "password=\"§\" next"),
        ("ssl.password: two words\nnext", "ssl.password: §\nnext"),
        ("x;password={a;b};y=1", "x;password=§;y=1"),
        ("x?password=a%26b&ssl=true", "x?password=§&ssl=true"),
        (".option(\"password\", \"sunshine\").load()", ".option(\"password\", \"§\").load()"),
        ("run --password sunshine --table t", "run --password § --table t"),
        ("spark.db.password  sunshine\nnext", "spark.db.password  §\nnext"),
        ("sqlplus -s etl/sunshine@ORCL @load.sql", "sqlplus -s etl/§@ORCL @load.sql"),
    ] {
        assert_eq!(redacted(text), wanted.replace('§', REDACTED));
    }
}

#[test]
fn the_rest_of_the_line_is_removed_if_the_end_of_a_value_is_not_clear() {
    for (text, wanted) in [
        ("x password=\"never closed, and more\nnext", "x password=\"§\nnext"),
        ("x password=[one, two three\nnext", "x password=§\nnext"),
        ("x password='it''s mine' y", "x password='§' y"),
        ("x password = \"one\" + \"two\";", "x password = \"§\";"),
    ] {
        assert_eq!(redacted(text), wanted.replace('§', REDACTED));
    }
}

#[test]
fn other_copies_are_removed_unless_the_secret_is_a_plain_word() {
    let mut known = KnownSecrets::default();
    known.learn_text(b"password=Open&2026 a.password=hadoop b.password=db_password");
    assert_eq!(
        Redactor::new(&known).text("tried Open&2026, Open%262026 and Open&amp;2026 on hadoop with db_password"),
        "tried §, § and § on hadoop with db_password".replace('§', REDACTED)
    );
}

#[test]
fn a_copy_is_removed_even_if_the_original_included_other_characters() {
    for original in [
        "Using password Summer2026.",
        "DB_CREDENTIALS=etl:Summer2026",
        "password: [Summer2026]",
        "x password=Summer2026|user=etl",
    ] {
        let mut known = KnownSecrets::default();
        known.learn_text(original.as_bytes());
        assert_eq!(Redactor::new(&known).text("got Summer2026 back"), "got [redacted] back", "{original}");
    }
}

#[test]
fn a_host_name_that_was_mistaken_for_a_secret_is_kept_elsewhere() {
    let mut known = KnownSecrets::default();
    known.learn_text(b"+ echo node-0001\n+ kinit etl");
    assert_eq!(Redactor::new(&known).text("lost node-0001"), "lost node-0001");
}

#[test]
fn a_secret_of_any_length_is_removed_completely() {
    let long = "some words ".repeat(1000);
    assert_eq!(redacted(&format!("password=\"{long}\" next")), "password=\"[redacted]\" next");
    let rows = "| etl|sunshine|\n".repeat(500);
    assert!(!redacted(&format!("|user|password|\n+----+--------+\n{rows}")).contains("sunshine"));
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(24))]

    #[test]
    fn a_generated_key_is_removed_from_every_sample(key in "[A-Z][a-z][0-9][A-Za-z0-9]{21,37}") {
        prop_assert_eq!(leaking_samples(&key), [""; 0]);
    }
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(1024))]

    #[test]
    fn a_password_is_removed_with_any_name_quotes_and_separator(
        before in prop::sample::select(&["", "INFO job: ", "{", "run(user=etl, ", "[x] "][..]),
        name in "(db[._]|DB_|fs\\.s3a\\.|my|--|)(password|PASSWD|Pwd|secret|secret_key|apiKey|access\\.key|PASSPHRASE)",
        name_quote in prop::sample::select(QUOTES),
        separator in prop::sample::select(&["=", " = ", ":", ": ", " -> ", " => ", ", ", ",", " ", "\t", " := ", "%3D", " | ", " is "][..]),
        value_quote in prop::sample::select(QUOTES),
        password in "[A-Z][g-z]{5}[0-9]{2,4}[!#*]?",
        after in prop::sample::select(&["", ")", ", user=etl", " and more", "}"][..]),
    ) {
        let text = format!("{before}{name_quote}{name}{name_quote}{separator}{value_quote}{password}{value_quote}{after}");
        prop_assert!(!redacted(&text).contains(&password[1..7]), "{}", text);
    }

    #[test]
    fn any_bytes_can_be_redacted_and_the_next_line_stays(
        parts in prop::collection::vec(prop_oneof![
            4 => prop::sample::select(WITH_SECRET.split_inclusive(['=', ':', ' ', '"', '\n', '%', '\\']).collect::<Vec<_>>())
                .prop_map(|part| part.as_bytes().to_vec()),
            1 => prop::collection::vec(any::<u8>(), 0..3),
        ], 0..12),
    ) {
        let text = [&parts.concat()[..], b"</x>\n\nend of log"].concat();
        prop_assert!(Redactor::default().bytes(&text).ends_with(b"\nend of log"));
        // A text may end anywhere.
        prop_assert!(super::find(&parts.concat()).iter().all(|range| range.end <= parts.concat().len()));
    }
}
