/** @import { Build, Place, Server, Tool, Toolset } from "../types.js" */
/** @import { Prefixes, Runner, Services } from "./runner.js" */
import { recall, remember } from "../memory.js";
import { LocalRunner, obstacle } from "./local.js";
import { RemoteRunner } from "./remote.js";

/** Decides where each toolset runs, and under which names agents see its tools. */
export class Runners {
  /** @type {Map<Toolset, LocalRunner>} */
  #local = new Map();
  /** @type {Map<Toolset, RemoteRunner>} */
  #remote = new Map();
  /** @type {Map<Tool, string>} */
  prefixes = new Map();

  /**
   * @param {Build} build
   * @param {Server | null} server
   * @param {Services} services
   */
  constructor(build, server, services) {
    this.build = build;
    const runnable = build.toolsets.filter((toolset) => !obstacle(build, toolset));
    /** @type {Place[]} */
    this.places = [
      ...(server ? /** @type {const} */ (["remote"]) : []),
      ...(runnable.length ? /** @type {const} */ (["wasm", "worker"]) : []),
    ];
    // Naming a server is a wish to call it, whatever was chosen without one.
    this.placeKey = `place ${server?.origin ?? ""}`;
    /** @type {Place} */
    this.place = this.places.find((place) => place === recall(this.placeKey)) ?? this.places[0] ?? "wasm";

    for (const toolset of runnable.filter((it) => it.tools.length)) {
      const sharing = runnable.filter(
        (other) => other === toolset || (other.state && other.state.type === toolset.state?.type),
      );
      const known = sharing.map((other) => this.#local.get(other)).find(Boolean);
      this.#local.set(
        toolset,
        known ?? new LocalRunner(services, this.place === "worker" ? "worker" : "wasm", sharing),
      );
    }
    if (server)
      for (const toolset of build.toolsets) this.#remote.set(toolset, new RemoteRunner(services, server, toolset));
  }

  get locals() {
    return [...new Set(this.#local.values())];
  }

  async start() {
    await Promise.all(this.locals.map((runner) => runner.resume()));
    this.connect();
  }

  /** @param {Toolset} toolset A server runs what the page cannot. */
  of(toolset) {
    return (this.place === "remote" ? undefined : this.#local.get(toolset)) ?? this.#remote.get(toolset);
  }

  /** @param {Place} place The page's states wait unchanged while the server is chosen. */
  async moveTo(place) {
    if (place !== "remote") await Promise.all(this.locals.map((runner) => runner.moveTo(place)));
    remember(this.placeKey, (this.place = place));
    this.connect();
  }

  /**
   * Offers each toolset to agents from where it runs, and asks the server about those that run there.
   * A page can offer a name only once, so a second tool of that name goes under its toolset's name.
   */
  connect() {
    /** @type {Map<Runner, Map<Toolset, Prefixes>>} */
    const plans = new Map([...this.locals, ...this.#remote.values()].map((runner) => [runner, new Map()]));
    /** @type {Map<string, string>} For each name, the function and the state behind it. */
    const taken = new Map();
    this.prefixes.clear();
    for (const toolset of this.build.toolsets) {
      const runner = this.of(toolset);
      if (!runner) continue;
      const own = new Map();
      const source = runner instanceof RemoteRunner ? runner.path : toolset.state?.type;
      for (const tool of toolset.tools) {
        const [{ name }, identity] = [tool.definition, `${tool.location} ${source}`];
        if (!taken.has(name)) own.set(tool, "");
        else if (taken.get(name) !== identity) own.set(tool, `${toolset.name}_`);
        if (!taken.has(name)) taken.set(name, identity);
        this.prefixes.set(tool, own.get(tool) ?? "");
      }
      plans.get(runner)?.set(toolset, own);
    }
    // A name must be free before it can go to another runner.
    for (const runner of plans.keys()) runner.offer(new Map());
    for (const [runner, plan] of plans) runner.offer(plan);
    for (const [toolset, runner] of this.#remote) if (this.of(toolset) === runner) void runner.connect();
  }
}
