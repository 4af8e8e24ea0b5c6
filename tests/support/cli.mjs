// Runs the built CLI and cargo.

import { spawn } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(fileURLToPath(new URL("../..", import.meta.url)));
export const exe = process.platform === "win32" ? ".exe" : "";
export const targetDir = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** A binary of this workspace. tests/run builds them all at once, so that they share dependencies. */
export const binary = (name) => join(targetDir, "debug", name + exe);

/** Its first argument is "webmcp". */
export const cli = binary("cargo-webmcp");

/**
 * A failure rejects, unless `allowFailure` is set.
 * @returns {Promise<{ status: number | null, stdout: string, stderr: string }>}
 */
export function run(command, args, { cwd = root, env = {}, allowFailure = false } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, CARGO_TERM_COLOR: "never", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  return new Promise((done, fail) => {
    child.on("error", fail).on("close", (status) => {
      if (status === 0 || allowFailure) return done({ status, ...output });
      const line = [command, ...args].join(" ");
      fail(new Error(`${line} exited with ${status}\n${output.stdout}${output.stderr}`));
    });
  });
}

export function webmcp(args, options) {
  return run(cli, ["webmcp", ...args], options);
}
