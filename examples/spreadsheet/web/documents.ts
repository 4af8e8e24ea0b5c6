// The open documents: each is an object of the app's class, with its tools, saved as it changes.

import { Book, load } from "../webmcp/webmcp.js";
import { read, write } from "./storage";

const SAVE_AFTER_MS = 500;

export type OpenDocument = Awaited<ReturnType<typeof open>>;

export async function open(name: string) {
  const { Workbook } = await load();
  const workbook = new Workbook(await read(name));
  const book = Book.of(workbook);

  let timer: number | undefined;
  const save = () => write(name, workbook.toBytes());
  book.onChange(() => {
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  });
  document.addEventListener("visibilitychange", () => document.hidden && timer !== undefined && save());

  return { name, workbook, book };
}
