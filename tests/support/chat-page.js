// The page of a chat host, on the official client and `AppBridge`. chat.mjs bundles it.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport, getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";

const identity = { name: "chat", version: "0.0.0" };
const heard = { sizes: [], contexts: [], links: [] };

async function show({ sandbox, tool: name, html, version, hostContext, hostCapabilities }) {
  const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
  const versionNegotiation = version === "v2" ? { mode: { pin: "2026-07-28" } } : undefined;
  const client = new Client(identity, { capabilities, versionNegotiation });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
  const tool = (await client.listTools()).tools.find((listed) => listed.name === name);
  html ??= (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents[0].text;

  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts allow-same-origin";
  const bridge = new AppBridge(client, identity, hostCapabilities, { hostContext });
  bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html });
  bridge.onsizechange = ({ height }) => (frame.height = heard.sizes[heard.sizes.push(height) - 1]);
  bridge.onupdatemodelcontext = async (context) => (heard.contexts.push(context), {});
  bridge.onopenlink = async ({ url }) => (heard.links.push(url), {});
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = sandbox;
  Object.assign(globalThis, { bridge, client });
  await initialized;
}

async function announce(name, input) {
  await globalThis.bridge.sendToolInput({ arguments: input });
  await globalThis.bridge.sendToolResult(await globalThis.client.callTool({ name, arguments: input }));
}

Object.assign(globalThis, { announce, heard, show });
