// @ts-check
// What a page downloads for eight tools, beside webmcp-rs: every file that Chromium asks for, gzipped.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ours, peer } from "./support/builds.mjs";
import { REGISTER, withPages } from "./support/page.mjs";
import { table } from "./support/report.mjs";

/** @param {string} folder @param {string[]} requests */
function kilobytes(folder, requests) {
  const files = [...new Set(requests)].filter((path) => /\.(js|wasm|json)$/.test(path));
  return files.reduce((sum, path) => sum + gzipSync(readFileSync(join(folder, path)), { level: 9 }).length, 0) / 1000;
}

export async function run() {
  const [ourFolder, theirFolder] = [await ours("ours"), await peer()];
  await withPages([ourFolder, theirFolder], async ([mine, theirs]) => {
    await mine.page.evaluate(REGISTER.ours);
    await theirs.page.evaluate(REGISTER.peer);
    const registered = kilobytes(ourFolder, mine.requests);
    const peerTotal = kilobytes(theirFolder, theirs.requests);
    const { output } = await mine.callTool("add", { a: 1, b: 2 });
    if (output.result !== 3) throw new Error(`add answered ${JSON.stringify(output)}`);
    const total = kilobytes(ourFolder, mine.requests);
    table(
      "Download for eight tools, gzipped",
      ["Up to", "Ours, kB", "webmcp-rs, kB", "Ratio"],
      [
        ["Tools registered", registered, peerTotal, registered / peerTotal],
        ["First call answered", total, peerTotal, total / peerTotal],
      ],
    );
  });
}
