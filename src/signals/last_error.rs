//! The innermost error with which a log ends.

use super::LastError;
use crate::cite::Quote;
use crate::parse::error_chain::{TraceLine, trace_line};
use crate::parse::log::Level;
use crate::rules::words::says;
use crate::thresholds::LINES_OF_A_SHUTDOWN;

/// A longer line that tells of an exit code also tells what the failed program printed.
const LONGEST_ECHO: usize = 400;

pub struct Line<'t> {
    pub text: &'t str,
    pub level: Option<Level>,
    pub is_error: bool,
    /// It goes on from the line above, in one entry of a log.
    pub is_continued: bool,
}

/// The first of some lines of a quote, with the rest of its message where that is wrapped.
pub fn quote(whole: &Quote, lines: &[Line<'_>]) -> Quote {
    const MOST_LINES: usize = 4;
    let is_wrapped =
        |line: &&Line<'_>| line.is_continued && line.text.starts_with(' ') && trace_line(line.text).is_none();
    let last = lines[1..].iter().take(MOST_LINES).take_while(is_wrapped).last().unwrap_or(&lines[0]);
    let offset = |text: &str| text.as_ptr() as usize - whole.text.as_ptr() as usize;
    whole.lines_at(offset(lines[0].text)..offset(last.text) + last.text.len()).0
}

/// Which line it is. An exception says more than the fatal line after it, and that more than a plain error.
pub fn find(lines: &[Line<'_>]) -> Option<(usize, LastError)> {
    let traces: Vec<_> = lines.iter().map(|line| trace_line(line.text)).collect();
    let mut calm = (0..lines.len()).rev().filter(|&at| {
        traces[at].is_none()
            && !lines[at].is_error
            && !lines[at].is_continued
            && !lines[at].text.starts_with([' ', '\t'])
    });
    let closing = calm.nth(LINES_OF_A_SHUTDOWN).map_or(0, |at| at + 1)..lines.len();
    let is_an_echo = |text: &str| text.len() <= LONGEST_ECHO && says(text, "after-error");
    let is_telling = |at: &usize| !is_an_echo(lines[*at].text) && !says(lines[*at].text, "of-a-request");
    let is_raised = |&at: &usize| match traces[at] {
        Some(TraceLine::Error(_)) => true,
        _ => at > 0 && traces[at - 1] == Some(TraceLine::Heading),
    };
    if let Some(mut at) = closing.clone().filter(is_raised).rfind(is_telling) {
        let cause_above =
            |at| (0..at).rfind(|above| is_raised(above) || traces[*above] == Some(TraceLine::DirectCause));
        while let Some(cause) =
            cause_above(at).filter(|above| !is_raised(above)).and_then(|above| (0..above).rfind(is_raised))
        {
            at = cause;
        }
        let is_traced = traces.contains(&Some(TraceLine::Frame)) || !lines[at].text.starts_with("Error: ");
        return Some((at, if is_traced { LastError::Fatal } else { LastError::Plain }));
    }
    if let Some(at) = closing.clone().filter(|&at| lines[at].level == Some(Level::Fatal)).rfind(is_telling) {
        return Some((at, LastError::Fatal));
    }
    // What follows an error with no level is often only its details or a usage text.
    let is_error = |at: &usize| lines[*at].is_error && traces[*at].is_none();
    let is_telling = |at: &usize| is_telling(at) && !says(lines[*at].text, "routine");
    let last = closing.clone().filter(is_error).rfind(is_telling)?;
    let run =
        (closing.start..=last).rev().filter(|&at| !lines[at].is_continued).take_while(is_error).filter(is_telling);
    let first = run.max_by_key(|&at| (lines[at].level, if lines[at].level.is_some() { at } else { last - at }))?;
    Some((first, LastError::Plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error(log: &str) -> &str {
        let lines: Vec<_> = log
            .lines()
            .map(|text| Line { text, level: None, is_error: text.contains("ERROR"), is_continued: false })
            .collect();
        find(&lines).map_or("", |(at, _)| lines[at].text)
    }

    #[test]
    fn the_innermost_error_is_taken() {
        let java = "a.StartException: no bean\n\tat a.B(B.java:1)\nCaused by: a.KeyException: no key\n\t... 9 more";
        assert_eq!(last_error(java), "Caused by: a.KeyException: no key");
        let wrapped = "OSError: no disk\nThe above exception was the direct cause of the following exception:\nAppError: no start";
        assert_eq!(last_error(wrapped), "OSError: no disk");
        assert_eq!(last_error("KeyError: 'PORT'\nERROR Worker failed to boot."), "KeyError: 'PORT'");
    }

    #[test]
    fn an_exit_code_is_an_error_of_its_own_only_with_the_programs_output() {
        assert_eq!(last_error("ERROR the hook ended: exit status 2"), "");
        let with_output = format!("ERROR the hook ended: exit status 2, stderr: {}", "no such tier; ".repeat(30));
        assert_eq!(last_error(&with_output), with_output);
    }

    #[test]
    fn an_error_that_the_log_goes_on_from_is_not_its_last() {
        assert_eq!(last_error(&format!("KeyError: 'PORT'\n{}", "served\n".repeat(20))), "");
    }
}
