// Builds a Rust frontend as Trunk would: cargo, and then wasm-bindgen for the target `web`.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { exe, root, run, targetDir, webmcp } from "./cli.mjs";
import { folder } from "./project.mjs";

export const WASM = "wasm32-unknown-unknown";

/** The version of wasm-bindgen in the lock file of the workspace at `dir`. */
export const bindgenVersion = (dir) =>
  /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(readFileSync(join(dir, "Cargo.lock"), "utf8"))[1];

/** The one on PATH, or else the one that the CLI installs when it first meets a module that needs it. */
async function program() {
  const version = bindgenVersion(root);
  const onPath = await run("wasm-bindgen", ["--version"]).catch(() => undefined);
  if (onPath?.stdout.split(/\s/)[1] === version) return "wasm-bindgen";
  const home = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  const installed = join(home, "webmcp", `wasm-bindgen-${version}`, "bin", `webmcp-bindgen${exe}`);
  if (!existsSync(installed)) await webmcp(["build", "--package", "rust-page-fixture", "--out-dir", folder()]);
  return installed;
}

/** Resolves to a temporary folder with `module.js`, made from the debug build of `name`. */
export async function bindgen(name) {
  const [dir, module] = [folder(), join(targetDir, WASM, "debug", `${name}.wasm`)];
  await run(await program(), ["--target=web", "--out-name=module", "--out-dir", dir, module]);
  return dir;
}
