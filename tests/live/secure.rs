//! The built commands, as an ordinary user, against real Kerberos, TLS, ACLs, a failover, single sign-on,
//! Knox and Routers.
//!
//! `cargo test --features live --test live secure::`. `YARN_LAB_RELEASE` chooses another release than 3.4.2.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::following::Follower;
use crate::support::lab::Lab;
use crate::support::{Run, yarn_attempts, yarn_capacity, yarn_exit, yarn_fit, yarn_schedlog, yarn_tail, yarn_why};

const JOB: [&str; 4] = ["--mem", "1g", "--queue", "etl"];

fn start(lab: &str) -> Lab {
    Lab::python(["-m", "secure", lab, &std::env::var("YARN_LAB_RELEASE").unwrap_or("3.4.2".into())])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
fn assert_error(command: &mut Command, words: &[&str]) {
    let done = command.done();
    assert!(done.status == 2 && words.iter().all(|word| done.stderr.contains(word)), "{words:?}: {}", done.stderr);
}

/// Kills a child process when it is dropped, so that it cannot outlive a failed test.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

struct Pair {
    lab: Lab,
    cluster: Value,
    /// The ticket cache of a.smith, whom the cluster maps to alice.
    ticket: String,
}

impl Pair {
    /// Sends a command to the lab, and returns its reply.
    fn lab_command(&mut self, words: &[&str]) -> String {
        self.lab.reply(&json!(words));
        self.lab.read().expect("the lab has ended").as_str().unwrap_or_default().to_owned()
    }

    /// Gives the command the environment of an edge node after `kinit`, where no flag is needed.
    fn on_edge(&self, mut command: Command) -> Command {
        let hosts = self.cluster["env"].as_object().unwrap().iter().map(|(name, value)| (name, text(value)));
        command.env_remove("HADOOP_USER_NAME").envs(hosts).env("KRB5CCNAME", &self.ticket);
        command.env("HADOOP_CONF_DIR", text(&self.cluster["conf"])).env("SSL_CERT_FILE", text(&self.cluster["ca"]));
        command
    }

    fn fit(&self, more: &[&str]) -> Command {
        self.on_edge(yarn_fit(JOB.iter().chain(more)))
    }

    fn every_command_answers(&self, rm: &str, [failed, of_bob]: [&str; 2]) {
        let url = format!("https://{rm}.lab.test:8090");
        let fit = self.fit(&[]).json();
        assert_eq!([&fit["verdict"], &fit["user"], &fit["cluster"]["source"]], ["fits", "alice", &url]);
        // The details of bob's application are hidden from alice.
        let why = self.on_edge(yarn_why([of_bob])).json();
        assert_eq!(why["applications"][0]["blockers"][0]["id"], "am.not-registered", "{why:#}");
        assert!(why.to_string().contains("hidden-apps"), "{why:#}");
        assert_eq!(self.on_edge(yarn_capacity(["--nodes"])).json()["nodes"].as_array().unwrap().len(), 1);
        assert!(self.on_edge(yarn_schedlog(["--since", "1h"])).json()["totals"]["lines"].as_u64() > Some(100));
        // Only the NodeManager has the traceback, and it needs its own Kerberos token.
        let exit = self.on_edge(yarn_exit([failed])).json();
        let evidence = exit["results"][0]["evidence"].to_string();
        assert!(
            evidence.contains("no_such_module") && exit["results"][0]["fields"]["node"] == "node.lab.test",
            "{exit:#}"
        );
        let attempts = self.on_edge(yarn_attempts([failed, of_bob, "--containers"])).json();
        assert_eq!(attempts["applications"][0]["attempts"][0]["exit_code"], 1, "{attempts:#}");
        assert_eq!(attempts["applications"][1]["id"], of_bob);
        assert!(self.on_edge(yarn_tail([failed])).done().stdout.contains("No module named 'no_such_module'"));
        assert_error(&mut self.on_edge(yarn_tail([of_bob])), &["ACL does not let alice view"]);
        let folder = tempfile::tempdir().unwrap();
        let bundle = folder.path().join("bundle.tar.gz");
        let collected = self
            .on_edge(crate::support::yarn_collect(["app", failed, "--dump-interval", "100ms", "--file"]))
            .arg(&bundle)
            .done();
        assert!(collected.status < 2, "{}", collected.stderr);
        assert_eq!(
            yarn_exit([failed, "--from"]).arg(&bundle).json()["results"][0]["cause"],
            exit["results"][0]["cause"]
        );
    }

    fn each_error_is_explained(&mut self, expired: &str) {
        let address = format!("{}:8090", text(&self.cluster["rm1"]));
        assert_error(self.fit(&[]).env("KRB5CCNAME", "MEMORY:empty"), &["you have no ticket", "run kinit"]);
        assert_error(self.fit(&[]).env("KRB5CCNAME", expired), &["your ticket has expired", "run kinit again"]);
        assert_error(&mut self.fit(&["--rm", &address]), &["only valid for", "rm1.lab.test"]);
        let tunnel = ["--rm", &address, "--insecure", "--kerberos-host"];
        assert_error(&mut self.fit(&tunnel[..3]), &["the KDC knows no principal HTTP/127.", "--kerberos-host"]);
        assert_error(
            self.fit(&tunnel).arg("rm2.lab.test"),
            &["did not accept the Kerberos ticket for HTTP/rm2.lab.test"],
        );
        assert_eq!(self.fit(&tunnel).arg("rm1.lab.test").json()["verdict"], "fits");
        assert_error(&mut self.fit(&["--rm", "http://rm1.lab.test:8090"]), &["plain HTTP", "is an HTTPS port"]);
        assert_error(self.fit(&[]).env_remove("SSL_CERT_FILE"), &["--cacert"]);
        assert_error(self.fit(&[]).env("SSL_CERT_FILE", "/absent.pem"), &["SSL_CERT_FILE is /absent.pem"]);
        assert_eq!(self.fit(&["--cacert", text(&self.cluster["ca"])]).env_remove("SSL_CERT_FILE").done().status, 0);

        let fresh = self.lab_command(&["ticket", "bob"]);
        self.lab_command(&["signal", "kdc", "SIGSTOP"]);
        assert_error(self.fit(&["--timeout", "3s"]).env("KRB5CCNAME", fresh), &["the KDC did not answer"]);
        self.lab_command(&["signal", "kdc", "SIGCONT"]);
    }

    fn the_redirect_of_a_standby_is_followed_with_one_token_for_each_host(&self) {
        let done = self.fit(&["--rm", "rm2.lab.test:8090", "-v"]).env_remove("HADOOP_CONF_DIR").done();
        assert!(done.status == 0 && done.stdout.contains("https://rm1.lab.test:8090"), "{}", done.stderr);
        assert_eq!(done.stderr.matches(": 401,").count(), 2, "{}", done.stderr);
        assert!(!done.stderr.contains("hadoop.auth") && !done.stderr.contains("Negotiate"));
    }

    /// The scheduler's file is a pipe, which blocks `yarn-why` between its snapshot and its request for `ended`.
    fn fail_over_between_two_requests(&mut self, ended: &str) {
        let dir = tempfile::tempdir().unwrap();
        let conf = std::path::PathBuf::from(text(&self.cluster["conf"]));
        let file = dir.path().join("capacity-scheduler.xml");
        std::fs::copy(conf.join("yarn-site.xml"), dir.path().join("yarn-site.xml")).unwrap();
        assert!(Command::new("mkfifo").arg(&file).status().unwrap().success());
        let mut why = self.on_edge(yarn_why([ended, "-v", "--timeout", "5m"]));
        why.env("HADOOP_CONF_DIR", dir.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let why = why.spawn().unwrap();
        let mut pipe = std::fs::File::options().write(true).open(&file).unwrap();

        self.lab_command(&["stand-by", "rm1"]);
        assert_error(
            &mut self.fit(&[]),
            &["No RM is active", "rm1.lab.test:8090: standby", "rm2.lab.test:8090: standby"],
        );
        pipe.write_all(&std::fs::read(conf.join("capacity-scheduler.xml")).unwrap()).unwrap();
        drop(pipe);
        self.lab_command(&["activate", "rm2"]);

        let done = why.wait_with_output().unwrap();
        let answer = String::from_utf8_lossy(&done.stdout);
        let trace = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.success() && answer.contains("FAILED"), "{answer}{trace}");
        for (rm, status) in [("rm1", 307), ("rm2", 200)] {
            assert!(trace.contains(&format!("{rm}.lab.test:8090/ws/v1/cluster/apps/{ended}: {status}")), "{trace}");
        }
    }
}

#[test]
fn an_ha_pair_with_kerberos_tls_and_acls() {
    let mut lab = start("pair");
    let cluster = lab.read().expect("this lab needs krb5-kdc, krb5-admin-server, krb5-user, libnss-wrapper and curl");
    let mut pair = Pair { lab, cluster, ticket: String::new() };
    pair.ticket = pair.lab_command(&["ticket", "a.smith"]);
    // The wait covers the ticket's lifetime and the clock skew that the realm allows.
    let expired = pair.lab_command(&["ticket", "alice", "1s"]);
    let expiry = Instant::now() + Duration::from_secs(7);

    let fails = "python3 -c 'import no_such_module' 2>&1; exit 1";
    let failed = pair.lab_command(&["submit", "alice", "etl", fails, "FAILED"]);
    let of_bob = pair.lab_command(&["submit", "bob", "ops", "sleep 900", "AM container is launched"]);
    assert!(pair.lab_command(&["submit", "alice", "ops", "true", ""]).contains("does not have permission"));
    let closed = pair.fit(&["--queue", "ops"]).json();
    assert_eq!([&closed["limits"][0]["id"], &closed["fixes"][0]["args"][1]], ["queue.acl-denied", "etl"]);
    assert_eq!(closed["fixes"].as_array().unwrap().len(), 1);

    pair.every_command_answers("rm1", [&failed, &of_bob]);
    pair.the_redirect_of_a_standby_is_followed_with_one_token_for_each_host();
    std::thread::sleep(expiry.saturating_duration_since(Instant::now()));
    pair.each_error_is_explained(&expired);

    let mut watch = pair.on_edge(yarn_capacity(["--watch", "2s", "-o", "json"]));
    let mut watch = KillOnDrop(watch.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut frames = BufReader::new(watch.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(frames.next().unwrap().contains("rm1.lab.test"));
    let gate = tempfile::NamedTempFile::new().unwrap();
    // YARN's launch script would expand the counter once, so the loop is in a file of its own.
    let script = tempfile::NamedTempFile::new().unwrap();
    let lines = format!("n=0; while [ -e {} ]; do echo $((++n)); sleep 0.1; done; echo end", gate.path().display());
    std::fs::write(&script, lines).unwrap();
    let count = format!("bash {}", script.path().display());
    let counting = pair.lab_command(&["submit", "alice", "etl", &count, "AM container is launched"]);
    let follower = Follower::start(pair.on_edge(yarn_tail([&counting, "-f", "-n", "all", "--file", "stdout"])));
    follower.wait_for(|stdout, _| stdout.contains("3\n"));
    pair.fail_over_between_two_requests(&failed);
    drop(gate);
    let followed = follower.finish();
    let numbers: String = (1..followed.stdout.lines().count()).map(|number| format!("{number}\n")).collect();
    assert_eq!(followed.stdout, numbers + "end\n", "{}", followed.stderr);
    assert!(followed.stderr.contains("has ended: FAILED"), "{}", followed.stderr);
    assert!(frames.any(|frame| frame.contains("rm2.lab.test")));
    drop(frames);
    assert!(watch.0.wait().unwrap().success());

    pair.lab_command(&["signal", "rm1", "SIGSTOP"]);
    pair.every_command_answers("rm2", [&failed, &of_bob]);
    pair.lab_command(&["signal", "rm1", "SIGKILL"]);
    assert_eq!(pair.fit(&[]).json()["verdict"], "fits");
    pair.lab.finish(String::new);
}

#[test]
fn knox_and_a_router() {
    let mut lab = start("fronts");
    let cluster = lab.read().unwrap();
    let rm = text(&cluster["rm"]);
    let knox = text(&cluster["knox"]);
    let job = ["--mem", "1g", "--queue", "root.default", "--user", "carol"];
    let direct = [yarn_fit(job).args(["--rm", rm]).json(), yarn_why(["--all", "--rm", rm]).json()];
    for service in ["", "/resourcemanager/v1/cluster/info", "/yarn/cluster/apps"] {
        let through_knox = |mut command: Command, password: &str| {
            command.args(["--rm", &format!("{knox}{service}"), "--cacert", text(&cluster["ca"])]);
            command
                .env_remove("HADOOP_USER_NAME")
                .env("YARN_GATEWAY_USER", "bob")
                .env("YARN_GATEWAY_PASSWORD", password);
            command
        };
        let password = text(&cluster["password"]);
        let fit = through_knox(yarn_fit(job), password).json();
        assert_eq!(fit["max_containers"], direct[0]["max_containers"], "{service}");
        assert_eq!(fit["assumptions"].to_string().contains(r#""configuration""#), !service.starts_with("/yarn"));
        // Without --all these are the applications of the login.
        let why = through_knox(yarn_why(["-v"]), password).json();
        assert_eq!(why["applications"][0]["blockers"][0]["id"], direct[1]["applications"][0]["blockers"][0]["id"]);
        assert!(why["applications"][0]["blockers"][0].is_object());
        assert_eq!(through_knox(yarn_capacity(["--nodes"]), password).json()["nodes"].as_array().unwrap().len(), 3);
        assert_error(&mut through_knox(yarn_fit(job), "wrong"), &["did not accept the credentials"]);
    }
    assert_error(
        yarn_fit(job).args(["--rm", text(&cluster["router"])]),
        &["federation Router", &format!("--rm {rm} for sc1")],
    );
    lab.finish(String::new);
}

#[test]
fn knox_in_front_of_real_nodes() {
    let mut lab = start("knox");
    let cluster = lab.read().unwrap();
    let app = text(&cluster["app"]);
    for service in ["/yarn", "/resourcemanager"] {
        let through_knox = |mut command: Command| {
            let url = format!("{}{service}", text(&cluster["knox"]));
            command.args([app, "--rm", &url, "--cacert", text(&cluster["ca"])]);
            command.env("YARN_GATEWAY_USER", "alice").env("YARN_GATEWAY_PASSWORD", text(&cluster["password"])).json()
        };
        // Only the NodeManager has the traceback.
        let exit = through_knox(yarn_exit(["-v"]));
        assert!(exit["results"][0]["evidence"].to_string().contains("no_such_module"), "{service}: {exit:#}");
        let attempts = through_knox(yarn_attempts(["--containers"]));
        let rows = attempts["applications"][0]["attempts"].as_array().unwrap();
        assert_eq!(rows.iter().map(|row| &row["node"]).collect::<Vec<_>>(), [&cluster["node"]; 3], "{service}");
        assert!(text(&rows[0]["containers"][0]["logs"]).starts_with("http://"), "{service}: {attempts:#}");
        assert_eq!(attempts["pattern"], Value::Null, "{service}");
    }
    lab.finish(String::new);
}

#[test]
fn an_old_router() {
    let mut lab = start("old-router");
    let cluster = lab.read().unwrap();
    assert_error(&mut yarn_capacity(["--rm", text(&cluster["router"])]), &["is a federation Router"]);
    lab.finish(String::new);
}

#[test]
fn single_sign_on_with_a_self_signed_certificate() {
    let mut lab = start("sign-on");
    let cluster = lab.read().expect("this lab needs krb5-kdc, krb5-admin-server, krb5-user and libnss-wrapper");
    let fit = |flags: &[&str]| {
        let mut command = yarn_fit(JOB.iter().chain(flags));
        command.envs(cluster["env"].as_object().unwrap().iter().map(|(name, value)| (name, text(value))));
        // The user has a token for some gateway, too.
        command.env_remove("HADOOP_USER_NAME").env("YARN_GATEWAY_TOKEN", "for-the-gateway");
        command
    };
    for flags in [["--conf", text(&cluster["conf"])], ["--rm", text(&cluster["rm"])]] {
        assert_eq!(fit(&flags).args(["--cacert", text(&cluster["ca"])]).json()["user"], "alice");
        assert_error(&mut fit(&flags), &["--cacert"]);
    }
    assert!(!std::fs::read_to_string(text(&cluster["log"])).unwrap().contains("for-the-gateway"));
    lab.finish(String::new);
}

#[test]
fn predicted_acl_rejections_match_the_scheduler() {
    let mut lab = start("acls");
    let mut seen = [0, 0];
    while let Some(trial) = lab.read() {
        for real in trial["outcomes"].as_array().unwrap() {
            let job = ["--mem", "1g", "--user", text(&real["user"]), "--queue", text(&real["queue"])];
            let is_refused = real["state"] == "REFUSED";
            let with_file = yarn_fit(job).args(["--conf", text(&trial["conf"])]).json();
            assert_eq!(with_file["limits"][0]["id"] == "queue.acl-denied", is_refused, "{}: {real}", trial["name"]);
            let without_file = yarn_fit(job).args(["--rm", text(&trial["rm"])]).json();
            let needs_file = without_file["assumptions"].to_string().contains("--conf");
            let agrees = (without_file["limits"][0]["id"] == "queue.acl-denied") == is_refused;
            let shows_acls = text(&trial["name"]).contains("capacity") && text(&trial["name"]) >= "3.3";
            assert!(agrees || (is_refused && needs_file && !shows_acls), "{}: {real}: {without_file:#}", trial["name"]);
            seen[usize::from(is_refused)] += 1;
        }
        lab.reply(&Value::Null);
    }
    assert!(seen.iter().all(|&count| count > 0));
    lab.finish(|| format!("ACLs: {} submissions admitted and {} refused, as predicted", seen[0], seen[1]));
}
