//! The results of Ansible's tasks, which hold a command's output as JSON strings.

use std::ops::Range;

use memchr::memmem;

use super::json_strings::{strings, unescape};
use crate::cite::{Rewrite, SourceMap};

const OUTCOMES: [&str; 5] = ["ok: [", "changed: [", "fatal: [", "failed: [", "FAILED - RETRYING"];
/// What Ansible says when the command's own output says why.
const EMPTY_MESSAGES: [&str; 3] =
    ["non-zero return code", "The command exited with a non-zero return code.", "MODULE FAILURE"];

/// A string, or the strings of a list.
struct Field<'t> {
    key: &'t str,
    strings: Vec<Range<usize>>,
}

/// Each result becomes its command at a prompt, and then its output.
pub fn unpack(text: &str) -> Option<(String, SourceMap)> {
    let (mut rewrite, mut done) = (Rewrite::new(text), 0);
    for arrow in memmem::find_iter(text.as_bytes(), " => {") {
        let Some(before) = text.get(done..arrow) else { continue };
        let heading = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let Some(host) = host_in(heading) else { continue };
        let (fields, end) = fields(text, arrow + " => ".len());
        let has = |wanted: &str| fields.iter().any(|field| field.key.strip_suffix("_lines") == Some(wanted));
        let is_wanted = |field: &&Field| match field.key.rsplit('.').next().unwrap_or_default() {
            "stdout" | "stderr" | "module_stdout" | "module_stderr" => !has(field.key),
            "msg" => !EMPTY_MESSAGES.iter().any(|empty| text[field.strings[0].clone()].starts_with(empty)),
            key => key == "cmd" || key.ends_with("_lines"),
        };
        done = arrow - heading.len();
        let mut follows_command = false;
        for field in fields.iter().filter(is_wanted) {
            let is_command = field.key == "cmd";
            for (index, string) in field.strings.iter().enumerate() {
                let gap = match (is_command, index) {
                    (true, 0) => &format!("\nansible@{host}:~$ "),
                    (true, _) => " ",
                    (false, 0) if !follows_command => "\n\n",
                    (false, _) => "\n",
                };
                rewrite.replace(done..string.start, if done == 0 { gap.trim_start() } else { gap });
                unescape(text, string.clone(), &mut rewrite);
                done = string.end;
            }
            follows_command = is_command;
        }
        rewrite.replace(done..end, "\n");
        done = end;
    }
    rewrite.finish().map(|(text, source_map)| (text, source_map.dropping_markup()))
}

/// From `fatal: [web-1 -> localhost]: FAILED!`, or from the `web-1 | FAILED!` of a single task.
fn host_in(heading: &str) -> Option<&str> {
    // Its log file has a time, a process and a user first.
    let heading =
        heading.split_once("| ").filter(|(prefix, _)| prefix.contains(" p=")).map_or(heading, |(_, rest)| rest);
    let in_play = OUTCOMES.iter().find_map(|outcome| heading.trim_start().strip_prefix(outcome));
    let alone = || heading.split_once(" | ").filter(|(_, outcome)| ["FAILED!", "CHANGED", "SUCCESS"].contains(outcome));
    in_play.or_else(|| Some(alone()?.0))?.split([']', ' ']).next()
}

/// The fields of the object that starts here, at any depth, and where it ends. It may have been cut short.
fn fields(text: &str, start: usize) -> (Vec<Field<'_>>, usize) {
    let (mut fields, mut depth, mut end, mut key) = (Vec::<Field>::new(), 0, start, None);
    let mut strings = strings(text, start);
    loop {
        let next = strings.next();
        for (at, byte) in text[end..next.as_ref().map_or(text.len(), |next| next.start - 1)].bytes().enumerate() {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            let is_json = byte <= b' ' || byte.is_ascii_digit() || b"{}[]:,.-+truefalsnE".contains(&byte);
            if depth == 0 || !is_json {
                let line_start = text[end..end + at].rfind('\n').filter(|_| !is_json);
                return (fields, end + line_start.unwrap_or(at + usize::from(is_json)));
            }
        }
        let Some(string) = next else { return (fields, text.len()) };
        end = string.end + 1;
        if text[end..].starts_with(':') {
            key = Some(&text[string]);
        } else if let Some(key) = key.take() {
            fields.push(Field { key, strings: vec![string] });
        } else if let Some(list) = fields.last_mut() {
            list.strings.push(string);
        }
    }
}
