// @ts-check
// How long the page's thread takes to hold a megabyte of text to a pattern.

import { project } from "../tests/support/project.mjs";
import { webmcp } from "./support/builds.mjs";
import { withPages } from "./support/page.mjs";
import { table } from "./support/report.mjs";

/** Each text is the JavaScript for a list of strings. @type {[pattern: string, label: string, texts: string][]} */
const CASES = [
  ["^[a-z ]+$", "one string", `["word ".repeat(2e5)]`],
  ["^(\\w+\\s?){1,200}$", "one string", `["a".repeat(1e6)]`],
  ["^(\\w+\\s?){1,200}$", "5,000 strings", `Array(5000).fill("a".repeat(200))`],
  // No automaton is small for this one.
  [
    "a[ab]{200}$",
    "random letters",
    `[Array.from({ length: 1e6 }, () => "ab"[+(Math.random() < 0.5)]).join("") + "a".repeat(201)]`,
  ],
];

export async function run() {
  const tools = CASES.map(
    ([pattern], id) => `/// Counts them.
    #[webmcp_tool::webmcp_tool]
    fn count${id}(#[schemars(inner(pattern(r"${pattern}")))] texts: Vec<String>) -> usize { texts.len() }`,
  );
  const toolset = `webmcp_tool::toolset!(pub Texts { ${CASES.map((_, id) => `count${id}`)} });`;
  const crate = project({ files: { "src/lib.rs": [...tools, toolset].join("\n") } });
  await webmcp(["build", "--release"], { cwd: crate.dir, env: crate.env });
  /** @type {(string | number)[][]} */
  const rows = [];
  await withPages([crate.path("webmcp")], async ([{ page }]) => {
    for (const [id, [pattern, label, texts]] of CASES.entries()) {
      const milliseconds = await page.evaluate(`(async () => {
        const [{ tools }, texts, times] = [(await import("./webmcp.js")).Texts.wasm(), ${texts}, []];
        for (let round = 0; round < 3; round++) {
          const start = performance.now();
          await tools.count${id}({ texts });
          times.push(performance.now() - start);
        }
        return Math.min(...times);
      })()`);
      rows.push([`\`${pattern}\``, label, milliseconds]);
    }
  });
  table("A megabyte of text held to a pattern", ["Pattern", "Text", "ms"], rows);
}
