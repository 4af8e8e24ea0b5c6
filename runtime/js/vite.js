// A Vite plugin that runs `cargo webmcp` for the folder that it is in.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const OUT_DIR = dirname(dirname(fileURLToPath(import.meta.url)));
const POLL_MS = 100;

/**
 * @param {import("./vite.js").PluginOptions} [options]
 * @returns {import("vite").Plugin}
 */
export function webmcp({ args = [] } = {}) {
  let root = "";
  /** @type {string[] | undefined} The one build to make, if nobody is there to read an overlay. */
  let single;
  /** @type {Promise<void> | undefined} */
  let built;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  let watcher;

  /** @param {string[]} command */
  const cargo = (command) =>
    spawn("cargo", ["webmcp", ...command, "--out-dir", OUT_DIR, ...args], {
      cwd: root,
      stdio: ["ignore", "pipe", "inherit"],
    });

  /** @param {string[]} command */
  async function build(command) {
    const child = cargo(command);
    child.stdout.resume();
    const [status] = await once(child, "close");
    if (status !== 0) throw stopped(command);
  }

  return {
    name: "webmcp-tool",
    // Cargo's output has more files than a system lets one watch.
    config: () => ({ server: { watch: { ignored: [/[\\/]target[\\/](debug|release|wasm32|webmcp)/] } } }),
    configResolved(config) {
      root = config.root;
      single = config.command === "build" ? ["build", "--release"] : process.env.VITEST ? ["build"] : undefined;
    },
    buildStart: () => single && (built ??= build(single)),
    async configureServer(server) {
      if (single) return;
      const child = (watcher = cargo(["dev"]));
      const inspector = await new Promise((resolve, reject) => {
        child.on("error", reject).on("close", () => reject(stopped(["dev"])));
        // It prints this after its first build.
        createInterface(child.stdout).on("line", (line) => {
          const [address] = /http:\S+\/__webmcp\//.exec(line) ?? [];
          if (address) resolve(address);
        });
      });
      server.config.logger.info(`  Tools' inspector: ${inspector}`);
      follow(server, inspector, child);
    },
    closeBundle: () => void watcher?.kill(),
  };
}

/** @param {string[]} command */
const stopped = (command) => new Error(`"cargo webmcp ${command.join(" ")}" has stopped. Its output says why.`);

/**
 * Shows each build's outcome in the open pages, until `child` ends.
 *
 * @param {import("vite").ViteDevServer} server
 * @param {string} inspector
 * @param {import("node:child_process").ChildProcess} child
 */
async function follow({ ws }, inspector, child) {
  /** @type {{ error: string | null, buildVersion?: string } | undefined} */
  let shown;
  const showError = () => {
    if (shown?.error) ws.send({ type: "error", err: { message: shown.error, stack: "", plugin: "webmcp-tool" } });
  };
  ws.on("connection", showError);
  while (!child.killed && child.exitCode === null && child.signalCode === null) {
    const status = await fetch(`${inspector}status.json`).then(
      (response) => response.json(),
      () => shown,
    );
    const before = shown;
    shown = status;
    if (before && (status.error !== before.error || status.buildVersion !== before.buildVersion)) {
      // The wasm is not among Vite's modules, so it does not know that the page is out of date.
      if (status.error) showError();
      else ws.send({ type: "full-reload" });
    }
    await pause(POLL_MS);
  }
  if (child.killed) return;
  shown = { error: stopped(["dev"]).message };
  showError();
}
