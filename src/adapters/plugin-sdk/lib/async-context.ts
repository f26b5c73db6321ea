export interface AsyncContext<T> {
  run<A>(value: T, run: () => A): A;
  getStore(): T | undefined;
}

const untilFirstAwait = <T>(): AsyncContext<T> => {
  let current: T | undefined;
  return {
    getStore: () => current,
    run: (value, run) => {
      const outer = current;
      current = value;
      try {
        return run();
      } finally {
        current = outer;
      }
    },
  };
};

/**
 * `AsyncLocalStorage`, asked for and not imported, so that the memory preset bundles for any platform. Where there is
 * none, a value lasts only for the synchronous part of a call.
 */
export const makeAsyncContext = <T>(): AsyncContext<T> => {
  const hooks = globalThis.process?.getBuiltinModule?.("async_hooks");
  return hooks ? new hooks.AsyncLocalStorage<T>() : untilFirstAwait();
};
