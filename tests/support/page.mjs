// The bindings of tests/fixtures/page.
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, webmcp } from "./cli.mjs";

const fixture = join(root, "tests/fixtures/page");

/** Makes a copy of `web/` that lasts as long as this process, and builds the bindings into it. */
export async function buildFixture() {
  const dir = mkdtempSync(join(tmpdir(), "webmcp page "));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  cpSync(join(fixture, "web"), dir, { recursive: true });
  symlinkSync(realpathSync(join(root, "node_modules")), join(dir, "node_modules"), "junction");
  await webmcp(["build", "-p", "page-fixture", "--out-dir", join(dir, "webmcp")], { cwd: root });
  return { dir, load: () => import(pathToFileURL(join(dir, "webmcp/webmcp.js"))) };
}

/** Starts a call, and resolves once the tool has reported progress: `{ result, cancel }`. */
export async function begin(tool, input) {
  const controller = new AbortController();
  let result;
  await new Promise((onProgress, reject) => {
    result = tool(input, { signal: controller.signal, onProgress });
    result.catch(reject);
  });
  return { result, cancel: () => controller.abort() };
}

export const failure = (text) => ({ content: [{ type: "text", text }], isError: true });

/** Resolves once `holds` does, and fails if that takes ten seconds. */
export async function until(holds) {
  for (let waited = 0; !holds(); waited += 5) {
    if (waited > 10_000) throw new Error(`This never held: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
