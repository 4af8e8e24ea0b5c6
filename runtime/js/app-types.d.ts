// The types of `app()`, which runs in a view that an MCP Apps host shows.

import type { Handle, Key, ResultEvent, Spec } from "./types.js";

/** What the host says about itself. Any of it may be missing. */
export interface HostContext {
  theme?: "light" | "dark";
  displayMode?: "inline" | "fullscreen" | "pip";
  containerDimensions?: { width?: number; maxWidth?: number; height?: number; maxHeight?: number };
  locale?: string;
  timeZone?: string;
  platform?: "web" | "desktop" | "mobile";
  [more: string]: unknown;
}

export interface AppOptions {
  /** Hears the opening call's arguments while its tool still runs. Nothing has checked them yet. */
  onInput?: ((input: Record<string, unknown>) => void) | undefined;
  /** Hears the whole context at first and after each change. Its theme and styles are applied already. */
  onHostChange?: ((context: HostContext) => void) | undefined;
  /** Runs before the host removes the view. The host waits for it, and the handle is then disposed of. */
  onTeardown?: (() => unknown) | undefined;
}

/** The keys of the tools that have a view. */
export type ViewKey<S extends Spec> = Extract<S["views"], Key<S>>;

/** A toolset on the view's own server, reached through the host. */
export interface AppHandle<S extends Spec> extends Handle<S> {
  /**
   * The call that this view shows, once it has ended. Name the tools that have this view, if others
   * have another: it rejects if it was none of them. Test `ok` to narrow `input` and `output`.
   */
  opening<K extends ViewKey<S> = ViewKey<S>>(...keys: K[]): Promise<ResultEvent<S, K>>;
  /** Tells the model what the person sees or has done. Each call replaces the last, and none starts a turn. */
  updateContext(context: string | Record<string, unknown>): Promise<void>;
  /** Sends the host any other request of MCP Apps, such as `ui/open-link`. */
  request(method: string, params?: Record<string, unknown>): Promise<Record<string, unknown>>;
}
