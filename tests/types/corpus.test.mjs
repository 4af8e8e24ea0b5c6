// Every sample of the corpus gets serde's verdict from the wasm, the MCP route, Ajv and tsc.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import addFormats from "ajv-formats";
import Ajv from "ajv/dist/2020.js";
import { binary, root, webmcp } from "../support/cli.mjs";
import { connectStdio } from "../support/mcp.mjs";
import { tsc } from "../support/tsc.mjs";

const cwd = join(root, "tests/fixtures/corpus");
const samples = JSON.parse(readFileSync(join(cwd, "samples.json"), "utf8"));
const ajv = addFormats(new Ajv({ strict: true }));

/** serde cannot read what these schemas allow, so generation fails at the given field. */
const DISAGREEING = {
  option_deserialize_with: /`value\.label`.*serde\(default\)/s,
  deserialize_with_only: /`value\.tags`.*schemars\(with/s,
  enum_internal_scalar_payload: /"kind":"Text".*named fields/s,
  flatten_deny_unknown: /unknown fields.*deny_unknown_fields/s,
  buffered_integer_keys: /`value\.rows\.\*`.*`String`/s,
};
/** Outputs that would break their schema, and the errors that the caller gets instead. */
const FAILING = { '{"ratio":null}': /ratio.*NaN/s, '{"code":"7"}': /code.*schemars\(with/s };
/** serde refuses these, and the call path repairs them: a scalar with the wrong quotes, or null for a default. */
const REPAIRED = [
  '{"id":7}',
  '{"title":"a","done":"true","rank":1,"score":0.5}',
  '{"id":"7","delta":0,"len":0}',
  '{"query":"q","limit":"5"}',
  '{"exact":null}',
  '{"page_size":"5"}',
  '{"Jump":[1,"2"]}',
  '{"t":"Jump","c":["1",2]}',
  '{"id":"1"}',
  '{"force":true,"id":"1"}',
  '{"stock":{"nails":"4"}}',
];
/** A conversion refuses these, by a rule that no schema states. */
const UNSTATED = ['"no at sign"', '{"id":"seven"}'];

const text = JSON.stringify;
const offered = Object.entries(samples).filter(([name]) => !(name in DISAGREEING));
let bindings, page, mcp, listed;

const keyOf = (name) => Object.entries(bindings.Corpus.definitions).find(([, tool]) => tool.name === name)[0];
const withoutNulls = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));

before(async () => {
  await webmcp(["build"], { cwd });
  bindings = await import(pathToFileURL(join(cwd, "webmcp/webmcp.js")));
  page = bindings.Corpus.wasm();
  mcp = await connectStdio(binary("corpus"));
  listed = await mcp.listTools();
});
after(() => mcp?.close());

/** What an agent gets, once the page and the server are seen to give the same. */
async function callBoth(name, value) {
  const [local, served] = await Promise.all([page.execute(keyOf(name), { value }), mcp.callTool(name, { value })]);
  assert.deepEqual(local, served.isError ? { content: served.content, isError: true } : served.structuredContent);
  return served.isError ? { error: served.content[0].text } : { result: local };
}

test("the corpus has sixty cases, and each is offered or refused", () => {
  assert.equal(Object.keys(samples).length, 60);
  assert.deepEqual(listed.map((tool) => tool.name).toSorted(), offered.map(([name]) => name).toSorted());
});

for (const [name, { accepts, rejects }] of offered) {
  test(`${name} agrees across the wasm, the MCP route and Ajv`, async () => {
    const { inputSchema, outputSchema } = bindings.Corpus.definitions[keyOf(name)];
    const served = listed.find((tool) => tool.name === name);
    assert.deepEqual([served.inputSchema, served.outputSchema], [inputSchema, outputSchema]);
    const [allows, promises] = [ajv.compile(inputSchema), ajv.compile(outputSchema)];

    for (const { input, output } of accepts) {
      // The null of an optional field is accepted without being advertised.
      assert.ok(allows({ value: input }) || allows({ value: withoutNulls(input) }), text(input));
      const { result, error } = await callBoth(name, input);
      if (text(output) in FAILING) {
        assert.match(error, FAILING[text(output)]);
      } else {
        assert.ok(promises(result), error ?? text(result));
        assert.deepEqual(await page.tools[keyOf(name)]({ value: input }), output);
      }
    }
    for (const { input } of rejects) {
      assert.equal(allows({ value: input }), UNSTATED.includes(text(input)), text(input));
      const { error } = await callBoth(name, input);
      if (REPAIRED.includes(text(input))) assert.equal(error, undefined);
      // These two are repaired as well, and then echoed as an output that fails.
      else if (text(input) in FAILING) assert.match(error, FAILING[text(input)]);
      else assert.match(error ?? text(input), /^Invalid arguments:\n- value/);
    }
  });
}

test("the wasm and the MCP route repair alike", async () => {
  assert.deepEqual(await callBoth("alias", { colour: "GREY" }), { result: { color: "Gray" } });
  assert.match((await callBoth("alias", { color: "Gray", colour: "Gray" })).error, /duplicate/);
  const sent = { value: { color: "Gray" }, toolCallId: "1", wait_for_previous: true };
  assert.deepEqual(await page.execute("alias", sent), { color: "Gray" });
  assert.deepEqual((await mcp.callTool("alias", sent)).structuredContent, { color: "Gray" });
});

/** A line for each sample, marked with the error that it must give. */
function typedSamples() {
  const lines = ['import type { CorpusSpec } from "./webmcp.js";', 'type Tools = CorpusSpec["tools"];'];
  const declare = (type, value) => lines.push(`export const sample${lines.length}: ${type} = ${value};`);
  for (const [name, { accepts, rejects }] of offered) {
    const tool = `Tools["${keyOf(name)}"]`;
    for (const { input, output } of accepts) {
      declare(`Parameters<${tool}>[0]`, text({ value: input }));
      if (!(text(output) in FAILING)) declare(`Awaited<ReturnType<${tool}>>`, text(output));
    }
    for (const { input } of rejects.filter((sample) => sample.typescript_can_tell)) {
      lines.push(`// @ts-expect-error ${name}`);
      declare(`Parameters<${tool}>[0]`, text({ value: input }));
    }
  }
  return lines;
}

for (const version of [5, 7]) {
  test(`TypeScript ${version} agrees on every sample that a type can tell`, async () => {
    const lines = typedSamples();
    writeFileSync(join(cwd, "webmcp/samples.mts"), lines.join("\n"));
    const errors = await tsc(["webmcp/samples.mts"], { cwd, version });
    assert.deepEqual(
      errors.map(({ line, message }) => `${lines[line - 1]} ${lines[line]}: ${message}`),
      [],
    );
  });
}

/** Seeded edits of `start`, with characters from `alphabet`. */
function* mutations(start, alphabet, count) {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  for (let made = 0; made < count; made++) {
    const characters = [...start];
    for (let edits = below(4); edits > 0; edits--) {
      const added = below(3) ? [alphabet[below(alphabet.length)]] : [];
      characters.splice(below(characters.length + 1), below(2), ...added);
    }
    yield characters.join("");
  }
}

/** Ajv knows only RFC 3339's. */
const ISO_DURATION = /^[+-]?P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+S|\d+[.,]\d+[HMS])?)?$/;

test("the checker reads patterns and formats as JavaScript and Ajv do", async () => {
  const texts = bindings.Texts.wasm();
  const { properties } = bindings.Texts.definitions.fit.inputSchema.properties.texts;
  for (const [key, schema] of Object.entries(properties)) {
    const allows = ajv.compile(schema);
    const verdicts = new Set();
    for (const example of schema.examples) {
      const alphabet = [...example.repeat(2), ..."029azAZ_-.:/ \n\t\u00a0\u0085\u2028\ufeffé٣Ω🦀"];
      for (const sample of mutations(example, alphabet, 150)) {
        const { isError = false } = await texts.execute("fit", { texts: { [key]: sample } });
        // Each field is optional, so "" may leave it out.
        const isTolerated = sample === "" || (key === "duration" && ISO_DURATION.test(sample));
        assert.equal(!isError, allows(sample) || isTolerated, `${key} on ${text(sample)}`);
        verdicts.add(isError);
      }
    }
    assert.equal(verdicts.size, 2, key);
  }
});

test("generation fails where serde cannot read what the schema allows", async () => {
  const args = ["generate", "--features", "disagreeing", "--out-dir", "webmcp/refused"];
  const { status, stderr } = await webmcp(args, { cwd, allowFailure: true });
  assert.notEqual(status, 0);
  for (const [name, expected] of Object.entries(DISAGREEING)) {
    assert.match(stderr.split(/^error/m).find((error) => error.includes(`\`${name}\``)) ?? stderr, expected);
  }
});
