// Writes a case as a Rust module.

import { asString } from "./scalars.mjs";

/** What every module takes from the crate's root. */
export const PRELUDE = `use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::{Error, Unexpected}};
use uuid::Uuid;
use webmcp_tool::{AsString, toolset, webmcp_tool};`;

export const TOOL = "report_value";

const ERRORS = {
  invalid_length: `invalid_length(3, &"at most 2 elements")`,
  invalid_value: `invalid_value(Unexpected::Other("that"), &"another value")`,
  missing_field: `missing_field("proof")`,
};

const indent = (text) => text.replace(/^(?=.)/gm, "    ");
const block = (lines) => `{\n${indent(lines.map((line) => `${line},`).join("\n"))}\n}`;
const setting = (name, value) => value && `${name} = "${value}"`;

function attribute(name, parts, after = " ") {
  const present = parts.filter(Boolean);
  return present.length > 0 ? `#[${name}(${present.join(", ")})]${after}` : "";
}

function typeName(type) {
  if (type.name) return type.name;
  if (type.kind === "scalar") return type.rust;
  if (type.kind === "tuple") return `(${type.fields.map((field) => typeName(field.type)).join(", ")})`;
  const generic = type.rust ?? { option: "Option", list: "Vec" }[type.kind];
  return `${generic}<${[type.key, type.of].filter(Boolean).map(typeName).join(", ")}>`;
}

function limitList(limits) {
  return Object.entries(limits).map(([name, limit]) => {
    if (name === "pattern") return `pattern("${limit}")`;
    const parts = name === "inner" ? limitList(limit) : Object.entries(limit).map((bound) => bound.join(" = "));
    return `${name}(${parts.join(", ")})`;
  });
}

function literal(type, json) {
  if (type.kind === "newtype") return `${type.name}(${literal(type.fields[0].type, json)})`;
  const parsed = `"${json}".parse().unwrap()`;
  return type === asString ? `AsString(${parsed})` : parsed;
}

function fieldSource(field) {
  const from = field.default?.from;
  const serde = attribute("serde", [
    field.flatten && "flatten",
    field.renamed && setting("rename", field.key),
    setting("alias", field.alias),
    from === "trait" && (field.skip === "serde" ? "skip" : "default"),
    from === "function" && setting("default", `default_${field.name}`),
  ]);
  const schemars = attribute("schemars", [field.skip === "schemars" && "skip", ...limitList(field.limits)]);
  return `${serde}${schemars}${field.name ? `${field.name}: ` : ""}${typeName(field.type)}`;
}

function bodySource({ kind, name, fields }) {
  if (kind === "unit") return name;
  return kind === "struct"
    ? `${name} ${block(fields.map(fieldSource))}`
    : `${name}(${fields.map(fieldSource).join(", ")})`;
}

function enumSource({ name, tagging, tag, content, renameAll, variants }) {
  const lines = variants.map(({ alias, untagged, body }) => {
    const own = untagged && tagging !== "untagged" && "untagged";
    return attribute("serde", [own, setting("alias", alias), setting("rename_all", body.renameAll)]) + bodySource(body);
  });
  const settings = [
    tagging === "untagged" && "untagged",
    setting("tag", tag),
    tagging === "adjacent" && setting("content", content),
    setting("rename_all", renameAll),
  ];
  return `${attribute("serde", settings, "\n")}enum ${name} ${block(lines)}`;
}

function validatedSource({ name, of, rule, error }) {
  const raw = typeName(of);
  if (error === "try_from") {
    return `#[serde(try_from = "${raw}")]
struct ${name}(${raw});
impl TryFrom<${raw}> for ${name} {
    type Error = &'static str;
    fn try_from(raw: ${raw}) -> Result<Self, Self::Error> {
        if ${rule.rust} { Ok(Self(raw)) } else { Err("breaks the rule") }
    }
}`;
  }
  return `struct ${name}(${raw});
impl<'de> Deserialize<'de> for ${name} {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <${raw}>::deserialize(deserializer)?;
        if ${rule.rust} { Ok(Self(raw)) } else { Err(D::Error::${ERRORS[error]}) }
    }
}`;
}

function structSource(type) {
  const serde = attribute("serde", [type.hasDefault && "default", setting("rename_all", type.renameAll)], "\n");
  return `${serde}struct ${bodySource(type)}${type.kind === "struct" ? "" : ";"}`;
}

function itemSource(type, serialize) {
  const traits = ["Debug", serialize && "Serialize", !ERRORS[type.error] && "Deserialize", "JsonSchema"];
  const write = { enum: enumSource, validated: validatedSource }[type.kind] ?? structSource;
  return attribute("derive", [...traits, ...type.derives], "\n") + write(type);
}

export function moduleSource({ name, items, parameter, serialize }) {
  const bodies = items.flatMap((item) => item.variants?.map((variant) => variant.body) ?? item);
  const defaults = [parameter, ...bodies.flatMap((body) => body.fields ?? [])]
    .filter((field) => field.default?.from === "function")
    .map(({ name, type, default: { json } }) => `fn default_${name}() -> ${typeName(type)} { ${literal(type, json)} }`);
  const tool = `/// Reports what arrived.
#[webmcp_tool]
fn ${TOOL}(${fieldSource(parameter)}) -> String {
    format!("{value:?}")
}
toolset!(pub Tools { ${TOOL} });`;
  const parts = ["use super::*;", ...items.map((item) => itemSource(item, serialize)), ...defaults, tool];
  return `mod ${name} {\n${indent(parts.join("\n"))}\n}`;
}
