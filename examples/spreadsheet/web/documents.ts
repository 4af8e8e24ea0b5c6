// The open documents: each is an object of the app's class, with its tools, saved as it changes.

import { Book, load } from "../webmcp/webmcp.js";
import { read, write } from "./storage";

const SAVE_AFTER_MS = 500;

export type OpenDocument = Awaited<ReturnType<typeof open>>;

// A cell that is being typed in saves as it loses the focus. This comes before each document's own listener.
addEventListener("beforeunload", () => (document.activeElement as HTMLElement | null)?.blur());

export async function open(name: string) {
  const { Workbook } = await load();
  const workbook = new Workbook(await read(name));
  const book = Book.of(workbook);

  let status: "saved" | "unsaved" | "failed" = "saved";
  const listeners = new Set<() => void>();
  function setStatus(next: typeof status) {
    status = next;
    for (const listener of listeners) listener();
  }

  let edits = 0;
  async function save() {
    const included = edits;
    try {
      await write(name, workbook.toBytes());
      if (included === edits) setStatus("saved");
    } catch (error) {
      console.error(error);
      setStatus("failed");
    }
  }

  let timer: number | undefined;
  book.onChange(() => (edits++, setStatus("unsaved")));
  book.onChange(() => {
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  });

  // Neither of these waits for the timer. The second also has the browser ask before it leaves.
  document.addEventListener("visibilitychange", () => document.hidden && status !== "saved" && save());
  addEventListener("beforeunload", (event) => {
    if (status === "saved") return;
    void save();
    event.preventDefault();
  });

  const saving = {
    status: () => status,
    subscribe: (listener: () => void) => (listeners.add(listener), () => void listeners.delete(listener)),
  };
  return { name, workbook, book, saving };
}
