/** Splits a batch into the jobs that a provider's upload limits allow. */
import { runTasksWithConcurrency } from "../timing/concurrency.js";

export interface EmbeddingBatchExecutionParams {
  wait: boolean;
  pollIntervalMs: number;
  timeoutMs: number;
  concurrency: number;
  debug?: (message: string, data?: Record<string, unknown>) => void;
}

interface Caps {
  maxRequests: number;
  maxJsonlBytes?: number;
  debugLabel: string;
}

type Batch<Request> = EmbeddingBatchExecutionParams & { requests: Request[] };

interface Group<Request> {
  group: Request[];
  groupIndex: number;
  groups: number;
}

/** A group's file is its requests as JSON, with a line break between them. One request that is over the cap goes alone. */
const split = <Request>(requests: Request[], { maxRequests, maxJsonlBytes }: Caps): Request[][] => {
  const groups: Request[][] = [];
  let bytes = 0;
  for (const request of requests) {
    const size = Buffer.byteLength(JSON.stringify(request));
    const last = groups.at(-1);
    bytes += 1 + size;
    if (last && last.length < maxRequests && bytes <= (maxJsonlBytes || Infinity)) last.push(request);
    else {
      groups.push([request]);
      bytes = size;
    }
  }
  return groups;
};

/** No job starts after one has failed. A job that the provider finds too large may be tried again in halves. */
export const runEmbeddingBatchGroups = async <Request>(
  params: Batch<Request> &
    Caps & {
      runGroup(
        job: Group<Request> & { byCustomId: Map<string, number[]>; pollIntervalMs: number; timeoutMs: number },
      ): Promise<void>;
      shouldSplitGroupOnError?(error: unknown, group: Request[]): boolean;
      onSplitGroup?(halving: Group<Request> & { error: unknown; parts: Request[][]; depth: number }): void;
    },
): Promise<Map<string, number[]>> => {
  const { requests, wait, concurrency, pollIntervalMs, timeoutMs } = params;
  const byCustomId = new Map<string, number[]>();
  const all = split(requests, params);
  const groups = all.length;
  const run = async (group: Request[], groupIndex: number, depth = 0): Promise<void> => {
    try {
      await params.runGroup({ group, groupIndex, groups, byCustomId, pollIntervalMs, timeoutMs });
    } catch (error) {
      if (group.length < 2 || !params.shouldSplitGroupOnError?.(error, group)) throw error;
      const half = Math.ceil(group.length / 2);
      const parts = [group.slice(0, half), group.slice(half)];
      params.onSplitGroup?.({ error, group, parts, groupIndex, groups, depth });
      for (const part of parts) await run(part, groupIndex, depth + 1);
    }
  };
  params.debug?.(params.debugLabel, { requests: requests.length, groups, wait, concurrency });
  const tasks = all.map((group, index) => () => run(group, index));
  const { hasError, firstError } = await runTasksWithConcurrency({ tasks, limit: concurrency, errorMode: "stop" });
  if (hasError) throw firstError;
  return byCustomId;
};

export const buildEmbeddingBatchGroupOptions = <Request>(
  { requests, wait, pollIntervalMs, timeoutMs, concurrency, debug }: Batch<Request>,
  { maxRequests, maxJsonlBytes, debugLabel }: Caps,
): Batch<Request> & Caps => ({
  ...{ requests, wait, pollIntervalMs, timeoutMs, concurrency, debug },
  ...{ maxRequests, maxJsonlBytes, debugLabel },
});
