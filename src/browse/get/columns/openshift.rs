//! The columns that oc prints for OpenShift's own kinds.

use std::collections::BTreeSet;

use super::*;

pub fn columns(kind: &str) -> Option<Vec<Column>> {
    let changed =
        |condition| since("SINCE", &format!("status.conditions[?(@.type=='{condition}')].lastTransitionTime"), "");
    let label = |title, key| text(title, &format!("metadata.labels['machine.openshift.io/{key}']"), "");
    Some(match kind {
        "ClusterOperator" => vec![
            text("VERSION", "status.versions[?(@.name=='operator')].version", ""),
            status_of("AVAILABLE", "Available"),
            status_of("PROGRESSING", "Progressing"),
            status_of("DEGRADED", "Degraded"),
            changed("Available"),
            with("MESSAGE", operator_message).also_for_rows(),
        ],
        "ClusterVersion" => vec![
            text("VERSION", "status.history[?(@.state=='Completed')].version", ""),
            status_of("AVAILABLE", "Available"),
            status_of("PROGRESSING", "Progressing"),
            changed("Progressing"),
            text("STATUS", "status.conditions[?(@.type=='Progressing')].message", "").also_for_rows(),
        ],
        "MachineConfigPool" => vec![
            text("CONFIG", "status.configuration.name", ""),
            status_of("UPDATED", "Updated"),
            status_of("UPDATING", "Updating"),
            status_of("DEGRADED", "Degraded"),
            count("MACHINECOUNT", "status.machineCount"),
            count("READYMACHINECOUNT", "status.readyMachineCount"),
            count("UPDATEDMACHINECOUNT", "status.updatedMachineCount"),
            count("DEGRADEDMACHINECOUNT", "status.degradedMachineCount"),
            age(),
        ],
        "Machine" => vec![
            text("PHASE", "status.phase", ""),
            label("TYPE", "instance-type"),
            label("REGION", "region"),
            label("ZONE", "zone"),
            age(),
            text("NODE", "status.nodeRef.name", "").wide(),
            text("PROVIDERID", "spec.providerID", "").wide(),
            text("STATE", "metadata.annotations['machine.openshift.io/instance-state']", "").wide(),
        ],
        "MachineSet" => vec![
            count("DESIRED", "spec.replicas"),
            count("CURRENT", "status.replicas"),
            text("READY", "status.readyReplicas", ""),
            text("AVAILABLE", "status.availableReplicas", ""),
            age(),
        ],
        "ClusterServiceVersion" => vec![
            text("DISPLAY", "spec.displayName", ""),
            text("VERSION", "spec.version", ""),
            text("REPLACES", "spec.replaces", ""),
            text("PHASE", "status.phase", ""),
        ],
        "Subscription" => {
            vec![
                text("PACKAGE", "spec.name", ""),
                text("SOURCE", "spec.source", ""),
                text("CHANNEL", "spec.channel", ""),
            ]
        }
        "InstallPlan" => vec![
            text("CSV", "spec.clusterServiceVersionNames[0]", ""),
            text("APPROVAL", "spec.approval", ""),
            text("APPROVED", "spec.approved", ""),
        ],
        "DeploymentConfig" => vec![
            count("REVISION", "status.latestVersion"),
            with("DESIRED", |config| {
                let remark = if config.object["spec"]["test"] == true { " (during test)" } else { "" };
                format!("{}{remark}", config.count("spec.replicas"))
            }),
            count("CURRENT", "status.updatedReplicas"),
            with("TRIGGERED BY", triggers),
        ],
        "Route" => vec![
            with("HOST/PORT", route_host),
            text("PATH", "spec.path", ""),
            with("SERVICES", backends),
            text("PORT", "spec.port.targetPort", "<all>"),
            with("TERMINATION", |route| {
                let parts = ["spec.tls.termination", "spec.tls.insecureEdgeTerminationPolicy"];
                match parts.map(|path| route.text(path)) {
                    [termination, insecure] if insecure.is_empty() => termination,
                    [termination, insecure] => format!("{}/{insecure}", or(termination, "default")),
                }
            }),
            text("WILDCARD", "spec.wildcardPolicy", "None"),
        ],
        _ => return None,
    })
}

/// The first line of the worst condition's.
fn operator_message(operator: &Shown<'_>) -> String {
    let troubles = [("Available", "False"), ("Degraded", "True"), ("Progressing", "True")];
    let worst = troubles.into_iter().find(|(kind, bad)| operator.condition(kind)["status"] == *bad);
    let message = worst.map(|(kind, _)| text_of(&operator.condition(kind)["message"])).unwrap_or_default();
    message.split_once('\n').map_or(message.clone(), |(first, _)| format!("{first}..."))
}

/// Where no router has admitted it, the reason stands in the host's place.
fn route_host(route: &Shown<'_>) -> String {
    let host = route.text("spec.host");
    let Some(routers) = route.object["status"]["ingress"].as_array() else { return host };
    let verdicts = routers.iter().filter_map(|router| {
        Some((router, items(&router["conditions"]).iter().find(|condition| condition["type"] == "Admitted")?))
    });
    let saying = |status: &'static str| verdicts.clone().filter(move |(_, condition)| condition["status"] == status);
    let hosts: Vec<_> = saying("True").map(|(router, _)| text_of(&router["host"])).collect();
    let reasons: Vec<_> = saying("False").map(|(_, condition)| text_of(&condition["reason"])).collect();
    match (hosts.iter().find(|each| **each == host).or(hosts.last()), reasons.last()) {
        (None, Some(reason)) => reason.clone(),
        (None, None) => "Pending".into(),
        (Some(host), Some(_)) => format!("{host} ... {} rejected", reasons.len()),
        (Some(host), None) if hosts.len() > 1 => format!("{host} ... {} more", hosts.len() - 1),
        (Some(host), None) => host.clone(),
    }
}

/// Each with its share of the traffic, unless one has it all.
fn backends(route: &Shown<'_>) -> String {
    let spec = &route.object["spec"];
    let all: Vec<_> = [&spec["to"]].into_iter().chain(items(&spec["alternateBackends"])).collect();
    let weight = |backend: &Value| backend["weight"].as_u64().map(u128::from);
    let total: u128 = all.iter().filter_map(|backend| weight(backend)).sum();
    commas(all.iter().map(|backend| match weight(backend).filter(|_| all.len() > 1 || total == 0) {
        Some(weight) => format!("{}({}%)", text_of(&backend["name"]), weight * 100 / total.max(1)),
        None => text_of(&backend["name"]),
    }))
}

fn triggers(config: &Shown<'_>) -> String {
    let describe = |trigger: &Value| match (text_of(&trigger["type"]).as_str(), &trigger["imageChangeParams"]) {
        ("ConfigChange", _) => Some("config".to_owned()),
        ("ImageChange", image) => {
            (image["automatic"] == true).then(|| format!("image({})", text_of(&image["from"]["name"])))
        }
        (other, _) => Some(other.to_owned()),
    };
    commas(items(&config.object["spec"]["triggers"]).iter().filter_map(describe).collect::<BTreeSet<_>>())
}
