import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const modules = fileURLToPath(new URL("../../node_modules", import.meta.url));
const compilers = { 5: "typescript5/bin/tsc", 7: "typescript/bin/tsc" };

const strict = {
  strict: true,
  exactOptionalPropertyTypes: true,
  noEmit: true,
  skipDefaultLibCheck: true,
  target: "es2022",
  lib: ["es2022", "dom"],
  module: "nodenext",
  moduleResolution: "nodenext",
  types: [],
  typeRoots: [join(modules, "@types")],
};

/**
 * Type-checks `files` (relative to `cwd`) with TypeScript 5 or 7, strictly unless `options`
 * overrides that. Resolves to the errors, each `{ file, line, code, message }`.
 */
export async function tsc(files, { cwd = process.cwd(), version = 7, options = {} } = {}) {
  const dir = await mkdtemp(join(tmpdir(), "webmcp-tsc-"));
  try {
    const config = { compilerOptions: { ...strict, ...options }, files: files.map((file) => resolve(cwd, file)) };
    await writeFile(join(dir, "tsconfig.json"), JSON.stringify(config));
    const args = [join(modules, compilers[version]), "--project", dir, "--pretty", "false"];
    const { failure, stdout } = await new Promise((done) => {
      execFile(process.execPath, args, { cwd, maxBuffer: 1 << 26 }, (error, text) =>
        done({ failure: error, stdout: text }),
      );
    });
    const errors = [...stdout.matchAll(/^(?:(.+?)\((\d+),\d+\): )?error (TS\d+): (.*(?:\r?\n .*)*)/gm)];
    if (failure && errors.length === 0) throw failure;
    return errors.map(([, file, line, code, message]) => ({ file, line: Number(line), code, message }));
  } finally {
    await rm(dir, { recursive: true });
  }
}
