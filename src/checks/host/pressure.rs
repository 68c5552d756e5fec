//! Eviction thresholds that a host's disks or memory cross.

use super::Machine;
use crate::checks::{Hypothesis, Support};
use crate::model::host::{Disk, Known, Margin, Standing, show_size};
use crate::model::{HostRecord, Object};
use crate::parse::host::Measure;
use crate::rules::Precedence;
use crate::signals::Source;
use crate::thresholds::{EXHAUSTED_DISK, SCARCE_DISK};

pub fn check(machine: &Machine<'_, '_>) -> Vec<Hypothesis<'static>> {
    let margins = machine.host.margins(machine.host.runtime());
    let (memory, disks): (Vec<_>, Vec<_>) = margins.iter().partition(|margin| margin.gauge.disk == Disk::Memory);
    let disk = weigh(machine, &disks);
    let dropped = machine
        .host
        .dropped_disk_limits()
        .filter(|_| disk.as_ref().is_none_or(|disk| disk.support != Support::Proved))
        .map(|record| {
            let summary = format!(
                "The kubelet's hard eviction thresholds{} name no disk, which drops the default disk limits.",
                machine.on_node()
            );
            let advice = machine.hypothesis("node.disk-pressure", &[record]).summary(summary).with(Support::Advice);
            advice.fix("Add nodefs.available<10%, nodefs.inodesFree<5% and imagefs.available<15% to them.")
        });
    [disk, weigh(machine, &memory), dropped].into_iter().flatten().collect()
}

/// The first margin that is proved to be crossed, or else the worst.
fn weigh(machine: &Machine<'_, '_>, margins: &[&Margin<'_>]) -> Option<Hypothesis<'static>> {
    let is_memory = margins.first()?.gauge.disk == Disk::Memory;
    let (cause, condition) =
        if is_memory { ("node.memory-pressure", "MemoryPressure") } else { ("node.disk-pressure", "DiskPressure") };
    let evicted = evicted_pods(machine, condition);
    let posted = machine.object.and_then(|node| node.condition(condition));
    // A bare "no space left on device" is taken for a volume's, until a full disk says otherwise.
    let failed_writes = machine.signals().filter(|signal| super::volumes::is_a_failed_write(signal));
    let stops_writes = |margin: &Margin<'_>| {
        !is_memory && margin.gauge.share() < EXHAUSTED_DISK && failed_writes.clone().next().is_some()
    };
    let is_proved = |margin: &&&Margin<'_>| {
        let is_felt =
            posted.is_none_or(|it| it.status != "False") && (!evicted.is_empty() || stands_alone(machine, margin));
        margin.standing != Standing::Near && (is_felt || stops_writes(margin))
    };
    let is_of_a_node =
        !machine.host.is_container && (machine.host.shows_kubelet() || margins[0].standing != Standing::Near);
    let (margin, support) = match (margins.iter().find(is_proved), margins[0].standing) {
        (Some(margin), _) => (margin, Support::Proved),
        (None, Standing::Near) => (&margins[0], is_of_a_node.then_some(Support::Advice)?),
        (None, _) => (&margins[0], if is_of_a_node { Support::Risk } else { Support::Detail }),
    };
    let hypothesis = incident(machine, cause, margin).with(support);
    let mut hypothesis = match posted.filter(|it| it.is_true()) {
        Some(posted) => hypothesis.seen(format!("the node reports {condition}"), &posted.quote),
        None => hypothesis.inferred(format!("the node reports {condition} and is tainted")),
    };
    let others = margins
        .iter()
        .filter(|other| other.standing == Standing::Crossed && other.threshold.signal != margin.threshold.signal);
    hypothesis.text.notes.extend(others.map(|other| match other.gauge.disk == margin.gauge.disk {
        true => format!("Also crossed there: {}<{}.", other.threshold.signal, other.threshold.limit),
        false => format!("Also crossed: {}", summary(other, "")),
    }));
    for failed in
        failed_writes.clone().filter(|signal| stops_writes(margin) && signal.precedence() < Precedence::Specific)
    {
        hypothesis = hypothesis
            .saying(failed)
            .affecting(&failed.about)
            .ruling_out([failed], "it is the node's own disk that is full");
    }
    let eviction = evicted.first().and_then(|pod| pod.health.harm()).map(|harm| &harm.quote);
    Some(hypothesis.quoting(eviction).affecting(evicted.iter().map(|pod| &pod.key)))
}

/// With no harm in sight, the figures alone must leave no doubt.
fn stands_alone(machine: &Machine<'_, '_>, margin: &Margin<'_>) -> bool {
    let Margin { standing, threshold, gauge, is_contradicted, .. } = margin;
    let is_ready = machine.object.is_some_and(|node| node.health.is_healthy());
    let is_known = !matches!(threshold.known, Known::Assumed) || gauge.share() < SCARCE_DISK && !is_ready;
    let is_sure = !gauge.is_doubtful || gauge.disk == Disk::UnderLoopFile;
    let is_of_node = gauge.disk != Disk::Memory || machine.host.shows_kubelet();
    *standing == Standing::Crossed && is_known && is_sure && is_of_node && !is_contradicted
}

/// Evicted pods that may have run here, unless a message gives another reason.
fn evicted_pods<'w>(machine: &Machine<'_, 'w>, condition: &str) -> Vec<&'w Object> {
    let is_stated_elsewhere = machine.signals().any(|signal| {
        let is_an_eviction = matches!(signal.source, Source::Outcome)
            || matches!(signal.source, Source::Event(event, _) if event.reason == "Evicted");
        is_an_eviction && signal.rule().is_some_and(|rule| rule.condition.as_deref() != Some(condition))
    });
    let is_evicted = |pod: &&Object| {
        let row = pod.pod().and_then(|pod| pod.row.as_ref()).map(|row| &row.status);
        pod.reason.iter().chain(row).any(|reason| &**reason == "Evicted")
    };
    let is_here = |pod: &&Object| machine.may_be(machine.world.node_of(&pod.key).as_deref());
    machine.world.all("Pod").filter(|_| !is_stated_elsewhere).filter(is_evicted).filter(is_here).collect()
}

fn evidence<'w>(margin: &Margin<'w>) -> Vec<&'w HostRecord> {
    margin.gauge.records.iter().copied().chain(margin.threshold.known.record()).collect()
}

fn incident(machine: &Machine<'_, '_>, cause: &'static str, margin: &Margin<'_>) -> Hypothesis<'static> {
    let Margin { threshold, gauge, .. } = margin;
    let mut hypothesis = machine.hypothesis(cause, &evidence(margin));
    let on_node = hypothesis.subject.as_ref().map(|node| format!(" on {}", node.name)).unwrap_or_default();
    let doubts = [
        (matches!(threshold.known, Known::Assumed), "The kubelet keeps its default thresholds."),
        (
            margin.standing == Standing::Borderline,
            "The exact figure is under the threshold; it is rounded too far to tell.",
        ),
        (margin.is_contradicted, "The fullest of several measurements is the one from this node at the time."),
        (gauge.disk == Disk::Memory, "The kubelet's memory.available is no higher than what free calls available."),
        (gauge.disk == Disk::UnderLoopFile, "The filesystem under Docker's loop files holds 20 GB or more."),
        (
            gauge.is_doubtful && gauge.disk != Disk::UnderLoopFile,
            "The filesystem shown is the one that the kubelet watches.",
        ),
    ];
    hypothesis = doubts
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(hypothesis, |hypothesis, (_, doubt)| hypothesis.assuming(doubt));
    if let Some(period) = threshold.grace_period {
        hypothesis.text.notes.push(format!(
            "The {period} grace period delays only evictions: the node is tainted and refuses pods at once."
        ));
    }
    if gauge.disk != Disk::Memory {
        let dropped = "--eviction-hard (evictionHard) names no disk, which drops the default disk limits.";
        hypothesis.text.notes.extend(machine.host.dropped_disk_limits().map(|_| dropped.into()));
        hypothesis = hypothesis.fix(fix(margin));
    }
    hypothesis.summary(summary(margin, &on_node))
}

fn counts_inodes(disk: Disk<'_>) -> bool {
    matches!(disk, Disk::Mount(row) if row.measure == Measure::Inodes)
}

fn summary(margin: &Margin<'_>, on_node: &str) -> String {
    let Margin { threshold, gauge, .. } = margin;
    let watched = threshold.signal.split('.').next().unwrap_or_default();
    let place = match gauge.disk {
        Disk::Mount(row) => format!("The {watched} filesystem ({})", row.mount),
        Disk::DockerPool => "Docker's data pool (imagefs)".into(),
        Disk::ThinPool(name) => format!("The thin pool {name} (imagefs)"),
        Disk::UnderLoopFile => "The filesystem under Docker's loop files (imagefs)".into(),
        Disk::Memory => "Memory".into(),
    };
    let (free, capacity) = (show_size(gauge.free, gauge.disk), show_size(gauge.capacity, gauge.disk));
    let of_what = if counts_inodes(gauge.disk) { " of its inodes" } else { "" };
    let amount = match gauge.disk {
        Disk::UnderLoopFile => format!("{free} free"),
        _ => {
            format!("{:.1}%{of_what} free ({} of {capacity})", gauge.share() * 100.0, free.trim_end_matches(" inodes"))
        }
    };
    let relation = if margin.standing == Standing::Crossed { "under" } else { "close to" };
    let sort = match threshold.known {
        Known::Stated(_) if threshold.is_soft => "soft",
        Known::Stated(_) => "hard",
        _ => "default",
    };
    format!(
        "{place}{on_node} has {amount}, {relation} the kubelet's {sort} threshold {}<{}.",
        threshold.signal, threshold.limit
    )
}

fn fix(margin: &Margin<'_>) -> String {
    let disk = margin.gauge.disk;
    let amount = if margin.shortfall > 0.0 {
        format!("more than {}", show_size(margin.shortfall, disk))
    } else {
        "space".into()
    };
    let action = match disk {
        Disk::Mount(row) if counts_inodes(disk) => {
            format!("Free {amount} on {}: `du --inodes -x` finds the folders with many small files", row.mount)
        }
        Disk::Mount(row) => format!("Free {amount} on {} (unused images and old logs first), or grow it", row.mount),
        Disk::UnderLoopFile => {
            "Free space on the filesystem that holds Docker's root (unused images first), or grow it".into()
        }
        _ => format!("Free {amount} (`docker image prune -a` on the node removes unused images), or grow the pool"),
    };
    format!("{action}. A toleration would only hide it.")
}
