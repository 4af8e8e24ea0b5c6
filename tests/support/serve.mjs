// A static file server on loopback.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";

export const STRICT_CSP = "script-src 'self' 'wasm-unsafe-eval'";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves `dir`, and resolves to `{ url, requests, close }`. `url` ends in a slash.
 *
 * - `csp`: a Content-Security-Policy for every response.
 * - `files`: text or bytes by path, such as `{ "/index.html": "..." }`, served in place of the disk's.
 * - `mounts`: other directories by prefix, such as `{ "/node_modules/": dir }`.
 * - `intercept(request, response)`: returns true if it has taken the request.
 */
export async function serve(dir, { csp, files = {}, mounts = {}, intercept } = {}) {
  const requests = [];

  function read(path) {
    if (Object.hasOwn(files, path)) return files[path];
    const [prefix, base] = Object.entries(mounts).find(([start]) => path.startsWith(start)) ?? ["/", dir];
    const file = join(base, path.slice(prefix.length));
    if (!file.startsWith(join(base, sep))) throw new Error(`${path} is outside ${base}`);
    return readFile(file);
  }

  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    requests.push(pathname);
    if (csp) response.setHeader("Content-Security-Policy", csp);
    if (await intercept?.(request, response)) return;
    try {
      const path = decodeURIComponent(pathname).replace(/\/$/, "/index.html");
      const body = await read(path);
      const type = TYPES[extname(path)] ?? "application/octet-stream";
      response.writeHead(200, { "Content-Type": type, "Cache-Control": "no-store" }).end(body);
    } catch {
      response.writeHead(pathname === "/favicon.ico" ? 204 : 404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  async function close() {
    server.close().closeAllConnections();
    await once(server, "close");
  }
  return { url: `http://127.0.0.1:${server.address().port}/`, requests, close };
}
