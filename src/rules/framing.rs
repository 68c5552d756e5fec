//! Takes a message out of the fields and wrappers that a logger puts around it. The evidence keeps them.

/// Keys of the fields that hold the message.
const TELLING: [&str; 4] = ["msg", "message", "err", "error"];
/// Keys of the fields that say who logged it, and about which object.
const ROUTINE: [&str; 18] = [
    "pod",
    "podUID",
    "containerName",
    "containerID",
    "node",
    "logger",
    "subsys",
    "level",
    "time",
    "ts",
    "caller",
    "component",
    "controller",
    "controllerGroup",
    "controllerKind",
    "reconcileID",
    "ipFamily",
    "stacktrace",
];
/// Openings and links that every error of their writer has.
const EMPTY: [&str; 7] = [
    "(combined from similar events): ",
    "rpc error: code = Unknown desc = ",
    "rpc error: code = Internal desc = ",
    "Unhandled Error: ",
    "Error syncing pod, skipping: ",
    "problem running manager: ",
    "Reconciler error: ",
];

/// `text` is on one line and without escapes, so a field's own quotes look like those around it.
pub fn without_framing(text: &str) -> String {
    let text = before(without_stack(text), " The full response is {");
    let text = if text.contains('=') { fields(text) } else { None }.unwrap_or_else(|| text.to_owned());
    EMPTY.iter().fold(text, |text, words| if text.contains(words) { text.replace(words, "") } else { text })
}

/// A line up to where Go's stack trace starts in it.
pub fn without_stack(text: &str) -> &str {
    before(text, " goroutine 1 [running]:")
}

fn before<'t>(text: &'t str, words: &str) -> &'t str {
    // `contains` is many times quicker than a search for the place.
    text.contains(words).then(|| text.split(words).next()).flatten().unwrap_or(text)
}

/// klog's `"Message" err="…" pod="…"`, and logfmt's `msg="…" error="…"`.
fn fields(mut text: &str) -> Option<String> {
    while let Some((earlier, _)) = last_field(text).filter(|(_, key)| ROUTINE.contains(key)) {
        text = earlier;
    }
    let starts_field = |&(at, _): &(usize, &str)| {
        let is_apart = at == 0 || text[..at].ends_with("\" ");
        is_apart && text[at..].split_once('=').is_some_and(|(key, _)| TELLING.contains(&key))
    };
    let mut starts: Vec<_> = text.match_indices(['m', 'e']).filter(starts_field).map(|(at, _)| at).collect();
    let opening = &text[..*starts.first()?];
    if !opening.is_empty() && !opening.starts_with('"') {
        return None;
    }
    starts.push(text.len());
    let values = starts.windows(2).filter_map(|pair| Some(text[pair[0]..pair[1]].split_once('=')?.1));
    let parts: Vec<_> = [opening].into_iter().chain(values).map(unquoted).filter(|part| !part.is_empty()).collect();
    Some(parts.join(": "))
}

/// What stands before it, and its key.
fn last_field(text: &str) -> Option<(&str, &str)> {
    let key_end = match text.strip_suffix('"') {
        Some(inside) => inside.rfind('"')?.checked_sub(1).filter(|&sign| text.as_bytes()[sign] == b'=')?,
        None => text.rfind([' ', '=']).filter(|&sign| text.as_bytes()[sign] == b'=')?,
    };
    text[..key_end].rsplit_once(' ')
}

/// klog puts a value of several lines between angle brackets. A value may be cut off, or have other fields after it.
fn unquoted(value: &str) -> &str {
    let value = value.trim();
    match value.strip_prefix('"') {
        Some(inside) if inside.ends_with('"') && last_field(value).is_none() => &inside[..inside.len() - 1],
        Some(inside) if last_field(value).is_none() => inside,
        Some(_) => value,
        None => value.strip_prefix('<').unwrap_or(value).trim_end_matches(" >").trim(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_taken_out_of_its_fields() {
        for (text, wanted) in [
            (r#"msg="needs direct routing." subsys=daemon"#, "needs direct routing."),
            (r#""Unhandled Error" err="Get "https://a/b?c=1": EOF" logger="x""#, r#"Get "https://a/b?c=1": EOF"#),
            (r#""Sync failed" err=< exit status 2 > ipFamily="IPv4""#, "Sync failed: exit status 2"),
            (r#""Cannot open" err="denied" file="/etc/a""#, r#"Cannot open: "denied" file="/etc/a""#),
            ("pull: rpc error: code = Unknown desc = no such host", "pull: no such host"),
            ("limit memory=1Gi is too low", "limit memory=1Gi is too low"),
        ] {
            assert_eq!(without_framing(text), wanted);
        }
    }
}
