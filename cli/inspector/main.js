/** @import { Build, Call, Status } from "./types.js" */
import { fill, find, messageOf, prose } from "./dom.js";
import { firstControl } from "./fields.js";
import { History, showHistory } from "./history.js";
import { recall, remember, rememberFor } from "./memory.js";
import { showNavigation } from "./navigation.js";
import { pathOf, runners } from "./runner.js";
import { showState } from "./state-view.js";
import { watchStatus } from "./status.js";
import { showTool } from "./tool-view.js";

const BINDINGS = "/webmcp/webmcp.js";

/** @type {Build | null} Null until a build has succeeded. */
const latest = await (await fetch("build.json")).json();

showSupport();
watchStatus((status) => {
  if (status && status.buildVersion !== (latest?.version ?? "")) location.reload();
  else showStatus(status);
});
if (latest) {
  await inspect(latest).catch((error) => fill(find("main"), prose(messageOf(error), "problem")));
} else {
  find("#columns").hidden = true;
}

/** @param {Build} build */
async function inspect(build) {
  document.title = `${build.package} · inspector`;
  find("#package").textContent = build.package;
  rememberFor(build.package);

  const bindings = build.native ? {} : await import(BINDINGS);
  const thread = chooseThread();
  const history = new History();
  const running = runners(build, (toolset, options) => bindings[toolset.name][thread](options), history);
  const subjects = new Map(
    running.flatMap(({ toolset, runner }) =>
      toolset.tools.map((tool) => /** @type {const} */ ([pathOf(toolset, tool), { toolset, tool, runner, history }])),
    ),
  );
  let view = new AbortController();

  /**
   * @param {string} path
   * @param {Call} [picked]
   */
  function open(path, picked) {
    const subject = subjects.get(path);
    if (!subject) return;
    view.abort();
    view = new AbortController();
    window.history.replaceState(null, "", `#${path}`);
    markCurrent(path);
    showTool(find("main"), subject, picked, view.signal);
    showState(find("#state"), subject.runner, view.signal);
    (firstControl(find("main")) ?? find("main .primary")).focus();
  }

  function openAddress() {
    const asked = [...subjects.keys()].find((path) => new URL(`#${path}`, location.href).hash === location.hash);
    open(asked ?? subjects.keys().next().value ?? "");
  }

  const markCurrent = showNavigation(build.toolsets, open);
  showHistory(find("#history"), history, (call) => open(call.path, call));
  find("#clear").addEventListener("click", () => history.clear());
  window.addEventListener("hashchange", openAddress);
  openAddress();
}

/** @returns {"wasm" | "worker"} */
function chooseThread() {
  const select = /** @type {HTMLSelectElement} */ (find("#thread"));
  const thread = recall("thread") ?? "wasm";
  select.value = thread;
  select.addEventListener("change", () => {
    remember("thread", select.value);
    location.reload();
  });
  return thread;
}

function showSupport() {
  const supported = "modelContext" in document || "modelContext" in navigator;
  setLight("#webmcp", supported ? "good" : "busy", supported ? "WebMCP is on" : "WebMCP is off: turn it on");
  find(supported ? "#webmcp-on" : "#webmcp-off").hidden = false;
}

/** @param {Status | undefined} status */
function showStatus(status) {
  if (!status) return setLight("#build", "", "Server stopped");
  if (status.building) setLight("#build", "busy", "Building");
  else if (status.error) setLight("#build", "bad", "Build failed");
  else setLight("#build", "good", "Up to date");
  find("#page-link").hidden = !status.hasPage;
  find("#failure").hidden = !status.error;
  find("#failure h2").textContent = latest
    ? "The build failed. The tools below are from the last one that worked."
    : "The build failed.";
  find("#failure pre").textContent = status.error;
}

/**
 * @param {string} selector
 * @param {string} tone
 * @param {string} text
 */
function setLight(selector, tone, text) {
  Object.assign(find(selector), { className: `light ${tone}`, textContent: text });
}
