// Counts outcomes, and writes out failures so that each can be read on its own.

import { FINE } from "./judge.mjs";

const isFault = ({ outcome }) => !Object.values(FINE).includes(outcome);

function count(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function table(title, counts) {
  const rows = [...counts].sort(([a], [b]) => a.localeCompare(b));
  return [title, ...rows.map(([key, number]) => `${String(number).padStart(9)}  ${key}`)].join("\n");
}

export class Report {
  /** The shortest failure of each kind, as text. */
  examples = new Map();
  failedTypes = 0;
  #types = new Map();
  #inputs = new Map();
  #faults = new Map();
  /** What became of the valid inputs to types that are not plainly sound. */
  #doubtful = { all: 0, refused: 0, undefined: 0 };

  constructor(seed) {
    this.seed = seed;
  }

  add(testCase, verdicts) {
    const isSound = testCase.doubts.length === 0;
    const isDefined = !verdicts[0].outcome.startsWith(FINE.undefined);
    count(this.#types, `${isSound ? "plainly sound" : "doubtful"}, ${isDefined ? "defined" : "not defined"}`);
    for (const { input, outcome } of verdicts) {
      count(this.#inputs, isFault({ outcome }) ? `FAULT: ${outcome}` : outcome);
      if (isSound || !input.isValid) continue;
      this.#doubtful.all++;
      if (outcome === FINE.refused) this.#doubtful.refused++;
      if (!isDefined) this.#doubtful.undefined++;
    }

    const faults = verdicts.filter(isFault).sort((a, b) => a.input.text.length - b.input.text.length);
    if (faults.length > 0) this.failedTypes++;
    const kindOf = ({ input, outcome }) => `${testCase.theme}: ${isDefined ? `${input.change}: ` : ""}${outcome}`;
    for (const kind of new Set(faults.map(kindOf))) {
      count(this.#faults, kind);
      const shortest = faults.find((fault) => kindOf(fault) === kind);
      const example = this.#example(kind, testCase, shortest);
      if (example.length < (this.examples.get(kind)?.length ?? Infinity)) this.examples.set(kind, example);
    }
  }

  #example(kind, { number, source, doubts }, { input, got }) {
    return `── ${kind}
GENERATED_SEED=${this.seed} GENERATED_FIRST=${number} GENERATED_TYPES=1
${source}
type:  ${doubts.join("; ") || "plainly sound"}
input: ${input.text}
means: ${input.meanings.join("\n   or: ") || "nothing"}
got:   ${got}`;
  }

  summary() {
    const { all, refused, undefined: notDefined } = this.#doubtful;
    const share = (part) => `${((100 * part) / (all || 1)).toFixed(1)}%`;
    return [
      table("Types", this.#types),
      table("Inputs", this.#inputs),
      `Of ${all} valid inputs to doubtful types, ${share(refused)} were refused and ${share(notDefined)} had no tool.`,
      ...(this.failedTypes > 0 ? [table("Types with a fault, by theme, input and outcome", this.#faults)] : []),
    ].join("\n\n");
  }
}
