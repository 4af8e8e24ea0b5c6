// A system that gets in the way: watches that fail, reserved ports, open files, and runs that overlap or are killed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { cli, root, run } from "../support/cli.mjs";
import { eventually } from "../support/dev.mjs";
import { evaluate, folder, project } from "../support/project.mjs";
import { changedSince, snapshot } from "../support/snapshot.mjs";

let edits = 0;
const source = (docs = "Answers.") => `
/// ${docs}
#[webmcp_tool::webmcp_tool]
pub fn answer() -> u8 { 42 }
webmcp_tool::toolset!(pub Oracle { answer });`;

const app = project({ files: { "src/lib.rs": source(), "node_modules/a/b/index.js": "" } });
const out = app.path("webmcp");
const answer = () => evaluate(out, "bindings.Oracle.wasm().tools.answer()");
const libraries = folder();

/** Starts the CLI with some faults on. */
function start(context, args, ...faults) {
  const FAULTS = folder();
  const turnOn = (fault) => writeFileSync(join(FAULTS, fault), "");
  faults.forEach(turnOn);
  // LD_PRELOAD has no way to write a space, so the folder is given apart.
  const env = { ...process.env, ...app.env, FAULTS, LD_PRELOAD: "faults.so", LD_LIBRARY_PATH: libraries };
  const child = spawn(cli, ["webmcp", ...args, "--color=never"], { cwd: app.dir, env });
  const status = once(child, "close").then(([code]) => code);
  context.after(() => child.kill("SIGKILL"));
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (log += text));
  const says = (pattern) =>
    eventually(pattern, () => {
      assert.ok(pattern.test(log) || child.exitCode === null, log);
      return pattern.test(log);
    });
  return { child, status, says, log: () => log, turnOn, turnOff: (fault) => rmSync(join(FAULTS, fault)) };
}

async function assertFollowsAnEdit() {
  const docs = `Edit ${++edits}.`;
  app.write("src/lib.rs", source(docs));
  await eventually(docs, () => app.read("webmcp/webmcp.json").includes(docs));
}

describe("on a system that fails", { skip: process.platform !== "linux" && "the faults are preloaded" }, () => {
  before(() =>
    run("cc", ["-shared", "-fPIC", "-o", "faults.so", join(root, "tests/fixtures/faults/faults.c")], {
      cwd: libraries,
    }),
  );

  test("dev has one watcher, keeps out of node_modules, and polls once it runs out of watches", async (t) => {
    const dev = start(t, ["dev", "--port=0"]);
    await dev.says(/Watching/);
    const info = `/proc/${dev.child.pid}/fdinfo`;
    const watchers = await eventually("one watcher", () => {
      const all = readEach(info).filter((it) => it.includes("inotify wd:"));
      return all.length === 1 && all;
    });
    const isWatched = (path) =>
      watchers[0].includes(` ino:${statSync(app.path(path), { bigint: true }).ino.toString(16)} `);
    assert.deepEqual(["src", "node_modules/a", "webmcp"].map(isWatched), [true, false, false]);

    dev.turnOn("no more watches");
    app.write("src/new/notes.txt", "");
    await dev.says(/could not watch for changes, so they are polled/);
    await assertFollowsAnEdit();
    assert.equal(dev.log().match(/polled/g).length, 1);
  });

  test("dev polls if it cannot watch at all, and gives way to a reserved port", async (t) => {
    const dev = start(t, ["dev"], "no watcher", "reserved ports");
    await dev.says(/port 4747 is reserved, so another is taken[^]*polled[^]*Watching/);
    await assertFollowsAnEdit();
  });

  test("a reserved port that was named is an error, and dev notices edits that no watch reports", async (t) => {
    const refused = start(t, ["dev", "--port=4747"], "reserved ports");
    assert.equal(await refused.status, 1);
    const [, flag] = /port 4747 is reserved[^]*pass `(.*)`/.exec(refused.log());
    const dev = start(t, ["dev", ...flag.split(" ")], "reserved ports", "silent watches");
    await dev.says(/Watching/);
    await assertFollowsAnEdit();
  });

  test("the main thread's stack, which is small on Windows, is not relied on", async () => {
    assert.match((await run("sh", ["-c", `ulimit -s 48; exec "$0" build --help`, cli])).stdout, /Examples/);
  });

  test("a file that stays open fails the build and changes nothing, and one that is closed only delays it", async (t) => {
    app.write("src/lib.rs", source());
    const old = snapshot(out);
    const failed = start(t, ["build"], "open wasm");
    assert.equal(await failed.status, 1);
    assert.match(failed.log(), /could not update .*tools\.wasm[^]*close the program that has it open/);
    assert.deepEqual(changedSince(old, out), []);

    const delayed = start(t, ["build"], "open wasm");
    await delayed.says(/refused/);
    delayed.turnOff("open wasm");
    assert.equal(await delayed.status, 0);
    assert.equal(await answer(), 42);
  });

  for (const [args, turn] of [
    [["generate"], /Blocking waiting for another cargo webmcp to finish with/],
    [["generate", "--release"], /Blocking waiting for another cargo webmcp to write/],
  ]) {
    test(`build waits for ${args.join(" ")}, whose stub then does not replace its loader`, async (t) => {
      rmSync(out, { recursive: true });
      const generate = start(t, args, "pause");
      await generate.says(/paused/);
      const build = start(t, ["build"]);
      await build.says(turn);
      generate.turnOff("pause");
      assert.deepEqual([await generate.status, await build.status], [0, 0]);
      assert.equal(await answer(), 42);
    });
  }

  test("what a killed build leaves is gone after the next, even if that has nothing to write", async (t) => {
    app.write("webmcp/.webmcp-notes/mine", "");
    const hidden = () => readdirSync(out).filter((name) => name.startsWith("."));
    app.write("src/lib.rs", source("Never written."));
    const build = start(t, ["build"], "pause");
    await build.says(/paused/);
    build.child.kill("SIGKILL");
    await build.status;
    assert.equal(hidden().length, 2);
    app.write("src/lib.rs", source());
    assert.match((await app.webmcp(["generate"])).stderr, /nothing changed/);
    assert.deepEqual(hidden(), [".webmcp-notes"]);
  });
});

/** The files of a folder in /proc, which come and go. */
function readEach(dir) {
  return readdirSync(dir).map((name) => {
    try {
      return readFileSync(join(dir, name), "utf8");
    } catch {
      return "";
    }
  });
}

test("files that were cut short are replaced", async () => {
  await app.webmcp(["build"]);
  const { length } = readFileSync(app.path("webmcp/tools.wasm"));
  for (const kept of [0, 5, 12, 100, length - 1]) {
    for (const name of ["tools.wasm", "load.js", "webmcp.json"]) {
      truncateSync(join(out, name), name === "tools.wasm" ? kept : Math.min(kept, 20));
    }
    await app.webmcp(["build"]);
  }
  assert.equal(await answer(), 42);

  truncateSync(app.path("webmcp/tools.wasm"), 40);
  assert.match((await app.webmcp(["generate"])).stderr, /removed tools\.wasm, which is damaged/);
});

test("no file holds a type's name as the compiler spells it", async () => {
  const crate = project({
    files: {
      "src/lib.rs": `
        use std::cell::Ref;

        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[schemars(bound = "")]
        #[serde(bound = "")]
        pub struct Id<T: Keyed> { _key: T::Key }
        pub trait Keyed { type Key: serde::de::DeserializeOwned + schemars::JsonSchema; }
        impl<T> Keyed for T { type Key = u8; }

        /// Adds a name.
        #[webmcp_tool::webmcp_tool]
        pub fn add(names: &mut Vec<String>, _id: Option<Id<Ref<'static, String>>>) -> usize { names.push("a".into()); names.len() }
        /// Counts.
        #[webmcp_tool::webmcp_tool]
        pub fn count(total: &mut u8) -> u8 { *total }

        webmcp_tool::toolset!(pub First: Vec<String> { add });
        webmcp_tool::toolset!(pub Other: u8 { count });
        webmcp_tool::toolset!(pub Second: Vec<String> { add });`,
    },
  });
  await crate.webmcp(["generate"]);
  for (const [name, { contents }] of snapshot(crate.path("webmcp"))) {
    assert.doesNotMatch(String(contents), /\b(alloc|core)::|'_/, name);
  }
  assert.match(crate.read("webmcp/webmcp.names.json"), /Ref<String>/);
  const ids = [...crate.read("webmcp/webmcp.js").matchAll(/stateType: "(.*?)"/g)].map(([, id]) => id);
  assert.deepEqual(ids, ["First", "Other", "First"]);
});
