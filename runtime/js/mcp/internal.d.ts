// What the server's files pass to each other. This file is not part of a package.

import type { ServerContext } from "@modelcontextprotocol/server";
import type { Runnable } from "../call.js";
import type { LocalTool } from "../internal.js";
import type { Handle } from "../types.js";

/** What `servers.js` exports, by a toolset's `definitions`. */
export type Servers = Map<object, Described>;

/** What only a server needs to know of a toolset. */
export interface Described {
  name: string;
  version: string;
  instructions: string;
  maxInputBytes: number;
  maxResultBytes: number;
  /** In the order of the tools. */
  results: Result[];
  views: [tool: string, contents: { uri: string; mimeType: string; text: string }][];
}

/** `ResultForm` and `Medium` in core/src have the meanings. */
export interface Result {
  form: "Data" | "Summary" | "Text";
  media: { tag: string; bulk: string[]; since: string }[];
  /** It says which call it answers, for the tool's view. */
  isStamped: boolean;
}

export type ServedTool = Runnable & LocalTool & Result;

export interface Served extends Described {
  handle: Handle<any>;
  tools: ServedTool[];
  running: Set<Running>;
}

export interface Running {
  tool: ServedTool;
  stop(): void;
  ended: Promise<unknown>;
}

export type Request = ServerContext["mcpReq"];

/** A transport's side of a call. */
export interface Link {
  /** The client has started this server, so it may read any error. */
  isOwner: boolean;
  /** The person's answer counts only for the same. */
  caller: string;
  /** What the handshake said, if the SDK's server did not hear it. */
  handshake?: Client;
  /** Asks in the middle of a call. Gives the client's result. */
  ask(question: any, request: Request): Promise<any>;
}

export interface Client {
  revision: string;
  /** It can show the person a form. */
  canAsk: boolean;
}
