//! Output that another tool has passed on: a CI job, grep, Ansible, k9s, a recording, or a selection of fields.

use serde_json::{Value, json};

use crate::support::{diagnose, kubemortem};

const MENDED: &str = r#"$ kubectl get pods
NAME                   READY   STATUS             RESTARTS   AGE
pay-5b8c7d6f94-k7j2w   1/1     Running            0          8d
pay-9d7f6c8b45-x4m8q   0/1     ImagePullBackOff   0          3m
$ kubectl describe pod pay-9d7f6c8b45-x4m8q | grep 'Failed to pull'
  Warning  Failed  88s (x4 over 3m)  kubelet  Failed to pull image "acme/pay:1.91": manifest for acme/pay:1.91 not found: manifest unknown
$ kubectl rollout undo deploy/pay
deployment.apps/pay rolled back
$ kubectl get pods
NAME                   READY   STATUS    RESTARTS   AGE
pay-5b8c7d6f94-k7j2w   1/1     Running   0          8d
"#;

fn parsed(text: &str) -> Value {
    crate::support::json(kubemortem().arg("parse").write_stdin(text))
}

fn objects(text: &str) -> Vec<Value> {
    parsed(text)["objects"].as_array().unwrap().iter().map(|each| each["object"].clone()).collect()
}

#[track_caller]
fn assert_mended(saved: &str) {
    let incident = &diagnose(saved)["incidents"][0];
    assert_eq!((&incident["cause"], &incident["status"]), (&json!("image.not-found"), &json!("recovered")), "{saved}");
    let cited = &incident["evidence"][0];
    let line = saved.lines().nth(cited["line"].as_u64().unwrap() as usize - 1).unwrap();
    let there: String = line.chars().skip(cited["column"].as_u64().unwrap() as usize - 1).collect();
    assert!(there.starts_with("Failed to pull image"), "{cited} in {saved}");
}

#[test]
fn trouble_that_was_mended_stays_so_behind_any_prefix() {
    let prefixes: [fn(usize) -> String; 9] = [
        |line| format!("{line}:"),
        |line| format!("{}{}", line + 95, if line % 4 == 1 { ':' } else { '-' }),
        |_| "./out/run-1.txt:".to_owned(),
        |line| format!("logs/deploy.log.1:{line}:"),
        |line| format!("[2026-03-04T09:15:{line:02}.123Z] "),
        |line| format!("09:15:{line:02}  "),
        |line| format!("deploy\tRun checks\t2026-03-04T09:15:{line:02}.1234567Z "),
        |line| format!("2026-03-04T09:15:{line:02}.123456Z 01O "),
        |_| "null_resource.check (local-exec): ".to_owned(),
    ];
    for prefix in prefixes {
        let lines: String =
            MENDED.lines().zip(1..).map(|(line, number)| format!("{}{line}\n", prefix(number))).collect();
        assert_mended(&lines);
        assert_mended(&format!("The job printed:\n```\n{lines}```\n"));
    }
}

#[test]
fn what_only_looks_like_a_prefix_stays() {
    let logs = [
        "[2026-03-04T09:15:01.120Z] listening on 3000\n[2026-03-04T09:15:07.480Z] closing\n",
        "1:M 04 Mar 2026 09:15:01.120 * Ready\n1:M 04 Mar 2026 09:15:02.120 # Stopping\n",
        "09:15:01 listening on 3000\n10:15:07 closing\n",
    ];
    for log in logs {
        let lines = &parsed(&format!("$ kubectl logs web-0\n{log}"))["log_lines"];
        let last = log.lines().last().unwrap();
        assert!(!lines[1]["time"].is_null() || lines[1]["message"] == last, "{lines}");
    }
}

#[test]
fn ansible_results_are_read_as_commands_and_their_output() {
    let lines: Vec<_> = MENDED.lines().collect();
    assert_mended(&format!("ok: [bastion] => {:#}\n", json!({"out.stdout_lines": lines})));
    assert_mended(&format!("fatal: [bastion]: FAILED! => {}\n\nPLAY RECAP\n", json!({"rc": 1, "stdout": MENDED})));
    let table = "NAME READY STATUS RESTARTS AGE\nweb-0 0/1 Error 3 5m";
    let result = json!({"cmd": ["kubectl", "get", "po", "-n", "shop"], "stdout": table, "stdout_lines": table.lines().collect::<Vec<_>>()});
    let result = format!("changed: [a] => {result}");
    for saved in [&result, &result[..result.len() - 2]] {
        let [pod] = &objects(saved)[..] else { panic!("{saved}") };
        assert_eq!(pod["metadata"]["namespace"], "shop");
    }
}

#[test]
fn a_recording_is_read_without_what_was_typed_and_erased() {
    let typed = MENDED.replace("$ kubectl", "\x1b]0;bob@h: ~\x07bob@h:~$ kubetc\x08\x1b[K\x08 \x08ctl");
    assert_mended(&format!("Script started on 2026-03-04 09:15:00+00:00\n{}", typed.replace('\n', "\r\n")));
}

#[test]
fn k9s_views_and_saved_tables_are_read() {
    let view = "┌───── Pods(shop)[1] ─────┐\n\
                │ NAME↑  PF READY STATUS    RESTARTS CPU MEM %CPU/R IP         NODE     AGE │\n\
                │ web-0  ●  0/1   OOMKilledΔ      14   0   0    n/a 10.244.0.9 worker-1 4m  │\n\
                └─────────────────────────┘\n";
    let saved =
        "NAMESPACE,NAME,PF,READY,STATUS,RESTARTS,IP,NODE,AGE\nshop,web-0,●,0/1,OOMKilled,14,10.244.0.9,worker-1,4m\n";
    for copy in [view, saved, &saved.replace(',', ";")] {
        let pod = &objects(copy)[0];
        let read = ["/metadata/namespace", "/printed/status", "/spec/nodeName"].map(|path| pod.pointer(path).cloned());
        assert_eq!(json!(read), json!(["shop", "OOMKilled", "worker-1"]), "{copy}");
    }
}

#[test]
fn selected_fields_join_the_object_that_the_command_names() {
    const STATE: &str = ".status.containerStatuses[0].lastState";
    let pastes = [
        format!("web-0 -o jsonpath='{{{STATE}.terminated.reason}}'\nOOMKilled%\n"),
        format!("web-0 -o jsonpath='{{{STATE}}}'\n{{\"terminated\":{{\"reason\":\"OOMKilled\"}}}}\n"),
        format!("web-0 -o json | jq '{STATE}.terminated'\n{{\n  \"reason\": \"OOMKilled\"\n}}\n"),
        format!("-o custom-columns=NAME:.metadata.name,WHY:{STATE}.terminated.reason\nNAME   WHY\nweb-0  OOMKilled\n"),
        format!(
            "-o jsonpath='{{range .items[*]}}{{.metadata.name}}{{\"\\t\"}}{{{STATE}.terminated.reason}}{{\"\\n\"}}{{end}}'\n\
             web-0\tOOMKilled\n"
        ),
        "web-0 -o yaml | grep -A2 lastState\n    lastState:\n      terminated:\n        reason: OOMKilled\n".to_owned(),
    ];
    for paste in pastes {
        let incident = &diagnose(&format!("$ kubectl get pod -n shop {paste}"))["incidents"][0];
        let read = ["/cause", "/object/namespace", "/object/name"].map(|path| incident.pointer(path).cloned());
        assert_eq!(json!(read), json!(["container.oom-killed", "shop", "web-0"]), "{paste}");
    }
}

#[test]
fn an_error_or_a_secret_is_no_selected_field() {
    let error =
        "$ kubectl get pod a -o jsonpath='{.status.phase}'\nError from server (NotFound): pods \"a\" not found\n";
    for paste in [error, "$ kubectl get secret a -o jsonpath='{.data.key}'\naHVudGVyMg==\n"] {
        assert_eq!(objects(paste), [Value::Null; 0]);
    }
}

#[test]
fn the_exports_of_log_services_give_each_pod_its_log_in_the_order_of_time() {
    const LINES: [(&str, &str, &str); 3] = [
        ("web-0", "2026-03-04T09:15:03Z", "ERROR could not write file \"a\": No space left on device"),
        ("db-0", "2026-03-04T09:15:02Z", "ready"),
        ("web-0", "2026-03-04T09:15:01Z", "starting"),
    ];
    let google = LINES.map(|(pod, time, text)| {
        json!({"textPayload": text, "resource": {"labels": {"pod_name": pod, "namespace_name": "shop"}}, "timestamp": time})
    });
    let grafana =
        LINES.map(|(pod, time, text)| json!({"line": text, "date": time, "fields": {"pod": pod, "namespace": "shop"}}));
    let elastic = LINES.map(|(pod, time, text)| {
        json!({"_source": {"@timestamp": time, "log": text, "kubernetes": {"pod_name": pod, "namespace_name": "shop"}}})
    });
    let loki = LINES.map(|(pod, time, text)| {
        json!({"stream": {"pod": pod, "namespace": "shop"}, "values": [[format!("177261570{}000000000", &time[18..19]), text]]})
    });
    let rows = LINES.map(|(pod, time, text)| format!("shop,{pod},\"{}\",{time}\n", text.replace('"', "\"\""))).concat();
    let labelled = LINES.map(|(pod, time, text)| {
        let labels = json!({"pod": pod, "namespace": "shop"}).to_string();
        format!("\"{}\",{time},\"{}\"\n", labels.replace('"', "\"\""), text.replace('"', "\"\""))
    });
    let gcloud = LINES.map(|(pod, time, text)| {
        format!(
            "---\ninsertId: k2\nresource:\n  labels:\n    namespace_name: shop\n    pod_name: {pod}\n\
             textPayload: '{text}'\ntimestamp: '{time}'\n"
        )
    });
    let exports = [
        format!("labels,Time,Line\n{}", labelled.concat()),
        gcloud.concat(),
        format!("{:#}", json!(google)),
        google.map(|record| format!("{record}\n")).concat(),
        json!(grafana).to_string(),
        json!({"hits": {"hits": elastic}}).to_string(),
        json!({"data": {"resultType": "streams", "result": loki}}).to_string(),
        format!("resource.labels.namespace_name,resource.labels.pod_name,textPayload,timestamp\n{rows}"),
    ];
    for export in exports {
        let lines = parsed(&export)["log_lines"].as_array().unwrap().clone();
        assert_eq!(
            (lines.len(), &lines[0]["message"], &lines[1]["message"]),
            (3, &json!("ready"), &json!("starting")),
            "{export}"
        );
        let incident = &diagnose(&export)["incidents"][0];
        assert_eq!(
            (&incident["object"]["namespace"], &incident["object"]["name"]),
            (&json!("shop"), &json!("web-0")),
            "{export}"
        );
    }
}

#[test]
fn events_in_an_export_are_events() {
    let about = json!({"kind": "Pod", "name": "cart-0", "namespace": "shop"});
    let event = json!({"apiVersion": "v1", "kind": "Event", "involvedObject": about, "type": "Warning", "reason": "Failed",
        "message": "Error: configmap \"cart-settings\" not found"});
    let incident = &diagnose(&format!("{:#}", json!([{"insertId": "a", "jsonPayload": event}])))["incidents"][0];
    assert_eq!(
        (&incident["cause"], &incident["object"]["name"]),
        (&json!("config.configmap-missing"), &json!("cart-0"))
    );
}

#[test]
fn grafanas_download_as_text_names_its_pod_once() {
    let export = "Common labels: {\"namespace\":\"shop\",\"pod\":\"web-0\"}\nLine limit: 500\n\n\n\
                  1772615703000\t2026-03-04T09:15:03.000Z\tERROR could not write file a: No space left on device\n\
                  1772615701000\t2026-03-04T09:15:01.000Z\tstarting\n";
    assert_eq!(parsed(export)["log_lines"][0]["message"], "starting");
    assert_eq!(diagnose(export)["incidents"][0]["object"]["name"], "web-0");
}

#[test]
fn ansibles_log_file_is_read_like_its_output() {
    let lines: Vec<_> = MENDED.lines().collect();
    for prefix in ["p=81 u=ops n=ansible |", "p=81 u=ops n=ansible INFO|"] {
        assert_mended(&format!("2026-03-04 09:15:01,207 {prefix} ok: [m1] => {:#}\n", json!({"msg": lines})));
    }
}

#[test]
fn a_last_state_that_was_cut_out_is_history_beside_a_healthy_row() {
    let cut = "$ kubectl describe pod pay-0 | grep -A2 'Last State'\n    Last State:     Terminated\n      \
               Reason:       OOMKilled\n      Exit Code:    137\n";
    let beside = |restarts: &str| {
        diagnose(&format!(
            "$ kubectl get pods\nNAME    READY   STATUS    RESTARTS       AGE\npay-0   1/1     Running   {restarts}   40d\n{cut}"
        ))
    };
    assert_eq!(beside("1 (12d ago) ")["incidents"], json!([]));
    assert_eq!(beside("14 (50s ago)")["incidents"][0]["cause"], "container.oom-killed");
    assert!(diagnose(cut)["incidents"][0]["summary"].as_str().unwrap().contains("pod pay-0"));
}
