// The worker's end. It runs each step, and posts what came of it in one message with the journal's
// new entries, so that a write and its result reach the page together or not at all.

import { connect } from "./instance.js";
import { mapEntries, mapImage, pack, unpack } from "./portable.js";
import { IDLE, PROGRESS } from "./wasm.js";

/** @import { Emitted, Image, Keeper, Link, Instance, Report, Setup } from "./internal.js" */

/** @param {Link} [link] */
export function serve(link) {
  /** @type {any} */
  const port = globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort ?? globalThis;
  /** @type {Instance | undefined} */
  let instance;
  /** @type {Emitted[]} */
  let events = [];
  let isReportDue = false;
  /** @type {Image | undefined} The page has its bytes, and this many entries after it. */
  let sentImage;
  let sentEntries = 0;
  /** @type {(bytes: Uint8Array) => void} */
  let onBytes;

  function report() {
    isReportDue = false;
    if (!instance || instance.busy()) return;
    let recording = instance.recording(sentEntries);
    const isNew = recording?.image !== sentImage;
    if (isNew) [recording, sentEntries] = [instance.recording(), 0];
    sentImage = recording?.image;
    sentEntries += recording?.entries.length ?? 0;
    /** @type {Report} */
    const message = {
      events: events.splice(0),
      state: instance.state,
      image: isNew && sentImage ? mapImage(sentImage, pack) : undefined,
      entries: recording && mapEntries(recording.entries, pack),
    };
    port.postMessage(message, message.image ? [message.image.bytes.buffer] : []);
  }

  function reportSoon() {
    if (!isReportDue) queueMicrotask(report);
    isReportDue = true;
  }

  /** @param {Emitted} event */
  function emit(...event) {
    if (event[0] === PROGRESS) return port.postMessage({ progress: event });
    events.push(event);
    reportSoon();
  }

  /** @type {Keeper} */
  const keeper = {
    entered: reportSoon,
    imageBytes: () => new Promise((resolve) => ((onBytes = resolve), port.postMessage({ wantsBytes: true }))),
  };

  /** @param {Setup} setup */
  async function start({ origin, ...setup }) {
    const revive = unpack((error) => instance?.abandon?.((keeper.missed = error)));
    const { image, entries = [] } = origin.recording ?? {};
    const recording = image && { image: mapImage(image, revive), entries: mapEntries(entries, revive) };
    instance = await connect({ ...setup, origin: { ...origin, recording }, link }, emit, keeper);
    emit(IDLE, 0, "");
  }

  port.addEventListener("message", async (/** @type {MessageEvent} */ { data }) => {
    try {
      if (data instanceof Uint8Array) onBytes(data);
      else if (instance) instance.run(data);
      else await start(data);
    } catch (/** @type {any} */ error) {
      port.postMessage({ error: String(error?.message ?? error) });
    }
  });
}
