// Over HTTP/1.1 a browser opens six connections to a server. Calls that wait there for a write must
// not take them all, or that write is never sent.

const CONNECTIONS = 6;

/** @typedef {{ name: string, writes: boolean, go: () => void }} Request */

/** @type {Map<string, { open: Request[], held: Request[] }>} By origin. */
const servers = new Map();

/**
 * Resolves once the call may be sent, to a function to call when it has ended.
 *
 * @param {URL} url
 * @param {string} name The tool.
 * @param {boolean} writes
 * @param {AbortSignal} signal
 * @returns {Promise<() => void>}
 */
export async function takeConnection(url, name, writes, signal) {
  if (!globalThis.location || !isLimited(url)) return () => {};
  const server = servers.get(url.origin) ?? { open: [], held: [] };
  servers.set(url.origin, server);

  /** @param {Request} request A read leaves one connection free, and a tool's second call leaves two. */
  const fits = (request) =>
    server.open.some((other) => other.name === request.name)
      ? server.open.length < CONNECTIONS - 2
      : request.writes || server.open.length < CONNECTIONS - 1;

  function sendHeld() {
    for (const request of server.held.splice(0)) {
      if (!fits(request)) server.held.push(request);
      else {
        server.open.push(request);
        request.go();
      }
    }
  }

  return new Promise((resolve, reject) => {
    const request = { name, writes, go: () => resolve(release) };
    function release() {
      server.open = server.open.filter((other) => other !== request);
      server.held = server.held.filter((other) => other !== request);
      sendHeld();
    }
    signal.addEventListener("abort", () => (release(), reject(signal.reason)));
    server.held.push(request);
    sendHeld();
  });
}

/** @param {URL} url Browsers speak HTTP/2 only over TLS, and hide another origin's protocol. */
const isLimited = (url) =>
  url.protocol === "http:" ||
  [...performance.getEntriesByType("navigation"), ...performance.getEntriesByName(url.href)].some(
    (/** @type {any} */ entry) =>
      entry.name.startsWith(`${url.origin}/`) && entry.nextHopProtocol?.startsWith("http/1"),
  );
