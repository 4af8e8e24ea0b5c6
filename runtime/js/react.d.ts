import type {
  Handle,
  Handlers,
  ListenOptions,
  LocalHandle,
  ObjectHandle,
  Output,
  QueryInput,
  ReadOnlyKey,
  RegisterOptions,
  Spec,
} from "./types.js";

export interface UseToolsOptions<S extends Spec> extends Omit<RegisterOptions<S>, "signal"> {
  /** While false, the tools are not registered. True by default. */
  enabled?: boolean | undefined;
  /** The tools that this component implements. */
  handlers?: Partial<Handlers<S>> | undefined;
}

export interface UseTools<S extends Spec> {
  /** The toolset's state. Reading it while rendering loads the wasm; until then it is `undefined`. */
  readonly state: S["state"] | undefined;
  /** Whether agents can see the tools now. */
  readonly registered: boolean;
  /** Why some tools could not be registered, or the state could not be loaded or read. */
  readonly error: Error | undefined;
}

/**
 * Registers the tools while the component is mounted, and renders their state.
 *
 * Hooks and handlers may be new on every render: a call uses the latest, and nothing is registered
 * again. An agent gets its result once React has committed what the call changed.
 */
export declare function useTools<S extends Spec>(
  handle: Handle<S> | LocalHandle<S> | ObjectHandle<S>,
  options?: UseToolsOptions<S>,
): UseTools<S>;

/** Renders a toolset's state without registering anything. It is `undefined` until the wasm has loaded. */
export declare function useToolState<S extends Spec>(handle: LocalHandle<S> | ObjectHandle<S>): S["state"] | undefined;

export interface QueryOptions extends ListenOptions {
  /** While a new input's result is on its way, gives the last one and not `undefined`. */
  keepPrevious?: boolean | undefined;
}

/**
 * Renders the result of a read-only tool, which is called again after writes. It is `undefined` until
 * there is one, and while the tool fails. The input is compared as JSON, so it may be written inline.
 */
export declare function useToolQuery<S extends Spec, K extends ReadOnlyKey<S>>(
  handle: Handle<S> | LocalHandle<S> | ObjectHandle<S>,
  key: K,
  ...rest: undefined extends QueryInput<S, K>
    ? [input?: QueryInput<S, K>, options?: QueryOptions]
    : [input: QueryInput<S, K>, options?: QueryOptions]
): Output<S, K> | undefined;
