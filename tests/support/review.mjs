// Starts examples/review.
import { mkdtemp } from "node:fs/promises";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { binary } from "./cli.mjs";
import { listen } from "./mcp.mjs";

const review = binary("review");

/** A directory that lasts as long as this process. */
export async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), "review-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Servers started in one directory share a database. */
export function startReview(dir) {
  return listen(review, { env: { ADDRESS: "127.0.0.1:0", DATABASE: join(dir, "review.sqlite") } });
}
