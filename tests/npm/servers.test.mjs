// An installed package's servers, beside the native ones: tests/fixtures/npm.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, root, webmcp } from "../support/cli.mjs";
import { connectHttp, connectStdio, headersFor, listen, request, until, VERSIONS } from "../support/mcp.mjs";
import { install, startWorker } from "../support/npm.mjs";
import { bare, postMcp, unique } from "../support/office.mjs";
import { folder } from "../support/project.mjs";
import { tsc } from "../support/tsc.mjs";
import { CALLS, RAW_ARGUMENTS, REQUESTS } from "./cases.mjs";

const [fixture, hosts, dir] = [binary("npm-fixture"), join(root, "tests/fixtures/npm/hosts"), folder()];
writeFileSync(join(dir, "package.json"), '{ "name": "books-mcp" }');
cpSync(join(hosts, "bin.js"), join(dir, "bin.js"));
await webmcp(["package", "--package", "npm-fixture", "--debug", "--out-dir", dir]);
const { app } = await install(dir);
cpSync(hosts, app, { recursive: true });
const [native, worker] = await Promise.all([listen(fixture), startWorker(join(app, "routes.js"))]);
after(() => Promise.all([native.close(), worker.close()]));

/** The native server's command, and then the package's. */
const commands = (toolset) => [
  [fixture, [toolset]],
  [process.execPath, [join(app, "stdio.js"), toolset]],
];

const transports = {
  stdio: (toolset, options) => commands(toolset).map(([name, args]) => connectStdio(name, { args, ...options })),
  workerd: (toolset, options) => [native, worker].map(({ url }) => connectHttp(url + toolset, options)),
};

const withoutReferences = (value) => JSON.parse(JSON.stringify(value).replace(/reference \w{12}/g, "reference"));

/** Runs `use` with each server, asserts that both give the same, and resolves to that. */
async function same(servers, use) {
  const outcome = (server, index) => use(server, index).catch(({ code, message }) => ({ code, message }));
  const [expected, actual] = (await Promise.all(servers.map(outcome))).map(withoutReferences);
  assert.deepEqual(actual, expected);
  return actual;
}

for (const [transport, connect] of Object.entries(transports)) {
  for (const version of VERSIONS) {
    describe(`${version} on ${transport}`, () => {
      const pairs = {};
      const people = [{}, {}];
      let asking;
      before(async () => {
        for (const toolset of Object.keys(CALLS)) pairs[toolset] = await Promise.all(connect(toolset, { version }));
        const elicit = (params) => {
          const person = people.find((it) => it.answer && !it.asked);
          person.asked = params;
          return person.answer;
        };
        asking = await Promise.all(connect("Office", { version, elicit }));
      });
      after(() => Promise.all([...Object.values(pairs), asking].flat().map((mcp) => mcp.close())));

      for (const [toolset, calls] of Object.entries(CALLS)) {
        test(`${toolset} introduces itself and lists its tools alike`, async () => {
          const { tools } = await same(pairs[toolset], async ({ client }) => ({
            ...(await client.listTools()),
            server: client.getServerVersion(),
            instructions: client.getInstructions(),
            // An absent `listChanged` means false.
            capabilities: JSON.parse(JSON.stringify(client.getServerCapabilities(), (_, it) => it || undefined)),
          }));
          assert.ok(tools.length > 5);
        });

        for (const [name, input, expected, only = transport] of calls) {
          if (only !== transport) continue;
          test(`${name} ${JSON.stringify(input).slice(0, 60)}`, async () => {
            const answer = await same(pairs[toolset], (mcp) => mcp.callTool(name, input));
            assert.match(JSON.stringify(answer), expected[transport] ?? expected);
          });
        }
      }

      test("a view is the same resource", async () => {
        const { resources, contents } = await same(pairs.Books, async ({ client }) => ({
          ...(await client.listResources()),
          ...(await client.readResource({ uri: "ui://show/view.html" })),
          _meta: undefined,
        }));
        assert.equal(resources.length, 1);
        assert.match(contents[0].text, /ui\/initialize/);
        assert.deepEqual(contents[0]._meta.ui.csp.connectDomains, ["https://api.example.com"]);
        await assert.rejects(pairs.Books[1].client.readResource({ uri: "ui://enter/view.html" }), /not found/);
      });

      test("the list has the choices of the moment", async () => {
        const name = unique();
        const tools = await same(pairs.Tickets, async (mcp) => {
          await mcp.callTool("add_sheet", { name });
          return mcp.listTools();
        });
        assert.ok(tools.find((it) => it.name === "search").inputSchema.properties.sheet.enum.includes(name));
      });

      test("a confirmed call shows its arguments, and runs only if accepted", async () => {
        const text = unique() + "é".repeat(2500);
        for (const [action, ran] of [
          ["decline", false],
          ["cancel", false],
          ["accept", true],
        ]) {
          const outcomes = [];
          for (const [index, mcp] of asking.entries()) {
            await mcp.callTool("pin_note", { text });
            people[index] = { answer: { action } };
            const result = await mcp.callTool("unpin_note", { text });
            outcomes.push({ result, asked: people[index].asked, ran: !(await bare(mcp, "list_notes")).includes(text) });
          }
          assert.deepEqual(outcomes[1], outcomes[0]);
          assert.equal(outcomes[1].ran, ran);
          assert.match(outcomes[1].asked.message, /^Allow "Unpin a note".*more bytes that are not shown$/s);
        }
      });

      test("cancelling drops a read, and lets a write finish", async () => {
        const key = unique();
        const cancel = async (mcp, name, input = { key }) => {
          const controller = new AbortController();
          const options = { signal: controller.signal, onProgress: () => controller.abort() };
          await assert.rejects(mcp.callTool(name, input, options));
        };
        const [office, books] = [pairs.Office[1], pairs.Books[1]];
        await Promise.all([cancel(office, "hang"), cancel(books, "transfer"), cancel(books, "count", { to: 4e9 })]);
        await until(() => bare(office, "is_marked", { key: `${key} stopped` }));
        await until(async () => (await bare(books, "entries")).includes(`${key} put back`));
      });

      test("calls that wait overlap", async () => {
        const [office, books, text] = [pairs.Office[1], pairs.Books[1], unique()];
        const waiting = bare(office, "wait_for_note", { text });
        await until(() => bare(office, "is_marked", { key: text }));
        await office.callTool("pin_note", { text });
        assert.equal(await waiting, true);
        const counts = [1, 60, 2, 20];
        assert.deepEqual(await Promise.all(counts.map((to) => bare(books, "count", { to }))), counts);
      });
    });
  }
}

/** Writes `lines`, ends the input, and gives what the server wrote, in the order of the ids. */
async function converse([command, args], lines) {
  const child = spawn(command, args);
  child.stdin.end(lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\r\n"));
  const [output, log, [status]] = await Promise.all([
    readText(child.stdout),
    readText(child.stderr),
    once(child, "close"),
  ]);
  assert.equal(status, 0, log);
  const messages = output.trimEnd().split("\n").map(JSON.parse);
  return { messages: messages.toSorted((a, b) => (a.id ?? 0) - (b.id ?? 0)), log };
}

const call = (id, name, input, params, capabilities) =>
  request(id, "tools/call", { name, arguments: input, ...params }, capabilities);

/** The messages in a response, be it JSON or a stream of events. */
async function messagesOf(response) {
  const body = await response.text();
  return (body.startsWith("{") ? [body] : body.match(/(?<=^data: ).+/gm)).map((text) => JSON.parse(text));
}

const post = async (url, message, headers) => (await messagesOf(await postMcp(url, message, headers))).at(-1);

describe("on the wire", () => {
  test("Rust reads the arguments as they were written", async () => {
    const lines = RAW_ARGUMENTS.map((text, id) => JSON.stringify(call(id, "inspect", "?")).replace('"?"', text));
    const answers = await same(commands("Books"), async (command) => (await converse(command, lines)).messages);
    assert.equal(answers.length, lines.length);
    assert.match(JSON.stringify(answers), /9007199254740993/);
    for (const body of lines) {
      const init = { method: "POST", headers: headersFor(JSON.parse(body)), body };
      await same([native, worker], async ({ url }) => messagesOf(await fetch(`${url}Books`, init)));
    }
  });

  test("progress only increases, and all of it precedes the result", async () => {
    const message = call(1, "report_steps", { steps: [1, 5, 5, 3, 9] }, { _meta: { progressToken: 0 } });
    const overStdio = await same(commands("Office"), async (it) => (await converse(it, [message])).messages);
    const overHttp = await same([native, worker], async ({ url }) =>
      messagesOf(await postMcp(`${url}Office`, message)),
    );
    for (const messages of [overStdio, overHttp])
      assert.deepEqual(
        messages.map(({ params }) => params?.progress),
        [1, 5, 9, undefined],
      );
  });

  test("at the end of input, calls in flight are answered, and bad lines have been", async () => {
    const lines = ["{ not json", "", '{"id":1}', call(2, "count", { to: 20 }), call(3, "stall", {})];
    const answers = await same(commands("Books"), async (command) => {
      const { messages } = await converse(command, lines);
      return messages.map(({ error, result }) => error?.code ?? result.content[0].text);
    });
    assert.deepEqual(answers.slice(0, 3), [-32700, -32600, '{"result":20}']);
    assert.match(answers[3], /within 200 ms/);
  });

  test("SIGTERM lets a call finish", async () => {
    const [, [command, args]] = commands("Books");
    const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.write(`${JSON.stringify(call(1, "stall", {}))}\n${JSON.stringify(call(2, "entries", {}))}\n`);
    await once(child.stdout, "readable");
    child.kill();
    const [output, [status]] = await Promise.all([readText(child.stdout), once(child, "close")]);
    assert.match(output, /within 200 ms/);
    assert.equal(status, 0);
  });

  test("what a tool prints goes to standard error", async (t) => {
    const [, [command, args]] = commands("Books");
    const mcp = await connectStdio(command, { args });
    t.after(mcp.close);
    await mcp.callTool("shout");
    await until(() => mcp.log().includes("logged\n{ written"));
    assert.equal(await bare(mcp, "count", { to: 1 }), 1);
  });

  test("an answer counts only for the call and the caller that it was asked of", async () => {
    const unpin = (text, params) => call(1, "unpin_note", { text }, params, { elicitation: {} });
    const outcomes = await same([native, worker], async ({ url }) => {
      const send = (message, user) => post(`${url}Office`, message, { Authorization: user });
      const { requestState } = (await send(unpin("a"), "ada")).result;
      const inputResponses = { confirm: { action: "accept" } };
      const later = requestState.replace(/^\d/, "9");
      const answers = await Promise.all([
        send(unpin("b", { requestState, inputResponses }), "ada"),
        send(unpin("a", { requestState, inputResponses }), "bob"),
        send(unpin("a", { requestState: later, inputResponses }), "ada"),
        send(unpin("a", { inputResponses }), "ada"),
        send(unpin("a", { requestState, inputResponses }), "ada"),
      ]);
      return answers.map(({ error, result }) => error?.code ?? result.resultType);
    });
    assert.deepEqual(outcomes, [-32602, -32602, -32602, "input_required", "complete"]);
  });

  for (const [status, path, changes] of REQUESTS) {
    test(`${status} for /${path} ${JSON.stringify(changes).slice(0, 80)}`, async () => {
      const { method = "POST", message = call(1, "echo", { text: "a" }), body, ...headers } = changes;
      const answer = await same([native, worker], async ({ url }) => {
        // `fetch` would not send another Host.
        const options = { method, headers: { ...headersFor(message), ...headers }, agent: false };
        const sent = httpRequest(url + path, options).end(method === "POST" ? (body ?? JSON.stringify(message)) : "");
        const [response] = await once(sent, "response");
        response.resume();
        const names = ["access-control-allow-origin", "allow", "cache-control", "x-content-type-options"];
        return { status: response.statusCode, headers: names.map((name) => response.headers[name]) };
      });
      assert.equal(answer.status, status);
    });
  }
});

for (const version of VERSIONS) {
  test(`${version} hears on stdio when choices change`, async (t) => {
    let changes = 0;
    const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => changes++ } };
    const [, [command, args]] = commands("Tickets");
    const mcp = await connectStdio(command, { args, version, listChanged });
    t.after(mcp.close);
    await mcp.callTool("add_sheet", { name: "Tax" });
    await until(() => changes === 1);
  });
}

test("an author's own command can keep the state in a file", async () => {
  const command = [join(app, "node_modules/.bin/npm-fixture"), [join(folder(), "books.json")]];
  await converse(command, [call(1, "enter", { text: "kept" })]);
  const [{ result }] = (await converse(command, [call(1, "entries", {})])).messages;
  assert.deepEqual(result.structuredContent, { result: ["kept"] });
  assert.equal(result._meta["io.modelcontextprotocol/serverInfo"].name, "books");
});

describe("the fetch handler", () => {
  const as = (url, user) => ({
    enter: (text) => post(url, call(1, "enter", { text }), { Authorization: user }),
    entries: async () =>
      (await post(url, call(1, "entries", {}), { Authorization: user })).result.structuredContent.result,
  });

  test("a request's state ends with it, and a user's is theirs alone", async () => {
    await as(`${worker.url}request`, "ada").enter("one");
    assert.deepEqual(await as(`${worker.url}request`, "ada").entries(), []);
    const [ada, bob] = ["ada", "bob"].map((user) => as(`${worker.url}user`, user));
    await ada.enter("one");
    assert.deepEqual([await ada.entries(), await bob.entries()], [["ada", "one"], ["bob"]]);
  });

  test("a caller who is not identified gets no state, and no other's by a mistake", async () => {
    const send = (path, user) => postMcp(worker.url + path, call(1, "entries", {}), user && { Authorization: user });
    assert.equal((await send("user")).status, 401);
    assert.equal(await (await send("user", "banned")).text(), "Go away.");
    assert.equal((await send("mistake", "ada")).status, 200);
    for (const [path, user, logged] of [
      ["user", "broken", "no route to secret"],
      ["mistake", "bob", "gave one handle twice"],
    ]) {
      const response = await send(path, user);
      assert.equal(response.status, 500);
      const [, reference] = /^Internal error\. .* reference (\w+)\.$/.exec((await response.json()).error.message);
      await until(() => new RegExp(`${reference}.*${logged}`).test(worker.log()));
    }
  });

  test("of a handler's errors, only a ToolError is shown", async () => {
    const upload = async (file) =>
      (await post(`${worker.url}Terse`, call(1, "upload", { file }))).result.content[0].text;
    assert.equal(await upload("AQ=="), "It is full.");
    const [, reference] = /^The tool failed with an internal error.* reference (\w+)\./.exec(await upload(""));
    await until(() => new RegExp(`${reference}.*/secret/uploads`).test(worker.log()));
  });

  test("a Durable Object keeps each user's state through a restart", async (t) => {
    const first = await startWorker(join(app, "durable.js"), { object: "UserBooks" });
    await as(first.url, "ada").enter("kept").finally(first.close);
    const second = await startWorker(join(app, "durable.js"), { object: "UserBooks", dir: first.dir });
    t.after(second.close);
    assert.deepEqual([await as(second.url, "ada").entries(), await as(second.url, "bob").entries()], [["kept"], []]);
  });

  test("it is not made without knowing whose the state is, or with a setting that could never match", async () => {
    const { createHandler } = await import(pathToFileURL(join(app, "node_modules/books-mcp/webmcp/fetch.js")));
    const usual = { state: "shared", tools() {} };
    for (const [changes, message] of [
      [{ state: undefined }, /Say whose/],
      [{ state: "user" }, /needs "identify"/],
      [{ tools: {} }, /takes a function/],
      [{ hosts: "example.com" }, /"hosts" takes a list/],
      [{ hosts: ["https://example.com"] }, /"hosts" takes a list/],
      [{ origins: ["*"] }, /"origins" takes a list/],
    ])
      assert.throws(() => createHandler({ ...usual, ...changes }), message);
  });
});

test("the package has types, which refuse a misuse", async () => {
  for (const version of [5, 7]) assert.deepEqual(await tsc(["usage.mts"], { cwd: app, version }), []);
});
