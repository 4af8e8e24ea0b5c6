/** @import { Choices, Server, Tool, Toolset } from "../types.js" */
/** @import { Services } from "./runner.js" */
import { messageOf } from "../dom.js";
import { recall, remember } from "../memory.js";
import { Runner } from "./runner.js";

/** As in src/commands/dev/server.rs and relay.rs. */
const [RELAY, TYPED_HEADER] = ["/__webmcp/server", "Inspector-"];

/** Calls one toolset on the user's server, through `remote()` and the dev server's relay. */
export class RemoteRunner extends Runner {
  /** @type {Map<Tool, Choices> | undefined} The tools that the server lets this caller use. */
  listed;
  /** Why there is no such list. */
  refusal = "";
  #lastAsked = 0;

  /**
   * @param {Services} services
   * @param {Server} server
   * @param {Toolset} toolset
   */
  constructor(services, server, toolset) {
    super(services, "remote");
    this.server = server;
    this.toolset = toolset;
    const handle = this.bindings.open(toolset, "remote", () => this.#url(), {
      headers: () => parseHeaders(this.headers),
    });
    this.handles.set(toolset, handle);
    this.addEventListener("called", () => this.connect());
  }

  /** @returns {string} */
  get path() {
    return recall(this.#pathKey) ?? this.server.path;
  }

  set path(path) {
    remember(this.#pathKey, path);
  }

  /** Lines of `Name: value`, for all toolsets. They hold tokens, so they go to no other server and end with the tab. */
  get headers() {
    return sessionStorage.getItem(`webmcp headers ${this.server.origin}`) ?? "";
  }

  set headers(text) {
    sessionStorage.setItem(`webmcp headers ${this.server.origin}`, text);
  }

  /** Asks the server which tools it has for this caller. */
  async connect() {
    const [{ tools }, handle, turn] = [this.toolset, this.handles.get(this.toolset), ++this.#lastAsked];
    if (!handle) return;
    let [listed, refusal] = [/** @type {typeof this.listed} */ (undefined), ""];
    try {
      const choices = await this.bindings.choices(handle, tools);
      listed = new Map(tools.flatMap((tool, at) => (choices[at] ? [[tool, choices[at]]] : [])));
    } catch (/** @type {any} */ error) {
      refusal = [messageOf(error), error.kind === "unknown" ? "" : adviceFor(error.status)].join(" ").trim();
    }
    if (turn !== this.#lastAsked) return;
    // Choices are followed by the registration itself.
    const isOtherSet = tools.some((tool) => Boolean(listed?.has(tool)) !== Boolean(this.listed?.has(tool)));
    [this.listed, this.refusal] = [listed, refusal];
    if (isOtherSet) this.register();
    this.report();
  }

  /** @type {(toolset: Toolset, tool: Tool) => Promise<Choices>} */
  async choicesOf(_toolset, tool) {
    return this.listed?.get(tool) ?? {};
  }

  get #pathKey() {
    return `path ${this.server.origin}${this.server.path} ${this.toolset.name}`;
  }

  #url() {
    const url = new URL(this.path, this.server.origin);
    if (url.origin === new URL(this.server.origin).origin) return RELAY + url.pathname + url.search;
    throw new Error(
      `The inspector reaches only ${this.server.origin}. For another server, start \`dev\` with another \`--server\`.`,
    );
  }
}

/** @param {string} text */
function parseHeaders(text) {
  const headers = new Headers();
  for (const [index, line] of text.split("\n").entries()) {
    const [, name, value = ""] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:([\t -~]*)$/.exec(line) ?? [];
    if (name) headers.append(TYPED_HEADER + name, value);
    else if (line.trim()) throw new Error(`Write line ${index + 1} of the headers as \`Name: value\`, in ASCII.`);
  }
  return headers;
}

/** @param {number | undefined} status */
function adviceFor(status) {
  if (status === 401) return "Give the header that your server expects, such as `Authorization: Bearer TOKEN`.";
  if (status === 503) return "Is your server running?";
  return [200, 400, 404, 405, 406].includes(status ?? 0) ? "The path must be where your server mounts `page()`." : "";
}
