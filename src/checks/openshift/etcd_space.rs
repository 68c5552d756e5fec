//! etcd's alarms, and the size of its database.

use super::etcd::{MEMBER_DOWN, NO_SPACE};
use crate::checks::{Hypothesis, Support};
use crate::model::{Cited, World};
use crate::parse::quantity::show_amount;
use crate::thresholds::NEARLY_FULL;

/// An alarm fails every health check too, so no member is then counted as down.
pub fn alarm(world: &World) -> Option<Hypothesis<'static>> {
    let raised = world.all("EtcdAlarmList").flat_map(|list| list.fields("alarms.alarm"));
    let errors = world.all("EtcdEndpointStatus").flat_map(|status| status.fields("items.Status.errors"));
    let mut alarms = raised.chain(errors).filter_map(|alarm| match &**alarm {
        text if text == "1" || text.contains("NOSPACE") => Some((true, alarm)),
        text if text == "2" || text.contains("CORRUPT") => Some((false, alarm)),
        _ => None,
    });
    let (is_full, alarm) = alarms.next()?;
    let hypothesis = Hypothesis::new(if is_full { NO_SPACE } else { MEMBER_DOWN }, None);
    Some(match (is_full, largest(world)) {
        (true, Some((bytes, size))) => hypothesis
            .summary(format!(
                "etcd's database has reached its quota at {}, and etcd refuses writes.",
                show_amount("memory", bytes)
            ))
            .seen(format!("the database takes {}", show_amount("memory", bytes)), &size.quote)
            .seen("etcd has raised its NOSPACE alarm", &alarm.quote),
        (true, None) => hypothesis.seen("etcd has raised its NOSPACE alarm", &alarm.quote),
        _ => hypothesis
            .summary("An etcd member's data differs from the others', and etcd refuses writes.".into())
            .fix("In an etcd pod, `etcdctl alarm list` names the member. Replace it, then run `etcdctl alarm disarm`.")
            .seen("etcd has raised its CORRUPT alarm", &alarm.quote),
    })
}

fn largest(world: &World) -> Option<(f64, &Cited)> {
    let sizes = world.all("EtcdEndpointStatus").flat_map(|status| status.fields("items.Status.dbSize"));
    sizes
        .filter_map(|size| Some((size.parse::<u64>().ok()?, size)))
        .max_by_key(|(bytes, _)| *bytes)
        .map(|(bytes, size)| (bytes as f64, size))
}

pub fn nearly_full(world: &World) -> Option<Hypothesis<'static>> {
    const OPENSHIFT_QUOTA: f64 = (8u64 << 30) as f64;
    let stated =
        world.all("EtcdEndpointStatus").find_map(|status| status.field("items.Status.dbSizeQuota")?.parse().ok());
    let quota = stated.or(world.all("ClusterVersion").next().map(|_| OPENSHIFT_QUOTA))?;
    let (bytes, size) = largest(world).filter(|(bytes, _)| (NEARLY_FULL..=1.0).contains(&(bytes / quota)))?;
    let (used, all) = (show_amount("memory", bytes), show_amount("memory", quota));
    let advice = Hypothesis::new(NO_SPACE, None).quoting([&size.quote]).with(Support::Advice);
    let advice = advice.summary(format!("etcd's database takes {used}; at a quota of {all} it stops taking writes."));
    Some(advice.fix("Defragment the members one at a time, and find which kind of object fills the database."))
}
