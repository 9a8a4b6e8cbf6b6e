//! Causes in authentication: Kerberos tickets and tokens.

use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "auth.kerberos",
        headline: "it had no valid Kerberos credentials",
        meaning: "There was no Kerberos ticket, or it had expired. Containers cannot use your ticket cache. They have only the tokens and the keytab that were submitted with the job.",
        fault_domain: FaultDomain::External,
        user_can: "Run kinit before you submit the job. If the job logs in by itself or runs for a long time, give it a keytab.",
        patterns: &[
            root("No valid credentials provided"),
            root("Failed to find any Kerberos tgt"),
            root("GSS initiate failed"),
            root("Client cannot authenticate via"),
            root("KerberosAuthException"),
            root("SIMPLE authentication is not enabled"),
            root("Login failure for"),
            root("Unable to obtain password from user"),
            root("Unable to obtain Principal Name"),
            root("KrbException"),
            root("not found in Kerberos database"),
            root("Delegation Token can be issued only with kerberos"),
            root("does not have Kerberos credentials"),
            root("No Kerberos credentials available"),
        ],
        specific_advice: use_keytab,
        examples: &[
            "javax.security.sasl.SaslException: GSS initiate failed",
            "org.apache.hadoop.security.AccessControlException: Client cannot authenticate via:[TOKEN, KERBEROS]",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "auth.delegation-token",
        headline: "a delegation token had expired or was cancelled",
        meaning: "Inside containers, delegation tokens replace your Kerberos ticket. By default they are valid for at most seven days, and they are cancelled when the job that submitted them ends.",
        retry: Retry::Maybe,
        fault_domain: FaultDomain::External,
        user_can: "Submit the job again. Give a long-running job a keytab. If a job starts other jobs, set mapreduce.job.complete.cancel.delegation.tokens to false.",
        patterns: &[
            root("can't be found in cache"),
            root("DELEGATION_TOKEN…is expired"),
            root("token (token for…is expired"),
            root("token (…) is expired"),
            root("InvalidToken…has expired"),
            root("Failed to renew token"),
            root("tried to renew an expired token"),
            root("Renewal request for unknown token"),
            root("Token has expired"),
            symptom("SecretManager$InvalidToken").unless(&[
                "AMRMToken",
                "NMToken",
                "appattempt_",
                "StandbyException",
                "lock token",
            ]),
        ],
        refines: &["auth.kerberos"],
        specific_advice: use_keytab,
        examples: &[
            "org.apache.hadoop.security.token.SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 7 for alice) can't be found in cache",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "auth.container-token-expired",
        headline: "the NodeManager rejected the container's token as expired",
        meaning: "A container token is valid for ten minutes by the ResourceManager's clock. If a node's clock is more than ten minutes ahead, that node rejects every container.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::Node,
        user_can: "Run the job again, and report the node's name to an admin.",
        admin_can: "Synchronise the clocks of that node and the ResourceManager.",
        patterns: &[
            fatal("This token is expired. current time is"),
            fatal("System times on machines may be out of sync"),
        ],
        specific_advice: token_age,
        examples: &[
            "Unauthorized request to start container. \nThis token is expired. current time is 1798204000000 found 1798200600000",
        ],
        ..Cause::DEFAULTS
    },
];

fn use_keytab(context: &FailureContext) -> Option<Advice> {
    match context.framework {
        Framework::Spark => Some(Advice::new("Pass --principal and --keytab to spark-submit.")),
        Framework::Flink => {
            Some(Advice::new("Set security.kerberos.login.keytab and security.kerberos.login.principal."))
        }
        _ => None,
    }
}

fn token_age(context: &FailureContext) -> Option<Advice> {
    let node_time_ms = context.number_after("current time is ")?;
    let expiry_time_ms = context.number_after(" found ")?;
    let seconds = node_time_ms.checked_sub(expiry_time_ms)? / 1000;
    let text = format!("By the node's clock, the token had expired {seconds} seconds earlier.");
    Some(Advice::new(text).with_number("expired_seconds", seconds))
}
