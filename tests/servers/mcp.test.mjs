// Both official clients, over stdio, over HTTP, and through an rmcp server that the toolset is merged into.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { connectHttp, connectStdio, listen, until, VERSIONS } from "../support/mcp.mjs";
import {
  bare,
  DECLINED,
  failure,
  fixture,
  INTERNAL_ERROR,
  MAX_INPUT_BYTES,
  NOBODY_TO_ASK,
  STARTED,
} from "../support/office.mjs";
import { plain, unique, untilMarked } from "../support/office.mjs";

const server = await listen(fixture, { args: ["http"] });
after(() => server.close());

const TRANSPORTS = {
  stdio: (options) => connectStdio(fixture, options),
  "stdio on one thread": (options) => connectStdio(fixture, { ...options, env: { CURRENT_THREAD: "1" } }),
  http: (options) => connectHttp(`${server.url}mcp`, options),
  merged: (options) => connectHttp(`${server.url}merged`, options),
};

for (const [transport, connect] of Object.entries(TRANSPORTS)) {
  for (const version of VERSIONS) {
    describe(`${version} over ${transport}`, () => {
      let mcp;
      let tools;
      let person;
      before(async () => {
        mcp = await connect({ version, elicit: (question) => person(question) });
        tools = Object.fromEntries((await mcp.listTools()).map((tool) => [tool.name, tool]));
      });
      after(() => mcp.close());
      const call = async (...args) => plain(await mcp.callTool(...args));

      test("schemas, titles and hints reach the client", () => {
        const { title, description, inputSchema, outputSchema, annotations } = tools.place_order;
        assert.deepEqual([title, description], ["Place an order", "Places an order."]);
        assert.equal(inputSchema.properties.items.items.properties.qty.maximum, 10);
        assert.deepEqual(outputSchema.required, ["units", "gift"]);
        assert.deepEqual(
          [annotations.idempotentHint, annotations.destructiveHint, annotations.openWorldHint],
          [true, false, false],
        );
        assert.equal(tools.list_notes.annotations.readOnlyHint, true);
        assert.deepEqual(Object.keys(tools.report_steps.inputSchema.properties), ["steps"]);
      });

      test("an output is structured content, repeated as compact text", async () => {
        assert.deepEqual(await call("place_order", { items: [{ sku: "tea", qty: 2 }] }), {
          content: [{ type: "text", text: '{"units":2,"gift":false}' }],
          structuredContent: { units: 2, gift: false },
        });
        const text = 'line\r\n\ndata: "é 漢 🙂"\u2028';
        assert.deepEqual((await call("echo", { text })).structuredContent, { result: text });
      });

      test("failures are text only, and an unknown tool is a protocol error", async () => {
        assert.deepEqual(
          await call("place_order", { items: [{ sku: "gone", qty: 1 }] }),
          failure('"gone" is sold out.'),
        );
        const refused = await call("place_order", { items: [{ sku: "tea", qty: 11 }] });
        assert.deepEqual(refused, failure(refused.content[0].text));
        assert.match(refused.content[0].text, /items\[0]\.qty/);
        assert.match((await call("echo", { text: "x".repeat(MAX_INPUT_BYTES) })).content[0].text, /100,?000/);
        await assert.rejects(call("no_such_tool"), { code: -32602 });
      });

      test("images become image content, and stay out of the text", async () => {
        const one = { type: "image", data: btoa("one"), mimeType: "image/png" };
        const two = { type: "image", data: btoa("two!"), mimeType: "image/jpeg" };
        const alone = await call("draw");
        assert.deepEqual([alone.structuredContent, alone.content.slice(1)], [one, [one]]);
        const { structuredContent, content } = await call("draw_gallery");
        assert.deepEqual(
          [structuredContent.images, content.slice(1)],
          [
            [one, two],
            [one, two],
          ],
        );
        const pointers = JSON.parse(content[0].text).images.map(({ data }) => data);
        assert.deepEqual(pointers, ["(attached as image 1)", "(attached as image 2)"]);
      });

      test("progress arrives while the tool runs, and cancelling drops its future", async () => {
        const [key, controller, heard] = [unique(), new AbortController(), []];
        const calling = call(
          "hang",
          { key },
          { signal: controller.signal, onProgress: ({ progress }) => heard.push(progress) },
        );
        await until(() => heard.length > 0);
        assert.deepEqual(heard, [1]);
        controller.abort();
        await assert.rejects(calling);
        await untilMarked(mcp, `${key} stopped`);
      });

      test("a synchronous tool hears that it was cancelled", async () => {
        const [key, controller] = [unique(), new AbortController()];
        const calling = call("block", { key }, { signal: controller.signal });
        await untilMarked(mcp, key);
        controller.abort();
        await assert.rejects(calling);
        await untilMarked(mcp, `${key} stopped`);
      });

      test("a timeout ends async and synchronous tools", async () => {
        await Promise.all(
          ["hang_too_long", "block_too_long"].map(async (name) => {
            const key = unique();
            const warning = tools[name].annotations?.readOnlyHint ? "" : STARTED;
            assert.deepEqual(await call(name, { key }), failure(`The tool did not finish within 300 ms.${warning}`));
            await until(
              async () => !(await bare(mcp, "is_marked", { key })) || bare(mcp, "is_marked", { key: `${key} stopped` }),
            );
          }),
        );
      });

      test("a tool that holds the state, and one that waits for it, stall nothing else", async () => {
        const [holder, waiter] = [unique(), unique()];
        const holding = call("hold_desk", { key: holder });
        await untilMarked(mcp, holder);
        const counting = bare(mcp, "count_notes", { key: waiter });
        await untilMarked(mcp, waiter);
        assert.ok((await mcp.listTools()).length > 0);
        await call("mark", { key: `${holder} released` });
        assert.equal((await holding).isError, undefined);
        assert.equal(typeof (await counting), "number");
      });

      test("nor does an async tool that finds the state taken halfway through a step", async () => {
        const key = unique();
        const counting = bare(mcp, "count_late", { key });
        await untilMarked(mcp, key);
        await call("mark", { key: `${key} released` });
        assert.equal(typeof (await counting), "number");
      });

      test("an async tool that is never idle still times out", async () => {
        assert.deepEqual(await call("churn"), failure("The tool did not finish within 300 ms."));
      });

      test("a waiting tool is woken by another call", async () => {
        const text = unique();
        const waiting = bare(mcp, "wait_for_note", { text });
        await untilMarked(mcp, text);
        await call("pin_note", { text });
        assert.equal(await waiting, true);
      });

      test("a panic fails that call only", async () => {
        const text = unique();
        await call("pin_note", { text });
        for (const name of ["explode", "explode_later"]) {
          const { isError, content } = await call(name);
          assert.ok(isError);
          assert.match(content[0].text, INTERNAL_ERROR);
        }
        assert.ok((await bare(mcp, "list_notes")).includes(text));
      });

      test("confirm asks after the checks and before the body", async () => {
        const [text, questions] = [unique(), []];
        const isPinned = async () => (await bare(mcp, "list_notes")).includes(text);
        const answering = (action) => async (question) => {
          questions.push({ message: question.message, pinned: await isPinned() });
          return { action, ...(action === "accept" && { content: {} }) };
        };
        await call("pin_note", { text });

        person = answering("accept");
        assert.equal((await call("unpin_note", { text: "" })).isError, true);
        assert.deepEqual(questions, []);
        for (const action of ["decline", "cancel"]) {
          person = answering(action);
          assert.deepEqual(await call("unpin_note", { text }), failure(DECLINED));
        }
        person = answering("accept");
        assert.equal(await bare(mcp, "unpin_note", { text }), true);

        const asked = { message: `Allow "Unpin a note" to run?\n\n{"text":"${text}"}`, pinned: true };
        assert.deepEqual(questions, [asked, asked, asked]);
        assert.equal(await isPinned(), false);
      });

      test("two open questions each get their own answer", async () => {
        const [keep, drop] = [unique(), unique()];
        let asked = 0;
        person = async ({ message }) => {
          asked += 1;
          await until(() => asked === 2);
          return message.includes(drop) ? { action: "accept", content: {} } : { action: "decline" };
        };
        const results = await Promise.all([keep, drop].map((text) => call("unpin_note", { text })));
        assert.deepEqual(
          results.map(({ isError }) => isError),
          [true, undefined],
        );
      });

      test("confirm refuses when the client cannot ask", async (t) => {
        const mute = await connect({ version });
        t.after(() => mute.close());
        await mute.callTool("pin_note", { text: "mute" });
        assert.deepEqual(plain(await mute.callTool("unpin_note", { text: "mute" })), failure(NOBODY_TO_ASK));
        assert.ok((await bare(mute, "list_notes")).includes("mute"));
      });

      if (transport === "merged") {
        test("the server keeps its own tool, and provides for ours", async () => {
          assert.equal((await call("own_tool")).content[0].text, "own");
          assert.equal(await bare(mcp, "whoami"), "guest of 7");
        });
      } else {
        test("the toolset names and describes the server", () => {
          assert.equal(mcp.client.getServerVersion().name, "Office");
          assert.equal(mcp.client.getInstructions(), "Keeps notes and takes orders.");
        });
      }
    });
  }
}

test("a panic's text goes to the log", async () => {
  await until(() => /ERROR.*the tool `explode` panicked.*hunter2/.test(server.log()));
});
