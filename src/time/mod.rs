//! Instants and ages, and what can be proved about their order.

mod age;
mod date;
mod moment;
mod typed;
mod when;
mod window;

pub use age::{age, show_duration};
pub use date::{clock, date, digits};
pub use moment::{Moments, rfc3339};
pub use typed::{instant, time_or_age};
pub use when::When;
pub use window::{Window, instant_near};
