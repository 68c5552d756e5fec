//! Times as people type them in an option.

use super::When;

pub fn instant(text: &str) -> Result<i64, &'static str> {
    match super::date(text.trim()) {
        Ok(("", When::At(seconds))) => Ok(seconds),
        Ok(("", When::Clock { .. })) => Err("the time needs a zone: end it with Z or an offset such as +02:00"),
        _ => Err("write a time such as 2025-03-01T10:00:00Z"),
    }
}

/// A typed age is exact, unlike one that kubectl has rounded.
pub fn time_or_age(text: &str) -> Result<When, String> {
    match super::age(text.trim()) {
        Ok(("", When::Ago { min, .. })) => Ok(When::Ago { min, step: 1 }),
        _ => instant(text).map(When::At).map_err(|advice| format!("{advice}, or give an age such as 30m, 2h or 1d")),
    }
}
