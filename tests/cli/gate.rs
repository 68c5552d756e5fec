//! `--fail-on` passes only what the input shows to be well.

use crate::support::{Folder, refusal};

const HEADER: &str = "NAMESPACE   NAME    READY   STATUS             RESTARTS      AGE\n";
const WELL: &str = "shop        web-0   1/1     Running            0             25m\n";
const FAILING: &str = "shop        web-1   0/1     CrashLoopBackOff   9 (80s ago)   25m\n";

fn folder() -> Folder {
    Folder::new().with("well.txt", format!("{HEADER}{WELL}")).with("failing.txt", format!("{HEADER}{WELL}{FAILING}"))
}

#[test]
fn harm_with_no_known_cause_meets_likely_and_possible() {
    let folder = folder();
    for (level, code) in [("possible", 1), ("likely", 1), ("confirmed", 0)] {
        folder.run(&["failing.txt", "--fail-on", level]).assert().code(code);
        folder.run(&["well.txt", "--fail-on", level, "-n", "shop"]).assert().code(0);
    }
}

#[test]
fn input_that_cannot_support_a_pass_is_an_error() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web-0"}, "status": {"phase": "Succeeded"}}"#;
    let folder = folder()
        .with("empty.txt", "")
        .with("row.txt", format!("{HEADER}{WELL}{}", &FAILING[..24]))
        .with("described.txt", "Name:         web-1\nNamespace:    shop\nPriority:     0\nNode:         n1/10.0.0.4\n")
        .with("cut.yaml", "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: web-1\n")
        .with("name.txt", "NAME    READY   STATUS    RESTARTS   AGE\nweb-0   1/1     Running   0          25m\nweb-")
        .with("state.txt", "Name:         web-1\nNamespace:    shop\nStatus:       Running\nContainers:\n  web:\n    State")
        .with("list.yaml", "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n  status:\n    phase: Running\n")
        .with("scan.pdf", "%PDF-1.7\n")
        .with("prose.txt", "The shop has been slow since Tuesday.\n")
        .with("cut.json", format!("{{\"apiVersion\": \"v1\", \"items\": [\n{pod},\n{}", &pod[..60]));
    let cut = folder.read("cut.json");
    let folder = folder.with("saved/pods.json", cut);
    for (args, reason) in [
        (&["empty.txt"][..], "it is empty"),
        (&["prose.txt"], "nothing in it was recognised"),
        (&["cut.json"], "cut off"),
        (&["saved"], "cut off"),
        (&["row.txt"], "cut off within a row"),
        (&["described.txt"], "before the status of pod/web-1"),
        (&["cut.yaml"], "the list is cut off"),
        (&["list.yaml"], "the list is cut off"),
        (&["name.txt"], "cut off within a row"),
        (&["state.txt"], "before the status of pod/web-1"),
        (&["scan.pdf"], "it is a PDF"),
        (&["failing.txt", "-n", "shpo"], "nothing of namespace shpo"),
    ] {
        folder.run(args).assert().code(0);
        let said = refusal(folder.run(args).args(["--fail-on", "likely"]));
        assert!(said.contains(reason), "{said}");
    }
}

#[test]
fn a_missing_path_is_an_error_after_the_answer_on_the_rest() {
    let folder = folder();
    for command in
        [&["analyze"][..], &["analyze", "--fail-on", "likely"], &["why", "pod/web-1"], &["timeline"], &["parse"]]
    {
        let done = folder.run(command).args(["failing.txt", "absent.txt"]).assert().code(2).get_output().clone();
        assert!(String::from_utf8_lossy(&done.stdout).contains("web-1"), "{command:?}");
        assert!(String::from_utf8_lossy(&done.stderr).contains("absent.txt: no such file"));
    }
}

#[test]
fn a_dry_run_is_no_workload_without_pods() {
    let manifest = |created: &str| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  creationTimestamp: {created}\n  name: cart\nspec:\n  replicas: 1\nstatus: {{}}\n"
        )
    };
    for (created, code) in [("null", 0), ("2026-03-04T09:00:00Z", 1)] {
        let folder = folder().with("cart.yaml", manifest(created));
        folder.run(&["well.txt", "cart.yaml", "--fail-on", "likely"]).assert().code(code);
    }
}
