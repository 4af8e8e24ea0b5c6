// Choices that depend on nothing but a seed.

import { createHash } from "node:crypto";

export class Random {
  #state;

  constructor(seed) {
    this.#state = createHash("sha256").update(seed).digest().readUInt32LE() || 1;
  }

  /** From 0 up to 1, by xorshift. */
  #next() {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return this.#next() < probability;
  }

  between(min, max) {
    return min + Math.floor(this.#next() * (max - min + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** Calls one of the functions. */
  either(...makers) {
    return this.pick(makers)();
  }

  several(min, max, make) {
    return Array.from({ length: this.between(min, max) }, () => make());
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}
