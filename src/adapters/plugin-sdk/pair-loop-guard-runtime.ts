import type { PairLoopGuardConfig } from "./lib/inbound/bot-loops.js";

export type { PairLoopGuardConfig };

const KEYS = ["enabled", "maxEventsPerWindow", "windowSeconds", "cooldownSeconds"] as const;

/** Later ones win. Nothing, if none of them sets a key. */
export const mergePairLoopGuardConfig = (
  ...configs: Array<PairLoopGuardConfig | undefined>
): PairLoopGuardConfig | undefined => {
  const set = configs.flatMap((config) =>
    KEYS.flatMap((key) => (config?.[key] === undefined ? [] : [[key, config[key]]])),
  );
  return set.length > 0 ? Object.fromEntries(set) : undefined;
};
