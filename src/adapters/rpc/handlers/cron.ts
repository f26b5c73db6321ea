import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { CronJob } from "../../../domain/cron/job.js";
import { homeOf } from "../../../domain/cron/run.js";
import { Cron } from "../../../services/cron.js";
import { HostConfig } from "../../../services/host-config.js";
import type { CronOperations, Page } from "../groups/cron.js";
import type { Handlers } from "../handler.js";
import type { OperationError } from "../operation-error.js";
import { invalidRequest } from "../refusals.js";

const idIn = ({ id, jobId }: { id?: string; jobId?: string }): Effect.Effect<string, OperationError> => {
  const given = id || jobId;
  return given ? Effect.succeed(given) : Effect.fail(invalidRequest("id is required.", "Name the job."));
};

const pageOf = <A>(all: ReadonlyArray<A>, offset: number, limit: number): [ReadonlyArray<A>, Page] => {
  const hasMore = offset + limit < all.length;
  const page = { total: all.length, offset, limit, hasMore, nextOffset: hasMore ? offset + limit : null };
  return [all.slice(offset, offset + limit), page];
};

const mentions = (query: string, ...texts: ReadonlyArray<string | undefined>): boolean =>
  texts.join("\n").toLowerCase().includes(query.trim().toLowerCase());

/** The store gives jobs by their next times. */
const ORDERS: Record<"nextRunAtMs" | "updatedAtMs" | "name", (a: CronJob, b: CronJob) => number> = {
  nextRunAtMs: () => 0,
  updatedAtMs: (a, b) => a.updatedAtMs - b.updatedAtMs,
  name: (a, b) => a.name.localeCompare(b.name),
};

export const cronHandlers: Effect.Effect<Handlers<typeof CronOperations>, never, Cron | HostConfig> = Effect.zipWith(
  Cron,
  HostConfig,
  (cron, config): Handlers<typeof CronOperations> => ({
    "cron.add": (job) => cron.add(job),
    "cron.update": (params) =>
      Effect.flatMap(idIn(params), (id) => cron.update(id, params.patch, params.expectedConfigRevision)),
    "cron.remove": (params) =>
      Effect.map(Effect.flatMap(idIn(params), cron.remove), (removed) => ({ ok: true, removed })),
    "cron.run": (params) => Effect.flatMap(idIn(params), (id) => cron.run(id, params.mode ?? "force")),
    "cron.get": (params) => Effect.flatMap(idIn(params), cron.get),
    "cron.status": () => cron.status,
    "cron.list": ({ includeDisabled, enabled, agentId, query = "", sortBy, sortDir, offset = 0, limit = 200 }) =>
      Effect.map(cron.list, (all) => {
        const shown = enabled ?? (includeDisabled ? "all" : "enabled");
        const agentOf = (job: CronJob) => Either.getOrUndefined(homeOf(config.roster, job))?.agentId ?? job.agentId;
        const found = all
          .filter((job) => shown === "all" || job.enabled === (shown === "enabled"))
          .filter((job) => !agentId || agentOf(job) === agentId.toLowerCase())
          .filter((job) => mentions(query, job.id, job.name, job.description))
          .sort(ORDERS[sortBy ?? "nextRunAtMs"]);
        const [jobs, page] = pageOf(sortDir === "desc" ? found.reverse() : found, offset, limit);
        return { jobs, ...page };
      }),
    "cron.runs": ({ scope, runId, status = "all", deliveryStatus, query = "", sortDir, ...params }) =>
      Effect.gen(function* () {
        const isOfAll = scope === "all" || (scope === undefined && !params.id && !params.jobId);
        const found = (yield* cron.runs(isOfAll ? undefined : yield* idIn(params)))
          .filter((run) => (runId ?? run.runId) === run.runId && (status === "all" || run.status === status))
          .filter((run) => (deliveryStatus ?? run.deliveryStatus) === run.deliveryStatus)
          .filter((run) => mentions(query, run.jobName, run.summary, run.error));
        const [entries, page] = pageOf(
          sortDir === "asc" ? found.reverse() : found,
          params.offset ?? 0,
          params.limit ?? 50,
        );
        return { entries, ...page };
      }),
    wake: (request) => Effect.as(cron.wake(request), { ok: true }),
  }),
);
