//! Label selectors.

use std::fmt;

use super::Name;
use super::lower::{Field, Labels, label};

/// All requirements must hold. An empty selector matches everything.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selector(pub Vec<Requirement>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub key: Name,
    operator: Name,
    pub values: Vec<Name>,
}

impl Selector {
    /// Reads a plain map of labels, or `matchLabels`, `matchExpressions` and `matchFields`.
    pub fn lower(field: Field<'_>) -> Self {
        let plain =
            field.entries().filter(|(_, value)| value.node.items().is_empty() && value.node.entries().is_empty());
        let equal = plain
            .filter(|(key, _)| !matches!(*key, "matchLabels" | "matchExpressions" | "matchFields"))
            .chain(field.get("matchLabels").entries());
        let mut requirements: Vec<_> = equal
            .map(|(key, value)| Requirement {
                key: field.text.shared(key),
                operator: "In".into(),
                values: vec![value.name()],
            })
            .chain(field.get("matchExpressions").items().chain(field.get("matchFields").items()).map(|term| {
                Requirement {
                    key: term.get("key").name(),
                    operator: term.get("operator").name(),
                    values: term.get("values").names(),
                }
            }))
            .collect();
        requirements.sort();
        requirements.shrink_to_fit();
        Self(requirements)
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.unmet(labels).next().is_none()
    }

    /// The labels that must be there with one certain value.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        let equal = self.0.iter().filter(|each| each.operator == "In" && each.values.len() == 1);
        equal.map(|each| (each.key.as_str(), each.values[0].as_str()))
    }

    pub fn unmet<'s>(&'s self, labels: &'s Labels) -> impl Iterator<Item = &'s Requirement> {
        self.0.iter().filter(|requirement| !requirement.holds(labels))
    }
}

impl Requirement {
    fn holds(&self, labels: &Labels) -> bool {
        let actual = label(labels, &self.key);
        let is_listed = actual.is_some_and(|actual| self.values.iter().any(|value| value == actual));
        let numbers = || actual?.parse::<i64>().ok().zip(self.values.first()?.parse::<i64>().ok());
        match self.operator.as_str() {
            "NotIn" => !is_listed,
            "Exists" => actual.is_some(),
            "DoesNotExist" => actual.is_none(),
            "Gt" => numbers().is_some_and(|(actual, bound)| actual > bound),
            "Lt" => numbers().is_some_and(|(actual, bound)| actual < bound),
            _ => is_listed,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.operator.as_str(), self.values.as_slice()) {
            ("In", [value]) => write!(formatter, "{}={value}", self.key),
            ("Exists", _) => write!(formatter, "{}", self.key),
            ("DoesNotExist", _) => write!(formatter, "!{}", self.key),
            (operator, values) => write!(formatter, "{} {} ({})", self.key, operator.to_lowercase(), values.join(",")),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Requirement::to_string).collect::<Vec<_>>().join(","))
    }
}
