// @ts-check
// Builds the CLI as `cargo install` would, and the modules that the page benchmarks load.

import { join } from "node:path";
import { exe, root, run, targetDir } from "../../tests/support/cli.mjs";

export const WASM = "wasm32-unknown-unknown";
export const workspace = join(root, "bench", "page");
export const scratch = join(targetDir, "bench");

/** @type {Map<string, Promise<string>>} */
const built = new Map();

/** @param {string} name @param {() => Promise<string>} build */
function once(name, build) {
  const path = built.get(name) ?? build();
  built.set(name, path);
  return path;
}

/** @param {string[]} args @param {Parameters<typeof run>[2]} [options] */
export async function webmcp(args, options) {
  const cli =
    process.env.CARGO_WEBMCP ??
    (await once("cli", async () => {
      await run("cargo", ["build", "--release", "--package", "cargo-webmcp"]);
      return join(targetDir, "release", `cargo-webmcp${exe}`);
    }));
  return run(cli, ["webmcp", ...args], options);
}

/** The folder of a package's release bindings. @param {string} name */
export const ours = (name) =>
  once(name, async () => {
    const out = join(scratch, name);
    await webmcp(["build", "--release", "-p", name, "--out-dir", out], { cwd: workspace });
    return out;
  });

/** The version that bench/page/peer pins. */
export const wasmBindgen = () =>
  once("wasm-bindgen", async () => {
    const version = "0.2.132";
    const onPath = await run("wasm-bindgen", ["--version"]).catch(() => undefined);
    if (onPath?.stdout.includes(version)) return "wasm-bindgen";
    await run("cargo", ["install", `wasm-bindgen-cli@${version}`, "--locked", "--root", scratch]);
    return join(scratch, "bin", `wasm-bindgen${exe}`);
  });

/** The folder of a release module and its glue, from cargo and wasm-bindgen alone. @param {string} name */
const bound = (name) =>
  once(name, async () => {
    const out = join(scratch, name);
    const target = join(workspace, "target");
    const build = ["build", "--release", "-p", name, "--target", WASM];
    await run("cargo", [...build, "--target-dir", target], { cwd: workspace });
    const module = join(target, WASM, "release", `${name}.wasm`);
    const lean = ["--no-typescript", "--remove-name-section", "--remove-producers-section"];
    await run(await wasmBindgen(), [module, "--target", "web", "--out-dir", out, ...lean]);
    return out;
  });

export const peer = () => bound("peer");
export const frontend = () => bound("frontend");
