// The life of one call, whichever way it reached the server.

import { ProtocolError } from "@modelcontextprotocol/server";
import { calls } from "../dispatch.js";
import { afterStart } from "../register.js";
import { confirm } from "./confirm.js";
import { ARGUMENTS } from "./message.js";
import { failure, forClient, stamp, success } from "./reply.js";

/** @import { Progress } from "../types.js" */
/** @import { Client, Link, Request, Running, Served, ServedTool } from "./internal.js" */

const { send, tooLarge } = calls;

/** How long a write may go on once nobody waits for it. */
export const TIME_TO_FINISH_MS = 60_000;

/** Past this many unsent reports, a new one replaces the newest, so the last always arrives. */
const BACKLOG = 256;

/** @type {(served: Served, tool: ServedTool, source: { client: Client, link: Link, request: Request }) => Promise<any>} */
export function call(served, tool, source) {
  const { client, link, request } = source;
  const controller = new AbortController();
  const [{ signal }, stop] = [controller, () => controller.abort()];
  const { onProgress, reported } = relayProgress(request);
  /** @type {(() => void) | undefined} Present once the tool has started. */
  let warn;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  // Dropping a write's future would leave it half done. A synchronous one is undone if it is stopped.
  function cancel() {
    if (!warn || !tool.waits || tool.readOnly) return stop();
    timer = setTimeout(stop, Math.max(TIME_TO_FINISH_MS, Math.min(tool.timeoutMs ?? 0, 2 ** 31 - 1)));
    warn();
  }

  async function answer() {
    const json = /** @type {string} */ (request._meta?.[ARGUMENTS]);
    let checked = "";
    const stamped = (/** @type {any} */ result) => (tool.isStamped ? stamp(result, tool, checked) : result);
    try {
      if (tool.confirm || tool.isStamped) checked = await send(tool, json, { signal, check: true });
      const question = tool.confirm && (await confirm(tool, checked, source));
      if (question) return question;
      const output = await send(tool, json, { signal, onProgress, confirmed: true, onStart: (it) => (warn = it) });
      const error = tooLarge(tool, output);
      return stamped(error ? failure(error, served.maxResultBytes) : success(tool, output, client.revision));
    } catch (thrown) {
      if (thrown instanceof ProtocolError) throw thrown;
      const error = forClient(thrown, tool, link.isOwner);
      const mayHaveWritten = Boolean(warn ?? tool.needsHandler) && !tool.readOnly;
      return stamped(failure(mayHaveWritten ? admitToChanges(error) : error, served.maxResultBytes));
    } finally {
      request.signal.removeEventListener("abort", cancel);
      clearTimeout(timer);
      await reported();
    }
  }

  request.signal.addEventListener("abort", cancel);
  if (request.signal.aborted) stop();
  const answering = answer();
  /** @type {Running} */
  const running = { tool, stop, ended: answering.catch(() => {}).then(() => served.running.delete(running)) };
  served.running.add(running);
  return answering;
}

/** @param {import("../register.js").ToolError} error */
function admitToChanges(error) {
  const isUnsaid = !error.message.endsWith(afterStart({ ...error, message: "" }).message);
  return isUnsaid && ["cancelled", "internal", "panicked", "timeout"].includes(error.kind) ? afterStart(error) : error;
}

/** @param {Request} request */
function relayProgress({ _meta, notify, signal }) {
  const progressToken = _meta?.progressToken;
  /** @type {Progress[]} */
  const unsent = [];
  let highest = -Infinity;
  let sending = Promise.resolve();

  /** @param {Progress} report */
  function onProgress(report) {
    // The protocol requires progress to increase.
    if (!(report.progress > highest)) return;
    highest = report.progress;
    if (unsent.length === BACKLOG) unsent[BACKLOG - 1] = report;
    else {
      unsent.push(report);
      sending = sending.then(sendNext).catch(() => {});
    }
  }

  async function sendNext() {
    const params = { ...unsent.shift(), progressToken };
    if (!signal.aborted) await notify({ method: "notifications/progress", params });
  }

  return { onProgress: progressToken === undefined ? undefined : onProgress, reported: () => sending };
}
