/** @import { Call } from "../types.js" */
/** @import { History } from "../run/history.js" */
import { button, fill, find, h } from "../dom.js";
import { storeSecrets, storesSecrets } from "../memory.js";
import { MAX_CALLS } from "../run/history.js";
import { statusOf } from "./result.js";

/**
 * Rows are changed in place, so that an agent's call moves nobody's focus.
 * @param {History} history
 * @param {(call: Call) => void} onPick
 */
export function showHistory(history, onPick) {
  const list = find("#history");
  /** @type {Map<Call, HTMLButtonElement>} */
  const rows = new Map();
  const clear = button("Clear", () => (history.clear(), undo.focus()), "link");
  const undo = button("Undo", () => (history.undoClear(), clear.focus()), "link");
  undo.ariaLabel = "Undo clearing";
  find("#history-bar").append(undo, clear);
  const secrets = /** @type {HTMLInputElement} */ (find("#secrets input"));
  secrets.checked = storesSecrets();
  secrets.addEventListener("change", () => storeSecrets(secrets.checked));

  /** @type {(row: HTMLButtonElement, call: Call) => HTMLButtonElement} */
  function drawRow(row, call) {
    const { tone, word, time } = statusOf(call);
    const heading = h(
      "span",
      { className: "bar" },
      h("code", { className: `light ${tone}` }, call.path.split("/").pop()),
      call.byAgent && h("span", { className: "badge" }, "agent"),
      h("span", { className: "quiet" }, tone === "good" ? time : word),
    );
    const input =
      row.lastChild ?? h("code", { className: "quiet input" }, JSON.stringify(call.input ?? {}).slice(0, 200));
    return fill(row, heading, input);
  }

  /** @param {Call} [changed] */
  function draw(changed) {
    const present = new Set(history.calls);
    for (const [call, row] of rows) {
      if (call === changed) drawRow(row, call);
      if (!present.has(call) && rows.delete(call)) row.parentElement?.remove();
    }
    history.calls.forEach((call, index) => {
      if (rows.has(call)) return;
      const row = drawRow(h("button", { onclick: () => onPick(call) }), call);
      rows.set(call, row);
      list.insertBefore(h("li", {}, row), list.children[index] ?? null);
    });
    clear.hidden = !history.calls.some((call) => call.outcome);
    undo.hidden = !history.cleared.length;
    find("#dropped").textContent = history.dropped
      ? `The last ${MAX_CALLS} calls are kept. Older ones dropped: ${history.dropped}.`
      : "";
  }
  history.addEventListener("change", (event) => draw(/** @type {CustomEvent} */ (event).detail));
  draw();
}
