//! The names of people, buckets and projects, where no label says what they are.

use crate::report::mask::lists::{DOMAINS, List, Words};
use crate::report::mask::words::{Word, head, tail};

static COMMON_USERS: List = List::new(|| Words::under("[common-users]", DOMAINS));

pub fn named(word: Word<'_>) -> Option<&str> {
    let name = word.text.trim_end_matches('.');
    let before = word.before.trim_end_matches(['"', '\\']);
    let is_refused = before.ends_with("User ") && head(word.after, 12).contains("\" cannot");
    let has_home = word.before.ends_with("/home/") || word.before.ends_with("/Users/") || before.ends_with("\\Users");
    let is_session = word.before.strip_suffix('/').and_then(|path| tail(path, 80).rsplit_once('/'));
    let is_session = is_session.is_some_and(|(start, _role)| start.ends_with(":assumed-role"));
    let is_bucket = ["s3://", "gs://", ":s3:::"].iter().any(|scheme| word.before.ends_with(scheme));
    // In the table of commands that `minikube logs` prints, the version follows the user.
    let is_in_audit = ["| v1.", "│ v1."].iter().any(|cell| head(word.after, 64).trim_start().starts_with(cell))
        && tail(word.before, 4).trim_end().ends_with(['|', '│']);
    let is_named = is_in_audit
        || is_refused
        || has_home
        || is_session
        || is_bucket
        || name.starts_with("ocid1.")
        || is_project(word);
    (is_named && name.len() >= 3 && !COMMON_USERS.has(name)).then_some(name).or_else(|| of_windows(word))
}

/// Cloud SQL's `project:region:instance`.
fn is_project(word: Word<'_>) -> bool {
    const AREAS: [&str; 8] = ["us", "europe", "asia", "australia", "northamerica", "southamerica", "me", "africa"];
    let rest = word.after.strip_prefix(':').filter(|_| !word.before.ends_with(':'));
    let region = rest.and_then(|rest| head(rest, 32).split_once(':')?.0.split_once('-'));
    region.is_some_and(|(area, place)| {
        AREAS.contains(&area) && !place.contains('-') && place.ends_with(|last: char| last.is_ascii_digit())
    })
}

/// `DOMAIN\user`. After one backslash, `n`, `r`, `t`, `u` and `x` are more likely escapes.
fn of_windows(word: Word<'_>) -> Option<&str> {
    let rest = word.after.strip_prefix("\\\\").or(word.after.strip_prefix('\\'))?;
    let user = Word::next(head(rest, 64), 0).filter(|user| user.start() == 0 && !user.after.starts_with('\\'))?.text;
    let is_domain =
        word.text.len() >= 3 && word.text.starts_with(char::is_uppercase) && !word.text.contains(char::is_lowercase);
    let is_user =
        user.len() >= 3 && user.starts_with(|first: char| first.is_ascii_lowercase() && !"nrtux".contains(first));
    let whole = &word.onward()[..word.place_of(user).end - word.start()];
    (is_domain && is_user && !word.before.ends_with('\\')).then(|| whole.trim_end_matches('.'))
}
