// The Vite plugin, on a temporary project.
import assert from "node:assert/strict";
import { readFileSync, realpathSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { build, createServer } from "vite";
import { launch } from "../support/browser.mjs";
import { cli, root } from "../support/cli.mjs";
import { eventually } from "../support/dev.mjs";
import { project } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const source = (body) => `
  /// Greets.
  #[webmcp_tool::webmcp_tool(read_only)]
  pub fn greet() -> String { ${body} }
  webmcp_tool::toolset!(pub Hello { greet });`;

const crate = project({
  files: {
    "src/lib.rs": source('"first".into()'),
    "vite.config.mjs": readFileSync(join(root, "tests/fixtures/page/web/vite.tools.js")),
    "index.html": `<p></p><script type="module">
      import { Hello } from "./webmcp/webmcp.js";
      document.querySelector("p").textContent = await Hello.wasm().tools.greet();
    </script>`,
  },
});
symlinkSync(realpathSync(join(root, "node_modules")), crate.path("node_modules"), "junction");
Object.assign(process.env, crate.env, { PATH: dirname(cli) + delimiter + process.env.PATH });
await crate.webmcp(["generate"]);

const browser = await launch();
after(() => browser.close());
const options = { root: crate.dir, cacheDir: crate.path(".vite") };

test("vite builds the tools, follows edits, and shows the compiler's errors", async (t) => {
  const logged = [];
  const customLogger = { info: (line) => logged.push(line), warn() {}, warnOnce() {}, error() {}, clearScreen() {} };
  const server = await createServer({ ...options, customLogger, server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  const { page } = await browser.open(server.resolvedUrls.local[0]);
  await page.getByText("first").waitFor();

  crate.write("src/lib.rs", source("7"));
  const overlay = page.locator("vite-error-overlay").getByText(/mismatched types.*src\/lib.rs:4/s);
  await overlay.waitFor();
  await page.reload();
  await overlay.waitFor();

  crate.write("src/lib.rs", source('"second".into()'));
  await page.locator("p").getByText("second").waitFor();
  assert.equal(await overlay.count(), 0);

  const [inspector] = /http:\S+/.exec(logged.find((line) => line.includes("inspector")));
  await server.close();
  await eventually("cargo webmcp dev to end", () =>
    fetch(inspector).then(
      () => false,
      () => true,
    ),
  );
});

test("vite build makes a release of the tools first, and fails with it", async (t) => {
  crate.write("src/lib.rs", source("cfg!(debug_assertions).to_string()"));
  await build({ ...options, logLevel: "silent" });
  const site = await serve(crate.path("dist"));
  t.after(() => site.close());
  await (await browser.open(site.url)).page.getByText("false").waitFor();

  crate.write("src/lib.rs", source("7"));
  await assert.rejects(build({ ...options, logLevel: "silent" }), /cargo webmcp build --release" has stopped/);
});
