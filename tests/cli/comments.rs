//! Markdown and Jira, as the customer reads them.

use serde_json::json;

use crate::cluster::{object, with};
use crate::support::{Folder, diagnose, stdout};

fn markdown(ticket: &str) -> String {
    stdout(&mut Folder::new().with("ticket.txt", ticket).run(&["ticket.txt", "--format", "markdown"]))
}

#[test]
fn needless_files_get_no_heading() {
    let folder = Folder::new().with("in/ticket.txt", "Error: secret \"db\" not found\n").with("in/.DS_Store", "x");
    assert!(stdout(&mut folder.run(&["in", "--format", "json"])).contains("\"needless\""));
    for format in ["markdown", "jira", "postmortem"] {
        let report = stdout(&mut folder.run(&["in", "--format", format]));
        let is_empty_heading = |line: &str| !line.is_empty() && line.trim_matches(['*', '#', ' ']).is_empty();
        assert!(!report.lines().any(is_empty_heading) && !report.contains("DS_Store"), "{report}");
    }
}

#[test]
fn a_summary_has_the_message_without_its_fields_and_a_short_digest() {
    let digest = "0a1b2c3d4e5f6071".repeat(4);
    let line = format!(
        "E0301 10:00:00.000001 7 pod_workers.go:1300] \"CreatePodSandbox for pod failed\" err=\"rpc error: code = Unknown \
         desc = failed to setup network for sandbox \\\"{digest}\\\"\" pod=\"shop/web-0\"\n"
    );
    let report = markdown(&line);
    let summary = report.lines().nth(2).unwrap();
    assert!(summary.ends_with("pod failed: failed to setup network for sandbox \"0a1b2c3d4e5f…\""), "{report}");
    assert!(report.contains(&digest));
    assert!(diagnose(&line)["incidents"][0]["summary"].as_str().unwrap().contains(&digest));
}

#[test]
fn a_table_row_is_no_summary() {
    let report = markdown(
        "NAME   READY   STATUS               RESTARTS   AGE\njob-0  0/1     ContainerCannotRun   0          3d\n",
    );
    assert!(report.contains("could not create or start") && report.matches("job-0 0/1").count() == 1, "{report}");
}

#[test]
fn objects_that_fail_in_the_same_words_are_told_once() {
    let conditions =
        json!({"conditions": [{"type": "Degraded", "status": "True", "reason": "Odd", "message": "the tuner said: "}]});
    let profile = |name| {
        with(with(object("Profile", name), "status", conditions.clone()), "apiVersion", json!("toys.example/v1"))
    };
    let file = json!({"apiVersion": "v1", "kind": "List", "items": (["a", "b", "c"].map(profile))});
    let folder = Folder::new().with("mg/timestamp", "2025-03-01 12:00:00.0 +0000 UTC\n");
    let folder = folder.with("mg/namespaces/shop/toys.example/profiles.yaml", format!("{file:#}"));
    let report = stdout(&mut folder.run(&["mg", "--format", "markdown"]));
    assert_eq!(report.matches("**Unexplained:**").count(), 1, "{report}");
    assert!(report.contains("the tuner said. The same holds for profile/b and profile/c."), "{report}");
}
