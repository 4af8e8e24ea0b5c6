// For generated types, a call reaches the tool with the value that it means, or is refused, or the tool is not defined.

import assert from "node:assert/strict";
import { test } from "node:test";
import { makeCase } from "./cases.mjs";
import { runCases } from "./crate.mjs";
import { judge } from "./judge.mjs";
import { Report } from "./report.mjs";

function setting(name, fallback) {
  const value = Number(process.env[`GENERATED_${name}`] ?? fallback);
  assert.ok(Number.isSafeInteger(value) && value >= 0, `GENERATED_${name} must be a whole number`);
  return value;
}

const seed = setting("SEED", 1);
const first = setting("FIRST", 0);
const types = setting("TYPES", 240);
const shown = setting("SHOWN", 10);
const TYPES_PER_CRATE = 250;

test(`${types} generated types get the value that was meant, or none (seed ${seed})`, async () => {
  const report = new Report(seed);
  for (let done = 0; done < types; done += TYPES_PER_CRATE) {
    const length = Math.min(TYPES_PER_CRATE, types - done);
    const cases = Array.from({ length }, (_, index) => makeCase(seed, first + done + index));
    const results = await runCases(cases);
    for (const testCase of cases) report.add(testCase, judge(testCase, results.get(testCase.name)));
    if (types > TYPES_PER_CRATE) console.log(`${done + length} of ${types} types, ${report.failedTypes} with a fault`);
  }
  const examples = [...report.examples.values()].sort((a, b) => a.length - b.length).slice(0, shown);
  console.log([...examples, report.summary()].join("\n\n"));
  assert.ok(report.failedTypes === 0, `${report.failedTypes} of ${types} types have a fault`);
});
