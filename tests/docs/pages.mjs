// Reads the manual's pages and their code.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/cli.mjs";

export const read = (path) => readFileSync(join(root, path), "utf8");

/** Code without its layout. */
export const squeeze = (code) => code.replace(/\s+/g, "").replace(/,([)\]}])/g, "$1");

/** The shortened expansion in docs/architecture.md. */
export const EXPANSION = /^<!-- expansion -->\n```rs\n([^]*?)^```$/m;
