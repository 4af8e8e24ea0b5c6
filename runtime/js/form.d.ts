import type { Handle, Hooks, Key, ResultEvent, Spec } from "./types.js";

export interface FormOptions<S extends Spec, K extends Key<S>> extends Omit<Hooks<S, K>, "onResult"> {
  /** Hears the outcome of every submit, a person's or an agent's. It is awaited before an agent hears. */
  onResult?: ((result: ResultEvent<S, K> & { agentInvoked: boolean }) => unknown) | undefined;
  /**
   * Whether an agent may submit the form itself. If not, it fills the form in and the person submits.
   * True by default, except for a `consequential` tool, or a `confirm` tool without a `confirm` hook.
   */
  autosubmit?: boolean | undefined;
  /** Goes before the tool's name, so that two forms can have the same tool. */
  prefix?: string | undefined;
  /** Unbinds the form. */
  signal?: AbortSignal | undefined;
}

export interface FormBinding {
  /** Withdraws the tool and gives the form its own attributes back. Safe to repeat. */
  unbind(): void;
}

/**
 * Makes `form` a WebMCP tool, so that a person's submit and an agent's call the same
 * function. Name each control after a parameter. Do not also `register()` that tool.
 */
export declare function bindForm<S extends Spec, K extends Key<S>>(
  form: HTMLFormElement,
  handle: Handle<S>,
  key: K,
  options?: FormOptions<S, K>,
): FormBinding;
