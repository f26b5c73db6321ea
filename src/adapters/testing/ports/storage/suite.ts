import { func, object, optional, where } from "../../../../domain/shape.js";
import type { Storage } from "../../../../services/ports/storage.js";
import { configCheck } from "../../../presets/argument-checks.js";
import { type Adapter, type ContractCase, casesOf } from "../cases.js";
import { claimRules } from "./claims.js";
import { commitRules } from "./commits.js";
import { checkHistories } from "./history.js";
import { recordRules } from "./records.js";
import { onEmptyStore, type Trial } from "./store.js";

export interface StorageContractOptions {
  /** Chooses the random histories. It is 1 by default, so a failure repeats. */
  readonly seed?: number;
  /** How many histories are tried, each on a store of its own. It is 30 by default. */
  readonly runs?: number;
}

const check = configCheck({
  emptyStore: func,
  options: object({
    seed: optional(where(Number.isSafeInteger, "must be a whole number")),
    runs: optional(where((runs) => Number.isSafeInteger(runs) && Number(runs) > 0, "must be a whole number above 0")),
  }),
});

/**
 * What every adapter of `Storage` must do. `emptyStore` gives a layer over a new, empty store. Each build of that layer
 * is another host of the same store.
 */
export const storageContract = (
  emptyStore: () => Adapter<Storage>,
  options: StorageContractOptions = {},
): ContractCase[] => {
  check(emptyStore, options);
  const { seed = 1, runs = 30 } = options;
  const withTrial = (use: (trial: Trial) => Promise<void>): Promise<void> => onEmptyStore(emptyStore, use);
  const histories = {
    "any history of two hosts agrees with a plain list of records": () => checkHistories(withTrial, seed, runs),
  };
  return [
    ...casesOf("Storage", { ...recordRules, ...commitRules, ...claimRules }, withTrial),
    ...casesOf<void>("Storage", histories, (use) => use()),
  ];
};
