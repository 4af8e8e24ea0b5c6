// MCP Apps: tests/fixtures/results' views as resources, and `app()` in a host.
/* global Desk, ToolError, heard, view */
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { bundle, startChat } from "../support/chat.mjs";
import { binary, root, webmcp } from "../support/cli.mjs";
import { connectHttp, connectStdio, listen, until, VERSIONS } from "../support/mcp.mjs";
import { folder, project } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";
import { tsc } from "../support/tsc.mjs";

const [fixture, dir] = [binary("results-fixture"), folder()];
await webmcp(["build", "--package", "results-fixture", "--out-dir", join(dir, "webmcp")]);
const [server, chat] = await Promise.all([listen(fixture, { args: ["http://localhost"] }), startChat()]);
after(() => Promise.all([server.close(), chat.close()]));

const desk = `${server.url}desk`;
const [SHOW, MAP] = ["ui://show/view.html", "ui://show_map/view.html"];
const read = async (mcp, uri) => (await mcp.client.readResource({ uri })).contents[0];
const listed = async (mcp) => (await mcp.client.listResources()).resources.map(({ uri }) => uri);

for (const version of VERSIONS) {
  const servers = {
    stdio: [() => connectStdio(fixture, { version, args: ["desk"] }), []],
    HTTP: [() => connectHttp(desk, { version }), []],
    "a fallback": [() => connectHttp(`${desk}/fallback`, { version }), ["memo:///own"]],
    "an rmcp server": [() => connectHttp(`${desk}/merged`, { version }), ["memo:///own"]],
  };
  for (const [name, [connect, own]] of Object.entries(servers)) {
    test(`${version} reads the views and their policies through ${name}`, async (t) => {
      const mcp = await connect();
      t.after(mcp.close);
      const { extensions, resources } = mcp.client.getServerCapabilities();
      assert.deepEqual([extensions, resources], [{ "io.modelcontextprotocol/ui": {} }, {}]);
      assert.deepEqual(await listed(mcp), [...own, SHOW, MAP]);
      assert.deepEqual((await mcp.client.listResourceTemplates()).resourceTemplates, []);
      for (const uri of own) assert.equal((await read(mcp, uri)).text, "Mine.");
      await assert.rejects(read(mcp, "ui://get/view.html"), /no such resource/);
      assert.deepEqual((await read(mcp, SHOW))._meta, { ui: { prefersBorder: true } });
      assert.deepEqual(await read(mcp, MAP), {
        uri: MAP,
        mimeType: "text/html;profile=mcp-app",
        text: "<!doctype html>\n<p>A map</p>",
        _meta: {
          "example.com/key": 3,
          ui: {
            preferredDisplayMode: "inline",
            csp: {
              connectDomains: ["https://api.example.com"],
              resourceDomains: ["https://cdn.example.com"],
              frameDomains: ["https://maps.example.com"],
              baseUriDomains: ["https://base.example.com"],
            },
            permissions: { geolocation: {}, clipboardWrite: {} },
            domain: "map.example.com",
          },
        },
      });
    });
  }
}

test("definitions name the views, and a client without the extension gets an ordinary result", async (t) => {
  const mcp = await connectHttp(desk);
  t.after(mcp.close);
  const { tools } = JSON.parse(readFileSync(join(dir, "webmcp/webmcp.json"), "utf8"));
  for (const all of [tools, await mcp.listTools()]) {
    const meta = (name) => all.find((tool) => tool.name === name)._meta;
    assert.deepEqual(["show", "show_map", "wait", "get"].map(meta), [
      { ui: { resourceUri: SHOW } },
      { "example.com/cost": 1, ui: { resourceUri: MAP } },
      { ui: { visibility: ["app"] } },
      undefined,
    ]);
  }
  assert.deepEqual((await mcp.callTool("show", { id: 1 })).content, [{ type: "text", text: '{"id":1,"seal":null}' }]);
});

test("a server without views declares nothing", async (t) => {
  const mcp = await connectStdio(fixture);
  t.after(mcp.close);
  assert.deepEqual(Object.keys(mcp.client.getServerCapabilities()), ["tools"]);
});

test("a hidden tool has no view, and no definition in another's", async (t) => {
  const mcp = await connectHttp(`${desk}/guarded`);
  t.after(mcp.close);
  assert.deepEqual(await listed(mcp), [SHOW]);
  await assert.rejects(read(mcp, MAP), /no such resource/);
  assert.doesNotMatch((await read(mcp, SHOW)).text, /show_map|Reverses every file|Adds a sheet/);

  const shown = await chat.show(`${desk}/guarded`, "show");
  const refusal = await shown.view.evaluate(async () => {
    const { error } = await view.try.addSheet({ name: "Refused" });
    return [error.kind, error.message];
  });
  assert.match(refusal.join(), /^unavailable,.*no tool named "add_sheet"/);
});

for (const version of VERSIONS) {
  describe(`a view whose host speaks ${version}`, async () => {
    const hostContext = { theme: "dark", locale: "sv", styles: { variables: { "--font-sans": "serif" } } };
    const { view: frame, ...host } = await chat.show(desk, "show", { version, hostContext });

    test("runs its scripts as written, and gets the opening call with its types", async () => {
      await host.announce("show", { id: "1", seal: "AQI=" });
      const seal = Uint8Array.of(1, 2);
      assert.deepEqual(await frame.evaluate(() => view.opening("show")), {
        key: "show",
        name: "show",
        ok: true,
        input: { id: 1, seal },
        output: { id: 1, seal },
      });
      assert.deepEqual(await frame.evaluate(() => [heard, globalThis.text, globalThis.inline.includes("asText")]), [
        [{ theme: "dark", locale: "sv" }, { input: { id: "1", seal: "AQI=" } }],
        "</script><!-- <SCRIPT>",
        true,
      ]);
      await assert.rejects(
        frame.evaluate(() => view.opening("showMap")),
        /opened by show/,
      );
      assert.deepEqual(host.errors, []);
    });

    test("gets each kind of result and error as `remote()` does", async () => {
      const calls = async (handle, Failure) => {
        const all = await Promise.all([
          ...[1, 2, 7, "seven"].map((id) => handle.try.get({ id })),
          handle.try.asText(),
          handle.try.summarise(),
          handle.try.showMap(),
          handle.try.measure(),
          handle.try.pack({ entry: { kind: "File", body: Uint8Array.of(1, 2, 3) } }),
        ]);
        return all.map(({ output, error }) =>
          error ? [error instanceof Failure, error.kind, error.message, error.data] : output,
        );
      };
      const bindings = await import(pathToFileURL(join(dir, "webmcp/webmcp.js")));
      const expected = await calls(bindings.Desk.remote(`${desk}/page`), bindings.ToolError);
      assert.deepEqual(expected[1].slice(0, 2), [true, "failed"]);
      assert.deepEqual(await frame.evaluate(`(${calls})(view, ToolError)`), expected);
      assert.equal(await frame.evaluate(async () => (await view.tools.asContent()).content[1].text), "Two");
    });

    test("hears of its own writes, and an agent's hooks run no tool twice", async () => {
      await frame.evaluate(async (name) => {
        globalThis.seen = { changes: 0, lists: [] };
        view.onChange(() => globalThis.seen.changes++);
        await new Promise((done) => view.watch("listSheets", {}, (list) => done(globalThis.seen.lists.push(list))));
        await view.execute("addSheet", { name }, { onCall() {} });
      }, version);
      const { changes, lists } = await until(() => frame.evaluate(() => globalThis.seen.lists[1] && globalThis.seen));
      assert.deepEqual([changes, lists[1]], [1, [...lists[0], version]]);
    });

    test("cancels a call on the server", async () => {
      const count = () => frame.evaluate(() => view.tools.countCancelled());
      const before = await count();
      const kind = await frame.evaluate(async () => {
        const controller = new AbortController();
        const waiting = view.try.wait({}, { signal: controller.signal });
        for (let round = 0; round < 5; round++) await view.tools.countCancelled();
        controller.abort();
        return (await waiting).error.kind;
      });
      assert.equal(kind, "cancelled");
      await until(async () => (await count()) > before);
    });

    test("follows the theme, and reports its size", async () => {
      const style = () => frame.evaluate(() => document.documentElement.style.cssText);
      assert.equal(await style(), "color-scheme: dark; --font-sans: serif;");
      await host.bridge("sendHostContextChange", { theme: "light", styles: { variables: { "--font-mono": "a" } } });
      await until(async () => (await style()) === "color-scheme: light; --font-mono: a;");
      assert.deepEqual(await frame.evaluate(() => heard.at(-1)), { theme: "light", locale: "sv" });
      for (const height of [300, 20]) {
        await frame.evaluate((it) => (document.querySelector("div").style.height = `${it}px`), height);
        await until(async () => (await host.heard()).sizes.at(-1) === height);
      }
    });

    test("gives a later handle what it has missed, unless that is disposed of", async () => {
      const told = await frame.evaluate(async () => {
        const all = [];
        const open = (name) => Desk.app({ onInput: () => all.push(name), onHostChange: () => all.push(name) });
        open("gone").dispose();
        return [(await open("late").opening()).ok, ...all];
      });
      assert.deepEqual(told, [true, "late", "late"]);
    });

    test("is torn down once it has saved", async () => {
      await host.bridge("teardownResource", {});
      const sheets = await host.page.evaluate(() => globalThis.client.callTool({ name: "list_sheets" }));
      assert.equal(sheets.structuredContent.result.at(-1), "Saved");
      assert.equal(await frame.evaluate(async () => (await view.try.asText()).error.kind), "unavailable");
    });
  });
}

test("a view updates the model's context in a form that its host takes", async () => {
  const content = [{ type: "text", text: '{"row":2}' }];
  for (const [updateModelContext, expected] of [
    [{ text: {} }, { content }],
    [{ structuredContent: {} }, { content, structuredContent: { row: 2 } }],
  ]) {
    const shown = await chat.show(desk, "show", { hostCapabilities: { updateModelContext, openLinks: {} } });
    await shown.view.evaluate(async () => {
      await view.updateContext({ row: 2 });
      await view.request("ui/open-link", { url: "https://example.com/" });
    });
    const { contexts, links } = await shown.heard();
    assert.deepEqual([contexts, links], [[expected], ["https://example.com/"]]);
    await assert.rejects(
      shown.view.evaluate(() => view.request("ui/nothing")),
      /The host refused ui\/nothing/,
    );
  }
});

const failureOf = (shown) =>
  shown.view.evaluate(async () => {
    const { error } = await view.opening();
    return [error instanceof ToolError, error.kind, error.data];
  });

test("an opening call that fails or is cancelled says so", async () => {
  const [failed, cancelled] = [await chat.show(desk, "show"), await chat.show(desk, "show")];
  await failed.announce("show", { id: 2 });
  assert.deepEqual(await failureOf(failed), [true, "failed", { code: "Sealed", seal: Uint8Array.of(1, 2) }]);
  await cancelled.bridge("sendToolCancelled", { reason: "user action" });
  assert.deepEqual(await failureOf(cancelled), [true, "cancelled", undefined]);
});

test("neither another frame's message nor the view's own call passes for the opening one", async () => {
  const shown = await chat.show(desk, "show");
  await shown.view.evaluate(async () => {
    postMessage({ jsonrpc: "2.0", method: "ui/notifications/tool-cancelled", params: {} }, "*");
    await Promise.all([view.tools.get({ id: 1 }), view.tools.showMap()]);
  });
  await shown.announce("get", { id: 1 });
  await shown.announce("show_map", {});
  await shown.announce("show", { id: 7 });
  assert.deepEqual(await failureOf(shown), [true, "failed", { code: "NotFound", id: 7 }]);
});

test("a write whose answer is lost has an unknown outcome", async () => {
  const shown = await chat.show(desk, "show");
  await shown.page.evaluate(() => {
    globalThis.bridge.oncalltool = () => Promise.reject(new Error("The connection broke."));
  });
  const kindOf = (key) => shown.view.evaluate(async (it) => (await view.try[it]()).error.kind, key);
  assert.deepEqual([await kindOf("showMap"), await kindOf("asText")], ["unknown", "unavailable"]);
});

test("the CLI names a file that no host could load", async () => {
  const source = `const VIEW: webmcp_tool::View = webmcp_tool::View::new("<script src=view.js></script>");
    /// Shows nothing.
    #[webmcp_tool::webmcp_tool(view = VIEW)] fn blank() {}
    webmcp_tool::toolset!(pub Tools { blank });`;
  await assert.rejects(
    project({ files: { "src/lib.rs": source } }).webmcp(["generate"]),
    /tool `blank`: its view loads `view.js`.*\n.*lib.rs:3/,
  );
});

describe("the bindings that the CLI writes", () => {
  mkdirSync(join(dir, "view"));
  for (const file of ["probe.js", "usage.mts"])
    copyFileSync(join(root, "tests/fixtures/results/view", file), join(dir, "view", file));

  test("work when a bundler copies them into a view, and notice when they are stale", async () => {
    const code = (await bundle(join(dir, "view/probe.js"))).replace(/<(?=\/script|!--)/gi, "\\x3C");
    const page = (served) => `<script type="module">${code}</script>${served}`;
    const toolInfo = { tool: { name: "show", inputSchema: { type: "object" } } };
    const alone = await chat.show(desk, "show", { html: page(""), hostContext: { toolInfo } });
    await alone.announce("show", { id: 1 });
    assert.deepEqual(await alone.view.evaluate(async () => (await view.opening()).output), { id: 1, seal: null });

    const mcp = await connectHttp(desk);
    const served = /globalThis.__webmcpView = .*/.exec((await read(mcp, SHOW)).text)[0];
    await mcp.close();
    const html = page(`<script>${served.replaceAll("title", "heading")}</script>`);
    const stale = await chat.show(desk, "show", { html });
    assert.equal(await stale.view.evaluate(() => view.tools.measure()), null);
    await assert.rejects(
      stale.view.evaluate(() => view.tools.get({ id: 1 })),
      /"get" has changed since this view was bundled/,
    );
  });

  test("give a page's agents no view-only tool, and load nothing for views", async (t) => {
    const site = await serve(dir, { files: { "/index.html": "<title>Desk</title>" } });
    t.after(site.close);
    const tab = await chat.browser.open(site.url);
    await tab.page.evaluate(async () => {
      globalThis.Desk = (await import("/webmcp/webmcp.js")).Desk;
      await Desk.wasm().register().ready;
    });
    await tab.waitForTool("measure");
    const names = tab.listTools().map(({ name }) => name);
    assert.ok(names.includes("show") && !names.includes("wait") && !names.includes("count_cancelled"));
    assert.ok(!site.requests.some((path) => path.includes("app")));
    await assert.rejects(
      tab.page.evaluate(() => Desk.app().tools.asText()),
      /only in a view/,
    );
    assert.ok(gzipSync(readFileSync(join(dir, "webmcp/runtime/app.js"))).length < 3000);
  });

  for (const version of [5, 7]) {
    test(`make TypeScript ${version} refuse each wrong use`, async () => {
      assert.deepEqual(await tsc(["view/usage.mts"], { cwd: dir, version }), []);
    });
  }
});
