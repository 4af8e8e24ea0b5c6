// The bindings in Firefox, under the official polyfill.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { buildFixture } from "../support/page.mjs";
import { folder } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const { dir } = await buildFixture();

test("Firefox runs each kind of handle, the dialog and a form", async (t) => {
  const reports = new EventEmitter();
  const site = await serve(dir, {
    files: { "/index.html": '<body><script type="module" src="firefox.js"></script>' },
    async intercept(request, response) {
      if (request.url === "/report") reports.emit("report", await json(request));
      return request.method === "POST" && response.end('{"result":["remote"]}');
    },
  });
  const cdn = await serve(dir, {
    intercept: (_, response) => void response.setHeader("Access-Control-Allow-Origin", "*"),
  });
  const profile = folder();
  // With no names resolved, it reaches nothing but these two servers.
  writeFileSync(
    join(profile, "user.js"),
    'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);',
  );
  const firefox = spawn(
    process.env.FIREFOX ?? "firefox-esr",
    ["--headless", "--no-remote", "--profile", profile, `${site.url}?cdn=${cdn.url}`],
    { stdio: "ignore", env: { ...process.env, HOME: profile } },
  );
  const closed = once(firefox, "close");
  t.after(() => Promise.all([firefox.kill() && closed, site.close(), cdn.close()]));

  const [report] = await once(reports, "report", { signal: AbortSignal.timeout(120_000) });
  const local = [
    { result: 1 },
    { result: 1 },
    "panicked",
    "panicked",
    "panicked",
    ["é😀"],
    { result: null },
    { notes: [] },
  ];
  const form = { result: "2 2026-07-01T12:30:15 true" };
  assert.deepEqual(report, { wasm: local, worker: local, form, cdn: [], remote: ["remote"] });
});
