// What an instance can be rebuilt from: an image of its memory, and all that went into it since.
// Wasm is deterministic, so the same calls and the same answers to its imports give the same memory.

/** @import { Entry, Image, Recording } from "./internal.js" */
/** @import { Wasm } from "./wasm.js" */

/** About what JavaScript needs to hold an entry, besides its text or bytes. */
const ENTRY_BYTES = 128;

/** The journal's share of the memory's size. With the image, that is under one and a half times. */
const JOURNAL_SHARE = 0.4;

/** An image of 10 MB takes under a millisecond, and a recovery should go unnoticed. */
const LONGEST_REPLAY_MS = 25;

export function createJournal() {
  /** @type {Image | undefined} Absent if there was no room for one. */
  let image;
  /** @type {Entry[]} */
  let entries = [];
  /** How many entries came before the call that is under way. */
  let settled = 0;
  /** The entries no longer lead to the present, or would take too long to. */
  let needsImage = true;
  let bytesLeft = 0;
  let msLeft = 0;
  let startedAt = 0;

  /** @param {Wasm} wasm Must be between two calls. */
  function refresh(wasm) {
    if (needsImage) {
      const size = wasm.memory.buffer.byteLength;
      const kept = image?.bytes.length === size ? image.bytes : undefined;
      [image, entries] = [undefined, []];
      try {
        image = wasm.save(kept ?? new Uint8Array(size));
        [needsImage, bytesLeft, msLeft] = [false, size * JOURNAL_SHARE, LONGEST_REPLAY_MS];
      } catch {
        // There is no room. The call can still run, but its failure would lose the state.
      }
    }
    settled = entries.length;
  }

  return {
    refresh,

    /** @param {Wasm} wasm */
    begin(wasm) {
      refresh(wasm);
      startedAt = Date.now();
    },

    commit() {
      msLeft -= Date.now() - startedAt;
      needsImage ||= msLeft < 0;
    },

    /** @type {(entry: Entry, size?: number) => void} */
    add(entry, size = 0) {
      needsImage ||= (bytesLeft -= ENTRY_BYTES + size) < 0;
      if (!needsImage) entries.push(entry);
    },

    /** The memory has changed in a way that no entry can hold. */
    spoil: () => void (needsImage = true),

    /** @type {(from?: number) => Recording | undefined} Up to the last `begin` or `refresh`. */
    recording: (from = 0) => image && { image, entries: entries.slice(from, settled) },
  };
}
