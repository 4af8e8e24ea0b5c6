// Runs `cargo webmcp dev` in the background.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, before } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { cli, root } from "./cli.mjs";
import { folder } from "./project.mjs";

/** Asks `probe` until it gives something truthy, which may take a build on a busy machine. */
export async function eventually(what, probe) {
  const deadline = Date.now() + 600_000;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await pause(50);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Resolves after the first build, with the addresses that it printed. `log()` is its standard error. */
export async function dev(args, { cwd = root, env = {} } = {}) {
  const child = spawn(cli, ["webmcp", "dev", "--port=0", "--color=never", ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const closed = once(child, "close");
  let [stdout, stderr] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  process.on("exit", () => child.kill());

  await eventually("the dev server", () => {
    if (child.exitCode !== null) throw new Error(`dev exited with ${child.exitCode}\n${stderr}`);
    return stdout && stderr.includes("Watching");
  });
  const address = (name) => new RegExp(`${name} (\\S+)`).exec(stdout)?.[1];
  const inspector = address("Inspector");
  return {
    inspector,
    page: address("Page"),
    log: () => stderr,
    status: async () => (await fetch(`${inspector}status.json`)).json(),
    stop: () => child.kill() && closed,
  };
}

/** For the tests of one group, starts `dev` with what `args` gives, and hands `onOpen` the inspector's tab. */
export function inspecting(browser, args, onOpen) {
  let session, tab;
  before(async () => {
    session = await dev([...(await args()), "--out-dir", folder()]);
    onOpen((tab = await browser.open(session.inspector, { timezoneId: "Asia/Kolkata" })));
  });
  after(async () => {
    await Promise.all([tab.close(), session.stop()]);
    assert.deepEqual(tab.errors, []);
  });
}

/** What a person does in the inspector, and sees there. `page` gives Playwright's page. */
export function inspect(page) {
  const button = (name) => page().getByRole("button", { name, exact: true });
  const input = (name) => page().getByLabel(name, { exact: true });
  const open = (tool) => page().getByRole("link", { name: tool, exact: true }).first().click();
  return {
    button,
    input,
    open,
    pick: (name, label) => input(name).and(page().locator("select")).selectOption({ label }),
    async run(tool, fields = {}) {
      await open(tool);
      for (const [name, value] of Object.entries(fields)) await input(name).fill(value);
      await button("Run").click();
    },
    text: (selector) => page().locator(selector).textContent(),
    state: async () => JSON.parse(await page().locator("#side > .json").textContent()),
    focused: () => page().evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
    /** Does something, and waits for the inspector to have reloaded. */
    async reloadAfter(act) {
      const reloaded = page().waitForEvent("load", { timeout: 600_000 });
      await act();
      await reloaded;
      await button("Run").waitFor();
    },
    /** What an agent gets. */
    result: async () => JSON.parse(await page().locator("#result .answer").textContent()),
    failure: async () => (await page().locator("#result .message").textContent()).trimEnd(),
    /** The labels of the controls that are marked as wrong. */
    marked: () =>
      page()
        .locator("[aria-invalid]")
        .evaluateAll((all) => all.map((control) => control.ariaLabel)),
  };
}
