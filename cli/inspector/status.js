/** @import { Status } from "./types.js" */

const INTERVAL_MS = 300;

/**
 * Asks again and again rather than holding a connection, of which a browser allows one server six
 * across all its tabs.
 * @param {(status: Status | undefined) => void} onChange Hears `undefined` while the server is gone.
 */
export function watchStatus(onChange) {
  /** @type {string | undefined} */
  let last;
  async function ask() {
    const text = await fetch(new URL("status.json", import.meta.url))
      .then((response) => response.text())
      .catch(() => "");
    setTimeout(ask, text ? INTERVAL_MS : 5 * INTERVAL_MS);
    if (text !== last) onChange(text ? JSON.parse(text) : undefined);
    last = text;
  }
  void ask();
}
