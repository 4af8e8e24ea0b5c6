// What the examples' tests share.

import assert from "node:assert/strict";
import { join } from "node:path";

/** Fails if the page scrolls sideways on a desktop or a phone. With SCREENSHOTS set to a folder, saves both there. */
export async function assertFits(page, name) {
  const before = page.viewportSize();
  for (const [width, height] of [
    [1100, 720],
    [400, 720],
  ]) {
    await page.setViewportSize({ width, height });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, `${name} at ${width} px`);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}.png`) });
  }
  await page.setViewportSize(before);
}

export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

/** For `open`'s option `before`. The wasm cannot be fetched until the page's `unrouteAll`. */
export const withoutWasm = (page) => page.route("**/*.wasm*", (route) => route.abort());

/** Makes localStorage as full as a disk can be. */
export const fillStorage = (page) =>
  page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("There is no room.", "QuotaExceededError");
    };
  });
