import { randomBytes } from "node:crypto";
import { pruneMapToMaxSize } from "../../collection-runtime.js";
import { isApprovalNotFoundError } from "../errors/inspect.js";

const MAX_BINDINGS = 1_024;

type Settled<Binding, Result> =
  | { kind: "missing" | "in-flight" }
  | { kind: "not-found"; binding: Binding }
  | { kind: "settled"; binding: Binding; result: Result };

/** The tokens behind the buttons of a channel's approval cards. Each settles once, and the oldest give way to new ones. */
export const createNativeApprovalControlRegistry = <Binding extends { token: string; expiresAtMs: number }>(options: {
  /** Whether a token that expires while it is being settled may be settled again, once it is registered anew. */
  releaseClaimOnLookupExpiry: boolean;
  onComplete?: (binding: Binding) => void;
}) => {
  const live = new Map<string, Binding>();
  const claimed = new Set<string>();

  const forget = (token: string, releases = true): void => {
    live.delete(token);
    if (releases) claimed.delete(token);
  };
  const retire = (token: string): void => {
    const binding = live.get(token);
    forget(token);
    if (binding) options.onComplete?.(binding);
  };
  const get = (token: string): Binding | null => {
    if ((live.get(token)?.expiresAtMs ?? Infinity) <= Date.now())
      forget(token, options.releaseClaimOnLookupExpiry === true);
    return live.get(token) ?? null;
  };

  return {
    createToken: (): string => randomBytes(18).toString("base64url"),
    /** False for one that has expired already. */
    register: (binding: Binding): boolean => {
      const isLive = binding.expiresAtMs > Date.now();
      if (isLive) {
        forget(binding.token, false);
        pruneMapToMaxSize(live.set(binding.token, binding), MAX_BINDINGS);
      }
      return isLive;
    },
    get,
    values: (): IterableIterator<Binding> => live.values(),
    pruneExpired: (nowMs: number): void => {
      for (const { token, expiresAtMs } of live.values()) if (expiresAtMs <= nowMs) forget(token);
    },
    unregister: (tokens: ReadonlyArray<string>): void => tokens.forEach(retire),
    /** A failure leaves the token for another try, unless the approval itself has gone. */
    settle: async <Result>(
      token: string,
      decide: (binding: Binding) => Promise<Result>,
    ): Promise<Settled<Binding, Result>> => {
      const binding = get(token);
      if (!binding || claimed.has(token)) return { kind: binding ? "in-flight" : "missing" };
      claimed.add(token);
      let outcome: Settled<Binding, Result> = { kind: "not-found", binding };
      try {
        outcome = { kind: "settled", binding, result: await decide(binding) };
      } catch (thrown) {
        if (!isApprovalNotFoundError(thrown)) throw thrown;
      } finally {
        claimed.delete(token);
      }
      retire(token);
      return outcome;
    },
  };
};
