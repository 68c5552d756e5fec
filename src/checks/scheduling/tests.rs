use crate::{Analyzer, Input, Report};

const SHORT_OF_CPU: &str = "0/1 nodes are available: 1 Insufficient cpu.";

fn report(text: &str) -> Report {
    Analyzer::new().analyze_unmasked(&[Input::Bytes { name: "t".into(), content: text.as_bytes().into() }]).unwrap()
}

fn node(name: &str, cpu: &str, taints: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Node\nmetadata: {{name: {name}, labels: {{kubernetes.io/hostname: {name}}}}}\n\
         spec: {{taints: [{taints}]}}\nstatus: {{allocatable: {{cpu: {cpu}}}}}\n---\n"
    )
}

/// What the report says of each node.
fn node_by_node(nodes: &str, spec: &str, verdict: &str) -> String {
    let condition = format!("{{type: PodScheduled, status: 'False', reason: Unschedulable, message: '{verdict}'}}");
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web, namespace: shop}}\nspec: {{{spec}}}\n\
         status: {{phase: Pending, conditions: [{condition}]}}\n"
    );
    told(&format!("{nodes}{pod}"))
}

fn told(text: &str) -> String {
    let notes = report(text).incidents.remove(0).notes;
    notes.iter().find_map(|note| note.strip_prefix("Node by node: ")).unwrap_or_default().to_owned()
}

fn asking(name: &str, cpu: &str, more: &str) -> String {
    format!("{{name: {name}, resources: {{requests: {{cpu: {cpu}}}}}, {more}}}")
}

#[test]
fn requests_add_up_as_in_the_scheduler() {
    let (app, job) = (asking("app", "600m", ""), asking("job", "900m", ""));
    let proxy = asking("proxy", "200m", "restartPolicy: Always");
    for (more, short) in [
        (format!("initContainers: [{job}]"), "400m"),
        (format!("initContainers: [{proxy}]"), "300m"),
        (format!("initContainers: [{proxy}, {job}]"), "600m"),
        (format!("initContainers: [{job}, {proxy}]"), "400m"),
        ("overhead: {cpu: 250m}".into(), "350m"),
        ("overhead: {cpu: 250m}, resources: {requests: {cpu: 1}}".into(), "750m"),
    ] {
        let told = node_by_node(&node("a", "500m", ""), &format!("containers: [{app}], {more}"), SHORT_OF_CPU);
        assert!(told.ends_with(&format!(", {short} short.")), "{more}: {told}");
    }
}

#[test]
fn an_exact_fit_is_not_short() {
    let spec = format!("containers: [{}, {}]", asking("app", "100m", ""), asking("log", "200m", ""));
    assert_eq!(node_by_node(&node("a", "300m", ""), &spec, SHORT_OF_CPU), "");
}

#[test]
fn a_described_pods_own_request_is_not_added_to_its_containers() {
    let pod = "Name: web\nNamespace: shop\nNode: <none>\nStatus: Pending\nIP:\nResources:\n  Limits:\n    cpu: 3\n  Requests:\n    cpu: 2\n\
               Containers:\n  app:\n    Image: web:1\n    Requests:\n      cpu: 1\nEvents:\n  Type Reason Age From Message\n";
    let told = told(&format!(
        "{}$ kubectl describe pod web\n{pod}  Warning FailedScheduling 9s default-scheduler {SHORT_OF_CPU}\n",
        node("a", "500m", "")
    ));
    assert!(told.ends_with(", 1500m short."), "{told}");
}

#[test]
fn a_toleration_without_a_value_needs_exists() {
    let nodes = node("a", "500m", "{key: tier, value: '7', effect: NoSchedule}");
    for (toleration, is_tolerated) in [
        ("key: tier", false),
        ("key: tier, operator: Exists", true),
        ("key: tier, value: '7'", true),
        ("key: tier, operator: Gt, value: '5'", true),
        ("key: tier, operator: Lt, value: '7'", false),
    ] {
        let spec = format!("containers: [{}], tolerations: [{{{toleration}}}]", asking("app", "1", ""));
        assert_eq!(node_by_node(&nodes, &spec, SHORT_OF_CPU).contains("short"), is_tolerated, "{toleration}");
    }
}

#[test]
fn a_pinned_pod_is_tried_on_its_own_node_only() {
    let term = "{matchFields: [{key: metadata.name, operator: In, values: [b]}]}";
    let spec = format!(
        "containers: [{}], affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}}}",
        asking("app", "1", "")
    );
    let told = node_by_node(&(node("a", "500m", "") + &node("b", "500m", "")), &spec, SHORT_OF_CPU);
    assert!(told.starts_with("a is outside the node affinity; b has"), "{told}");
}

#[test]
fn a_daemon_set_without_nodes_counts_only_on_its_own() {
    let causes = |rows: &str| {
        let listing = format!("NAME DESIRED CURRENT READY UP-TO-DATE AVAILABLE NODE SELECTOR AGE\n{rows}\n");
        report(&listing).incidents.into_iter().map(|it| it.cause).collect::<Vec<_>>()
    };
    assert_eq!(causes("scanner 0 0 0 0 0 pool=edge 2h"), ["scheduling.node-selector"]);
    assert!(causes("scanner 0 0 0 0 0 pool=edge 2h\nshipper 3 3 3 3 3 <none> 2h").is_empty());
    assert!(causes("scanner 0 0 0 0 0 kubernetes.io/os=linux 2h").is_empty());
}

#[test]
fn a_missing_csi_driver_outweighs_the_control_planes_taint() {
    let verdict = "0/3 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, \
                   2 disk.csi.example.com CSI driver is not installed on the node.";
    assert_eq!(report(verdict).incidents[0].cause, "volume.driver-missing");
}

#[test]
fn an_unknown_reason_is_a_shortage_only_if_it_says_so() {
    let refused =
        |reason| report(&format!("Warning FailedScheduling 5s default-scheduler 0/4 nodes are available: 4 {reason}."));
    assert_eq!(refused("node(s) ran out of shared GPU slices").incidents[0].cause, "scheduling.insufficient-other");
    let waiting = refused("node(s) wait for the rest of the group");
    assert!(waiting.incidents.is_empty() && waiting.unexplained[0].summary.contains("rest of the group"));
}
