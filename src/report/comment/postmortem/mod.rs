//! A draft of a post-mortem in Markdown, with a marked blank for what saved output cannot tell.

mod moments;

use super::Markup::Markdown;
use super::{Blocks, LIST, STEPS, answers, brief};
use crate::prose::{count, distinct};
use crate::report::outline::{self, Detail, Outline, Step};
use crate::report::words;
use crate::{Confidence, Evidence, Incident, Report, Status};

const TOLD: usize = 3;

struct Draft<'r> {
    out: Blocks,
    outline: Outline<'r>,
    told: Vec<&'r Incident>,
    others: Vec<&'r Incident>,
}

/// The report must hold its timeline.
pub fn render(report: &Report, detail: Detail) -> String {
    let outline = Outline::new(report, detail, TOLD);
    // A post-mortem is most often written when the trouble is over.
    let is_history = outline.leading.is_empty() && report.unexplained.is_empty();
    let mut told = if is_history { &outline.earlier } else { &outline.leading }.clone();
    told.truncate(outline.most(TOLD));
    let others = report.incidents.iter().filter(|each| !told.iter().any(|told| std::ptr::eq(*told, *each))).collect();
    let mut draft = Draft { out: Blocks::new(Markdown, detail.all), outline, told, others };
    let subject = draft.told.first().map_or("The cause is not known", |first| words::title(first));
    draft.out.heading(1, &format!("Post-mortem: {subject}"));
    draft.out.blocks.push("A draft from saved output. **[TO FILL: …]** marks what that cannot tell.".into());
    let sections: [(_, fn(&mut Draft<'_>)); 7] = [
        ("Summary", summary),
        ("Impact", impact),
        ("Root cause", root_cause),
        ("Timeline", timeline),
        ("Resolution", resolution),
        ("Actions", actions),
        ("Open questions", open_questions),
    ];
    for (heading, write) in sections {
        draft.out.heading(2, heading);
        write(&mut draft);
    }
    draft.out.blocks.push("---".into());
    draft.out.labelled("Left out", &draft.outline.left_out().join("; "));
    draft.out.sources(&report.cluster, &report.coverage);
    draft.out.finish()
}

fn blank(what: &str) -> String {
    format!("**[TO FILL: {what}]**")
}

fn cited(evidence: Option<&Evidence>) -> String {
    evidence.map(|evidence| format!(" ({})", Markdown.code(&words::place(evidence)))).unwrap_or_default()
}

/// The cause in general words, and the thing to change.
fn title(incident: &Incident) -> String {
    let object = incident.object.as_ref().map(|object| format!(" ({object})"));
    format!("{}{}", words::title(incident), object.unwrap_or_default())
}

fn summary(Draft { out, outline, told, others }: &mut Draft<'_>) {
    for incident in told.iter() {
        let summary = Markdown.prose(&words::summary(incident));
        out.blocks.push(format!("{summary}{} {}", cited(incident.evidence.first()), course(incident)));
    }
    if let Some((_, sentence)) = outline.verdict().filter(|_| told.is_empty()) {
        out.sentence(sentence);
    }
    if !others.is_empty() {
        out.sentence(&format!(
            "The input shows {}, listed under Root cause.",
            count(others.len() as u64, "other incident")
        ));
    }
}

/// When it began and ended.
fn course(incident: &Incident) -> String {
    let began = match &incident.onset {
        Some(onset) => format!("It was first seen {}", words::at(onset)),
        None => format!("It began {}", blank("when")),
    };
    match (incident.status, &incident.recovered_at) {
        (_, Some(end)) => format!("{began}, and was over {}.", words::at(end)),
        (Status::Recovered, None) => format!("{began}, and was over by the capture."),
        (Status::Ongoing, None) => format!("{began}, and still held at the capture."),
        (Status::Unknown, None) => format!("{began}. The input does not show whether it has ended."),
    }
}

fn impact(Draft { out, outline, told, .. }: &mut Draft<'_>) {
    let most = out.most(5);
    let explained = told.iter().map(|incident| {
        let mut objects = outline::sufferers(incident);
        objects.extend(incident.object.iter().filter(|_| incident.affected.is_empty()));
        let what = if objects.is_empty() {
            blank("what was affected")
        } else {
            Markdown.prose(&words::objects(&objects, most))
        };
        let length = incident.duration.as_ref().map_or_else(|| blank("how long"), words::duration);
        // The duration is from the first one's onset to the last one's recovery.
        let is_of_the_longest = objects.len() > 1 && incident.duration.as_ref().is_some_and(|length| !length.at_least);
        let bound = if is_of_the_longest { "up to " } else { "" };
        format!("{what}: affected for {bound}{length}{}", cited(incident.evidence.last()))
    });
    let unexplained = outline.report.unexplained.iter();
    let unexplained = unexplained.map(|harm| {
        let objects: Vec<_> = harm.affected.iter().collect();
        let all =
            if objects.len() > 1 { format!(" It affects: {}.", words::objects(&objects, most)) } else { String::new() };
        format!("{}{}", Markdown.prose(&format!("{}{all}", harm.summary)), cited(harm.evidence.first()))
    });
    out.list("", explained.chain(unexplained), LIST);
    out.blocks.push(blank("what users and customers noticed, and how many"));
}

fn root_cause(Draft { out, told, others, .. }: &mut Draft<'_>) {
    if told.is_empty() {
        out.blocks.push(blank("the cause, which the input does not show"));
    }
    for incident in told.iter() {
        out.heading(3, &title(incident));
        let (cause, meaning) = (&incident.cause, words::meaning(incident.confidence));
        out.sentence(&format!("`{cause}` is {}. {meaning}", incident.confidence));
        out.steps(&outline::steps(incident), STEPS);
        out.list("Changed shortly before", incident.changed_before.iter().map(|entry| answers::entry(entry, "")), LIST);
        if incident.changed_before.is_empty() {
            out.blocks.push(format!("The input shows no change shortly before. {}", blank("what set it off")));
        }
        for (label, items) in
            outline::remarks(incident, false).iter().filter(|(label, _)| matches!(*label, "Note" | "Set aside"))
        {
            out.remarks(label, items);
        }
    }
    let others = others.iter().map(|incident| brief(Markdown, incident) + &cited(incident.evidence.first()));
    out.list("Other incidents", others, LIST);
}

fn timeline(Draft { out, outline, told, .. }: &mut Draft<'_>) {
    let moments = moments::choose(outline.report, told);
    if moments.is_empty() {
        out.sentence("The input holds no events or dated lines about it.");
    }
    out.list("", moments.into_iter().map(|(entry, role)| answers::entry(entry, role)), usize::MAX);
    out.blocks.push(blank("when and how it was noticed, and who responded"));
}

fn resolution(Draft { out, told, .. }: &mut Draft<'_>) {
    let ends = told.iter().map(|incident| {
        let title = Markdown.prose(&title(incident));
        match (&incident.recovery, incident.status) {
            (Some(entry), _) => format!("{title}: recovered, as this shows. {}", answers::entry(entry, "")),
            (None, Status::Recovered) => format!("{title}: over by the capture. {}", blank("when it ended")),
            (None, Status::Ongoing) => format!("{title}: not resolved at the capture. {}", blank("when it ended")),
            (None, Status::Unknown) => format!("{title}: {}", blank("whether and when it ended")),
        }
    });
    out.list("", ends, usize::MAX);
    out.blocks.push(blank("what was done to end it"));
}

fn actions(Draft { out, outline, told, others }: &mut Draft<'_>) {
    let live = told.iter().chain(others.iter()).filter(|incident| !words::fix(incident).is_empty());
    let fixes = live.map(|incident| match &incident.object {
        Some(object) => format!("{object}: {}", incident.fix),
        None => incident.fix.clone(),
    });
    let risks = outline.report.advisories.iter().map(|risk| format!("{} {}", risk.summary, risk.fix));
    let tasks = distinct(fixes.chain(risks));
    out.list("", tasks.iter().map(|task| format!("[ ] {}", Markdown.prose(task))), LIST);
    out.blocks.push(blank("what will keep it from happening again, with an owner and a date for each action"));
}

fn open_questions(Draft { out, outline, told, .. }: &mut Draft<'_>) {
    let doubts = told.iter().filter(|incident| incident.confidence == Confidence::Possible);
    let doubts = doubts.map(|incident| format!("Is `{}` really the cause? Others would fit too.", incident.cause));
    let assumptions = told.iter().flat_map(|incident| &incident.assumptions).map(|text| format!("Is this so? {text}"));
    out.list("", distinct(doubts.chain(assumptions)).iter().map(|question| Markdown.prose(question)), LIST);
    for harm in outline.report.unexplained.iter().take(out.most(TOLD)) {
        out.labelled("Not explained", &harm.summary);
        out.steps(&harm.evidence.iter().map(Step::of).collect::<Vec<_>>(), 2);
    }
    let mut commands = outline.requests();
    commands.truncate(out.most(LIST));
    if !commands.is_empty() {
        out.sentence("The output of these would tell more:");
        out.blocks.push(Markdown.block(&commands.join("\n")));
    }
    out.blocks.push(blank("why it was not prevented or noticed sooner"));
}
