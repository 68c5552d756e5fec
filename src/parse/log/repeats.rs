//! Tells the repeats of one warning from other warnings.

/// A warning repeats with new ids, times and delays, but with another address or code it is another warning.
pub fn stable_words(text: &str) -> String {
    let mut previous = "";
    let words =
        text.split(|letter: char| !letter.is_alphanumeric() && !".:-".contains(letter)).filter(|word| !word.is_empty());
    let stable =
        words.map(|word| stable_part(word.trim_end_matches(['.', ':']), std::mem::replace(&mut previous, word)));
    stable.collect::<Vec<_>>().join(" ")
}

/// What is left of a word without what changes from one try to the next.
fn stable_part<'t>(word: &'t str, previous: &str) -> &'t str {
    const COUNTED: [&str; 10] = ["attempt", "retry", "retries", "try", "tries", "pid", "id", "after", "in", "took"];
    const FIRST_EPHEMERAL_PORT: u16 = 32768;
    let is_id = |part: &str| {
        part.len() >= 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            || part.len() >= 6 && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let starts_with_digit = word.starts_with(|letter: char| letter.is_ascii_digit());
    let is_spelled_with =
        |letters: &str| word.chars().all(|letter| letter.is_ascii_digit() || letters.contains(letter));
    let is_duration = word.ends_with(['s', 'm', 'h']) && is_spelled_with(".hmsnµ");
    let is_time = is_spelled_with("-:.TZ") && (word.matches(':').count() >= 2 || word.matches('-').count() == 2);
    let is_measure = word.matches('.').count() == 1 && is_spelled_with(".");
    let is_count =
        is_spelled_with("") && COUNTED.iter().any(|name| previous.trim_end_matches(':').eq_ignore_ascii_case(name));
    let is_uuid = word.len() == 36 && word.matches('-').count() == 4;
    match word.trim_end_matches('-').rsplit_once(':') {
        _ if is_id(word) || is_uuid || starts_with_digit && (is_duration || is_time || is_measure || is_count) => "",
        Some((host, port)) if port.parse::<u16>().is_ok_and(|port| port >= FIRST_EPHEMERAL_PORT) => host,
        _ => word,
    }
}
