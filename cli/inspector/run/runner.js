// Calls tools through the generated bindings, as an agent does, and records each call.

/** @import { AnyHandle, AnySpec, CallOptions, Choices, Failure, PanicEvent } from "../types.js" */
/** @import { Place, ResultEvent, Tool, Toolset } from "../types.js" */
/** @import { Adapt } from "../../../runtime/js/register.js" */
/** @import { Bindings } from "./bindings.js" */
/** @import { History } from "./history.js" */
import { messageOf } from "../dom.js";
import { asJson } from "../json.js";
import { confirmCall } from "../view/dialogs.js";
import { outcomeOf } from "./outcome.js";

/** @typedef {{ bindings: Bindings, history: History }} Services */

/** @typedef {Map<Tool, string>} Prefixes The tools to offer to agents, each with what goes before its name. */

/** @type {(toolset: Toolset, tool: Tool) => string} */
export const pathOf = (toolset, tool) => `${toolset.name}/${tool.definition.name}`;

/** What running in this page and on a server have in common. It announces "change". */
export class Runner extends EventTarget {
  /** @type {Map<Toolset, AnyHandle>} */
  handles = new Map();
  /** What last went wrong outside any one call. */
  problem = "";
  /** @type {PanicEvent | undefined} */
  lastPanic;

  /** @type {Map<string, Failure>} By message, which is all that an agent's result has of one. */
  #failures = new Map();
  /** @type {Map<Toolset, Prefixes>} */
  #offered = new Map();
  #registration = new AbortController();

  /**
   * @param {Services} services
   * @param {Place} place
   */
  constructor({ bindings, history }, place) {
    super();
    this.bindings = bindings;
    this.history = history;
    this.place = place;
  }

  /**
   * @param {Toolset} toolset
   * @param {Tool} tool
   * @param {unknown} input
   */
  async call(toolset, tool, input) {
    const handle = this.handles.get(toolset);
    const hooks = this.#hooks(false);
    if (handle)
      await this.#record(toolset, tool, input, undefined, (options) =>
        handle.execute(tool.key, input, { ...options, ...hooks }),
      );
  }

  /** @type {(toolset: Toolset, tool: Tool) => Promise<Choices>} */
  async choicesOf(toolset, tool) {
    const handle = this.handles.get(toolset);
    return (handle && (await this.bindings.choices(handle, [tool]))[0]) ?? {};
  }

  /** @param {Map<Toolset, Prefixes>} offered Takes the place of what is on offer to agents. */
  offer(offered) {
    this.#offered = offered;
    this.register();
  }

  register() {
    this.#registration.abort();
    const { signal } = (this.#registration = new AbortController());
    for (const [toolset, prefixes] of this.#offered) {
      for (const prefix of new Set(prefixes.values())) {
        const only = toolset.tools.filter((tool) => prefixes.get(tool) === prefix).map((tool) => tool.key);
        const options = { signal, only, prefix, adapt: this.#recorder(toolset, prefix), ...this.#hooks(true) };
        const registration = this.handles.get(toolset)?.register(options);
        registration?.ready.catch((error) =>
          this.report(`Agents cannot see all of ${toolset.name}. ${messageOf(error)}`),
        );
      }
    }
  }

  /** @param {string} [problem] */
  report(problem = this.problem) {
    this.problem = problem;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {boolean} byAgent */
  #hooks(byAgent) {
    return {
      /** @type {(call: { name: string, input: unknown }, options: { signal: AbortSignal }) => Promise<boolean>} */
      confirm: ({ name, input }, { signal }) => confirmCall(name, asJson(input), { signal, byAgent }),
      /** @param {ResultEvent<AnySpec>} event */
      onResult: (event) => {
        if (event.ok) return;
        const { kind, message, data, status, retryAfter } = event.error;
        const panic = this.lastPanic && message.startsWith(this.lastPanic.message) ? this.lastPanic : undefined;
        this.#failures.set(message, { kind, message, data: asJson(data), status, retryAfter, panic });
      },
    };
  }

  /** @type {(toolset: Toolset, prefix: string) => Adapt} Stands between an agent and each tool. */
  #recorder(toolset, prefix) {
    return (registered) => {
      const tool = /** @type {Tool} */ (toolset.tools.find((it) => prefix + it.definition.name === registered.name));
      return {
        ...registered,
        execute: (input, agent = {}) =>
          this.#record(toolset, tool, input, agent, (options) => registered.execute(input, options)),
      };
    };
  }

  /**
   * @param {Toolset} toolset
   * @param {Tool} tool
   * @param {unknown} input
   * @param {CallOptions | undefined} agent
   * @param {(options: CallOptions) => unknown} execute
   */
  async #record(toolset, tool, input, agent, execute) {
    const { history, bindings, place } = this;
    const handle = /** @type {AnyHandle} */ (this.handles.get(toolset));
    const { call, signal: cancelled } = history.start({
      path: pathOf(toolset, tool),
      input,
      byAgent: Boolean(agent),
      place,
      secretKeys: tool.secretKeys,
    });
    const signal = agent?.signal ? AbortSignal.any([cancelled, agent.signal]) : cancelled;

    // A tool that computes blocks the page, which should say "Running" by then.
    if (!agent) await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

    const startedAt = performance.now();
    const result = await execute({
      signal,
      onProgress(progress) {
        history.report(call, progress);
        agent?.onProgress?.(progress);
      },
    });
    const ms = performance.now() - startedAt;

    // No hook hears of an error that the tool built itself, or of a result that is too large.
    const kind = tool.form === "Content" ? "failed" : "unsendable";
    /** @type {(message: string) => Failure} */
    const explain = (message) => this.#failures.get(message) ?? { kind, message };
    history.finish(call, {
      ms,
      ...outcomeOf(tool, result, (output) => bindings.withBytes(handle, tool, output), explain),
    });
    if (!history.isBusy) this.#failures.clear();
    this.dispatchEvent(new Event("called"));
    return result;
  }
}
