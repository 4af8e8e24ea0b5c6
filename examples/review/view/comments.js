// What a chat host shows with `get_review_comments`. The server supplies this import.
import { Review } from "../webmcp/webmcp.js";

const list = /** @type {HTMLElement} */ (document.querySelector("ul"));
const problem = /** @type {HTMLElement} */ (document.querySelector("[role=alert]"));
/** @type {string[]} */
const resolvedHere = [];

const review = Review.app();
const opening = await review.opening();
if (opening.ok) show(opening.output.comments);
else problem.textContent = opening.error.message;

/** @param {import("../webmcp/webmcp.js").Comment[]} comments */
function show(comments) {
  list.replaceChildren(...comments.map(row));
  if (!comments.length) list.replaceWith("There are none.");
}

/** @param {import("../webmcp/webmcp.js").Comment} comment */
function row({ id, file, line, text, resolved }) {
  const button = element("button", resolved ? "Resolved" : "Resolve");
  button.disabled = resolved;
  const item = element("li", element("code", `${file}:${line}`), element("p", text), button);
  button.addEventListener("click", async () => {
    // `disabled` would take the keyboard's focus away.
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    const outcome = await review.try.resolveReviewComment({ comment_id: id });
    button.ariaDisabled = outcome.ok ? "true" : null;
    // At the end of a long list it would be out of view.
    item.append(problem);
    problem.textContent = outcome.error?.message ?? "";
    if (!outcome.ok) return;
    Object.assign(button, { textContent: "Resolved", className: "resolved" });
    resolvedHere.push(id);
    await review.updateContext(`The person has resolved ${resolvedHere.join(", ")}.`);
  });
  return item;
}

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
