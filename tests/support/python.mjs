// The official Python client, behind the interface that mcp.mjs gives the TypeScript ones.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "./cli.mjs";

const python = join(root, "target/python/bin/python");
assert.ok(existsSync(python), "The Python client is not installed. Run tests/run --install.");

const MODES = { "2025-11-25": "legacy", "2026-07-28": "2026-07-28" };
export const REVISIONS = Object.keys(MODES);

/** Without a `token`, the client finds the issuer and signs in there. Make one request at a time. */
export async function connectPython(url, { revision, token, elicit }) {
  const args = [join(root, "tests/support/python_client.py"), url, MODES[revision], ...(token ? [token] : [])];
  const child = spawn(python, args, { stdio: ["pipe", "pipe", "inherit"], timeout: 120_000 });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function exchange(message) {
    if (message) child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value, done } = await lines.next();
    assert.ok(!done, "The Python client ended without an answer.");
    const { question, error, result } = JSON.parse(value);
    if (question) return exchange(await elicit(question));
    if (error) throw new Error(error);
    return result;
  }

  assert.equal(await exchange(), revision);
  return {
    listTools: async () => (await exchange({ list: true })).tools,
    callTool: (name, input = {}) => exchange({ call: { name, arguments: input } }),
    async close() {
      child.stdin.end();
      await closed;
    },
  };
}
