// @ts-check
// What a page downloads for eight tools, beside webmcp-rs: every file that Chromium asks for, gzipped.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { frontend, ours, peer } from "./support/builds.mjs";
import { REGISTER, withPages } from "./support/page.mjs";
import { table } from "./support/report.mjs";

/** @param {string} folder @param {string[]} requests */
function kilobytes(folder, requests) {
  const files = [...new Set(requests)].filter((path) => /\.(js|wasm|json)$/.test(path));
  return files.reduce((sum, path) => sum + gzipSync(readFileSync(join(folder, path)), { level: 9 }).length, 0) / 1000;
}

export async function run() {
  const [ourFolder, theirFolder, rustFolder] = [await ours("ours"), await peer(), await frontend()];
  await withPages([ourFolder, theirFolder, rustFolder], async ([mine, theirs, rust]) => {
    await mine.page.evaluate(REGISTER.ours);
    await theirs.page.evaluate(REGISTER.peer);
    const registered = kilobytes(ourFolder, mine.requests);
    const peerTotal = kilobytes(theirFolder, theirs.requests);
    await rust.page.evaluate(REGISTER.frontend);
    await rust.waitForTool("add");
    for (const tab of [mine, rust]) {
      const { output } = await tab.callTool("add", { a: 1, b: 2 });
      if (output.result !== 3) throw new Error(`add answered ${JSON.stringify(output)}`);
    }
    const rustTotal = kilobytes(rustFolder, rust.requests);
    const total = kilobytes(ourFolder, mine.requests);
    table(
      "Download for eight tools, gzipped",
      ["Up to", "Ours, kB", "webmcp-rs, kB", "Ratio"],
      [
        ["Tools registered", registered, peerTotal, registered / peerTotal],
        ["First call answered", total, peerTotal, total / peerTotal],
        ["The same, as a Rust frontend", rustTotal, peerTotal, rustTotal / peerTotal],
      ],
    );
  });
}
