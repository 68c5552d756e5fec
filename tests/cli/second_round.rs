//! One fault is told once, however many times and forms a ticket has it, and nothing is asked for twice.

use serde_json::Value;

use crate::support::{Folder, causes, diagnose, first, json, stdout};

const CRASH: &str = "$ kubectl get pods\nNAME READY STATUS RESTARTS AGE\nweb-0 0/1 CrashLoopBackOff 7 20m\n";

#[test]
fn a_row_and_an_event_of_one_pod_are_one_incident() {
    let report = diagnose(
        "Events:\n  Type Reason Age From Message\n  \
         Normal Scheduled 9m default-scheduler Successfully assigned lab/sim-4 to wk-3\n  \
         Warning OutOfmemory 9m kubelet Node didn't have enough resource: memory, requested: 900, used: 7400, capacity: 8000\n\n\
         $ kubectl get pod sim-4\nNAME READY STATUS RESTARTS AGE\nsim-4 0/1 OutOfmemory 0 10m\n",
    );
    assert_eq!(causes(&report), ["node.rejected-pod"]);
}

#[test]
fn what_the_reply_holds_is_not_asked_for_again() {
    let asks_for_logs = |report: &Value| report.to_string().contains("kubectl logs");
    assert!(asks_for_logs(&diagnose(CRASH)));
    let answered = diagnose(&format!("{CRASH}$ kubectl logs web-0 --previous\nFATAL the price list has no currency\n"));
    assert_eq!(causes(&answered), ["container.app-error"]);
    assert!(!answered["incidents"][0]["ask_for"].to_string().contains("kubectl logs"), "{answered}");
}

#[test]
fn a_request_that_an_old_cluster_cannot_answer_is_no_second_cause() {
    let failed = "$ kubectl get lease -A\nerror: the server doesn't have a resource type \"lease\"\n";
    let event = "LAST SEEN TYPE REASON OBJECT MESSAGE\n1m Warning FailedScheduling pod/web-0 0/2 nodes are available: 2 Insufficient cpu.\n";
    assert_eq!(causes(&diagnose(&format!("{event}{failed}"))), ["scheduling.insufficient-cpu"]);
    assert_eq!(causes(&diagnose(failed)), ["manifest.unknown-kind"]);
}

#[test]
fn a_verdict_in_someones_sentence_is_cited_without_it() {
    let verdict = "0/4 nodes are available: 1 Insufficient cpu, 3 Insufficient pods.";
    let incident =
        first(&format!("I looked again, and the router has this event: \"{verdict}\" So I moved the ticket.\n"));
    assert_eq!(incident["evidence"][0]["text"], verdict);
}

#[test]
fn explain_gives_the_reason_for_what_is_left_out() {
    let ticket = "$ kubectl get pods\nNAME READY STATUS RESTARTS AGE\nweb-0 1/1 Running 0 20m\n$ kubectl get events\n\
                  LAST SEEN TYPE REASON OBJECT MESSAGE\n19m Warning FailedScheduling pod/web-0 0/2 nodes are available: 2 Insufficient cpu.\n";
    let folder = Folder::new().with("ticket.txt", ticket);
    let decision = &json(&mut folder.run(&["analyze", "ticket.txt", "--explain", "--format", "json"]))["decisions"][0];
    assert_eq!((&decision["cause"], &decision["ruling"]), (&"scheduling.insufficient-cpu".into(), &"recovered".into()));
    let reason = decision["reason"].as_str().unwrap();
    assert!(stdout(&mut folder.run(&["analyze", "ticket.txt", "--explain"])).contains(reason));
    assert!(!stdout(&mut folder.run(&["analyze", "ticket.txt"])).contains(reason));
}

#[test]
fn a_command_for_a_node_says_so_until_it_is_answered() {
    let silent = "$ kubectl describe node wk-7\nName: wk-7\nRoles: <none>\nConditions:\n  \
                  Type   Status   Reason             Message\n  \
                  Ready  Unknown  NodeStatusUnknown  Kubelet stopped posting node status.\n";
    let asked = |ticket: &str| first(ticket)["ask_for"].to_string();
    assert!(asked(silent).contains("systemctl status kubelet # on wk-7"), "{}", asked(silent));
    let reply = "$ systemctl status kubelet\n● kubelet.service - kubelet\n     Active: active (running)\n";
    assert!(!asked(&format!("{silent}{reply}")).contains("systemctl status"));
}
