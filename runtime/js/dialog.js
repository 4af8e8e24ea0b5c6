// The dialog that asks about a `confirm` tool when the page has no hook.
// The Rust feature `page` loads this file too, so it imports nothing.

/** The dialog may open under a pointer that was about to click something else. */
const ARMING_MS = 500;

/** Characters that cannot be seen, or that reorder their neighbours. The two joiners belong to many scripts. */
const INVISIBLE = /(?!\p{Join_Control})\p{Cf}/gu;

/**
 * Resolves to whether the person allows the call.
 *
 * @param {import("./types.js").Definition} definition
 * @param {object} input
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export async function showDialog({ name, title, description }, input, signal) {
  if (signal.aborted) return false;
  const heading = `Let the agent use “${title ?? name}”?`;
  const buttonStyle = "font: inherit; padding: 0.4em 1.2em";
  const decline = Object.assign(element("button", buttonStyle, "Decline"), { autofocus: true });
  const allow = Object.assign(element("button", buttonStyle, "Allow"), { disabled: true });
  const details = element(
    "div",
    "overflow: auto",
    element("p", "margin: 0; white-space: pre-line", description),
    element("dl", "margin: 0", ...Object.entries(input).flatMap(argument)),
  );
  const dialog = element(
    "dialog",
    `display: flex; flex-direction: column; gap: 0.8em; box-sizing: border-box; width: 30em; padding: 1.4em;
     border: 1px solid GrayText; border-radius: 10px; box-shadow: 0 8px 32px #0005; color-scheme: light dark;
     font: 16px/1.4 system-ui, sans-serif; overflow-wrap: anywhere`,
    element("h2", "margin: 0; font-size: 1.15em", heading),
    ...(title ? [element("code", "font: 0.85em ui-monospace, monospace", name)] : []),
    details,
    element("div", "display: flex; gap: 0.6em; justify-content: end", decline, allow),
  );
  details.id = "webmcp-question";
  const attributes = {
    role: "alertdialog",
    "aria-label": heading,
    "aria-describedby": details.id,
    lang: "en",
    dir: "ltr",
  };
  for (const [key, value] of Object.entries(attributes)) dialog.setAttribute(key, value);

  // Outside the body, which a framework may own and replace.
  document.documentElement.append(dialog);
  try {
    dialog.showModal();
    setTimeout(() => (allow.disabled = false), ARMING_MS);
    return await new Promise((answer) => {
      allow.addEventListener("click", () => answer(true));
      decline.addEventListener("click", () => answer(false));
      dialog.addEventListener("close", () => answer(false));
      signal.addEventListener("abort", () => answer(false));
    });
  } finally {
    // Closing gives the focus back.
    dialog.close();
    dialog.remove();
  }
}

/** @param {[string, unknown]} entry Each scrolls by itself, so that a long one cannot push the next out of sight. */
function argument([key, value]) {
  /** @param {string} text */
  const reveal = (text) => text.replace(INVISIBLE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
  const valueStyle = `margin: 0.2em 0 0; padding: 0.4em 0.6em; max-height: 9em; overflow: auto; border-radius: 6px;
    background: #8882; font: 0.85em/1.4 ui-monospace, monospace; white-space: pre-wrap`;
  return [
    element("dt", "margin-top: 0.7em; font-weight: 600", reveal(JSON.stringify(key).slice(1, -1))),
    element("dd", valueStyle, reveal(JSON.stringify(value, null, 2))),
  ];
}

/**
 * Styles that are set this way pass any content security policy, and undo the page's own.
 *
 * @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, style: string, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]}
 */
function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.style.cssText = `all: revert; ${style}`;
  made.append(...children);
  return made;
}
