//! The way to every string that may hold something from the input.

use serde_json::Value;

use crate::wire::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Words,
    /// Of an object. It stays even where a password happens to equal it, as do the next two.
    Name,
    Path,
    Host,
}

pub trait Strings {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort));
}

impl Strings for String {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        visit(self, Sort::Words);
    }
}

impl<T: Strings> Strings for Option<T> {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        self.iter_mut().for_each(|item| item.each(visit));
    }
}

impl<T: Strings> Strings for Vec<T> {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        self.iter_mut().for_each(|item| item.each(visit));
    }
}

impl<A: Strings, B: Strings> Strings for (&mut A, &mut B) {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        self.0.each(visit);
        self.1.each(visit);
    }
}

impl Strings for ObjectName {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        let Self { kind, namespace, name } = self;
        namespace.each(&mut |text, _| visit(text, Sort::Name));
        visit(name, if matches!(kind.as_str(), "Node" | "Host" | "Machine") { Sort::Host } else { Sort::Name });
    }
}

/// Every field must be listed, so that a new one cannot slip past the mask. Those after `;` hold no input.
macro_rules! strings {
    ($($type:ident { $($field:ident $(as $sort:ident)?),* ; $($own:ident),* })*) => {$(
        impl Strings for $type {
            fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
                let Self { $($field,)* $($own: _,)* } = self;
                $(strings!(@visit visit $field $($sort)?);)*
            }
        }
    )*};
    (@visit $visit:ident $field:ident) => { $field.each($visit) };
    (@visit $visit:ident $field:ident $sort:ident) => { $field.each(&mut |text, _| $visit(text, Sort::$sort)) };
}

strings! {
    Report { incidents, unexplained, advisories, cluster, unmatched, timeline, decisions, coverage; schema_version, ignored, timeline_left_out }
    Decision { object, reason, evidence; cause, ruling }
    Cluster {
        hosts as Host, version, platform, captured_at_source, upgrade, missing;
        nodes, nodes_ready, captured_at, captured_at_is_estimate, layouts
    }
    Incident {
        summary, object, affected, evidence, chain, fix, notes, assumptions, set_aside, ask_for, changed_before, history,
        recovery;
        cause, refines, title, confidence, status, onset, last_seen, recovered_at, duration, signature, likeness
    }
    History { latest; matches, searched }
    PastIncident { id as Name, cluster_version; captured_at }
    Evidence { file as Path, text; line, column, end_line }
    Link { text; basis, evidence }
    SetAside { why; cause }
    Unexplained { summary, affected, evidence, ask_for; candidates }
    Advisory { summary, object, evidence, fix; cause }
    Unmatched { text; count }
    Entry { object, workload, node as Host, reason, text, evidence; first, last, count, source, warning, onset_of }
    Coverage { files; bytes_read, files_read, understood, out_of_focus }
    Timeline { cluster, entries, coverage; schema_version, undated, left_out }
    Story { cluster, object, state, incidents, answers, timeline, coverage; schema_version }
    Answer { text, facts, advice, assumptions, ask_for; question, known }
    Fact { text, evidence; }
    Difference { before, after, new, unchanged, fixed, unproved, unexplained, changes; schema_version }
    Side { cluster, coverage; }
    Gone { incident, now; }
    Change { object, text, before, after; aspect }
    FileNote { file as Path, reason; outcome }
}

impl Strings for Value {
    fn each(&mut self, visit: &mut dyn FnMut(&mut String, Sort)) {
        walk(self, Sort::Words, visit);
    }
}

fn walk(value: &mut Value, sort: Sort, visit: &mut dyn FnMut(&mut String, Sort)) {
    match value {
        Value::String(text) => visit(text, sort),
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, sort, visit)),
        Value::Object(fields) => {
            let is_host = sort == Sort::Host || fields.get("kind").is_some_and(|kind| kind == "Node" || kind == "Host");
            let mut renamed = Vec::new();
            let mut copy = String::new();
            for (key, field) in fields.iter_mut() {
                let sort = match key.as_str() {
                    "name" | "metadata" if is_host => Sort::Host,
                    "node" | "nodeName" | "hosts" | "hostname" | "kubernetes.io/hostname" => Sort::Host,
                    "name" | "namespace" | "kind" | "file" | "cause" => Sort::Name,
                    _ => Sort::Words,
                };
                walk(field, sort, visit);
                // Keys come from the input too: a label's prefix is a domain.
                copy.clone_from(key);
                visit(&mut copy, Sort::Name);
                if copy != *key {
                    renamed.push((key.clone(), copy.clone()));
                }
            }
            for (old, new) in renamed {
                let field = fields.swap_remove(&old).unwrap_or_default();
                fields.insert(new, field);
            }
        }
        _ => {}
    }
}
