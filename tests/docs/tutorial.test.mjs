// Follows docs/tutorial.md from an empty folder. Every file, command and output comes from the page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { cli, exe, root, run, targetDir } from "../support/cli.mjs";
import { eventually } from "../support/dev.mjs";
import { folder } from "../support/project.mjs";
import { EXPANSION, read, squeeze } from "./pages.mjs";

const tutorial = read("docs/tutorial.md");
const BLOCK = /^(?:<!-- file: (\S+) -->\n)?```(\w+)\n([^]*?)^```$/gm;
const unread = new Map(tutorial.split(/^## /m).map((text) => [text.split("\n")[0], [...text.matchAll(BLOCK)]]));

const env = {
  PATH: dirname(cli) + delimiter + process.env.PATH,
  CARGO_TARGET_DIR: targetDir,
  CARGO_PROFILE_DEV_DEBUG: "false",
  CARGO_NET_OFFLINE: "true",
  npm_config_offline: "true",
  NO_COLOR: "1",
};
let cwd = folder();
/** What the last command or pasted script gave. */
let output;
/** The command that is still running, and the browser that is open. */
let server, browser, tab;
after(() => Promise.all([server?.stop(), browser?.close()]));

function link(target, path) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  if (!existsSync(join(cwd, path))) symlinkSync(realpathSync(target), join(cwd, path));
}

/** Resolves once the command has printed an address after `label`. Stopping it is Ctrl-C. */
async function start(line, label) {
  await server?.stop();
  const child = spawn("sh", ["-c", line], { cwd, env: { ...process.env, ...env }, detached: true });
  const closed = once(child, "close");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (log += text));
  server = { stop: () => (isRunning() && process.kill(-child.pid, "SIGINT"), closed) };
  [, server.url] = await eventually(line, () => {
    assert.ok(isRunning(), log);
    return new RegExp(`${label}\\s+(http:\\S+)\\s`).exec(log);
  });
}

/** These stand in for a terminal that stays open, the registry and a window. The rest run as they are written. */
const COMMANDS = {
  "cd ": (line) => {
    cwd = join(cwd, line.slice("cd ".length));
    copyFileSync(join(root, "Cargo.lock"), join(cwd, "Cargo.lock"));
  },
  "npm install ": (line) => {
    const names = line.split(" ").filter((word, index) => index > 1 && !word.startsWith("--"));
    for (const name of [".bin", ...names]) link(join(root, "node_modules", name), `node_modules/${name}`);
  },
  "cargo build": async (line) => {
    await shell(line);
    link(join(targetDir, `debug/shopping${exe}`), `target/debug/shopping${exe}`);
  },
  "cargo webmcp dev": (line) => start(line, "Inspector"),
  "npx vite": (line) => start(line, "Local:"),
  "chromium ": (line) => open({ webmcp: false, args: line.match(/--enable-\S+/g) }),
};

async function shell(line) {
  output = (await run("sh", ["-c", line], { cwd, env })).stdout;
}

async function open(options) {
  await browser?.close();
  browser = await launch(options);
  tab = await browser.open(server.url);
}

async function paste(expression) {
  const { result, exceptionDetails } = await tab.cdp.send("Runtime.evaluate", { expression, replMode: true });
  assert.equal(exceptionDetails, undefined);
  output = result.value;
}

function patch(path, diff) {
  const side = (dropped) => diff.replace(new RegExp(`^[${dropped}].*\n`, "gm"), "").replace(/^./gm, "");
  const text = readFileSync(path, "utf8");
  assert.ok(text.includes(side("+")), `${path} lacks the lines to change:\n${text}`);
  writeFileSync(path, text.replace(side("+"), side("-")));
}

/** Does what the next `count` blocks under `heading` say. */
async function follow(heading, count = Infinity) {
  for (const [, file, language, code] of unread.get(heading).splice(0, count)) {
    if (file && language === "diff") patch(join(cwd, file), code);
    else if (file) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), code);
    } else if (language === "js") await paste(code);
    else if (language === "text") assert.equal(output.trim(), code.trim());
    else {
      assert.equal(language, "sh", `say which file this is:\n${code}`);
      for (const line of code.trim().split("\n")) {
        const [, command = shell] = Object.entries(COMMANDS).find(([start]) => line.startsWith(start)) ?? [];
        await command(line);
      }
    }
  }
}

test("the tutorial leads to tools that a React page, a browser agent and an MCP client call", async () => {
  await follow("1. Make a project");

  await follow("2. Write the tools");
  const manifest = JSON.parse(readFileSync(join(cwd, "webmcp/webmcp.json"), "utf8"));
  assert.deepEqual(
    manifest.tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
    [
      ["add_item", false],
      ["list_items", true],
    ],
  );
  assert.ok((await fetch(server.url)).ok);
  await server.stop();

  await follow("3. Call them from React");
  await open({ webmcp: false });
  for (const shown of ["1 × milk", "The list already has milk."]) {
    await tab.page.getByLabel("Item").fill("milk");
    await tab.page.getByRole("button").click();
    await tab.page.getByText(shown).waitFor();
  }
  await tab.page.getByText("Agents cannot see this list.").waitFor();

  await follow("4. Let an agent in", 1);
  await tab.page.getByText("Agents can edit this list too.").waitFor();
  await follow("4. Let an agent in");
  assert.deepEqual(await tab.page.getByRole("listitem").allTextContents(), ["12 × eggs"]);
  assert.deepEqual(tab.errors, []);
  await server.stop();

  await follow("5. Serve them over MCP");
  assert.deepEqual([...unread.values()].flat(), []);
});

test("architecture.md quotes the real expansion of the tutorial's tool", async () => {
  // Only rustc gets the unstable flag, since cargo would compile the dependencies again for it.
  const { stdout } = await run("cargo", ["build", "--lib", "--message-format=json"], { cwd, env });
  const messages = stdout.trim().split("\n").map(JSON.parse);
  const flags = messages
    .filter(({ reason, target }) => reason === "compiler-artifact" && target.name !== "shopping")
    .flatMap(({ target, filenames }) =>
      filenames.flatMap((file) => [
        `-Ldependency=${dirname(file)}`,
        ...(["webmcp_tool", "serde", "schemars"].includes(target.name) ? [`--extern=${target.name}=${file}`] : []),
      ]),
    );
  const expanded = await run(
    "rustc",
    ["src/lib.rs", "--edition=2024", "--crate-type=lib", "-Zunpretty=expanded", ...flags],
    {
      cwd,
      env: { RUSTC_BOOTSTRAP: "1" },
    },
  );

  const [, quoted] = EXPANSION.exec(read("docs/architecture.md"));
  let rest = squeeze(expanded.stdout);
  for (const piece of quoted.replace(/\/\/.*/g, "").split("…")) {
    const wanted = squeeze(piece).replace(/,$/, "");
    assert.ok(rest.includes(wanted), `this does not come next in the expansion:\n${piece}`);
    rest = rest.slice(rest.indexOf(wanted) + wanted.length);
  }
});
