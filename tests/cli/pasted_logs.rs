//! When a line of a pasted log counts: by its rate, and by what the log says next.

use serde_json::{Value, json};

use crate::support::{diagnose, first};

const TIMEOUT: &str = "[ERROR] plugin/errors: 2 pay.example. A: read udp 10.0.3.7:40112->192.0.2.9:53: i/o timeout";
const QUERY: &str = "[INFO] 10.0.3.9:41003 - 77 \"A IN cart.shop.svc. udp 40 false 512\"";
const COMMAND: &str = "$ kubectl -n kube-system logs coredns-5d78c9869d-w4hxq\n";

/// A line every ten seconds, of which one in `period` is a time-out, and so is the last.
fn timed_log(lines: usize, period: usize) -> String {
    let line = |number: usize| {
        let said = if (lines - 1 - number).is_multiple_of(period) { TIMEOUT } else { QUERY };
        format!("2025-04-02T{:02}:{:02}:{}0Z {said}\n", number / 360, number / 6 % 60, number % 6)
    };
    COMMAND.to_owned() + &(0..lines).map(line).collect::<String>()
}

#[test]
fn a_rate_is_the_same_however_long_the_log() {
    for lines in [400, 4000] {
        let incident = first(&timed_log(lines, 2));
        assert_eq!(incident["cause"], "network.dns-failure", "{lines}");
        assert!(incident["notes"].to_string().contains("31 such lines in the log's last 10 minutes"), "{incident}");
        assert_eq!(first(&timed_log(lines, 30)), Value::Null, "{lines}");
    }
}

#[test]
fn a_log_without_times_is_judged_by_its_count() {
    for lines in [400, 4000] {
        let incident = first(&format!("{COMMAND}{}", format!("{TIMEOUT}\n").repeat(lines)));
        assert_eq!((&incident["cause"], &incident["confidence"]), (&"network.dns-failure".into(), &"likely".into()));
        assert_eq!(first(&format!("{COMMAND}{}{TIMEOUT}\n", format!("{QUERY}\n").repeat(lines))), Value::Null);
    }
}

#[test]
fn one_routine_line_does_not_take_the_blame_for_another_pod() {
    let paste = format!(
        "{COMMAND}[INFO] plugin/ready: Still waiting on: \"kubernetes\"\n$ kubectl -n shop logs cart-0\n\
         2025-04-02T10:00:00Z FATAL: dial tcp 10.96.7.7:5432: connect: connection refused\n"
    );
    assert_eq!(first(&paste)["cause"], "container.dependency-unreachable");
}

#[test]
fn an_error_of_the_entrypoint_is_weighed_by_the_log_below_it() {
    let chown = "chown: changing ownership of '/data': Operation not permitted\n";
    let then = |said: &str| first(&format!("{chown}2025-04-02T10:00:00Z INFO {said}\n"));
    assert_eq!(then("ready to accept connections")["status"], "recovered");
    assert_eq!(then("listening on :6379")["status"], "recovered");
    assert_eq!(then("loading the settings")["status"], "unknown");
}

#[test]
fn a_sandbox_image_that_cannot_be_pulled_is_why_nothing_else_starts() {
    let with = |pull: &str| {
        let lines = [
            &format!("{pull} \"reg.example/pause:3.9\": dial tcp 192.0.2.4:443: i/o timeout"),
            "Unable to register node: Post \"https://10.0.0.5:6443/api/v1/nodes\": dial tcp 10.0.0.5:6443: connect: connection refused",
            "Network plugin returns error: cni plugin not initialized",
        ];
        diagnose(&lines.map(|line| format!("Apr 02 10:00:01 cp-1 kubelet[900]: {line}\n")).concat())["incidents"]
            .clone()
    };
    let incidents = with("failed to get sandbox image");
    assert_eq!((&incidents[0]["cause"], &incidents[1]), (&"image.registry-unreachable".into(), &Value::Null));
    assert_eq!(with("Failed to pull image")[0]["cause"], "control-plane.apiserver-unreachable");
}

#[test]
fn the_operators_in_an_installers_log_are_one_incident() {
    let line = |name: &str| format!("ERROR Cluster operator {name} Available is False with NotUp: it has no pods\n");
    let incidents = diagnose(&["console", "ingress", "monitoring"].map(line).concat())["incidents"].clone();
    assert_eq!((&incidents[0]["object"]["name"], &incidents[1]), (&"ingress".into(), &Value::Null));
}

#[test]
fn the_error_of_one_request_is_not_why_a_pod_crashes() {
    let paste = r#"$ kubectl get pods
NAME    READY   STATUS             RESTARTS   AGE
gw-0    1/2     CrashLoopBackOff   12         49m
$ kubectl logs gw-0
2025/04/12 10:02:11 [error] 29#29: *41 open() "/srv/icon.png" failed (2: No such file or directory), client: 10.0.3.1, server: localhost, request: "GET /icon.png HTTP/1.1"
"#;
    let report = diagnose(paste);
    assert_eq!(
        (report["incidents"].as_array().unwrap().len(), report["unexplained"].as_array().unwrap().len()),
        (0, 1)
    );
}

#[test]
fn a_json_record_ends_with_its_line() {
    let report = diagnose(
        "{\"level\":\"warn\",\"ts\":\"2026-03-04T08:15:02.110Z\",\"logger\":\"client\",\"msg\":\"retrying of unary invoker failed\"}\n\
         https://10.3.0.7:2379 is unhealthy: failed to commit proposal: context deadline exceeded\n",
    );
    assert_eq!(report["incidents"][0]["evidence"][0]["line"], 2);
}

#[test]
fn routine_errors_are_no_harm() {
    let journal = "Mar 04 09:10:11 rack-7 kubelet[911]: E0304 09:10:11.120044 911 prober_manager.go:215] \
                   \"Liveness probe already exists for container\" pod=\"shop/cart-0\" containerName=\"cart\"\n";
    let event = "Warning  FailedToUpdateEndpoint  9s  endpoint-controller  Failed to update endpoint shop/cart: \
                 Operation cannot be fulfilled on endpoints \"cart\": the object has been modified; please apply \
                 your changes to the latest version and try again\n";
    for paste in [journal, event] {
        let report = diagnose(paste);
        assert_eq!((&report["unexplained"], &report["unmatched"]), (&json!([]), &json!([])), "{paste}");
    }
    let unknown = diagnose(&journal.replace("Liveness probe already exists", "Cannot weigh the anchor"));
    assert!(unknown["unexplained"][0]["summary"].as_str().unwrap().contains("anchor"), "{unknown}");
    assert_eq!(unknown["unexplained"][0]["candidates"], json!([]));
}

#[test]
fn entries_of_a_journal_on_one_line_are_told_apart() {
    let entry = |second: u8, words: &str| {
        format!("Mar 04 09:10:{second} rack-7 kubelet[911]: E0304 09:10:{second}.120044 911 sync.go:21] \"{words}\"")
    };
    let report = diagnose(&format!("It logs:\n\n{} {}\n", entry(11, "Cannot hoist"), entry(17, "Cannot moor")));
    assert_eq!(report["coverage"]["understood"]["log lines"], 2);
    assert_eq!(report["unexplained"][0]["evidence"][0]["text"], entry(17, "Cannot moor"));
}

#[test]
fn a_sentence_that_was_wrapped_by_hand_is_quoted_from_its_start() {
    let log = "$ kubectl logs ranker-0 --previous\n\
               RuntimeError: the scorer could not be placed on the device that was given to this worker\n  \
               process, as it tells us: CUDA error: out of memory\n";
    let incident = first(log);
    assert_eq!(incident["cause"], "container.heap-exhausted");
    assert!(incident["summary"].as_str().unwrap().contains("RuntimeError: the scorer"), "{incident}");
}

#[test]
fn a_panic_under_no_command_is_told_by_its_own_words() {
    let incident = first(
        "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.load()\n\t/app/load.go:12 +0x2c\n",
    );
    assert!(incident["summary"].as_str().unwrap().contains("entry in nil map"), "{incident}");
}
