//! What a pod, or a workload's template, asks for.

use std::path::Path;

use super::Taint;
use crate::cite::Quote;
use crate::model::lower::{Amounts, Cited, Field, amount, fitted};
use crate::model::{Name, Selector};
use crate::parse::item::Form;

/// Longer values are scripts and documents, which name no address worth checking.
const LONGEST_SETTING: usize = 300;

#[derive(Debug, Clone, Default)]
pub struct PodSpec {
    pub node: Option<Cited>,
    pub scheduler: Option<Cited>,
    pub node_selector: Option<Cited<Selector>>,
    /// One of the terms must match.
    pub node_affinity: Option<Cited<Vec<Selector>>>,
    /// `None` where the form does not show them.
    pub tolerations: Option<Vec<Toleration>>,
    pub gates: Vec<Cited>,
    pub containers: Vec<Container>,
    /// The pod's own, which stand in place of its containers'.
    requests: Amounts,
    /// What its RuntimeClass adds.
    overhead: Amounts,
    /// Volume names, and the claims that they mount.
    pub claims: Vec<(Name, Cited)>,
    pub references: Vec<Reference>,
    pub dns_policy: Option<Cited>,
    pub nameservers: Vec<Cited>,
    pub host_network: bool,
    pub restart_policy: Name,
}

/// A ConfigMap or Secret without which the pod cannot start.
#[derive(Debug, Clone)]
pub struct Reference {
    pub kind: &'static str,
    pub name: Cited,
    pub is_mounted: bool,
}

#[derive(Debug, Clone)]
pub struct Toleration {
    key: Name,
    value: Name,
    effect: Name,
    operator: Name,
}

#[derive(Debug, Clone)]
pub struct Container {
    pub name: Name,
    pub is_init: bool,
    /// An init container that keeps running. describe does not show it.
    pub is_sidecar: bool,
    pub image: Option<Cited>,
    pub pull_policy: Option<Cited>,
    /// The command and its arguments.
    pub words: Vec<Cited>,
    pub ports: Vec<Port>,
    pub requests: Amounts,
    pub memory_limit: Option<Cited>,
    pub env: Vec<(Name, Cited)>,
    pub probes: Vec<Probe>,
    /// Paths, and the volumes mounted there. Only a pod with claims has any use for them.
    pub mounts: Vec<(Name, Name)>,
}

#[derive(Debug, Clone)]
pub struct Port {
    pub number: i64,
    pub name: Name,
    pub protocol: Name,
    pub host_port: Option<i64>,
    pub quote: Quote,
}

#[derive(Debug, Clone)]
pub struct Probe {
    /// `liveness`, `readiness` or `startup`.
    pub purpose: &'static str,
    /// It makes an HTTP request without TLS.
    pub is_plain_http: bool,
    /// A number or a name.
    pub port: Name,
    /// The seconds after which a container that never passes is given up.
    pub patience: i64,
    pub quote: Quote,
}

impl PodSpec {
    pub fn lower(spec: Field<'_>, form: Form) -> Self {
        let affinity =
            spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
        let tolerations = spec.get("tolerations").present().map(|list| list.items().map(Toleration::lower).collect());
        let claim = |volume: Field<'_>| {
            Some((volume.get("name").name(), volume.at("persistentVolumeClaim.claimName").cited()?))
        };
        let claims = fitted(spec.get("volumes").items().filter_map(claim));
        let has_claims = !claims.is_empty();
        let containers =
            |key, is_init| spec.get(key).items().map(move |each| Container::lower(each, is_init, has_claims));
        let selector = Some(spec.get("nodeSelector")).filter(|selector| selector.entries().next().is_some());
        Self {
            node: spec.get("nodeName").cited(),
            scheduler: Some(spec.get("schedulerName"))
                .filter(|name| name.str() != "default-scheduler")
                .and_then(Field::cited),
            node_selector: selector.map(|selector| selector.with(Selector::lower(selector))),
            node_affinity: affinity.present().map(|terms| terms.with(terms.items().map(Selector::lower).collect())),
            tolerations: tolerations.or((form > Form::Describe && !spec.node.is_null()).then(Vec::new)),
            gates: spec.get("schedulingGates").items().filter_map(|gate| gate.get("name").cited()).collect(),
            containers: containers("initContainers", true).chain(containers("containers", false)).collect(),
            requests: spec.at("resources.requests").amounts(),
            overhead: spec.get("overhead").amounts(),
            claims,
            references: Reference::all_of(spec),
            dns_policy: Some(spec.get("dnsPolicy"))
                .filter(|policy| policy.str() != "ClusterFirst")
                .and_then(Field::cited),
            nameservers: spec.at("dnsConfig.nameservers").items().filter_map(Field::cited).collect(),
            host_network: spec.get("hostNetwork").flag() == Some(true),
            restart_policy: spec.get("restartPolicy").name(),
        }
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.containers.iter().find(|container| container.name == name)
    }

    /// The claim behind the innermost mount that holds a path.
    pub fn claim_at(&self, path: &str) -> Option<&Name> {
        let mounts = self.containers.iter().flat_map(|container| &container.mounts);
        let holding = mounts.filter(|(mount, _)| Path::new(path).starts_with(mount));
        let (_, volume) = holding.max_by_key(|(mount, _)| mount.len())?;
        self.claims.iter().find(|(name, _)| name == volume).map(|(_, claim)| &claim.value)
    }

    /// What the scheduler reserves: the most that ever runs at once, and the overhead.
    pub fn request(&self, resource: &str) -> f64 {
        let (mut running, mut peak) = (0.0, 0f64);
        for container in &self.containers {
            let asked = amount(&container.requests, resource).unwrap_or_default();
            peak = peak.max(running + asked);
            if !container.is_init || container.is_sidecar {
                running += asked;
            }
        }
        amount(&self.requests, resource).unwrap_or(peak) + amount(&self.overhead, resource).unwrap_or_default()
    }

    pub fn tolerates(&self, taint: &Taint) -> Option<bool> {
        Some(self.tolerations.as_ref()?.iter().any(|toleration| toleration.covers(taint)))
    }

    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.containers.iter().flat_map(|container| &container.ports)
    }
}

impl Reference {
    fn all_of(spec: Field<'_>) -> Vec<Self> {
        const SOURCES: [(&str, &str); 6] = [
            ("Secret", "secret"),
            ("Secret", "secretRef"),
            ("Secret", "valueFrom.secretKeyRef"),
            ("ConfigMap", "configMap"),
            ("ConfigMap", "configMapRef"),
            ("ConfigMap", "valueFrom.configMapKeyRef"),
        ];
        let containers = spec.get("initContainers").items().chain(spec.get("containers").items());
        let variables = containers.flat_map(|each| each.get("env").items().chain(each.get("envFrom").items()));
        let holders = spec.get("volumes").items().map(|each| (each, true)).chain(variables.map(|each| (each, false)));
        let lower = |(holder, is_mounted): (Field<'_>, bool)| {
            let (kind, source) = SOURCES.iter().find_map(|(kind, path)| Some((*kind, holder.at(path).present()?)))?;
            let name = source.get("secretName").or(source.get("name")).cited()?;
            (source.get("optional").flag() != Some(true)).then_some(Self { kind, name, is_mounted })
        };
        fitted(holders.filter_map(lower))
    }
}

impl Toleration {
    fn lower(field: Field<'_>) -> Self {
        let (key, value, effect) = (field.get("key").name(), field.get("value").name(), field.get("effect").name());
        Self { operator: field.get("operator").name(), key, value, effect }
    }

    fn covers(&self, taint: &Taint) -> bool {
        let numbers = || taint.value.parse::<i64>().ok().zip(self.value.parse::<i64>().ok());
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && match self.operator.as_str() {
                "Exists" => true,
                "Gt" => numbers().is_some_and(|(actual, bound)| actual > bound),
                "Lt" => numbers().is_some_and(|(actual, bound)| actual < bound),
                _ => self.value == taint.value,
            }
    }
}

impl Container {
    fn lower(field: Field<'_>, is_init: bool, has_claims: bool) -> Self {
        let is_short = |value: &Field<'_>| value.str().len() <= LONGEST_SETTING;
        let variable = |each: Field<'_>| {
            let value = Some(each.get("value")).filter(is_short)?;
            value.node.text().map(|_| (each.get("name").name(), each.with(value.name())))
        };
        let mut requests = field.at("resources.requests").amounts();
        // A limit without a request becomes the request.
        let limits = field.at("resources.limits").amounts().into_iter();
        requests.extend(limits.filter(|(resource, _)| amount(&requests, resource).is_none()).collect::<Vec<_>>());
        let probes = [("liveness", "livenessProbe"), ("readiness", "readinessProbe"), ("startup", "startupProbe")];
        let mounts = field.get("volumeMounts").items().filter(|_| has_claims);
        let words = field.get("command").items().chain(field.get("args").items());
        Self {
            name: field.get("name").name(),
            is_init,
            is_sidecar: field.get("restartPolicy").str() == "Always",
            image: field.get("image").cited(),
            pull_policy: field.get("imagePullPolicy").cited(),
            words: fitted(words.filter(is_short).filter_map(Field::cited)),
            ports: fitted(field.get("ports").items().filter_map(Port::lower)),
            requests,
            memory_limit: field.at("resources.limits.memory").cited(),
            env: fitted(field.get("env").items().filter_map(variable)),
            probes: fitted(probes.into_iter().filter_map(|(purpose, key)| Probe::lower(purpose, field.get(key)))),
            mounts: mounts.map(|mount| (mount.get("mountPath").name(), mount.get("name").name())).collect(),
        }
    }

    pub fn probe(&self, purpose: &str) -> Option<&Probe> {
        self.probes.iter().find(|probe| probe.purpose == purpose)
    }
}

impl Port {
    fn lower(field: Field<'_>) -> Option<Self> {
        Some(Self {
            number: field.get("containerPort").number()?,
            name: field.get("name").name(),
            protocol: field.get("protocol").node.text().unwrap_or("TCP").into(),
            host_port: field.get("hostPort").number().filter(|&port| port != 0),
            quote: field.get("containerPort").quote(),
        })
    }
}

impl Probe {
    fn lower(purpose: &'static str, field: Field<'_>) -> Option<Self> {
        let method = ["httpGet", "tcpSocket", "grpc", "exec"]
            .into_iter()
            .find(|method| field.get(method).present().is_some())?;
        let setting = |key, default| field.get(key).number().filter(|&number| number > 0).unwrap_or(default);
        Some(Self {
            purpose,
            is_plain_http: method == "httpGet" && !field.at("httpGet.scheme").str().eq_ignore_ascii_case("https"),
            port: field.get(method).get("port").name(),
            patience: setting("initialDelaySeconds", 0) + setting("periodSeconds", 10) * setting("failureThreshold", 3),
            quote: field.quote(),
        })
    }
}
