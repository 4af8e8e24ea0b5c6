// What an agent sends and reads, on every host: tests/fixtures/results.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { after, before, describe, test } from "node:test";
import { bindgen, WASM } from "../support/bindgen.mjs";
import { launch } from "../support/browser.mjs";
import { binary, run, webmcp } from "../support/cli.mjs";
import { connectHttp, connectStdio, listen, until, VERSIONS } from "../support/mcp.mjs";
import { folder } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const [fixture, bindings] = [binary("results-fixture"), folder()];
await webmcp(["build", "--package", "results-fixture", "--out-dir", bindings]);
const frontend = ["--features", "frontend", "--crate-type", "cdylib", "--target", WASM];
await run("cargo", ["rustc", "--package", "results-fixture", "--lib", ...frontend]);
const files = { "/index.html": "<title>Results</title>" };
const site = await serve(await bindgen("results_fixture"), { files, mounts: { "/webmcp/": bindings } });
const server = await listen(fixture, { args: [new URL(site.url).origin] });
const browser = await launch();
after(() => Promise.all([browser.close(), site.close(), server.close()]));

async function inPage(register, log) {
  const tab = await browser.open(site.url);
  await tab.page.evaluate(register, `${server.url}page`);
  await Promise.all(["sum", "remove_sheets", "search"].map(tab.waitForTool));
  return {
    async call(name, input) {
      let { output } = await tab.callTool(name, input);
      // DevTools leaves JSON unparsed if it has Latin-1 letters and no others.
      if (output[0] === "{") output = JSON.parse(output);
      return output.isError ? { error: output.content[0].text } : { output };
    },
    listed: async (name) => tab.listTools().find((tool) => tool.name === name),
    log: () => tab.logged.join("\n") + (log?.() ?? ""),
    close: tab.close,
  };
}

async function overMcp(connecting, log) {
  const mcp = await connecting;
  await mcp.listTools();
  return {
    mcp,
    async call(name, input) {
      const { isError, content, structuredContent } = await mcp.callTool(name, input);
      return isError ? { error: content[0].text } : { output: structuredContent ?? content[0].text };
    },
    listed: async (name) => (await mcp.listTools()).find((tool) => tool.name === name),
    log: log ?? mcp.log,
    close: mcp.close,
  };
}

const hosts = {
  "wasm()": () => inPage(async () => (await import("/webmcp/webmcp.js")).Tickets.wasm().register().ready),
  "worker()": () => inPage(async () => (await import("/webmcp/webmcp.js")).Tickets.worker().register().ready),
  "a Rust frontend": () =>
    inPage(async () => {
      const app = await import("/module.js");
      await app.default();
      app.mount();
    }),
  "remote()": () =>
    inPage(
      async (url) => (await import("/webmcp/webmcp.js")).Tickets.remote(url, { crossOrigin: true }).register().ready,
      server.log,
    ),
};
for (const version of VERSIONS) {
  hosts[`${version} over stdio`] = () => overMcp(connectStdio(fixture, { version }));
  hosts[`${version} over HTTP`] = () => overMcp(connectHttp(server.url + version, { version }), server.log);
}

const MARKDOWN = '# Title\n\n"\\d+" matches digits.';
const DISK = "no space on /secret/db";
const MEDIA = [
  { type: "resource_link", uri: "https://example.com/7", name: "Seven", mimeType: "text/html" },
  { type: "audio", data: "UklGRg==", mimeType: "audio/wav" },
  { type: "resource", resource: { uri: "memo:///a.csv", mimeType: "text/csv", text: "a,b" } },
  { type: "resource", resource: { uri: "memo:///b.bin", mimeType: "application/octet-stream", blob: "AP8=" } },
];

/** The tool and its input, what the user's own host shows, and what a server shows if that is not hidden. */
const FAILURES = [
  ["fail_with_anyhow", { how: "context" }, `INSERT INTO secret\nCaused by: ${DISK}`],
  ["fail_with_anyhow", { how: "inside" }, "secret step\nCaused by: It is full.", "It is full."],
  ["fail_with_anyhow", { how: "around" }, `It is full.\nCaused by: ${DISK}`, "It is full."],
  [
    "fail_with_own",
    { how: "worded" },
    `The ticket could not be saved.\nCaused by: ${DISK}`,
    "The ticket could not be saved.",
  ],
  ["fail_with_own", { how: "nested" }, DISK],
  ["fail_with_own", { how: "named" }, DISK],
  ["fail_with_own", { how: "quoted" }, DISK],
  ["fail_with_own", { how: "guarded" }, DISK],
  ["fail_with_chained", { is_worded: false }, DISK],
  ["fail_with_chained", { is_worded: true }, "It is full.", "It is full."],
  ["fail_with_newtype", {}, DISK],
  ["fail_with_io", {}, DISK],
  ["fail_with_box", { is_worded: false }, DISK],
  ["fail_with_box", { is_worded: true }, "It is full.", "It is full."],
  ["get", { id: 7 }, "There is no ticket 7.", "There is no ticket 7."],
];

for (const [name, connect] of Object.entries(hosts)) {
  describe(name, () => {
    let host;
    before(async () => (host = await connect()));
    after(() => host.close());
    const output = async (...call) => (await host.call(...call)).output;
    const error = async (...call) => (await host.call(...call)).error;

    test("text is verbatim, and a summary stands beside its data", async () => {
      assert.equal(await output("as_text"), MARKDOWN);
      assert.deepEqual(await output("as_string"), { result: MARKDOWN });
      const [link, sound, ...attached] = MEDIA;
      assert.deepEqual(await output("summarise"), {
        summary: "Found four things.",
        data: { link, sound, files: attached },
      });
    });

    test("an error shows its causes to the user, and to a server's client only what was written for it", async () => {
      for (const [tool, input, whole, written] of FAILURES) {
        const text = await error(tool, input);
        if (!/HTTP|remote/.test(name)) assert.equal(text, whole);
        else if (written) assert.equal(text, written);
        else {
          const [, reference] = /^The tool failed with an internal error\. .* reference (\w+)\./.exec(text);
          assert.doesNotMatch(text, /secret/);
          assert.equal(/may have made changes/.test(text), tool === "fail_with_anyhow");
          const line = await until(() => new RegExp(`.*${reference}.*`).exec(host.log())?.[0]);
          assert.ok(line.includes(tool) && line.includes(JSON.stringify(whole)), line);
        }
      }
    });

    test("what clients get wrong is repaired, within the limits", async () => {
      const added = { toolCallId: "c1", wait_for_previous: true, sessionId: 4 };
      const sent = { project: 7, states: ["CLOSED", "active"], limit: "null", sheet: "", within: "PT1.5S", ...added };
      assert.deepEqual(await output("search", sent), { result: '7 [Closed, Open] None None false Some("PT1.5S")' });
      assert.equal(await output("as_text", { random_string: "dummy" }), MARKDOWN);
      const refused = await error("search", { project: 100, states: [], limt: 1, password: "hunter2" });
      assert.match(refused, /project(_id)?: expected.*99/);
      assert.match(refused, /limt: unknown key.*did you mean "limit"/);
      assert.match(refused, /password: .*it is optional/);
      assert.doesNotMatch(refused, /hunter2/);
      assert.match(await error("search", { project: 1, states: [], password: "é".repeat(12) }), /- password:/);
    });

    test("a serialiser's own words are hidden from a server's client", async () => {
      const text = await error("fail_to_serialise");
      assert.match(text, /^The tool ran, but its result cannot be sent/);
      assert.equal(text.includes(DISK), !/HTTP|remote/.test(name));
    });

    test("bytes are base64", async () => {
      assert.deepEqual(await output("measure", { file: "null" }), { result: null });
      assert.deepEqual(await output("pack", { entry: { kind: "File", body: "AQID\r\nBA" } }), {
        result: { kind: "File", body: "BAMCAQ==" },
      });
      const refused = await error("pack", { entry: { kind: "File", body: "data:text/plain;base64,AQID" } });
      assert.match(refused, /^Invalid arguments:\n- entry.*expected standard base64/);
    });

    test("a large integer in free-form JSON becomes a string, and any other is logged", async () => {
      const { cells } = (await output("large", { is_free: true })).result;
      assert.deepEqual(cells, { ids: ["18446744073709551615", 7, "-9223372036854775808"] });
      assert.match(await error("large", { is_free: false }), /^The tool ran, .* result\.count: .*AsString/);
      await until(() => /result\.count/.test(host.log()));
    });

    test("a result is limited in bytes, and the worst within the limit keeps the connection", async () => {
      assert.match(
        await error("repeat", { text: "漢", times: 1_100_000 }),
        /^The tool ran, .* 3300004 bytes .* Ask for less/,
      );
      await until(() => /3300004 bytes/.test(host.log()));
      const times = ((3 << 20) - 4) / 2;
      assert.equal((await output("repeat", { text: '"', times })).result[0].length, times);
    });

    test("choices are listed, enforced and kept current", async () => {
      const choices = async () => {
        const { firstSheet, others } = (await host.listed("remove_sheets"))?.inputSchema.properties ?? {};
        assert.deepEqual(others?.items.enum, firstSheet?.enum);
        return firstSheet && `${firstSheet.enum}`;
      };
      assert.equal(await choices(), "Budget");
      await output("add_sheet", { name: "Notes" });
      await until(async () => (await choices()) === "Budget,Notes");
      assert.equal(
        await error("remove_sheets", { firstSheet: "Budget", others: ["Notes", "Ntoes"] }),
        'Invalid arguments:\n- others[1]: expected one of "Budget", "Notes", got "Ntoes"; did you mean "Notes"?',
      );
      assert.deepEqual(await output("remove_sheets", { firstSheet: "Notes", others: ["Budget"] }), { result: 0 });
      await until(async () => (await choices()) === "undefined");
      assert.match(await error("remove_sheets", { firstSheet: "Notes" }), /nothing to choose from/);
    });

    if (!/over/.test(name)) return;

    test("the client is shown Markdown, each medium and a typed error", async () => {
      const content = async (tool) => (await host.mcp.callTool(tool)).content;
      assert.deepEqual(await content("as_string"), [{ type: "text", text: MARKDOWN }]);
      assert.deepEqual(await content("as_text"), [{ type: "text", text: MARKDOWN }]);
      assert.equal((await host.listed("as_text")).outputSchema, undefined);
      assert.deepEqual(await content("summarise"), [{ type: "text", text: "Found four things." }, ...MEDIA]);
      const details = async (...call) => (await host.mcp.callTool(...call))._meta["webmcp-tool/error"];
      assert.deepEqual(await details("get", { id: 7 }), { kind: "failed", data: { code: "NotFound", id: 7 } });
      assert.deepEqual(await details("get", { id: true }), { kind: "invalid" });
      assert.deepEqual(await details("refuse"), { kind: "invalid" });
      assert.deepEqual(await details("fail_with_io"), { kind: /HTTP/.test(name) ? "internal" : "failed" });
    });
  });
}

test("in the page only the tools whose choices changed are registered again", async (t) => {
  const tab = await browser.open(site.url);
  t.after(tab.close);
  const registered = await tab.page.evaluate(async () => {
    const tickets = (await import("/webmcp/webmcp.js")).Tickets.wasm();
    await tickets.register().ready;
    const [names, host] = [[], document.modelContext];
    const registerTool = host.registerTool.bind(host);
    const again = new Promise((resolve) => {
      host.registerTool = (tool, options) => (resolve(names.push(tool.name)), registerTool(tool, options));
    });
    await tickets.tools.addSheet({ name: "Budget" });
    await tickets.tools.addSheet({ name: "Notes" });
    await again;
    await tickets.tools.addSheet({ name: "Notes" });
    await new Promise((resolve) => setTimeout(resolve, 100));
    return names;
  });
  assert.deepEqual(registered.toSorted(), ["remove_sheets", "search"]);
});

for (const version of VERSIONS) {
  test(`${version} on stdio is told when the choices change`, async (t) => {
    const heard = [];
    const listChanged = { tools: { debounceMs: 0, onChanged: (_, tools) => heard.push(tools) } };
    const mcp = await connectStdio(fixture, { version, listChanged });
    t.after(mcp.close);
    await mcp.listTools();
    await mcp.callTool("add_sheet", { name: "Notes" });
    const tools = await until(() => heard[0]);
    const { firstSheet } = tools.find(({ name }) => name === "remove_sheets").inputSchema.properties;
    assert.deepEqual(firstSheet.enum, ["Budget", "Notes"]);
  });
}

test("a revision without links or audio gets them only as data", async () => {
  const child = spawn(fixture, { stdio: ["pipe", "pipe", "ignore"] });
  const params = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: { name: "old", version: "0" } };
  const messages = [
    { id: 1, method: "initialize", params },
    { id: 2, method: "tools/call", params: { name: "summarise" } },
  ];
  child.stdin.end(messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""));
  const [, answer] = (await child.stdout.setEncoding("utf8").toArray()).join("").split("\n");
  assert.deepEqual(JSON.parse(answer).result.content.slice(1), MEDIA.slice(2));
});

test("a Rust frontend neither offers a view-only tool nor holds a view", async (t) => {
  const tab = await browser.open(site.url);
  t.after(tab.close);
  await tab.page.evaluate(async () => {
    const app = await import("/module.js");
    await app.default();
    app.mount_desk();
  });
  await Promise.all(["show", "measure"].map(tab.waitForTool));
  assert.ok(!tab.listTools().some(({ name }) => name === "wait"));
  const module = await (await fetch(`${site.url}module_bg.wasm`)).text();
  assert.ok(module.includes("Shows a map") && !module.includes("<p>A map</p>"));
});
