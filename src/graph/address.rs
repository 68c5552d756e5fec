//! The host and port in a setting or an error, and the Service that they stand for.

use crate::model::kinds::Container;
use crate::model::{Cited, Key, Lookup, World};
use crate::parse::item::Form;

const ADDRESS_WORDS: [&str; 9] = ["ADDR", "ADDRESS", "HOST", "HOSTNAME", "URL", "URI", "ENDPOINT", "SERVER", "DSN"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Address<'t> {
    pub host: &'t str,
    pub port: Option<i64>,
}

impl<'t> Address<'t> {
    /// Reads `host`, `host:port` and URLs, JDBC's too.
    pub fn parse(text: &'t str) -> Option<Self> {
        let rest = text.rsplit_once("://").map_or(text, |(_, rest)| rest.trim_start_matches('/'));
        let authority = rest.split(['/', '?', ',', ';']).next()?;
        let place = authority.rsplit('@').next()?;
        let (host, port) = match place.split_once(':') {
            Some((host, port)) => (host, Some(i64::from(port.parse::<u16>().ok()?))),
            None => (place, None),
        };
        let is_host =
            !host.is_empty() && host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'_'));
        is_host.then_some(Self { host: host.trim_end_matches('.'), port })
    }

    /// The first URL, `host:port` or failed look-up in a message.
    pub fn find(message: &'t str) -> Option<Self> {
        let mut words = message
            .split([' ', '"', '\'', '\\', '(', ')', '=', '[', ']'])
            .map(|word| word.trim_end_matches([':', ',', '.']));
        let mut last = "";
        words.find_map(|word| {
            let before = std::mem::replace(&mut last, word);
            let is_looked_up = matches!(before, "lookup" | "ENOTFOUND");
            let may_be_marked = is_looked_up || word.bytes().any(|byte| byte == b':');
            let address = may_be_marked.then(|| Self::parse(word.trim_start_matches('/')))??;
            let is_source_line =
                [".go", ".py", ".js", ".java", ".rs", ".rb"].iter().any(|ending| address.host.ends_with(ending));
            let is_clock = address.is_numeric() && address.host.matches('.').count() != 3;
            let is_marked = address.port.is_some() || word.contains("://") || is_looked_up;
            (is_marked && !is_source_line && !is_clock).then_some(address)
        })
    }

    pub fn is_numeric(self) -> bool {
        self.host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    }

    pub fn is_loopback(self) -> bool {
        self.host == "localhost" || self.host == "0.0.0.0" || (self.is_numeric() && self.host.starts_with("127."))
    }

    /// The Service that this name means to a pod in `client`'s namespace, if it is a name inside the cluster.
    pub fn service_name(self, world: &World, client: &Key) -> Option<Key> {
        let (inside, is_qualified) =
            self.host.split_once(".svc").map_or((self.host, false), |(inside, _)| (inside, true));
        let labels: Vec<_> = inside.rsplit('.').collect();
        match labels[..] {
            _ if self.is_numeric() || self.host == "localhost" => None,
            [name] => Some(client.beside("Service", name)),
            [namespace, name, ..] if is_qualified || (labels.len() == 2 && world.has_namespace(namespace)) => {
                Some(Key::new("Service", namespace, name))
            }
            _ => None,
        }
    }

    pub fn service<'w>(self, world: &'w World, client: &Key) -> Lookup<'w> {
        if let Some(key) = self.service_name(world, client) {
            return look_up_service(world, &key);
        }
        world.at_address("Service", self.host).map_or(Lookup::Unknown, Lookup::Found)
    }
}

/// A survey that shows a namespace's Services shows them all.
pub fn look_up_service<'w>(world: &'w World, key: &Key) -> Lookup<'w> {
    match world.look_up(key) {
        Lookup::Unknown
            if world.all_in("Service", &key.namespace).first().is_some_and(|other| {
                world.is_collected(other) && (other.created.is_known() || other.form <= Form::Describe)
            }) =>
        {
            Lookup::Absent
        }
        lookup => lookup,
    }
}

/// The variables that hold an address, each with its name and value.
pub fn addresses_in(container: &Container) -> impl Iterator<Item = (&str, &Cited, Address<'_>)> {
    container.env.iter().filter_map(|(name, value)| {
        let mut address = Address::parse(value)?;
        let (prefix, last_word) = name.rsplit_once('_').unwrap_or(("", name));
        let is_named_so = ADDRESS_WORDS.contains(&last_word.to_ascii_uppercase().as_str());
        let sibling =
            container.env.iter().find(|(other, _)| other.strip_prefix(prefix) == Some("_PORT") && last_word == "HOST");
        address.port = address.port.or_else(|| sibling?.1.parse().ok());
        let is_own = name.contains("LISTEN") || name.contains("BIND") || name.contains("PROXY");
        (!is_own && (is_named_so || value.contains("://") || (address.port.is_some() && !name.contains("IMAGE"))))
            .then_some((name.as_str(), value, address))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_in_urls() {
        for text in ["db:5432", "postgres://app:x@db:5432/shop?ssl=on", "jdbc:mysql://db:5432/shop", "dns:///db:5432"] {
            assert_eq!(Address::parse(text), Some(Address { host: "db", port: Some(5432) }), "{text}");
        }
        assert_eq!(Address::find("10:15:02 main.go:12] no answer from \"db:5432\""), Address::parse("db:5432"));
        assert_eq!(Address::parse("/var/run/db.sock"), None);
    }
}
