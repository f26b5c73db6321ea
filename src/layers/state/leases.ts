import * as Effect from "effect/Effect";
import type { Lease, LeaseOptions } from "../../domain/contract/state.js";
import { isText } from "../../domain/data.js";
import { checkKey, checkNamespace, checkWhole, StateRefusal, stateError } from "../../domain/storage/plugin-state.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";
import type { RunningHost } from "../../services/host/running-host.js";
import { plainError } from "../bridge/plugin-call.js";
import { lossesFromNow, onLost } from "../replicas/fence.js";
import type { RuntimeUser } from "../runtime/user.js";
import { type Ground, opening } from "./operations.js";

/** It never backs off: the longest waiter would then ask least often, and lose each gap to a newcomer. */
const RETRY_MS = 25;
const MIN_LEASE_MS = 1_000;

const claimName = (pluginId: string, options: LeaseOptions): string => {
  const { namespace, key, database, leaseMs, waitMs } = options ?? {};
  checkWhole("leaseMs", leaseMs, MIN_LEASE_MS);
  checkWhole("waitMs", waitMs, 0);
  const agentId = database?.scope === "agent" ? database.agentId : undefined;
  if (database?.scope !== "shared" && !isText(agentId)) {
    throw new StateRefusal('database must be { scope: "shared" } or { scope: "agent", agentId }.');
  }
  return `lease ${JSON.stringify([pluginId, agentId?.trim().toLowerCase(), checkNamespace(namespace), checkKey(key)])}`;
};

const failed = (error: StorageError): Error =>
  stateError("lease", error.code === "storage_claim_lost" ? "LOST" : "STORAGE_FAILED", error.message, {
    cause: plainError(error),
  });

/**
 * A lease is a claim, so it needs no renewal: it lasts until `work` settles, its plugin or process ends, or the host loses
 * its store. The caller's signal does not end it, since `work` may still be writing.
 */
export const withLease = async <T>(
  { storage, pluginId, now }: Ground,
  { run, callSync, onEnd }: Pick<RunningHost["Type"], "run" | "callSync"> & Pick<RuntimeUser, "onEnd">,
  options: LeaseOptions,
  work: (lease: Lease) => Promise<T>,
): Promise<T> => {
  const name = opening("lease", () => claimName(pluginId, options));
  const [lease, generation] = [new AbortController(), new AbortController()];
  const abort = (): void =>
    lease.abort(stateError("lease", "ABORTED", "The lease was aborted.", { cause: options.signal?.reason }));
  const lose = (): void => lease.abort(stateError("lease", "LOST", "The lease has ended."));

  const acquire = Effect.gen(function* () {
    const deadline = now() + options.waitMs;
    while (true) {
      lease.signal.throwIfAborted();
      const claim = yield* Effect.orDieWith(storage.claim(name), failed);
      if (claim) return claim;
      if (now() >= deadline)
        throw stateError("lease", "TIMEOUT", `The lease was still held after ${options.waitMs} ms.`);
      yield* Effect.sleep(Math.min(RETRY_MS, deadline - now()));
    }
  });
  const hold = Effect.fnUntraced(function* (claim: Claim) {
    const verify = Effect.orDieWith(storage.commit([], claim), failed);
    const isLost = lossesFromNow(storage);
    const assertOwned = (): void => {
      if (isLost()) lose();
      lease.signal.throwIfAborted();
      if (storage.isSynchronous || storage.blocking) callSync(verify);
    };
    const result = yield* Effect.promise(async () => work({ signal: lease.signal, assertOwned }));
    lease.signal.throwIfAborted();
    yield* verify;
    return result;
  });

  if (options.signal?.aborted) abort();
  options.signal?.addEventListener("abort", abort);
  const forget = onEnd(() => {
    lose();
    generation.abort(lease.signal.reason);
  });
  const stopWatching = onLost(storage, lose);
  try {
    return await run(Effect.scoped(Effect.flatMap(acquire, hold)), generation.signal);
  } finally {
    lose();
    forget();
    stopWatching();
    options.signal?.removeEventListener("abort", abort);
  }
};
