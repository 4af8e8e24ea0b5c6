// A type keeps the name that it was exported under. The tests tell one project's story in order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "../support/project.mjs";
import { tsc } from "../support/tsc.mjs";

const shop = `
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_tool::{toolset, webmcp_tool};

#[derive(Serialize, JsonSchema)]
pub struct Item { sku: String }

#[derive(Serialize, JsonSchema)]
pub struct Page<T> { rows: Vec<T> }

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Note { text: Option<String> }

/// Lists items.
#[webmcp_tool]
fn items(note: Note) -> Page<Item> { Page { rows: note.text.map(|sku| Item { sku }).into_iter().collect() } }
`;

const inbox = `
mod inbox {
    #[derive(serde::Serialize, schemars::JsonSchema)]
    pub struct Item { unread: bool }
}

/// Lists messages.
#[webmcp_tool]
fn inbox() -> (Page<inbox::Item>, Option<Note>) { (Page { rows: Vec::new() }, None) }

toolset!(pub Tools { inbox, items });
`;

const uses = `
import type { Item, Note, Page } from "./webmcp/webmcp.js";
export const item: Item = { sku: "a" };
export const page: Page = { rows: [item] };
export const note: Note = {};
`;

const app = project({ files: { "src/lib.rs": `${shop}toolset!(pub Tools { items });`, "uses.mts": uses } });
const exported = () => [...app.read("webmcp/webmcp.d.ts").matchAll(/^export type (\w+) =/gm)].map((it) => it[1]);

test("adding namesakes changes no import", async () => {
  await app.webmcp(["generate"]);
  assert.deepEqual(exported(), ["Item", "ItemsInput", "Note", "Page"]);
  app.write("src/lib.rs", shop + inbox);
  await app.webmcp(["generate"]);
  assert.deepEqual(exported(), [
    "Item",
    "ItemWithUnread",
    "ItemsInput",
    "Note",
    "NoteOutput",
    "Page",
    "PageWithUnread",
  ]);
  assert.deepEqual(await tsc(["uses.mts"], { cwd: app.dir }), []);
});

test("the names outlast an edit of the type, and a checkout on Windows", async () => {
  const names = exported();
  app.write("webmcp/webmcp.names.json", `\u{feff}${app.read("webmcp/webmcp.names.json").replaceAll("\n", "\r\n")}`);
  await app.webmcp(["generate", "--check"]);
  app.write("src/lib.rs", shop.replace("{ sku: String }", "{ /** Its code. */ sku: String }") + inbox);
  await app.webmcp(["generate"]);
  assert.deepEqual(exported(), names);
});

test("a name that is no identifier is refused", async () => {
  app.write("webmcp/webmcp.names.json", app.read("webmcp/webmcp.names.json").replace(`"Item"`, `"A = 1; //"`));
  const { status, stderr } = await app.webmcp(["generate"], { allowFailure: true });
  assert.equal(status, 1);
  assert.match(stderr, /webmcp\.names\.json is damaged: "A = 1; \/\/" is not a name/);
});
