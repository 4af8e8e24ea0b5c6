// @ts-check
// Measures webmcp-tool beside its peers. `node bench/run.mjs [section..]` runs all or some sections.

import { cpus } from "node:os";
import { run } from "../tests/support/cli.mjs";

const SECTIONS = [
  "calls",
  "download",
  "payloads",
  "patterns",
  "edit-loop",
  "compile-time",
  "many-tools",
  "type-graph",
  "server-cpu",
  "server",
  "load",
];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : SECTIONS;
const unknown = wanted.find((name) => !SECTIONS.includes(name));
if (unknown) throw new Error(`There is no section ${unknown}. Choose from ${SECTIONS.join(", ")}.`);

const { stdout: rustc } = await run("rustc", ["--version"]);
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${rustc.trim()}, Node ${process.version}`);
for (const name of wanted) await (await import(`./${name}.mjs`)).run();
