// Temporary crates outside the repository. They share its target directory and the versions in its
// lock file, so that their dependencies compile once.

import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, run, targetDir, webmcp } from "./cli.mjs";

/** The runtime's folder as a TOML string. */
export const runtimePath = JSON.stringify(join(root, "runtime"));

const folders = [];
process.on("exit", () => folders.forEach((dir) => rmSync(dir, { recursive: true, force: true })));

/** An empty folder, with a space in its name, that lasts as long as this process. */
export function folder() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "webmcp test-")));
  folders.push(dir);
  return dir;
}

let names = 0;

/** Crates that share a target directory need their own names; the same ones each run keep it small. */
export function uniqueName() {
  const file = process.argv[1];
  return `${basename(dirname(file))}-${basename(file).replace(/\..*/, "")}-${++names}`;
}

/** A Cargo.toml. `dependencies` are TOML lines, or an object of TOML values by name. */
export function manifest({ name, dependencies = "", extra = "" }) {
  const lines =
    typeof dependencies === "string"
      ? dependencies
      : Object.entries(dependencies)
          .map(([key, value]) => `${key} = ${value}`)
          .join("\n");
  const usual = {
    schemars: `"1"`,
    serde: `{ version = "1", features = ["derive"] }`,
    "webmcp-tool": `{ path = ${runtimePath} }`,
  };
  const missing = Object.entries(usual)
    .filter(([key]) => !new RegExp(`^\\s*${key} =|package = "${key}"`, "m").test(lines))
    .map(([key, value]) => `${key} = ${value}\n`);
  return `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2024"\n
[dependencies]\n${missing.join("")}${lines}\n\n${extra}\n`;
}

/**
 * Makes a crate that depends on webmcp-tool, serde and schemars. `files` maps paths to contents and
 * may replace Cargo.toml; `extra` is appended to the one made here.
 *
 * @param {{ files?: object, dependencies?: string | object, extra?: string, name?: string }} [options]
 */
export function project({ files = {}, dependencies, extra, name = uniqueName() } = {}) {
  const dir = folder();
  const env = { CARGO_TARGET_DIR: targetDir, CARGO_PROFILE_DEV_DEBUG: "false" };
  const path = (file) => join(dir, file);
  const write = (file, contents) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), contents);
  };
  copyFileSync(join(root, "Cargo.lock"), path("Cargo.lock"));
  write("Cargo.toml", manifest({ name, dependencies, extra }));
  for (const [file, contents] of Object.entries(files)) write(file, contents);
  return {
    dir,
    name,
    env,
    path,
    write,
    read: (file) => readFileSync(path(file), "utf8"),
    webmcp: (args, options = {}) => webmcp(args, { cwd: dir, ...options, env: { ...env, ...options.env } }),
  };
}

/** Evaluates `expression` in a new Node process, with the bindings' exports as `bindings`. */
export async function evaluate(outDir, expression) {
  const entry = JSON.stringify(pathToFileURL(join(outDir, "webmcp.js")));
  const script = `import * as bindings from ${entry}; console.log(JSON.stringify(await (${expression})));`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "--eval", script]);
  return JSON.parse(stdout);
}
