"use client";

import { useCallback, useEffect, useInsertionEffect, useReducer, useRef, useState, useSyncExternalStore } from "react";

const nothing = () => undefined;
const never = () => nothing;

/** @type {typeof import("./react.js").useToolState} */
export function useToolState(handle) {
  const subscribe = useCallback(
    (/** @type {() => void} */ changed) => handle.subscribe(changed, { onError: changed }),
    [handle],
  );
  return useSyncExternalStore(subscribe, () => handle.state, nothing);
}

/** @type {(handle: any, key: string, input?: unknown, options?: import("./react.js").QueryOptions) => unknown} */
export function useToolQuery(handle, key, input, { keepPrevious, onError = console.error } = {}) {
  const json = JSON.stringify(input);
  const latest = useLatest({ input, onError });
  const [result, setResult] = useState({ handle, key, json, output: undefined });
  useEffect(() => {
    const show = (/** @type {any} */ output) => setResult({ handle, key, json, output });
    return handle.watch(key, latest.current.input, show, {
      onError(/** @type {any} */ error) {
        show(undefined);
        latest.current.onError(error);
      },
    });
  }, [handle, key, json, latest]);
  return result.handle === handle && result.key === key && (keepPrevious || result.json === json)
    ? result.output
    : undefined;
}

/** @type {<T>(value: T) => { current: T }} */
function useLatest(value) {
  const latest = useRef(value);
  useInsertionEffect(() => {
    latest.current = value;
  });
  return latest;
}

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
  const { enabled = true, prefix, only, exposedTo, overrides, cancelOnUnregister, handlers } = options;
  const latest = useLatest(options);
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
  }, [handle, keys, latest]);

  // Compared as text, so that literals written inline do not register again.
  const audience = JSON.stringify({ prefix, exposedTo });
  const selection = JSON.stringify({ only, overrides, cancelOnUnregister });
  const registration = useRef(/** @type {import("./types.js").Registration | undefined} */ (undefined));
  useEffect(() => {
    if (!enabled) return undefined;
    const own = handle.register({
      ...JSON.parse(audience),
      only: [],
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
    registration.current = own;
    return () => {
      own.unregister();
      registration.current = undefined;
      setRegistered(false);
      setRefusal(undefined);
    };
  }, [handle, enabled, audience, committed, latest]);
  // It has every dependency of the effect above, so that each new registration gets its tools.
  useEffect(() => {
    const [own, chosen] = [registration.current, JSON.parse(selection)];
    let isCurrent = true;
    /** @param {Error & { refused?: string[] } | void} error */
    function show(error) {
      if (error) console.error(error);
      if (!isCurrent) return;
      const count = new Set(chosen.only ?? Object.keys(handle.definitions)).size;
      setRegistered(Boolean(own?.supported) && error?.refused?.length !== count);
      setRefusal(error ?? undefined);
    }
    own?.update(chosen).then(show, show);
    return () => void (isCurrent = false);
  }, [handle, enabled, audience, committed, latest, selection]);

  // A component that only registers tools must neither load the wasm nor have the state serialised.
  const [, render] = useReducer((count) => count + 1, 0);
  const [isFollowing, follow] = useState(false);
  const [failure, setFailure] = useState(/** @type {Error | undefined} */ (undefined));
  const isHydrated = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  let wasRead = false;
  useEffect(() => {
    if (wasRead && !isFollowing) follow(true);
  });
  useEffect(() => {
    if (!isFollowing || !handle.subscribe) return undefined;
    setFailure(undefined);
    handle.load().catch(setFailure);
    // It may have changed since it was rendered.
    render();
    return handle.subscribe(render, { load: false, onError: render });
  }, [handle, isFollowing]);

  /** @returns {{ state?: unknown, error?: any }} */
  function read() {
    try {
      const state = isHydrated ? handle.state : undefined;
      return { state, error: state === undefined ? failure : undefined };
    } catch (error) {
      return { error };
    }
  }

  return {
    get state() {
      wasRead = true;
      return read().state;
    },
    registered,
    error: refusal ?? (isFollowing ? read().error : undefined),
  };
}
