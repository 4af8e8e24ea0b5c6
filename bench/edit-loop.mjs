// @ts-check
// From an edit to fresh wasm and types, beside cargo build, wasm-bindgen and `cargo test` for ts-rs.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { root, run as spawn } from "../tests/support/cli.mjs";
import { WASM, scratch, wasmBindgen, webmcp, workspace } from "./support/builds.mjs";
import { median, seconds, table } from "./support/report.mjs";

const EDITS = 5;

/** A copy of the workspace, with no target directory yet. @param {string} name */
function copy(name) {
  const cwd = join(scratch, name);
  rmSync(cwd, { recursive: true, force: true });
  cpSync(workspace, cwd, { recursive: true, filter: (path) => basename(path) !== "target" });
  replace(join(cwd, "Cargo.toml"), '"../../runtime"', JSON.stringify(join(root, "runtime")));
  // A compiler cache would hide the cold build. The peer too is spared debug information.
  return {
    cwd,
    env: { CARGO_TARGET_DIR: join(cwd, "target"), RUSTC_WRAPPER: undefined, CARGO_PROFILE_DEV_DEBUG: "false" },
  };
}

/** @param {string} file @param {string} from @param {string} to */
function replace(file, from, to) {
  writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
}

/** Each edit adds a field to a type that the tools take. */
async function measure(/** @type {string} */ cwd, /** @type {() => Promise<unknown>} */ build) {
  const cold = await seconds(build);
  const edits = [];
  for (let edit = 0; edit < EDITS; edit++) {
    replace(join(cwd, "shop.rs"), "pub street: String,", `pub street: String, pub line${edit}: Option<String>,`);
    edits.push(await seconds(build));
  }
  return { cold, edit: median(edits) };
}

/** @param {() => Promise<unknown>} work */
async function typical(work) {
  const times = [];
  for (let round = 0; round < 5; round++) times.push(await seconds(work));
  return median(times);
}

export async function run() {
  const [mine, theirs, bindgen] = [copy("edit-ours"), copy("edit-peer"), await wasmBindgen()];
  await Promise.all([webmcp(["--version"]), spawn("cargo", ["fetch"], theirs)]);

  const build = () => webmcp(["build", "-p", "ours"], mine);
  const us = await measure(mine.cwd, build);
  const unchanged = await typical(build);

  const peer = ["-p", "peer"];
  const cargoBuild = () => spawn("cargo", ["build", ...peer, "--target", WASM], theirs);
  const them = await measure(theirs.cwd, async () => {
    await cargoBuild();
    await spawn(bindgen, [`target/${WASM}/debug/peer.wasm`, "--target", "web", "--out-dir", "pkg"], theirs);
    await spawn("cargo", ["test", ...peer, "--lib", "--features", "ts", "export_bindings"], theirs);
  });

  table(
    "To fresh wasm and types",
    ["From", "Ours, s", "webmcp-rs and ts-rs, s", "Times faster"],
    [
      ["An edit", us.edit, them.edit, them.edit / us.edit],
      ["Cold", us.cold, them.cold, them.cold / us.cold],
    ],
  );
  table(
    "A build with nothing changed",
    ["cargo webmcp build, s", "cargo build, s"],
    [[unchanged, await typical(cargoBuild)]],
  );
}
