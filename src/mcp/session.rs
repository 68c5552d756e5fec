//! The input, read once, and the answer to each call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::pages::{Pager, refusal};
use super::tools::{Call, Query, Timeline, Why};
use crate::browse::{Bundle, Output, Printer, get, grep, logs};
use crate::inquiry::{self, Focus, Target};
use crate::model::{Key, World};
use crate::report::mask::Masker;
use crate::report::text::{self, Screen};
use crate::report::{Detail, escape};
use crate::source::Snapshot;
use crate::time::time_or_age;
use crate::{Analyzer, Error, Input, Report};

/// Wide, as every wrapped line costs an assistant its indentation.
const SCREEN: Screen = Screen { width: 160, colour: false };

pub struct Session {
    analyzer: Analyzer,
    inputs: Vec<Input>,
    world: World,
    /// Before masking.
    report: Report,
    /// One for all answers, so that stand-ins agree.
    masker: Masker,
}

impl Session {
    pub fn load(mut analyzer: Analyzer, inputs: Vec<Input>, mut masker: Masker) -> Result<Self, Error> {
        analyzer.reading.snapshot = Some(Arc::new(Snapshot::take(&inputs, &analyzer.reading)?));
        analyzer.reading.keeps_sections = true;
        let (world, report) = analyzer.investigate(&inputs)?;
        // Teaches it the pods' secrets and the names of the hosts.
        masker.learn(&world).all(&mut report.cluster.clone());
        Ok(Self { analyzer, inputs, world, report, masker })
    }

    pub fn answer(&mut self, Call { query, page }: Call) -> Result<String, String> {
        let mut pager = Pager::new(page);
        let printed = catch_unwind(AssertUnwindSafe(|| self.print(query, &mut pager)));
        let printed =
            printed.unwrap_or_else(|_| Err(Error::new("a bug in kubemortem stopped this call; please report it")));
        printed.and_then(|()| pager.finish()).map_err(|error| {
            let mut message = error.to_string();
            self.masker.text(&mut message);
            refusal(&Error::new(message))
        })
    }

    fn print(&mut self, query: Query, pager: &mut Pager) -> Result<(), Error> {
        let Analyzer { reading, catalogue, options } = &self.analyzer;
        let bundle = Bundle::new(&self.inputs, reading, catalogue, options.captured_at);
        let mut printer = Printer::new(&mut self.masker, pager);
        let text = match query {
            Query::Get(query) => return get::run(&bundle, &query, &mut printer),
            Query::Grep(query) => return grep::run(&bundle, &query, &mut printer).map(drop),
            Query::Logs(query) if query.summary => {
                return logs::summarize(&bundle, &query, &self.world, &self.report, &mut printer);
            }
            Query::Logs(query) => return logs::run(&bundle, &query, &mut printer),
            Query::Diagnose(query) => {
                let mut report = self.report.clone();
                self.masker.all(&mut report);
                text::render(&report, Detail { all: query.all, ..Detail::default() }, SCREEN)
            }
            Query::Why(query) => self.why(query)?,
            Query::Timeline(query) => return self.timeline(query, pager),
        };
        text.lines().for_each(|line| pager.line(line));
        Ok(())
    }

    fn find(&self, object: &str, namespace: &Option<String>) -> Result<Key, Error> {
        object.parse::<Target>().map_err(Error::new)?.find(&self.world, namespace.as_slice())
    }

    fn why(&mut self, Why { object, namespace }: Why) -> Result<String, Error> {
        let key = self.find(&object, &namespace)?;
        let mut story = inquiry::why(&self.world, self.report.clone(), &key, Focus::of(&self.analyzer.options));
        self.masker.all(&mut story);
        Ok(text::story(&story, true, SCREEN))
    }

    /// An entry on each line, with its citation, so that any page stands by itself.
    fn timeline(
        &mut self,
        Timeline { object, namespace, node, since, until }: Timeline,
        pager: &mut Pager,
    ) -> Result<(), Error> {
        let time = |text: Option<String>| text.map(|text| time_or_age(&text).map_err(Error::new)).transpose();
        let node =
            node.map(|name| self.find(&format!("node/{}", name.trim_start_matches("node/")), &None)).transpose()?;
        let usual = Focus::of(&self.analyzer.options);
        let focus = Focus {
            since: time(since)?.or(usual.since),
            until: time(until)?.or(usual.until),
            object: object.map(|object| self.find(&object, &namespace)).transpose()?,
            node: node.map(|node| node.name),
            namespaces: namespace.map_or(usual.namespaces, |namespace| vec![namespace]),
            ..usual
        };
        let mut timeline =
            inquiry::Entries::new(&self.world, &self.report.incidents, &focus).timeline(&self.report, usize::MAX);
        self.masker.all(&mut timeline);
        if timeline.undated > 0 {
            pager
                .note(&format!("{} entries have a time that cannot be held against since or until.", timeline.undated));
        }
        pager.heading("time | object | reason | text | file:line");
        for entry in &timeline.entries {
            let shown = |moment: &Option<crate::wire::Moment>| {
                moment.as_ref().map_or("no time".into(), |moment| moment.shown.clone())
            };
            let repeats = if entry.count > 1 {
                format!(", {} times until {}", entry.count, shown(&entry.last))
            } else {
                String::new()
            };
            let object = entry.object.as_ref().map(ToString::to_string).unwrap_or_default();
            let onset = entry.onset_of.as_ref().map(|cause| format!(" (here began {cause})")).unwrap_or_default();
            let (first, reason, text, cited) = (shown(&entry.first), &entry.reason, &entry.text, &entry.evidence);
            pager.line(&escape::line(&format!(
                "{first}{repeats} | {object} | {reason}{onset} | {text} | {}:{}",
                cited.file, cited.line
            )));
        }
        Ok(())
    }
}
