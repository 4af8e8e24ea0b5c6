// Reads a message, and keeps a call's arguments as the text that the client sent. Parsing would round
// a long number, and drop a repeated key, before Rust's checker could object.

/** The SDK passes a request's `_meta` on as it is, so the text travels there. */
export const ARGUMENTS = "webmcp-tool/arguments";

/** @type {(text: string) => any} Throws if it is not JSON. */
export function readMessage(text) {
  const message = JSON.parse(text);
  if (Array.isArray(message)) {
    const parts = split(text);
    return message.map((member, index) => keepArguments(member, /** @type {string} */ (parts[index])));
  }
  return keepArguments(message, text);
}

/** @type {(id: unknown, code: number, message: string) => any} */
export const errorMessage = (id, code, message) => ({ jsonrpc: "2.0", id, error: { code, message } });

/** @type {(message: any, text: string) => any} */
function keepArguments(message, text) {
  if (message?.method !== "tools/call" || message.params?.name === undefined) return message;
  const { params } = message;
  // A null stands for no arguments, which the SDK does not know.
  params.arguments ??= undefined;
  params._meta ??= {};
  if (typeof params._meta === "object")
    params._meta[ARGUMENTS] = params.arguments ? member(member(text, "params"), "arguments") : "{}";
  return message;
}

/** @type {(object: string, key: string) => string} The last, as `JSON.parse` takes it. */
function member(object, key) {
  const parts = split(object);
  const index = parts.findLastIndex((part, at) => at % 2 === 0 && JSON.parse(part) === key);
  return /** @type {string} */ (parts[index + 1]);
}

/** @param {string} json A valid array, or an object, whose keys and values then alternate. */
function split(json) {
  const parts = [];
  let [depth, start, isInString] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const letter = json[at];
    if (letter === '"') isInString = !isInString;
    else if (letter === "\\") at++;
    else if (isInString) continue;
    else if (letter === "{" || letter === "[") start = depth++ ? start : at + 1;
    else if (letter === "}" || letter === "]" ? !--depth : depth === 1 && (letter === "," || letter === ":")) {
      parts.push(json.slice(start, at).trim());
      start = at + 1;
    }
  }
  return parts;
}
