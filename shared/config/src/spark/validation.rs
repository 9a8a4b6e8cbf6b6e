//! Detects commands that Spark or its JVM would reject before anything is requested from YARN.

use yarn_error::{Error, Result};

use super::command::SubmitCommand;
use super::installation::Installation;
use super::launcher::Launcher;
use super::mode::Mode;
use super::settings::Settings;

const OPTIONS_SINCE_SPARK_4: [&str; 2] = ["--load-spark-defaults", "--driver-default-class-path"];
/// Before Spark 4, a driver heap without a unit is a number of bytes. One below this was meant as MiB.
const MIN_DRIVER_HEAP_BYTES: u64 = 256 << 20;

pub fn check(settings: &Settings, command: &SubmitCommand, installation: &Installation, mode: Mode) -> Result<()> {
    if let Some((major @ ..4, minor)) = installation.release
        && let Some(option) = OPTIONS_SINCE_SPARK_4.into_iter().find(|option| command.option(option).is_some())
    {
        return Err(Error::new(format!("Spark {major}.{minor} has no option {option}")).help("remove it"));
    }
    if mode == Mode::Cluster && command.launcher != Launcher::Submit {
        let message = "Spark would reject the deploy mode cluster for a shell";
        return Err(Error::new(message).help("add --deploy-mode client"));
    }
    if command.option("--proxy-user").is_some() && settings.get("spark.kerberos.principal").is_some() {
        let message = "Spark would reject --proxy-user together with a principal";
        return Err(Error::new(message).help("give only one of the two"));
    }
    if let Some(java_options) = settings.get("spark.executor.extraJavaOptions")
        && java_options.value.contains("-Xmx")
    {
        return Err(java_options.rejected("remove -Xmx, and set the heap with --executor-memory"));
    }
    // In client mode, the value is passed to the JVM unchanged.
    if mode == Mode::Client
        && let Some(heap) = settings.get("spark.driver.memory")
        && !is_valid_jvm_heap(heap.value.trim(), installation)
    {
        return Err(heap.rejected("write a whole number and one letter, like 4g or 1536m"));
    }
    Ok(())
}

fn is_valid_jvm_heap(size: &str, installation: &Installation) -> bool {
    match size.strip_suffix(['k', 'm', 'g', 't', 'K', 'M', 'G', 'T']) {
        Some(number) => number.parse::<u64>().is_ok_and(|number| number > 0),
        None => {
            size.parse::<u64>().is_ok_and(|bytes| bytes >= MIN_DRIVER_HEAP_BYTES || !installation.is_older_than((4, 0)))
        }
    }
}

/// Checks the properties that start with `prefix`. Each must be an amount, of a resource for which Spark has no
/// setting of its own.
pub fn check_resources(settings: &Settings, prefix: &str, role: &str) -> Result<()> {
    if !settings.supports_resources {
        return Ok(());
    }
    for suffix in settings.suffixes_after(prefix) {
        let help = match suffix.strip_suffix(".amount").unwrap_or(suffix) {
            "yarn.io/gpu" => format!("write spark.{role}.resource.gpu.amount"),
            "yarn.io/fpga" => format!("write spark.{role}.resource.fpga.amount"),
            "memory" | "memory-mb" | "mb" | "cores" | "vcores" | "cpu-vcores" => {
                "set memory and cores with Spark's own options".to_owned()
            }
            _ if !suffix.ends_with(".amount") => format!("write {prefix}{suffix}.amount"),
            _ => continue,
        };
        return Err(Error::new(format!("Spark would reject the setting {prefix}{suffix}")).help(help));
    }
    Ok(())
}
