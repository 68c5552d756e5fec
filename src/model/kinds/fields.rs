//! Kinds of which a few values are enough.

use crate::cite::Quote;
use crate::model::Name;
use crate::model::lower::{Cited, Field};

/// A path runs through lists. A final `*` takes every key of a map, and gives it in place of the star.
fn paths(kind: &str) -> &'static [&'static str] {
    match kind {
        "CronJob" => &[
            "spec.schedule",
            "spec.suspend",
            "spec.concurrencyPolicy",
            "status.lastScheduleTime",
            "status.active.name",
        ],
        "StorageClass" => &["provisioner", "volumeBindingMode", "printed.isDefault"],
        "PodDisruptionBudget" => {
            &["spec.minAvailable", "spec.maxUnavailable", "status.disruptionsAllowed", "spec.selector.matchLabels.*"]
        }
        "APIService" => &["spec.service.name", "spec.service.namespace"],
        "CertificateSigningRequest" => &["spec.username", "spec.signerName", "spec.request", "printed.status"],
        "ClusterOperator" => &["status.versions.version"],
        "ClusterVersion" => &[
            "status.desired.version",
            "status.history.version",
            "status.history.state",
            "status.history.startedTime",
            "status.history.completionTime",
            "spec.desiredUpdate.version",
        ],
        "Infrastructure" => &["status.platform", "status.platformStatus.type"],
        "MachineConfigPool" => {
            &["spec.paused", "status.machineCount", "status.updatedMachineCount", "status.degradedMachineCount"]
        }
        "Machine" => &["status.nodeRef.name", "status.providerStatus.instanceState", "status.providerStatus.vmState"],
        "Subscription" => &["spec.name", "status.currentCSV", "status.installPlanRef.name"],
        "InstallPlan" => &["spec.clusterServiceVersionNames"],
        "VersionInfo" => &["serverVersion.gitVersion", "info.gitVersion", "gitVersion"],
        "Alert" => &["labels.*", "annotations.*", "activeAt"],
        "EtcdEndpointHealth" => &["items.endpoint", "items.health"],
        "EtcdEndpointStatus" => &["items.Status.dbSize", "items.Status.dbSizeQuota", "items.Status.errors"],
        "EtcdMemberList" => &["members.name", "members.peerURLs"],
        "EtcdAlarmList" => &["alarms.alarm"],
        _ => &[],
    }
}

pub fn lower(kind: &str, root: Field<'_>) -> Vec<(Name, Cited)> {
    let mut found = Vec::new();
    for path in paths(kind) {
        collect(root, path, path, &mut found);
    }
    found
}

/// Why a machine cannot be created or drained, or Argo CD cannot sync. While that is retried, nothing else says so.
pub fn failed_step(kind: &str, status: Field<'_>) -> Option<Quote> {
    if kind == "Application" {
        let operation = status.get("operationState");
        return operation.get("message").message().filter(|_| operation.get("phase").str() != "Succeeded");
    } else if kind != "Machine" {
        return None;
    }
    let conditions = status.at("providerStatus.conditions").items().chain(status.get("conditions").items());
    let mut failed = conditions.filter(|each| each.get("status").flag() == Some(false));
    failed
        .find(|each| matches!(each.get("type").str(), "MachineCreation" | "MachineCreated" | "Drained"))?
        .get("message")
        .message()
}

fn collect(field: Field<'_>, rest: &str, path: &str, found: &mut Vec<(Name, Cited)>) {
    for item in field.items() {
        collect(item, rest, path, found);
    }
    match rest.split_once('.').unwrap_or((rest, "")) {
        ("", _) => found.extend(field.cited().map(|value| (field.text.shared(path), value))),
        ("*", _) => {
            found.extend(
                field.entries().filter_map(|(key, value)| Some((path.replace('*', key).into(), value.cited()?))),
            );
        }
        (key, deeper) => field.get(key).present().into_iter().for_each(|child| collect(child, deeper, path, found)),
    }
}
