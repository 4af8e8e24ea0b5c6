// @ts-check
// How a page's cost grows with the payload, the state and the number of calls.

import { ours } from "./support/builds.mjs";
import { withPages } from "./support/page.mjs";
import { median, table } from "./support/report.mjs";

/** @typedef {{ milliseconds: number, growth: number }} Echo */
/** @typedef {Performance & { memory: { usedJSHeapSize: number } }} ChromiumPerformance */

/** Runs in the page, and leaves its helpers in `window.bench`. */
async function prepare() {
  const entry = "./webmcp.js";
  const { Rows } = await import(entry);
  /** @type {WebAssembly.Memory[]} */
  const memories = [];
  const instantiate = WebAssembly.instantiate;
  Object.assign(WebAssembly, {
    /** @param {WebAssembly.Module} module @param {WebAssembly.Imports} imports */
    async instantiate(module, imports) {
      const instance = await instantiate(module, imports);
      memories.push(/** @type {WebAssembly.Memory} */ (instance.exports.memory));
      return instance;
    },
  });
  const wasmBytes = () => memories.at(-1)?.buffer.byteLength ?? 0;
  /** Each row takes 53 bytes of JSON. @param {number} bytes */
  const rows = (bytes) =>
    Array.from({ length: bytes / 53 }, (_, id) => ({ id: 100_000 + id, text: "Größe und Gewicht, geprüft" }));

  /** The fastest of five rounds, in milliseconds per call. @param {() => Promise<unknown>} call */
  async function time(call) {
    let best = Infinity;
    for (let round = 0; round < 5; round++) {
      const start = performance.now();
      let calls = 0;
      for (; performance.now() - start < 100; calls++) await call();
      best = Math.min(best, (performance.now() - start) / calls);
    }
    return best;
  }

  /** @param {"wasm" | "worker"} host @param {number} bytes */
  async function echo(host, bytes) {
    const [handle, input] = [Rows[host](), { rows: rows(bytes) }];
    await handle.tools.touch();
    const before = wasmBytes();
    const milliseconds = await time(() => handle.tools.echo(input));
    handle.dispose();
    return { milliseconds, growth: (wasmBytes() - before) / bytes };
  }

  /** @param {"wasm" | "worker"} host @param {number} bytes */
  async function write(host, bytes) {
    const handle = Rows[host]({ onPanic() {} });
    const { tools } = handle;
    await tools.addRows({ count: Math.ceil(bytes / 53) });
    const times = [];
    for (const tool of [tools.touch, tools.stamp, tools.expose]) times.push(1000 * (await time(tool)));
    let slowest = 0;
    for (let round = 1; round <= 10; round++) {
      // Journals of every length, up to one that is about to become an image.
      for (let calls = 0; calls < round * (host === "wasm" ? 2000 : 200); calls++) await tools.touch();
      const start = performance.now();
      await tools.crash().catch(() => tools.touch());
      slowest = Math.max(slowest, performance.now() - start);
    }
    handle.dispose();
    return [...times, slowest];
  }

  /** From the end of a call whose worker was stopped to the next answer, in milliseconds. @param {number} bytes */
  async function replacements(bytes) {
    const handle = Rows.worker();
    const { tools } = handle;
    await tools.addRows({ count: Math.ceil(bytes / 53) });
    const times = [];
    for (let round = 0; round < 5; round++) {
      const controller = new AbortController();
      await tools.spin({}, { signal: controller.signal, onProgress: () => controller.abort() }).catch(() => {});
      const start = performance.now();
      if ((await tools.touch()) !== round + 1) throw new Error("The new worker has another state.");
      times.push(performance.now() - start);
      // Chromium lets a stopped worker run for two more seconds, and several at once would take every core.
      await new Promise((resolve) => setTimeout(resolve, 2500));
    }
    handle.dispose();
    return times;
  }

  /** The most that JavaScript holds beside the instance, over enough writes to fill the journal. @param {number} bytes */
  async function overhead(bytes) {
    const collect = /** @type {() => void} */ (globalThis.gc);
    const heap = () => (collect(), collect(), /** @type {ChromiumPerformance} */ (performance).memory.usedJSHeapSize);
    const before = heap();
    const { tools } = Rows.wasm();
    await tools.addRows({ count: Math.ceil(bytes / 53) });
    let most = 0;
    for (let round = 0; round < 20; round++) {
      for (let calls = 0; calls < 3000; calls++) await tools.touch();
      most = Math.max(most, heap() - before);
    }
    return [wasmBytes() / 1e6, most / 1e6];
  }

  async function memoryOverCalls() {
    const [handle, input, samples] = [Rows.wasm(), { rows: rows(200) }, /** @type {number[][]} */ ([])];
    for (let calls = 1; calls <= 100_000; calls++) {
      await (calls % 2 ? handle.tools.echo(input) : handle.tools.touch());
      if (calls !== 1000 && calls !== 100_000) continue;
      /** @type {() => void} */ (globalThis.gc)();
      samples.push([
        calls,
        wasmBytes() / 1e6,
        /** @type {ChromiumPerformance} */ (performance).memory.usedJSHeapSize / 1e6,
      ]);
    }
    return samples;
  }

  Object.assign(window, { bench: { echo, write, replacements, overhead, memoryOverCalls } });
}

export async function run() {
  const folder = await ours("scaling");
  /** Each count of memory has a page to itself, where no earlier handle waits to be collected. @param {string} code */
  const alone = (code) => withPages([folder], ([{ page }]) => page.evaluate(prepare).then(() => page.evaluate(code)));

  await withPages([folder], async ([{ page }]) => {
    await page.evaluate(prepare);
    const echoes = [];
    for (const bytes of [1e3, 1e4, 1e5, 1e6, 4e6]) {
      /** @type {Echo} */
      const inPage = await page.evaluate(`bench.echo("wasm", ${bytes})`);
      /** @type {Echo} */
      const inWorker = await page.evaluate(`bench.echo("worker", ${bytes})`);
      echoes.push([bytes / 1000, inPage.milliseconds, inWorker.milliseconds, bytes < 1e5 ? "" : inPage.growth]);
    }
    table(
      "Rows in and out again",
      ["kB each way", "wasm(), ms", "worker(), ms", "Wasm memory per payload byte"],
      echoes,
    );

    const writes = [];
    for (const host of ["wasm", "worker"]) {
      for (const bytes of [1e3, 1e6, 1e7]) {
        /** @type {number[]} */
        const times = await page.evaluate(`bench.write("${host}", ${bytes})`);
        writes.push([`${host}()`, bytes / 1000, ...times]);
      }
    }
    const head = ["A write, µs", "Calling JavaScript, µs", "Needing an image, µs", "Slowest recovery, ms"];
    table("Writes and recovery", ["Handle", "State as JSON, kB", ...head], writes);

    const replaced = [];
    for (const bytes of [1e3, 1e6, 1e7]) {
      replaced.push([bytes / 1000, median(await page.evaluate(`bench.replacements(${bytes})`))]);
    }
    table("Replacing a stopped worker", ["State as JSON, kB", "To the next answer, ms"], replaced);
  });

  /** @type {[number, number]} */
  const [instance, held] = await alone("bench.overhead(1e7)");
  table("Image and journal, for 10 MB", ["Wasm, MB", "Beside it, MB", "Ratio"], [[instance, held, held / instance]]);
  table("Memory in one page", ["Calls", "Wasm, MB", "JavaScript heap, MB"], await alone("bench.memoryOverCalls()"));
}
