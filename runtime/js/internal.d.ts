// What the runtime's files pass to each other. This file is not part of the bindings.

import type { Call, Tool } from "./register.js";
import type { ModuleSource, PanicEvent, ToolErrorKind } from "./types.js";

/** What `load.js` exports. */
export interface Loader {
  /** Where the files are, under Node and unbundled. */
  directory(): string | undefined;
  /** Throws if the wasm has not been built. */
  wasm(): URL;
  worker(): Worker;
  /** Present if the crate uses wasm-bindgen. */
  glue?(): Promise<{ default: Link }>;
}

/** What identifies a toolset to its instance. */
export interface ToolsetId {
  name: string;
  fingerprint: string;
  maxInputBytes: number;
  stateType?: string;
}

/** A tool as `webmcp.js` describes it. */
export interface Described extends Omit<Tool, "run"> {
  waits?: boolean;
  needsHandler?: boolean;
}

export interface LocalTool extends Described {
  toolset: ToolsetId;
  index: number;
}

/** Where a state comes from. With neither field, from `Default`. */
export interface Origin {
  json?: string;
  /** `json` is a checkpoint, not the page's input. */
  restored?: boolean;
  build?: (exports: any) => number | Promise<number>;
}

export interface Pending {
  id: number;
  tool: LocalTool;
  json: string;
  call: Call;
  /** Answers with a result, or with a failure of this kind. */
  end(text: string, kind?: ToolErrorKind): void;
}

/** One entry into an instance. */
export type Step =
  | { op: "call" | "check"; id: number; toolset: ToolsetId; index: number; json: string; progress: boolean }
  | { op: "poll" | "cancel"; id: number };

export type Emit = (kind: number, id: number, text: string) => void;

export type Emitted = Parameters<Emit>;

/** An instance with its state, on this thread or in a worker. */
export interface Instance {
  /** Must not be called while `busy()`. What comes of it is emitted. */
  run(step: Step): void;
  busy(): boolean;
  close(): void;
  /**
   * Calls `halt`, now or soon, if a worker is stuck in this call. `harmless` says that nothing else
   * would be lost. Returns whether the call may yet finish.
   */
  interrupt?(pending: Pending, harmless: boolean, halt: () => void): boolean;
  exports?: unknown;
}

export interface Setup {
  module: WebAssembly.Module;
  toolset: ToolsetId;
  origin: Origin;
  link?: Link | undefined;
}

export type Connect = (setup: Setup, emit: Emit, loader: Loader) => Promise<Instance>;

/** Wraps an export so that its trap is noticed. Once closed, a `quiet` one does nothing rather than throw. */
export type Guard = (exported: Function, quiet?: boolean) => Function;

/** Instantiates a module that needs wasm-bindgen's glue. */
export type Link = (
  module: WebAssembly.Module,
  imports: WebAssembly.Imports,
  guard: Guard,
) => Promise<{ instance: WebAssembly.Instance; start(): void; exports: unknown }>;

export interface Scheduler {
  call(tool: LocalTool, json: string, call: Call): string | Promise<string>;
  load(): Promise<unknown>;
  restart(origin: Origin): Promise<unknown>;
  close(): void;
}

export interface SchedulerOptions {
  connect(origin: Origin, emit: Emit): Promise<Instance>;
  origin: Origin;
  stateful: boolean;
  onCheckpoint(json: string): void;
  onPanic(event: PanicEvent): void;
}

export type Locate = () => ModuleSource | Promise<ModuleSource>;
