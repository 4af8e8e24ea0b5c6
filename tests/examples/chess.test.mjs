// The person plays by clicks and the agent through Chromium's WebMCP, on the page that Vite built.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { build } from "vite";
import { launch } from "../support/browser.mjs";
import { root, run, webmcp } from "../support/cli.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";

const example = join(root, "examples/chess");
const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
let browser, server, tab, page;

const call = async (name, input, options) => (await tab.callTool(`chess-${name}`, input, options)).output;
const failure = async (name, input) => (await call(name, input)).content[0].text;
const square = (name) => page.getByRole("button", { name: new RegExp(`^${name}`) });
const played = () => page.getByRole("list", { name: "Moves" }).getByRole("listitem").allTextContents();
const WAITING = "The agent is waiting for your move.";

async function click(from, to) {
  await square(from).click();
  await square(to).and(page.locator(".target")).click();
}

/** Resolves once the page shows that the agent waits. */
async function startWaiting(afterFen, options) {
  const answer = tab.callTool("chess-wait-for-human-move", { afterFen }, options);
  await page.getByText(WAITING).waitFor();
  return { answer };
}

before(async () => {
  await webmcp(["build", "-p", "chess"]);
  await build({ root: example, logLevel: "error" });
  server = await serve(join(example, "dist"), { csp: STRICT_CSP });
  browser = await launch();
  tab = await browser.open(server.url, { reducedMotion: "reduce" });
  page = tab.page;
  await tab.waitForTool("chess-new-game");
});
beforeEach(() => call("new-game", { humanColor: "w" }));
after(() => Promise.all([browser?.close(), server?.close()]));

test("the agent sees eight tools, and none of the person's", () => {
  const tools = Object.fromEntries(tab.listTools().map((tool) => [tool.name, tool]));
  const summary = Object.values(tools).map(({ name, inputSchema, annotations }) => {
    return `${name}(${Object.keys(inputSchema.properties ?? {}).toSorted()})${annotations.readOnly ? " reads" : ""}`;
  });
  assert.deepEqual(summary, [
    "chess-analyze-position(depth,fen,movetimeMs,multiPv,purpose) reads",
    "chess-evaluate-move(depth,fen,from,promotion,san,to) reads",
    "chess-get-board-state() reads",
    "chess-make-move(from,promotion,to)",
    "chess-new-game(humanColor)",
    "chess-set-engine-strength(depth,movetimeMs,skillLevel)",
    "chess-suggest-move(moves,note) reads",
    "chess-wait-for-human-move(afterFen) reads",
  ]);
  assert.match(tools["chess-wait-for-human-move"].description, /after 120 seconds/);
});

test("a game to mate", async () => {
  assert.match(await failure("make-move", { from: "e2", to: "e4" }), /not your turn/);

  const cancel = new AbortController();
  const cancelled = await startWaiting(START, { signal: cancel.signal });
  cancel.abort();
  assert.equal((await cancelled.answer).status, "Canceled");
  await page.getByText(WAITING).waitFor({ state: "hidden" });

  const wait = await startWaiting(START);
  await click("f2", "f3");
  const { event, board } = (await wait.answer).output;
  assert.deepEqual([event, board.history, board.turn], ["moved", ["f3"], "b"]);
  assert.equal((await call("wait-for-human-move", { afterFen: START })).event, "moved", "at once, the second time");

  assert.match(await failure("make-move", { from: "e7", to: "e4" }), /^e7-e4 is not legal here.*e7-e5/);
  assert.match(await failure("make-move", { from: "e7", to: "e9" }), /\bto\b/);
  await call("make-move", { from: "e7", to: "e5" });
  assert.deepEqual(await played(), ["f3", "e5"], "the page is drawn before the agent hears");

  assert.equal(page.workers().length, 0, "the engine has not been needed yet");
  assert.equal((await call("evaluate-move", { san: "g4", depth: 2 })).verdict, "blunder");
  assert.equal(page.workers().length, 1);
  await click("g2", "g4");

  const [{ from, to, score }] = (await call("analyze-position", { purpose: "play" })).lines;
  assert.deepEqual(score, { mateIn: -1 });
  const end = await call("make-move", { from, to });
  assert.deepEqual([end.status, end.winner, end.legalMoves], ["checkmate", "b", []]);
  assert.deepEqual(await played(), ["f3", "e5", "g4", "Qh4#"]);
  assert.equal(await page.getByRole("heading").textContent(), "Checkmate. The agent wins");
});

test("the board stays responsive during an analysis, and cancelling stops the worker", async () => {
  await call("analyze-position", { depth: 1 });
  const stopped = page.workers()[0].waitForEvent("close");
  const cancel = new AbortController();
  const analysis = tab.callTool("chess-analyze-position", { depth: 12, movetimeMs: 10_000 }, { signal: cancel.signal });
  await page.getByText("The agent is thinking.").waitFor();
  await click("e2", "e4");
  assert.deepEqual((await call("get-board-state")).history, ["e4"]);
  cancel.abort();
  assert.equal((await analysis).status, "Canceled");
  await stopped;
  assert.equal((await call("analyze-position", { depth: 1, multiPv: 3 })).lines.length, 3);
});

test("a new game ends a wait, even on the same position", async () => {
  const { answer } = await startWaiting(START);
  await page.getByRole("button", { name: "New game as Black" }).click();
  const { event, board } = (await answer).output;
  assert.deepEqual([event, board.fen, board.agentColor], ["new-game", START, "w"]);
  assert.equal((await call("wait-for-human-move", { afterFen: START })).event, "not-their-turn");
});

test("suggestions are arrows until the next move", async () => {
  const moves = [
    { from: "e2", to: "e4", reason: "<b>centre</b>" },
    { from: "g1", to: "f3" },
  ];
  await call("suggest-move", { moves, note: "Two sound openings." });
  assert.equal(await page.locator(".arrows path").count(), 2);
  assert.match(await page.getByRole("region", { name: "Advice" }).textContent(), /Two sound openings.*<b>centre/);
  assert.match(await failure("suggest-move", { moves: [{ from: "e2", to: "e5" }] }), /not legal/);
  assert.match(await failure("suggest-move", { moves: [...moves, ...moves] }), /moves.*3/);
  await click("e2", "e4");
  await page.locator(".arrows path").first().waitFor({ state: "detached" });
});

test("the person chooses what a pawn becomes", async () => {
  for (const turn of ["h2 h4 g7 g5", "h4 g5 h7 h6", "g5 h6 a7 a6", "h6 h7 a6 a5"]) {
    const [start, end, from, to] = turn.split(" ");
    await click(start, end);
    await call("make-move", { from, to });
  }
  await click("h7", "g8");
  await page.getByRole("group", { name: "Promote to" }).getByRole("button", { name: "white knight" }).click();
  assert.equal((await call("get-board-state")).history.at(-1), "hxg8=N");
});

test("without an agent, the engine replies at the set strength", async () => {
  assert.deepEqual(await call("set-engine-strength", { depth: 1 }), { skillLevel: 20, depth: 1, movetimeMs: 1000 });
  assert.equal((await call("analyze-position", { purpose: "play" })).depth, 1);
  await click("d2", "d4");
  await page.getByRole("button", { name: "Let the engine reply" }).click();
  await page.getByRole("heading", { name: "Your move" }).waitFor();
  assert.equal((await played()).length, 2);
});

test("a wait times out", async () => {
  await page.clock.install();
  const { answer } = await startWaiting(START);
  await page.clock.fastForward(120_000);
  assert.equal((await answer).output.content[0].text, "The tool did not finish within 120000 ms.");
  assert.deepEqual([...tab.errors, ...tab.logged], []);
});

test("it is clean under tsc and lint", async () => {
  await run(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "--project", example]);
  assert.match((await webmcp(["lint", "-p", "chess"])).stderr, / 0 warnings/);
});
