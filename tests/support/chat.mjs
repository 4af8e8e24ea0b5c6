// Plays an MCP Apps host in Chromium: a page, and on another origin a sandbox under the spec's policy.
//
//   const chat = await startChat();
//   const { page, view, announce } = await chat.show(mcpUrl, "show");
//   await announce("show", { id: 1 });
import { request as forward } from "node:http";
import { build } from "vite";
import { launch } from "./browser.mjs";
import { root } from "./cli.mjs";
import { folder } from "./project.mjs";
import { serve } from "./serve.mjs";

const CSP =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

const PAGE = `<!doctype html><title>Chat</title><script type="module" src="chat.js"></script>
<style>body { margin: 16px } iframe { width: 100%; border: 0 }</style>`;

const SANDBOX = `<!doctype html>
<style>:root, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
<iframe sandbox="allow-scripts"></iframe>
<script>
  const view = document.querySelector("iframe");
  onmessage = ({ source, data }) => {
    if (source === view.contentWindow) parent.postMessage(data, "*");
    else if (data.method === "ui/notifications/sandbox-resource-ready") view.srcdoc = data.params.html;
    else view.contentWindow.postMessage(data, "*");
    const theme = (data.result?.hostContext ?? data.params)?.theme;
    if (theme) document.documentElement.style.colorScheme = theme;
  };
  parent.postMessage({ jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params: {} }, "*");
</script>`;

/** `entry` and all that it imports, but for what is `external`, as one minified module. */
export async function bundle(entry, external = []) {
  const rolldownOptions = { input: entry, external, output: { codeSplitting: false } };
  const options = { write: false, modulePreload: false, rolldownOptions };
  return (await build({ root, configFile: false, logLevel: "error", build: options })).output[0].code;
}

export async function startChat() {
  const [script, browser] = await Promise.all([bundle(`${root}/tests/support/chat-page.js`), launch()]);
  const sandbox = await serve(folder(), { csp: CSP, files: { "/index.html": SANDBOX } });
  const sites = [sandbox];

  /** Shows the view of `tool`, or else `html`. `view` is its frame. */
  async function show(url, tool, { headers, ...options } = {}) {
    function intercept(request, response) {
      if (request.url !== "/mcp") return false;
      const { host: _, origin: __, ...sent } = request.headers;
      const onward = forward(url, { method: request.method, headers: { ...sent, ...headers } }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      response.on("close", () => onward.destroy());
      return request.pipe(onward).on("error", () => response.destroy());
    }
    const site = await serve(folder(), { files: { "/index.html": PAGE, "/chat.js": script }, intercept });
    sites.push(site);
    const tab = await browser.open(site.url, { viewport: { width: 640, height: 480 } });
    const usual = { version: "v2", hostContext: {}, hostCapabilities: { serverTools: {}, updateModelContext: {} } };
    await tab.page.evaluate((all) => globalThis.show(all), { ...usual, ...options, sandbox: sandbox.url, tool });
    return {
      ...tab,
      view: tab.page.frames().at(-1),
      heard: () => tab.page.evaluate(() => globalThis.heard),
      /** Calls a tool as the model, and tells the view. */
      announce: (...call) => tab.page.evaluate((all) => globalThis.announce(...all), call),
      /** Calls a method of the `AppBridge`. */
      bridge: (...call) => tab.page.evaluate(([method, ...all]) => globalThis.bridge[method](...all), call),
    };
  }

  return { browser, show, close: () => Promise.all([browser, ...sites].map((it) => it.close())) };
}
