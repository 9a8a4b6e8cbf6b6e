//! Makes the binaries of the profile `dist` smaller. Cargo has no way to give linker options to one profile.

use std::env;
use std::path::PathBuf;

/// The binaries never unwind, so only a debugger would read the tables for it. They are a tenth of each binary.
const WITHOUT_UNWIND_TABLES: &str =
    "SECTIONS { /DISCARD/ : { *(.eh_frame .gcc_except_table*) } } INSERT AFTER .text;\n";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // It is PROFILE/build/PACKAGE/out. The variable PROFILE says "release" for `dist` too.
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let is_dist = out_dir.ancestors().nth(3).is_some_and(|profile| profile.ends_with("dist"));
    if is_dist && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        let script = out_dir.join("dist.ld");
        std::fs::write(&script, WITHOUT_UNWIND_TABLES)?;
        println!("cargo::rustc-link-arg-bins=-Wl,-T,{}", script.display());
    }
    Ok(())
}
