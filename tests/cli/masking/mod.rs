//! Planted secrets reach no output of any command, and the evidence beside them stays.

mod repeats;

use std::fs;

use serde_json::json;

use crate::support::{Folder, json, repository, stdout};

const FORMATS: [&str; 6] = ["text", "json", "markdown", "jira", "html", "postmortem"];
const ERROR: &str = "2025-03-01T10:00:03Z ERROR could not connect to db:5432: Connection refused";

fn samples(name: &str) -> Vec<String> {
    let text = fs::read_to_string(repository("tests/inputs/masking").join(name)).unwrap();
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.replace('⏎', "\n")).collect()
}

/// Tickets in a folder, and the secrets in them. No two share one, or finding it in one would hide it in the other.
struct Plants {
    folder: Folder,
    secrets: Vec<(String, String)>,
    tickets: usize,
}

impl Plants {
    fn new() -> Self {
        Self { folder: Folder::new(), secrets: Vec::new(), tickets: 0 }
    }

    fn add(mut self, sample: &str, ticket: impl Fn(&str, &str) -> String) -> Self {
        self.tickets += 1;
        let letters: String =
            [26 * 26, 26, 1].map(|unit| char::from(b'a' + (self.tickets / unit % 26) as u8)).iter().collect();
        let mut text = String::new();
        for (index, piece) in sample.split(['«', '»']).enumerate() {
            let secret = match piece {
                _ if index % 2 == 0 => {
                    text += piece;
                    continue;
                }
                "word" => format!("quokka{letters}"),
                "weak" => format!("quokka{letters}7"),
                "mixed" => format!("Zq7{letters}W9xK2m"),
                literal => literal.to_owned(),
            };
            text += &secret;
            self.secrets.push((secret, sample.to_owned()));
        }
        let name = format!("web-{}", self.tickets);
        self.folder = self.folder.with(&format!("in/{name}.txt"), ticket(&name, &text));
        self
    }

    fn outputs(&self) -> Vec<(String, String)> {
        let run = |args: &[&str]| stdout(&mut self.folder.run(args));
        let mut outputs = Vec::new();
        for format in FORMATS {
            let out = format!("{format}-results");
            run(&["batch", "in", "--out", &out, "--reports", format]);
            let reports = fs::read_dir(self.folder.path(&out).join("reports")).unwrap();
            let reports: String = reports.map(|report| fs::read_to_string(report.unwrap().path()).unwrap()).collect();
            outputs.push((format.to_owned(), reports + &self.folder.read(&format!("{out}/shard-0-of-1.jsonl"))));
        }
        for command in
            ["parse in", "in --all", "timeline in -f json", "why pod/web-1 in -f json", "diff in/web-1.txt in -f json"]
        {
            outputs.push((command.to_owned(), run(&command.split(' ').collect::<Vec<_>>())));
        }
        outputs
    }

    fn assert_hidden(&self) {
        let unmasked = stdout(&mut self.folder.run(&["parse", "in", "--no-redact"]));
        let unseen: Vec<_> = self.secrets.iter().filter(|(secret, _)| !unmasked.contains(secret)).collect();
        assert!(unseen.is_empty(), "these would reach no output even unmasked: {unseen:#?}");
        let outputs = self.outputs();
        let leak = |(secret, sample): &(String, String)| {
            let leaking: Vec<_> =
                outputs.iter().filter(|(_, output)| output.contains(secret)).map(|(name, _)| name).collect();
            (!leaking.is_empty()).then(|| format!("{sample} as {secret} in {leaking:?}"))
        };
        let leaks: Vec<_> = self.secrets.iter().filter_map(leak).collect();
        assert!(leaks.is_empty(), "{leaks:#?}");
    }
}

fn described(name: &str, annotations: &str, container: &str) -> String {
    format!(
        "$ kubectl describe pod {name} -n shop\nName:         {name}\nNamespace:    shop\nAnnotations:  {annotations}\n\
         Status:       Running\nContainers:\n  web:\n    Image:  reg.test/web:1\n{container}    State:          Waiting\n      \
         Reason:       CrashLoopBackOff\n    Last State:     Terminated\n      Reason:       Error\n      \
         Exit Code:    1\n    Ready:          False\n    Restart Count:  3\n"
    )
}

fn with_log(name: &str, log: &str) -> String {
    format!(
        "{}$ kubectl logs {name} -n shop\n2025-03-01T10:00:00Z INFO starting\n{log}\n",
        described(name, "<none>", "")
    )
}

/// Indented JSON, with keys in kubectl's order.
fn as_json(name: &str, sort: &str, key: &str, value: &str) -> String {
    let mut pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"},
        "spec": {"containers": [{"name": "web", "resources": {"limits": {"memory": "48Mi"}}}]},
        "status": {"phase": "Running", "containerStatuses": [{
            "name": "web", "ready": false, "restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
            "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
        }]},
    });
    match sort {
        "env" => pod["spec"]["containers"][0]["env"] = json!([{"name": key, "value": value}]),
        "args" => pod["spec"]["containers"][0]["args"] = format!("{key} {value}").split(' ').collect(),
        _ => pod["metadata"]["annotations"] = json!({key: value}),
    }
    serde_json::to_string_pretty(&pod).unwrap()
}

fn as_yaml(name: &str, sort: &str, key: &str, value: &str) -> String {
    let scalar = if value.contains('\n') {
        format!("|\n        {}", value.replace('\n', "\n        "))
    } else {
        format!("'{value}'")
    };
    let (annotations, container) = match sort {
        "env" => (String::new(), format!("    env:\n    - name: {key}\n      value: {scalar}\n")),
        "args" => (String::new(), format!("    args:\n    - {key}\n    - {}\n", value.replace(' ', "\n    - "))),
        _ => (format!("  annotations:\n    {key}: {scalar}\n"), String::new()),
    };
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\n  namespace: shop\n{annotations}spec:\n  containers:\n  \
         - name: web\n{container}    resources: {{limits: {{memory: 48Mi}}}}\nstatus:\n  phase: Running\n  containerStatuses:\n  \
         - name: web\n    ready: false\n    restartCount: 4\n    lastState: {{terminated: {{exitCode: 137, reason: OOMKilled}}}}\n    \
         state: {{waiting: {{reason: CrashLoopBackOff}}}}\n"
    )
}

fn as_describe(name: &str, sort: &str, key: &str, value: &str) -> String {
    match sort {
        "env" => described(
            name,
            "<none>",
            &format!("    Environment:\n      {key}:  {}\n", value.replace('\n', "\n                    ")),
        ),
        "args" => {
            described(name, "<none>", &format!("    Args:\n      {key}\n      {}\n", value.replace(' ', "\n      ")))
        }
        _ => described(name, &format!("{key}: {value}"), ""),
    }
}

#[test]
fn no_secret_in_a_log_reaches_an_output() {
    let samples = samples("in-logs.txt");
    assert!(samples.len() >= 126, "{}", samples.len());
    let plant = |plants: Plants, sample: &String| {
        let plants = plants.add(sample, |name, text| with_log(name, &format!("{text}\n{ERROR}")));
        if sample.contains('\n') {
            plants
        } else {
            plants.add(sample, |name, text| with_log(name, &format!("{ERROR}: {text}")))
        }
    };
    samples.iter().fold(Plants::new(), plant).assert_hidden();
}

#[test]
fn no_secret_in_a_variable_an_argument_or_an_annotation_reaches_an_output() {
    let mut plants = Plants::new();
    for sample in samples("in-objects.txt") {
        for form in [as_yaml, as_json, as_describe] {
            plants = plants.add(&sample, |name, text| {
                let [sort, key, value] = text.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{text}") };
                form(name, sort, key, value)
            });
        }
    }
    plants.assert_hidden();
}

#[test]
fn a_variables_secret_is_hidden_where_a_log_repeats_it_bare() {
    let ticket = |name: &str, secret: &str| {
        format!(
            "{}$ kubectl logs {name} -n shop\n{ERROR} ({secret})\n",
            as_describe(name, "env", "DB_PASSWORD", secret)
        )
    };
    let plants = Plants::new().add("«weak»", ticket);
    for format in FORMATS {
        let report = stdout(&mut plants.folder.run(&["in", "--format", format]));
        assert!(report.contains("redacted") && !report.contains(&plants.secrets[0].0), "{report}");
    }
}

#[test]
fn the_data_of_a_long_secret_is_hidden_far_from_its_keys() {
    let keys: String = (0..80).map(|key| format!("  k{key}: swordfish\n")).collect();
    let error = "Error from server (BadRequest): error when creating \"s.yaml\": Secret in version \"v1\" cannot be \
                 handled as a Secret: illegal base64 data at input byte 4";
    for ticket in [
        format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n{keys}{error}\n"),
        format!("{error}\napiVersion: v1\ndata:\n{keys}kind: Secret\nmetadata:\n  name: db\n"),
    ] {
        let folder = Folder::new().with("ticket.txt", ticket);
        assert!(stdout(&mut folder.run(&["ticket.txt", "-f", "html", "--no-redact"])).contains("swordfish"));
        assert!(!stdout(&mut folder.run(&["ticket.txt", "-f", "html"])).contains("swordfish"));
    }
}

#[test]
fn messages_about_secrets_stay_whole() {
    let lines = samples("evidence.txt");
    let log: String = lines.iter().map(|line| format!("2025-03-01T10:00:01Z ERROR {line}\n")).collect();
    let folder = Folder::new().with("ticket.txt", with_log("web-0", &log));
    let parsed = json(&mut folder.run(&["parse", "ticket.txt"]));
    let shown: Vec<_> =
        parsed["log_lines"].as_array().unwrap().iter().map(|line| line["message"].as_str().unwrap()).collect();
    assert_eq!(shown.len(), lines.len() + 1);
    let changed: Vec<_> = shown[1..].iter().zip(&lines).filter(|(shown, line)| !shown.ends_with(*line)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn harmless_settings_stay() {
    for (sort, key, value) in [
        ("env", "DB_HOST", "orders-db.c9akciq32xyz.eu-west-1.rds.test"),
        ("env", "JAVA_OPTS", "-Xmx1024m -XX:+UseG1GC"),
        ("env", "UPSTREAM", "http://cart:8080/v1"),
        ("env", "WORKERS", "16"),
        ("env", "TLS_SECRET_NAME", "web-tls"),
        ("args", "server", "--listen-address=0.0.0.0:8080"),
        ("annotation", "deployment.kubernetes.io/revision", "12"),
    ] {
        let folder = Folder::new().with("pod.yaml", as_yaml("web-0", sort, key, value));
        for command in [&["parse", "pod.yaml"][..], &["pod.yaml", "-f", "html"]] {
            assert!(stdout(&mut folder.run(command)).contains(value), "{value} in {command:?}");
        }
    }
}

#[test]
fn what_is_sent_names_no_folder_above_the_input_and_no_past_ticket() {
    let ticket = with_log("web-0", ERROR);
    let folder = Folder::new()
        .with("globex/17/ticket.txt", &ticket)
        .with("globex/18/ticket.txt", "Error: secret \"db\" not found\n")
        .with("past/initech-4711.txt", ticket.replace("web-0", "web-1"));
    stdout(&mut folder.run(&["batch", "past", "--out", "results"]));
    let inputs = ["globex/17/ticket.txt", "globex/18/ticket.txt"].map(|path| folder.path(path));
    let report = |format| stdout(folder.run(&["--history", "results", "--format", format]).args(&inputs));
    assert!(report("text").contains("initech") && report("json").contains("globex"));
    for format in ["markdown", "jira", "html", "postmortem"] {
        let report = report(format);
        assert!(report.contains("Seen before, in 1 of 1") && report.contains("ticket.txt (2):1"), "{report}");
        assert!(!report.contains("globex") && !report.contains("initech"), "{report}");
    }
    for command in [&["timeline"][..], &["why", "pod/web-0"]] {
        let answer = stdout(folder.run(command).args(&inputs).args(["--format", "markdown"]));
        assert!(answer.contains("`ticket.txt:") && !answer.contains("globex"), "{answer}");
    }
    stdout(&mut folder.run(&["batch", "globex", "--out", "new", "--reports", "markdown"]));
    assert!(folder.read("new/reports/17.md").contains("at 17/ticket.txt:"));
}

#[test]
fn anonymizing_leaves_no_address_domain_or_account() {
    let samples = [
        "db.«acme».app:5432",
        "https://git.«acme».sh/a",
        "lookup pay.«acme».bespoke on",
        "mail to «janedoe»@«acme».photography",
        "«acme».ee",
        "«acme».openai.azure.com",
        "«acme».storage.googleapis.com",
        "«52-18-77-201».shop.pod.cluster.local",
        "ec2-«3-91-7-12».compute-1.amazonaws.com",
        "«10.9.8.7».53124 >",
        "[«fd00:7::9»]:80",
        "«10.9.8.6»/24",
        "sqs.eu-west-1.amazonaws.com/«210987654321»/q",
        "«310987654321».dkr.ecr.eu-west-1.amazonaws.com",
        "arn:aws:iam::«410987654321»:user/«janedoe»",
        "subscription '«0a1b2c3d»-1111-2222-3333-4e5f60718293'",
        "project \"«acme»-billing\"",
        "instance i-«0a1b2c3d4e5f60718»",
        "«janedoe»@«bastion7»:~$",
    ];
    for sample in samples {
        let text = sample.replace(['«', '»'], "");
        let folder = Folder::new().with("ticket.txt", with_log("web-0", &format!("{ERROR} {text} failed")));
        let report = stdout(&mut folder.run(&["ticket.txt", "--anonymize", "--format", "json"]));
        assert!(report.contains("Connection refused"), "{report}");
        for name in sample.split(['«', '»']).skip(1).step_by(2) {
            assert!(!report.contains(name), "{name} of {sample}: {report}");
        }
    }
}
