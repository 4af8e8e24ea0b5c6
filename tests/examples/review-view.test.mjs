// examples/review's view, in a chat host. With SCREENSHOTS set to a folder, it saves each theme there.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startChat } from "../support/chat.mjs";
import { until } from "../support/mcp.mjs";
import { bearer, query, READ, scratch, startReview, WRITE } from "../support/review.mjs";

const dir = await scratch();
const [server, chat] = await Promise.all([startReview(dir), startChat()]);
after(() => Promise.all([server.close(), chat.close()]));

async function show(context, ...scopes) {
  const headers = bearer(await server.token("ada", ...scopes));
  const shown = await chat.show(`${server.url}mcp/contexts/${context}`, "get_review_comments", { headers });
  await shown.announce("get_review_comments", { include_resolved: true });
  await shown.view.getByRole("listitem").first().waitFor();
  return shown;
}

test("a person reads the comments in either theme and resolves one, and the model is told", async () => {
  const { view, page, heard, bridge, errors, logged } = await show("retry-uploads", READ, WRITE);
  assert.deepEqual(await view.getByRole("button").allTextContents(), ["Resolve", "Resolve", "Resolved"]);
  for (const [theme, color] of Object.entries({ light: "rgb(28, 29, 33)", dark: "rgb(236, 236, 240)" })) {
    await page.evaluate((it) => (document.documentElement.style.colorScheme = it), theme);
    await bridge("sendHostContextChange", { theme });
    await until(async () => (await view.evaluate(() => getComputedStyle(document.body).color)) === color);
    await until(() => view.evaluate(() => innerHeight >= document.body.offsetHeight));
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${theme}.png` });
  }
  await view
    .getByRole("button")
    .first()
    .evaluate((button) => (button.click(), button.click()));
  const [context] = await until(async () => (await heard()).contexts[0]?.content);
  assert.equal(context.text, "The person has resolved c-1.");
  assert.deepEqual(await query(dir, "SELECT resolved FROM comments WHERE id = 'c-1'"), [[1]]);
  assert.deepEqual(await query(dir, "SELECT tool FROM audit"), [["resolve_review_comment"]], "once for two clicks");
  assert.deepEqual([...errors, ...logged.filter((line) => !/status of 405/.test(line))], []);
});

test("a comment stays text, and a person who may only read is refused", async () => {
  const { view } = await show("search-page", READ);
  await view.getByText("<img src=x onerror=alert(1)>").waitFor();
  await view.getByRole("button").first().click();
  assert.match(
    await until(() => view.getByRole("listitem").first().getByRole("alert").textContent()),
    /scope|permission/i,
  );
  assert.deepEqual(await query(dir, "SELECT resolved FROM comments WHERE id = 'c-4'"), [[0]]);
});
