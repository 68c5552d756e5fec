//! What is known of each machine: its kubelet's settings, its disks, and the thresholds that they cross.

mod disks;
mod kubelet;
mod pressure;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use disks::{Disk, Gauge, show_size};
pub use kubelet::{Known, Threshold};
pub use pressure::{Margin, Standing};

use super::HostRecord;
use crate::parse::host::{Filesystem, HostData, Origin, Runtime, Setting, Unit, UnitState};

#[derive(Debug, Default)]
pub struct Host<'w> {
    pub name: Option<&'w str>,
    /// The output of `df` in a container, which shows its volumes and not the machine's mounts.
    pub is_container: bool,
    pub records: Vec<&'w HostRecord>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum HostId<'w> {
    Named(&'w str),
    /// By file, where files are known to come from different machines.
    Unnamed(&'w str),
    Container(&'w str, u32),
}

/// Output that names no machine is taken to come from the only one that is named, or else from one of its own.
pub fn hosts(records: &[HostRecord]) -> Vec<Host<'_>> {
    let mut captures: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for record in records {
        captures.entry((&*record.quote.file, record.capture.number, record.host.as_deref())).or_default().push(record);
    }
    let mut kubelet_files: Vec<_> =
        records.iter().filter(|record| is_process(record)).map(|record| &record.quote.file).collect();
    kubelet_files.dedup();
    let mut groups: BTreeMap<HostId<'_>, Host<'_>> = BTreeMap::new();
    for ((file, capture, prompt), records) in captures {
        let is_container = records.iter().any(|record| shows_container(record));
        let name = prompt.or_else(|| own_name(&records));
        let key = match name {
            _ if is_container => HostId::Container(file, capture),
            Some(name) => HostId::Named(short_name(name)),
            None => HostId::Unnamed(if kubelet_files.len() > 1 { file } else { "" }),
        };
        let name = name.filter(|_| !is_container);
        groups.entry(key).or_insert(Host { name, is_container, records: Vec::new() }).records.extend(records);
    }
    let named_count = groups.keys().filter(|key| matches!(key, HostId::Named(_))).count();
    if named_count > 0
        && let Some(unnamed) = groups.get_mut(&HostId::Unnamed(""))
    {
        // Nodes share a config file far more often than anything else.
        let shared: Vec<_> =
            unnamed.records.extract_if(.., |record| named_count == 1 || is_config_file(record)).collect();
        groups.values_mut().filter(|host| host.name.is_some()).for_each(|host| host.records.extend(&shared));
    }
    groups.into_values().filter(|host| !host.records.is_empty()).collect()
}

/// A prompt shows a host's name without its domain.
pub fn short_name(name: &str) -> &str {
    name.split('.').next().filter(|label| label.parse::<u8>().is_err()).unwrap_or(name)
}

fn own_name<'w>(records: &[&'w HostRecord]) -> Option<&'w str> {
    records.iter().find_map(|record| match &record.says {
        HostData::HostName(name) | HostData::KubeletSetting { setting: Setting::HostnameOverride, value: name, .. } => {
            Some(name.as_str()).filter(|name| !name.is_empty())
        }
        _ => None,
    })
}

fn is_process(record: &HostRecord) -> bool {
    matches!(record.says, HostData::KubeletSource { origin: Origin::Process, .. })
}

fn is_config_file(record: &HostRecord) -> bool {
    use HostData::{KubeletSetting, KubeletSource};
    matches!(record.says, KubeletSource { origin, .. } | KubeletSetting { origin, .. } if origin == Origin::ConfigFile)
}

fn shows_container(record: &HostRecord) -> bool {
    let HostData::Filesystem(row) = &record.says else { return false };
    matches!(record.command.as_deref(), Some("exec" | "rsh"))
        || matches!(row.mount.as_str(), "/etc/hosts" | "/dev/termination-log")
        || row.mount.ends_with("/run/secrets/kubernetes.io/serviceaccount")
        || row.mount == "/" && row.device == "overlay"
}

impl<'w> Host<'w> {
    /// What `pick` takes from each record, with that record.
    pub fn each<T, F: Fn(&'w HostData) -> Option<T>>(&self, pick: F) -> impl Iterator<Item = (T, &'w HostRecord)> {
        self.records.iter().filter_map(move |&record| Some((pick(&record.says)?, record)))
    }

    pub fn filesystems(&self) -> impl Iterator<Item = (&'w Filesystem, &'w HostRecord)> {
        self.each(|says| if let HostData::Filesystem(row) = says { Some(row) } else { None })
    }

    pub fn units(&self) -> impl Iterator<Item = (&'w Unit, &'w HostRecord)> {
        self.each(|says| if let HostData::Unit(unit) = says { Some(unit) } else { None })
    }

    /// Whether the record, or output beside it, says which host it comes from.
    pub fn is_named_by(&self, record: &HostRecord) -> bool {
        let is_beside = |other: &&HostRecord| other.capture == record.capture && own_name(&[other]).is_some();
        record.host.is_some() || self.records.iter().any(is_beside)
    }

    /// Listed by `ps`; `systemctl status` also shows the command of a process that has exited.
    pub fn has_kubelet_process(&self) -> bool {
        self.records.iter().any(|record| is_process(record) && !record.quote.text.starts_with("ExecStart="))
    }

    pub fn runs(&self, unit_name: &str) -> bool {
        self.units().any(|(unit, _)| unit.name == unit_name && unit.state == UnitState::Running)
    }

    /// These set their own default thresholds, of 5%.
    pub fn is_k3s_or_rke2(&self) -> bool {
        self.units().any(|(unit, _)| unit.name.starts_with("k3s") || unit.name.starts_with("rke2"))
            || self.filesystems().any(|(row, _)| row.mount.starts_with("/run/k3s/"))
    }

    /// The runtime that the kubelet talks to, as far as its settings tell.
    pub fn runtime(&self) -> Option<Runtime> {
        let named = |setting| self.stated(setting).and_then(|(value, _)| runtime_named(value));
        let has_dockershim =
            self.stated(Setting::NetworkPlugin).is_some() && self.stated(Setting::ContainerRuntime).is_none();
        named(Setting::ContainerRuntime)
            .or_else(|| named(Setting::ContainerRuntimeEndpoint))
            .or(has_dockershim.then_some(Runtime::Docker))
    }
}

/// The runtime that a socket, a unit or a node's runtime version names.
pub fn runtime_named(text: &str) -> Option<Runtime> {
    let names = [
        ("containerd", Runtime::Containerd),
        ("crio", Runtime::Crio),
        ("cri-o", Runtime::Crio),
        ("docker", Runtime::Docker),
    ];
    names.into_iter().find(|(name, _)| text.contains(name)).map(|(_, runtime)| runtime)
}
