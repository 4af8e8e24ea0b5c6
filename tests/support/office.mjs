// What the tests of tests/fixtures/server share.
import { randomUUID } from "node:crypto";
import { binary } from "./cli.mjs";
import { headersFor, until } from "./mcp.mjs";

export const fixture = binary("server-fixture");

export const MAX_INPUT_BYTES = 100_000;
export const DECLINED = "The person declined this call, so the tool did not run.";
export const NOBODY_TO_ASK =
  "This tool needs the person's confirmation, and there is no way to ask them here, so it did not run.";
export const STARTED = " The tool had started, so it may have made changes. Check before calling it again.";
/** Of a tool that may write. */
export const INTERNAL_ERROR = new RegExp(
  `^The tool failed with an internal error\\. .* reference \\w{12}\\.${STARTED}$`,
);

export const unique = () => randomUUID();
export const failure = (text) => ({ content: [{ type: "text", text }], isError: true });

/** A result without the members that only some revisions have. */
export function plain({ content, structuredContent, isError }) {
  return { content, ...(structuredContent && { structuredContent }), ...(isError && { isError }) };
}

/** The bare output of a tool whose output is not an object. */
export async function bare(mcp, name, input) {
  return (await mcp.callTool(name, input)).structuredContent.result;
}

export const untilMarked = (mcp, key) => until(() => bare(mcp, "is_marked", { key }));

export function postMcp(url, message, headers) {
  return fetch(url, { method: "POST", headers: { ...headersFor(message), ...headers }, body: JSON.stringify(message) });
}

export function postPage(url, tool, body, headers) {
  return fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Webmcp-Tool": tool, ...headers },
    body,
  });
}
