// @ts-check
// Builds the benchmark's servers and talks to them with as little client as possible.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { exe, root, run } from "../../tests/support/cli.mjs";
import { headersFor, request } from "../../tests/support/mcp.mjs";

/** @typedef {import("node:child_process").ChildProcess["pid"]} Pid */

/** Resolves to the path of each server, all in cargo's default release profile. */
export async function build() {
  const cwd = join(root, "bench/server");
  await run("cargo", ["build", "--quiet", "--release", "--all-features", "--target-dir", "target"], { cwd });
  const binary = (/** @type {string} */ name) => join(cwd, "target/release", name + exe);
  return { ours: binary("ours"), rmcp: binary("rmcp"), turbomcp: binary("turbomcp"), axum: binary("axum") };
}

/** @param {number} id @param {string} name @param {object} [input] */
export const call = (id, name, input) => request(id, "tools/call", { name, arguments: input });

/**
 * Starts a stdio server. `send` takes one line and resolves to the next.
 * @param {string} command
 * @param {string[]} [args]
 */
export function openStdio(command, args = []) {
  const child = spawn(command, args, { stdio: "pipe" });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const [stderr, closed] = [text(child.stderr), once(child, "close")];
  return {
    pid: child.pid,
    /** @param {string} line */
    async send(line) {
      child.stdin.write(`${line}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`${command} ended: ${await stderr}`);
      return value;
    },
    /** Resolves to what it wrote to stderr. */
    async close() {
      child.stdin.end();
      await closed;
      return stderr;
    },
  };
}

/** @param {string} name */
export const mcpHeaders = (name) => headersFor(call(0, name));

/** @param {string} name */
export const pageHeaders = (name) => ({ "Content-Type": "application/json", "Webmcp-Tool": name });

/**
 * Resolves to the body of a 200.
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {string} body
 * @param {import("node:http").Agent} [agent]
 */
export async function post(url, headers, body, agent) {
  const signal = AbortSignal.timeout(60_000);
  const [response] = await once(httpRequest(url, { method: "POST", headers, agent, signal }).end(body), "response");
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(`${response.statusCode}: ${answer}`);
  return answer;
}

/** @param {string} label @param {string} report */
function numberAfter(label, report) {
  const match = new RegExp(`${label}\\s*(\\d+)`).exec(report);
  assert.ok(match, `no number after "${label}" in:\n${report}`);
  return Number(match[1]);
}

/** A process's resident memory in bytes, now and at its peak, as Linux reports it. @param {Pid} pid */
export function memory(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const bytes = (/** @type {string} */ field) => 1024 * numberAfter(`${field}:`, status);
  return { now: bytes("VmRSS"), peak: bytes("VmHWM") };
}

/**
 * The milliseconds of CPU that a process's living threads have used. Other work on the machine barely moves it.
 * @param {Pid} pid
 */
export function cpuTime(pid) {
  /** @param {string} thread */
  const nanoseconds = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

/** About this many bytes of arguments for the tool `echo`. @param {number} bytes */
export function records(bytes) {
  const record = (/** @type {number} */ id) => ({ id: 100_000 + id, name: `record ${100_000 + id}`, score: 0.5 });
  return { records: Array.from({ length: bytes / (JSON.stringify(record(0)).length + 1) }, (_, id) => record(id)) };
}
