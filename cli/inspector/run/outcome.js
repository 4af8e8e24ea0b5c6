// What there is to show of an agent's result.

/** @import { Failure, Outcome, ResultFile, Tool } from "../types.js" */
import { childrenOf, fromBase64, isRecord } from "../json.js";

/**
 * @param {Tool} tool
 * @param {any} result
 * @param {(output: unknown) => unknown} withBytes
 * @param {(message: string) => Failure} explain
 * @returns {Outcome}
 */
export function outcomeOf(tool, result, withBytes, explain) {
  if (result?.isError === true) return { result, error: explain(textOf(result.content)) };
  try {
    const output = tool.wrapped ? result.result : result;
    // JSON shows one line well enough.
    const isText = typeof output === "string" && (tool.form === "Text" || output.includes("\n"));
    const text = tool.form === "Summary" ? output.summary : isText ? output : undefined;
    return { result, text, files: filesIn(withBytes(output), tool.wrapped ? "result" : "") };
  } catch {
    // A server that is older than the code may give a result of another type.
    return { result };
  }
}

/** @type {(blocks: { text?: string }[]) => string} */
const textOf = (blocks) => blocks.flatMap((block) => block.text ?? []).join("\n");

/** @type {(value: unknown, path: string) => ResultFile[]} */
function filesIn(value, path) {
  if (value instanceof Uint8Array) return [{ path, bytes: value }];
  const block = isRecord(value) && fileOf(value);
  return block ? [{ path, ...block }] : childrenOf(value, path).flatMap(([inner, it]) => filesIn(it, inner));
}

/** @type {(block: Record<string, any>) => Omit<ResultFile, "path"> | undefined} One of MCP's content blocks. */
function fileOf(block) {
  const { uri, name, mimeType, data, blob, text } = block.type === "resource" ? Object(block.resource) : block;
  const words = { uri: string(uri), name: string(name), mimeType: string(mimeType) };
  if (block.type === "resource_link") return words.uri ? words : undefined;
  if (!["image", "audio", "resource"].includes(block.type) || !(words.mimeType ?? words.uri)) return undefined;
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : decoded(data ?? blob);
  return bytes && { ...words, bytes };
}

/** @type {(value: unknown) => string | undefined} */
const string = (value) => (typeof value === "string" ? value : undefined);

/** @type {(data: unknown) => Uint8Array | undefined} A result that the tool built itself still has its base64. */
function decoded(data) {
  if (typeof data !== "string") return data instanceof Uint8Array ? data : undefined;
  try {
    return fromBase64(data);
  } catch {
    return undefined;
  }
}
