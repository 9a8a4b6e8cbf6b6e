//! Feeds one kind of input, which `YARN_FUZZ` names, to the code that reads it. The kinds share a binary, since
//! building one takes longer than a short run.

#![no_main]

mod cluster;
mod library;

use std::io::Write;
use std::sync::LazyLock;

use clap::Parser;
use tempfile::NamedTempFile;
use yarn_commands::{yarn_capacity, yarn_collect, yarn_exit, yarn_plan, yarn_schedlog, yarn_size};

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("YARN_FUZZ").expect("fuzz/run sets YARN_FUZZ"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| match KIND.as_str() {
    "cluster" => cluster::run_commands(input),
    "settings" => library::settings(input),
    "secrets" => library::secrets(input),
    "replies" => library::replies(input),
    "failure" => in_file(input, |file| [yarn_exit(&flags(&[file])), yarn_exit(&flags(&[file, "-ojson"]))]),
    "errors" => library::errors(input),
    "events" => in_file(input, |file| [yarn_size(&flags(&[file])), yarn_size(&flags(&[file, "-ojson"]))]),
    "scheduler" => in_file(input, |file| {
        let offline = ["2.7", "3.5"].map(|release| yarn_plan(&flags(&[file, "--offline", "--release", release])));
        (offline, yarn_plan(&flags(&[file, "--demo"])))
    }),
    "log" => in_file(input, |file| {
        [&[file][..], &[file, "-otsv"], &[file, "--queue=default"]].map(|args| yarn_schedlog(&flags(args)))
    }),
    "bundle" => {
        // The input is compressed here. Otherwise gzip's checksum would reject nearly every mutation.
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        packed.write_all(input).unwrap();
        let read = |file: &str| [yarn_collect(&flags(&["show", file])), yarn_capacity(&flags(&["--from", file]))];
        in_file(&packed.finish().unwrap(), read)
    }
    other => panic!("there is no kind of input named {other}"),
});

fn flags<T: Parser>(args: &[&str]) -> T {
    T::parse_from(["yarn"].iter().chain(args))
}

fn in_file<T>(content: &[u8], read: impl Fn(&str) -> T) {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content).unwrap();
    read(file.path().to_str().unwrap());
}
