// For tests that assert which files a command changed.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";

/** Every file below `dir` by relative path, with its contents and the time of its last write. */
export function snapshot(dir) {
  const names = existsSync(dir) ? readdirSync(dir, { recursive: true }) : [];
  const files = names.filter((name) => statSync(join(dir, name)).isFile());
  return new Map(
    files.map((name) => [
      name.replaceAll(sep, "/"),
      { contents: readFileSync(join(dir, name)), written: statSync(join(dir, name)).mtimeMs },
    ]),
  );
}

/** The sorted paths that were added, removed or written since `before`. */
export function changedSince(before, dir) {
  const after = snapshot(dir);
  const differs = (a, b) => !a || !b || a.written !== b.written || !a.contents.equals(b.contents);
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].filter((name) => differs(before.get(name), after.get(name))).sort();
}
