import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drop, inPage, problem, program, report, saved, scratch } from "./browser.js";

const CORPUS = fileURLToPath(new URL("../../corpus", import.meta.url));
const BUNDLE = join(CORPUS, "many-causes/lab-bundle-1");
const PODS = "NAME     READY   STATUS                       RESTARTS   AGE\nweb-0    0/1     CreateContainerConfigError   0          9m\n";
const EVENTS = `$ kubectl get events -n shop
LAST SEEN   TYPE      REASON      OBJECT       MESSAGE
30m         Warning   Odd         pod/mail-0   </script><script>top.hit=1</script><img src=x.png onerror="top.hit=1">
20m         Normal    Scheduled   pod/web-0    Successfully assigned shop/web-0 to rack7-db.corp.example.net
2m          Warning   Failed      pod/web-0    Error: secret "db-creds" not found
`;

/** @type {(page: import("playwright-core").Page, text: string) => Promise<void>} */
async function paste(page, text) {
  await page.fill("#paste", text);
  await page.keyboard.press("Control+Enter");
}

/** @param {string} folder */
const folders = (folder) => readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory()).map(({ name }) => join(folder, name)).sort();

inPage("corpus cases get the program's JSON", async (page) => {
  const cases = folders(CORPUS).flatMap(folders).filter((_, index) => index % Number(process.env.EVERY ?? 10) === 0);
  assert.ok(cases.length > 0);
  for (const folder of [BUNDLE, ...cases]) {
    await page.click("#clear");
    await page.setInputFiles("#folder", join(folder, "input"));
    assert.equal(await saved(page, "json"), program(folder, "input", "--format", "json"), folder);
  }
});

inPage("a dropped folder gets the program's HTML", async (page) => {
  await drop(page, join(BUNDLE, "input"));
  assert.equal(await saved(page, "html"), program(BUNDLE, "input", "--format", "html"));
});

inPage("a dropped folder loses no file with an odd name", async (page) => {
  mkdirSync(join(scratch, "odd/10:15"), { recursive: true });
  writeFileSync(join(scratch, "odd/10:15/system:events.txt"), EVENTS);
  await drop(page, join(scratch, "odd"));
  assert.equal(await saved(page, "json"), program(scratch, "odd", "--format", "json"));
});

inPage("a dropped archive is read, with a zip within it", async (page) => {
  execFileSync("python3", ["-m", "zipfile", "-c", join(scratch, "inner.zip"), "input"], { cwd: BUNDLE });
  execFileSync("tar", ["-czf", "outer.tar.gz", "inner.zip"], { cwd: scratch });
  await drop(page, join(scratch, "outer.tar.gz"));
  const json = await saved(page, "json");
  assert.match(json, /outer\.tar\.gz!inner\.zip!input/);
  assert.equal(json, program(scratch, "outer.tar.gz", "--format", "json"));
});

inPage("every format is the program's, with names and without", async (page) => {
  writeFileSync(join(scratch, "paste.txt"), EVENTS);
  await paste(page, EVENTS);
  for (const flags of [[], ["--anonymize"]]) {
    await report(page);
    await page.setChecked("#anonymize", flags.length > 0);
    for (const format of ["html", "json"]) assert.equal(await saved(page, format), program(scratch, "paste.txt", "-f", format, ...flags));
    for (const format of ["Markdown", "Jira"]) {
      await page.click(`#copy-${format.toLowerCase()}`);
      await page.getByText(`Copied as ${format}.`).waitFor();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), program(scratch, "paste.txt", "-f", format.toLowerCase(), ...flags));
    }
    assert.equal((await (await report(page)).locator("main").textContent())?.includes("rack7-db"), flags.length === 0);
  }
});

inPage("a citation opens the input at its line, by keyboard, and input stays text", async (page) => {
  writeFileSync(join(scratch, "10.20.30.40.txt"), "\n".repeat(3000) + EVENTS);
  await page.setInputFiles("#files", join(scratch, "10.20.30.40.txt"));
  await report(page);
  // The report then has another name for the file.
  await page.check("#anonymize");
  const frame = await report(page);
  await frame.locator(".citation summary").first().press("Enter");
  assert.doesNotMatch((await frame.locator(".citation .path").first().textContent()) ?? "", /10\.20\.30\.40/);
  await frame.getByText("Open in the input").first().press("Enter");
  assert.equal(await page.getAttribute("#lines mark", "data-number"), "3005");
  assert.match((await page.textContent("#lines mark")) ?? "", /db-creds/);
  assert.match((await page.textContent("#lines")) ?? "", /<script>top\.hit=1/);
  await page.click("#earlier");
  await page.waitForSelector('#lines [data-number="1505"]');
  await page.keyboard.press("Escape");
  await page.waitForSelector("#viewer", { state: "hidden" });
  assert.deepEqual(await page.evaluate("[window.hit ?? 0, localStorage.length, sessionStorage.length, document.cookie]"), [0, 0, 0, ""]);
});

inPage("the sample is diagnosed, and the report's own script and links work", async (page) => {
  await page.click("#try-sample");
  const frame = await report(page);
  assert.match(await frame.locator(".incident").innerText(), /config\.secret-missing/);
  assert.ok(await frame.locator("#filter").isVisible());
  await frame.locator("a[href='#coverage']").click();
  assert.equal(await frame.locator(":target").getAttribute("id"), "coverage");
});

inPage("the diagnosis follows a reply", async (page) => {
  await paste(page, PODS);
  assert.doesNotMatch(await saved(page, "json"), /db-creds/);
  await page.click("#reply-form summary");
  await page.fill("#reply", EVENTS);
  await page.click("#add-reply");
  const [incident] = JSON.parse(await saved(page, "json")).incidents;
  assert.equal(incident.cause, "config.secret-missing");
  assert.match(JSON.stringify(incident.evidence), /reply\.txt/);
});

inPage("a panic gives a message, and the next paste works", async (page) => {
  // The engine panics on a request that it does not know.
  await page.evaluate(() => {
    const send = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      Worker.prototype.postMessage = send;
      this.postMessage({ ...message, request: {} });
    };
  });
  await paste(page, EVENTS);
  assert.match(await problem(page), /A bug in kubemortem[^]*panicked at/);
  await paste(page, EVENTS);
  assert.match(await saved(page, "json"), /config\.secret-missing/);
});

inPage("Cancel ends the work, and too much input names the command", async (page) => {
  const large = join(scratch, "large dump.txt");
  writeFileSync(large, readFileSync(new URL("../page/sample.txt", import.meta.url), "utf8").repeat(80_000));
  await page.setInputFiles("#files", large);
  const worker = page.workers()[0] ?? (await page.waitForEvent("worker"));
  await Promise.all([new Promise((closed) => worker.on("close", closed)), page.click("#cancel")]);
  assert.match(await problem(page), /cancelled/);

  await page.click("#clear");
  truncateSync(large, 1.2e9);
  await page.setInputFiles("#files", large);
  assert.match(await problem(page), /1\.2 GB, is too large[^]*kubemortem 'large dump.txt' --output report.html/);
});

inPage("an engine that runs out of memory names the command", async (page) => {
  // The worker gets its request once it has been made to take all memory at its start.
  await page.evaluate(() => {
    const send = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      Worker.prototype.postMessage = send;
      addEventListener("go", () => this.postMessage(message));
    };
  });
  await paste(page, EVENTS);
  const worker = page.workers()[0] ?? (await page.waitForEvent("worker"));
  await worker.evaluate(() => {
    const instantiate = WebAssembly.instantiate;
    /** @type {(module: any, imports: any) => Promise<any>} */
    const filled = async (module, imports) => {
      const instance = /** @type {any} */ (await instantiate(module, imports));
      instance.exports.memory.grow(2 ** 16 - instance.exports.memory.buffer.byteLength / 2 ** 16);
      return instance;
    };
    WebAssembly.instantiate = filled;
  });
  await page.evaluate(() => dispatchEvent(new Event("go")));
  assert.match(await problem(page), /too large[^]*kubemortem .* --output report.html/);
});

inPage("on a phone in the dark nothing is too wide or too bright", async (page) => {
  await page.tap("#try-sample");
  for (const root of [page.locator("body"), (await report(page)).locator("body")]) {
    const { width, room, colour } = await root.evaluate((body) => {
      const { scrollWidth, clientWidth } = body.ownerDocument.documentElement;
      return { width: scrollWidth, room: clientWidth, colour: getComputedStyle(body).backgroundColor };
    });
    assert.ok(width <= Math.min(room, 375), `${width} pixels in ${room}`);
    assert.match(colour, /^rgb\(\d\d?, \d\d?, \d\d?\)$/);
  }
}, { viewport: { width: 375, height: 700 }, isMobile: true, hasTouch: true, colorScheme: "dark" });
