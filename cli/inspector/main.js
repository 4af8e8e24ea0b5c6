/** @import { Build, Call, Server, Status } from "./types.js" */
import { button, fill, find, firstControl, focusIn, messageOf, prose, restoreFocus } from "./dom.js";
import { same } from "./json.js";
import { openMemory, recall, remember, saved } from "./memory.js";
import { loadBindings } from "./run/bindings.js";
import { History } from "./run/history.js";
import { RemoteRunner } from "./run/remote.js";
import { pathOf } from "./run/runner.js";
import { Runners } from "./run/runners.js";
import { watchStatus } from "./status.js";
import { showBanner, showPlaces, showStatus, showSupport } from "./view/header.js";
import { showHistory } from "./view/history.js";
import { showNavigation } from "./view/navigation.js";
import { showServer } from "./view/server.js";
import { showState } from "./view/state.js";
import { showMissingTool, showTool } from "./view/tool.js";

/** How long after the last key a reload waits, since it would swallow the next ones. */
const TYPING_PAUSE_MS = 1500;

/** @type {[Build | null, Status]} There is no build until one has succeeded. */
const [latest, { server }] = await Promise.all([fetchJson("build.json"), fetchJson("status.json")]);
if (latest) {
  await openMemory(latest.package, (error) => {
    showBanner(
      `This browser could not store your work, so a reload or a rebuild will lose some of it. ${messageOf(error)}`,
    );
  });
}
const history = new History();
let typedAt = -Infinity;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let reloadTimer;

document.addEventListener("keydown", () => (typedAt = performance.now()));
showSupport();
watchStatus((status) => {
  showStatus(status, Boolean(latest));
  if (status && (status.buildVersion !== (latest?.version ?? "") || !same(status.server, server))) reloadWhenIdle();
});
if (latest) {
  find("#columns").hidden = false;
  await inspect(latest, server).catch((error) => fill(find("main"), prose(messageOf(error), "problem")));
}

/** @param {string} name */
async function fetchJson(name) {
  return (await fetch(name)).json();
}

/** A reload would cut off a call, a question or a word. */
function reloadWhenIdle() {
  clearTimeout(reloadTimer);
  const isTyping = performance.now() - typedAt < TYPING_PAUSE_MS;
  if (!isTyping && !history.isBusy && !document.querySelector("dialog")) return void reload();
  const text = "A new build is ready. It will load once no call is running and no question is open.";
  // A banner would move the box that is being typed in.
  if (!isTyping && !find("#banner").hasChildNodes()) showBanner(text, button("Load it now", reload));
  reloadTimer = setTimeout(reloadWhenIdle, 300);
}

async function reload() {
  if (latest) remember("focus", focusIn(find("#columns")));
  await saved();
  location.reload();
}

/**
 * @param {Build} build
 * @param {Server | null} server
 */
async function inspect(build, server) {
  document.title = `${build.package} · inspector`;
  find("#package").textContent = build.package;

  const runners = new Runners(build, server, { bindings: await loadBindings(), history });
  await runners.start();
  const subjects = new Map(
    build.toolsets.flatMap((toolset) =>
      toolset.tools.map((tool) => /** @type {const} */ ([pathOf(toolset, tool), { toolset, tool, runners, history }])),
    ),
  );
  const [main, side] = [find("main"), find("#side")];
  let view = new AbortController();

  /**
   * @param {string} path
   * @param {Call} [picked]
   */
  function show(path, picked) {
    view.abort();
    const { signal } = (view = new AbortController());
    const subject = subjects.get(path);
    const runner = subject && runners.of(subject.toolset);
    markCurrent(path);
    fill(side);
    if (subject) showTool(main, subject, picked, signal);
    else showMissingTool(main, path, picked);
    if (runner instanceof RemoteRunner) showServer(side, runner, () => runners.connect(), signal);
    else if (runner) showState(side, runner, signal);
  }

  /** @type {typeof show} */
  function visit(path, picked) {
    if (path !== addressed()) window.history.pushState(null, "", `#${path}`);
    show(path, picked);
    if (picked) find("#result").scrollIntoView({ block: "nearest" });
    else focusForm();
  }

  function focusForm() {
    find("#work").scrollTop = 0;
    (firstControl(main) ?? main.querySelector("button.primary"))?.focus({ preventScroll: true });
  }

  function addressed() {
    const path = new URLSearchParams(`path=${location.hash.slice(1)}`).get("path");
    return path || (subjects.keys().next().value ?? "");
  }

  const markCurrent = showNavigation(build.toolsets, visit);
  showHistory(history, (call) => visit(call.path, call));
  showPlaces(runners, history, () => show(addressed()));
  window.addEventListener("popstate", () => (show(addressed()), focusForm()));
  window.history.replaceState(null, "", `#${addressed()}`);
  show(addressed());
  focusForm();
  restoreFocus(find("#columns"), recall("focus"));
  document.activeElement?.scrollIntoView({ block: "nearest" });
  remember("focus", undefined);
}
