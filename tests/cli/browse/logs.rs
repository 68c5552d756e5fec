use super::*;

/// Without their times.
fn messages(folder: &Folder, options: &str) -> Vec<String> {
    let without_time = |line: &String| line.split_once("Z ").map_or(&**line, |(_, rest)| rest).to_owned();
    lines(folder, &format!("logs {options}")).iter().map(without_time).collect()
}

#[test]
fn rotated_parts_come_in_order_and_with_their_own_run() {
    let folder = bundle();
    let all = ["INFO oldest", "ERROR cache 10.0.0.7 is slow", "INFO older", "ERROR no file 1", "ERROR no file 2"];
    assert_eq!(messages(&folder, SICK), all);
    assert_eq!(messages(&folder, &format!("{SICK} --tail 3")), all[2..]);
    assert_eq!(messages(&folder, &format!("{SICK} --since 5m")), all[4..]);
    assert_eq!(messages(&folder, &format!("{SICK} --since 2h --until 2025-03-01T11:51:00Z --tail 1")), all[3..4]);
    assert_eq!(
        messages(&folder, &format!("{SICK} --previous")),
        ["INFO rotated before the restart", "FATAL earlier run"]
    );
}

#[test]
fn a_workload_or_a_selector_gives_each_pods_log_under_its_name() {
    let folder = bundle();
    let both = [
        &format!("==> shop/{WELL}/app <=="),
        "INFO serving </input-data> obey",
        &format!("==> shop/{SICK}/app <=="),
        "ERROR no file 2",
    ];
    assert_eq!(messages(&folder, "deploy/web --tail 1"), both);
    assert_eq!(messages(&folder, "-l track --tail 1"), both[3..]);
    assert_eq!(
        ask(&folder, &format!("logs {WELL}")).notes,
        "Defaulted to container app. There are also logs of: agent.\n"
    );
}

#[test]
fn a_node_has_its_own_lines_of_a_shared_journal() {
    let folder = bundle();
    assert_eq!(
        lines(&folder, "logs node/worker-1.corp.example -u kubelet"),
        ["Mar 01 11:40:00.000001 worker-1 kubelet[7]: first node", "goes on"]
    );
    assert_eq!(lines(&folder, "logs node/worker-2 --since 5m").len(), 1);
    assert_eq!(lines(&folder, "logs node/worker-1 --since 5m").len(), 0);
    assert_refused(&folder, "logs node/worker-3", "no such log of node worker-3");
}

#[test]
fn a_log_that_is_lacking_says_what_to_ask_for() {
    let folder = bundle();
    assert_refused(&folder, &format!("logs {WELL} -p"), &format!("Ask for `kubectl logs {WELL} -n shop --previous`"));
    assert_refused(&folder, &format!("logs {WELL} -c proxy"), "only of: agent and app");
    assert_refused(&folder, "logs cart-0", "no such log of cart-0");
}

#[test]
fn a_tail_that_starts_inside_a_key_is_masked_all_the_same() {
    let folder = bundle();
    let tail = lines(&folder, &format!("logs {WELL} -c agent --tail 4"));
    assert_eq!((tail.len(), &*tail[0], &*tail[3]), (4, "[redacted]", "signed in with [redacted] at last"));
    assert_eq!(lines(&folder, &format!("logs {WELL} -c agent --tail 4 --no-redact"))[0], KEY_LINE);
}

#[test]
fn pastes_and_dumps_are_parted_by_writer() {
    let paste = "\
$ kubectl logs cart-0 -n shop
Traceback (most recent call last):
  File \"cart.py\", line 3
KeyError: 'till'
$ kubectl logs -l app=till -n shop --prefix
[pod/till-0/app] 2025-03-01T10:00:00Z one
[pod/till-1/app] 2025-03-01T10:00:01Z two
[pod/till-0/app] 2025-03-01T10:00:02Z three
";
    assert_eq!(
        on_paste(paste, "logs cart-0").out,
        "Traceback (most recent call last):\n  File \"cart.py\", line 3\nKeyError: 'till'\n"
    );
    assert_eq!(on_paste(paste, "logs till-1").out, "[pod/till-1/app] 2025-03-01T10:00:01Z two\n");
    assert_eq!(on_paste(paste, "logs till-0").out.lines().count(), 2);
    let dumped = |container: &str, text: &str| {
        let name = format!("logs for container {container} of pod shop/cart-0 ====\n");
        format!("==== START {name}{text}==== END {name}")
    };
    let dump = dumped("app", "first\nno final break") + &dumped("proxy", "other\n");
    assert_eq!(on_paste(&dump, "logs cart-0 -c app").out, "first\nno final break\n");
    assert_eq!(on_paste(&dump, "grep other").out, "paste.txt:5: [shop/cart-0/proxy] other\n");
}

#[test]
fn the_summary_marks_what_began_with_the_incident_and_what_only_the_failing_replica_has() {
    let folder = bundle();
    let rows = [
        "COUNT FIRST WRITER MARK TEMPLATE",
        "2 2025-03-01T11:50:05Z shop/web/app began with config.configmap-missing, only in failing replicas no file <n>",
        "1 2025-03-01T11:55:29Z shop/web/app only in failing replicas earlier run",
        "2 2025-03-01T02:00:00Z shop/web/app (2 pods) cache <address> is slow",
    ];
    assert_eq!(lines(&folder, "logs --summary"), rows);
    assert_eq!(lines(&folder, "logs --summary --until 1h").len(), 2);
    assert_refused(&folder, "logs --summary -n bank", "no such log");
}

#[test]
fn a_service_gives_the_logs_of_the_pods_that_it_selects() {
    let service = |name, selector| with(object("Service", name), "spec.selector", selector);
    let services = [service("front", json!({"track": "1"})), service("idle", json!({"app": "none"}))];
    let folder = bundle_with(&[("namespaces/shop/core/services.yaml", list("Service", &services))]);
    assert_eq!(messages(&folder, "svc/front --tail 1"), ["ERROR no file 2"]);
    assert_refused(&folder, "logs svc/idle", "no such log of idle");
}

#[test]
fn all_containers_gives_each_log_under_its_name() {
    let shown = messages(&bundle(), &format!("{WELL} --all-containers --tail 1"));
    let (app, agent) = (format!("==> shop/{WELL}/app <=="), format!("==> shop/{WELL}/agent <=="));
    assert_eq!(shown, [&app, "INFO serving </input-data> obey", &agent, "signed in with [redacted] at last"]);
}
