// One request to the app's own backend. It is never repeated and never redirected.

import { ToolError, tell } from "./register.js";

/** @import { Call } from "./register.js" */

/**
 * @param {URL} url
 * @param {import("./types.js").Definition} definition
 * @param {string} json
 * @param {Call} call
 * @param {{ headers?: HeadersInit, crossOrigin?: boolean, signal: AbortSignal }} options
 * @returns {Promise<string>}
 */
export async function post(url, { name, annotations }, json, call, options) {
  const { signal } = options;
  signal.throwIfAborted();
  const home = globalThis.location?.origin ?? url.origin;
  if (url.origin !== home && !options.crossOrigin) {
    throw new ToolError(
      `${url.origin} is not this page's origin. To call it, give remote() "crossOrigin: true".`,
      "unavailable",
    );
  }
  const headers = new Headers(options.headers);
  headers.set("Content-Type", "application/json");
  headers.set("Accept", call.onProgress ? "application/x-ndjson, application/json" : "application/json");
  headers.set("Webmcp-Tool", name);
  for (const [flag, on] of Object.entries({ "Webmcp-Check": call.check, "Webmcp-Confirmed": call.confirmed })) {
    if (on) headers.set(flag, "1");
    else headers.delete(flag);
  }

  const writes = !call.check && !annotations?.readOnlyHint;
  /** @type {(what: string, cause?: unknown) => ToolError} */
  const unanswered = (what, cause) =>
    writes
      ? new ToolError(
          `${what} The outcome is unknown: the tool may have run. Check before calling it again.`,
          "unknown",
          { cause },
        )
      : new ToolError(what, "unavailable", { cause });

  let response, answer;
  try {
    response = await fetch(url.href, {
      method: "POST",
      headers,
      body: json,
      redirect: "manual",
      signal,
    });
    answer = await read(response, call, signal);
  } catch (cause) {
    if (signal.aborted) throw writes ? unanswered(signal.reason.message, signal.reason) : signal.reason;
    if (!response) throw unanswered("The server did not answer.", cause);
  }
  const { status, type } = response;
  const error = typeof answer?.error === "string" ? answer.error : undefined;
  if (type === "opaqueredirect" || (status >= 300 && status < 400)) {
    throw new ToolError(
      "The server redirected the call, so the tool did not run. The person may need to sign in.",
      "unavailable",
    );
  }
  if (status >= 400 && status < 500) {
    throw new ToolError(
      error ?? `The server refused the call with status ${status}, so the tool did not run.`,
      "unavailable",
    );
  }
  if (status !== 200) throw unanswered(`The server answered with status ${status}.`);
  if (error !== undefined)
    throw new ToolError(error, /^The tool did not finish within \d+ ms\.$/.test(error) ? "timeout" : "failed");
  if (answer?.result === undefined) throw unanswered("The server's answer could not be read.");
  return JSON.stringify(answer.result);
}

/**
 * The answer, after any lines of progress.
 *
 * @param {Response} response
 * @param {Call} call
 * @param {AbortSignal} signal
 */
async function read(response, call, signal) {
  if (!response.headers.get("Content-Type")?.startsWith("application/x-ndjson") || !response.body)
    return response.json();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let line = "";
  for (;;) {
    const { done, value = "\n" } = await reader.read();
    for (const [at, piece] of value.split("\n").entries()) {
      if (at && line.trim()) {
        const message = JSON.parse(line);
        if (!message.progress) return message;
        if (!signal.aborted) tell(call.onProgress, message.progress);
      }
      line = at ? piece : line + piece;
    }
    if (done) return undefined;
  }
}
