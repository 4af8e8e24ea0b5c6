// examples/review in Chromium and over MCP.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { connectHttp, until, VERSIONS } from "../support/mcp.mjs";
import { addComment, bearer, query, READ, scratch, sign, startReview, WRITE } from "../support/review.mjs";
import { assertFits, hasFocus, isInView } from "./screens.mjs";

const example = join(root, "examples/review");
await webmcp(["generate", "--native"], { cwd: example });
const dir = await scratch();
const server = await startReview(dir);
const browser = await launch();
const token = await server.token("writer", READ, WRITE);
const tab = await signIn(token);
const { page } = tab;
after(() => Promise.all([browser.close(), server.close()]));

async function signIn(pasted) {
  const opened = await browser.open(server.url);
  await opened.page.getByLabel("Token").fill(pasted);
  await Promise.all([opened.page.waitForEvent("load"), opened.page.getByRole("button", { name: "Sign in" }).click()]);
  return opened;
}

async function connect(t, context, version) {
  const mcp = await connectHttp(`${server.url}mcp/contexts/${context}`, { version, headers: bearer(token) });
  t.after(() => mcp.close());
  await mcp.listTools();
  return mcp;
}

async function show(title) {
  await page.getByRole("link", { name: title }).click();
  await page.getByRole("heading", { name: title }).waitFor();
}

/** Makes the call both ways, and gives the one answer. */
async function both(mcp, name, input) {
  const { output } = await tab.callTool(name, input);
  const { structuredContent, content, isError } = await mcp.callTool(name, input);
  assert.deepEqual(output, structuredContent ?? { content, isError });
  return output;
}

const item = (id) => page.locator(`[data-id="${id}"]`);
const ids = ({ comments }) => comments.map(({ id }) => id);

test("the page and MCP describe the same three tools", async (t) => {
  const { annotations } = await tab.waitForTool("get_review_comments");
  await tab.waitForTool("resolve_review_comment");
  await tab.waitForTool("delete_review_comment");
  assert.deepEqual([annotations.readOnly, annotations.untrustedContent], [true, true]);

  const listed = await (await connect(t, "retry-uploads")).listTools();
  const essentials = ({ name, description, inputSchema }) => ({ name, description, inputSchema });
  assert.deepEqual(
    tab.listTools().map(essentials),
    listed.map(essentials).toSorted((a, b) => a.name.localeCompare(b.name)),
  );
  const hints = Object.fromEntries(listed.map((tool) => [tool.name, tool.annotations]));
  assert.deepEqual([hints.get_review_comments.readOnlyHint, hints.resolve_review_comment.idempotentHint], [true, true]);
});

for (const version of VERSIONS) {
  test(`${version}: they give the same answers across a context switch, and no context reaches another`, async (t) => {
    const [uploads, search] = [await connect(t, "retry-uploads", version), await connect(t, "search-page", version)];
    await show("Retry failed uploads");
    assert.deepEqual(ids(await both(uploads, "get_review_comments", {})), ["c-1", "c-2"]);
    assert.equal((await both(uploads, "resolve_review_comment", { comment_id: "c-4" })).isError, true);

    await show("Highlight search results");
    assert.deepEqual(ids(await both(search, "get_review_comments", { include_resolved: true })), ["c-4", "c-5"]);
    for (const input of [{ comment_id: "c-1" }, { comment_id: "" }, { comment_id: "c-1", context: "retry-uploads" }]) {
      assert.equal((await both(search, "resolve_review_comment", input)).isError, true);
    }
    assert.deepEqual(ids(await both(search, "get_review_comments", {})), ["c-4", "c-5"]);
  });
}

test("resolving shows at once, whoever does it, and can be repeated", async (t) => {
  const mcp = await connect(t, "retry-uploads");
  await show("Retry failed uploads");
  await tab.callTool("resolve_review_comment", { comment_id: "c-1" });
  assert.equal(await item("c-1").getAttribute("class"), "resolved");
  assert.equal((await both(mcp, "resolve_review_comment", { comment_id: "c-1" })).resolved, true);

  await mcp.callTool("resolve_review_comment", { comment_id: "c-2" });
  await item("c-2").getByText("✓ Resolved").waitFor();

  await show("Highlight search results");
  await item("c-5").getByRole("button").press("Enter");
  await item("c-5").getByText("✓ Resolved").waitFor();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  assert.ok(await hasFocus(item("c-5").getByRole("button")));
});

test("a comment is shown as text, under the name of its account", async () => {
  const text = '<b>bold</b> <img src=x onerror="document.title = 1">';
  await page.getByLabel("File").fill("<i>a.rs</i>");
  await page.getByLabel("Line").fill("3");
  await page.getByLabel("Comment", { exact: true }).fill(text);
  await page.getByRole("button", { name: "Add comment" }).click();
  await page.getByText(text).waitFor();
  assert.equal(await page.locator("#comments :is(.text, .place) *").count(), 0);
  assert.equal(await page.locator("#comments li", { hasText: text }).locator(".author").textContent(), "writer");
});

test("an agent in the page deletes a comment only if the person agrees", async () => {
  const id = await addComment(server.url, token, "search-page");
  await item(id).waitFor();
  for (const [answer, left] of [
    ["Decline", 1],
    ["Allow", 0],
  ]) {
    const deleting = tab.callTool("delete_review_comment", { comment_id: id });
    await page.getByRole("dialog").getByText("Rename this.").waitFor();
    await assertFits(page, "review-question");
    await page.getByRole("button", { name: answer }).click();
    await deleting;
    assert.equal(await item(id).count(), left);
  }
});

test("a reader's page has no way to write, for the person or an agent, and signing out ends the rest", async (t) => {
  const reader = await signIn(await server.token("reader", READ));
  t.after(reader.close);
  await reader.waitForTool("get_review_comments");
  await reader.page.getByText("reader (read-only)").waitFor();
  await reader.page.getByRole("link", { name: "Highlight search results" }).click();
  await reader.page.locator('[data-id="c-4"]').waitFor();
  assert.equal(ids((await reader.callTool("get_review_comments")).output)[0], "c-4");
  assert.deepEqual(
    reader.listTools().map(({ name }) => name),
    ["get_review_comments"],
  );
  assert.deepEqual(await reader.page.locator("main :is(button, input):enabled:visible").all(), []);

  await reader.page.getByRole("button", { name: "Sign out" }).click();
  await reader.page.getByLabel("Token").waitFor();
  assert.deepEqual([reader.listTools(), reader.errors, reader.logged], [[], [], []]);
});

test("a token that has expired, or that may not read, leads back to signing in", async (t) => {
  const { origin } = new URL(server.url);
  for (const [claims, reason] of [
    [{ scope: READ, exp: 1 }, "This token has expired"],
    [{ scope: WRITE }, "needs a permission"],
  ]) {
    const refused = await signIn(sign({ iss: origin, aud: origin, sub: "refused", ...claims }));
    t.after(refused.close);
    await refused.page.getByText(reason).waitFor();
    assert.deepEqual([await refused.page.getByLabel("Token").isVisible(), refused.listTools()], [true, []]);
  }
});

test("the tools exist only while the context has review comments switched on", async (t) => {
  await show("Update dependencies");
  await tab.waitForNoTool("get_review_comments");
  await tab.waitForNoTool("resolve_review_comment");
  const mcp = await connect(t, "bump-deps");
  assert.deepEqual(await mcp.listTools(), []);
  await assert.rejects(mcp.callTool("get_review_comments"), { code: -32602 });

  await page.getByRole("switch").click();
  await tab.waitForTool("get_review_comments");
  assert.equal((await mcp.listTools()).length, 3);
  assert.deepEqual(ids(await both(mcp, "get_review_comments", {})), ["c-6"]);

  await item("c-6").waitFor();
  await page.getByRole("switch").click();
  await tab.waitForNoTool("get_review_comments");
  await assert.rejects(connect(t, "no-such-context", "v1"), /There is no such context/);
});

/** A tab of its own, on a network that the test controls. `intercept` takes a tool's next request, or all of them. */
async function onPoorNetwork(t) {
  const { page, close, errors } = await signIn(token);
  t.after(() => (assert.deepEqual(errors, []), close()));
  const handlers = new Map();
  await page.route("**/tools/**", (route) => {
    const tool = route.request().headers()["webmcp-tool"];
    const { handler, always } = handlers.get(tool) ?? { handler: () => route.continue() };
    if (!always) handlers.delete(tool);
    return handler(route);
  });
  const intercept = (tool, handler, { always } = {}) => handlers.set(tool, { handler, always });
  await page.locator('[data-id="c-1"]').waitFor();
  const box = page.getByLabel("Comment", { exact: true });
  return {
    page,
    box,
    intercept,
    hold: (tool) => new Promise((held) => intercept(tool, held)),
    go: (name) =>
      page
        .getByRole("link", { name })
        .click()
        .then(() => page.getByRole("heading", { name }).waitFor()),
    add: page.getByRole("button", { name: "Add comment" }),
    async write(text) {
      await page.getByLabel("File").fill("a.rs");
      await page.getByLabel("Line").fill("1");
      await box.fill(text);
    },
  };
}

const timesSaved = (text) => query(dir, `SELECT count(*) FROM comments WHERE text = '${text}'`)[0][0];

test("a comment is saved once, after a double click, or an answer that is lost or never comes", async (t) => {
  const { page, box, add, write, hold, intercept } = await onPoorNetwork(t);
  await write("Clicked twice");
  const held = hold("add_comment");
  await add.dblclick();
  assert.equal(await box.isEditable(), false, "what is typed now would be wiped");
  await (await held).continue();
  await page.locator("#comments").getByText("Clicked twice").waitFor();

  await write("Sent twice");
  intercept("add_comment", (route) => route.fetch().then(() => route.abort()));
  await add.click();
  await page.getByRole("alert").getByText("It is safe to try again.").waitFor();
  assert.equal(timesSaved("Sent twice"), 1);
  await add.click();
  await until(async () => (await box.inputValue()) === "");
  assert.deepEqual(["Clicked twice", "Sent twice"].map(timesSaved), [1, 1]);

  await write("Never answered");
  await page.clock.install();
  const unanswered = hold("add_comment");
  await add.click();
  await unanswered;
  await page.clock.fastForward(20_000);
  await page.getByRole("alert").getByText("It is safe to try again.").waitFor();
  assert.deepEqual([await box.isEditable(), await box.inputValue()], [true, "Never answered"]);
});

test("while a context loads, the switch acts on the one that is on screen", async (t) => {
  const { page, go, intercept, hold } = await onPoorNetwork(t);
  intercept("list_contexts", () => {}, { always: true });
  await go("Highlight search results");
  await page.getByText("Loading the comments").waitFor();
  assert.equal(await page.locator("#comments li").count(), 0);
  const held = hold("switch_comments");
  await page.getByRole("switch").dblclick();
  assert.deepEqual((await held).request().postDataJSON(), { context: "search-page", on: false });
  assert.equal(await page.getByRole("switch").isChecked(), false);
});

test("a draft stays with its context, over a reload, an expired token and a sign-out that is called off", async (t) => {
  const { page, box, go, add, write, intercept } = await onPoorNetwork(t);
  await write("For the uploads");
  await go("Highlight search results");
  assert.equal(await box.inputValue(), "");
  await page.reload();
  await go("Retry failed uploads");
  assert.equal(await box.inputValue(), "For the uploads");

  intercept("add_comment", (route) => route.continue({ headers: { ...route.request().headers(), authorization: "" } }));
  await add.click();
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await box.waitFor();
  assert.equal(await box.inputValue(), "For the uploads");

  await go("Highlight search results");
  page.once("dialog", (dialog) => dialog.dismiss());
  await page.getByRole("button", { name: "Sign out" }).click();
  await go("Retry failed uploads");
  assert.equal(await box.inputValue(), "For the uploads");
});

test("an error is in view, and belongs to its context", async (t) => {
  const { page, box, go, add, write, hold, intercept } = await onPoorNetwork(t);
  const alert = page.getByRole("alert");
  await page.setViewportSize({ width: 400, height: 500 });
  await write("Not saved");
  intercept("add_comment", (route) => route.abort());
  await add.click();
  await alert.waitFor();
  assert.ok(await isInView(alert));
  await page.evaluate(() => scrollTo(0, 0));
  assert.ok(await isInView(alert));
  await assertFits(page, "review");
  await go("Highlight search results");
  assert.equal(await alert.count(), 0);
  await go("Retry failed uploads");
  assert.equal(await alert.count(), 0);

  const held = hold("add_comment");
  await add.click();
  await go("Highlight search results");
  await (await held).abort();
  await page.getByRole("link", { name: "not saved" }).waitFor();
  assert.equal(await alert.count(), 0);
  await go("Retry failed uploads");
  assert.match(await alert.textContent(), /^Could not add your comment/);
  assert.equal(await box.inputValue(), "Not saved");
});

test("a load that fails is tried again, and a change from elsewhere leaves the focus alone", async (t) => {
  const { page, go, intercept } = await onPoorNetwork(t);
  intercept("get_review_comments", (route) => route.abort());
  await go("Highlight search results");
  await page.getByRole("alert").getByText("Could not load the review.").waitFor();
  const button = page.locator('[data-id="c-4"] button');
  await button.focus();
  await page.locator(`[data-id="${await addComment(server.url, token, "search-page")}"]`).waitFor();
  assert.deepEqual([await hasFocus(button), await page.getByRole("alert").count()], [true, 0]);
});

test("the page raised no error", () => {
  assert.deepEqual([...tab.errors, ...tab.logged], []);
});

test("lint has nothing to say", async () => {
  assert.match((await webmcp(["lint", "--native"], { cwd: example })).stderr, / 0 warnings/);
});
