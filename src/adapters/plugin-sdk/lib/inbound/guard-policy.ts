/** Limits for a channel of encrypted direct messages, which it applies before it spends time on decrypting. */

import { resolveIntegerOption } from "../coerce/bounds.js";

const SIZES = { maxCiphertextBytes: 16 * 1024, maxPlaintextBytes: 8 * 1024 };
const RATES = { windowMs: 60_000, maxPerSenderPerWindow: 20, maxGlobalPerWindow: 200, maxTrackedSenderKeys: 4096 };

export type DirectDmPreCryptoGuardPolicy = typeof SIZES & {
  allowedKinds: ReadonlyArray<number>;
  maxFutureSkewSec: number;
  rateLimit: typeof RATES;
};

export type DirectDmPreCryptoGuardPolicyOverrides = Partial<Omit<DirectDmPreCryptoGuardPolicy, "rateLimit">> & {
  rateLimit?: Partial<typeof RATES>;
};

const over = <Name extends string>(defaults: Record<Name, number>, given?: Partial<Record<NoInfer<Name>, number>>) =>
  Object.fromEntries(
    (Object.keys(defaults) as Name[]).map((name) => [
      name,
      resolveIntegerOption(given?.[name], defaults[name], { min: 1 }),
    ]),
  ) as Record<Name, number>;

export const createDirectDmPreCryptoGuardPolicy = (
  given: DirectDmPreCryptoGuardPolicyOverrides = {},
): DirectDmPreCryptoGuardPolicy => ({
  allowedKinds: given.allowedKinds ?? [4],
  maxFutureSkewSec: resolveIntegerOption(given.maxFutureSkewSec, 120, { min: 0 }),
  ...over(SIZES, given),
  rateLimit: over(RATES, given.rateLimit),
});
