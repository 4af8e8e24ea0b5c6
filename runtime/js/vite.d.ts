export interface PluginOptions {
  /** More arguments for `cargo webmcp`, such as `["--package", "tools"]`. It runs in Vite's root. */
  args?: readonly string[] | undefined;
}

/**
 * A Vite plugin that keeps these bindings fresh. `vite` rebuilds them on each Rust edit and shows the
 * compiler's errors in its overlay, and `vite build` makes a release of them first.
 */
export declare function webmcp(options?: PluginOptions): { name: string };
