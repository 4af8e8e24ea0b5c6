/** @import { LocalRunner } from "../run/local.js" */
import { button, fill, folded, h, jsonView, keepingFocus, messageOf, prose } from "../dom.js";
import { lacking } from "../secrets.js";
import { askState, confirmLoss } from "./dialogs.js";

/**
 * @param {HTMLElement} section
 * @param {LocalRunner} runner
 * @param {AbortSignal} signal Ends the view.
 */
export function showState(section, runner, signal) {
  const info = runner.stateInfo;
  if (!info) return;

  /** @param {unknown} error */
  const complain = (error) => runner.report(messageOf(error));
  async function reset() {
    const loss = "It has no JSON form, so this cannot be undone.";
    if (!runner.wouldLoseState || (await confirmLoss("Reset the state?", loss, "Reset")))
      await runner.reset().catch(complain);
  }
  const undo = button("Undo", () => (resetButton.focus(), runner.undo().catch(complain)), "link");
  undo.ariaLabel = "Undo the new state";
  const resetButton = button("Reset", reset, "link");
  const names = runner.toolsets.map((toolset) => toolset.name);
  const shared = names.length > 1 ? `, shared by ${new Intl.ListFormat("en").format(names)}` : "";
  const [notice, remark, json] = [h("div", { className: "notice" }), h("div"), jsonView(undefined)];
  fill(
    section,
    h(
      "div",
      { className: "bar" },
      h("h3", {}, "State"),
      undo,
      info.checkpointed && button("Edit", () => editState(runner), "link"),
      resetButton,
    ),
    prose(`\`${info.type}\`${shared}`, "quiet"),
    notice,
    json,
    remark,
  );

  function draw() {
    const { state, kept, previous, isRestored, handles } = runner;
    undo.hidden = !previous;
    resetButton.hidden = !handles.size;
    json.hidden = state === undefined || state instanceof Error;
    if (!json.hidden) jsonView(state, json);
    const remarks = [
      state instanceof Error && state.message,
      !info?.checkpointed &&
        "It has no JSON form to show or to keep through a rebuild. That takes `Serialize` and `Deserialize`.",
      isRestored && "It was restored from its JSON, so any field that serde skips has started again.",
    ];
    fill(remark, ...remarks.map((text) => text && prose(text, "quiet")));
    const { lost, withheld = [] } = kept;
    const losses = [
      lost && prose(`The state from before the reload could not be restored. ${lost.why}`),
      withheld.length > 0 && prose(lacking(withheld)),
      lost?.state !== undefined && folded("What it was", jsonView(lost.state)),
      lost?.state !== undefined && button("Mend it", () => editState(runner, lost.state)),
    ].filter(Boolean);
    const dismiss = button("Dismiss", () => runner.keep({ lost: undefined, withheld: [] }));
    keepingFocus(notice, () => fill(notice, ...losses, losses.length > 0 && dismiss));
  }
  runner.addEventListener("change", draw, { signal });
  draw();
}

/**
 * @param {LocalRunner} runner
 * @param {unknown} [lost] The one that could not be restored.
 */
export async function editState(runner, lost) {
  if (!runner.stateInfo) return;
  await askState(runner.stateInfo, lost ?? runner.snapshot ?? runner.kept.given, async (state) => {
    await runner.edit(state);
    if (lost !== undefined) runner.keep({ lost: undefined });
  });
}
