/** @import { Call, Tool, Toolset } from "./types.js" */
/** @import { History } from "./history.js" */
/** @import { Runner } from "./runner.js" */
import { button, fill, h, jsonView, prose } from "./dom.js";
import { editor } from "./editor.js";
import { verdict } from "./history.js";
import { recall, remember } from "./memory.js";
import { pathOf } from "./runner.js";
import { editState } from "./state-view.js";

/**
 * @param {HTMLElement} main
 * @param {{ toolset: Toolset, tool: Tool, runner: Runner, history: History }} subject
 * @param {Call | undefined} picked A call from the history to show again.
 * @param {AbortSignal} signal Ends the view.
 */
export function showTool(main, { toolset, tool, runner, history }, picked, signal) {
  const { definition } = tool;
  const path = pathOf(toolset, tool);
  let shown = picked ?? history.calls.find((call) => call.path === path);

  const input = editor("Arguments", definition.inputSchema, picked ? { value: picked.input } : recall(`input ${path}`));
  const run = h("button", { className: "primary" }, "Run");
  const cancel = button("Cancel", () => shown && history.cancel(shown));
  const form = h("form", {}, input.element, h("div", { className: "actions" }, run, cancel));
  const notice = h("div", { className: "notice" });
  const result = h("section", { id: "result", ariaLabel: "Result", ariaLive: "polite" });
  const listing = h("details", {}, h("summary", {}, "Definition"), jsonView(definition));
  fill(main, heading(tool), notice, form, result, listing).scrollTop = 0;

  function drawNotice() {
    run.disabled = !runner.isStarted;
    if (runner.cannotRun) return fill(notice, prose(runner.cannotRun));
    if (runner.isStarted) return fill(notice, runner.problem && prose(runner.problem));
    const why = prose(`\`${runner.stateInfo?.type}\` has no \`Default\`, so these tools need a state to start from.`);
    return fill(
      notice,
      why,
      button("Give a state", () => editState(runner)),
    );
  }

  function drawResult() {
    cancel.hidden = !shown || shown.byAgent || Boolean(shown.outcome);
    fill(result, ...(shown ? outcome(shown) : []));
  }

  /** @param {Event} event */
  function onHistory(event) {
    const started = /** @type {CustomEvent<Call | null>} */ (event).detail;
    if (started?.path === path) shown = started;
    drawResult();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (document.querySelector("dialog")) return;
    if (event.key === "Escape") cancel.click();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run.click();
  }

  function keepInput() {
    const content = input.read();
    if ("value" in content) remember(`input ${path}`, content);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    input.withValue(async (value) => {
      await runner.call(toolset, tool, value);
      result.scrollIntoView({ block: "nearest" });
    });
  });
  form.addEventListener("input", keepInput);
  form.addEventListener("click", keepInput);
  runner.addEventListener("change", drawNotice, { signal });
  history.addEventListener("change", onHistory, { signal });
  history.addEventListener("progress", drawResult, { signal });
  document.addEventListener("keydown", onKey, { signal });
  drawNotice();
  drawResult();
}

/** @param {Tool} tool */
function heading(tool) {
  const { name, title, description } = tool.definition;
  const badges = hints(tool).map(([label, tone]) => h("li", { className: `badge ${tone}` }, label));
  return h(
    "div",
    { className: "heading" },
    h("div", { className: "bar" }, h("h2", {}, name), h("code", { className: "quiet" }, tool.location)),
    title && h("p", { className: "title" }, title),
    prose(description),
    h("ul", { className: "badges", ariaLabel: "Hints" }, ...badges),
  );
}

/** @param {Tool} tool */
function hints({ definition: { annotations = {} }, confirm, needsHandler, timeoutMs }) {
  const writes = !annotations.readOnlyHint;
  /** @type {[string, string, unknown][]} */
  const all = [
    ["read-only", "good", !writes],
    ["may write", "", writes],
    ["destructive", "bad", writes && annotations.destructiveHint],
    ["not destructive", "", writes && annotations.destructiveHint === false],
    ["idempotent", "", annotations.idempotentHint],
    ["open world", "", annotations.openWorldHint],
    ["consequential", "busy", annotations.consequentialHint],
    ["untrusted content", "busy", annotations.untrustedContentHint],
    ["debugging", "", annotations.debugging],
    ["asks first", "busy", confirm],
    ["implemented by the page", "", needsHandler],
    [`times out after ${timeoutMs} ms`, "", timeoutMs],
  ];
  return all.filter(([, , applies]) => applies);
}

/** @param {Call} call */
function outcome(call) {
  const { tone, word, time } = verdict(call);
  const size = call.outcome && `${time} · ${JSON.stringify(call.outcome.result).length.toLocaleString()} characters`;
  const bar = h(
    "div",
    { className: "bar" },
    h("h3", {}, "What an agent gets"),
    h("span", { className: `light ${tone}` }, word),
    size && h("span", { className: "quiet" }, size),
  );
  if (call.outcome) return [bar, jsonView(call.outcome.result)];
  const { progress, total, message } = call.progress ?? {};
  const meter = h("progress", total ? { max: total, value: progress ?? 0 } : {});
  const count = progress === undefined ? "" : total ? `${progress} of ${total}` : `${progress}`;
  return [bar, meter, h("p", { className: "quiet" }, [count, message].filter(Boolean).join(": "))];
}
