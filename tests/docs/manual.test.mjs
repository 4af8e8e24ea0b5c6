// The manual's code is code that the tests run, and its links lead somewhere.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root, run } from "../support/cli.mjs";
import { EXPANSION, read, squeeze } from "./pages.mjs";

const pages = (await run("git", ["ls-files", "*.md"])).stdout.trim().split("\n");
const BLOCK = /^(?:<!-- from: (\S+) -->\n)?```(\w*).*\n([^]*?)^```$/gm;

test("each block of code is a doctest or an excerpt of a tested file", () => {
  const doctests = read("tests/docs/src/lib.rs");
  let checked = 0;
  // tutorial.test.mjs runs every block of the tutorial, and checks the expansion of its tool.
  for (const page of pages.filter((path) => path !== "docs/tutorial.md")) {
    for (const [, source, language, code] of read(page).replace(EXPANSION, "").matchAll(BLOCK)) {
      assert.ok(language, `${page}: a block has no language, so rustdoc would take it for Rust`);
      if (language === "rust") assert.ok(doctests.includes(`"${page}"`), `${page} is missing from tests/docs`);
      else if (/^(rs|[jt]sx?|html|nginx)$/.test(language))
        assert.ok(source, `${page}: say where this comes from:\n${code}`);
      if (source)
        assert.ok(squeeze(read(source)).includes(squeeze(code)), `${page}: this is not in ${source}:\n${code}`);
      checked++;
    }
  }
  assert.ok(checked > 20);
});

test("each link leads to a file, and to a heading in it", () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .trim()
      .replaceAll(" ", "-");
  for (const page of pages.filter((path) => !/^(cli|core|macros|runtime)\/README/.test(path))) {
    for (const [, target, fragment] of read(page)
      .replace(BLOCK, "")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const path = target ? join(dirname(page), target) : page;
      assert.ok(existsSync(join(root, path)), `${page} links to ${target}`);
      if (!fragment) continue;
      const headings = [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchor(heading));
      assert.ok(headings.includes(fragment), `${page} links to ${target}#${fragment}`);
    }
  }
});
