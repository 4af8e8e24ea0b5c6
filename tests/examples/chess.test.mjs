// The person plays by clicks and the agent through Chromium's WebMCP, on the page that Vite built.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { build } from "vite";
import { launch } from "../support/browser.mjs";
import { root, run, webmcp } from "../support/cli.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";
import { assertFits, fillStorage, hasFocus, withoutWasm } from "./screens.mjs";

const example = join(root, "examples/chess");
const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
let browser, server, tab, page;

const call = async (name, input, options) => (await tab.callTool(`chess-${name}`, input, options)).output;
const failure = async (name, input) => (await call(name, input)).content[0].text;
const square = (name) => page.getByRole("button", { name: new RegExp(`^${name}`) });
const button = (name) => page.getByRole("button", { name });
const played = () => page.getByRole("list", { name: "Moves" }).getByRole("listitem").allTextContents();
const WAITING = "The agent is waiting for your move.";

async function click(from, to) {
  await square(from).click();
  await square(to).and(page.locator(".target")).click();
}

/** Each turn is the person's move and then the agent's, as in "e2 e4 e7 e5". */
async function play(...turns) {
  for (const turn of turns) {
    const [start, end, from, to] = turn.split(" ");
    await click(start, end);
    await call("make-move", { from, to });
  }
}

async function reload() {
  await page.reload();
  await Promise.all([tab.waitForTool("chess-new-game"), page.getByRole("heading").waitFor()]);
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
beforeEach(async () => {
  await button("New game as White").click();
  if (await page.getByRole("dialog").count()) await button("Abandon it").click();
});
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

test("a wait knows a position by any library's FEN, and ends only on the person's move", async () => {
  await play("e2 e4 e7 e5");
  const pieces = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq";
  const beforeOwnMove = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1";
  const fens = [`${pieces} - 0 2`, `${pieces} e6 0 1`, `${pieces} -`, beforeOwnMove];
  const waits = fens.map((afterFen) => call("wait-for-human-move", { afterFen }));
  await page.getByText(WAITING).waitFor();
  await click("g1", "f3");
  for (const { event, board } of await Promise.all(waits))
    assert.deepEqual([event, board.history.length], ["moved", 3]);
});

test("the engine's word on lost, drawn and finished positions", async () => {
  const farBehind = "r5k1/1q3ppp/8/8/8/8/P4PPP/6K1 w - - 0 1";
  const allowsMate = await call("evaluate-move", { fen: farBehind, san: "a3", depth: 1 });
  assert.deepEqual([allowsMate.verdict, allowsMate.played.score], ["blunder", { mateIn: -1 }]);

  const bishop = await call("analyze-position", { fen: "7k/8/8/8/8/8/8/KB6 w - - 0 1", depth: 3 });
  assert.deepEqual([bishop.status, bishop.lines[0].score], ["draw", { centipawns: 0 }]);

  const fen = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3";
  assert.deepEqual(await call("analyze-position", { fen }), { status: "checkmate", depth: 0, lines: [] });
  assert.match(await failure("evaluate-move", { fen, san: "a3" }), /^This position is checkmate or stalemate/);
});

test("the game outlives a reload, and is the same in another tab", async (t) => {
  await play("e2 e4 e7 e5");
  await reload();
  assert.deepEqual([await played(), (await call("get-board-state")).history.length], [["e4", "e5"], 2]);

  const [other] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  t.after(() => other.close());
  await other.getByRole("button", { name: /^g1/ }).click();
  await other.getByRole("button", { name: /^f3/ }).click();
  await page.getByText("Nf3").waitFor();
  await call("make-move", { from: "b8", to: "c6" });
  await other.getByText("Nc6").waitFor();
});

test("neither a double click nor an agent ends a game unasked", async () => {
  await play("e2 e4 e7 e5");
  await button("New game as Black").dblclick();
  await page.getByRole("dialog", { name: "Abandon this game?" }).waitFor();
  await assertFits(page, "chess-abandon");
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(button("New game as Black")));

  const declined = failure("new-game");
  await button("Decline").click();
  assert.match(await declined, /declined/);
  assert.deepEqual(await played(), ["e4", "e5"]);

  const allowed = call("new-game");
  await button("Allow").click();
  assert.deepEqual((await allowed).history, []);
  assert.equal((await call("new-game", { humanColor: "b" })).humanColor, "b", "with nothing to lose, nobody is asked");
});

test("the board is one stop for Tab, and is played with the arrow keys", async () => {
  await square("e2").focus();
  for (const key of ["Enter", "Escape"]) await page.keyboard.press(key);
  assert.equal(await page.locator(".target").count(), 0);
  for (const key of ["ArrowLeft", "Enter", "ArrowUp", "ArrowUp", "Enter", "Tab"]) await page.keyboard.press(key);
  assert.deepEqual(await played(), ["d4"]);
  assert.ok(await hasFocus(button("Let the engine reply")));
});

test("what fails is said in the person's words, and costs them no game", async (t) => {
  const { page, close, errors } = await browser.open(server.url);
  t.after(close);
  const alert = () => page.getByRole("alert").textContent();
  const press = (name) => page.getByRole("button", { name }).click();
  await page.route("**/worker*", (route) => route.abort());
  await press("Give me a hint");
  assert.match(await alert(), /^The engine did not answer/);
  for (const name of ["e2", "e4"]) await press(name);
  assert.equal(await page.getByRole("alert").count(), 0);

  await withoutWasm(page);
  await page.reload();
  assert.equal(await alert(), "The game could not be loaded.");
  await page.unrouteAll();
  await press("Try again");
  await page.getByRole("listitem").getByText("e4").waitFor();

  await page.evaluate(() => localStorage.setItem("chess", '{"from": "another version"}'));
  await page.reload();
  await press("Discard the saved game");
  await page.getByRole("heading", { name: "Your move" }).waitFor();
  await fillStorage(page);
  for (const name of ["e2", "e4"]) await press(name);
  assert.match(await alert(), /would not save the game/);
  assert.deepEqual(errors, []);
});

test("advice fits on a phone", async () => {
  await play("e2 e4 e7 e5", "g1 f3 b8 c6", "f1 c4 f8 c5", "c2 c3 g8 f6");
  const moves = [
    { from: "d2", to: "d4", reason: "Strike at the center", evalText: "+0.3" },
    { from: "d1", to: "e2", reason: "Defend it", evalText: "+0.1" },
    { from: "b2", to: "b4", reason: "Chase the bishop first", evalText: "+0.1" },
  ];
  await call("suggest-move", { moves, note: "Your e-pawn is attacked. Three good answers:" });
  await startWaiting((await call("get-board-state")).fen);
  // docs/chess.png is the wider of these.
  await assertFits(page, "chess");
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

test("the person chooses what a pawn becomes, or takes the move back", async () => {
  await play("h2 h4 g7 g5", "h4 g5 h7 h6", "g5 h6 a7 a6", "h6 h7 a6 a5");
  const dialog = page.getByRole("dialog", { name: "Promote to" });
  await click("h7", "g8");
  await assertFits(page, "chess-promotion");
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  assert.deepEqual([(await played()).length, await hasFocus(square("g8"))], [8, true]);

  await click("h7", "g8");
  await dialog.getByRole("button", { name: "white rook" }).dispatchEvent("click", { detail: 2 });
  await dialog.getByRole("button", { name: "white knight" }).click();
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
