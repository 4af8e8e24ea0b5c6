// wasm() and worker() through each bundler of the manual's table, from the page's origin and from a CDN.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { rspack } from "@rspack/core";
import { build as vite } from "vite";
import webpack from "webpack";
import { launch } from "../support/browser.mjs";
import { root, run } from "../support/cli.mjs";
import { buildFixture } from "../support/page.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";

const { dir } = await buildFixture();
const browser = await launch();
const intercept = (_, response) => void response.setHeader("Access-Control-Allow-Origin", "*");
const cdn = await serve(dir, { intercept });
after(() => Promise.all([browser.close(), cdn.close()]));

const entry = join(dir, "bundled/main.js");
const WORKS = [1, { result: null }];

/** What bundled/main.js finds in a page whose script is `script`. */
async function outcomes(script, csp = STRICT_CSP, module = true) {
  const files = { "/index.html": `<script ${module ? 'type="module"' : ""} src="${script}"></script>` };
  const site = await serve(dir, { csp, files });
  const { page, close } = await browser.open(site.url);
  return page.evaluate(() => globalThis.outcomes).finally(() => Promise.all([close(), site.close()]));
}

const viteBuild = (input, outDir, build) =>
  vite({
    root: dir,
    base: "./",
    configFile: false,
    logLevel: "error",
    build: { outDir, rolldownOptions: { input, output: { entryFileNames: "main.js" } }, ...build },
  });

const packWith = (bundler) => async (outDir) => {
  const stats = await promisify(bundler)({
    mode: "production",
    context: dir,
    optimization: { minimize: false, splitChunks: { chunks: (chunk) => chunk.name !== "main" } },
    entry,
    output: { path: join(dir, outDir) },
  });
  assert.deepEqual(stats.toJson().errors, []);
};

// Their launchers are made by install scripts, which are not run.
const platform = `${process.platform}-${process.arch}`;
const programs = {
  esbuild: join(root, `node_modules/@esbuild/${platform}/bin/esbuild`),
  bun: join(root, `node_modules/@oven/bun-${platform.replace("arm64", "aarch64")}/bin/bun`),
};

/** Runs the manual's own command, in which `edit` may leave something out. */
const fromManual =
  (name) =>
  (outDir, edit = (line) => line) => {
    const line = new RegExp(`^${name} .*`, "m").exec(readFileSync(join(root, "docs/deploying.md"), "utf8"))[0];
    const words = edit(line).replace("src/", "bundled/").replace("dist", outDir).replaceAll('"', "").split(" ");
    return run(programs[name], words.slice(1), { cwd: dir, env: { DO_NOT_TRACK: "1" } });
  };

const bundlers = {
  "no bundler": async (outDir) => writeFileSync(join(dir, `${outDir}.js`), 'import "./bundled/main.js";'),
  Vite: (outDir) => viteBuild(entry, outDir),
  async "Vite's library mode"(outDir) {
    await viteBuild(entry, outDir, { lib: { entry, formats: ["es"] } });
    assert.ok(readdirSync(join(dir, outDir), { recursive: true }).some((name) => name.endsWith(".wasm")));
  },
  async "Vite, of a library that Vite built"(outDir) {
    await viteBuild(entry, "library", { lib: { entry, formats: ["es"] } });
    await viteBuild(join(dir, "library/main.js"), outDir);
  },
  webpack: packWith(webpack),
  Rspack: packWith(rspack),
  esbuild: fromManual("esbuild"),
  Bun: fromManual("bun"),
};

for (const [index, [name, bundle]] of Object.entries(bundlers).entries()) {
  test(name, async () => {
    await bundle(`out${index}`);
    const isModule = !name.endsWith("pack");
    const script = index ? `out${index}/main.js` : "out0.js";
    assert.deepEqual(await outcomes(script, STRICT_CSP, isModule), [WORKS, WORKS]);
    const csp = `${STRICT_CSP} ${cdn.url}; worker-src blob: ${cdn.url}`;
    assert.deepEqual(await outcomes(cdn.url + script, csp, isModule), [WORKS, WORKS]);
  });
}

for (const name of ["esbuild", "bun"]) {
  test(`the error names what ${name}'s command lacks`, async () => {
    await fromManual(name)(`${name}-a`, (line) => line.replace(" webmcp/tools.wasm", ""));
    for (const error of await outcomes(`${name}-a/main.js`))
      assert.match(error, /tools.wasm answered 404.*add webmcp\/tools.wasm to the entry points.*module: /);
    await fromManual(name)(`${name}-b`, (line) => line.replace(" webmcp/worker.js", ""));
    const [inPage, inWorker] = await outcomes(`${name}-b/main.js`);
    assert.deepEqual(inPage, WORKS);
    assert.match(inWorker, /add webmcp\/worker.js to the entry points/);
  });
}

test("a bundle that is no module is told to pass `module` and `worker`, which work", async () => {
  const iife = (line) => line.replace("--format=esm --splitting", "--format=iife");
  await fromManual("esbuild")("iife", iife);
  assert.match((await outcomes("iife/main.js", STRICT_CSP, false))[0], /module: \(\) => url/);
  await fromManual("esbuild")("placed", (line) => iife(line).replace("main.js", "placed.js"));
  assert.deepEqual(await outcomes("placed/placed.js", STRICT_CSP, false), 1);
});

test("worker() runs under Trusted Types, or says which policy to allow", async () => {
  const csp = `${STRICT_CSP} ${cdn.url}; worker-src 'self' blob: ${cdn.url}; require-trusted-types-for 'script'`;
  assert.deepEqual(await outcomes("bundled/main.js", csp), [WORKS, WORKS]);
  assert.match((await outcomes("bundled/main.js", `${csp}; trusted-types mine`))[1], /"trusted-types webmcp-tool"/);
  assert.deepEqual(await outcomes(`${cdn.url}bundled/main.js`, `${csp}; trusted-types webmcp-tool`), [WORKS, WORKS]);
});

test("a policy that forbids a CDN's worker is named", async () => {
  assert.match((await outcomes(`${cdn.url}bundled/main.js`, `${STRICT_CSP} ${cdn.url}`))[1], /worker-src blob:/);
});
