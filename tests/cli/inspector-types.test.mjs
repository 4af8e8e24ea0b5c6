// The inspector on the fixtures that have every kind of type and every kind of result.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { root } from "../support/cli.mjs";
import { inspect, inspecting } from "../support/dev.mjs";

const browser = await launch();
let page;
after(() => browser.close());

const { button, input, open, pick, run, result, failure, marked, text } = inspect(() => page);

describe("forms", () => {
  inspecting(
    browser,
    () => ["--package", "corpus"],
    (tab) => (page = tab.page),
  );

  test("the form holds each value of the corpus", async () => {
    const samples = JSON.parse(readFileSync(join(root, "tests/fixtures/corpus/samples.json"), "utf8"));
    await button("Run").waitFor();
    // In the page, since there are hundreds of steps.
    const outcomes = await page.evaluate((samples) => {
      const press = (label) =>
        [...document.querySelectorAll("main button")].find((it) => it.textContent === label).click();
      return [...document.querySelectorAll("#toolsets a")].flatMap((link) =>
        (samples[link.text]?.accepts ?? []).map(({ input: value }) => {
          link.click();
          press("JSON");
          const raw = document.querySelector(".raw");
          raw.value = JSON.stringify({ value });
          raw.dispatchEvent(new Event("input", { bubbles: true }));
          press("Form");
          const isForm = !document.querySelector(".raw");
          press("JSON");
          return { name: link.text, value, isForm, back: JSON.parse(document.querySelector(".raw").value).value };
        }),
      );
    }, samples);
    assert.ok(new Set(outcomes.map((it) => it.name)).size > 50);
    for (const { name, value, back } of outcomes) assert.deepEqual(back, value, name);

    assert.deepEqual([...new Set(outcomes.filter((it) => !it.isForm).map((it) => it.name))], []);
  });

  test("a tuple has a box for each item", async () => {
    await open("tuples");
    await button("Form").click();
    await run("tuples", { "entry[0]": "seven", "entry[1]": "700" });
    await failure();
    assert.deepEqual(await marked(), ["entry[1]"]);
    await run("tuples", { "entry[1]": "7" });
    assert.deepEqual((await result()).entry, ["seven", 7]);
  });

  test("a date's picker adds the seconds and the person's offset", async () => {
    await open("chrono_utc");
    await button("Form").click();
    await page.locator("[type=datetime-local]").fill("2026-03-01T12:30");
    await page.locator("[type=date]").fill("2026-03-02");
    assert.equal(await input("at").inputValue(), "2026-03-01T12:30:00+05:30");
    await button("Run").click();
    assert.deepEqual(await result(), { at: "2026-03-01T07:00:00Z", day: "2026-03-02" });
  });

  test("an externally tagged variant is named once", async () => {
    await open("enum_external");
    await button("Form").click();
    assert.deepEqual(await input("kind of value").locator("option").allTextContents(), [
      "Stop",
      "Say",
      "Jump",
      "Paint",
    ]);
    await pick("kind of value", "Say");
    assert.deepEqual(await page.locator(".caption code").allTextContents(), ["value"]);
    await run("enum_external", { Say: "hi" });
    assert.deepEqual(await result(), { result: { Say: "hi" } });
  });
});

describe("results", () => {
  inspecting(
    browser,
    () => ["--package", "results-fixture"],
    (tab) => (page = tab.page),
  );

  test("text is shown as it is, and a summary beside its media", async () => {
    await run("as_text");
    assert.equal(await text("#result > .plain"), '# Title\n\n"\\d+" matches digits.');
    await run("summarise");
    assert.equal(await text("#result > .plain"), "Found four things.");
    assert.equal(await page.getByRole("link", { name: "Seven" }).getAttribute("href"), "https://example.com/7");
    const figures = await page.locator("figure").allTextContents();
    assert.match(figures.join("\n"), /data\.sound.*audio\/wav.*\n.*a\.csv.*a,b\n.*b\.bin.*2 bytes.*00 ff$/);
  });

  test("bytes come from a file, from text or from base64, and can be saved", async () => {
    await open("measure");
    await input("file for file").setInputFiles({ name: "a b.bin", mimeType: "x/y", buffer: Buffer.alloc(70_001, 255) });
    await page.getByText("a b.bin (70.0 kB)").waitFor();
    await button("Run").click();
    assert.deepEqual(await result(), { result: 70_001 });
    await button("Remove the file").click();
    await run("measure", { file: "AQID" });
    assert.deepEqual(await result(), { result: 3 });

    await open("pack");
    await pick("kind of entry", "File");
    await pick("encoding of body", "text");
    await run("pack", { body: "abc" });
    const [download] = await Promise.all([page.waitForEvent("download"), button("Save").click()]);
    assert.equal(readFileSync(await download.path(), "utf8"), "cba");
  });

  test("a typed error shows its kind and its data", async () => {
    await run("get", { id: "7" });
    assert.equal(await failure(), "There is no ticket 7.");
    assert.deepEqual(JSON.parse(await text(".error .json")), { code: "NotFound", id: 7 });
    assert.equal(await text(".error .facts"), "kind: failed");
    await page.locator("[href='#Terse/repeat']").click();
    await input("text").fill("abc");
    await input("times").fill("1000");
    await button("Run").click();
    assert.equal(await text(".error .facts"), "kind: unsendable");
  });

  test("an argument's choices follow the state", async () => {
    await page.locator("[href='#Tickets/add_sheet']").click();
    await input("name").fill("Travel");
    await button("Run").click();
    await result();
    await page.locator("[href='#Tickets/remove_sheets']").click();
    await page.locator("option", { hasText: "Travel" }).waitFor({ state: "attached" });
    await pick("firstSheet", "Travel");
    await button("Run").click();
    assert.deepEqual(await result(), { result: 1 });
    await page.locator("option", { hasText: "Travel (no longer a choice)" }).waitFor({ state: "attached" });
  });
});
