//! Tickets and tokens.

use super::words::*;

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "auth.kerberos",
        headline: "it had no valid Kerberos credentials",
        meaning: "There was no ticket, or it had expired. Containers never see your ticket cache: they have only the tokens and the keytab that were submitted with the job.",
        seat: Seat::Elsewhere,
        user_can: "Run kinit before submitting. Give a job that logs in by itself, or runs for long, a keytab.",
        signs: &[
            root("No valid credentials provided"), root("Failed to find any Kerberos tgt"), root("GSS initiate failed"), root("Client cannot authenticate via"), root("KerberosAuthException"),
            root("SIMPLE authentication is not enabled"), root("Login failure for"), root("Unable to obtain password from user"), root("Unable to obtain Principal Name"), root("KrbException"),
            root("not found in Kerberos database"), root("Delegation Token can be issued only with kerberos"), root("does not have Kerberos credentials"), root("No Kerberos credentials available"),
        ],
        tailor: with_keytab,
        examples: &["javax.security.sasl.SaslException: GSS initiate failed", "org.apache.hadoop.security.AccessControlException: Client cannot authenticate via:[TOKEN, KERBEROS]"],
        ..USUAL
    },
    Cause {
        id: "auth.delegation-token",
        headline: "a delegation token had expired or was cancelled",
        meaning: "Tokens stand in for your ticket inside containers. They last seven days at most by default, and are cancelled when the job that brought them ends.",
        retry: Retry::Maybe,
        seat: Seat::Elsewhere,
        user_can: "Submit again. Give a long job a keytab, and set mapreduce.job.complete.cancel.delegation.tokens to false for a job that starts others.",
        signs: &[
            root("can't be found in cache"), root("DELEGATION_TOKEN…is expired"), root("token (token for…is expired"), root("token (…) is expired"), root("InvalidToken…has expired"),
            root("Failed to renew token"), root("tried to renew an expired token"), root("Renewal request for unknown token"), root("Token has expired"),
            symptom("SecretManager$InvalidToken").unless(&["AMRMToken", "NMToken", "appattempt_", "StandbyException", "lock token"]),
        ],
        narrows: &["auth.kerberos"],
        tailor: with_keytab,
        examples: &["org.apache.hadoop.security.token.SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 7 for alice) can't be found in cache"],
        ..USUAL
    },
    Cause {
        id: "auth.container-token-expired",
        headline: "the node took the container's token for expired",
        meaning: "The token is good for ten minutes by the ResourceManager's clock. A node whose clock is ahead by more refuses every container.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        seat: Seat::Node,
        user_can: "Run it again, and give an admin the node's name.",
        admin_can: "Bring the clocks of that node and the ResourceManager into step.",
        signs: &[grave("This token is expired. current time is"), grave("System times on machines may be out of sync")],
        tailor: |scene| {
            let time = |words| scene.name_after(words)?.parse::<i64>().ok();
            let late = time("current time is ")?.checked_sub(time(" found ")?)? / 1000;
            Tip::with(format!("By the node's clock the token had been expired for {late} seconds."), vec![("expired_seconds", late)])
        },
        examples: &["Unauthorized request to start container. \nThis token is expired. current time is 1798204000000 found 1798200600000"],
        ..USUAL
    },
];

fn with_keytab(scene: &Scene) -> Option<Tip> {
    Tip::text(match scene.framework {
        Framework::Spark => "Pass --principal and --keytab to spark-submit.".into(),
        Framework::Flink => "Set security.kerberos.login.keytab and security.kerberos.login.principal.".into(),
        _ => return None,
    })
}
