// Holds what the program answered to what the oracle allows.

import { TOOL } from "./source.mjs";

/** The outcomes that are no fault. */
export const FINE = { ran: "ran with the value meant", refused: "refused", undefined: "not defined" };

const REFUSAL = "Invalid arguments:\n";
/** A line that starts with a path, such as `- value[0]["two words"].qty: `. */
const PATH = /^- (?:"[^"]*"|[^\s"])+: /m;

/** Sorts the entries of each set and map in a `{:?}` text, since a hashed one has no order. */
function sorted(text) {
  const open = [{ entries: [""] }];
  // A struct's braces have a space inside, and a set's or a map's do not.
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|\{ | \}|, |./gsu)) {
    if (["(", "[", "{", "{ "].includes(token)) open.push({ bracket: token, entries: [""] });
    else if (token === ", ") open.at(-1).entries.push("");
    else {
      const { bracket = "", entries = [] } = [")", "]", "}", " }"].includes(token) ? open.pop() : {};
      const inside = (bracket === "{" ? entries.sort() : entries).join(", ");
      open.at(-1).entries.push(open.at(-1).entries.pop() + bracket + inside + token);
    }
  }
  return open[0].entries.join(", ");
}

function judgeCall({ meanings, isValid, needsPath }, { output, error, panic }, isSound) {
  if (panic !== undefined) return { outcome: "panicked", got: panic };
  if (error !== undefined) {
    if (!error.startsWith(REFUSAL)) return { outcome: "failed, and not as a refusal", got: error };
    if (needsPath && !PATH.test(error)) return { outcome: "refused without a path", got: error };
    return { outcome: isValid && isSound ? "refused a valid value of a sound type" : FINE.refused, got: error };
  }
  const got = JSON.parse(output);
  if (meanings.length === 0) return { outcome: "ran, and should have been refused", got };
  return { outcome: meanings.map(sorted).includes(sorted(got)) ? FINE.ran : "ran with another value", got };
}

function judgeDefinition({ undefined: error, panic }, isSound) {
  if (panic !== undefined) return { outcome: "panicked", got: panic };
  if (!error.includes(TOOL)) return { outcome: "not defined, without naming the tool", got: error };
  return { outcome: isSound ? "not defined, though the type is sound" : FINE.undefined, got: error };
}

/** One { input, outcome, got } for each input of the case. */
export function judge({ inputs, doubts }, result) {
  const isSound = doubts.length === 0;
  return inputs.map((input, index) => ({
    input,
    ...(result.answers ? judgeCall(input, result.answers[index], isSound) : judgeDefinition(result, isSound)),
  }));
}
