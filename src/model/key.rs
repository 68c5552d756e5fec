//! The identity of an object, and what its name gives away.

use std::fmt;

use ecow::EcoString;

use crate::parse::resource::is_cluster_wide;

pub type Name = EcoString;

/// An empty part is unknown; the namespace of a cluster-wide object is empty too.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: Name,
    pub kind: Name,
    pub name: Name,
}

impl Key {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let namespace = if is_cluster_wide(kind) { "" } else { namespace };
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn node(name: &str) -> Self {
        Self::new("Node", "", name)
    }

    /// Another object in the same namespace.
    pub fn beside(&self, kind: &str, name: &str) -> Self {
        let namespace = if is_cluster_wide(kind) { Name::new() } else { self.namespace.clone() };
        Self { kind: kind.into(), namespace, name: name.into() }
    }

    /// It is in a namespace, and the input does not say which.
    pub fn is_unplaced(&self) -> bool {
        self.namespace.is_empty() && !self.is_cluster_wide()
    }

    pub fn is_cluster_wide(&self) -> bool {
        is_cluster_wide(&self.kind)
    }

    /// An unknown namespace may be any.
    pub fn shares_namespace(&self, other: &Self) -> bool {
        self.namespace == other.namespace || self.namespace.is_empty() || other.namespace.is_empty()
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.name == other.name && self.kind == other.kind && self.shares_namespace(other)
    }

    /// The platform's own workloads, whose logs are chatty and whose health their operators report.
    pub fn is_platform(&self) -> bool {
        self.namespace.starts_with("kube-") || self.namespace.starts_with("openshift")
    }
}

/// As kubectl takes it: `deployment/web`.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind.is_empty(), self.name.is_empty()) {
            (true, true) => formatter.write_str("the object"),
            (true, false) => formatter.write_str(&self.name),
            (false, true) => write!(formatter, "the {}", self.kind.to_ascii_lowercase()),
            (false, false) => write!(formatter, "{}/{}", self.kind.to_ascii_lowercase(), self.name),
        }
    }
}

/// A pod's name without its random suffix or ordinal.
pub fn without_suffix(name: &str) -> Option<&str> {
    let (stem, suffix) = name.rsplit_once('-')?;
    let is_ordinal = !suffix.is_empty() && suffix.len() <= 3 && suffix.bytes().all(|byte| byte.is_ascii_digit());
    // Before 1.5 a suffix could hold vowels, but then a hash precedes it.
    let is_random = suffix.len() == 5 && (is_generated(suffix) || without_hash(stem).is_some());
    (is_ordinal || is_random).then_some(stem)
}

/// A ReplicaSet's name without its template hash.
pub fn without_hash(name: &str) -> Option<&str> {
    let (stem, hash) = name.rsplit_once('-')?;
    let is_hash = hash.bytes().all(|byte| byte.is_ascii_digit() || b"bcdf".contains(&byte));
    (is_hash && (6..=10).contains(&hash.len())).then_some(stem)
}

/// What stays of a name when its pod is recreated.
pub fn stem(name: &str) -> &str {
    let owner = without_suffix(name).unwrap_or(name);
    without_hash(owner).unwrap_or(owner)
}

fn is_generated(suffix: &str) -> bool {
    suffix.bytes().all(|byte| byte.is_ascii_digit() || (byte.is_ascii_lowercase() && !b"aeiouy".contains(&byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_parts_are_dropped() {
        for (name, wanted) in [
            ("web-7d4b8f96c5-lm6xw", "web"),
            ("web-551394438-pix5d", "web"),
            ("web-7d4b8f96c5", "web"),
            ("db-12", "db"),
            ("log-agent-h2hwh", "log-agent"),
            ("redis-cache", "redis-cache"),
        ] {
            assert_eq!(stem(name), wanted);
        }
    }
}
