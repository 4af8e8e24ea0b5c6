import type { AgentResult, Definition, LocalHandle, Progress } from "../../runtime/js/types.js";

export type { HandlerContext, ResultEvent } from "../../runtime/js/types.js";

export type Schema = Record<string, any>;

/** The inspector learns of its tools at run time, so their types are open. */
export interface AnySpec {
  tools: Record<string, (input: any) => Promise<any>>;
  handlers: string;
  readOnly: string;
  state: unknown;
  initial: unknown;
  hasDefault: true;
}

export type Handle = LocalHandle<AnySpec>;

/** status.json, from src/dev/site.rs. */
export interface Status {
  building: boolean;
  error: string | null;
  buildVersion: string;
  pageVersion: string;
  hasPage: boolean;
}

/** build.json, from src/dev/site.rs. */
export interface Build {
  version: string;
  package: string;
  native: boolean;
  toolsets: Toolset[];
}

export interface Toolset {
  name: string;
  docs: string;
  provided: string | null;
  state: { type: string; hasDefault: boolean; checkpointed: boolean; schema: Schema | null } | null;
  tools: Tool[];
}

export interface Tool {
  key: string;
  location: string;
  confirm: boolean;
  timeoutMs: number | null;
  needsHandler: boolean;
  definition: Definition;
  /** Whether an agent gets the output as `{ result }`. */
  wrapped: boolean;
  output: Schema;
}

/** One line of the history. */
export interface Call {
  /** `Toolset/tool_name`, as in the address bar. */
  path: string;
  byAgent: boolean;
  input: unknown;
  progress?: Progress;
  /** Absent while the call runs. */
  outcome?: { result: AgentResult; ms: number };
}

/** A control for one JSON value. `read` gives `undefined` for an optional value left empty. */
export interface Field {
  element: HTMLElement;
  read(): unknown;
}
