// The controls for single values. Each writes to its draft, and then an "input" event rises from it.

/** @import { Draft, Shape } from "../types.js" */
import { AS_TYPED, button, fill, h, sizeOf } from "../dom.js";
import { toBase64 } from "../json.js";

/** @type {Record<string, string>} */
const EXAMPLES = {
  date: "2026-03-01",
  time: "12:30:00Z",
  "date-time": "2026-03-01T12:30:00Z",
  "partial-time": "12:30:00",
  "partial-date-time": "2026-03-01T12:30:00",
  "zoned-date-time": "2026-03-01T12:30:00+00:00[UTC]",
  duration: "PT1H30M",
  email: "ada@example.com",
  ip: "192.0.2.1",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/",
};

/** @type {Record<string, string>} The browser's picker for each format. */
const PICKERS = {
  date: "date",
  time: "time",
  "partial-time": "time",
  "date-time": "datetime-local",
  "partial-date-time": "datetime-local",
  "zoned-date-time": "datetime-local",
};

/** @param {Element} element Has been changed by a script. */
export const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} value
 * @param {(value: string) => void} onPick
 */
export function dropdown(label, options, value, onPick) {
  const select = h("select", { ariaLabel: label }, ...options.map(([it, text]) => h("option", { value: it }, text)));
  select.value = value;
  select.addEventListener("input", () => onPick(select.value));
  return select;
}

/** @type {(draft: Draft, label: string, placeholder?: string) => HTMLTextAreaElement} It grows with its text. */
function textBox(draft, label, placeholder = "") {
  const box = h("textarea", { ...AS_TYPED, ariaLabel: label, rows: 1, value: draft.text ?? "", placeholder });
  box.addEventListener("input", () => (draft.text = box.value));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) box.form?.requestSubmit();
  });
  return box;
}

/**
 * A string, a number or free-form JSON. A date is text too, since a picker cannot hold every one.
 * @type {(shape: Shape, draft: Draft, label: string) => HTMLElement}
 */
export function textInput({ kind, schema: { format, examples } }, draft, label) {
  const example = examples?.[0] ?? EXAMPLES[format] ?? (kind === "json" ? { any: ["JSON", 1] } : "");
  const box = textBox(draft, label, typeof example === "string" ? example : JSON.stringify(example));
  /** @param {string} text */
  function write(text) {
    box.value = text;
    announce(box);
  }
  const type = PICKERS[format];
  if (format === "uuid")
    return h(
      "div",
      { className: "row" },
      box,
      button("Random", () => write(crypto.randomUUID())),
    );
  if (!type) return box;

  const picker = h("input", { type, step: "1", className: "picker", tabIndex: -1, ariaHidden: "true" });
  picker.addEventListener("input", () => picker.value && write(completed(picker.value, format)));
  const pick = button("Pick", () => picker.showPicker());
  pick.ariaLabel = `Pick ${label}`;
  return h("div", { className: "row" }, box, pick, picker);
}

/**
 * Adds what a picker leaves out: seconds that are zero, and the person's offset and zone.
 * @param {string} picked
 * @param {string} format
 */
function completed(picked, format) {
  const local = picked.replace(/(^|T)\d\d:\d\d$/, "$&:00");
  if (format === "date" || format.startsWith("partial")) return local;
  const minutes = -(format === "time" ? new Date() : new Date(local)).getTimezoneOffset();
  const digits = [Math.abs(minutes) / 60, Math.abs(minutes) % 60].map((it) => String(Math.floor(it)).padStart(2, "0"));
  const zone = format === "zoned-date-time" ? `[${new Intl.DateTimeFormat().resolvedOptions().timeZone}]` : "";
  return `${local}${minutes < 0 ? "-" : "+"}${digits.join(":")}${zone}`;
}

/** @type {(draft: Draft, label: string) => HTMLElement} A file, base64, or text to encode. */
export function bytesInput(draft, label) {
  const element = h("div", { className: "row" });
  const chooser = h("input", { type: "file", hidden: true, ariaLabel: `file for ${label}` });
  /** @param {Draft["file"]} file */
  function setFile(file) {
    draft.file = file;
    draw();
    announce(element);
    element.querySelector("button")?.focus();
  }
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files ?? [];
    if (file) setFile({ name: file.name, base64: toBase64(new Uint8Array(await file.arrayBuffer())) });
    chooser.value = "";
  });

  function draw() {
    if (draft.file) {
      const size = sizeOf(Math.floor((draft.file.base64.replace(/=+$/, "").length * 3) / 4));
      const name = h("code", { className: "chosen" }, `${draft.file.name} (${size})`);
      return fill(
        element,
        name,
        button("Remove the file", () => setFile(undefined)),
      );
    }
    const encoding = dropdown(
      `encoding of ${label}`,
      [
        ["base64", "base64"],
        ["text", "text"],
      ],
      draft.isPlainText ? "text" : "base64",
      (it) => (draft.isPlainText = it === "text"),
    );
    return fill(
      element,
      textBox(draft, label),
      encoding,
      button("Choose a file", () => chooser.click()),
      chooser,
    );
  }
  return draw();
}
