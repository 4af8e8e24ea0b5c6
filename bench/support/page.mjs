// @ts-check
// Opens a folder of built files in Chromium.

import { launch } from "../../tests/support/browser.mjs";
import { serve } from "../../tests/support/serve.mjs";

/** @typedef {Awaited<ReturnType<typeof serve>>} Server */
/** @typedef {Awaited<ReturnType<typeof launch>>} Browser */
/** @typedef {Awaited<ReturnType<Browser["open"]>> & { requests: string[] }} Tab */

/** Keeps each registered tool in `window.tools`, so that its `execute` can be timed alone. */
const CAPTURE = `
  window.tools = {};
  const register = document.modelContext.registerTool.bind(document.modelContext);
  document.modelContext.registerTool = (tool, options) => register((tools[tool.name] = tool), options);
`;

export const REGISTER = {
  ours: `import("./webmcp.js").then(({ Shop }) => Shop.wasm().register().ready)`,
  peer: `import("./peer.js").then(async (glue) => (await glue.default(), glue.register()))`,
  frontend: `import("./frontend.js").then(async (glue) => (await glue.default(), glue.register()))`,
};

/**
 * Runs `use` with a page for each folder, all in one browser.
 * @template {string[] | []} Folders
 * @template T
 * @param {Folders} folders
 * @param {(pages: { [Index in keyof Folders]: Tab }) => Promise<T>} use
 */
export async function withPages(folders, use) {
  const browser = await launch({ args: ["--js-flags=--expose-gc", "--enable-precise-memory-info"] });
  const files = { "/index.html": `<!doctype html><script>${CAPTURE}</script>` };
  const servers = await Promise.all(folders.map((folder) => serve(folder, { files })));
  try {
    const open = async (/** @type {Server} */ { url, requests }) => ({ ...(await browser.open(url)), requests });
    const tabs = await Promise.all(servers.map(open));
    return await use(/** @type {{ [Index in keyof Folders]: Tab }} */ (tabs));
  } finally {
    await Promise.all([browser, ...servers].map((it) => it.close()));
  }
}
