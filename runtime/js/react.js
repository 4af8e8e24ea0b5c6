"use client";

import { useCallback, useEffect, useInsertionEffect, useRef, useState, useSyncExternalStore } from "react";

const nothing = () => undefined;

/**
 * @param {any} handle
 * @param {boolean} load
 */
function useSnapshot(handle, load) {
  const subscribe = useCallback(
    (/** @type {() => void} */ changed) => handle.subscribe?.(changed, { load }) ?? nothing,
    [handle, load],
  );
  return useSyncExternalStore(subscribe, () => handle.state, nothing);
}

/** @type {typeof import("./react.js").useToolState} */
export const useToolState = (handle) => useSnapshot(handle, true);

/** Gives a function that resolves once React has committed the updates made so far. */
function useCommit() {
  const [requested, request] = useState(0);
  const [tracker] = useState(() => ({
    mounted: false,
    last: 0,
    waiting: /** @type {Map<number, () => void>} */ (new Map()),
  }));

  const release = useCallback(
    (/** @type {number} */ upTo) => {
      for (const [turn, resolve] of tracker.waiting) if (turn <= upTo && tracker.waiting.delete(turn)) resolve();
    },
    [tracker],
  );
  useEffect(() => release(requested), [release, requested]);
  useEffect(() => {
    tracker.mounted = true;
    return () => {
      tracker.mounted = false;
      release(Infinity);
    };
  }, [release, tracker]);

  return useCallback(async () => {
    if (!tracker.mounted) return;
    const turn = ++tracker.last;
    request(turn);
    await new Promise((resolve) => tracker.waiting.set(turn, () => resolve(0)));
  }, [tracker]);
}

/**
 * @param {any} handle
 * @param {import("./react.js").UseToolsOptions<any>} [options]
 * @returns {import("./react.js").UseTools<any>}
 */
export function useTools(handle, options = {}) {
  const { enabled = true, only, exposedTo, overrides, cancelOnUnregister, handlers } = options;
  const latest = useRef(options);
  useInsertionEffect(() => {
    latest.current = options;
  });
  const committed = useCommit();
  const [registered, setRegistered] = useState(false);
  const [refusal, setRefusal] = useState(/** @type {Error | undefined} */ (undefined));

  const keys = JSON.stringify(Object.keys(handlers ?? {}));
  useEffect(() => {
    /** @type {(key: string) => [string, Function]} */
    const forward = (key) => [
      key,
      (/** @type {unknown[]} */ ...args) => /** @type {any} */ (latest.current.handlers)[key](...args),
    ];
    return handle.attach?.(Object.fromEntries(JSON.parse(keys).map(forward)));
  }, [handle, keys]);

  // Compared as text, so that literals written inline do not register again.
  const settings = JSON.stringify({ only, exposedTo, overrides, cancelOnUnregister });
  useEffect(() => {
    if (!enabled) return undefined;
    let current = true;
    const registration = handle.register({
      ...JSON.parse(settings),
      get confirm() {
        return latest.current.confirm;
      },
      get onCall() {
        return latest.current.onCall;
      },
      async onResult(/** @type {any} */ result) {
        await latest.current.onResult?.(result);
        await committed();
      },
    });
    registration.ready.then(
      () => current && setRegistered(registration.supported),
      (/** @type {Error} */ error) => {
        console.error(error);
        if (current) setRefusal(error);
      },
    );
    return () => {
      current = false;
      registration.unregister();
      setRegistered(false);
      setRefusal(undefined);
    };
  }, [handle, enabled, settings, committed]);

  // A component that only registers tools must not load the wasm.
  const state = useSnapshot(handle, false);
  const [failure, setFailure] = useState(/** @type {Error | undefined} */ (undefined));
  const loading = useRef(undefined);
  let read = false;
  useEffect(() => {
    if (!read || loading.current === handle) return;
    loading.current = handle;
    setFailure(undefined);
    handle.load?.().catch(setFailure);
  });

  return {
    get state() {
      read = true;
      return state;
    },
    registered,
    error: refusal ?? (state === undefined ? failure : undefined),
  };
}
