// A case is one tool, its types and its inputs. It depends only on the seed and its number, so it can be run alone.

import { Builder } from "./builder.mjs";
import { hasRepeats, stringify } from "./json.mjs";
import { interpret } from "./oracle.mjs";
import { Random } from "./random.mjs";
import { doubtsAbout } from "./soundness.mjs";
import { moduleSource } from "./source.mjs";
import { THEMES } from "./themes.mjs";
import { OMITTED, Sampler, VALID } from "./values.mjs";

const SAMPLES = 8;

function parameterOf(builder, type) {
  const { random } = builder;
  const parameter = { ...builder.slot(type), name: "value", key: "value" };
  // The arguments must stay one plain object.
  const isPlainStruct = type.kind === "struct" && !type.fields.some((field) => field.flatten);
  if (isPlainStruct && random.chance(0.15)) return { ...parameter, flatten: true };
  return random.chance(0.08) ? builder.defaulted(parameter) : parameter;
}

function inputsFor(parameter, random) {
  const sampler = new Sampler(random);
  const samples = random.several(SAMPLES, SAMPLES, () => sampler.arguments(parameter));
  const candidates = [...samples.map(({ json }) => ({ change: VALID, json })), ...samples.flatMap((it) => it.changes)];
  const inputs = new Map();
  for (const { change, json } of candidates) {
    const text = stringify(json);
    if (inputs.has(text)) continue;
    const { meanings, needsRepair } = interpret(parameter, json);
    const isValid = [VALID, OMITTED, "alias"].includes(change) && meanings.length > 0 && !needsRepair;
    // A fault in the arguments as a whole has an empty path.
    const needsPath = !parameter.flatten && !hasRepeats(json.keys);
    // Valid parts can add up to no value, as when two items of a set turn out equal.
    const label = change === VALID && !isValid ? "clashing parts" : change;
    inputs.set(text, { text, change: label, meanings, isValid, needsPath });
  }
  return [...inputs.values()];
}

export function makeCase(seed, number) {
  const random = new Random(`${seed}/${number}`);
  const builder = new Builder(random);
  const themes = Object.keys(THEMES);
  const theme = themes[number % themes.length];
  let type = THEMES[theme](builder, random);
  for (let levels = random.pick([0, 0, 1, 1, 2]); levels > 0; levels--) type = builder.around(type);

  const parameter = parameterOf(builder, type);
  const name = `case_${number}`;
  // schemars can show a default only if its type is `Serialize`.
  const source = moduleSource({ name, items: builder.items, parameter, serialize: random.chance(0.4) });
  return { name, number, theme, source, doubts: doubtsAbout(parameter), inputs: inputsFor(parameter, random) };
}
