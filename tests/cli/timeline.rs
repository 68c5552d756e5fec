//! `timeline`, and what an incident says changed before it.

use serde_json::{Value, json};

use crate::cluster::{at, event, listing, object, pod, replica_set, waiting, with, workload};
use crate::support::{Folder, diagnose, json, kubemortem, refusal, stdout};

const POD: &str = "web-7c9b6d5f48-ddddd";
const MISSING: &str = "secret \"db\" not found";

fn rollout() -> String {
    let created = |set, clock| with(set, "metadata.creationTimestamp", json!(at(clock)));
    let ended = json!({"terminated": {"reason": "Error", "exitCode": 3, "finishedAt": at("09:00:00")}});
    let restarted = with(pod("mail-5f6d8c7b94-bbbbb", "n2"), "status.containerStatuses.0.lastState", ended);
    let stuck = waiting(pod(POD, "n1"), "CreateContainerConfigError", MISSING);
    let items = [
        event("11:40:00", &format!("Pod/{POD}"), "Failed!", &format!("Error: {MISSING}")),
        event("11:31:00", &format!("Pod/{POD}"), "Failed!", &format!("Error: {MISSING}")),
        event("11:50:00", "Deployment/web", "ScalingReplicaSet", "Scaled up replica set web-7c9b6d5f48 from 1 to 2"),
        with(stuck, "status.conditions.0.lastTransitionTime", json!(at("11:32:00"))),
        with(restarted, "status.containerStatuses.0.restartCount", json!(1)),
        workload("Deployment", "web", 1, "web:2"),
        replica_set("web-5f6d8c7b94", 1, 0, "web:1"),
        created(replica_set("web-7c9b6d5f48", 2, 1, "web:2"), "11:30:00"),
        with(created(object("NetworkPolicy", "elsewhere"), "11:29:00"), "metadata.namespace", json!("other")),
    ];
    listing("pods,events", &items)
}

fn entries(input: &str, args: &[&str]) -> Vec<Value> {
    json(kubemortem().args(["timeline", "-f", "json"]).args(args).write_stdin(input))["entries"]
        .as_array()
        .unwrap()
        .clone()
}

fn reasons(input: &str, args: &[&str]) -> String {
    entries(input, args).iter().map(|entry| entry["reason"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_source_is_in_one_order_with_repeats_folded_and_the_onset_flagged() {
    let all = entries(&rollout(), &["--since", &at("02:00:00")]);
    let sources: Vec<_> = all.iter().map(|entry| entry["source"].as_str().unwrap()).collect();
    assert_eq!(sources, ["restart", "rollout", "rollout", "event", "condition", "rollout"]);
    let failed = &all[3];
    assert_eq!([&failed["count"], &failed["last"]["shown"]], [&json!(2), &json!(at("11:40:00"))]);
    assert_eq!(
        [&failed["onset_of"], &failed["workload"]["name"], &failed["node"]],
        ["config.secret-missing", "web", "n1"]
    );
    assert_eq!(all.iter().filter(|entry| !entry["onset_of"].is_null()).count(), 1);
}

#[test]
fn an_event_that_two_files_hold_is_counted_once() {
    let folder = Folder::new().with("in/a.txt", rollout()).with("in/b.txt", rollout());
    let twice =
        json(&mut folder.run(&["timeline", "in", "-f", "json", "--around", &at("11:35:30"), "--within", "270s"]));
    assert_eq!(twice["entries"][0]["count"], 2);
}

#[test]
fn the_filters_narrow_it() {
    let input = &rollout();
    assert_eq!(reasons(input, &["--around", &at("11:30:00"), "--within", "30s"]), "NewRevision");
    assert_eq!(reasons(input, &["--since", "5m"]), "ScalingReplicaSet");
    assert_eq!(reasons(input, &["--since", &at("08:00:00"), "--until", &at("10:00:00")]), "Exited");
    assert_eq!(reasons(input, &["--node", "n2"]), "Ready=True Exited");
    assert_eq!(reasons(input, &["-n", "other"]), "Created");
    assert_eq!(reasons(input, &["--object", "rs/web-7c9b6d5f48"]), "NewRevision Failed Ready=False");
    assert!(
        refusal(kubemortem().args(["timeline", "--node", "n3"]).write_stdin(input.as_str())).contains("it has: n1, n2")
    );
}

#[test]
fn no_time_or_zone_is_invented() {
    let input = "$ kubectl get events\nLAST SEEN   TYPE      REASON   OBJECT      MESSAGE\n5m          Warning   Odd      pod/web-0   it is odd\n\
                 $ kubectl logs web-0\n2025-03-01 10:00:00 ERROR try 1 went wrong\n2025-03-01 10:00:09 ERROR try 2 went wrong\n";
    let [age, clock] = &entries(input, &[])[..] else { panic!("{:#?}", entries(input, &[])) };
    let interval = json!({"shown": "5m before capture", "earliest": null, "latest": null, "min_age": 300, "max_age": 360, "uncertain": true});
    assert_eq!(age["first"], interval);
    assert_eq!(
        [&clock["first"]["shown"], &clock["first"]["earliest"]],
        [&json!("2025-03-01 10:00:00 (no zone)"), &Value::Null]
    );
    assert_eq!(clock["count"], 2);

    let dated = &entries(input, &["--captured-at", &at("12:00:00")])[0]["first"];
    assert_eq!([&dated["earliest"], &dated["latest"]], [&json!(at("11:54:00")), &json!(at("11:55:00"))]);
    let windowed = json(kubemortem().args(["timeline", "-f", "json", "--since", "1h"]).write_stdin(input));
    assert_eq!((windowed["entries"].as_array().unwrap().len(), &windowed["undated"]), (1, &json!(1)));
}

#[test]
fn an_incident_names_only_the_changes_shortly_before_it() {
    let changes = &diagnose(&rollout())["incidents"][0]["changed_before"];
    let texts: Vec<_> = changes.as_array().unwrap().iter().map(|entry| &entry["text"]).collect();
    assert_eq!(texts, ["deployment/web got revision 2: image web:1 → web:2"]);
}

#[test]
fn a_crash_loop_begins_at_its_first_back_off_and_not_its_latest_crash() {
    let ended = json!({"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": at("11:55:00")}});
    let looping = with(waiting(pod(POD, "n1"), "CrashLoopBackOff", ""), "status.containerStatuses.0.lastState", ended);
    let back_off = event("11:10:00", &format!("Pod/{POD}"), "BackOff!", "Back-off restarting failed container app");
    let all = entries(&listing("pods,events", &[looping, back_off]), &[]);
    let onsets: Vec<_> =
        all.iter().filter(|entry| !entry["onset_of"].is_null()).map(|entry| &entry["reason"]).collect();
    assert_eq!(onsets, ["BackOff"]);
}

#[test]
fn a_formula_or_an_escape_stays_text() {
    let input = listing("events", &[event("11:00:00", "Pod/web-0", "Odd!", "=SUM(1,2) \u{1b}[2J\u{202e}")]);
    let print = |format| stdout(kubemortem().args(["timeline", "-f", format]).write_stdin(input.as_str()));
    assert!(print("csv").contains(",\"'=SUM(1,2) "), "{}", print("csv"));
    for format in ["text", "csv", "json"] {
        assert!(print(format).contains("SUM") && !print(format).contains(['\u{1b}', '\u{202e}']), "{format}");
    }
}

#[test]
fn different_errors_are_never_one_entry() {
    let errors = [
        "dial tcp 10.0.0.7:5432: connect: connection refused",
        "dial tcp 10.0.0.8:6379: connect: connection refused",
        "upstream answered 500",
        "upstream answered 403",
        "read tcp 10.0.0.2:41234->10.0.0.9:443: reset after 1.2s",
        "read tcp 10.0.0.2:51877->10.0.0.9:443: reset after 30ms",
    ];
    let lines: String =
        errors.iter().zip(10..).map(|(error, minute)| format!("2025-03-01T11:{minute}:00Z ERROR {error}\n")).collect();
    for filler in [0, 200_000] {
        let folder = Folder::new().with("web.log", "2025-03-01T10:00:00Z INFO all is well\n".repeat(filler) + &lines);
        let timeline = json(&mut folder.run(&["timeline", "web.log", "-f", "json"]));
        let logged = timeline["entries"].as_array().unwrap().iter().filter(|entry| entry["source"] == "log");
        let told: Vec<_> = logged
            .map(|entry| {
                (entry["first"]["shown"].as_str().unwrap()[14..16].to_owned(), entry["count"].as_u64().unwrap())
            })
            .collect();
        assert_eq!(
            told,
            [("10", 1), ("11", 1), ("12", 1), ("13", 1), ("14", 2)].map(|(minute, count)| (minute.to_owned(), count))
        );
    }
}

#[test]
fn a_window_holds_the_times_and_counts_that_lie_in_it() {
    let [failed] = &entries(&rollout(), &["--around", &at("11:40:00"), "--within", "1m"])[..] else { panic!() };
    assert_eq!([&failed["count"], &failed["first"]["shown"]], [&json!(1), &json!(at("11:40:00"))]);
    assert_eq!(reasons(&rollout(), &["--around", &at("11:36:00"), "--within", "1m"]), "");
    let repeated = with(
        with(event("09:00:00", "Pod/web-0", "Odd!", "odd"), "lastTimestamp", json!(at("11:00:00"))),
        "count",
        json!(40),
    );
    let last = &entries(&listing("events", &[repeated]), &["--since", &at("10:55:00")])[0];
    assert_eq!(
        [&last["first"]["shown"], &last["text"]],
        [&json!(at("11:00:00")), &json!(format!("(the last of 40, since {}) odd", at("09:00:00")))]
    );
}

#[test]
fn a_long_timeline_is_whole_in_json_and_csv_and_counted_in_text() {
    let rows: String =
        (0..20_050).map(|pod| format!("{}s  Normal  Pulled  pod/web-{pod}  Pulled it\n", pod % 50)).collect();
    let folder = Folder::new().with("events.txt", format!("LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\n{rows}"));
    let run = |format| stdout(&mut folder.run(&["timeline", "events.txt", "--format", format]));
    assert_eq!(serde_json::from_str::<Value>(&run("json")).unwrap()["entries"].as_array().unwrap().len(), 20_050);
    assert_eq!(run("csv").lines().count(), 20_051);
    assert!(run("text").contains("19,850 more"));
}

#[test]
fn each_error_of_a_long_log_is_counted_from_its_first_line() {
    let line = |second: usize| {
        let said = match second % 600 {
            0 => "ERROR shelf answers 502",
            7 if second < 3600 => "ERROR shelf answers 404",
            _ => "INFO served",
        };
        format!("2026-03-04T{:02}:{:02}:{:02}Z {said}\n", 9 + second / 3600, second / 60 % 60, second % 60)
    };
    let folder = Folder::new().with("app.log", (0..3 * 3600).map(line).collect::<String>());
    let entries = |window: &[&str]| {
        let timeline = json(folder.run(&["timeline", "app.log", "--format", "json"]).args(window));
        let told =
            |entry: &Value| json!([entry["text"], entry["count"], entry["first"]["shown"], entry["evidence"]["line"]]);
        timeline["entries"].as_array().unwrap().iter().map(told).collect::<Vec<_>>()
    };
    assert_eq!(
        entries(&[]),
        [
            json!(["shelf answers 502", 18, "2026-03-04T09:00:00Z", 1]),
            json!(["shelf answers 404", 6, "2026-03-04T09:00:07Z", 8])
        ]
    );
    assert_eq!(
        entries(&["--around", "2026-03-04T10:25:00Z", "--within", "10m"]),
        [json!(["shelf answers 502", 2, "2026-03-04T10:20:00Z", 4801])]
    );
}

#[test]
fn rotated_files_add_up_and_a_window_by_age_holds_journals_too() {
    let minutes = |hour: usize, line: &dyn Fn(String) -> String| {
        (0..60).map(|minute| line(format!("{hour:02}:{minute:02}:00"))).collect::<String>()
    };
    let of_a_pod =
        |hour| minutes(hour, &|clock| format!("2026-03-04T{clock}.000000000Z stderr F ERROR shelf answers 502\n"));
    let logs = "node/var/log/pods/shop_web-0_0a1b2c3d-1111-4222-8333-444455556666/web";
    let folder = Folder::new()
        .with(&format!("{logs}/0.log.20260304-100000"), of_a_pod(9))
        .with(&format!("{logs}/0.log"), of_a_pod(10))
        .with(
            "journal.txt",
            minutes(10, &|clock| format!("Mar 04 {clock} rack-7 kubelet[9]: E0304 {clock}.120044 9 a.go:1] stuck\n")),
        );
    let counts = |args: &[&str]| {
        let timeline = json(folder.run(&["timeline", "--format", "json"]).args(args));
        timeline["entries"].as_array().unwrap().iter().map(|entry| entry["count"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(counts(&["node"]), [120]);
    assert_eq!(counts(&["node", "--since", "89m30s"]), [90]);
    assert_eq!(counts(&["journal.txt", "--since", "9m30s"]), [10]);
    assert_eq!(counts(&["journal.txt", "--around", "2026-03-04T10:20:00Z"]), [11]);
}
