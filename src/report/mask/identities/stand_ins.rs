//! Gives each identity one numbered stand-in.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::Identity;
use crate::report::mask::dictionary::Dictionary;

/// Host names that identify nobody, and that messages use as words.
const COMMON_HOSTS: [&str; 11] = [
    "minikube",
    "docker-desktop",
    "localhost",
    "master",
    "worker",
    "node",
    "host",
    "control-plane",
    "server",
    "agent",
    "<none>",
];

#[derive(Default)]
pub struct StandIns {
    dictionary: Dictionary,
    counts: FxHashMap<Identity, u32>,
    /// Stand-in and original, in the order of first sight.
    key: Vec<(String, String)>,
}

impl StandIns {
    pub fn learn_host(&mut self, name: &str) {
        self.add(if name.parse::<IpAddr>().is_ok() { Identity::Address } else { Identity::Host }, name);
    }

    pub fn learn(&mut self, text: &str) {
        super::find(text, &mut |identity, name| match identity {
            Identity::Host => self.learn_host(name),
            _ => self.add(identity, name),
        });
    }

    pub fn replace(&self, text: &mut String) {
        self.dictionary.replace(text);
    }

    pub fn key(&self) -> impl Iterator<Item = (String, String)> {
        self.key.iter().cloned()
    }

    fn add(&mut self, identity: Identity, name: &str) {
        if name.len() < 2 || COMMON_HOSTS.contains(&name) || self.dictionary.get(name).is_some() {
            return;
        }
        // A static pod's name ends in its node's, and `etcd-` is worth keeping.
        let mut endings = name.match_indices('-').map(|(dash, _)| &name[dash + 1..]);
        if identity == Identity::Domain && endings.any(|ending| self.is_host(ending)) {
            return;
        }
        let number = self.counts.entry(identity).and_modify(|count| *count += 1).or_insert(1);
        let stand_in = match identity {
            Identity::Address => format!("address-{number}"),
            Identity::Host => format!("host-{number}"),
            Identity::Domain => format!("domain-{number}"),
            Identity::Mail => format!("email-{number}"),
            Identity::Account => format!("account-{number}"),
        };
        self.dictionary.add(name, &stand_in);
        match (identity, name.split_once('.')) {
            (Identity::Host, Some((short, _))) if short.len() > 2 && !COMMON_HOSTS.contains(&short) => {
                self.dictionary.add(short, &stand_in);
            }
            // must-gather names a folder after its image, with dashes for dots.
            (Identity::Domain, Some(_)) => self.dictionary.add(&name.replace('.', "-"), &stand_in),
            (Identity::Address, Some(_)) => self.dictionary.add(&name.replace('.', "-"), &stand_in),
            _ => {}
        }
        self.key.push((stand_in, name.to_owned()));
    }

    fn is_host(&self, name: &str) -> bool {
        self.dictionary.get(name).is_some_and(|stand_in| stand_in.starts_with("host-"))
    }
}
