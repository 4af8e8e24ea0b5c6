// The questions that a real page would answer with code of its own.

/** @import { Schema } from "./types.js" */
import { button, h, jsonView, prose } from "./dom.js";
import { editor } from "./editor.js";
import { firstControl } from "./fields.js";

/**
 * Resolves to what `accept` answers, or to `undefined` if the dialog closes any other way.
 * @template T
 * @param {{ title: string, yes: string, no: string, signal?: AbortSignal }} question
 * @param {Node[]} content
 * @param {(answer: (value: T) => void) => void} accept
 * @returns {Promise<{ value: T } | undefined>}
 */
function ask({ title, yes, no, signal }, content, accept) {
  const refuse = button(no, () => dialog.close());
  const actions = h("div", { className: "actions" }, h("button", { className: "primary" }, yes), refuse);
  const form = h("form", {}, h("h2", {}, title), ...content, actions);
  const dialog = h("dialog", { ariaLabel: title }, form);
  document.body.append(dialog);
  dialog.showModal();
  // A stray Enter must not say yes.
  (firstControl(form) ?? refuse).focus();
  signal?.addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      accept((value) => {
        resolve({ value });
        dialog.close();
      });
    });
    dialog.addEventListener("close", () => {
      resolve(undefined);
      dialog.remove();
    });
  });
}

/**
 * @param {{ name: string, input: unknown }} call
 * @param {{ signal: AbortSignal }} options
 */
export async function confirmCall({ name, input }, { signal }) {
  const question = { title: `Let ${name} run?`, yes: "Allow", no: "Decline", signal };
  return Boolean(await ask(question, [jsonView(input)], (answer) => answer(true)));
}

/**
 * Lets the person stand in for the handler of a tool that has no body in Rust.
 * @param {string} name
 * @param {Schema} output
 * @param {unknown} input
 * @param {AbortSignal} signal
 */
export async function playHandler(name, output, input, signal) {
  const result = editor("Result", output);
  const why = prose(
    "Your page implements this tool. Rust has checked these arguments; answer as the handler would.",
    "quiet",
  );
  const question = { title: `Answer for ${name}`, yes: "Return", no: "Fail", signal };
  const answer = await ask(question, [why, jsonView(input), result.element], result.withValue);
  if (!answer) throw new Error("The handler failed.");
  return answer.value;
}

/**
 * @param {Schema} schema
 * @param {unknown} current
 */
export function askState(schema, current) {
  const state = editor("State", schema, { value: current });
  return ask({ title: "Start from this state", yes: "Start", no: "Cancel" }, [state.element], state.withValue);
}
