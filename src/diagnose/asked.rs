//! Whether the input already holds what a command would print.

use crate::model::{Key, World};
use crate::parse::host::{HostData, Measure};
use crate::parse::item::Form;
use crate::parse::resource::kind_named;
use crate::source::Run;

pub fn is_answered(world: &World, command: &str) -> bool {
    let command = command.split_once(" # ").map_or(command, |(command, _where)| command).trim_start_matches("sudo ");
    let words: Vec<_> = command.split(' ').collect();
    let after = |flag| words.iter().position(|word| *word == flag).and_then(|at| words.get(at + 1)).copied();
    let has_filesystems = |measure| {
        world.hosts.iter().any(
            |record| matches!(&record.says, HostData::Filesystem(row) if (row.measure == Measure::Inodes) == measure),
        )
    };
    match words[..] {
        _ if world.commands.iter().any(|typed| typed.quote.text.trim_end().ends_with(command)) => true,
        ["df", flag] => has_filesystems(flag == "-i"),
        ["journalctl", ..] => after("-u").is_some_and(|unit| {
            world
                .logs
                .iter()
                .any(|log| log.writer.unit == unit || log.entries.first().is_some_and(|entry| entry.unit == unit))
        }),
        ["systemctl", "status", name] => {
            world.hosts.iter().any(|record| matches!(&record.says, HostData::Unit(unit) if unit.name == name))
        }
        ["kubectl" | "oc", verb, first, ref rest @ ..] => {
            let next = rest.first().copied().filter(|word| !word.starts_with('-')).unwrap_or_default();
            let (kind, name) =
                first.split_once('/').unwrap_or(if verb == "logs" { ("pod", first) } else { (first, next) });
            let Some(kind) = kind_named(kind) else { return false };
            let key = world.resolve(&Key::new(kind, after("-n").unwrap_or_default(), name));
            let mut objects = world
                .all(kind)
                .filter(|object| object.key.shares_namespace(&key) && (name.is_empty() || object.key.name == name));
            let was_typed = world
                .commands
                .iter()
                .any(|typed| typed.verb == verb && typed.about.as_ref().is_some_and(|about| about.may_be(&key)));
            let wants_previous = rest.contains(&"--previous");
            match verb {
                "logs" => {
                    let is_previous = |text: &str| text.split(' ').any(|word| word == "--previous" || word == "-p");
                    world.logs_of(&key).any(|log| !wants_previous || log.run == Run::Previous)
                        || (was_typed
                            && world
                                .commands
                                .iter()
                                .any(|typed| typed.verb == verb && is_previous(&typed.quote.text) == wants_previous))
                }
                "describe" => {
                    was_typed
                        || objects.any(|object| {
                            object.form == Form::Describe && object.has_events.is_some() && !object.is_damaged
                        })
                }
                "get" if kind == "Event" => {
                    world.commands.iter().any(|typed| typed.verb == verb && typed.quote.text.contains(" event"))
                }
                "get" => {
                    !rest.iter().any(|word| word.starts_with("-o") || word.starts_with("--"))
                        && (was_typed || world.has_listing(kind, &key.namespace))
                }
                _ => false,
            }
        }
        _ => false,
    }
}
