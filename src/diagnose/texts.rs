//! Picks a cause's texts: the message's before the rule's, and of each the platform's before the general ones.

use crate::model::World;
use crate::rules::words::holds;
use crate::rules::{MessageRule, Platform, Rule};

#[derive(Clone, Copy)]
pub enum Part {
    Summary,
    Fix,
    Ask,
    LastResort,
}

macro_rules! part {
    ($texts:expr, $part:expr) => {
        match $part {
            Part::Summary => $texts.summary.as_slice(),
            Part::Fix => $texts.fix.as_slice(),
            Part::Ask => $texts.ask.as_slice(),
            Part::LastResort => $texts.last_resort.as_slice(),
        }
    };
}

/// The lists that are not empty, the most fitting first.
pub fn lists<'r>(
    rule: &'r Rule,
    message: Option<&'r MessageRule>,
    platform: Option<Platform>,
    part: Part,
) -> impl Iterator<Item = &'r [String]> {
    let of_message = message.and_then(|message| Some(part!(message.platform.get(&platform?)?, part)));
    let of_rule = platform.and_then(|platform| Some(part!(rule.platform.get(&platform)?, part)));
    // A message with a fix of its own is another matter than the one that the rule's last resort is for.
    let is_own_matter = matches!(part, Part::LastResort) && message.is_some_and(|message| !message.fix.is_empty());
    let general = [of_rule, Some(part!(rule, part))].map(|list| list.filter(|_| !is_own_matter));
    [of_message, message.map(|message| part!(message, part))]
        .into_iter()
        .chain(general)
        .flatten()
        .filter(|list| !list.is_empty())
}

pub fn platform_in(text: &str) -> Option<Platform> {
    use Platform::*;
    let all = [
        (OpenShift, "openshift"),
        (K3s, "k3s"),
        (Rke2, "rke2"),
        (Talos, "talos"),
        (MicroK8s, "microk8s"),
        (Minikube, "minikube"),
        (Kind, "kind"),
        (Eks, "eks"),
        (Aks, "aks"),
        (Gke, "gke"),
    ];
    let lower = text.to_ascii_lowercase();
    all.into_iter().find(|(_, list)| holds(&lower, list)).map(|(platform, _)| platform)
}

/// By what the input shows of the cluster as a whole.
pub fn platform_of(world: &World) -> Option<Platform> {
    const MOST_ASKED: usize = 20;
    let has_operators = ["ClusterOperator", "ClusterVersion", "Route", "MachineConfigPool"]
        .iter()
        .any(|kind| world.all(kind).next().is_some());
    if has_operators
        || world.commands.iter().take(MOST_ASKED).any(|command| command.quote.text.split(' ').any(|word| word == "oc"))
    {
        return Some(Platform::OpenShift);
    }
    let nodes = world
        .all("Node")
        .take(MOST_ASKED)
        .flat_map(|node| [node.key.name.as_str(), node.node().map_or("", |node| &node.version)]);
    world.layouts.iter().copied().chain(nodes).find_map(platform_in)
}

/// OpenShift's users have oc, which takes the same arguments.
pub fn in_own_tool(text: String, platform: Option<Platform>) -> String {
    match (platform, text.strip_prefix("kubectl ")) {
        (Some(Platform::OpenShift), Some(arguments)) => format!("oc {arguments}"),
        (Some(Platform::OpenShift), None) => text.replace("`kubectl ", "`oc "),
        _ => text,
    }
}
