// What outlives the reload that follows each build. It is kept per tab and per package.

let scope = "";

/** @param {string} name */
export function rememberFor(name) {
  scope = name;
}

/**
 * @param {string} key
 * @returns {any}
 */
export function recall(key) {
  const text = sessionStorage.getItem(`webmcp ${scope} ${key}`);
  return text === null ? undefined : JSON.parse(text);
}

/**
 * @param {string} key
 * @param {unknown} value `undefined` forgets.
 */
export function remember(key, value) {
  const name = `webmcp ${scope} ${key}`;
  sessionStorage.removeItem(name);
  try {
    if (value !== undefined) sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Past the browser's quota, the value lasts only until the next build.
  }
}
