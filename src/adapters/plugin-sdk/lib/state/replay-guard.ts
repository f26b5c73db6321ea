/** A claimable dedupe over events, each of which may go by several keys. */
import type { Awaitable } from "../../../../domain/contract/values.js";
import { normalizeUniqueTrimmedStringList } from "../coerce/lists.js";
import { createClaimableDedupe, type Inflight } from "./claimable-dedupe.js";
import {
  type PersistentDedupeCheckOptions as CheckOptions,
  type PersistentDedupeOptions,
  scopedKey,
} from "./persistent-dedupe.js";

export interface ChannelReplayClaimHandle {
  /** Those of the event's keys that are new. */
  readonly keys: readonly string[];
  commit(options?: Omit<CheckOptions, "namespace">): Promise<boolean>;
  release(options?: { error?: unknown }): void;
}

type Refusal = { kind: "duplicate" } | Inflight;
type Claim = { kind: "claimed"; handle: ChannelReplayClaimHandle } | { kind: "invalid" } | Refusal;
type ErrorMode = "commit" | "release";

/** An event with no key cannot be told from another, so it is always handled. */
export const createChannelReplayGuard = <Event>(params: {
  dedupe: PersistentDedupeOptions;
  buildReplayKey: (event: Event) => string | readonly (string | null | undefined)[] | null | undefined;
  namespace?: (event: Event) => string | undefined;
}) => {
  const dedupe = createClaimableDedupe(params.dedupe);
  /** The keys that a handle holds. Only that handle may let them go. */
  const held = new Set<string>();
  const keysOf = (event: Event): string[] => normalizeUniqueTrimmedStringList([params.buildReplayKey(event)].flat());
  const scoped = (event: Event, options?: CheckOptions): CheckOptions => ({
    ...options,
    namespace: options?.namespace ?? params.namespace?.(event),
  });
  const forAny = async (keys: readonly string[], ask: (key: string) => Promise<boolean>): Promise<boolean> =>
    (await Promise.all(keys.map(ask))).includes(true);

  /** The first of `commit` and `release` settles it, so that a late call cannot touch another holder's claim. */
  const handleFor = (keys: readonly string[], call: CheckOptions): ChannelReplayClaimHandle => {
    const { namespace } = call;
    let settled: Promise<boolean> | undefined;
    for (const key of keys) held.add(scopedKey(key, namespace));
    const settle = (finish: (key: string) => Awaitable<boolean | void>): Promise<boolean> =>
      (settled ??= forAny(keys, async (key) => {
        held.delete(scopedKey(key, namespace));
        return (await finish(key)) === true;
      }));
    return {
      keys,
      commit: (options) => settle((key) => dedupe.commit(key, { ...call, ...options, namespace })),
      release: (options) => void settle((key) => dedupe.release(key, { ...options, namespace })),
    };
  };

  const claim = async (event: Event, options?: CheckOptions): Promise<Claim> => {
    const [keys, call] = [keysOf(event), scoped(event, options)];
    if (keys.length === 0) return { kind: "invalid" };
    const results = await Promise.all(keys.map((key) => dedupe.claim(key, call)));
    const won = keys.filter((_, at) => results[at]?.kind === "claimed");
    if (won.length > 0) return { kind: "claimed", handle: handleFor(won, call) };
    const waits = results.flatMap((result) => (result.kind === "inflight" ? [result.pending] : []));
    if (waits.length === 0) return { kind: "duplicate" };
    const pending = Promise.all(waits).then((firsts) => firsts.includes(true));
    pending.catch(() => {});
    return { kind: "inflight", pending };
  };

  return {
    claim,
    async shouldProcess(event: Event, options?: CheckOptions): Promise<boolean> {
      const result = await claim(event, options);
      return result.kind === "claimed" ? result.handle.commit() : result.kind === "invalid";
    },
    /** A failure releases the event for its next delivery, unless `onError` says "commit". */
    async processGuarded<T>(
      event: Event,
      process: () => Promise<T>,
      { dedupe: call, onError }: { dedupe?: CheckOptions; onError?: ErrorMode | ((error: unknown) => ErrorMode) } = {},
    ): Promise<{ kind: "processed"; value: T } | Refusal> {
      const result = await claim(event, call);
      if (result.kind === "duplicate" || result.kind === "inflight") return result;
      const handle = result.kind === "claimed" ? result.handle : undefined;
      try {
        const value = await process();
        await handle?.commit();
        return { kind: "processed", value };
      } catch (error) {
        try {
          if ((typeof onError === "function" ? onError(error) : onError) === "commit") await handle?.commit();
        } finally {
          handle?.release({ error });
        }
        throw error;
      }
    },
    hasRecent: (event: Event, options?: CheckOptions): Promise<boolean> =>
      forAny(keysOf(event), (key) => dedupe.hasRecent(key, scoped(event, options))),
    async forget(event: Event, options?: CheckOptions): Promise<boolean> {
      const call = scoped(event, options);
      return forAny(
        keysOf(event),
        async (key) => !held.has(scopedKey(key, call.namespace)) && dedupe.forget(key, call),
      );
    },
    warmup: dedupe.warmup,
    clearMemory: dedupe.clearMemory,
  };
};
