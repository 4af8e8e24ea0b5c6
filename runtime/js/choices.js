// Keeps one tool registered with the choices that its arguments have now.
// The Rust feature `page` loads this file too, so it imports nothing.

/** @typedef {Record<string, string[]>} Choices By argument. */

/**
 * @param {import("./register.js").Registered} tool
 * @param {import("./register.js").Offer} offer
 * @param {AbortSignal} signal
 * @param {() => Promise<Choices | undefined>} ask Gives nothing if the caller may not use the tool.
 * @param {(changed: () => void) => () => void} [listen] Absent if one answer holds for good.
 */
export async function keepCurrent(tool, offer, signal, ask, listen) {
  /** @type {string | undefined} The JSON of the choices on offer. */
  let shown;
  let controller = new AbortController();
  let [running, isDue] = [0, false];

  /** @type {typeof tool.execute} */
  async function execute(input, client) {
    running++;
    try {
      return await tool.execute(input, client);
    } finally {
      // Some hosts lose the answer of a tool that is withdrawn before they have passed it on.
      setTimeout(() => --running || changed());
    }
  }

  async function refresh() {
    isDue = false;
    const choices = await ask().catch((error) => {
      if (error.status === 401 || error.status === 403) return undefined;
      // Rust still refuses what it should.
      return JSON.parse(shown ?? "{}");
    });
    if (signal.aborted || running || JSON.stringify(choices) === shown) return;
    shown = JSON.stringify(choices);
    controller.abort();
    controller = new AbortController();
    if (!choices) return;
    const inputSchema = withChoices(tool.inputSchema, choices);
    await offer(listen ? { ...tool, inputSchema, execute } : tool, controller.signal);
  }

  function changed() {
    if (isDue || signal.aborted) return;
    isDue = true;
    queue = queue.then(refresh).catch((error) => void (signal.aborted || console.error(error)));
  }

  if (signal.aborted) return;
  const stop = listen?.(changed);
  signal.addEventListener("abort", () => {
    stop?.();
    controller.abort();
  });
  const first = refresh();
  let queue = first.catch(() => {});
  await first;
}

/** @type {(schema: import("./types.js").ObjectSchema, choices: Choices) => import("./types.js").ObjectSchema} */
export function withChoices(schema, choices) {
  // Not `structuredClone`, which would keep two arguments that share one schema the same.
  const copy = JSON.parse(JSON.stringify(schema));
  for (const [key, values] of Object.entries(choices)) {
    let text = copy.properties?.[key];
    while (text.items ?? text.anyOf) text = text.items ?? text.anyOf[0];
    text.enum = values;
  }
  return copy;
}
