//! Recognises the names of Java and Python exceptions.

/// Exceptions that only wrap another failure, or result from one.
const WRAPPERS: &str = "SparkException SparkUserAppException PythonException Py4J ExitCodeException \
    ContainerExecutionException PrivilegedOperationException InvocationTargetException UndeclaredThrowableException \
    ExecutionException CompletionException RemoteException YarnException YarnRuntimeException ServiceStateException \
    TezException TezUncheckedException SessionNotRunning FlinkException FlinkRuntimeException JobException \
    ProgramInvocationException ClusterDeploymentException YarnDeploymentException ClusterEntrypointException \
    SerializedThrowable Interrupt TimeoutException TaskKilledException CancellationException ClosedChannelException \
    EOFException SocketException RpcEnvStoppedException ApplicationAttemptNotFoundException \
    ApplicationNotFoundException InvalidApplicationMasterRequestException LeaseExpiredException BrokenPipeError \
    ConnectionResetError EOFError CalledProcessError SystemExit AirflowException DaskYarnError HiveSQLException \
    JavaMainException InvalidToken RemoteTransportException ShellCommandException ExceptionInInitializerError";
/// Messages of exceptions that are thrown because something else has failed.
const SECONDARY_MESSAGES: &[&str] = &[
    "stopped SparkContext",
    "SparkContext was shut down",
    "SparkContext has been shutdown",
    "Spark context stopped while",
    "Filesystem closed",
    "Job failed",
    "Broken pipe",
    "Stream closed",
    "Connection reset",
    "Shutdown in progress",
    "Shutdown hooks cannot be modified",
    "Unable to connect to application",
    "Java gateway process",
    "Execution Error, return code",
    "MetricsSystem",
    "SparkEnv.blockManager",
    "winutils",
    "HADOOP_HOME",
    "(Is a directory)",
    "Failed to send RPC",
    "Failed to run job",
    "File copy failed",
    "nonzero status",
    "subprocess failed with code",
    "has already shutdown",
];
/// Hadoop and the frameworks throw these for all kinds of problems.
const UNSPECIFIC: &str =
    "IOException RuntimeException IllegalStateException Exception Error SQLException FileNotFoundException";
/// These are recognised as Python's even outside a traceback.
const PYTHON_BUILTINS: &str = "KeyError ValueError TypeError AttributeError NameError IndexError ZeroDivisionError \
    UnicodeDecodeError UnicodeEncodeError RecursionError UnboundLocalError FileNotFoundError PicklingError RuntimeError";
const NAME_ENDINGS: [&str; 4] = ["Exception", "Error", "Interrupt", "StopIteration"];
const JAVA_PACKAGES: [&str; 7] = ["java", "org.", "com.", "scala.", "io.", "net.", "sun."];
const TRANSIENT_PHRASES: [&str; 9] =
    ["timeout", "timed out", "connection", "transient", "unavailable", "temporar", "throttl", "error 50", "error 429"];
const MAX_MESSAGE_LENGTH: usize = 240;

/// One link in a chain of exceptions.
#[derive(Clone, Debug)]
pub struct Exception<'a> {
    pub position: usize,
    pub name: &'a str,
    /// The rest of its line.
    pub message: &'a str,
    pub is_python: bool,
}

impl<'a> Exception<'a> {
    /// `name` is a part of `line`, which starts at `line_start` in its text.
    pub fn new(line: &'a str, line_start: usize, name: &'a str, is_python: bool) -> Self {
        let offset = name.as_ptr().addr() - line.as_ptr().addr();
        let message = &line[offset + name.len()..];
        let message = &message[..message.floor_char_boundary(MAX_MESSAGE_LENGTH)];
        Self { position: line_start + offset, name, message, is_python }
    }

    /// Returns the name without its package.
    fn simple_name(&self) -> &str {
        self.name.rsplit(['.', '$']).next().unwrap_or_default()
    }

    pub fn is_wrapper(&self) -> bool {
        let simple_name = self.simple_name();
        WRAPPERS.split(' ').any(|name| simple_name.contains(name))
    }

    /// Returns whether the message says that something else had failed before.
    pub fn is_secondary(&self) -> bool {
        // An exception that names the application, other than in a path, comes from a client that watched it fail.
        let is_about_application = self.message.contains("application_") && !self.message.contains("/application_");
        is_about_application || SECONDARY_MESSAGES.iter().any(|phrase| self.message.contains(phrase))
    }

    pub fn is_unspecific(&self) -> bool {
        !self.is_python && UNSPECIFIC.split(' ').any(|name| name == self.simple_name())
    }

    /// Returns whether it reports a temporary problem of another service.
    pub fn is_transient(&self) -> bool {
        let line = format!("{}{}", self.name, self.message).to_lowercase();
        TRANSIENT_PHRASES.iter().any(|phrase| line.contains(phrase))
    }
}

/// Returns the exceptions that a line names. A message often repeats the names of the exceptions that it wraps.
pub fn find_in_line(line: &str, line_start: usize) -> Vec<Exception<'_>> {
    if !NAME_ENDINGS.iter().any(|ending| line.contains(ending)) {
        return Vec::new();
    }
    let mut exceptions = Vec::new();
    for name in line.split(|c: char| !is_name_character(c)).filter(|name| has_exception_ending(name)) {
        let exception = Exception::new(line, line_start, name, !is_java_name(name));
        let has_message = exception.message.starts_with(':');
        if !exception.is_python && !line[..exception.position - line_start].ends_with('/') {
            exceptions.push(exception);
        } else if has_message && (name.contains('.') || PYTHON_BUILTINS.split(' ').any(|builtin| builtin == name)) {
            // A class of any other package is Python's only if it is one of PySpark's or is named as Python does.
            let is_python = name.starts_with("py") || name.ends_with("Error");
            exceptions.push(Exception { is_python, ..exception });
        }
    }
    exceptions
}

/// Returns the name that a line starts with, if a colon or the end of the line follows it.
pub fn leading_name(line: &str) -> Option<&str> {
    let (name, rest) = line.split_at(line.find(|c: char| !is_name_character(c)).unwrap_or(line.len()));
    let is_whole = rest.starts_with(": ") || rest.trim().is_empty() || rest.starts_with("(org.");
    (is_whole && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')).then_some(name)
}

/// Returns whether a name at the start of a line is that of an exception, also without a stack trace around it.
pub fn is_exception_name(name: &str) -> bool {
    let is_class = name.rsplit('.').next().is_some_and(|class| class.starts_with(|c: char| c.is_ascii_uppercase()));
    let is_plain_word = NAME_ENDINGS.contains(&name);
    (has_exception_ending(name) && !is_plain_word) || (is_java_name(name) && is_class)
}

pub fn is_java_name(name: &str) -> bool {
    name.contains('.') && JAVA_PACKAGES.iter().any(|package| name.starts_with(package))
}

fn has_exception_ending(name: &str) -> bool {
    NAME_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '$')
}
