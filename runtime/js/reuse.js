// Lets the parts of a value that did not change keep their identity, so that `React.memo` can skip them.

/** @type {(value: unknown) => boolean} */
const isContainer = (value) => typeof value === "object" && value !== null;

/**
 * `fresh` with each part that equals one of `old` replaced by that. Both are parsed JSON.
 *
 * @param {any} old
 * @param {any} fresh Is changed.
 * @returns {any}
 */
export function reuse(old, fresh) {
  if (!isContainer(old) || !isContainer(fresh) || Array.isArray(old) !== Array.isArray(fresh)) return fresh;
  if (Array.isArray(old) && Array.isArray(fresh)) return reuseItems(old, fresh);
  const [oldKeys, keys] = [Object.keys(old), Object.keys(fresh)];
  let isSame = oldKeys.length === keys.length;
  keys.forEach((key, index) => {
    if (Object.hasOwn(old, key)) fresh[key] = reuse(old[key], fresh[key]);
    isSame &&= key === oldKeys[index] && Object.is(fresh[key], old[key]);
  });
  return isSame ? old : fresh;
}

/** @type {(old: unknown[], fresh: unknown[]) => unknown[]} An item may have moved. */
function reuseItems(old, fresh) {
  const shortest = Math.min(old.length, fresh.length);
  /** @type {(at: number, from: number) => boolean} */
  const keep = (at, from) => Object.is((fresh[at] = reuse(old[from], fresh[at])), old[from]);
  let [head, tail] = [0, 0];
  while (head < shortest && keep(head, head)) head++;
  if (head === old.length && head === fresh.length) return old;
  // The item at `head` has been compared already, and doing so twice at each level would take for ever.
  const sameLength = old.length === fresh.length;
  while (tail < shortest - head - Number(sameLength) && keep(fresh.length - 1 - tail, old.length - 1 - tail)) tail++;
  if (sameLength && head + tail + 1 === old.length) return fresh;

  const moved = new Map(old.slice(head, old.length - tail).map((item) => [JSON.stringify(item), item]));
  for (let at = head; at < fresh.length - tail && moved.size; at++) {
    const isUntried = at > head && at < fresh.length - tail - 1;
    fresh[at] = moved.get(JSON.stringify(fresh[at])) ?? (isUntried ? reuse(old[at], fresh[at]) : fresh[at]);
  }
  return fresh;
}
