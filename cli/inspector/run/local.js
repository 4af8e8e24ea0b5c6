/** @import { AnyLocalHandle, Build, HandlerContext, Kept, PanicEvent, Place, Toolset } from "../types.js" */
/** @import { Services } from "./runner.js" */
import { messageOf } from "../dom.js";
import { asJson, same } from "../json.js";
import { recall, remember } from "../memory.js";
import { playHandler } from "../view/dialogs.js";
import { Runner, pathOf } from "./runner.js";

/**
 * Why a toolset can never run in a browser, if it cannot.
 * @param {Build} build
 * @param {Toolset} toolset
 */
export function obstacle(build, { provided, state }) {
  if (build.native) return "This crate is described natively, so its tools run only on your server.";
  if (provided)
    return `These tools need a \`${provided}\` from their host, so they run only on your server or in a Rust frontend.`;
  if (state && !state.hasDefault && !state.checkpointed) {
    return `The inspector cannot make a \`${state.type}\`. Give it \`Default\`, or \`Serialize\` and \`Deserialize\`.`;
  }
  return undefined;
}

/** Runs the toolsets of one state type in this page or in a worker, on one state. */
export class LocalRunner extends Runner {
  /** The state was made from the JSON of an earlier one, and has not been written since. */
  isRestored = false;
  /** @type {{ state: unknown } | undefined} From before it was last reset or edited. */
  previous;
  /** @type {AnyLocalHandle | undefined} */
  #owner;
  /** @type {Promise<unknown>} */
  #starting = Promise.resolve();

  /**
   * @param {Services} services
   * @param {Place} place
   * @param {Toolset[]} toolsets
   */
  constructor(services, place, toolsets) {
    super(services, place);
    this.toolsets = toolsets;
    this.stateInfo = toolsets[0]?.state;
    // So that a state outlasts a new name for either its type or its toolset.
    this.typeKey = `type of ${toolsets[0]?.name}`;
    const kept = this.stateInfo && recall(`state ${recall(this.typeKey) ?? this.stateInfo.type}`);
    /** @type {Kept} */
    this.kept = { ...kept, secretKeys: this.stateInfo?.secretKeys ?? [] };
  }

  /** Or the error that says why it cannot be read. */
  get state() {
    try {
      return asJson(this.#owner?.state);
    } catch (error) {
      return error;
    }
  }

  /** `undefined` if it has no JSON form. */
  get snapshot() {
    const { state } = this;
    return state instanceof Error ? undefined : state;
  }

  /** Whether a restart would lose changes that cannot be brought back. */
  get wouldLoseState() {
    return Boolean(this.kept.isChanged) && this.snapshot === undefined;
  }

  /** Starts from the state that the page had before its reload, or says why not. */
  async resume() {
    const { isChanged, live } = this.kept;
    if (isChanged) {
      try {
        if (live === undefined) throw new Error("It had no JSON form to keep.");
        return await this.#restore(live);
      } catch (error) {
        this.keep({ isChanged: false, live: undefined, lost: { why: messageOf(error), state: live } });
      }
    }
    if (this.stateInfo?.hasDefault === false) return this.report();
    return this.#start(undefined).catch((error) => this.report(`The tools did not start. ${messageOf(error)}`));
  }

  /** @param {unknown} state From the person. It rejects if Rust refuses it, and the present one stays. */
  async edit(state) {
    await this.#replace(state);
    this.keep({ given: state });
  }

  reset() {
    return this.#replace(this.stateInfo?.hasDefault ? undefined : this.kept.given);
  }

  undo() {
    return this.#restore(this.previous?.state);
  }

  /** @param {Place} place */
  async moveTo(place) {
    await this.#starting;
    if (place === this.place) return;
    if (this.#owner) await this.#restore(this.kept.isChanged ? this.snapshot : undefined, place);
    this.place = place;
  }

  /** @param {Partial<Kept>} change */
  keep(change) {
    this.kept = { ...this.kept, ...change };
    if (this.stateInfo) remember(`state ${this.stateInfo.type}`, this.kept);
    if (recall(this.typeKey) !== this.stateInfo?.type) remember(this.typeKey, this.stateInfo?.type);
    this.report();
  }

  /** @type {(state: unknown, place?: Place) => Promise<void>} */
  async #restore(state, place) {
    await this.#start(state, place);
    this.isRestored = state !== undefined;
    this.report();
  }

  /** @param {unknown} state */
  async #replace(state) {
    const [before, earlier] = [this.snapshot, this.previous];
    await this.#start(state);
    // A second Reset must not make the first one final.
    this.previous = same(before, this.snapshot) ? earlier : before === undefined ? undefined : { state: before };
    this.keep({ withheld: [] });
  }

  /**
   * The present handles go only once their successors have loaded.
   * @param {unknown} state `undefined` for the state's `Default`.
   * @param {Place} [place]
   */
  #start(state, place) {
    const started = this.#starting.then(async () => {
      const next = this.#open(state, place ?? this.place);
      const [owner] = next.values();
      try {
        await owner?.load();
      } catch (error) {
        next.forEach((handle) => handle.dispose());
        throw error;
      }
      this.handles.forEach((handle) => handle.dispose());
      [this.handles, this.#owner, this.problem] = [next, owner, ""];
      const changed = (isChanged = true) => {
        [this.previous, this.isRestored] = [undefined, false];
        this.keep({ isChanged, live: isChanged ? this.snapshot : undefined });
      };
      if (this.stateInfo) owner?.onChange(() => changed());
      this.register();
      changed(state !== undefined);
    });
    this.#starting = started.catch(() => {});
    return started;
  }

  /** @type {(state: unknown, place: Place) => Map<Toolset, AnyLocalHandle>} */
  #open(state, place) {
    /** @param {PanicEvent} panic */
    const onPanic = (panic) => {
      this.lastPanic = panic;
      const where = panic.file ? ` (\`${panic.file}:${panic.line}\`)` : "";
      if (panic.stateLost) this.report(`${panic.message}${where}\nThe state was lost. Reset it to go on.`);
    };
    const handles = new Map();
    for (const toolset of this.toolsets) {
      const handlers = toolset.tools
        .filter((tool) => tool.needsHandler)
        .map((tool) => [
          tool.key,
          (/** @type {unknown} */ input, /** @type {HandlerContext} */ { signal }) =>
            playHandler(tool, asJson(input), { signal, byAgent: this.history.isAgentCalling(pathOf(toolset, tool)) }),
        ]);
      const [share] = handles.values();
      const options = { ...(share ? { share } : { state }), handlers: Object.fromEntries(handlers), onPanic };
      handles.set(toolset, this.bindings.open(toolset, place, options));
    }
    return handles;
  }
}
