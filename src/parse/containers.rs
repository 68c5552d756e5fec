//! Rows of a runtime's list of containers: `crictl ps -a`, `docker ps -a` and `talosctl containers -k`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until};
use nom::character::complete::{alpha1, char, i64 as number, space1};
use nom::combinator::{map_opt, opt, value, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};
use serde::Serialize;

use crate::time::When;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    /// It has not been started.
    Created,
    #[default]
    Running,
    Exited,
}

/// Parts that the row does not show are empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ContainerRow<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub pod: &'a str,
    pub namespace: &'a str,
    /// How often the kubelet has restarted it.
    pub attempt: i64,
    pub state: RunState,
    pub exit_code: Option<i64>,
    pub created: When,
    pub finished: When,
}

pub fn is_header(line: &str) -> bool {
    let has = |title| line.split_ascii_whitespace().any(|word| word == title);
    line.starts_with("CONTAINER") && has("IMAGE") && has("CREATED")
}

pub fn row(line: &str) -> Option<ContainerRow<'_>> {
    alt((crictl, docker, talos)).parse(line).ok().map(|(_, row)| row)
}

/// `ID IMAGE CREATED STATE NAME ATTEMPT POD-ID`, since 1.24 `POD` and since 1.32 `NAMESPACE`.
fn crictl(input: &str) -> IResult<&str, ContainerRow<'_>> {
    let ago = preceded(space1, terminated(duration, tag(" ago")));
    let mut row = (id, cell, ago, map_opt(cell, state), cell, preceded(space1, number), cell, opt(cell), opt(cell));
    let (rest, (id, _, created, state, name, attempt, _, pod, namespace)) = row.parse(input)?;
    let [pod, namespace] = [pod, namespace].map(|name| name.filter(|&name| name != "unknown").unwrap_or_default());
    Ok((rest, ContainerRow { id, name, pod, namespace, attempt, state, created, ..ContainerRow::default() }))
}

/// `ID IMAGE "COMMAND" CREATED STATUS PORTS k8s_NAME_POD_NAMESPACE_UID_ATTEMPT`
fn docker(input: &str) -> IResult<&str, ContainerRow<'_>> {
    let command = (space1, char('"'), take_until("\" "), char('"'));
    let exited = (delimited(tag("Exited ("), number, tag(") ")), duration);
    let status = alt((
        value((RunState::Running, None, When::Unknown), tag("Up ")),
        value((RunState::Created, None, When::Unknown), tag("Created")),
        exited.map(|(code, finished)| (RunState::Exited, Some(code), finished)),
    ));
    let part = || preceded(char('_'), take_till1(|letter| letter == '_'));
    let names = (take_until(" k8s_"), tag(" k8s"), part(), part(), part(), part(), preceded(char('_'), number));
    let mut row = (id, cell, command, delimited(space1, duration, (tag(" ago"), space1)), status, names);
    let (rest, (id, _, _, created, (state, exit_code, finished), (_, _, name, pod, namespace, _, attempt))) =
        row.parse(input)?;
    Ok((rest, ContainerRow { id, name, pod, namespace, attempt, state, exit_code, created, finished }))
}

/// `NODE k8s.io └─ NAMESPACE/POD:NAME[:ID] IMAGE PID STATE`
fn talos(input: &str) -> IResult<&str, ContainerRow<'_>> {
    let part = || take_till1(|letter| matches!(letter, '/' | ':' | ' '));
    let names = (part(), preceded(char('/'), part()), preceded(char(':'), part()), opt(preceded(char(':'), part())));
    let mut row = (word, space1, tag("k8s.io"), cell, space1, names, cell, cell, map_opt(cell, state));
    let (rest, (_, _, _, _, _, (namespace, pod, name, id), _, _, state)) = row.parse(input)?;
    Ok((rest, ContainerRow { id: id.unwrap_or_default(), name, pod, namespace, state, ..ContainerRow::default() }))
}

fn word(input: &str) -> IResult<&str, &str> {
    take_till1(|letter: char| letter.is_ascii_whitespace()).parse(input)
}

fn cell(input: &str) -> IResult<&str, &str> {
    preceded(space1, word).parse(input)
}

fn id(input: &str) -> IResult<&str, &str> {
    verify(word, is_id).parse(input)
}

pub fn is_id(text: &str) -> bool {
    matches!(text.len(), 12 | 13 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn state(text: &str) -> Option<RunState> {
    match text {
        "Running" | "CONTAINER_RUNNING" => Some(RunState::Running),
        "Exited" | "CONTAINER_EXITED" => Some(RunState::Exited),
        "Created" | "CONTAINER_CREATED" => Some(RunState::Created),
        _ => None,
    }
}

/// `6 minutes`, `About an hour`, `Less than a second`
fn duration(input: &str) -> IResult<&str, When> {
    let count = alt((value(1, alt((tag("About an"), tag("About a")))), value(0, tag("Less than a")), number));
    let unit = map_opt(alpha1, |name: &str| match name.trim_end_matches('s') {
        "second" => Some(1),
        "minute" => Some(60),
        "hour" => Some(3600),
        "day" => Some(86_400),
        "week" => Some(7 * 86_400),
        "month" => Some(30 * 86_400),
        "year" => Some(365 * 86_400),
        _ => None,
    });
    let (rest, (count, unit)) =
        (verify(count, |count| (0..1000).contains(count)), preceded(char(' '), unit)).parse(input)?;
    Ok((rest, When::ago(count * unit, (count + 1) * unit)))
}
