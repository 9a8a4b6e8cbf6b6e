//! The Java and Python exceptions in a statement.

use super::scope::{Opening, Scope};
use super::text::Text;

/// These only carry another failure, or follow from one.
#[rustfmt::skip]
const CARRIERS: &[&str] = &[
    "SparkException", "SparkUserAppException", "PythonException", "Py4J", "ExitCodeException", "ContainerExecutionException", "PrivilegedOperationException",
    "InvocationTargetException", "UndeclaredThrowableException", "ExecutionException", "CompletionException", "RemoteException", "YarnException", "YarnRuntimeException",
    "ServiceStateException", "TezException", "TezUncheckedException", "FlinkException", "FlinkRuntimeException", "JobException", "ProgramInvocationException",
    "ClusterDeploymentException", "YarnDeploymentException", "ClusterEntrypointException", "Interrupt", "TimeoutException", "TaskKilledException", "ClosedChannelException",
    "EOFException", "SocketException", "RpcEnvStoppedException", "RejectedExecutionException", "ApplicationAttemptNotFoundException", "ApplicationNotFoundException",
    "InvalidApplicationMasterRequestException", "LeaseExpiredException", "BrokenPipeError", "ConnectionResetError", "EOFError", "CalledProcessError", "AirflowException",
    "DaskYarnError", "HiveSQLException", "JavaMainException", "InvalidToken", "RemoteTransportException", "ShellCommandException",
];
#[rustfmt::skip]
const AFTERMATH: &[&str] = &[
    "stopped SparkContext", "SparkContext was shut down", "SparkContext has been shutdown", "Spark context stopped while", "Filesystem closed", "Job failed", "Broken pipe", "Stream closed",
    "Connection reset", "Shutdown in progress", "Shutdown hooks cannot be modified", "Unable to connect to application", "Java gateway process", "Execution Error, return code",
    "MetricsSystem", "SparkEnv.blockManager", "winutils", "HADOOP_HOME", "(Is a directory)", "Failed to send RPC", "Failed to run job", "File copy failed", "nonzero status", "application_",
];
/// Hadoop and the frameworks throw these for everything, so they blame the job only where its code is named.
const BLAND: &[&str] = &[
    "IOException",
    "RuntimeException",
    "IllegalStateException",
    "Exception",
    "Error",
    "SQLException",
    "FileNotFoundException",
    "ExceptionInInitializerError",
];

/// These need no traceback around them to be recognised.
#[rustfmt::skip]
const PYTHONS_OWN: &[&str] = &[
    "KeyError", "ValueError", "TypeError", "AttributeError", "NameError", "IndexError", "ZeroDivisionError", "UnicodeDecodeError", "UnicodeEncodeError", "RecursionError",
    "UnboundLocalError", "FileNotFoundError", "PicklingError", "RuntimeError",
];

#[derive(Clone, Debug)]
pub struct Exception<'a> {
    pub position: usize,
    pub name: &'a str,
    pub is_python: bool,
}

impl Exception<'_> {
    fn simple_name(&self) -> &str {
        self.name.rsplit(['.', '$']).next().unwrap_or_default()
    }
}

/// Outermost first.
pub fn find<'a>(text: &'a Text, scope: &Scope) -> Vec<Exception<'a>> {
    let (mut found, mut position, mut previous) = (Vec::new(), scope.start, "");
    for word in text.slice(scope.start, scope.end).split(' ') {
        let name =
            word.rsplit(['[', '=', '"']).next().unwrap_or_default().split([':', '(', ',']).next().unwrap_or_default();
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte));
        let is_thrown = ["Exception", "Error", "Interrupt", "StopIteration"].iter().any(|end| name.ends_with(end));
        if is_name && is_thrown && !["at", "raise", "except", "import", "throws"].contains(&previous) {
            let is_java =
                ["java", "org.", "com.", "scala.", "io.", "net.", "sun."].iter().any(|start| name.starts_with(start))
                    && name.contains('.');
            let is_in_traceback =
                scope.opening == Opening::Traceback && name != "Error" && (word.ends_with(':') || word == name);
            let is_python = !is_java && (is_in_traceback || (PYTHONS_OWN.contains(&name) && word.ends_with(':')));
            if is_python || name.contains('.') {
                found.push(Exception { position: position + word.rfind(name).unwrap_or(0), name, is_python });
            }
        }
        (position, previous) = (position + word.len() + 1, word);
    }
    found
}

/// The innermost exception, if it is the job's own doing.
pub fn culprit<'a>(text: &'a Text, scope: &Scope) -> Option<Exception<'a>> {
    let is_carrier = |exception: &Exception| {
        CARRIERS.iter().any(|name| exception.simple_name().contains(name)) && !exception.name.contains("ParseException")
    };
    let innermost = find(text, scope).into_iter().rfind(|exception| !is_carrier(exception))?;
    let message = text
        .slice(innermost.position, scope.end.min(innermost.position + 240))
        .split(" at ")
        .next()
        .unwrap_or_default();
    let is_aftermath = AFTERMATH
        .iter()
        .any(|words| message.contains(words) && (*words != "application_" || !message.contains("/application_")));
    let is_bland = !innermost.is_python && BLAND.contains(&innermost.simple_name());
    (!is_aftermath && (!is_bland || scope.is_about_own_code())).then_some(innermost)
}

/// Whether the exception at this position tells of another service's passing trouble.
pub fn may_pass(text: &Text, position: usize) -> bool {
    let told = text.rest_of_line(position, 200).to_lowercase();
    ["timeout", "timed out", "connection", "transient", "unavailable", "temporar", "throttl", "error 50", "error 429"]
        .iter()
        .any(|words| told.contains(words))
}
