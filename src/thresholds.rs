//! Every figure on which a decision of the engine turns, with its source. Times are in seconds.

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

// What nobody picks by hand. From the pastes in corpus/, of which none has as many.

/// Pods in full, in the output of one command.
pub const PODS_OF_A_SURVEY: usize = 8;
/// Objects with Normal events, in one listing.
pub const SUBJECTS_OF_A_SURVEY: usize = 12;

// Kubernetes' own timers.

/// The kubelet forgets a container's failures after this long a run.
pub const STEADY_RUN: i64 = 10 * MINUTE;
/// The event recorder lets a repeated event through every 5 minutes, and back-offs are capped at 5 minutes.
pub const EVENT_RETRY: i64 = 10 * MINUTE;
/// A controller's queue backs off for 1,000 seconds at most, and its event may then be held back for 5 minutes.
pub const CONTROLLER_RETRY: i64 = 1300;
/// The kubelet tries a mount again after 2m2s at most, and logs a back-off at each sync.
pub const LOG_RETRY: i64 = 3 * MINUTE;
/// A probe's default `failureThreshold` is 3.
pub const FAILURES_OF_A_BLIP: u32 = 2;
/// The default grace period is 30 seconds, and a probe's period adds to it.
pub const KILL_DELAY: i64 = 45;
/// Twice the default grace period.
pub const DELETION: i64 = MINUTE;
/// A working scheduler answers within moments, and backs off for 10 seconds at most.
pub const SCHEDULING: i64 = 20;
/// metrics-server needs two scrapes, a minute apart, and the autoscaler one more sync.
pub const FIRST_METRICS: i64 = 3 * MINUTE;
/// An approver answers within seconds; a kubelet asks anew after 15 minutes.
pub const APPROVAL: i64 = 5 * MINUTE;
/// OpenShift's default `nodeStartupTimeout` is 10 minutes; bare metal takes longer.
pub const MACHINE_JOINING: i64 = 20 * MINUTE;
/// OLM fails an install after this long.
pub const OPERATOR_INSTALL: i64 = 5 * MINUTE;
/// Events are kept for an hour by default. Half of that is recent.
pub const RECENT_EVENT: i64 = 30 * MINUTE;

// How healthy clusters behave. From published bundles of clusters with no fault.

/// A pod this young may still be pulling, mounting or warming up.
pub const POD_START: i64 = 2 * MINUTE;
/// A pod of a rollout may wait this long for the one that it replaces.
pub const ROLLOUT_STEP: i64 = 10 * MINUTE;
/// A probe may fail this soon after its container's start.
pub const PROBE_WARM_UP: i64 = MINUTE;
/// Containers often fail once while what they need is starting.
pub const RESTARTS_OF_A_LOOP: i64 = 2;
/// A reboot replaces a sandbox a few times.
pub const REPEATS_OF_A_BROKEN_SANDBOX: u32 = 10;
/// A failure that will not be retried is history after this long.
pub const OLD_FAILURE: i64 = DAY;
/// The same for a CronJob's, which may run only weekly.
pub const OLD_SCHEDULED_FAILURE: i64 = 8 * DAY;
/// A workload that has had no pods for this long was stopped on purpose.
pub const SWITCHED_OFF: i64 = HOUR;
/// Harm that began this long before a fault is not its doing. A kubelet's connection outlives its certificate as long.
pub const HEAD_START: i64 = HOUR;
/// The same, where only the cause's rule says that it may reach anything.
pub const FAR_HEAD_START: i64 = DAY;

/// A collector writes a time stamp at least this often.
pub const GATHERING_STEP: i64 = 30 * MINUTE;
/// After a boot, a node's pods all start within this time.
pub const NODE_START: i64 = 5 * MINUTE;
/// And this many restarts in that time are the node's.
pub const PODS_OF_A_REBOOT: usize = 5;

// Logs.

/// Fewer lines may be one failure, logged by each layer that it passes.
pub const REPEATS_OF_A_COMPLAINT: u32 = 3;
/// And so may lines this close together.
pub const BURST: i64 = 2;
/// A program that logs this many further lines has gone on.
pub const LINES_OF_PROGRESS: u64 = 40;
/// Or this many, if none is an error and time passes or they tell of progress.
pub const CALM_LINES: usize = 3;
pub const CALM: i64 = 10;
/// A dying program writes no more than this after its last error and that error's trace.
pub const LINES_OF_A_SHUTDOWN: usize = 15;
/// A second failure that has come this often has replaced the first.
pub const RETRIES_THAT_SETTLE_IT: u32 = 20;

// Hosts.

/// The share of a disk under which the kubelet evicts by default.
pub const SCARCE_DISK: f64 = 0.1;
/// And under which writes fail.
pub const EXHAUSTED_DISK: f64 = 0.01;
/// Entries keep expiring, so a full conntrack table hovers just under its limit.
pub const FULL_TABLE: f64 = 0.99;
/// The share of a limit at which the upstream alerts warn.
pub const NEARLY_FULL: f64 = 0.8;
