// What the runtime's files pass to each other. This file is not part of the bindings.

import type { Convert } from "./bytes.js";
import type { Call, Wait } from "./call.js";
import type { createJournal } from "./journal.js";
import type { Tool, ToolError } from "./register.js";
import type { Wasm } from "./wasm.js";
import type { ModuleSource, PanicEvent, RemoteOptions } from "./types.js";

/** What `load.js` exports. */
export interface Loader {
  /** Where the files are, under Node and unbundled. */
  directory(): string | undefined;
  /** Throws if the wasm has not been built. */
  wasm(): URL;
  worker(): Worker;
  /** Present if the crate uses wasm-bindgen. */
  glue?(): Promise<{ default: Link }>;
  /** A page can instantiate the module only in the background. */
  isLarge?: boolean;
}

/** What identifies a toolset to its instance. */
export interface ToolsetId {
  name: string;
  fingerprint: string;
  maxInputBytes: number;
  stateType?: string;
  /** The state has a JSON form. */
  isReadable?: boolean;
  /** The state is also this `#[wasm_bindgen]` class. */
  className?: string;
}

/** A tool as `webmcp.js` describes it. */
export interface Described extends Omit<Tool, "answer" | "tooLarge"> {
  waits?: boolean;
  needsHandler?: boolean;
  /** Its output is a whole MCP result. Only a toolset that has views says so. */
  isContent?: boolean;
}

export interface LocalTool extends Described {
  toolset: ToolsetId;
  index: number;
  readOnly: boolean | undefined;
}

export type Locate = () => ModuleSource | Promise<ModuleSource>;

// Handles and hosts.

/** One of `onChange`, `subscribe` and `watch`. */
export interface Listener {
  onChange?: Function;
  onState?: Function;
  onError?: Function | undefined;
  requery?: Function;
}

/** What the handles on one state share. */
export interface Store {
  toolset: ToolsetId;
  convert?: Convert | undefined;
  listeners: Set<Listener>;
  host?: Host;
  /** Absent until the host's code has loaded. */
  state?: State;
  /** Only for an object of a class, whose end calls `dispose`. Gives a function that lets go of it. */
  hold?(dispose: () => void): () => void;
}

export interface Member {
  onPanic?: ((event: PanicEvent) => void) | undefined;
}

/** An instance, which need not have loaded, and what shares it. */
export interface Host {
  loader: Loader;
  threaded: boolean;
  module?: Locate | undefined;
  worker?: (() => Worker) | undefined;
  origin: Origin;
  /** The state that the instance starts with. */
  own: Store | undefined;
  /** The instance is closed when the last has left. */
  members: Set<Member>;
  /** Aborts, and is replaced, when the instance panics or is replaced. */
  interruption: AbortController;
  /** How many uses wait for `importing`. */
  waiting: number;
  importing?: Promise<Scheduler> | undefined;
  /** These two are absent until its code has loaded. */
  scheduler?: Scheduler;
  storeOf?(toolset: ToolsetId, object: object): Store;
}

/** What a handle holds. It has one of `local`, `locate` and `chat`. */
export interface Inner extends RemoteOptions {
  tools: Tool[];
  listeners: Set<Listener>;
  /** What must stop when it is disposed of. */
  owned: Set<() => void>;
  isDisposed?: boolean;
  local?: Local;
  /** Gives the address that its server has now. */
  locate?(): URL;
  /** A server lists the choices of all its tools at once. */
  listing?: Promise<any> | undefined;
  chat?: Promise<any>;
}

export interface Local {
  id: ToolsetId;
  store: Store;
  host: Host;
  /** The page's handlers, latest first. */
  attached: { handlers: any }[];
}

export interface State {
  /** By which the instance knows it. */
  id: number;
  /** Of its object, if it is one. */
  address?: number;
  toolset: ToolsetId;
  /** Its listeners wait for `announce`. Otherwise they hear in a microtask. */
  isHeld?: boolean;
  get(): unknown;
  /** Reads it for the last time, since its instance is about to be freed. */
  keep(): void;
  /** It may have changed. `written` is for `onChange`, and `requery` for live queries. */
  note(news: { written?: boolean; requery?: boolean }): void;
  /** Whether announcing it would serialise it. */
  isCostly(): boolean;
  announce(): void;
}

// The scheduler.

export interface Scheduler {
  call(tool: LocalTool, state: State | undefined, json: string, call: Call): string | Wait;
  load(): Promise<unknown>;
  restart(origin: Origin): Promise<unknown>;
  /** Makes `object` a state. Gives a function that undoes it. */
  join(state: State, object: object, freed: () => void): () => void;
  /** The present instance, or else the last. */
  latest(): Instance | undefined;
  isLost(): boolean;
  close(): void;
}

export interface SchedulerOptions {
  connect(origin: Origin, emit: Emit): Promise<Instance>;
  origin: Origin;
  /** The one that each instance starts with. */
  state: State | undefined;
  onPanic(event: PanicEvent): void;
  /** The calls that were waiting have been ended. */
  onInterrupt(reason: ToolError): void;
}

/** A call, as only the scheduler knows it. */
export interface Pending {
  id: number;
  tool: LocalTool;
  state: State | undefined;
  json: string;
  call: Call;
  start?(): void;
  end(outcome: string | ToolError): void;
  /** It ends for this reason when its present step does, unless that answers it. */
  stopped?: ToolError;
}

/** Waits its turn among the calls. */
export interface Restart {
  from?: Origin;
  resolve(exports: unknown): void;
  reject(error: any): void;
}

// Instances.

/** Where a state comes from. With none of these, from `Default`. */
export interface Origin {
  json?: string;
  build?: (exports: any) => number | Promise<number>;
  /** Of a worker that was stopped, with its state's id. */
  recording?: Recording | undefined;
  state?: number | undefined;
}

/** One turn of a call. */
export type Step =
  | {
      op: "call" | "check" | "choices";
      id: number;
      toolset: ToolsetId;
      index: number;
      state: number;
      /** The address of the object that the tool takes by `&mut`. */
      holds: number | undefined;
      json: string;
      progress: boolean;
    }
  | { op: "poll" | "warn" | "cancel"; id: number };

export interface Trap extends PanicEvent {
  /** The worker is gone with it. */
  hasEnded?: boolean;
}

export type Emit = (kind: number, id: number, text: string, trap?: Trap) => void;

export type Emitted = Parameters<Emit>;

/** An instance, on this thread or in a worker. */
export interface Instance {
  /** The id of the state that it started with. */
  state: number;
  exports?: unknown;
  /** Must not be called while `busy()`. What comes of it is emitted, and then `IDLE`. */
  run(step: Step): void;
  busy(): boolean;
  /** With `from`, without that many of the first entries. */
  recording(from?: number): Recording | undefined;
  close(): void;
  isWorker?: boolean;
  /** Its recording has JavaScript values that would end with the worker. */
  holdsValues?: boolean;
  /** Gives nothing while a call is under way. */
  /** Reports the state as lost, unless a call is under way that will. */
  abandon?(reason: Error): void;
  readState?(toolset: ToolsetId, id: number): string | undefined;
  join?(
    toolset: ToolsetId,
    object: object,
    listener: { touched(): void; freed(): void },
  ): { id: number; address: number; leave(): void };
}

export interface Setup {
  module: WebAssembly.Module;
  toolset: ToolsetId | undefined;
  origin: Origin;
  link?: Link | undefined;
  loader?: Loader;
  /** The page's own way to start a worker. */
  startWorker?: (() => Worker) | undefined;
}

/** A worker's part in its instance's recovery. */
export interface Keeper {
  /** The journal has grown. */
  entered(): void;
  /** The image's bytes were handed to the page. */
  imageBytes(): Promise<Uint8Array>;
  /** The call under way has used a value that an earlier worker took with it. */
  missed?: Error | undefined;
}

/** A message from a worker. One with `events` and no `entries` means that it has no recording. */
export interface Report {
  error?: string;
  progress?: Emitted;
  wantsBytes?: boolean;
  events?: Emitted[];
  state?: number;
  image?: Image | undefined;
  entries?: Entry[] | undefined;
}

// Journals.

export interface Image {
  bytes: Uint8Array;
  /** wasm-bindgen's table of JavaScript values. */
  values: unknown[];
  /** Of the input buffer. */
  inputAt: number;
  capacity: number;
}

/** The numbers are `CALLED` and the rest, in wasm.js. */
export type Entry =
  | [0, name: string, args: unknown[], text: string | undefined, result: number]
  | [1, result: unknown]
  | [2, at: number, bytes: Uint8Array]
  | [3, method: string, args: unknown[]]
  | [4, index: number, value: unknown];

export interface Recording {
  image: Image;
  entries: Entry[];
}

// wasm-bindgen.

export type Link = (entrance: Entrance) => Glue;

/** What an instance gives its glue. */
export interface Entrance {
  enter(name: string, args: unknown[]): any;
  /** Runs `work` once no call is under way. */
  later(work: () => void): void;
  journal: ReturnType<typeof createJournal>;
  wasm(): Wasm;
  isInside(): boolean;
  isOpen(): boolean;
  heldObject(): number | undefined;
}

export interface Glue {
  imports: WebAssembly.Imports;
  exports: any;
  /** Runs the crate's start function only if the instance `isNew`. */
  start(module: WebAssembly.Module, isNew: boolean): void;
  /** A call from outside is about to begin. */
  entering(): void;
  /** An import has returned. Gives what Rust is to get. */
  answered(name: string, args: unknown[], result: unknown): unknown;
  commit(): void;
  /** Says whether the instance can go on. */
  rollBack(): boolean;
  addressOf(object: any, className?: string): number;
  /** Gives a function that stops following it. */
  follow(object: any, follower: Follower): () => void;
}

export interface GivenUp {
  object: any;
  address: number;
  release(follower: Follower | undefined): void;
}

export interface Follower {
  used(writes: boolean): void;
  freed(): void;
}

/** How the crate's exports treat the objects that they are given. */
export interface Classes {
  /** How many of its first arguments an export may write to. One that is not listed may write to all. */
  writes: Record<string, number>;
  /** So one that only borrows may write too. */
  hasCells: boolean;
}
