//! Computes from a Spark application's recorded settings what it asked YARN for, by the rules of `config::spark`.

use yarn_config::spark::{self, Installation, Memory, Mode, SubmitCommand};
use yarn_error::{Error, Result};
use yarn_sizing::sources::jvm_size_mb;
use yarn_sizing::sources::spark::{Application, Requests};
use yarn_sizing::{Request, Role, Run};

/// Spark does not start with less than 450 MiB of usable heap.
const MIN_HEAP_MB: i64 = 512;

/// `source` says where the application's figures came from.
pub fn to_run(application: Application, source: &'static str) -> Result<Run> {
    let requests = requests(&application)?;
    Ok(Run { sources: vec![source], ..application.into_run(requests) })
}

fn requests(application: &Application) -> Result<Requests> {
    let Application { id, settings, .. } = application;
    if let Some(master) = settings.get("spark.master").filter(|master| !master.starts_with("yarn")) {
        return Err(Error::new(format!("{id} did not run on YARN: its spark.master is '{master}'"))
            .help("only a job that ran with --master yarn has containers to size"));
    }
    let is_cluster_mode = settings.get("spark.submit.deployMode").is_some_and(|mode| mode == "cluster");
    let mut words = vec!["spark-submit".to_owned()];
    for (name, value) in settings {
        // A driver in client mode is not in a container, so its settings need not be valid for one.
        let is_used = name != "spark.master" && (is_cluster_mode || !name.starts_with("spark.driver."));
        if is_used && name.starts_with("spark.") {
            words.extend(["--conf".to_owned(), format!("{name}={value}")]);
        }
    }
    words.push("application.jar".to_owned());
    let installation = Installation { release: application.version, ..Installation::default() };
    let request = spark::Request::read(&SubmitCommand::parse(&words)?, &installation).map_err(|error| {
        Error::new(format!("the settings of {id} cannot be read: {}", error.message))
            .help("run the job again with plain values for its memory settings")
    })?;

    let to_request = |prefix: &str, memory: &Memory, vcores, label: &Option<String>| {
        let java_options =
            ["extraJavaOptions", "defaultJavaOptions"].map(|name| settings.get(&format!("{prefix}.{name}")));
        let initial_heap_mb = java_options.into_iter().flatten().find_map(|options| jvm_size_mb(options, "-Xms"));
        Request {
            memory_mb: memory.total(),
            heap_mb: Some(memory.heap),
            reserved_mb: memory.off_heap + memory.pyspark,
            min_heap_mb: MIN_HEAP_MB.max(initial_heap_mb.unwrap_or(0)),
            min_overhead_mb: memory.min_overhead,
            vcores,
            label: label.clone(),
            ..Request::default()
        }
    };
    let (role, prefix) = match request.mode {
        Mode::Cluster => (Role::Driver, "spark.driver"),
        Mode::Client => (Role::Am, "spark.yarn.am"),
    };
    let executor = &request.executor;
    Ok(Requests {
        executor: to_request("spark.executor", &executor.memory, executor.cores, &executor.label),
        off_heap_mb: executor.memory.off_heap,
        pyspark_mb: executor.memory.pyspark,
        master: request.am.as_ref().map(|am| (role, to_request(prefix, &am.memory, am.cores, &am.label))),
    })
}
