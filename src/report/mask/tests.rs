use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::{Evidence, Incident, ObjectName, Report};

fn masked(text: &str, anonymize: bool) -> String {
    let mut text = text.to_owned();
    Masker::new(true, anonymize).text(&mut text);
    text
}

/// In each sample the secrets stand between « and ».
const SECRETS: &[&str] = &[
    "password: «correct horse battery»\nuser: app",
    "    DB_PASSWORD:  «swordfish»\n    DB_HOST:  db",
    "DB_PASSWORD: «swordfish» DB_HOST: db",
    "export JWT_SECRET=«changeme»",
    "[OUTPUT]\n    Name  loki\n    http_passwd  «heron-anvil-12»\n    Port  3100",
    "I rotated the password from «heron812 to Anvil907x» on Monday",
    "bad settings: LDAP_PW_BACKUP=«swordfish» LDAP_PORT=636",
    "starting with LEDGER_UNLOCK=«PlumGarden77» BUILD_ID=Nightly2024b",
    "GET https://manager/v3/import/«q7x2mzkw4hvt9rplc6njs8dgx5bwz3tkq9vhm4»_c-1.yaml",
    "STRIPE_KEY=«Zq81mmvA77» SORT_KEY=name",
    "login failed using password: «hunter2» for user app",
    r#"{"user":"app","password":"«a \"b\" c»","port":5432}"#,
    r#"msg="{\"api_key\":\"«abc»\",\"id\":1}""#,
    r#"{"password": «123456», "a": 1}"#,
    "config {User:app Password:«hunter2» Port:5432}",
    "mount -t cifs -o username=app,password=«p,w;d!»,vers=3.0 //files/share",
    "Server=db;Uid=app;Pwd=«s3cret»;Encrypt=yes",
    "AccountName=store;AccountKey=«bW9ja0tleQ==»;EndpointSuffix=core",
    "db_password = '«two words»'",
    "kubeadm join api:6443 --token «abcdef.0123456789abcdef» --v=5",
    "could not find a signature for «k3x9qp.7hw2zzr81mnb0qtv»",
    "args:\n- --password\n- «swordfish»\n- --verbose",
    r#"["--client-secret","«swordfish»","--port"]"#,
    "redis-server --requirepass «swordfish»",
    "mysql -u root -p«swordfish» shop",
    "docker login -u app -p «swordfish» registry",
    "curl -u app:«swordfish» http://api",
    "dial postgres://app:«p@ss/w0rd»@db:5432/shop failed",
    "redis://:«swordfish»@cache:6379",
    "open app:«swordfish»@tcp(db:3306)/shop",
    r#"Get "https://blob/x?sv=2020&sig=«Ab3%2Fxyz09»&se=1": EOF"#,
    r#"Get "https://api/x?access_token=«abc»": EOF"#,
    "Authorization: Bearer «swordfish»",
    "Authorization: Basic «YXBwOnB3ZA==»",
    "rejected «eyJhbGciOiJub25lIn0.eyJzdWIiOiJ0ZXN0In0.c2ln».",
    "oc login --server=x sha256~«aaaaBBBBccccDDDD1111eeee»",
    "key id «AKIAEXAMPLEEXAMPLE00» is unknown",
    "invalid token: «9f8e7d6c5b4a»",
    "users:\n- user:\n    client-key-data: «bW9jaw==»\n    token: «abc»",
    "- name: DB_PASSWORD\n  value: «swordfish»\n- name: DB_HOST\n  value: db",
    "- value: «swordfish»\n  name: DB_PASSWORD",
    "- name: API_TOKEN value: «swordfish» - name: PORT value: 80",
    r#"{"name": "API_TOKEN",  "value": "«swordfish»"}"#,
    "EnvVar{Name:DB_PASSWORD,Value:«swordfish»,ValueFrom:nil,}",
    "private_key: |\n  «one»\n  «two»\nnext: 1",
    "-----BEGIN RSA PRIVATE KEY-----\n«bW9ja21vY2s»\n«bW9jaw==»\n-----END RSA PRIVATE KEY-----\nafter",
    "«MIIEvQxBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7mock/Mock+Mk»\n«bW9jaw==»\n-----END PRIVATE KEY-----",
    "apiVersion: v1\ndata:\n  url: «bW9jaw==»\n  user: «YXBw»\nkind: Secret\nmetadata:\n  name: db",
    r#"{"data":{"url":"«bW9jaw==»","user":"«YXBw»"},"kind":"Secret"}"#,
    "stringData:\n  config: |\n    «a: b»\ntype: Opaque",
    "<password>«swordfish»</password>",
];

const HARMLESS: &[&str] = &[
    r#"MountVolume.SetUp failed for volume "db-password" : secret "db-creds" not found"#,
    r#"error mounting "api-token": object "shop"/"api-token" not registered"#,
    "couldn't find key password in Secret shop/db-creds",
    "passwd: password unchanged",
    "DB_PASSWORD missing\nmoved the password from values.yaml to db-creds",
    "The fingerprint for the ED25519 key sent by the remote host is SHA256:Zk3vQ9xT1mBn7RcLw2Ys5HdJ8fUa4GeP6oXi0KtNqVr.",
    "Environment:\n  PGUSER: billing_rw\n  DBNAME: billing_eu",
    "failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized",
    "failed to fetch oauth token: Post \"https://auth/token\": EOF",
    "token: unexpected status from GET request",
    "failed to get token: InvalidIdentityToken: no provider",
    "failed to fetch token: serviceaccounts \"app\" not found",
    "failed to sync secret shop/db-password: timed out waiting for the condition",
    "secretName: db-creds",
    "IMAGE_PULL_SECRET=regcred",
    "secret: db-creds-v2",
    "secret: secretName: db-creds",
    r#""Unable to retrieve pull secret" secret="shop/regcred""#,
    r#"User "system:serviceaccount:ci:deploy-token" cannot get resource "secrets""#,
    "    DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n      name: db",
    "Access denied for user 'app'@'10.0.0.1' (using password: YES)",
    "FATAL: password authentication failed for user \"app\"",
    "missing variable DB_PASSWORD: not set",
    "automountServiceAccountToken: false\nTokenExpirationSeconds:  3607",
    "password:  12 bytes\ntoken:  1099 bytes",
    "--token-auth-file=/etc/tokens.csv --tls-private-key=/etc/pki/tls.key --password-stdin",
    "Using --password via the CLI is insecure",
    "PASSWORD=$(DB_PASSWORD) PWD=/app",
    "pull docker://registry:5000/vault-token:1.4@sha256:0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f9",
    "event web-01.17a8b3c4d5e6f708 on pod sk-worker-7d9f8b6c5d-x2x4z",
    "/subscriptions/0a1b/resourceGroups/Shop1/providers/Microsoft.Compute/virtualMachineScaleSets/Pool1",
    "kind: ConfigMap\ndata:\n  mode: fast",
    "tolerations: key=node.kubernetes.io/not-ready topologyKey: zone",
    "invalid bearer token, token lookup failed",
    "`kubectl create secret generic db --from-literal=password=<value>`",
];

#[test]
fn mysqls_word_on_whether_a_password_was_sent_stays() {
    let mut text = "error: 'Access denied for user 'app'@'db' (using password: YES)'".to_owned();
    Masker::default().text(&mut text);
    assert!(text.ends_with("(using password: YES)'"), "{text}");
}

#[test]
fn secrets_are_masked_and_nothing_beside_them() {
    let mut wrong = Vec::new();
    for sample in SECRETS {
        let pieces = sample.split(['«', '»']).enumerate();
        let wanted: String = pieces.map(|(index, piece)| if index % 2 == 0 { piece } else { MARK }).collect();
        for text in [sample.replace(['«', '»'], ""), wanted.clone()] {
            wrong.extend(Some(masked(&text, false)).filter(|got| *got != wanted));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn names_and_messages_stay() {
    let wrong: Vec<_> =
        HARMLESS.iter().map(|text| (text, masked(text, false))).filter(|(text, got)| *text != got).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_secret_is_also_masked_where_a_summary_repeats_it() {
    let evidence = vec![Evidence { text: "bad flag --password=Tr0ub4dor".into(), ..Evidence::default() }];
    let incident = Incident { summary: "The value Tr0ub4dor is refused.".into(), evidence, ..Incident::default() };
    let mut report = Report { incidents: vec![incident], ..Report::default() };
    Masker::default().all(&mut report);
    assert_eq!(report.incidents[0].summary, "The value [redacted] is refused.");
}

#[test]
fn json_is_masked_by_its_keys() {
    let tree = |secret: &str| {
        json!([
            {"env": [{"name": "DB_PASSWORD", "value": secret}, {"name": "DB_HOST", "value": "db"}]},
            {"kind": "Secret", "data": {"url": secret}, "metadata": {"name": "db"}},
            {"args": ["--token", secret, "--v"], "apiKey": secret, "secret": {"secretName": "db"}},
        ])
    };
    let mut value = tree("swordfish");
    Masker::default().value(&mut value);
    assert_eq!(value, tree(MARK));
}

#[test]
fn identities_get_consistent_stand_ins() {
    for (text, wanted) in [
        ("10.0.0.1:6443, 10.0.0.12 and 10.0.0.1.", "address-1:6443, address-2 and address-1."),
        ("[fd00:10::5]:53 at 0a:58:0a:80:00:05", "[address-1]:53 at address-2"),
        ("https://api.shop.acme.com/v1 by jo.doe+ci@acme.com", "https://domain-1/v1 by email-1"),
        ("registry.acme.de/app in registry-acme-de-app/x.log", "domain-1/app in domain-1-app/x.log"),
        ("csi.acme.com-reg api.shop.lab.east.redhat.com", "domain-1-reg domain-2"),
        ("shopacr.azurecr.io/app", "domain-1.azurecr.io/app"),
        ("etcd-ip-10-0-3-7_openshift-etcd", "etcd-host-1_openshift-etcd"),
        ("arn:aws:sts::123456789012:assumed-role/Ops/kim.lo", "arn:aws:sts::account-1:assumed-role/Ops/account-2"),
        ("to=https%3A%2F%2Fsso.acme.com%2Fa by=kim%40acme.org", "to=https%3A%2F%2Fdomain-1%2Fa by=email-1"),
        (r"\u003c10.2.0.9\u003e is at 0a58.0a80.0005", r"\u003caddress-1\u003e is at address-2"),
        ("The client '0a1b2c3d-1111-4222-8333-444455556666' may not", "The client 'account-1' may not"),
        (
            r#"User "kimlo" cannot read /home/kimlo or /home/node"#,
            r#"User "account-1" cannot read /home/account-1 or /home/node"#,
        ),
        (r"PC-7K2\kimlo set edu.acme.lab/rack", "account-1 set domain-1.lab/rack"),
        ("edu.portal.acme.com, fs.acme.de and vm.acme.local", "domain-1.domain-2, domain-3 and domain-4"),
        ("| start | minikube | kimlo | v1.35.0 |", "| start | minikube | account-1 | v1.35.0 |"),
        ("is valid for kubernetes, rack07, not rack09", "is valid for kubernetes, host-1, not host-2"),
        ("git.acme.sh and köln-acme.de in DC=acmeco,DC=org", "domain-1 and domain-2 in DC=domain-3,DC=org"),
        (
            r"ACME\kimlo on acme-1:europe-west4:db, s3://acme-data/x",
            "account-1 on account-2:europe-west4:db, s3://account-3/x",
        ),
        ("arn:aws:iam::123456789012:role/app", "arn:aws:iam::account-1:role/app"),
        (
            "/subscriptions/0a1b2c3d-1111/x projects/acme-prod/zones",
            "/subscriptions/account-1/x projects/account-2/zones",
        ),
    ] {
        assert_eq!(masked(text, true), wanted);
    }
    let public = "node.kubernetes.io/not-ready docker.io/library/nginx:1.27 127.0.0.1 db.shop.svc.cluster.local \
                  main.go:12 10:02:11 spec.containers java.net.ConnectException v1.31.2 std::io \
                  net.ipv4.ip_forward new account: invalid /pods/web_0a1b2c3d-1111-4222-8333-444455556666/aws";
    assert_eq!(masked(public, true), public);
}

#[test]
fn a_node_has_one_stand_in_in_names_words_and_paths() {
    let name = "kestrel.acme.com";
    let incident = Incident {
        summary: format!("etcd-{name} is down on kestrel."),
        object: Some(ObjectName { kind: "Node".into(), namespace: None, name: name.into() }),
        evidence: vec![Evidence { file: format!("nodes/{name}.yaml"), ..Evidence::default() }],
        ..Incident::default()
    };
    let mut report = Report { incidents: vec![incident], ..Report::default() };
    let mut masker = Masker::new(true, true);
    masker.all(&mut report);
    assert_eq!(report.incidents[0].summary, "etcd-host-1 is down on host-1.");
    assert_eq!(report.incidents[0].evidence[0].file, "nodes/host-1.yaml");
    assert_eq!(masker.key(), json!({"host-1": name}));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spliced_samples_keep_their_lines(
        parts in prop::collection::vec((prop::sample::select([SECRETS, HARMLESS].concat()), 0..60usize, 0..90usize), 1..5)
    ) {
        let text: String = parts.iter().flat_map(|&(sample, skip, take)| sample.chars().skip(skip).take(take)).collect();
        prop_assert_eq!(masked(&text, true).matches('\n').count(), text.matches('\n').count());
    }
}
