//! The addresses in a pod's environment against the Services that exist.

use crate::checks::{Facts, Hypothesis, Need, Support};
use crate::graph::{Address, addresses_in, look_up_service};
use crate::model::{Cited, Environment, Key, Lookup, Object, Stage, World};
use crate::prose::list;
use crate::rules::wording::{is_near_miss, target};

pub fn check<'w>(facts: &Facts<'_, 'w>) -> Vec<Hypothesis<'w>> {
    let world = facts.world;
    // No address keeps a pod from being scheduled or pulled. An init container that waits for one counts as `Mount`.
    let is_stuck_sooner =
        |pod: &Object| pod.health.harm().is_some_and(|harm| harm.stage <= Stage::Pull && harm.stage != Stage::Mount);
    let pods = world.all("Pod").filter(|pod| {
        !pod.key.is_platform() && pod.phase() != "Succeeded" && pod.deleting.is_none() && !is_stuck_sooner(pod)
    });
    let mut found: Vec<_> =
        world.environments.iter().flat_map(|environment| stale_variables(world, environment)).collect();
    for pod in pods.filter(|_| world.all("Service").next().is_some()) {
        for container in pod.pod_spec().into_iter().flat_map(|spec| &spec.containers) {
            for (name, value, address) in addresses_in(container) {
                let Some(hypothesis) = wrong_address(facts, pod, name, address) else { continue };
                let hypothesis = hypothesis.because(format!("{} has {name}={}", pod.key, &**value), &value.quote);
                found.push(Hypothesis { container: container.name.clone(), ..hypothesis });
            }
        }
    }
    found
}

fn wrong_address(
    facts: &Facts<'_, '_>,
    pod: &Object,
    variable: &str,
    address: Address<'_>,
) -> Option<Hypothesis<'static>> {
    let world = facts.world;
    let mut errors = facts.signals.about(&pod.key).filter(|signal| facts.weight(signal) > crate::checks::Weight::None);
    let is_in_errors = errors.any(|error| error.text.contains(address.host));
    let wanted = address.service_name(world, &pod.key)?;
    let workload = world.workload_of(&pod.key);
    // Ready pods hold many settings that they never use.
    let is_felt = is_in_errors || !pod.health.is_healthy() || !world.is_collected(pod);
    let hypothesis = Hypothesis::new("network.wrong-service-address", Some(&pod.key))
        .grouped(format!("{}/{}:{}", wanted.namespace, wanted.name, address.port.unwrap_or(0)))
        .with(if is_felt { Support::Proved } else { Support::Weak });
    let set = |value: String| format!("Set {variable} to {value} in {workload}: `kubectl edit {}`.", target(&workload));
    match look_up_service(world, &wanted) {
        Lookup::Found(object) => {
            let service = object.service().filter(|service| !service.ports.is_empty() && service.has_cluster_ip())?;
            let port = address.port.filter(|&port| service.ports.iter().all(|each| each.number.value != port))?;
            let ports: Vec<_> = service.ports.iter().map(|each| each.number.value.to_string()).collect();
            let hypothesis = hypothesis
                .affecting([&object.key])
                .seen(format!("{wanted} has port {}", list(&ports)), &service.ports[0].number.quote);
            let summary = format!(
                "{variable} of {workload} names {}:{port}, but {wanted} has only port {}.",
                address.host,
                list(&ports)
            );
            Some(hypothesis.summary(summary).fix(format!(
                "{} Or, if the Service's port is the one that changed, restore that.",
                set(format!("port {}", ports[0]))
            )))
        }
        Lookup::Absent => {
            let squashed = variable.to_ascii_lowercase().replace('_', "");
            let services =
                world.near(&wanted).iter().chain(world.named(&wanted.name).filter(|each| each.key.kind == "Service"));
            let is_meant = |each: &&Object| {
                each.key.name == wanted.name
                    || is_near_miss(&each.key.name, &wanted.name)
                    || (each.key.name.len() > 3 && squashed.starts_with(&*each.key.name.replace("-", "")))
            };
            // A workload of that name has lost its Service; no other Service was meant.
            let has_workload = ["Deployment", "StatefulSet"]
                .iter()
                .any(|kind| world.find(&wanted.beside(kind, &wanted.name)).is_some());
            let meant = services
                .filter(is_meant)
                .filter(|_| !has_workload)
                .min_by_key(|each| strsim::levenshtein(&each.key.name, &wanted.name));
            let hypothesis = hypothesis.needing([Need::Object(wanted.clone())]);
            let summary = format!("{variable} of {workload} names {}, and there is no such Service", address.host);
            match meant {
                Some(meant) => {
                    let name = if meant.key.namespace == pod.key.namespace {
                        meant.key.name.to_string()
                    } else {
                        format!("{}.{}", meant.key.name, meant.key.namespace)
                    };
                    let hypothesis = hypothesis
                        .seen(format!("the Service is called {name}"), &meant.quote)
                        .summary(format!("{summary}; {name} exists."))
                        .fix(set(name));
                    Some(if is_in_errors {
                        hypothesis
                    } else {
                        hypothesis.assuming("The application uses this variable.")
                    })
                }
                None if is_in_errors || has_workload => {
                    let hypothesis = hypothesis
                        .inferred(format!("the list of Services has no {}", wanted.name))
                        .summary(format!("{summary}."));
                    Some(
                        hypothesis
                            .fix(format!("Create the Service {}, or correct {variable} in {workload}.", wanted.name)),
                    )
                }
                None => None,
            }
        }
        Lookup::Unknown => None,
    }
}

/// The kubelet fixes `NAME_SERVICE_HOST` when a container starts.
fn stale_variables(world: &World, environment: &Environment) -> Vec<Hypothesis<'static>> {
    let variable = |wanted: &str| environment.variables.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
    let pod = environment
        .pod
        .clone()
        .or_else(|| Some(Key::new("Pod", "", variable("HOSTNAME")?)))
        .map(|pod| world.resolve(&pod));
    let stale = |(name, held): &(crate::model::Name, Cited)| {
        let service = name.strip_suffix("_SERVICE_HOST")?.to_ascii_lowercase().replace('_', "-");
        let object = world.find(&pod.clone().unwrap_or_default().beside("Service", &service))?;
        let actual = object.service()?.address.as_ref().filter(|actual| actual.value != held.value)?;
        let hypothesis = Hypothesis::new("workload.stale-service-env", pod.as_ref()).affecting([&object.key]);
        let hypothesis = hypothesis
            .seen(format!("the pod has {name}={}", &**held), &held.quote)
            .seen(format!("{} now has {}", object.key, &**actual), &actual.quote);
        Some(hypothesis.summary(format!(
            "The pod's {name} is {}, but {} was recreated and now has {}.",
            &**held, object.key, &**actual
        )))
    };
    environment.variables.iter().filter_map(stale).collect()
}
