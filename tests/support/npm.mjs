// Installs what `cargo webmcp package` made, as a user would, and runs Workers that import it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import workerd from "workerd";
import { run } from "./cli.mjs";
import { folder } from "./project.mjs";

/** Packs `dir` and installs the archive into an empty folder. Resolves to that, and the archive's file names. */
export async function install(dir) {
  const app = folder();
  const [{ filename, files }] = JSON.parse((await run("npm", ["pack", "--json", dir], { cwd: app })).stdout);
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  const flags = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"];
  await run("npm", ["install", ...flags, `./${filename}`], { cwd: app });
  return { app, files: files.map(({ path }) => path) };
}

/** Bundles `entry` as Wrangler does, and serves it. `object` names its Durable Object, which it gets as `OBJECTS`. */
export async function startWorker(entry, { object, dir = folder() } = {}) {
  const keepWasm = ({ path, resolveDir }) => {
    copyFileSync(join(resolveDir, path), join(dir, basename(path)));
    return { path, external: true };
  };
  await build({
    entryPoints: [entry],
    outfile: join(dir, "worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    plugins: [{ name: "wasm", setup: ({ onResolve }) => onResolve({ filter: /\.wasm$/ }, keepWasm) }],
  });
  const durable = `
    durableObjectNamespaces = [(className = "${object}", uniqueKey = "objects")],
    durableObjectStorage = (localDisk = "disk"),
    bindings = [(name = "OBJECTS", durableObjectNamespace = "${object}")],`;
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "tools.wasm", wasm = embed "tools.wasm")],
          compatibilityDate = "2026-11-17", ${object ? durable : ""}
        )),
        (name = "disk", disk = (path = ".", writable = true)),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
  writeFileSync(join(dir, "config.capnp"), config);
  const child = spawn(workerd.default, ["serve", "config.capnp", "--control-fd=3"], {
    cwd: dir,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (log += text));
  const closed = once(child, "close");
  const [line] = await Promise.race([once(createInterface(child.stdio[3]), "line"), closed.then(() => [])]);
  if (!line) throw new Error(`workerd did not start: ${log}`);
  const close = () => (child.kill("SIGKILL"), closed);
  return { url: `http://127.0.0.1:${JSON.parse(line).port}/`, dir, log: () => log, close };
}
