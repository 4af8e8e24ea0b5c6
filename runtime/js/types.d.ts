// The types that every toolset shares. `webmcp.d.ts` fills in `Spec` from the Rust signatures.

import type { AppHandle, AppOptions } from "./app-types.js";
import type { WasmBindgenExports } from "./exports.js";

export type * from "./app-types.js";

/** What one `toolset!` declares. */
export interface Spec {
  /** One method per tool, under the Rust function's name in camelCase. */
  tools: object;
  /** The keys of the tools that the page implements, or `never`. */
  handlers: string;
  /** The keys of the read-only tools, or `never`. */
  readOnly: string;
  /** By key, the error of each tool whose error type is `Serialize + JsonSchema`. */
  errors?: object;
  /** The keys of the tools that return `Text`. */
  texts?: string;
  /** The keys of the tools that have a view. */
  views?: string;
  /** The state as the page reads it, or `undefined` if it has no JSON form. */
  state: unknown;
  /** The state as the page may give it, or `never`. */
  initial: unknown;
  /** Whether the toolset can start without being given a state. */
  hasDefault: boolean;
}

export type Key<S extends Spec> = keyof S["tools"] & string;

export type ReadOnlyKey<S extends Spec> = S["readOnly"] & Key<S>;

export type Input<S extends Spec, K extends Key<S>> = S["tools"][K] extends (
  input: infer I,
  ...rest: never[]
) => unknown
  ? Exclude<I, undefined>
  : never;

export type Output<S extends Spec, K extends Key<S>> = S["tools"][K] extends (...all: never[]) => Promise<infer O>
  ? O
  : never;

/** What `error.data` may be. */
export type ErrorData<S extends Spec, K extends Key<S>> = K extends keyof S["errors"] ? S["errors"][K] : never;

/** How a call ended. Test `ok` to narrow it. */
export type Outcome<Output, Data = never> =
  { ok: true; output: Output; error?: undefined } | { ok: false; output?: undefined; error: ToolError<Data> };

/** The tools as methods that never reject. */
export type Attempts<S extends Spec> = {
  readonly [K in Key<S>]: (
    ...call: S["tools"][K] extends (...all: infer P) => unknown ? P : never
  ) => Promise<Outcome<Output<S, K>, ErrorData<S, K>>>;
};

/** A tool as MCP's `tools/list` gives it. `register()` widens `outputSchema` to admit an `AgentFailure`. */
export interface Definition {
  name: string;
  title?: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  annotations?: Annotations;
  icons?: { src: string }[];
  _meta?: { ui?: { resourceUri?: string; visibility?: string[] }; [key: string]: unknown };
}

export type ObjectSchema = {
  type: "object";
  properties?: Record<string, any>;
  required?: string[];
  [keyword: string]: unknown;
};

export interface Annotations {
  readOnlyHint?: boolean;
  untrustedContentHint?: boolean;
  consequentialHint?: boolean;
  debugging?: boolean;
  idempotentHint?: boolean;
  destructiveHint?: boolean;
  openWorldHint?: boolean;
}

export type Definitions<S extends Spec> = { readonly [K in Key<S>]: Definition };

/**
 * Why a call has no result.
 *
 * - `invalid`: the arguments were refused.
 * - `failed`: the tool returned an error.
 * - `internal`: the tool returned an error that only the server's log shows.
 * - `unsendable`: the tool ran, but its result is not what its type says, or is too large for an agent.
 * - `cancelled`, `timeout`: the call was stopped. It changed nothing, unless its message says that it may have.
 * - `declined`: the person said no, or could not be asked.
 * - `panicked`: the tool panicked. In the page its changes are undone, except those before its last `.await`.
 * - `interrupted`: a panic, a stopped worker or a restart ended this call while it was waiting or asking.
 * - `lost`: the state could not be restored. Calls fail until `restart()`.
 * - `unavailable`: the tool did not run, because the wasm did not load or the server refused.
 * - `unknown`: a write was sent to the server, and its answer did not arrive.
 */
export type ToolErrorKind =
  | "invalid"
  | "failed"
  | "internal"
  | "unsendable"
  | "cancelled"
  | "timeout"
  | "declined"
  | "panicked"
  | "interrupted"
  | "lost"
  | "unavailable"
  | "unknown";

export interface ToolErrorOptions<Data> {
  cause?: unknown;
  data?: Data | undefined;
  status?: number | undefined;
  retryAfter?: number | undefined;
}

/** What `tools.x()` rejects with. Its message is the text that an agent would read. */
export declare class ToolError<Data = unknown> extends Error {
  constructor(message: string, kind?: ToolErrorKind, options?: ToolErrorOptions<Data>);
  readonly name: "ToolError";
  readonly kind: ToolErrorKind;
  /** The tool's own error, if it returned one and its type is `Serialize + JsonSchema`. */
  readonly data: Data | undefined;
  /** The HTTP status, if a `remote()` server answered. */
  readonly status: number | undefined;
  /** The seconds to wait, if that answer had a `Retry-After`. */
  readonly retryAfter: number | undefined;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface CallOptions {
  /** Cancels the call. */
  signal?: AbortSignal | undefined;
  /** Hears what the tool reports through `Call::progress`. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** An agent's failure. It is returned, because hosts drop the text of a thrown error. */
export type AgentFailure = { content: [{ type: "text"; text: string }]; isError: true };

/** The output if its type is an object, `{ result: output }` if not, or a failure. */
export type AgentResult = AgentFailure | { isError?: undefined; [field: string]: unknown };

/** An agent's call whose arguments passed the checks. Test `key` to narrow `input`. */
export type CallEvent<S extends Spec, Keys extends Key<S> = Key<S>> = {
  [K in Keys]: { key: K; name: string; input: Input<S, K> };
}[Keys];

/** The end of an agent's call. Test `key` and `ok` to narrow `output`. */
export type ResultEvent<S extends Spec, Keys extends Key<S> = Key<S>> = {
  [K in Keys]:
    | { key: K; name: string; ok: true; input: Input<S, K>; output: Output<S, K> }
    | { key: K; name: string; ok: false; input: unknown; error: ToolError<ErrorData<S, K>> };
}[Keys];

/** The page's part in an agent's call. Each hook is awaited. */
export interface Hooks<S extends Spec, K extends Key<S> = Key<S>> {
  /**
   * Asks the person about a tool marked `confirm`. Only `true` lets it run. Close the dialog when
   * `signal` aborts. A page's questions come one at a time. Without this hook a built-in dialog asks.
   */
  confirm?: ((call: CallEvent<S, K>, options: { signal: AbortSignal }) => boolean | Promise<boolean>) | undefined;
  /** Runs just before the tool. If it throws, the tool does not run and the agent reads the message. */
  onCall?: ((call: CallEvent<S, K>) => unknown) | undefined;
  /** Runs before the agent hears, for failures too. If it throws, the agent still gets the result. */
  onResult?: ((result: ResultEvent<S, K>) => unknown) | undefined;
}

/** The part of a registration that can change. */
export interface ToolSelection<S extends Spec> {
  /** The tools to register. By default, all. */
  only?: readonly Key<S>[] | undefined;
  /** Text that is known only at run time. */
  overrides?: { [K in Key<S>]?: { title?: string; description?: string } } | undefined;
  /** The tools whose running calls end on unregistering, or `true` for all. By default they finish. */
  cancelOnUnregister?: boolean | readonly Key<S>[] | undefined;
}

export interface RegisterOptions<S extends Spec> extends Hooks<S>, ToolSelection<S> {
  /** Unregisters the tools. */
  signal?: AbortSignal | undefined;
  /** Goes before each tool's name, such as `"left_"`, so that two handles of one toolset can be on offer. */
  prefix?: string | undefined;
  /** The origins, besides the page's own, that may see the tools. */
  exposedTo?: readonly string[] | undefined;
}

export interface Registration<S extends Spec = any> {
  /**
   * Resolves once the tools are registered. If the browser refuses some, the others stay on offer, and
   * this rejects with an error whose `refused` lists their keys. A name that is taken withdraws them all.
   */
  readonly ready: Promise<void>;
  /** Whether this page has WebMCP and may use it. If not, nothing was registered. */
  readonly supported: boolean;
  /** Replaces these three options, and touches only the tools that they change. Settles as `ready` does. */
  update(selection: ToolSelection<S>): Promise<void>;
  /** Withdraws the tools at once. Safe to repeat. */
  unregister(): void;
}

/** It may be `undefined` if the tool requires no argument. */
export type QueryInput<S extends Spec, K extends Key<S>> = Input<S, K> | ({} extends Input<S, K> ? undefined : never);

export interface ListenOptions {
  /** Hears why there is no new value. By default the console does. */
  onError?: ((error: ToolError) => void) | undefined;
}

/** A toolset that can be called, wherever it runs. */
export interface Handle<S extends Spec> {
  /** The UI's way in: bare values, no hooks and no confirmation. Rejects with `ToolError`. */
  readonly tools: S["tools"];
  /** The same calls, with an outcome in place of a rejection. */
  readonly try: Attempts<S>;
  readonly definitions: Definitions<S>;
  /** The tools marked `confirm`. */
  readonly confirms: readonly Key<S>[];
  /**
   * Offers the tools to agents, and does nothing where there is no WebMCP. It loads the wasm only to
   * list an argument's choices. `remote()` first asks its server which tools the person may use.
   */
  register(options?: RegisterOptions<S>): Registration<S>;
  /** Makes a call as an agent would, and resolves to what the agent would get. Never rejects. */
  execute<K extends Key<S>>(
    key: K,
    input?: unknown,
    options?: CallOptions & Hooks<S, K>,
  ): Promise<S extends { texts: infer T } ? (K extends T ? string | AgentFailure : AgentResult) : AgentResult>;
  /**
   * Calls `listener` after writes, once for those of one turn. For `remote()` those are this
   * handle's own. It loads nothing and serialises nothing. Returns a function that stops it.
   */
  onChange(listener: () => void): () => void;
  /**
   * Calls a read-only tool now and again after writes, and gives `listener` each result that differs
   * from the last. Parts that did not change keep their identity. Returns a function that stops it.
   */
  watch<K extends ReadOnlyKey<S>>(
    key: K,
    input: QueryInput<S, K>,
    listener: (output: Output<S, K>) => void,
    options?: ListenOptions,
  ): () => void;
  /** Unregisters the tools, cancels the running calls, stops the listeners and refuses later calls. */
  dispose(): void;
}

/** A toolset whose state lives in this page, on the main thread or in a worker. */
export interface LocalHandle<S extends Spec, Loaded = unknown> extends Handle<S> {
  /**
   * The state, serialised when it is read, and `undefined` until loaded. Parts that did not change
   * keep their identity. Reading it throws if JSON cannot hold it exactly.
   */
  readonly state: S["state"] | undefined;
  /**
   * Calls `listener` whenever `state` changes, before the call that changed it returns. Loads the
   * wasm, to have a state to show, unless `load` is false. Returns a function that unsubscribes.
   */
  subscribe(listener: (state: S["state"]) => void, options?: ListenOptions & { load?: boolean }): () => void;
  /** Loads the wasm now rather than on the first call. */
  load(): Promise<Loaded>;
  /** Starts over, from `from` or else as at first. Earlier calls go first, and those still waiting are interrupted. */
  restart(from?: { state: S["initial"] } | Build<Loaded>): Promise<Loaded>;
  /** Puts these handlers in front of the present ones, until the returned function is called. */
  attach(handlers: Partial<Handlers<S>>): () => void;
}

/** `load()` resolves to the crate's own `#[wasm_bindgen]` exports, bound to this handle's instance. */
export type WasmHandle<S extends Spec> = LocalHandle<S, WasmBindgenExports>;

export type WorkerHandle<S extends Spec> = LocalHandle<S, void>;

/** The tools of one object. It holds the object until `dispose()`, and ends if that is freed. */
export type ObjectHandle<S extends Spec> = Omit<WasmHandle<S>, "restart">;

export interface HandlerContext {
  /** Aborts when the call is cancelled or times out. */
  signal: AbortSignal;
  progress(progress: Progress): void;
}

type Returned<O> = [O] extends [null] ? null | void : O;

/** The bodies of the tools that Rust only declares. Rust has checked `input`. Throw to fail. */
export type Handlers<S extends Spec> = {
  [K in S["handlers"] & Key<S>]: (
    input: Input<S, K>,
    context: HandlerContext,
  ) => Returned<Output<S, K>> | Promise<Returned<Output<S, K>>>;
};

export interface PanicEvent {
  /** What the failed call said. */
  message: string;
  /** The name of the tool that was running, unless it was the crate's own export. */
  tool?: string | undefined;
  /** Where Rust panicked. A trap that is no panic has neither. */
  file?: string | undefined;
  line?: number | undefined;
  /** With the wasm's frames, which have names in a debug build. */
  stack?: string | undefined;
  /** The state could not be restored, so calls fail until `restart()`. */
  stateLost: boolean;
}

export type ModuleSource = string | URL | Response | BufferSource | WebAssembly.Module;

export interface LoadOptions {
  /** Hears of each panic, and of a state lost by stopping a worker. By default the console does. */
  onPanic?: ((panic: PanicEvent) => void) | undefined;
  /** Finds the wasm, if it is not beside the bindings. Called on first use. */
  module?: (() => ModuleSource | Promise<ModuleSource>) | undefined;
}

type Build<Loaded> = [Loaded] extends [void]
  ? never
  : {
      /** Builds the state with the crate's own exports, and returns what `Shared::hand_over` gave. */
      build: (exports: Loaded) => number | Promise<number>;
    };

type StateSource<S extends Spec, Loaded> =
  | {
      /** The initial state. `undefined` gives the state's `Default`. */
      state: S["initial"] | (S["hasDefault"] extends false ? never : undefined);
      share?: never;
      build?: never;
    }
  | {
      /** Another handle, of any toolset with this state type, whose state this one acts on. */
      share: { readonly state: S["state"] | undefined; load(): Promise<unknown> };
      state?: never;
      build?: never;
    }
  | (Build<Loaded> & { state?: never; share?: never })
  | (S["hasDefault"] extends false ? never : { state?: undefined; share?: undefined; build?: undefined });

type HandlerSource<S extends Spec> = [S["handlers"]] extends [never]
  ? { handlers?: never }
  : {
      /** The tools that the page implements, or "later" if `attach` or `useTools` will give them. */
      handlers: Handlers<S> | "later";
    };

export type WasmOptions<S extends Spec> = LoadOptions & StateSource<S, WasmBindgenExports> & HandlerSource<S>;

interface WorkerSource {
  /** Starts `webmcp/worker.js` as a module worker, if it is not beside the bindings. Called for each worker. */
  worker?: (() => Worker) | undefined;
}

export type WorkerOptions<S extends Spec> = LoadOptions & WorkerSource & StateSource<S, void> & HandlerSource<S>;

export interface RemoteOptions {
  /** Headers to add, such as a CSRF token. A function is called for each request. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>) | undefined;
  /** Allows a URL outside the page's origin. No cookies are sent there. */
  crossOrigin?: boolean | undefined;
}

/** A toolset that only a server can run. */
export interface RemoteToolset<S extends Spec> {
  readonly definitions: Definitions<S>;
  /** Calls the app's own backend. A function is asked for the URL once, as each call starts. */
  remote(url: string | URL | (() => string | URL), options?: RemoteOptions): Handle<S>;
  /** In a view that an MCP Apps host shows, calls the view's own server through that host. */
  app(options?: AppOptions): AppHandle<S>;
}

type OptionalIfEmpty<Options> = {} extends Options ? [options?: Options] : [options: Options];

export interface Toolset<S extends Spec> extends RemoteToolset<S> {
  /** Runs the tools on this thread, in an instance of their own. Loads on first use. */
  wasm(...options: OptionalIfEmpty<WasmOptions<S>>): WasmHandle<S>;
  /** Runs the tools in a module worker, where cancelling can stop a long computation. */
  worker(...options: OptionalIfEmpty<WorkerOptions<S>>): WorkerHandle<S>;
}

type ObjectOf<Name extends string> = WasmBindgenExports extends Record<Name, { prototype: infer T }> ? T : object;

/** A toolset whose state is also a `#[wasm_bindgen]` class. */
export interface ClassToolset<S extends Spec, Name extends string> extends Toolset<S> {
  /** Runs the tools on an object whose class came from `load()`. */
  of(
    object: ObjectOf<Name>,
    ...options: OptionalIfEmpty<Pick<LoadOptions, "onPanic"> & HandlerSource<S>>
  ): ObjectHandle<S>;
}

/** Only the first call's `module` counts. */
export type Load = (options?: LoadOptions) => Promise<WasmBindgenExports>;

// Without this line a declaration file exports its helper types too.
// oxlint-disable-next-line
export {};
