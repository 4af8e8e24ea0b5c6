// Keeps the game in localStorage, so that it outlives a reload and is the same in every tab.

import type { Agent, Game } from "../webmcp/webmcp.js";

const KEY = "chess";

/** Rust checks this as it does a tool's arguments, so the page need not. */
export function savedGame(): Game | undefined {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export const discardSavedGame = () => localStorage.removeItem(KEY);

/** `failed` says whether the last change could not be saved. It is set before React renders that change. */
export function keepSaved(handle: ReturnType<typeof Agent.wasm>) {
  const saving = { failed: false };
  // A game that came from another tab is not written back, since that tab may have moved on.
  let arriving = 0;

  handle.onChange(() => {
    if (arriving > 0) return;
    try {
      localStorage.setItem(KEY, JSON.stringify(handle.state));
      saving.failed = false;
    } catch {
      saving.failed = true;
    }
  });

  addEventListener("storage", async ({ key }) => {
    const state = key === KEY && savedGame();
    if (!state) return;
    arriving++;
    await handle.restart({ state }).catch(console.error);
    arriving--;
  });

  return saving;
}
