//! Rows are never lost, say what was not read, and match only the same failure.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, json, refusal, stdout};

const SECRET: &str = "Warning  Failed  1m  kubelet  Error: secret \"db\" not found\n";
const QUOTA: &str = "Error creating: pods \"web-\" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2\n";
const WELL: &str = "NAME    READY   STATUS    RESTARTS   AGE\nweb-0   1/1     Running   0          25m\n";

fn rows(folder: &Folder, results: &str) -> Vec<Value> {
    let lines = stdout(&mut folder.run(&["summary", results, "--format", "jsonl"]));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn batch(folder: &Folder, options: &[&str]) -> String {
    stdout(folder.run(&["batch", "in", "--out", "out"]).args(options))
}

#[test]
fn replaced_and_dropped_rows_are_kept_for_a_comparison() {
    for splits in [&["0/1"][..], &["0/2", "1/2"]] {
        let folder = Folder::new().with("in/a.txt", SECRET).with("in/b.txt", QUOTA);
        batch(&folder, &[]);
        assert!(!batch(&folder, &[]).contains("Kept") && !folder.path("out/replaced").exists());
        let before = rows(&folder, "out");
        fs::remove_file(folder.path("in/b.txt")).unwrap();
        let said: String =
            splits.iter().map(|shard| batch(&folder, &["--ignore", "config.*", "--shard", shard])).collect();
        assert!(said.contains("Kept 2 earlier row(s): kubemortem summary out --against out/replaced"), "{said}");
        assert_eq!(rows(&folder, "out/replaced"), before);
        let moved = json(&mut folder.run(&["summary", "out", "--against", "out/replaced", "--format", "jsonl"]));
        assert_eq!([&moved["old_cause"], &moved["new_outcome"]], ["config.secret-missing", "left-out"]);
    }
}

#[test]
fn no_output_goes_over_stored_rows() {
    let folder = Folder::new().with("in/a.txt", SECRET);
    batch(&folder, &[]);
    let (shard, before) = ("out/shard-0-of-1.jsonl", folder.read("out/shard-0-of-1.jsonl"));
    fs::write(folder.path("export.jsonl"), &before).unwrap();
    refusal(&mut folder.run(&["in", "--format", "json", "--output", shard]));
    refusal(&mut folder.run(&["in", "--anonymize-map", shard]));
    refusal(&mut folder.run(&["summary", "export.jsonl", "--format", "csv", "--output", shard]));
    refusal(&mut folder.run(&["in", "--history", "export.jsonl", "--format", "json", "--output", "export.jsonl"]));
    assert_eq!([folder.read(shard), folder.read("export.jsonl")], [before.clone(), before]);
}

#[test]
fn what_was_not_read_or_not_known_is_not_called_free_of_failures() {
    let unknown = "LAST SEEN   TYPE      REASON   OBJECT     MESSAGE\n1m   Warning   Odd   widget/a   the flux capacitor is misaligned\n";
    let folder = Folder::new()
        .with("in/a/ticket.txt", WELL)
        .with("in/a/bundle.tar.gz", b"\x00\x01\x02\x03".repeat(100))
        .with("in/b.txt", unknown);
    batch(&folder, &[]);
    let rows = rows(&folder, "out");
    assert_eq!((&rows[0]["outcome"], &rows[0]["files_skipped"]), (&"partly-read".into(), &1.into()));
    let summary = stdout(&mut folder.run(&["summary", "out"]));
    assert!(summary.contains("read only in part") && !summary.contains("no known failure"), "{summary}");
    for input in ["in/a", "in/b.txt"] {
        assert!(!stdout(&mut folder.run(&[input])).contains("no known failure"));
    }
    assert!(stdout(&mut folder.run(&["in/b.txt", "-f", "markdown"])).contains("flux capacitor"));
}

#[test]
fn a_bundle_with_nothing_ongoing_is_not_diagnosed() {
    let folder = Folder::new()
        .with("in/a/timestamp", "2025-03-01 11:00:00 +0000 UTC\n")
        .with(
            "in/a/cluster-scoped-resources/core/nodes/worker-1.yaml",
            "apiVersion: v1\nkind: Node\nmetadata:\n  name: worker-1\n",
        )
        .with("in/a/namespaces/shop/core/pods.yaml", crate::postmortem::POD)
        .with("in/a/namespaces/shop/core/events.yaml", crate::postmortem::events());
    batch(&folder, &[]);
    let row = &rows(&folder, "out")[0];
    assert_eq!([&row["outcome"], &row["causes"][0]], ["nothing-ongoing", "config.secret-missing"]);
    assert!(stdout(&mut folder.run(&["summary", "out"])).contains("0  diagnosed"));
}

#[test]
fn seen_before_is_neither_the_input_itself_nor_another_failure() {
    let crash = |pod: &str, error: &str| {
        format!(
            "$ kubectl get pods\nNAME   READY   STATUS             RESTARTS   AGE\n{pod}   0/1     CrashLoopBackOff   9          25m\n\
             $ kubectl logs {pod}\n{error}\n"
        )
    };
    let refused = |pod, port| crash(pod, &format!("FATAL dial tcp 10.0.0.7:{port}: connect: connection refused"));
    let folder = Folder::new()
        .with("in/itself.txt", refused("web-0", 5432))
        .with("in/same.txt", refused("api-0", 5432))
        .with("in/other.txt", refused("job-0", 6379))
        .with("in/key.txt", crash("web-0", "Traceback (most recent call last):\nKeyError: 'REGION'"))
        .with("zero.txt", crash("web-0", "Traceback (most recent call last):\nZeroDivisionError"));
    batch(&folder, &[]);
    let history =
        |input| json(&mut folder.run(&[input, "--history", "out", "-f", "json"]))["incidents"][0]["history"].take();
    let found = history("in/itself.txt");
    assert_eq!((&found["matches"], &found["latest"][0]["id"]), (&1.into(), &"same.txt".into()));
    assert_eq!(history("zero.txt")["matches"], 0);
}

#[test]
fn exported_rows_are_replaced_only_by_a_file_that_has_them_all() {
    let folder = Folder::new().with("in/a.txt", SECRET);
    let export = ["summary", "out", "--output", "all.jsonl"];
    batch(&folder, &[]);
    stdout(&mut folder.run(&export));
    let folder = folder.with("in/b.txt", QUOTA);
    batch(&folder, &[]);
    stdout(&mut folder.run(&export));
    let said = refusal(&mut folder.run(&["in/a.txt", "--format", "json", "--output", "all.jsonl"]));
    assert!(said.contains("would be lost"), "{said}");
    assert_eq!(rows(&folder, "all.jsonl").len(), 2);
}
