// The questions that a real page would answer with code of its own.

/** @import { StateInfo, Tool } from "../types.js" */
import { button, fill, find, firstControl, h, jsonView, messageOf, prose, submitButton } from "../dom.js";
import { editor, faultsIn, typedFor } from "../form/editor.js";

/** @typedef {{ signal?: AbortSignal, byAgent?: boolean }} Asker */

/**
 * Resolves to what `accept` gives, or to `undefined` if the dialog closes any other way. It stays
 * open while `accept` gives nothing.
 * @template T
 * @param {{ title: string, yes: string, no: string } & Asker} question
 * @param {(Node | false)[]} content
 * @param {() => T | undefined | Promise<T | undefined>} accept
 * @returns {Promise<T | undefined>}
 */
function ask({ title, yes, no, signal, byAgent }, content, accept) {
  const refuse = button(no, () => dialog.close());
  const heading = h(
    "div",
    { className: "bar" },
    h("h2", {}, title),
    byAgent && h("span", { className: "badge" }, "agent"),
  );
  const form = h("form", {}, heading, ...content, h("div", { className: "actions" }, submitButton(yes), refuse));
  // An agent's question waits at the side, and leaves the keyboard where the person has it.
  const dialog = h("dialog", { ariaLabel: title, open: Boolean(byAgent) }, form);
  (byAgent ? find("#questions") : document.body).append(dialog);
  if (!byAgent) {
    dialog.showModal();
    // A stray Enter must not say yes.
    (firstControl(form) ?? refuse).focus();
  }
  signal?.addEventListener("abort", () => dialog.close());
  dialog.addEventListener("keydown", ({ key, ctrlKey, metaKey, repeat, target }) => {
    // Only from a field, so that the keys which ran a tool cannot also allow it.
    if (key === "Enter" && (ctrlKey || metaKey) && !repeat && !(target instanceof HTMLButtonElement))
      form.requestSubmit();
  });
  return new Promise((resolve) => {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const answer = await accept();
      if (answer === undefined) return;
      resolve(answer);
      dialog.close();
    });
    dialog.addEventListener("close", () => {
      resolve(undefined);
      dialog.remove();
    });
  });
}

/** @type {(name: string, input: unknown, asker: Asker) => Promise<boolean>} */
export async function confirmCall(name, input, asker) {
  return Boolean(
    await ask({ title: `Let ${name} run?`, yes: "Allow", no: "Decline", ...asker }, [jsonView(input)], () => true),
  );
}

/** @type {(title: string, loss: string, yes: string) => Promise<boolean>} */
export const confirmLoss = async (title, loss, yes) =>
  Boolean(await ask({ title, yes, no: "Cancel" }, [prose(loss)], () => true));

/**
 * Lets the person stand in for the handler of a tool that has no body in Rust.
 * @type {(tool: Tool, input: unknown, asker: Asker) => Promise<unknown>}
 */
export async function playHandler({ definition: { name }, output, secretKeys }, input, asker) {
  const result = editor("Result", output ?? {}, `answer ${name}`, secretKeys);
  const why = prose(
    "Your page implements this tool. Rust has checked these arguments; answer as the handler would.",
    "quiet",
  );
  const question = { title: `Answer for ${name}`, yes: "Return", no: "Fail", ...asker };
  const answer = await ask(question, [why, jsonView(input), result.element], result.submit);
  if (!answer) throw new Error("The handler failed.");
  return answer.value;
}

/**
 * @param {StateInfo} info
 * @param {unknown} present
 * @param {(state: unknown) => Promise<void>} start If it rejects, the dialog shows why and stays open.
 */
export async function askState({ type, schema, secretKeys }, present, start) {
  const isUnfinished = typedFor(`state ${type}`) !== undefined;
  const state = editor("State", schema ?? {}, `state ${type}`, secretKeys);
  if (!isUnfinished && present !== undefined) state.show(present);
  const notice = h("div", { className: "notice" });
  if (isUnfinished && present !== undefined) {
    fill(
      notice,
      prose("This is the edit that you left unfinished."),
      button("Show the present state", () => state.load(present)),
    );
  }
  const refusal = h("p", { className: "problem prose", role: "alert" });

  await ask(
    { title: "Start from this state", yes: "Start", no: "Cancel" },
    [notice, state.element, refusal],
    async () => {
      const read = state.submit();
      if (!read) return undefined;
      try {
        await start(read.value);
        state.forget();
        return true;
      } catch (error) {
        refusal.textContent = messageOf(error);
        state.mark(faultsIn(messageOf(error)));
        refusal.scrollIntoView({ block: "center" });
        return undefined;
      }
    },
  );
}
