//! What a pod is doing.

use super::PodSpec;
use crate::cite::Quote;
use crate::model::Name;
use crate::model::lower::{Cited, Field};
use crate::parse::item::Form;
use crate::time::When;

#[derive(Debug, Clone)]
pub struct Pod {
    pub spec: PodSpec,
    pub statuses: Vec<ContainerStatus>,
    pub row: Option<Row>,
    pub address: Name,
    pub started: When,
    pub qos: Name,
}

/// The pod's line in `get pods`.
#[derive(Debug, Clone)]
pub struct Row {
    pub status: Cited,
    pub ready: Option<(i64, i64)>,
    pub restarts: i64,
    pub last_restart: When,
    /// The latest status, of this row or an earlier one, that tells how a container ended.
    pub last_end: Option<Cited>,
}

#[derive(Debug, Clone)]
pub struct ContainerStatus {
    pub name: Name,
    pub is_init: bool,
    pub ready: Option<Cited<bool>>,
    pub restarts: i64,
    /// Only where there were some.
    pub restarts_quote: Option<Quote>,
    pub image_id: Option<Cited>,
    pub state: Option<State>,
    pub last_state: Option<State>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StateKind {
    Waiting,
    Running,
    Terminated,
}

#[derive(Debug, Clone)]
pub struct State {
    pub kind: StateKind,
    pub reason: Option<Cited>,
    pub message: Option<Quote>,
    pub exit_code: Option<Cited<i64>>,
    pub started: When,
    pub finished: When,
}

impl Pod {
    pub fn lower(root: Field<'_>, form: Form) -> Self {
        let (status, printed) = (root.get("status"), root.get("printed"));
        let statuses = |key, is_init| status.get(key).items().map(move |each| ContainerStatus::lower(each, is_init));
        Self {
            spec: PodSpec::lower(root.get("spec"), form),
            statuses: statuses("initContainerStatuses", true).chain(statuses("containerStatuses", false)).collect(),
            row: printed.get("status").cited().map(|status| Row {
                last_end: Some(status.clone())
                    .filter(|status| matches!(&**status, "OOMKilled" | "Init:OOMKilled" | "Completed" | "Error")),
                status,
                ready: printed.get("ready").number().zip(printed.get("containers").number()),
                restarts: printed.get("restarts").number().unwrap_or(0),
                last_restart: printed.get("lastRestart").when(),
            }),
            address: status.get("podIP").name(),
            started: status.get("startTime").when(),
            qos: status.get("qosClass").name(),
        }
    }

    pub fn restarts(&self) -> i64 {
        let counted = self.statuses.iter().map(|status| status.restarts).sum();
        self.row.as_ref().map_or(counted, |row| row.restarts.max(counted))
    }

    pub fn times(&self) -> impl Iterator<Item = When> {
        let states = self.statuses.iter().flat_map(|status| status.state.iter().chain(&status.last_state));
        states.flat_map(|state| [state.started, state.finished]).chain([self.started])
    }
}

impl ContainerStatus {
    fn lower(field: Field<'_>, is_init: bool) -> Self {
        let ready = field.get("ready");
        Self {
            name: field.get("name").name(),
            is_init,
            ready: ready.flag().map(|flag| ready.with(flag)),
            restarts: field.get("restartCount").number().unwrap_or(0),
            restarts_quote: Some(field.get("restartCount")).filter(|count| count.number() > Some(0)).map(Field::quote),
            image_id: field.get("imageID").cited(),
            state: State::lower(field.get("state")),
            last_state: State::lower(field.get("lastState")),
        }
    }

    /// How its latest run ended.
    pub fn last_end(&self) -> Option<&State> {
        self.state.iter().chain(&self.last_state).find(|state| state.kind == StateKind::Terminated)
    }

    pub fn is(&self, kind: StateKind) -> bool {
        self.state.as_ref().is_some_and(|state| state.kind == kind)
    }

    pub fn has_completed(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.code() == Some(0))
    }

    pub fn is_ready(&self) -> bool {
        self.ready.as_ref().is_some_and(|ready| ready.value)
    }
}

impl State {
    /// The reason of a run that only a runtime's list shows, perhaps without its exit code.
    pub const EXITED: &str = "Exited";

    fn lower(field: Field<'_>) -> Option<Self> {
        let kinds =
            [("waiting", StateKind::Waiting), ("running", StateKind::Running), ("terminated", StateKind::Terminated)];
        let (state, kind) =
            field.entries().find_map(|(key, state)| Some((state, kinds.iter().find(|each| each.0 == key)?.1)))?;
        Some(Self {
            kind,
            reason: state.get("reason").cited(),
            message: state.get("message").message(),
            exit_code: state.get("exitCode").cited_number(),
            started: state.get("startedAt").when(),
            finished: state.get("finishedAt").when(),
        })
    }

    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or_default()
    }

    pub fn code(&self) -> Option<i64> {
        self.exit_code.as_ref().map(|code| code.value)
    }

    /// In seconds.
    pub fn lasted(&self) -> Option<i64> {
        self.started.until(self.finished)
    }

    /// The runtime gave up before the program ran.
    pub fn never_ran(&self) -> bool {
        matches!(self.reason(), "StartError" | "ContainerCannotRun")
    }

    pub fn quote(&self) -> Option<&Quote> {
        self.reason.as_ref().map(|reason| &reason.quote).or(self.exit_code.as_ref().map(|code| &code.quote))
    }
}
