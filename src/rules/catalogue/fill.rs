//! Puts an incident's own names and numbers into a rule's texts.

use ecow::EcoString;

/// The holes that are known.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Values(Vec<(EcoString, EcoString)>);

impl Values {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    /// The first value for a name stays.
    pub fn set(&mut self, name: &str, value: impl Into<EcoString>) {
        let value = value.into();
        if !value.is_empty() && self.get(name).is_none() {
            self.0.push((name.into(), value));
        }
    }

    pub fn add_missing(&mut self, other: &Self) {
        for (name, value) in &other.0 {
            self.set(name, value.clone());
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// The text with its holes filled, or `None` if one is unknown. Holes between backticks are quoted for the shell.
pub fn fill(text: &str, values: &Values) -> Option<String> {
    substitute(text, false, values, |_| None)
}

/// A command, with `<name>` for each hole that is unknown.
pub fn fill_command(text: &str, values: &Values) -> String {
    substitute(text, true, values, |name| Some(format!("<{name}>"))).unwrap_or_default()
}

/// The names of a text's holes.
pub fn holes(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    substitute(text, false, &Values::default(), |name| {
        names.push(name.to_owned());
        Some(String::new())
    });
    names
}

/// Text from the input as one inert word of a shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:@=,+%".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    // A backtick would end the command's code span in the report.
    let printable: String = text.chars().filter(|&letter| !letter.is_control() && letter != '`').collect();
    shlex::try_quote(&printable).map(Into::into).unwrap_or_default()
}

fn substitute(
    text: &str,
    mut in_command: bool,
    values: &Values,
    mut unknown: impl FnMut(&str) -> Option<String>,
) -> Option<String> {
    let mut out = String::with_capacity(text.len() + 64);
    let mut rest = text;
    while let Some(at) = memchr::memchr3(b'{', b'}', b'`', rest.as_bytes()) {
        out.push_str(&rest[..at]);
        let (mark, after) = rest[at..].split_at(1);
        let name_length = after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(0);
        if mark == "{" && name_length > 0 && after[name_length..].starts_with('}') {
            match (&after[..name_length], values.get(&after[..name_length])) {
                (_, Some(value)) if in_command => out.push_str(&shell_word(value)),
                (_, Some(value)) => out.extend(value.chars().map(|letter| if letter == '`' { '\'' } else { letter })),
                ("namespace", None) if out.ends_with(" -n ") => out.truncate(out.len() - " -n ".len()),
                ("container", None) if out.ends_with(" -c ") => out.truncate(out.len() - " -c ".len()),
                ("node", None) if out.ends_with("# on ") => out.push_str("the node"),
                (name, None) => out.push_str(&unknown(name)?),
            }
            rest = &after[name_length + 1..];
        } else {
            in_command ^= mark == "`";
            out.push_str(mark);
            rest = after.strip_prefix(mark).filter(|_| mark != "`").unwrap_or(after);
        }
    }
    out.push_str(rest);
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_quoted_only_inside_commands() {
        let mut values = Values::default();
        values.set("pod", "a; rm `x`");
        let filled = fill("See {pod}: `kubectl logs {pod} -n {namespace} -o '{{.a}}'`.", &values);
        assert_eq!(filled.unwrap(), "See a; rm 'x': `kubectl logs 'a; rm x' -o '{.a}'`.");
    }

    #[test]
    fn an_unknown_hole_fails_a_text_and_is_shown_in_a_command() {
        assert_eq!(fill("on {node}", &Values::default()), None);
        assert_eq!(fill_command("kubectl describe node {node}", &Values::default()), "kubectl describe node <node>");
        assert_eq!(fill_command("df -h # on {node}", &Values::default()), "df -h # on the node");
    }
}
