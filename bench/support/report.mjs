// @ts-check
// Statistics and Markdown tables.

/** @param {number[]} values @param {number} share From 0 up to, but not including, 1. */
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)] ?? NaN;

/** @param {number[]} values */
export const median = (values) => percentile(values, 0.5);

/** @param {number[]} values */
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** Three significant digits. @param {number} value */
export const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en-US");

/** Every digit of a whole number. @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en-US");

/** @param {string} title @param {string[]} head @param {(string | number)[][]} rows */
export function table(title, head, rows) {
  /** @param {(string | number)[]} cells */
  const line = (cells) => `| ${cells.map((it) => (typeof it === "number" ? figure(it) : it)).join(" | ")} |`;
  console.log([`\n${title}\n`, line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n"));
}

/** @param {() => Promise<unknown>} work */
export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
