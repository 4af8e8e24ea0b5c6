import type { Definition, Handle, LocalHandle, PanicEvent, Progress, ToolErrorKind } from "../../runtime/js/types.js";

export type { CallOptions, HandlerContext, PanicEvent, Progress, ResultEvent } from "../../runtime/js/types.js";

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

export type AnyHandle = Handle<AnySpec>;
export type AnyLocalHandle = LocalHandle<AnySpec>;

/** status.json, from src/commands/dev/site.rs. */
export interface Status {
  building: boolean;
  error: string | null;
  buildVersion: string;
  pageVersion: string;
  server: Server | null;
  hasPage: boolean;
}

/** What `--server` names. */
export interface Server {
  origin: string;
  path: string;
}

/** build.json, from src/commands/dev/site.rs. */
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
  state: StateInfo | null;
  tools: Tool[];
}

export interface StateInfo {
  type: string;
  hasDefault: boolean;
  checkpointed: boolean;
  schema: Schema | null;
  secretKeys: string[];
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
  form: "Data" | "Summary" | "Text" | "Content";
  input: Schema;
  /** Only of a tool that needs a handler. */
  output: Schema | null;
  secretKeys: string[];
}

/** Where tools run. Each is the name of the method that gives such a handle. */
export type Place = "wasm" | "worker" | "remote";

/** The values that a tool's arguments may have now, by argument. */
export type Choices = Record<string, string[]>;

/** A record that secrets.js filters before it is stored. */
export interface MayHoldSecrets {
  /** How the keys end whose values are secrets. */
  secretKeys: string[];
  /** In words, the secrets that it has lacked since a reload. */
  withheld?: string[] | undefined;
}

/** What an editor holds. */
export interface Content extends MayHoldSecrets {
  draft: Draft;
  /** Present while it is edited as JSON. */
  json?: string | undefined;
  /** What the form last made of the draft, which shows what a new schema drops. */
  value?: unknown;
  dropped?: string[];
}

/** What is kept of a state through a reload. */
export interface Kept extends MayHoldSecrets {
  /** It is no longer the default. */
  isChanged?: boolean;
  /** Absent if it has no JSON form. */
  live?: unknown;
  /** What the person last gave. Without a `Default`, Reset goes back to it. */
  given?: unknown;
  /** Until the person has seen it. */
  lost?: { why: string; state?: unknown } | undefined;
}

/** One line of the history. */
export interface Call extends MayHoldSecrets {
  /** Later calls have higher ones. */
  id: number;
  /** `Toolset/tool_name`, as in the address bar. */
  path: string;
  byAgent: boolean;
  place: Place;
  time: number;
  input: unknown;
  progress?: Progress;
  isCancelling?: boolean;
  /** Absent while the call runs. */
  outcome?: Outcome;
}

export interface Outcome {
  ms?: number;
  /** What an agent gets. Absent if the page did not see the call end. */
  result?: any;
  error?: Failure;
  /** The part of the result that is meant to be read as it is. */
  text?: string | undefined;
  files?: ResultFile[];
  withheld?: string[];
}

export interface Failure {
  kind: ToolErrorKind;
  message: string;
  data?: unknown;
  status?: number | undefined;
  retryAfter?: number | undefined;
  panic?: PanicEvent | undefined;
}

/** Bytes, a medium or a link in a result. */
export interface ResultFile {
  path: string;
  name?: string | undefined;
  uri?: string | undefined;
  mimeType?: string | undefined;
  bytes?: Uint8Array | undefined;
}

/** A schema, as far as a form needs to know it. */
export type Shape = { schema: Schema; nullable: boolean } & (
  | { kind: "text" | "number" | "bytes" | "json" }
  | { kind: "choice"; options: { value: unknown; docs?: string | undefined }[] }
  | { kind: "list"; item: () => Shape }
  | { kind: "tuple"; items: () => Shape[] }
  | { kind: "object"; members: () => Member[]; entry?: (() => { key: Shape; value: Shape }) | undefined }
  | { kind: "union"; variants: Variant[] }
);

export interface Member {
  name: string;
  shape: Shape;
  optional: boolean;
}

export interface Variant {
  name: string;
  shape: Shape;
  /** The keys that its name already says. */
  tags: string[];
}

export type Presence = "given" | "null" | "absent";

/**
 * All that was typed for one value, whether or not it makes a value yet. It does not depend on a
 * schema, so it outlasts a change of the type.
 */
export interface Draft {
  presence?: Presence | undefined;
  text?: string;
  /** For bytes: the text is to be encoded, and is not base64 already. */
  isPlainText?: boolean;
  file?: { name: string; base64: string } | undefined;
  items?: Draft[];
  members?: Map<string, Draft>;
  entries?: { key: Draft; value: Draft }[];
  variant?: string;
  /** Also of the variants that are not chosen now. */
  variants?: Map<string, Draft>;
}

/** Something wrong with a value, at a path such as `items[0].qty`. */
export interface Fault {
  path: string;
  text: string;
  /** It is the last key of the path that is wrong, and not its value. */
  isOfKey?: boolean;
}
