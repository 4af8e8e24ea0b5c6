// Asks the person to confirm a call, through elicitation.

import { INVALID_PARAMS, ProtocolError, inputRequired } from "@modelcontextprotocol/server";
import { calls } from "../dispatch.js";
import { declined } from "../register.js";
import { shorten } from "./reply.js";

/** @import { Client, Link, Request, ServedTool } from "./internal.js" */

/** How long a person has to answer. */
export const PATIENCE_MS = 600_000;

/** More arguments than this would not be read, and may not fit a client's dialog. */
const SHOWN_BYTES = 4000;

/** From this revision on, a server sends no requests of its own. */
const STATELESS_REVISION = "2026-07-28";

/** @type {(capabilities: any) => boolean} One that names no mode has forms. */
export const canAsk = (capabilities) =>
  Boolean(capabilities?.elicitation && (capabilities.elicitation.form || !capabilities.elicitation.url));

/**
 * Returns if the person agrees, and throws if not. Gives a result if the client must ask them and call again.
 *
 * @param {ServedTool} tool
 * @param {string} checked The arguments.
 * @param {{ client: Client, link: Link, request: Request }} source
 */
export async function confirm(tool, checked, { client, link, request }) {
  let action;
  if (client.canAsk && client.revision < STATELESS_REVISION) {
    action = (await link.ask(question(tool, checked), request).catch(() => {}))?.action;
  } else if (client.canAsk) {
    const sealed = (/** @type {number} */ expiry) => seal(expiry, [link.caller, tool.definition.name, checked]);
    const state = request.requestState();
    const expiry = Number.parseInt(String(state));
    if (state !== undefined && state !== (await sealed(expiry))) {
      throw new ProtocolError(
        INVALID_PARAMS,
        "This `requestState` is not for this caller, this tool and these arguments. Call again without it.",
      );
    }
    if (Date.now() <= expiry) action = /** @type {any} */ (request.inputResponses?.confirm)?.action;
    if (!["accept", "decline", "cancel"].includes(action)) {
      const requestState = await sealed(Date.now() + PATIENCE_MS);
      return inputRequired({ inputRequests: { confirm: question(tool, checked) }, requestState });
    }
  }
  if (action === "accept") return undefined;
  if (action === "decline" || action === "cancel") throw declined();
  throw calls.cannotAsk();
}

/** @type {(tool: ServedTool, checked: string) => any} A form without fields: accepting it is the answer. */
function question({ definition }, checked) {
  let message = `Allow "${definition.title ?? definition.name}" to run?`;
  const shown = shorten(checked, SHOWN_BYTES);
  if (checked !== "{}") message += `\n\n${shown}`;
  if (shown !== checked)
    message += ` and ${new Blob([checked.slice(shown.length - 1)]).size} more bytes that are not shown`;
  const requestedSchema = { type: "object", properties: {} };
  return { method: "elicitation/create", params: { mode: "form", message, requestedSchema } };
}

/**
 * A digest that any replica can compute again. It needs no secret: it grants nothing that the client,
 * whose word the answer is, could not grant by accepting.
 *
 * @type {(expiry: number, call: string[]) => Promise<string>}
 */
async function seal(expiry, call) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify([expiry, call])));
  return `${expiry}.${btoa(String.fromCharCode(...new Uint8Array(digest)))}`;
}
