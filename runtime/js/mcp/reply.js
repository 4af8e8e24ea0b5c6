// The answer to `tools/call`, as the native server words it.

import { specTypeSchemas } from "@modelcontextprotocol/server";
import { ToolError, toToolError } from "../register.js";

/** @import { Result, ServedTool } from "./internal.js" */

/** With the largest result, a message still fits the official client's 10 MiB. */
const LARGEST_STAMP = 512 << 10;

/** @type {(tool: ServedTool, json: string, revision: string) => any} `json` is the bare output. */
export function success({ form, wrapped, media }, json, revision) {
  const output = JSON.parse(json);
  if (form === "Text") return { content: [{ type: "text", text: output }], isError: false };
  const structuredContent = wrapped ? { result: output } : output;
  let text = wrapped ? `{"result":${json}}` : json;
  /** @type {unknown[]} */
  const blocks = [];
  const known = media.filter(({ since }) => revision >= since);
  if (known.length) text = JSON.stringify(JSON.parse(text), (_, value) => lift(value, known, blocks));
  if (form === "Summary") text = output.summary;
  // A model should not have to read past JSON's escapes.
  else if (typeof output === "string") text = output;
  return { content: [{ type: "text", text }, ...blocks], structuredContent, isError: false };
}

/** @type {(value: any, media: Result["media"], blocks: unknown[]) => unknown} Leaves a pointer in place of a medium's contents. */
function lift(value, media, blocks) {
  const medium = media.find(({ tag }) => value?.type === tag);
  // Free-form JSON beside an image may look like one, and a client rejects a whole result over it.
  const block = medium && specTypeSchemas.ContentBlock["~standard"].validate(value);
  if (!block || block.issues) return value;
  blocks.push(structuredClone(block.value));
  for (const pointer of medium.bulk) {
    const [key = "", ...parents] = pointer.split("/").slice(1).toReversed();
    const owner = parents.reduceRight((object, parent) => object[parent], value);
    if (key in owner) owner[key] = `(attached as ${medium.tag} ${blocks.length})`;
  }
  return value;
}

/** @type {(error: ToolError, limit: number) => any} Its data is not structured content, which clients hold to the output schema. */
export function failure({ message, kind, data }, limit) {
  const fits = data !== undefined && new Blob([JSON.stringify(data)]).size <= limit;
  // An escape may be six times as long as its character.
  const text = shorten(message, Math.max(Math.floor(limit / 3), 1024));
  const _meta = { "webmcp-tool/error": fits ? { kind, data } : { kind } };
  return { content: [{ type: "text", text }], isError: true, _meta };
}

/**
 * A host gives a view the arguments as the model wrote them, but only the repaired ones are sure to
 * have the types that TypeScript says.
 *
 * @type {(result: any, tool: ServedTool, checked: string) => any}
 */
export function stamp(result, { definition: { name } }, checked) {
  const fits = checked && new Blob([checked]).size <= LARGEST_STAMP;
  const call = fits ? { name, arguments: JSON.parse(checked) } : { name };
  return { ...result, _meta: { ...result._meta, "webmcp-tool/call": call } };
}

/**
 * Logs what the client must not read of a failure, and leaves it out.
 *
 * @param {unknown} thrown
 * @param {ServedTool} tool
 * @param {boolean} isOwner
 */
export function forClient(thrown, tool, isOwner) {
  const error = toToolError(thrown);
  const { message, kind, data } = error;
  const what = `the tool \`${tool.definition.name}\``;
  /** @type {boolean | string | undefined} What Rust says of an error that it made. */
  const shown = /** @type {any} */ (error.cause)?.shown;
  if (shown === undefined && (kind === "panicked" || kind === "lost")) return hidden(`${what} panicked`, message, kind);
  const isOurs = ["cancelled", "timeout", "interrupted", "declined"].includes(kind);
  // A handler's own `ToolError` is for agents, as in Rust.
  if (isOwner || (shown ?? (isOurs || (tool.needsHandler && thrown === error && !error.cause))) === true) return error;
  if (typeof shown !== "string") return hidden(`${what} failed`, message, "internal");
  log(`${what} failed`, message);
  return new ToolError(shown, kind, { data });
}

/** @type {(what: string, cause: string, kind: ToolError["kind"]) => ToolError} */
const hidden = (what, cause, kind) =>
  new ToolError(
    `The tool failed with an internal error. The server's log has it under the reference ${log(what, cause)}.`,
    kind,
  );

/** @type {(what: string, cause: string) => string} Gives the reference by which to find it. */
export function log(what, cause) {
  const reference = crypto.randomUUID().slice(-12);
  // As one quoted line, since it may hold what a client sent.
  console.error(`ERROR webmcp_tool: ${what} reference=${reference} cause=${JSON.stringify(cause)}`);
  return reference;
}

/** @type {(text: string, bytes: number) => string} Keeps the whole characters in that much UTF-8. */
export function shorten(text, bytes) {
  if (text.length * 3 <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return read < text.length ? `${text.slice(0, read)}…` : text;
}
