//! The report.

use serde_json::{Value, json};

use super::Browser;
use crate::cluster::{event, listing, pod, waiting};
use crate::postmortem;
use crate::support::{Folder, stdout};

const EVENTS: &str = r#"$ kubectl get events -n shop
LAST SEEN   TYPE      REASON      OBJECT       MESSAGE
50m         Normal    Scheduled   pod/cart-0   Successfully assigned shop/cart-0 to worker-1
45m         Normal    Started     pod/cart-0   Started container cart
30m         Warning   Odd         pod/mail-0   </script><script>window.hit=1</script><img src=x.png onerror="window.hit=1">
20m         Normal    Scheduled   pod/web-0    Successfully assigned shop/web-0 to worker-2
2m          Warning   Failed      pod/web-0    Error: secret "db-creds" not found
"#;
const VISIBLE: &str = "[...document.querySelectorAll('.entries > details')].filter(e => e.checkVisibility()).length";

fn open(input: &str, with_scripts: bool) -> Browser {
    let folder = Folder::new().with("in/events.txt", input).with("other.html", "<p>Another page</p>");
    stdout(&mut folder.run(&["in", "-o", "report.html"]));
    Browser::open(folder, "report.html", with_scripts)
}

/// Workloads that each lack a Secret of their own. The last began to fail hours before the others.
fn many_causes(count: usize) -> String {
    let items = (0..count).flat_map(|number| {
        let (name, message) =
            (format!("checkout-gateway-internal-{number}x-0"), format!("secret \"s{number}\" not found"));
        let clock = if number == count - 1 { "02:00:00" } else { "11:50:00" };
        let stuck = waiting(pod(&name, "n1"), "CreateContainerConfigError", &message);
        [stuck, event(clock, &format!("Pod/{name}"), "Failed!", &format!("Error: {message}"))]
    });
    listing("pods,events", &items.collect::<Vec<_>>())
}

fn count(page: &mut Browser, selector: &str) -> Value {
    page.ask(&format!("[...document.querySelectorAll('{selector}')].filter(e => e.checkVisibility()).length"))
}

fn type_into(page: &mut Browser, selector: &str, text: &str) {
    page.click(selector);
    page.call("Input.insertText", json!({"text": text}));
}

#[test]
#[ignore = "needs Chromium"]
fn zoom_filter_and_citations_work_and_input_stays_text() {
    let mut page = open(EVENTS, true);
    page.click("[data-do=all]");
    assert_eq!(page.ask(VISIBLE), 5);

    let width = |page: &mut Browser| page.of(".track a[href=\"#e2\"]", "offsetWidth").as_f64().unwrap();
    let whole = width(&mut page);
    page.click("[data-do=in]");
    assert!((width(&mut page) / whole - 2.0).abs() < 0.2, "an age is an interval, which zooming widens");
    assert_eq!(page.ask(VISIBLE), 2);
    page.press(".lanes", "0", "0");
    assert_eq!(page.ask(VISIBLE), 5);

    page.click("#filter");
    page.call("Input.insertText", json!({"text": "WEB-0"}));
    assert_eq!(page.ask(VISIBLE), 2);
    assert!(!page.of(".lanes", "innerText").as_str().unwrap().contains("cart-0"));
    page.click("#warnings");
    assert_eq!(page.ask(VISIBLE), 1);
    page.click(".track .onset");
    assert_eq!(page.of(".entries > .onset", "open"), true);

    assert_eq!(page.of(".citation pre", "checkVisibility()"), false);
    page.press(".citation summary", "Enter", "\r");
    let lines = page.of(".citation pre", "innerText");
    assert!(lines.as_str().unwrap().contains("<script>window.hit=1</script>"), "{lines}");
    assert!(page.of(".citation mark", "innerText").as_str().unwrap().starts_with(" 7  2m"));

    assert_eq!(page.ask("[window.hit ?? 0, document.images.length, document.scripts.length]"), json!([0, 0, 1]));
    assert_eq!(page.seen("Network.requestWillBeSent").len(), 1, "only the file itself is loaded");
    assert_eq!([page.seen("Runtime.exceptionThrown"), page.seen("Log.entryAdded")].concat(), [&Value::Null; 0]);
    // The policy is a second guard, should markup ever get through.
    page.ask("document.body.append(Object.assign(document.createElement('script'), {text: 'window.hit=1'}))");
    assert_eq!(page.ask("window.hit ?? 0"), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_reads_without_scripts_in_light_and_dark() {
    let mut page = open(EVENTS, false);
    assert_eq!(page.of("#filter", "checkVisibility()"), false);
    assert_eq!(page.ask(VISIBLE), 5);
    assert!(page.of(".summary", "innerText").as_str().unwrap().contains("db-creds"));
    page.click(".citation summary");
    assert_eq!(page.of(".citation pre", "checkVisibility()"), true);

    let backgrounds = ["light", "dark"].map(|scheme| {
        page.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        page.ask("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);
}

#[test]
#[ignore = "needs Chromium"]
fn many_causes_have_an_index_a_filter_and_links_to_their_onsets() {
    let mut page = open(&many_causes(12), true);
    assert_eq!(count(&mut page, "#index li"), 12);
    type_into(&mut page, "#find", "internal-7x");
    assert_eq!([count(&mut page, "#index li"), count(&mut page, ".incident, #further .folded")], [1, 1]);
    page.click("#index li:not([hidden]) a");
    assert!(page.of(".card:target .fix", "innerText").as_str().unwrap().contains("s7"));
    page.click(".card:target .to-onset");
    assert!(page.of(".entries > [open]", "textContent").as_str().unwrap().contains("internal-7x"));
    page.click(".entries > [open] .to-card");
    assert!(page.of(".card:target", "innerText").as_str().unwrap().contains("s7"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_copies_a_command() {
    let table =
        "NAME    READY   STATUS             RESTARTS   AGE\nweb-1   0/1     CrashLoopBackOff   9          25m\n";
    let mut page = open(table, true);
    page.call("Browser.grantPermissions", json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}));
    page.click(".commands .copy");
    let copied = page.ask("navigator.clipboard.readText()");
    assert!(copied.as_str().unwrap().starts_with("kubectl "), "{copied}");
    assert_eq!(copied, page.of(".commands code", "textContent"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_filter_searches_beyond_the_window_and_holds_after_back() {
    let mut page = open(&many_causes(12), true);
    page.click("[data-do=in]");
    assert!(page.of("#count", "textContent").as_str().unwrap().contains("outside this window"));
    type_into(&mut page, "#filter", "s11");
    assert_eq!(page.ask(VISIBLE), 1);
    page.go_to("other.html");
    // A script that navigates may be gone before it answers.
    let history = page.call("Page.getNavigationHistory", json!({}));
    let before = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
    page.loading(|page| _ = page.call("Page.navigateToHistoryEntry", json!({"entryId": before["id"]})));
    page.ask("new Promise(done => setTimeout(done, 200))");
    assert_eq!((page.of("#filter", "value"), page.ask(VISIBLE)), (json!("s11"), json!(1)));
}

#[test]
#[ignore = "needs Chromium"]
fn a_few_tab_presses_pass_the_timeline_and_arrows_move_in_it() {
    let mut page = open(&many_causes(30), true);
    page.press(".entries summary[tabindex=\"0\"]", "ArrowDown", "");
    assert_eq!(page.ask("document.activeElement.parentElement.previousElementSibling.checkVisibility()"), true);
    page.of("#filter", "focus()");
    let has_left = |_| {
        page.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": "Tab", "windowsVirtualKeyCode": 9}));
        page.ask("!document.activeElement.closest('#timeline')") == true
    };
    assert!((0..12).any(has_left));
}

#[test]
#[ignore = "needs Chromium"]
fn on_paper_every_fix_is_shown() {
    let mut page = open(&many_causes(12), false);
    assert_eq!(count(&mut page, ".fix"), 3);
    page.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert_eq!(count(&mut page, ".fix"), 12);
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_phone_names_are_whole_and_a_finger_zooms() {
    let mut page = open(&many_causes(12), true);
    page.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": true}),
    );
    page.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    page.click("[data-do=all]");
    assert_eq!(
        page.ask("[...document.querySelectorAll('.name')].filter(e => e.scrollWidth > e.clientWidth).length"),
        0
    );
    assert_eq!(page.ask("document.documentElement.scrollWidth"), 375);
    let before = page.of(".range", "textContent");
    let y = page.of(".lane:not(.axis) .track", "getBoundingClientRect().y + 8");
    for (kind, x) in [("touchStart", 100), ("touchMove", 150), ("touchMove", 220)] {
        page.call("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": [{"x": x, "y": y}]}));
    }
    page.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    page.ask("new Promise(done => setTimeout(done, 200))");
    assert_ne!(page.of(".range", "textContent"), before);
}

#[test]
#[ignore = "needs Chromium"]
fn a_recovered_onset_has_not_the_colour_of_a_live_one() {
    let colour = |input: &str| {
        open(input, true).ask("getComputedStyle(document.querySelector('.track .onset'), '::before').backgroundColor")
    };
    assert_ne!(colour(&(postmortem::events() + postmortem::POD)), colour(EVENTS));
}

#[test]
fn a_page_holds_a_hundred_cards_and_counts_the_rest() {
    let folder = Folder::new().with("in.txt", many_causes(130));
    let page = stdout(&mut folder.run(&["in.txt", "-f", "html"]));
    assert_eq!(page.matches("class=\"fix\"").count(), 100);
    assert!(page.contains("30 × config.secret-missing"));
    assert_eq!(stdout(&mut folder.run(&["in.txt", "-f", "html", "--all"])).matches("class=\"fix\"").count(), 130);
}
