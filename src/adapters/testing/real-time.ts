/** Taken before a test can fake them. */
export const { setTimeout, clearTimeout, setImmediate, fetch } = globalThis;

/** Lets all run that waits only for the event loop. */
export const nextTurn = (): Promise<void> => new Promise((resolve) => setTimeout(() => setImmediate(resolve), 0));
