// One request to the app's own backend. It is never repeated and never redirected.

import { takeConnection } from "./connections.js";
import { ToolError, received, tell } from "./register.js";

/** @import { Call } from "./call.js" */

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
  const flags = { "Webmcp-Check": call.check, "Webmcp-List": call.choices, "Webmcp-Confirmed": call.confirmed };
  for (const [flag, on] of Object.entries(flags)) {
    if (on) headers.set(flag, "1");
    else headers.delete(flag);
  }

  const writes = !call.check && !annotations?.readOnlyHint;
  /** @type {(what: string, details?: import("./types.js").ToolErrorOptions<never>) => ToolError} */
  const unanswered = (what, details) =>
    writes
      ? new ToolError(
          `${what} The outcome is unknown: the tool may have run. Check before calling it again.`,
          "unknown",
          details,
        )
      : new ToolError(what, "unavailable", details);

  const release = await takeConnection(url, name, !annotations?.readOnlyHint, signal);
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
    if (signal.aborted) throw writes ? unanswered(signal.reason.message, { cause: signal.reason }) : signal.reason;
    // A page cannot tell a refused preflight from a lost answer.
    const cors = url.origin === home ? "" : `, or it lacks \`.allow_origin("${home}")\``;
    if (!response) throw unanswered(`The server did not answer${cors}.`, { cause });
  } finally {
    release();
  }
  const { status, type } = response;
  const details = { status, retryAfter: secondsUntil(response.headers.get("Retry-After")) };
  const hasError = typeof answer?.error === "string";
  if (type === "opaqueredirect" || (status >= 300 && status < 400)) {
    const message = "The server redirected the call, so the tool did not run. The person may need to sign in.";
    throw new ToolError(message, "unavailable", details);
  }
  // A gateway's 503 says nothing of the tool, but our own server's does.
  if ((status >= 400 && status < 500) || (status === 503 && answer?.kind === "unavailable")) {
    const message = hasError
      ? answer.error
      : `The server refused the call with status ${status}, so the tool did not run.`;
    throw new ToolError(message, status === 413 ? "invalid" : "unavailable", details);
  }
  if (status !== 200) throw unanswered(`The server answered with status ${status}.`, details);
  if (hasError) throw received(answer, details);
  if (answer?.result === undefined) throw unanswered("The server's answer could not be read.", details);
  return JSON.stringify(answer.result);
}

/** @param {string | null} retryAfter A number of seconds, or a date. */
function secondsUntil(retryAfter) {
  if (!retryAfter) return undefined;
  const seconds = /^\d+$/.test(retryAfter)
    ? Number(retryAfter)
    : Math.ceil((Date.parse(retryAfter) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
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
