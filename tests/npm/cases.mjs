// What the native server and a package's must answer alike.
import { request } from "../support/mcp.mjs";
import { MAX_INPUT_BYTES } from "../support/office.mjs";

const INTERNAL = /^(?!.*(secret|hunter2|swordfish)).*internal error/;
const hidden = { stdio: /secret/, workerd: INTERNAL };
const shownAlone = { stdio: /secret/, workerd: /^(?!.*secret).*(It is full|could not be saved|cannot be sent)/ };

/** By toolset: a tool, its arguments, what its answer holds, and the one transport to try it on, if not both. */
export const CALLS = {
  Office: [
    ["place_order", { items: [{ sku: "a", qty: "2" }] }, /"structuredContent":\{"units":2/],
    ["place_order", { items: [{ sku: "", qty: 11 }], gif: true }, /items\[0\]\.qty/],
    ["place_order", { items: [{ sku: "gone", qty: 1 }] }, /sold out/],
    ["echo", { text: 'a "b" \\ \u2028 😀 {,:}' }, /😀/],
    ["echo", { text: "x".repeat(MAX_INPUT_BYTES) }, /larger than the limit/],
    ["echo", { text: "x".repeat(2 * MAX_INPUT_BYTES) }, /larger than the limit/, "stdio"],
    ["draw", {}, /attached as image 1/],
    ["draw_gallery", {}, /attached as image 2/],
    ["unpin_note", { text: "a" }, /no way to ask/],
    ["unpin_note", { text: "" }, /Invalid arguments/],
    ["hang_too_long", { key: "a" }, /within 300 ms\."/],
    ["explode", {}, INTERNAL],
    ["explode_later", {}, INTERNAL],
    ["fail_to_save", {}, hidden],
    ["placeOrder", {}, /no tool named/],
    ["constructor", {}, /no tool named/],
  ],
  Tickets: [
    ["as_string", {}, /"structuredContent"/],
    ["as_text", {}, /^(?!.*structuredContent).*# Title/],
    ["summarise", {}, /Found four things.*"resource_link".*"audio".*"resource"/],
    ["large", { is_free: true }, /"18446744073709551615"/],
    ["large", { is_free: false }, /unsendable/],
    ["repeat", { text: "é", times: 1_600_000 }, /past the limit/],
    ["pack", { entry: { kind: "File", body: "AQID" } }, /AwIB/],
    ["measure", {}, /"result":null/],
    ["remove_sheets", { firstSheet: "Budgt" }, /Budget/],
    ["get", { id: 1 }, /First/],
    ["get", { id: 2 }, /"data":\{"code":"Sealed","seal":"AQI="\}/],
    ["refuse", {}, /"kind":"invalid"/],
    ["fail_with_anyhow", { how: "context" }, hidden],
    ["fail_with_anyhow", { how: "inside" }, shownAlone],
    ["fail_with_anyhow", { how: "outside" }, shownAlone],
    ["fail_with_own", { how: "worded" }, shownAlone],
    ...["nested", "quoted", "guarded", "io"].map((how) => ["fail_with_own", { how }, hidden]),
    ["fail_with_io", {}, hidden],
    ["fail_with_box", { is_worded: true }, /It is full/],
    ["fail_with_box", { is_worded: false }, hidden],
    ["fail_with_chained", { is_worded: true }, /It is full/],
    ["fail_with_chained", { is_worded: false }, hidden],
    ["fail_with_newtype", {}, hidden],
    ["fail_to_serialise", {}, shownAlone],
  ],
  Books: [
    ["show", { page: "1" }, /"webmcp-tool\/call":\{"name":"show","arguments":\{"page":1/],
    ["show", { page: 7 }, /"arguments":\{"page":7/],
    ["show", { page: -1 }, /"webmcp-tool\/call":\{"name":"show"\}/],
    ["show", { page: 1, note: "A".repeat(600_000) }, /"webmcp-tool\/call":\{"name":"show"\}/],
    ["count", { to: 3 }, /"result":3/],
    ["inspect", { region: "eu" }, /eu/],
    ["stall", {}, /within 200 ms\. The tool had started/],
    ["spin", {}, /within 200 ms\. The tool had started/, "stdio"],
    ["enter", { text: "a" }, /"result":null/],
  ],
};

/** Arguments of `inspect` that `JSON.parse` would change. */
export const RAW_ARGUMENTS = [
  '{"id":9007199254740993}',
  '{"id":"9007199254740993"}',
  '{"count":9007199254740993}',
  '{"count":1.0000000000000000001}',
  '{"label":1.10}',
  '{ "free" : [9007199254740993, 1.0, {"__proto__": 1, "2": "\\\\", "1": "\\"}"}] }',
  '{"free":1e999}',
  '{"label":"a","label":"b"}',
  '{"__proto__":{}}',
  "null",
];

const inspect = request(1, "tools/call", { name: "inspect", arguments: { region: "eu" } });

/** The status, the path, and how the request differs from a good one. Keys besides `method`, `message` and `body` are headers. */
export const REQUESTS = [
  [200, "Office", {}],
  [200, "Office", { Host: "app.localhost:8000", Origin: "http://app.localhost:8000" }],
  [200, "Office", { Host: "[::1]:80" }],
  [403, "Office", { Host: "app.example.com" }],
  [403, "Office", { Host: "127.0.0.1.example.com" }],
  [403, "Office", { Origin: "https://example.com" }],
  [403, "Office", { Origin: "null" }],
  [403, "Office", { Host: "localhost:8000", Origin: "http://localhost:5173" }],
  [403, "Office", { "Sec-Fetch-Site": "cross-site" }],
  [403, "Office", { method: "OPTIONS", Origin: "http://localhost:5173" }],
  [200, "public", { Host: "App.example.com:8443" }],
  [200, "public", { Origin: "https://app.example.com" }],
  [403, "public", { Origin: "http://app.example.com", "Sec-Fetch-Site": "cross-site" }],
  [200, "public", { Origin: "http://localhost:5173" }],
  [403, "public", { Origin: "https://localhost:5173" }],
  [204, "public", { method: "OPTIONS", Origin: "http://localhost:5173" }],
  [405, "Office", { method: "GET" }],
  [415, "Office", { "Content-Type": "text/plain" }],
  [413, "Office", { body: " ".repeat(MAX_INPUT_BYTES + (64 << 10) + 1) }],
  [400, "Office", { body: "{" }],
  [400, "Office", { body: "null" }],
  [400, "Office", { "Mcp-Name": "draw" }],
  [200, "Books", { "Mcp-Param-Region": "eu", message: inspect }],
  [400, "Books", { "Mcp-Param-Region": "us", message: inspect }],
];
