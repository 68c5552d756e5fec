//! Output as ticket systems and editors save it.

use crate::support::{diagnose, json, kubemortem};

const POD: &str = r#"{
  "apiVersion": "v1",
  "kind": "Pod",
  "metadata": {"name": "cart-0", "namespace": "shop"},
  "status": {"phase": "Pending", "containerStatuses": [{"name": "cart", "state": {"waiting": {
    "reason": "CreateContainerConfigError",
    "message": "couldn't find key url in Secret shop/cart-db"
  }}}]}
}
"#;
const EVENT: &str = r#"12s  Warning  Failed  pod/cart-0  Error: configmap "cart-settings" not found"#;

fn as_html(text: &str) -> String {
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

#[test]
fn html_entities_are_read_and_quoted_as_written() {
    let incident = &diagnose(&as_html(POD))["incidents"][0];
    assert_eq!(incident["cause"], "config.key-missing");
    assert_eq!(incident["evidence"][0]["text"], "couldn&#39;t find key url in Secret shop/cart-db");
    assert!(
        diagnose(&as_html(EVENT))["incidents"][0]["summary"].as_str().unwrap().contains("ConfigMap cart-settings,")
    );
}

#[test]
fn a_block_that_closes_on_the_last_line_ends_the_message() {
    const ERROR: &str = r#"Error from server (Forbidden): pods is forbidden: User "ana" cannot list resource "pods""#;
    for (open, close) in [("{code:java}", "{code}"), ("{noformat}", "{noformat}"), ("<pre>", "</pre>"), ("```", "```")]
    {
        for (output, message) in [(EVENT, r#"Error: configmap "cart-settings" not found"#), (ERROR, ERROR)] {
            let report = diagnose(&format!("Output:\n{open}{output}{close}\nthanks"));
            let cited = &report["incidents"][0]["evidence"][0];
            assert_eq!((&cited["text"], &cited["line"]), (&message.into(), &2.into()), "{open}");
        }
    }
}

#[test]
fn a_block_that_lost_its_line_breaks_is_read_inside_its_fences() {
    const FLAT: &str = "2024-05-02 08:10:11.204 UTC [71] FATAL: could not write file: No space left on device \
        $ kubectl exec ledger-0 -- df -h Filesystem Size Used Avail Use% Mounted on /dev/rbd3 8G 8G 0 100% /data";
    for saved in [format!("``` {FLAT} ```"), format!("```\n{FLAT}\n```\n"), format!("{{code}}{FLAT}{{code}}")] {
        assert_eq!(diagnose(&saved)["incidents"][0]["cause"], "volume.full", "{saved}");
    }
}

#[test]
fn a_quote_marks_the_line_numbers_that_it_leaves_out() {
    let numbered = format!("     1\t```\n     2\t{}\n     3\t{}\n     4\t```\n", &EVENT[..50], &EVENT[51..]);
    let cited = &diagnose(&numbered)["incidents"][0]["evidence"][0];
    assert_eq!(cited["text"], r#"Error: configmap … "cart-settings" not found"#);
}

#[test]
fn line_numbers_are_passed_over() {
    let numbered: String = POD.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
    let cited = &diagnose(&numbered)["incidents"][0]["evidence"][0];
    assert_eq!((&cited["line"], &cited["column"]), (&7.into(), &24.into()));
}

const DESCRIBED: &str = r#"Name:         ledger-export-0
Namespace:    accounts
Status:       Pending
Events:
  Type     Reason       Age                From               Message
  ----     ------       ----               ----               -------
  Normal   Scheduled    4m                 default-scheduler  Successfully assigned accounts/ledger-export-0 to worker-7.internal
  Warning  FailedMount  9s (x10 over 4m)   kubelet            MountVolume.SetUp failed for volume "tls" : secret "ledger-tls" not found
"#;
const MESSAGE: &str = r#"MountVolume.SetUp failed for volume "tls" : secret "ledger-tls" not found"#;

/// Asserts the whole diagnosis of `DESCRIBED`, and returns where its message is cited.
fn cited_in(saved: &str) -> serde_json::Value {
    let incident = &diagnose(saved)["incidents"][0];
    assert_eq!(incident["cause"], "config.secret-missing", "{saved}");
    assert!(incident["summary"].as_str().unwrap().contains(" ledger-tls"), "{incident}");
    assert_eq!(incident["object"]["name"], "ledger-export-0", "{saved}");
    assert_eq!(incident["object"]["namespace"], "accounts", "{saved}");
    incident["evidence"][0].clone()
}

fn assert_points_at_the_message(saved: &str) {
    let cited = cited_in(saved);
    let line = saved.split('\n').nth(cited["line"].as_u64().unwrap() as usize - 1).unwrap();
    let there: String = line.chars().skip(cited["column"].as_u64().unwrap() as usize - 1).collect();
    assert!(there.starts_with("MountVolume"), "{cited} in {saved}");
}

#[test]
fn a_paste_inside_a_trackers_json_is_read() {
    let description = format!("Grüße 😀\r\n{{code}}\r\n{}{{code}}", DESCRIBED.replace('\n', "\r\n"));
    let ticket =
        serde_json::json!({"key": "OPS-7", "fields": {"summary": "Export is stuck", "description": description}});
    for saved in [format!("{ticket}"), format!("{ticket:#}").replace('😀', r"\ud83d\ude00")] {
        assert_points_at_the_message(&saved);
        assert_eq!(cited_in(&saved)["text"], MESSAGE);
        assert!(cited_in(&saved)["end_line"].is_null());
    }
}

#[test]
fn lines_that_end_in_html_tags_are_read() {
    let html = as_html(DESCRIBED).replace("  ", "&nbsp; ");
    let paragraphs =
        format!("<html><body><p class=\"a\"><span>{}</body></html>", html.replace('\n', "</span></p>\n<p><span>"));
    let in_json = serde_json::json!({"comments": [{"html_body": html.replace('\n', "<br>")}]}).to_string();
    for saved in
        [format!("Hello,<br><br>{}", html.replace('\n', "<br>")), html.replace('\n', "<br />\n"), paragraphs, in_json]
    {
        assert_points_at_the_message(&saved);
    }
}

#[test]
fn lines_that_end_in_a_carriage_return_are_read() {
    assert_points_at_the_message(&DESCRIBED.replace('\n', "\r"));
    let mended = include_str!("../../corpus/healthy/bad-tag-rolled-back/input/paste.txt").replace('\n', "\r");
    assert_eq!(diagnose(&mended)["incidents"][0]["status"], "recovered");
}

#[test]
fn a_line_that_a_terminal_broke_within_a_word_is_joined() {
    let wrapped = |width: usize| -> String {
        let rows = DESCRIBED.lines().flat_map(|line| line.as_bytes().chunks(width));
        rows.map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect()
    };
    for (width, first, last) in [(80, 9, 10), (120, 9, 10)] {
        assert_points_at_the_message(&wrapped(width));
        let cited = cited_in(&wrapped(width));
        assert_eq!(
            (&cited["text"], &cited["line"], &cited["end_line"]),
            (&MESSAGE.into(), &first.into(), &last.into())
        );
    }
}

#[test]
fn rows_that_were_cut_at_the_edge_stay_apart() {
    let row = |number: usize| {
        format!("{number}s  Warning  Failed  pod/app{number}-0  Error: secret \"db{number}\" not found{:.>40}", "")
    };
    let cut: String = (1..=4).map(|number| format!("{}\n", &row(number)[..80])).collect();
    assert_eq!(diagnose(&cut)["incidents"].as_array().unwrap().len(), 4);
}

#[test]
fn lines_that_were_wrapped_between_words_are_not_glued() {
    let row = |node: &str| format!("{:>80}\ncpu\n", format!("fit failure on node ({node}): Insufficient"));
    let rows = ["a1", "b2", "c3"].map(row).concat();
    let report = diagnose(&format!("pod (cart-0) failed to fit in any node\n{rows}"));
    assert_eq!(report["incidents"][0]["cause"], "scheduling.insufficient-cpu");
}

#[test]
fn a_mail_in_quoted_printable_is_read() {
    let body = DESCRIBED.replace("Status:", "Labels:       app=3Dledger=20\nStatus:");
    let soft = |line: &str| line.as_bytes().chunks(75).map(String::from_utf8_lossy).collect::<Vec<_>>().join("=\r\n");
    let body = body.lines().map(soft).collect::<Vec<_>>().join("\r\n");
    let mail = format!("Subject: Export\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{body}");
    assert_eq!(cited_in(&mail)["file"], "-!body.txt");
    let parsed = json(kubemortem().arg("parse").write_stdin(mail));
    assert_eq!(parsed["objects"][0]["object"]["metadata"]["labels"]["app"], "ledger");
}

#[test]
fn a_page_is_read_without_its_styles_and_a_quote_marks_the_tags_that_it_leaves_out() {
    let row = "<tr>\n  <td>Warning</td><td>Failed</td><td>3m</td><td>kubelet</td>\n  \
               <td><b>Error:</b> configmap &#x22;cart&#45;settings&#x22; not found</td>\n</tr>";
    let page = format!("<!DOCTYPE html><style>p {{ content: 'no space left on device' }}</style><table>{row}</table>");
    let report = diagnose(&page);
    let [incident] = &report["incidents"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(incident["summary"].as_str().unwrap().contains("ConfigMap cart-settings"), "{incident}");
    assert_eq!(incident["evidence"][0]["text"], "Error:… configmap &#x22;cart&#45;settings&#x22; not found");
}

#[test]
fn json_is_read_with_curly_quotes_or_escaped_twice() {
    let curly = POD.replace("\":", "”:").replace("\",", "”,").replace('"', "“").replace('\'', "’");
    for saved in [curly, as_html(POD).replace('&', "&amp;")] {
        assert_eq!(diagnose(&saved)["incidents"][0]["object"]["name"], "cart-0", "{saved}");
    }
}

#[test]
fn a_mails_html_is_read_if_its_plain_alternative_is_a_stub() {
    let mail = |plain: &str| {
        format!(
            "Subject: Export\nMIME-Version: 1.0\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\
             Content-Type: text/plain\n\n{plain}\n--b\nContent-Type: text/html\n\n<html><pre>{DESCRIBED}</pre></html>\n--b--\n"
        )
    };
    assert_eq!(cited_in(&mail("View this as HTML."))["file"], "-!body.html");
    assert_eq!(diagnose(&mail(DESCRIBED))["coverage"]["files_read"], 1);
}

#[test]
fn yaml_is_read_with_tabs_of_any_width() {
    let yaml = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: cart-0\nstatus:\n  containerStatuses:\n  - name: cart\n    \
                state:\n      waiting:\n        reason: CreateContainerConfigError\n        message: secret \"db\" not found\n";
    let object = |saved: &str| json(kubemortem().arg("parse").write_stdin(saved))["objects"][0]["object"].clone();
    assert_eq!(object(yaml)["status"]["containerStatuses"][0]["name"], "cart");
    for width in [2, 4, 8] {
        let saved = yaml.replace(&" ".repeat(width), "\t");
        assert_eq!(object(&saved), object(yaml), "{saved}");
    }
}
