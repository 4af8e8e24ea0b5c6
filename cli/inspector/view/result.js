// How a call is going, or how it ended.

/** @import { Call, Failure, Fault, Outcome, ResultFile } from "../types.js" */
/** @import { Child } from "../dom.js" */
import { button, folded, h, jsonView, prose, saveButton, sizeOf, textView } from "../dom.js";
import { faultIn } from "../form/editor.js";
import { toBase64 } from "../json.js";
import { lacking } from "../secrets.js";

const MAX_FILES = 50;
const MAX_HEX_BYTES = 64;

/** @type {Record<Failure["kind"], string>} */
const ERROR_WORDS = {
  invalid: "Refused",
  failed: "Failed",
  internal: "Internal error",
  unsendable: "Unsendable",
  cancelled: "Cancelled",
  timeout: "Timed out",
  declined: "Declined",
  panicked: "Panicked",
  interrupted: "Interrupted",
  lost: "State lost",
  unavailable: "Unavailable",
  unknown: "Outcome unknown",
};

const PLACE_WORDS = { wasm: "in the page", worker: "in a worker", remote: "on the server" };

/** @param {Call} call */
export function statusOf({ outcome, isCancelling }) {
  if (!outcome) return { tone: "busy", word: isCancelling ? "Cancelling" : "Running", time: "" };
  const { ms, error } = outcome;
  const time = ms === undefined ? "" : ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
  return error ? { tone: "bad", word: ERROR_WORDS[error.kind], time } : { tone: "good", word: "Success", time };
}

/**
 * @param {Call} call
 * @param {{ onField?: ((fault: Fault) => void) | undefined, onReuse?: (() => void) | undefined, showsInput: boolean }} options
 * @returns {Child[]}
 */
export function callView(call, { onField, onReuse, showsInput }) {
  const { tone, word, time } = statusOf(call);
  const { outcome } = call;
  const json = outcome?.result === undefined ? undefined : JSON.stringify(outcome.result);
  const facts = [
    time,
    json && sizeOf(new Blob([json]).size),
    `${PLACE_WORDS[call.place]} at ${new Date(call.time).toLocaleTimeString()}`,
  ];
  const bar = h(
    "div",
    { className: "bar" },
    h("h3", {}, call.byAgent ? "An agent's call" : "Your call"),
    h("span", { className: `light ${tone}`, role: "status" }, word),
    h("span", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
  );
  const input = h(
    "div",
    { className: "stack" },
    jsonView(call.input ?? {}),
    onReuse && button("Use these arguments", onReuse, "link"),
  );
  const withheld = new Set([...(call.withheld ?? []), ...(outcome?.withheld ?? [])]);
  return [
    bar,
    withheld.size > 0 && h("div", { className: "notice" }, prose(lacking([...withheld]))),
    ...(outcome ? outcomeView(outcome, onField) : progressView(call)),
    json &&
      h(
        "div",
        { className: "links" },
        copyButton(outcome?.result),
        saveButton("Save as JSON", "result.json", () => json),
      ),
    folded("Its arguments", input, showsInput),
  ];
}

/** @param {unknown} result */
function copyButton(result) {
  const text = () => (typeof result === "string" ? result : JSON.stringify(result, null, 2));
  const copy = button(
    "Copy",
    () => navigator.clipboard.writeText(text()).then(() => (copy.textContent = "Copied")),
    "link",
  );
  return copy;
}

/** @type {(call: Call) => Child[]} */
function progressView(call) {
  const { progress, total, message } = call.progress ?? {};
  const meter = h("progress", total ? { max: total, value: progress ?? 0 } : {});
  const count = progress === undefined ? "" : total ? `${progress} of ${total}` : `${progress}`;
  return [meter, h("p", { className: "quiet" }, [count, message].filter(Boolean).join(": "))];
}

/** @type {(outcome: Outcome, onField?: (fault: Fault) => void) => Child[]} */
function outcomeView({ result, error, text, files = [] }, onField) {
  const readable = [
    error && errorView(error, onField),
    text !== undefined && textView(text),
    ...files.slice(0, MAX_FILES).map(fileView),
    files.length > MAX_FILES && h("p", { className: "quiet" }, `… and ${files.length - MAX_FILES} more files`),
  ].filter(Boolean);
  if (result === undefined) return readable;
  const json = jsonView(result);
  json.classList.add("answer");
  if (!readable.length) return [json];
  // Unfolded if there is more in it than is shown above, and base64 does not drown that.
  const isWorthShowing = !error && typeof result !== "string" && files.every((file) => (file.bytes?.length ?? 0) < 200);
  return [...readable, folded("What an agent gets", json, isWorthShowing)];
}

/** @type {(error: Failure, onField?: (fault: Fault) => void) => HTMLElement} */
function errorView({ kind, message, data, status, retryAfter, panic }, onField) {
  const lines = message.split("\n").flatMap((line) => {
    const fault = kind === "invalid" && onField && faultIn(line);
    if (!fault) return [line, "\n"];
    return ["- ", button(fault.path, () => onField(fault), "link"), `: ${fault.text}\n`];
  });
  const facts = [
    `kind: ${kind}`,
    status && status !== 200 && `HTTP ${status}`,
    retryAfter !== undefined && `retry after ${retryAfter} s`,
  ];
  return h(
    "div",
    { className: "error stack" },
    h("pre", { className: "message" }, ...lines),
    panic?.file && h("p", {}, "at ", h("code", { className: "location" }, `${panic.file}:${panic.line}`)),
    h("p", { className: "quiet facts" }, facts.filter(Boolean).join(" · ")),
    data !== undefined && folded("Its data, which your page gets", jsonView(data), true),
    panic?.stack && folded("Stack", textView(panic.stack)),
  );
}

/** @param {ResultFile} file */
function fileView({ path, name, uri, mimeType, bytes }) {
  // Any other scheme could run a script, or start a program.
  const isWeb = !bytes && /^https?:\/\//i.test(uri ?? "");
  const title = name ?? uri;
  const facts = [name && uri, mimeType, bytes && sizeOf(bytes.length)].filter(Boolean).join(" · ");
  const caption = h(
    "figcaption",
    {},
    path && h("code", {}, path),
    isWeb ? h("a", { href: uri ?? "", target: "_blank", rel: "noreferrer" }, title) : title && h("span", {}, title),
    h("span", { className: "quiet" }, facts),
    bytes &&
      saveButton("Save", title?.split("/").pop() || `result.${mimeType?.match(/\/(\w+)/)?.[1] ?? "bin"}`, () =>
        bytes.slice(),
      ),
  );
  return h(
    "figure",
    { className: "stack" },
    caption,
    bytes && preview(bytes, mimeType ?? imageType(bytes) ?? "", path),
  );
}

/** @type {(bytes: Uint8Array) => string | undefined} */
function imageType(bytes) {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const marks = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };
  const found = Object.entries(marks).find(([, mark]) => mark.test(start));
  return found && `image/${found[0]}`;
}

/** @type {(bytes: Uint8Array, mimeType: string, path: string) => HTMLElement} */
function preview(bytes, mimeType, path) {
  const [type, family] = /^(image|audio)\/[\w.+-]+/.exec(mimeType) ?? [];
  if (!type) return contentsView(bytes);
  // A data URL has no origin, so an SVG that is opened in a tab cannot reach the inspector.
  const src = `data:${type};base64,${toBase64(bytes)}`;
  const medium =
    family === "image" ? h("img", { src, alt: path || "The result" }) : h("audio", { src, controls: true });
  const unplayable = h("p", { className: "quiet" }, `This browser cannot read these bytes as ${type}.`);
  medium.addEventListener("error", () => medium.replaceWith(unplayable, contentsView(bytes)));
  return medium;
}

/** @param {Uint8Array} bytes As text if they are that, or else the first of them in hexadecimal. */
function contentsView(bytes) {
  const text = new TextDecoder().decode(bytes);
  if (!/[^\P{Cc}\t\n\r]|\ufffd/u.test(text)) return textView(text);
  const hex = Array.from(bytes.subarray(0, MAX_HEX_BYTES), (byte) => byte.toString(16).padStart(2, "0"));
  return textView(hex.join(" ") + (bytes.length > MAX_HEX_BYTES ? " …" : ""));
}
