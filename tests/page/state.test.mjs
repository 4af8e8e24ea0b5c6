// State, calls and panics, on the main thread and in a worker.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { begin, buildFixture, failure } from "../support/page.mjs";

const { Accounts, Faults, Notes, Opaque, Plain, Screen, ToolError } = await (await buildFixture()).load();

const CANCELLED = { kind: "cancelled", message: "The call was cancelled." };
const TIMEOUT = { kind: "timeout", message: "The tool did not finish within 50 ms." };

function board(host, options) {
  const panics = [];
  const notes = Notes[host]({ state: { notes: ["kept"] }, onPanic: (panic) => panics.push(panic), ...options });
  return { notes, faults: Faults[host]({ share: notes, onPanic() {} }), panics };
}

for (const host of ["wasm", "worker"]) {
  describe(`${host}()`, () => {
    test("the page gives a state, reads it, and hears of each change before the call returns", async () => {
      const { notes } = board(host);
      assert.equal(notes.state, undefined);
      const seen = [];
      const unsubscribe = notes.subscribe((state) => seen.push(state.notes));
      assert.equal(await notes.tools.pinNote({ text: "a" }), 2);
      assert.deepEqual(seen, [["kept"], ["kept", "a"]]);

      const snapshot = notes.state;
      await notes.tools.listNotes();
      await assert.rejects(notes.tools.pinNote({ text: "a" }), new ToolError("a is already pinned."));
      assert.equal(notes.state, snapshot);
      assert.equal(seen.length, 2);

      unsubscribe();
      await notes.tools.pinNote({ text: "b" });
      assert.equal(seen.length, 2);
    });

    test("handles have their own states unless they share one", async () => {
      const [first, second] = [Notes[host](), Notes[host]()];
      const third = Notes[host]({ share: first });
      await third.tools.pinNote({ text: "a" });
      assert.deepEqual([await first.tools.listNotes(), await second.tools.listNotes()], [["a"], []]);
      first.dispose();
      assert.equal(await third.tools.pinNote({ text: "b" }), 2);
      assert.throws(() => Opaque[host]({ share: third }), /same state type/);
    });

    test("a missing or wrong state is an error, and a wrong restart loses nothing", async () => {
      await assert.rejects(Accounts[host]().tools.owner(), { kind: "unavailable" });
      await assert.rejects(Accounts[host]({ state: { owner: 1 } }).tools.owner(), /owner/);
      const account = Accounts[host]({ state: { owner: "Ada" } });
      await account.load();
      await assert.rejects(account.restart({ state: {} }), /owner/);
      assert.equal(await account.tools.owner(), "Ada");
      await account.restart({ state: { owner: "Grace" } });
      assert.deepEqual(account.state, { owner: "Grace" });
    });

    test("calls run in the order they were made, from before the load", async () => {
      const notes = Notes[host]();
      const loaded = notes.load();
      const calls = ["a", "b"].map((text) => notes.tools.pinNote({ text }));
      await loaded;
      assert.deepEqual(await Promise.all([...calls, notes.tools.pinNote({ text: "c" })]), [1, 2, 3]);
    });

    test("a waiting tool blocks nothing, and a write wakes it", async () => {
      const { notes } = board(host);
      const waits = await Promise.all([1, 2].map((seen) => begin(notes.tools.waitForNote, { seen })));
      await notes.tools.pinNote({ text: "a" });
      assert.equal(await waits[0].result, 2);
      await notes.tools.pinNote({ text: "b" });
      assert.equal(await waits[1].result, 3);
    });

    test("cancelling drops that future and no other", async () => {
      const { notes, faults } = board(host);
      const [doomed, other] = await Promise.all([1, 1].map((seen) => begin(notes.tools.waitForNote, { seen })));
      assert.equal(await faults.tools.waiting(), 2);
      doomed.cancel();
      await assert.rejects(doomed.result, CANCELLED);
      assert.equal(await faults.tools.waiting(), 1);
      await notes.tools.pinNote({ text: "a" });
      assert.equal(await other.result, 2);
    });

    test("a call cancelled before it starts does not run", async () => {
      const notes = Notes[host]();
      const controller = new AbortController();
      const loading = notes.tools.pinNote({ text: "a" }, { signal: controller.signal });
      controller.abort();
      await assert.rejects(loading, CANCELLED);
      await assert.rejects(notes.tools.pinNote({ text: "b" }, { signal: controller.signal }), CANCELLED);
      assert.deepEqual(await notes.tools.listNotes(), []);
    });

    test("a cancel that a write itself brings about does not hide its result", async () => {
      const notes = Notes[host]();
      const controller = new AbortController();
      notes.subscribe((state) => state.notes.length && queueMicrotask(() => controller.abort()));
      assert.equal(await notes.tools.pinNote({ text: "a" }, { signal: controller.signal }), 1);
    });

    test("a timeout drops the future", async () => {
      const { faults } = board(host);
      await assert.rejects(faults.tools.hang(), TIMEOUT);
      assert.equal(await faults.tools.waiting(), 0);
    });

    test("a future that wakes itself lets timers run", async () => {
      const { faults } = board(host);
      const { result, cancel } = await begin(faults.tools.churn);
      setTimeout(cancel, 20);
      await assert.rejects(result, CANCELLED);
      assert.equal(await faults.tools.waiting(), 0);
    });

    test("progress arrives in order", async () => {
      const seen = [];
      await Plain[host]().tools.count({ to: 2 }, { onProgress: (progress) => seen.push(progress) });
      assert.deepEqual(
        seen,
        [1, 2].map((progress) => ({ progress, total: 2, message: "counting" })),
      );
    });

    test("a tool can await a JavaScript promise", async () => {
      assert.equal(await board(host).faults.tools.pinAfter({ ms: 1 }), 2);
    });

    for (const [key, message] of [
      ["pinThenPanic", /^The tool panicked: boom/],
      ["overflow", /^The tool panicked: (RuntimeError|RangeError)/],
      ["pinThenThrow", /^The tool panicked: RangeError: thrown by JavaScript$/],
    ]) {
      test(`${key} settles every call and is rolled back`, async () => {
        const { notes, faults, panics } = board(host);
        await notes.tools.pinNote({ text: "a" });
        const wait = await begin(notes.tools.waitForNote, { seen: 2 });
        const [trapped, next] = [faults.tools[key](), notes.tools.listNotes()];
        await assert.rejects(trapped, { kind: "panicked", message });
        await assert.rejects(wait.result, { kind: "interrupted" });
        assert.deepEqual(await next, ["kept", "a"]);
        assert.deepEqual(notes.state, { notes: ["kept", "a"] });
        assert.deepEqual(
          panics.map((panic) => panic.stateLost),
          [false],
        );
      });
    }

    test("a panic after a wait fails that call, and keeps the write that woke it", async () => {
      const { notes, faults } = board(host);
      const later = assert.rejects(faults.tools.panicLater(), { kind: "panicked" });
      await notes.tools.pinNote({ text: "a" });
      await later;
      assert.deepEqual(await notes.tools.listNotes(), ["kept", "a"]);
    });

    test("a call that a panic interrupted does not go on when its promise resolves", async () => {
      const { notes, faults } = board(host);
      const late = assert.rejects(faults.tools.pinAfter({ ms: 200 }), { kind: "interrupted" });
      await assert.rejects(faults.tools.pinThenPanic());
      await late;
      await faults.tools.pinAfter({ ms: 250 });
      assert.deepEqual(notes.state.notes, ["kept", "late"]);
    });

    test("disposing cancels what runs and refuses what follows", async () => {
      const { notes } = board(host);
      const wait = await begin(notes.tools.waitForNote, { seen: 9 });
      notes.dispose();
      notes.dispose();
      await assert.rejects(wait.result, CANCELLED);
      await assert.rejects(notes.tools.listNotes(), /disposed/);
    });

    test("a handler gets arguments that Rust has checked", async () => {
      const seen = [];
      const screen = Screen[host]({ handlers: { highlight: ({ index }) => seen.push(index) > 0 } });
      assert.deepEqual(await screen.execute("highlight", { index: "3" }), { result: true });
      await assert.rejects(screen.tools.highlight({ index: 10 }), /index/);
      assert.deepEqual(seen, [3]);

      const detach = screen.attach({ highlight: () => Promise.reject(new Error("Not on screen.")) });
      assert.deepEqual(await screen.execute("highlight", { index: 1 }), failure("Not on screen."));
      detach();
      assert.equal(await screen.tools.highlight({ index: 1 }), true);
      await assert.rejects(screen.tools.askPage(), /no handler for askPage/);
    });

    test("disposing while loading ends every call", async () => {
      const screen = Screen[host]({ handlers: { highlight: assert.fail } });
      const calls = [screen.tools.highlight({ index: 1 }), screen.load()];
      screen.dispose();
      assert.deepEqual(
        (await Promise.allSettled(calls)).map(({ status }) => status),
        ["rejected", "rejected"],
      );
    });

    test("a handler hears of its timeout", async () => {
      let signal;
      const askPage = (_, context) => new Promise(() => ({ signal } = context));
      await assert.rejects(Screen[host]({ handlers: { askPage } }).tools.askPage(), {
        kind: "timeout",
        message: /50 ms.*may have made changes/,
      });
      assert.equal(signal.aborted, true);
    });
  });
}

describe("stopping a worker", () => {
  test("cancelling ends a computation, rolls it back, and runs the calls behind it", async () => {
    const { notes, faults, panics } = board("worker");
    const spin = await begin(faults.tools.spin, { ms: 1e9 });
    const behind = notes.tools.pinNote({ text: "a" });
    spin.cancel();
    await assert.rejects(spin.result, CANCELLED);
    assert.equal(await behind, 2);
    assert.deepEqual([notes.state.notes, panics], [["kept", "a"], []]);
  });

  test("a timeout ends a computation, and a waiting call is told", async () => {
    const { notes, faults } = board("worker");
    const wait = await begin(notes.tools.waitForNote, { seen: 1 });
    await assert.rejects(faults.tools.spinBriefly(), TIMEOUT);
    await assert.rejects(wait.result, { kind: "interrupted" });
    assert.deepEqual(await notes.tools.listNotes(), ["kept"]);
  });

  test("a cancelled write is reported as done exactly when it stays", async () => {
    const { notes, faults } = board("worker");
    await begin(notes.tools.waitForNote, { seen: 9 });
    const spin = await begin(faults.tools.spin, { ms: 30 });
    spin.cancel();
    const done = await spin.result.then(
      () => true,
      () => false,
    );
    assert.equal((await notes.tools.listNotes()).includes("spun"), done);
    notes.dispose();
  });
});

describe("the crate's own wasm-bindgen code", () => {
  async function edited() {
    let editor;
    const build = ({ Editor }) => (editor = new Editor(["built"])).share();
    const { notes, faults, panics } = board("wasm", { state: undefined, build });
    await notes.load();
    return { notes, faults, panics, editor };
  }

  test("builds the state, and acts on it beside the tools", async () => {
    const { notes, editor } = await edited();
    const wait = await begin(notes.tools.waitForNote, { seen: 1 });
    editor.pin("by the UI");
    assert.deepEqual(notes.state.notes, ["built", "by the UI"]);
    assert.equal(await wait.result, 2);
    await notes.tools.pinNote({ text: "by a tool" });
    assert.equal(editor.count(), 3);
  });

  test("may return an error, which is no panic", async () => {
    const { notes, panics } = await edited();
    const { parse } = await notes.load();
    assert.throws(() => parse("x"), /invalid digit/);
    assert.deepEqual([parse("7"), panics], [7, []]);
  });

  test("may panic, which is undone, and its objects go on working until a restart", async () => {
    const { notes, editor, panics } = await edited();
    editor.pin("a");
    assert.throws(() => editor.remove(9), /The tool panicked: .*index/);
    assert.deepEqual([editor.count(), panics.length], [2, 1]);
    assert.deepEqual(await notes.tools.listNotes(), ["built", "a"]);

    let successor;
    await notes.restart({ build: ({ Editor }) => (successor = new Editor(notes.state.notes)).share() });
    successor.pin("b");
    assert.deepEqual(await notes.tools.listNotes(), ["built", "a", "b"]);
    assert.throws(() => editor.count(), /has been replaced/);
    editor.free();
  });

  test("a call made from inside a tool waits for it", async (t) => {
    const { notes, faults } = await edited();
    let inner;
    globalThis.onNotify = () => (inner = notes.tools.listNotes());
    t.after(() => delete globalThis.onNotify);
    await faults.tools.pinAndNotify();
    assert.deepEqual(await inner, ["built", "notified"]);
  });
});
