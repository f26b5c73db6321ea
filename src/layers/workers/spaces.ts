import type { Query } from "../../domain/storage/records.js";

/** By id. A worker's rank is the time at which its provider is due a call. */
export const WORKERS = "workers/records";
/** A worker's id, by its idempotency key. */
export const REQUESTS = "workers/requests";

export const NEVER = Number.MAX_SAFE_INTEGER;

/** The workers that have something left to do. */
export const PENDING: Query = { orderBy: "rank", maxRank: NEVER - 1 };
