/** @import { Runner } from "./runner.js" */
import { askState } from "./dialogs.js";
import { button, fill, h, jsonView, prose } from "./dom.js";

/**
 * @param {HTMLElement} section
 * @param {Runner} runner
 * @param {AbortSignal} signal Ends the view.
 */
export function showState(section, runner, signal) {
  const info = runner.stateInfo;
  section.hidden = !info || Boolean(runner.cannotRun);
  if (!info) return;

  const edit = button("Edit", () => editState(runner), "link");
  const reset = button("Reset", () => runner.restart(info.hasDefault ? undefined : runner.initial), "link");
  const names = runner.toolsets.map((toolset) => toolset.name);
  const shared = names.length > 1 ? `, shared by ${new Intl.ListFormat("en").format(names)}` : "";
  const value = h("div");
  fill(
    section,
    h("div", { className: "bar" }, h("h3", {}, "State"), info.checkpointed && edit, reset),
    prose(`\`${info.type}\`${shared}`, "quiet"),
    value,
  );

  function draw() {
    if (runner.state instanceof Error) fill(value, prose(runner.state.message, "quiet"));
    else if (runner.state !== undefined) fill(value, jsonView(runner.state));
    else if (info?.checkpointed) fill(value);
    else fill(value, prose("It has no JSON form to show. That takes `Serialize` and `Deserialize`.", "quiet"));
  }
  runner.addEventListener("change", draw, { signal });
  draw();
}

/** @param {Runner} runner */
export async function editState(runner) {
  const present = runner.state instanceof Error ? undefined : runner.state;
  const answer = await askState(runner.stateInfo?.schema ?? {}, present ?? runner.initial);
  if (answer) runner.restart(answer.value);
}
