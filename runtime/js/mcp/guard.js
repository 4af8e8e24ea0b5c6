// Refuses what another site could make a browser send: by a form, by `fetch`, or by pointing its own
// name at this server's address.

import { INVALID_REQUEST, isJsonContentType } from "@modelcontextprotocol/server";
import { errorMessage } from "./message.js";

/** @typedef {{ name: string, port: number | undefined }} Host */
/** @typedef {Host & { scheme: string }} Origin */

const LOOPBACK = /(^|\.)localhost$|^127(\.\d{1,3}){3}$|^\[::1\]$/;

/** @type {Record<string, number>} */
const DEFAULT_PORTS = { http: 80, https: 443 };

/** @type {(status: number, message: string, options?: { code?: number, headers?: HeadersInit }) => Response} */
export const refusal = (status, message, { code = INVALID_REQUEST, headers } = {}) =>
  Response.json(errorMessage(null, code, message), { status, headers });

/** @param {import("./types.js").SiteOptions} options */
export function createGuard(options) {
  const hosts = parseAll(options.hosts, parseHost, `"hosts" takes a list such as ["app.example.com"]`);
  const origins = parseAll(options.origins, parseOrigin, `"origins" takes a list such as ["https://example.com"]`);

  /** @param {Request} request */
  function isInvited({ headers }) {
    const origin = parseOrigin(headers.get("origin") ?? "");
    return origins.some((it) => it.scheme === origin?.scheme && isAt(origin, it));
  }

  /** @type {(request: Request) => Response | undefined} */
  function checkSite(request) {
    const hostText = request.headers.get("host") ?? new URL(request.url).host;
    const host = parseHost(hostText);
    if (!host) return refusal(400, "One valid Host is required.");
    /** @param {Host} it */
    const namesHost = ({ name, port }) =>
      name === host.name && (!port || (host.port ? host.port === port : port === 80 || port === 443));
    if (!LOOPBACK.test(host.name) && !hosts.some(namesHost))
      return refusal(
        403,
        `The host ${hostText} is not allowed. If it is this server's, add "${host.name}" to \`hosts\`.`,
      );

    // Only the browser knows the scheme that this request was sent with.
    const isCrossOrigin = ["cross-site", "same-site"].includes(request.headers.get("sec-fetch-site") ?? "");
    const originText = request.headers.get("origin");
    if (originText === null)
      return isCrossOrigin ? refusal(403, "Requests from other sites are not allowed.") : undefined;
    const origin = parseOrigin(originText);
    // A proxy may have put its upstream's address in the Host header.
    const isOurs = origin && !isCrossOrigin && [host, ...hosts].some((it) => isAt(origin, it));
    if (isOurs || isInvited(request)) return undefined;
    return refusal(
      403,
      `The origin ${originText} is not allowed. If this server is reached there, add its host to \`hosts\`. If it is another site that you trust, add it to \`origins\`.`,
    );
  }

  return {
    /** @type {(request: Request) => Response | undefined} Gives the response, if the request must go no further. */
    check(request) {
      const refused = checkSite(request);
      if (refused) return refused;
      if (request.method === "OPTIONS" && isInvited(request)) {
        const headers = {
          "Access-Control-Allow-Methods": "POST",
          // The app's own headers, and those of `x-mcp-header`, can have any name.
          "Access-Control-Allow-Headers": request.headers.get("access-control-request-headers") ?? "",
          "Access-Control-Max-Age": "600",
        };
        return new Response(null, { status: 204, headers });
      }
      if (request.method !== "POST") return refusal(405, "Only POST is allowed.", { headers: { Allow: "POST" } });
      // No form can send this type, and no `fetch` from another origin without asking first.
      if (isJsonContentType(request.headers.get("content-type"))) return undefined;
      return refusal(415, "The Content-Type must be application/json.");
    },

    /** @type {(request: Request, headers: Headers) => void} Adds the headers that every response has. */
    finish(request, headers) {
      headers.set("Cache-Control", "no-store, no-transform");
      headers.set("X-Content-Type-Options", "nosniff");
      if (!isInvited(request)) return;
      headers.set("Access-Control-Allow-Origin", request.headers.get("origin") ?? "");
      headers.set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate");
      headers.append("Vary", "Origin");
    },
  };
}

/** @type {<T>(texts: readonly string[] | undefined, parse: (text: string) => T | undefined, usage: string) => T[]} */
function parseAll(texts = [], parse, usage) {
  const parsed = Array.isArray(texts) ? texts.map(parse) : [undefined];
  if (parsed.includes(undefined)) throw new TypeError(`${usage}, not ${JSON.stringify(texts)}.`);
  return /** @type {any} */ (parsed);
}

/** @type {(text: string) => Host | undefined} */
function parseHost(text) {
  const [, name, port] = /^(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?$/i.exec(text) ?? [];
  return name ? { name: name.toLowerCase(), port: port ? Number(port) : undefined } : undefined;
}

/** @type {(text: string) => Origin | undefined} */
function parseOrigin(text) {
  const [, scheme = "", authority = ""] = /^([a-z][a-z\d+.-]*):\/\/([^/]+)\/?$/.exec(String(text).toLowerCase()) ?? [];
  const host = parseHost(authority);
  return host && { scheme, name: host.name, port: host.port ?? DEFAULT_PORTS[scheme] };
}

/** @type {(origin: Origin, host: Host) => boolean} */
const isAt = (origin, { name, port }) => origin.name === name && origin.port === (port ?? DEFAULT_PORTS[origin.scheme]);
