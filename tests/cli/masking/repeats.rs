//! What an object hides is hidden where a log repeats it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

fn secret(field: &str, value: &str) -> String {
    format!(
        "$ kubectl get secret db -o yaml\napiVersion: v1\n{field}:\n  conn: {value}\nkind: Secret\nmetadata:\n  name: db\n"
    )
}

fn then_log(objects: &str, name: &str, words: &str) -> String {
    format!("{objects}$ kubectl logs {name} -n shop\n{ERROR} {words}\n")
}

#[test]
fn a_value_of_a_secret_a_variable_or_an_argument_is_hidden_where_an_error_quotes_it() {
    let forms: [fn(&str, &str) -> String; 6] = [
        |_, value| secret("data", &STANDARD.encode(value)),
        |_, value| secret("stringData", value),
        |_, value| {
            format!(
                "{:#}\n",
                json!({"data": {"conn": STANDARD.encode(value)}, "kind": "Secret", "metadata": {"name": "db"}})
            )
        },
        |name, value| as_describe(name, "env", "DB_PASSWORD", value),
        |name, value| as_describe(name, "env", "CONN", value),
        |name, value| as_describe(name, "args", "migrate", value),
    ];
    let plant = |plants: Plants, form: fn(&str, &str) -> String| {
        plants.add("«word»", |name, value| then_log(&form(name, value), name, &format!("invalid value \"{value}\"")))
    };
    let plants = forms.into_iter().fold(Plants::new(), plant);
    plants.assert_hidden();
    for (index, (secret, _)) in plants.secrets.iter().enumerate() {
        let (pod, file) = (format!("web-{}", index + 1), format!("in/web-{}.txt", index + 1));
        for command in [["logs", &pod], ["grep", "invalid"]] {
            let shown = stdout(plants.folder.run(&command).args(["--from", &file]));
            assert!(shown.contains("invalid value") && !shown.contains(secret), "{shown}");
        }
    }
}

#[test]
fn a_hidden_word_stays_in_names_and_sentences() {
    for (key, value, words) in [
        ("DB_PASSWORD", "postgres", "user \"postgres\" is refused"),
        ("DB_PASSWORD", "quokka", "lookup quokka-db.shop failed"),
        ("STORAGE", "overlay", "the overlay is full"),
        ("CACHE", "redis-main", "no host \"redis-main\""),
        ("RELATED", "reg.test/app1234567:2", "pull \"reg.test/app1234567:2\" failed"),
    ] {
        let folder =
            Folder::new().with("ticket.txt", then_log(&as_describe("web-0", "env", key, value), "web-0", words));
        let report = stdout(&mut folder.run(&["ticket.txt", "--format", "markdown"]));
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn a_secret_that_the_line_above_announces_is_hidden() {
    for above in [
        "$ kubectl get secret db -o jsonpath='{.data.password}' | base64 -d\n«»",
        "$ echo $DB_PASSWORD\n«»",
        "The password is:\n\n```\n«»\n```",
        "||Host||User||Password||\n|db|shop|«»|",
        "| User | Password |\n| --- | --- |\n| a | b |\n| c | d |\n| e | f |\n| shop | «» |",
        "| Password | «» |",
        "user,password\nshop,«»",
    ] {
        let folder = Folder::new().with("ticket.txt", format!("{}\n{ERROR}\n", above.replace("«»", "quokkas")));
        for command in [&["ticket.txt", "-f", "html"][..], &["grep", "quokkas|refused", "--from", "ticket.txt"]] {
            assert!(stdout(folder.run(command).arg("--no-redact")).contains("quokkas"), "{above}");
            assert!(!stdout(&mut folder.run(command)).contains("quokkas"), "{above} in {command:?}");
        }
    }
}
