// An app's own `#[wasm_bindgen]` class as a toolset.
import assert from "node:assert/strict";
import { test } from "node:test";
import { begin, buildFixture, until } from "../support/page.mjs";

const { Book, Counts, load } = await (await buildFixture()).load();
const panics = [];
const {
  Workbook,
  panic_later: panicLater,
  report_panics: reportPanics,
} = await load({ onPanic: (event) => panics.push(event) });

function open(...cells) {
  const object = new Workbook(cells);
  const book = Book.of(object);
  const heard = { changes: 0 };
  book.onChange(() => heard.changes++);
  return { object, book, heard };
}

test("tools and the class act on one object, and documents can meet", async () => {
  const [a, b] = [open("a"), open("b")];
  assert.equal(await a.book.tools.addCell({ text: "tool" }), 2);
  assert.equal(a.object.addCell("UI"), 3);
  b.object.copy_from(a.object);
  assert.deepEqual(await b.book.tools.cells(), ["b", "a", "tool", "UI"]);
  assert.deepEqual(await b.book.tools.summary(), { count: 4 });
  assert.deepEqual([a.heard.changes, b.heard.changes], [2, 1]);
  assert.equal((await load()).Workbook, Workbook);
  await assert.rejects(a.book.tools.addCell({ text: "" }), { kind: "failed", message: "A cell cannot be empty." });
  assert.equal(await Counts.wasm().tools.count(), 0);
});

test("every write through the class is heard, and no read", async () => {
  const { object, book, heard } = open("a");
  const seen = [];
  book.watch("cells", undefined, (cells) => seen.push(cells.join("")));
  const wait = await begin(book.tools.waitForCell, { seen: 1 });
  assert.deepEqual([object.cells(), object.to_bytes().length, object.zoom], [["a"], 1, 0]);
  await until(() => seen.length === 1);
  assert.equal(heard.changes, 0);

  object.add_bytes(new Uint8Array([98]));
  assert.equal(await wait.result, 2);
  object.zoom = 2;
  await until(() => heard.changes === 2);
  assert.deepEqual(seen, ["a", "ab"]);
});

test("after a panic every object works at once, with the edits that were made through it", async () => {
  const [a, b] = [open("ä"), open()];
  a.object.addCell("Größe 数量");
  b.object.add_bytes(new TextEncoder().encode("bytes"));
  const counter = a.object.counter();
  assert.equal(counter(), 1);

  const failed = [a.book.tools.cell({ at: 9 }), a.book.tools.wreck()];
  assert.deepEqual([a.object.cells(), b.object.cells()], [["ä", "Größe 数量"], ["bytes"]]);
  for (const call of failed) await assert.rejects(call, { kind: "panicked" });
  assert.throws(() => a.object.wreck(), /wrecked/);
  assert.deepEqual([counter(), counter()], [2, 3]);
  assert.deepEqual(
    panics.splice(0).map(({ tool }) => tool),
    ["cell", "wreck_book", undefined],
  );
});

test("what an undone call gave the page cannot reach the memory that it had", async () => {
  const { object, book } = open("a");
  await assert.rejects(book.tools.wreck());
  const [made, closure] = globalThis.given;
  const others = Array.from({ length: 50 }, () => new Workbook(["other"]));
  closure();
  assert.throws(() => made.addCell("x"), /null pointer/);
  assert.ok(others.every((other) => other.cells().join() === "other"));
  assert.deepEqual(object.cells(), ["a"]);
});

test("a callback that reads the object during a write is refused, and the write goes on", async () => {
  const [{ object, book }, other] = [open(), open("other")];
  globalThis.onBook = () => {
    assert.throws(() => object.cells(), /A call is changing this object/);
    assert.deepEqual(other.object.cells(), ["other"]);
  };
  await book.tools.addAndTell({ text: "a" });
  object.add_and_tell("by the page");
  globalThis.onBook = () => object.cells();
  await assert.rejects(book.tools.addAndTell({ text: "b" }), /A call is changing this object/);
  assert.deepEqual(object.cells(), ["a", "by the page"]);
});

test("an object that an undone call took is given back", async () => {
  const [a, empty, full] = [open(), open(), open("b")];
  assert.throws(() => a.object.absorb(empty.object), /panicked/);
  assert.equal(await empty.book.tools.addCell({ text: "still here" }), 1);
  a.object.absorb(full.object);
  await assert.rejects(full.book.tools.cells(), /disposed/);
});

test("a write through a view that the page kept survives a panic", async () => {
  const { object, book } = open("a");
  const view = object.pixels();
  object.cell(0);
  view[0] = 200;
  object.cell(0);
  await assert.rejects(book.tools.wreck());
  assert.equal(object.pixels()[0], 200);
});

test("an async method's write is heard, and a query's failure is told once", async () => {
  const { object, book } = open();
  const seen = [];
  book.watch("cell", { at: 0 }, (text) => seen.push(text), { onError: (error) => seen.push(error.kind, object.zoom) });
  await until(() => seen.length);
  await object.add_later("late");
  await until(() => seen.includes("late"));
  assert.deepEqual(seen.slice(0, 2), ["panicked", 0]);
  book.dispose();
});

test("the app's own panic hook runs too", async () => {
  const said = [];
  globalThis.onBook = (text) => said.push(text);
  reportPanics();
  await assert.rejects(open().book.tools.cell({ at: 1 }), /index out of bounds/);
  assert.match(said.join(), /^hook: panicked at .*book\.rs/);
  assert.match(panics.at(-1).file, /book\.rs$/);
});

test("freeing the object ends its handles, and only a live object of the class is taken", async () => {
  const { object, book } = open();
  const second = Book.of(object);
  book.dispose();
  const wait = await begin(second.tools.waitForCell, { seen: 9 });
  object.free();
  await assert.rejects(wait.result, { kind: "cancelled" });
  await assert.rejects(second.tools.cells(), /disposed/);
  assert.throws(() => Book.of(object), /has been freed/);
  const { Workbook: Foreign } = await Book.wasm().load();
  for (const wrong of [{}, undefined, new Foreign([])]) assert.throws(() => Book.of(wrong), /takes a Workbook/);
});

test("a panic in a spawned task loses the instance, after `onPanic` has had a chance to save", async () => {
  const { object, book } = open("unsaved");
  const saved = [];
  Book.of(object, { onPanic: ({ stateLost }) => saved.push(stateLost, object.cells()) });
  panicLater();
  await until(() => saved.length);
  assert.deepEqual(saved, [true, ["unsaved"]]);
  await assert.rejects(book.tools.cells(), { kind: "lost" });
  const { Workbook: Fresh } = await load();
  assert.deepEqual(await Book.of(new Fresh(saved[1])).tools.cells(), ["unsaved"]);
});
