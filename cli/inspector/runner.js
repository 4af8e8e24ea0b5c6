// Runs toolsets through the generated bindings, exactly as a page would.

/** @import { AnySpec, Build, Call, Handle, HandlerContext, ResultEvent, Tool, Toolset } from "./types.js" */
/** @import { History } from "./history.js" */
import { confirmCall, playHandler } from "./dialogs.js";
import { messageOf } from "./dom.js";
import { recall, remember } from "./memory.js";

/** @typedef {(toolset: Toolset, options: object) => Handle} Open */

/**
 * @param {Toolset} toolset
 * @param {Tool} tool
 */
export const pathOf = (toolset, tool) => `${toolset.name}/${tool.definition.name}`;

/** @type {(_key: string, value: unknown) => unknown} */
const withBase64 = (_key, value) =>
  value instanceof Uint8Array ? btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join("")) : value;

/** @type {(value: unknown) => any} The inspector shows bytes as an agent sees them. */
const asJson = (value) => (value === undefined ? value : JSON.parse(JSON.stringify(value, withBase64)));

/** @type {typeof confirmCall} */
const confirm = ({ name, input }, options) => confirmCall({ name, input: asJson(input) }, options);

/**
 * Why this toolset can never run in a browser, if it cannot.
 * @param {Build} build
 * @param {Toolset} toolset
 */
function obstacle(build, { provided, state }) {
  if (build.native) return "This crate is described natively, so its tools run only on your server.";
  if (provided)
    return `These tools need a \`${provided}\` from their host, so they run only on your server or in a Rust frontend.`;
  if (state && !state.hasDefault && !state.checkpointed) {
    return `The inspector cannot make a \`${state.type}\`. Give it \`Default\`, or \`Serialize\` and \`Deserialize\`.`;
  }
  return undefined;
}

/**
 * A runner for each toolset. Those with one state type get the same one, and so share a state.
 * @param {Build} build
 * @param {Open} open
 * @param {History} history
 */
export function runners(build, open, history) {
  /** @param {Toolset} toolset */
  const group = (toolset) => (obstacle(build, toolset) || !toolset.state ? toolset : toolset.state.type);
  /** @type {Map<unknown, Runner>} */
  const made = new Map();
  return build.toolsets.map((toolset) => {
    const members = build.toolsets.filter((other) => group(other) === group(toolset));
    const runner = made.get(group(toolset)) ?? new Runner(members, obstacle(build, toolset), open, history);
    made.set(group(toolset), runner);
    return { toolset, runner };
  });
}

/** It announces "change" when its state or its `problem` does. */
export class Runner extends EventTarget {
  /** What last went wrong outside any one call. */
  problem = "";
  /** @type {Map<Toolset, Handle>} */
  #handles = new Map();
  #open;
  #history;

  /**
   * @param {Toolset[]} toolsets
   * @param {string | undefined} cannotRun
   * @param {Open} open
   * @param {History} history
   */
  constructor(toolsets, cannotRun, open, history) {
    super();
    this.toolsets = toolsets;
    this.cannotRun = cannotRun;
    this.stateInfo = toolsets[0]?.state;
    this.#open = open;
    this.#history = history;
    this.restart(this.initial);
  }

  /** The state that the person chose to start from. */
  get initial() {
    return this.stateInfo ? recall(`state ${this.stateInfo.type}`) : undefined;
  }

  get isStarted() {
    return this.#handles.size > 0;
  }

  /** Or the error that says why it cannot be read. */
  get state() {
    try {
      return asJson(this.#owner?.state);
    } catch (error) {
      return error;
    }
  }

  get #owner() {
    return this.#handles.values().next().value;
  }

  /** @param {unknown} state `undefined` for the state's `Default`. */
  restart(state) {
    if (this.stateInfo) remember(`state ${this.stateInfo.type}`, state);
    for (const handle of this.#handles.values()) handle.dispose();
    this.#handles.clear();
    const lacksState = state === undefined && this.stateInfo?.hasDefault === false;
    if (!this.cannotRun && !lacksState) this.toolsets.forEach((toolset) => this.#start(toolset, state));
    const changed = () => this.dispatchEvent(new Event("change"));
    this.#owner?.subscribe(changed, { load: false, onError: changed });
    this.#report("");
  }

  /**
   * @param {Toolset} toolset
   * @param {Tool} tool
   * @param {unknown} input
   */
  async call(toolset, tool, input) {
    const handle = this.#handles.get(toolset);
    if (!handle) return;
    const { call, signal } = this.#history.start(pathOf(toolset, tool), input, false);
    const onProgress = this.#history.report.bind(this.#history, call);
    this.#history.finish(call, await handle.execute(tool.key, input, { signal, onProgress, confirm }));
  }

  /**
   * @param {Toolset} toolset
   * @param {unknown} state
   */
  #start(toolset, state) {
    const handlers = toolset.tools
      .filter((tool) => tool.needsHandler)
      .map(({ key, definition, output }) => [
        key,
        (/** @type {unknown} */ input, /** @type {HandlerContext} */ { signal }) =>
          playHandler(definition.name, output, asJson(input), signal),
      ]);
    const handle = this.#open(toolset, {
      ...(this.#owner ? { share: this.#owner } : { state }),
      handlers: Object.fromEntries(handlers),
      onPanic: (/** @type {{ message: string, stateLost: boolean }} */ { message, stateLost }) => {
        if (stateLost) this.#report(`${message}\nThe state was lost. Reset it to go on.`);
      },
    });
    this.#handles.set(toolset, handle);

    /** @param {string} what */
    const complain = (what) => (/** @type {unknown} */ error) => {
      if (this.#handles.get(toolset) === handle) this.#report(`${toolset.name} ${what}: ${messageOf(error)}`);
    };
    // Loading now keeps the download out of the first call's time.
    handle.load().catch(complain("did not start"));
    const registration = handle.register({ confirm, ...this.#agentHooks(toolset) });
    registration.ready.catch(complain("is hidden from agents"));
  }

  /**
   * Puts an agent's calls in the history.
   * @param {Toolset} toolset
   */
  #agentHooks(toolset) {
    /** @type {Map<unknown, Call>} By their arguments, which both hooks get as the same object. */
    const running = new Map();
    /** @param {{ name: string, input: unknown }} event */
    const start = ({ name, input }) => this.#history.start(`${toolset.name}/${name}`, asJson(input), true).call;
    return {
      /** @param {{ name: string, input: unknown }} event */
      onCall: (event) => running.set(event.input, start(event)),
      /** @param {ResultEvent<AnySpec>} event */
      onResult: (event) => {
        const call = running.get(event.input) ?? start(event);
        running.delete(event.input);
        const wrapped = toolset.tools.some((tool) => tool.key === event.key && tool.wrapped);
        if (event.ok) this.#history.finish(call, asJson(wrapped ? { result: event.output } : event.output));
        else this.#history.finish(call, { content: [{ type: "text", text: event.error.message }], isError: true });
      },
    };
  }

  /** @param {string} problem */
  #report(problem) {
    this.problem = problem;
    this.dispatchEvent(new Event("change"));
  }
}
