// Chromium instantiates a module past 8 MiB only in the background, which recovery must allow for.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.mjs";
import { project } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const source = `
use webmcp_tool::{webmcp_tool, webmcp_tools};

static BALLAST: [u8; 9_000_000] = [1; 9_000_000];

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Total(u32);

#[webmcp_tools(pub Large)]
impl Total {
    /// Adds one of the ballast's bytes, and panics past its end.
    #[webmcp_tool]
    fn add(&mut self, at: usize) -> u32 {
        self.0 += 1;
        self.0 += u32::from(BALLAST[at]) - 1;
        self.0
    }
}
`;

test("a large module recovers from panics in a row, and its worker's state can be read", async (t) => {
  const app = project({ files: { "src/lib.rs": source } });
  await app.webmcp(["build"]);
  const server = await serve(app.path("webmcp"), { files: { "/index.html": "<!doctype html>" } });
  const browser = await launch();
  t.after(() => Promise.all([browser.close(), server.close()]));
  const { page } = await browser.open(server.url);
  const outcomes = await page.evaluate(async () => {
    const { Large } = await import("./webmcp.js");
    const found = [];
    for (const host of ["wasm", "worker"]) {
      const large = Large[host]({ onPanic() {} });
      const calls = [0, 1e7, 1e7, 1e7, 0].map((at) => large.tools.add({ at }).catch((error) => error.kind));
      found.push([...(await Promise.all(calls)), large.state]);
    }
    return found;
  });
  const expected = [1, "panicked", "panicked", "panicked", 2, 2];
  assert.deepEqual(outcomes, [expected, expected]);
});
