// The types of a package's MCP servers.

/** What a toolset's `wasm()`, `worker()` or `of()` gave. */
export interface ServedHandle {
  readonly definitions: object;
  load(): Promise<unknown>;
  dispose(): void;
}

/** How the server introduces itself. By default it has the toolset's name and doc comment, and the crate's version. */
export interface ServerOptions {
  name?: string | undefined;
  version?: string | undefined;
  instructions?: string | undefined;
}

/**
 * Serves MCP on standard input and output. When input ends, or at Ctrl-C or SIGTERM, it answers the
 * calls that it has received, disposes of the handle and resolves.
 */
export type ServeStdio = (handle: ServedHandle, options?: ServerOptions) => Promise<void>;

/** Gives the caller's id, or a response that refuses the request. Nothing, or an empty id, means a 401. */
export type Identify<Env> = (request: Request, env: Env) => Identity | Promise<Identity>;

type Identity = string | Response | null | undefined;

/** Makes a new handle. `env` is the handler's second argument. */
export type MakeTools<Env, User> = (source: {
  request: Request;
  env: Env;
  user: User;
}) => ServedHandle | Promise<ServedHandle>;

export interface SiteOptions {
  /** The hosts that the server is reached at, besides loopback, such as "app.example.com". */
  hosts?: readonly string[] | undefined;
  /** The origins of other sites whose pages may call it, without cookies. */
  origins?: readonly string[] | undefined;
}

export type HandlerOptions<Env> = ServerOptions &
  SiteOptions &
  (
    | {
        /** Whose the state is: one request's, each user's, or shared by every caller. */
        state: "request" | "user" | "shared";
        identify: Identify<Env>;
        tools: MakeTools<Env, string>;
      }
    | { state: "request" | "shared"; identify?: undefined; tools: MakeTools<Env, undefined> }
  );

/** `context` is the one that Cloudflare Workers pass. */
export type FetchHandler<Env> = (
  request: Request,
  ...rest: unknown extends Env ? [env?: Env, context?: WorkerContext] : [env: Env, context?: WorkerContext]
) => Promise<Response>;

export interface WorkerContext {
  waitUntil(work: Promise<unknown>): void;
}

/** Makes a Web-standard handler that serves MCP's streamable HTTP. */
export type CreateHandler = <Env = unknown>(options: HandlerOptions<Env>) => FetchHandler<Env>;

// Without this line a declaration file exports its helper types too.
// oxlint-disable-next-line
export {};
