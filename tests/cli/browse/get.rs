use serde_json::{Value, json};

use super::*;
use crate::support::refusal;

#[test]
fn a_table_has_kubectls_columns_with_ages_from_the_capture() {
    let folder = bundle();
    let table = "\
NAMESPACE   NAME                   READY   STATUS                       RESTARTS        AGE
shop        web-7c9b6d5f48-bbbbb   1/2     Running                      0               11h
shop        web-7c9b6d5f48-w5tpn   0/2     CreateContainerConfigError   3 (4m30s ago)   11h
";
    assert_eq!(ask(&folder, "get pods -A").out, table);
    assert_eq!(lines(&folder, "get deploy/web -o wide")[1], "web 2/2 2 0 11h app web:1 app=web");
    assert_eq!(
        lines(&folder, "get ev --no-headers"),
        [format!("60s Warning Failed pod/{SICK} Error: configmap \"settings\" not found")]
    );
    assert_eq!(lines(&folder, "get deploy,po --unhealthy -o name"), [format!("pod/{SICK}")]);
    assert!(lines(&folder, "get deploy --cite")[1].ends_with(" deployments.yaml:8"));
}

#[test]
fn selectors_and_sorting_choose_and_order() {
    let folder = bundle();
    let names = |options: &str| {
        lines(&folder, &format!("get po -o name {options}")).join(" ").replace("pod/web-7c9b6d5f48-", "")
    };
    assert_eq!(names("-l app=web,track"), "w5tpn");
    assert_eq!(names("-l 'app in (web, db),track!=1'"), "bbbbb");
    assert_eq!(names("--field-selector spec.nodeName!=worker-1.corp.example,status.phase=Running"), "w5tpn");
    assert_eq!(names("--sort-by '{.status.containerStatuses[0].ready}'"), "w5tpn bbbbb");
    assert!(ask(&folder, "get po --field-selector spec.node=x").notes.contains("Check their spelling"));
    assert_refused(&folder, "get po -l 'app in web'", "is no label selector");
    assert_refused(&folder, "get po --sort-by .spec.nothing", "no object has the field");
}

#[test]
fn a_custom_resource_has_the_names_and_columns_of_its_definition() {
    let folder = bundle();
    assert_eq!(lines(&folder, "get ms"), ["NAME READY", "grey True"]);
    assert_eq!(lines(&folder, "get mice.toys.example -o wide"), ["NAME READY TAIL", "grey True 7"]);
    assert_eq!(
        lines(&folder, "get nodes --no-headers"),
        ["worker-1.corp.example Ready,SchedulingDisabled <none> 11h v1.31.2"]
    );
    assert_eq!(lines(&folder, "get nodes.config -o name"), ["node.config.openshift.io/cluster"]);
}

#[test]
fn what_was_not_collected_is_not_an_empty_list() {
    let folder = bundle();
    let none = Answer { code: 0, out: String::new(), notes: "No resources found in namespace shop.\n".into() };
    assert_eq!(ask(&folder, "get jobs -n shop"), none);
    assert!(ask(&folder, "get jobs -A").notes.contains("collected only in: shop"));
    assert_refused(&folder, "get jobs -n bank", "Job was not collected in namespace bank");
    assert_refused(&folder, "get pvc", "Ask for `kubectl get pvc -A -o yaml`");
    assert_refused(
        &folder,
        "get pod web-7c9b6d5f48-w5 -n shop",
        &format!("is not found in namespace shop. The nearest names: {SICK}"),
    );
    assert!(refusal(folder.run(&["get", "pods"]).env_remove("KUBEMORTEM_FROM")).contains("--from"));
    assert!(refusal(&mut folder.run(&["get", "pods", "--from", "mg", "--from", "gone"])).contains("gone"));
}

#[test]
fn whole_objects_keep_their_types_and_hide_their_secrets() {
    let folder = bundle();
    let whole = |line: &str| serde_json::from_str::<Value>(&ask(&folder, line).out).unwrap();
    assert_eq!(whole("get pods -o json --no-redact")["items"], json!(pods()));
    assert_eq!(whole(&format!("get pod {SICK} -o json"))["spec"]["containers"][0]["env"][0]["value"], "[redacted]");
    assert_eq!(whole("get secret db -o json")["data"]["greeting"], "[redacted]");
    let yaml = ask(&folder, &format!("get pod {SICK} -o yaml")).out;
    assert!(
        yaml.contains("track: \"1\"\n") && yaml.contains("restartCount: 3\n") && !yaml.contains(PASSWORD),
        "{yaml}"
    );
    assert!(!ask(&folder, "get pods -o wide --anonymize").out.contains("worker-1"));
}

#[test]
fn a_row_or_a_description_is_listed_with_nothing_made_up() {
    let paste = "\
$ kubectl get pods -n shop
NAME     READY   STATUS             RESTARTS     AGE
cart-0   0/1     CrashLoopBackOff   7 (2m ago)   3h

$ kubectl describe pod till-0 -n shop
Name:         till-0
Namespace:    shop
Node:         worker-1/10.0.0.4
Status:       Running
Containers:
  app:
    Image:          till:1
    State:          Running
    Ready:          True
    Restart Count:  0
Events:  <none>
";
    let table = "\
NAME     READY   STATUS             RESTARTS     AGE         IP          NODE        NOMINATED NODE   READINESS GATES
cart-0   0/1     CrashLoopBackOff   7 (2m ago)   3h          <unknown>   <unknown>   <unknown>        <unknown>
till-0   1/1     Running            0            <unknown>   <none>      worker-1    <none>           <none>
";
    assert_eq!(on_paste(paste, "get po -o wide").out, table);
    let labelled = on_paste(paste, "get po -l '!app' -o name");
    assert!(labelled.out == "pod/till-0\n" && labelled.notes.contains("1 table row"), "{labelled:?}");
}

#[test]
fn files_that_cannot_hold_the_answer_are_not_read() {
    let cut = |text: &str| gzip(text.repeat(999).as_bytes())[..40].to_vec();
    let folder = bundle_with(&[
        ("namespaces/shop/core/services.yaml.gz", cut("kind: Service\n")),
        ("namespaces/shop/pods/x/c/c/logs/current.log.gz", cut("a line\n")),
    ]);
    assert_eq!(ask(&folder, "get pods").notes, "");
    assert_eq!(ask(&folder, &format!("logs {SICK}")).notes, "");
    assert_eq!(ask(&folder, "grep nothing").notes.matches("Not read in full").count(), 2);
}

#[test]
fn routes_and_deployment_configs_have_the_cells_that_oc_prints() {
    let ingress = |status, reason| json!({"host": "web.test", "conditions": [{"type": "Admitted", "status": status, "reason": reason}]});
    let route = |name, ingress: Value| {
        let spec = json!({"host": "web.test", "to": {"name": "web", "weight": 100}});
        with(with(object("Route", name), "spec", spec), "status.ingress", ingress)
    };
    let split = with(
        route("c", json!([ingress("True", ""), ingress("True", "")])),
        "spec.alternateBackends",
        json!([{"name": "new", "weight": 25}]),
    );
    let image = json!({"type": "ImageChange", "imageChangeParams": {"automatic": true, "containerNames": ["app"], "from": {"name": "web:latest"}}});
    let config = with(
        workload("DeploymentConfig", "web", 2, "web:1"),
        "spec.triggers",
        json!([image, {"type": "ConfigChange"}]),
    );
    let routes =
        [route("a", json!([ingress("True", "")])), route("b", json!([ingress("False", "HostAlreadyClaimed")])), split];
    let in_group = |object, group| with(object, "apiVersion", json!(format!("{group}.openshift.io/v1")));
    let folder = bundle_with(&[
        ("namespaces/shop/route.openshift.io/routes.yaml", list("Route", &routes.map(|each| in_group(each, "route")))),
        (
            "namespaces/shop/apps.openshift.io/deploymentconfigs.yaml",
            list("DeploymentConfig", &[in_group(config, "apps")]),
        ),
    ]);
    assert_eq!(
        lines(&folder, "get routes --no-headers"),
        [
            "a web.test web <all> None",
            "b HostAlreadyClaimed web <all> None",
            "c web.test ... 1 more web(80%),new(20%) <all> None"
        ]
    );
    assert!(lines(&folder, "get dc")[1].ends_with(" config,image(web:latest)"));
}
