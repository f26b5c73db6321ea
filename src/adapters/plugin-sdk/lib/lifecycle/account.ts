/** For `gateway.startAccount`, whose promise must stay pending until the account is stopped. */

import type { ChannelAccountSnapshot } from "../../../../domain/contract/channels.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { waitForAbortSignal } from "../timing/wait.js";

export const createAccountStatusSink =
  (params: { accountId: string; setStatus: (next: ChannelAccountSnapshot) => void }) =>
  (patch: Partial<ChannelAccountSnapshot>): void =>
    params.setStatus({ accountId: params.accountId, ...patch });

/** With no signal it never settles. */
export const waitUntilAbort = async (signal?: AbortSignal, onAbort?: () => Awaitable<void>): Promise<void> => {
  await (signal ? waitForAbortSignal(signal) : new Promise(() => {}));
  await onAbort?.();
};

/** `onStop` runs even if `stop` fails. */
export const runPassiveAccountLifecycle = async <Handle>(params: {
  abortSignal?: AbortSignal;
  start: () => Promise<Handle>;
  stop?: (handle: Handle) => Awaitable<void>;
  onStop?: () => Awaitable<void>;
}): Promise<void> => {
  const handle = await params.start();
  try {
    await waitUntilAbort(params.abortSignal, () => params.stop?.(handle));
  } finally {
    await params.onStop?.();
  }
};

/** Settles when the server has closed, and `onAbort`, which is to close it, has ended. Rejects if `onAbort` does. */
export const keepHttpServerTaskAlive = async (params: {
  server: { once: (event: "close", listener: () => void) => unknown };
  abortSignal?: AbortSignal;
  onAbort?: () => Awaitable<void>;
}): Promise<void> => {
  const { server, abortSignal, onAbort } = params;
  let closing: Promise<void> | undefined;
  await new Promise<void>((resolve, reject) => {
    const abort = (): void => {
      closing = (async () => onAbort?.())();
      closing.catch(reject);
    };
    server.once("close", () => {
      abortSignal?.removeEventListener("abort", abort);
      resolve();
    });
    if (abortSignal?.aborted) abort();
    else abortSignal?.addEventListener("abort", abort, { once: true });
  });
  await closing;
};
