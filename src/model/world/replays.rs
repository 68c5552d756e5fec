//! A command that a paste shows twice, with a change to the cluster in between. Only then is the second known to be later.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use crate::cite::{Position, Quote};
use crate::model::{CommandLine, Health, Key, Object, stem};
use crate::parse::item::Form;

const CHANGES: [&str; 9] = ["apply", "create", "delete", "edit", "patch", "replace", "rollout", "scale", "set"];
/// No one types more into a ticket.
const MOST_COMMANDS: usize = 200;
const REMARKS_OF_A_TICKET: usize = 2000;

impl World {
    /// Whether the command that printed this error was run again after a change, and then printed none.
    pub fn has_succeeded_since(&self, error: &Quote) -> bool {
        let output = replay(&self.commands, error).filter(|_| self.loose_messages.len() <= REMARKS_OF_A_TICKET);
        let mut errors =
            self.loose_messages.iter().filter(|message| message.is_command_error).map(|message| &message.quote);
        output.is_some_and(|output| !errors.any(|other| other.file == error.file && output.contains(&other.position())))
    }

    pub fn has_command_after(&self, output: &Quote) -> bool {
        let mut typed = self.commands.iter().rev().take(MOST_COMMANDS).map(|command| &command.quote);
        typed.any(|next| next.file == output.file && next.position() > output.position())
    }
}

/// Where the output stands of the last run of the command that printed `output`.
fn replay(commands: &[CommandLine], output: &Quote) -> Option<Range<Position>> {
    let commands = Some(commands).filter(|commands| commands.len() <= MOST_COMMANDS)?;
    let typed: Vec<_> = commands.iter().filter(|command| command.quote.file == output.file).collect();
    let first = typed.iter().rposition(|command| command.quote.position() < output.position())?;
    let again = typed.iter().rposition(|command| command.quote.text == typed[first].quote.text)?;
    let is_changed = typed[first + 1..again + 1].iter().any(|command| CHANGES.contains(&command.verb.as_str()));
    let end = typed.get(again + 1).map_or((u32::MAX, 0), |next| next.quote.position());
    is_changed.then(|| typed[again].quote.position()..end)
}

/// The failing pods that a second listing no longer has, while it shows their workload well.
pub fn replaced_pods(objects: &[Object], commands: &[CommandLine]) -> FxHashSet<Key> {
    if !commands.iter().any(|command| CHANGES.contains(&command.verb.as_str())) {
        return FxHashSet::default();
    }
    let rows = objects.iter().filter(|object| object.form == Form::Table && object.pod().is_some());
    let mut by_workload = FxHashMap::<_, Vec<_>>::default();
    for row in rows.take(MOST_COMMANDS * 10) {
        let alike = by_workload.entry((&row.quote.file, &row.key.namespace, stem(&row.key.name))).or_default();
        alike.push((row, Health::of(row).is_healthy()));
    }
    let is_replaced = |row: &Object, alike: &[(&Object, bool)]| {
        let Some(output) = replay(commands, &row.quote) else { return false };
        let mut later = alike.iter().filter(|(other, _)| output.contains(&other.quote.position())).peekable();
        later.peek().is_some() && later.all(|(other, is_well)| *is_well && other.key != row.key)
    };
    let gone = by_workload
        .values()
        .flat_map(|alike| alike.iter().filter(|(row, is_well)| !is_well && is_replaced(row, alike)));
    gone.map(|(row, _)| row.key.clone()).collect()
}
