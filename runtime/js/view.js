// What `webmcp.js` is in a view. The server writes this into the document, after its tools.

import { withBytes } from "./bytes.js";
import { toolset } from "./handle.js";
import { ToolError } from "./register.js";

/** @type {{ tools: (import("./internal.js").Described & { bytes?: Parameters<typeof withBytes> })[], bindings: object }} */
const served = Reflect.get(globalThis, "__webmcpView");
const tools = toolset(served.tools.map((tool) => ({ ...tool, convert: tool.bytes && withBytes(...tool.bytes) })));

// The view may name a toolset that the served one includes.
served.bindings = new Proxy({}, { get: (_, name) => (name === "ToolError" ? ToolError : tools) });
