//! What a few rows of events or of pods prove, with no state to go with them.

use serde_json::Value;

use crate::support::{causes, diagnose};

const REFUSED: &str = "Readiness probe failed: dial tcp 10.2.0.8:8080: connect: connection refused";

fn described(rows: &[&str]) -> Value {
    diagnose(&format!("Events:\n  Type  Reason  Age  From  Message\n  {}\n", rows.join("\n  ")))
}

#[test]
fn a_probe_that_failed_only_at_the_start_is_over() {
    let status = |age: &str| {
        let rows = [
            "Normal  Started  8m  kubelet  Started container api",
            &format!("Warning  Unhealthy  {age}  kubelet  {REFUSED}"),
        ];
        described(&rows)["incidents"][0]["status"].clone()
    };
    assert_eq!(status("8m (x2 over 8m)"), "recovered");
    assert_ne!(status("4s (x48 over 8m)"), "recovered");
}

#[test]
fn a_probe_that_fails_while_its_pod_stops_is_over() {
    let status = |age: &str| {
        let rows = [
            "Normal  Killing  25s  kubelet  Stopping container api",
            &format!("Warning  Unhealthy  {age}  kubelet  {REFUSED}"),
        ];
        described(&rows)["incidents"][0]["status"].clone()
    };
    assert_eq!(status("3s (x3 over 20s)"), "recovered");
    assert_eq!(status("3s (x30 over 5m)"), "unknown");
}

#[test]
fn the_order_of_rows_tells_that_a_node_came_back_within_its_second() {
    let row = |state: &str| format!("4s  Normal  {state}  node/edge-3  Node edge-3 status is now: {state}\n");
    let status = |first, second| diagnose(&(row(first) + &row(second)))["incidents"][0]["status"].clone();
    assert_eq!(status("NodeNotReady", "NodeReady"), "recovered");
    assert_ne!(status("NodeReady", "NodeNotReady"), "recovered");
}

#[test]
fn a_bare_crash_loop_and_a_spent_job_are_unexplained() {
    let report = described(&[
        "Normal  SandboxChanged  9m (x4 over 30m)  kubelet  Pod sandbox changed, it will be killed and re-created.",
        "Warning  BackOff  1m (x90 over 29m)  kubelet  Back-off restarting failed container",
    ]);
    assert_eq!(
        (causes(&report), &report["unexplained"][0]["candidates"][0]),
        (vec![], &"node.cgroup-driver-mismatch".into())
    );
    let job = "$ kubectl describe job load\nName: load\nNamespace: shop\nPods Statuses: 0 Active / 0 Succeeded / 4 Failed\nEvents:\n  \
        Warning  BackoffLimitExceeded  2m  job-controller  Job has reached the specified backoff limit\n";
    assert_eq!(diagnose(job)["unexplained"][0]["ask_for"][0], "kubectl logs job/load -n shop --all-containers");
}

#[test]
fn pods_wait_for_a_network_agent_that_crashes() {
    let beside = |crashing: &str| {
        diagnose(&format!(
            "NAME  READY  STATUS  RESTARTS  AGE\ncoredns-5d78c9869d-w4hxq  0/1  ContainerCreating  0  40m\n{crashing}  0/1  CrashLoopBackOff  9  31m\n"
        ))
    };
    assert_eq!(causes(&beside("kube-flannel-ds-7tq4m")), ["network.cni-not-ready"]);
    assert_eq!(causes(&beside("cilium-operator-6d4cf56db6-7tq4m")), [""; 0]);
}

#[test]
fn a_client_is_sent_to_its_pending_server() {
    let report = diagnose(
        "NAME  READY  STATUS  RESTARTS  AGE\nwiki-5d8f7c9b6d-7kq2x  0/1  CrashLoopBackOff  6  12m\nwiki-db-0  0/1  Pending  0  12m\n\
         $ kubectl logs wiki-5d8f7c9b6d-7kq2x\nCan't connect to MySQL server on 'wiki-db' (115)\n",
    );
    assert!(report["incidents"][0]["fix"].as_str().unwrap().contains("pod/wiki-db-0 is Pending"), "{report}");
}

#[test]
fn a_container_that_starts_later_shows_its_runtime_to_be_back() {
    let status = |more: &str| {
        let down = "rpc error: code = Unknown desc = Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?";
        let rows = format!(
            "7m  Warning  ContainerGCFailed  node/dev-1  {down}\n{more}5m  Normal  Started  pod/cart-0  Started container cart\n"
        );
        diagnose(&format!("LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\n{rows}"))["incidents"][0]["status"].clone()
    };
    assert_eq!(status(""), "recovered");
    assert_ne!(status("6m  Normal  Scheduled  pod/cart-0  Successfully assigned shop/cart-0 to dev-2\n"), "recovered");
}

#[test]
fn of_two_rows_of_one_age_the_one_with_more_restarts_is_later() {
    let watched = |restarts: u32| {
        let rows =
            format!("cart-0  0/1  ErrImagePull  4 (9d ago)  12d\ncart-0  1/1  Running  {restarts} (9d ago)  12d\n");
        diagnose(&format!("NAME  READY  STATUS  RESTARTS  AGE\n{rows}"))
    };
    assert!(causes(&watched(5)).is_empty());
    assert_eq!(causes(&watched(4)), ["image.pull-failed"]);
}

#[test]
fn a_type_that_touches_its_reason_is_still_a_row() {
    let report = diagnose(
        "Events:\n  FirstSeen\tLastSeen\tCount\tFrom\tSubObjectPath\tType\tReason\tMessage\n  \
         9m\t4m\t3\t{kubelet dev-1}\tspec.containers{cart}\tNormal\tPulling\tpulling image \"shop/cart:v4\"\n  \
         9m\t3m\t3\t{kubelet dev-1}\tspec.containers{cart}\tWarningFailed\tFailed to pull image \"shop/cart:v4\": \
         Tag v4 not found in repository docker.io/shop/cart\n",
    );
    assert_eq!(causes(&report), ["image.not-found"]);
}

#[test]
fn a_plain_probe_whose_error_names_https_was_redirected() {
    let summary = |scheme: &str| {
        let report = diagnose(&format!(
            "Name:  cart-0\nNamespace:  shop\nStatus:  Running\nContainers:\n  cart:\n    Image:  shop/cart:4\n    \
             State:  Running\n    Ready:  False\n    Restart Count:  0\n    \
             Readiness:  http-get {scheme}://:9000/ready delay=5s timeout=1s period=10s #success=1 #failure=3\n\
             Events:\n  Type  Reason  Age  From  Message\n  Warning  Unhealthy  4s (x60 over 10m)  kubelet  \
             Readiness probe failed: Get \"https://10.2.0.8:9000/ready\": context deadline exceeded\n"
        ));
        report["incidents"][0]["summary"].as_str().unwrap().to_owned()
    };
    assert!(summary("http").contains("redirected from HTTP to HTTPS"), "{}", summary("http"));
    assert!(!summary("https").contains("redirected"));
}

#[test]
fn a_sentence_that_repeats_an_event_is_not_cited() {
    let refusal = "exceeded quota: team, requested: pods=1, used: pods=4, limited: pods=4";
    let report = diagnose(&format!(
        "LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\n9s  Warning  FailedCreate  replicaset/cart-5d8f7c6b94  \
         Error creating: pods \"cart-5d8f7c6b94-\" is forbidden: {refusal}\n\nSo there it is, plain as day: {refusal}. What now?\n"
    ));
    let lines: Vec<_> = report["incidents"][0]["evidence"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!(lines, [2]);
}

fn live_causes(report: &Value) -> Vec<&str> {
    let incidents = report["incidents"].as_array().unwrap().iter();
    incidents.filter(|each| each["status"] != "recovered").map(|each| each["cause"].as_str().unwrap()).collect()
}

#[test]
fn a_registry_that_has_answered_since_can_be_reached() {
    let failed = "kubelet  Failed to pull image \"reg.example.com/cart:4\": failed to resolve reference";
    let report = described(&[
        &format!("Warning  Failed  3m  {failed}: net/http: TLS handshake timeout"),
        &format!(
            "Warning  Failed  20s (x4 over 6m)  {failed} \"reg.example.com/cart:4\": reg.example.com/cart:4: not found"
        ),
    ]);
    assert_eq!(live_causes(&report), ["image.not-found"]);
}

#[test]
fn a_pod_that_fails_at_its_sandbox_has_its_volumes() {
    let report = described(&[
        "Warning  FailedMount  50s (x2 over 55s)  kubelet  MountVolume.SetUp failed for volume \"settings\" : failed to sync configmap cache: timed out waiting for the condition",
        "Warning  FailedCreatePodSandBox  6s  kubelet  Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"4be1\": plugin type=\"bridge\" failed (add): failed to make veth pair: invalid argument",
    ]);
    assert_eq!(live_causes(&report), ["network.sandbox-failed"]);
}

#[test]
fn the_fix_is_that_of_the_message_that_says_why() {
    let report = described(&[
        "Warning  Unhealthy  9s (x9 over 3m)  kubelet  Liveness probe failed: HTTP probe failed with statuscode: 404",
        "Normal  Killing  9s (x3 over 2m)  kubelet  Container api failed liveness probe, will be restarted",
    ]);
    assert!(report["incidents"][0]["fix"].as_str().unwrap().contains("probe's `path`"));
}

#[test]
fn a_runtime_outage_before_disk_pressure_is_not_its_symptom() {
    let condition = |name: &str, status: &str, reason: &str| {
        format!(
            "  {name}  {status}  Tue, 03 Mar 2026 10:00:00 +0000  Tue, 03 Mar 2026 09:59:30 +0000  {reason}  kubelet says so\n"
        )
    };
    let report = diagnose(&format!(
        "Name:  dev-1\nRoles:  <none>\nConditions:\n  Type  Status  LastHeartbeatTime  LastTransitionTime  Reason  Message\n{}{}\
         Events:\n  Type  Reason  Age  From  Message\n  \
         Warning  ContainerGCFailed  9m  kubelet  rpc error: code = Unknown desc = Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?\n  \
         Warning  EvictionThresholdMet  30s  kubelet  Attempting to reclaim ephemeral-storage\n",
        condition("DiskPressure", "True", "KubeletHasDiskPressure"),
        condition("Ready", "True", "KubeletReady"),
    ));
    assert_eq!(causes(&report), ["node.disk-pressure", "node.runtime-down"]);
    assert_eq!(live_causes(&report), ["node.disk-pressure"]);
}

#[test]
fn in_a_watch_the_order_of_rows_tells_that_a_pod_was_stopping() {
    let report = diagnose(
        "0s  Normal  Started  pod/cart-0  Started container api\n0s  Normal  Killing  pod/cart-0  Stopping container api\n\
         0s  Warning  Unhealthy  pod/cart-0  Readiness probe failed: HTTP probe failed with statuscode: 503\n",
    );
    assert_eq!(report["incidents"][0]["status"], "recovered");
}
