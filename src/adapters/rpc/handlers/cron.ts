import { createHash } from "node:crypto";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Roster } from "../../../domain/config/agents.js";
import type { CronJob } from "../../../domain/cron/job.js";
import { hasPlaceholder, masked, unmasked } from "../../../domain/cron/masking.js";
import { homeOf } from "../../../domain/cron/run.js";
import { getIn } from "../../../domain/data.js";
import { Cron } from "../../../services/cron/cron.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { CronOperations, ListedJob, Page } from "../groups/cron.js";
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

const passes = (wanted: string | ReadonlyArray<string> = "all", value = "unknown"): boolean =>
  wanted === "all" || [wanted].flat().includes(value);

const listed = (roster: Roster, job: CronJob): ListedJob => {
  const { nextRunAtMs, lastRunAtMs, lastRunStatus } = job.state;
  const effectiveAgentId = Either.getOrUndefined(homeOf(roster, job))?.agentId ?? job.agentId ?? undefined;
  return { ...job, nextRunAtMs, lastRunAtMs, lastRunStatus, effectiveAgentId };
};

/** Pages with one revision are of one list. OpenClaw's CLI refuses a page that has none. */
const revisionOf = (jobs: ReadonlyArray<CronJob>): string =>
  createHash("sha256")
    .update(jobs.map(({ id, configRevision }) => `${id} ${configRevision}`).join())
    .digest("base64url");

/** The store gives jobs by their next times. */
const ORDERS: Record<"nextRunAtMs" | "updatedAtMs" | "name", (a: CronJob, b: CronJob) => number> = {
  nextRunAtMs: () => 0,
  updatedAtMs: (a, b) => a.updatedAtMs - b.updatedAtMs,
  name: (a, b) => a.name.localeCompare(b.name),
};

export const cronHandlers: Effect.Effect<
  Handlers<typeof CronOperations>,
  never,
  Cron | HostConfig | Reporter
> = Effect.gen(function* () {
  const cron = yield* Cron;
  const config = yield* HostConfig;
  const { maskKnown } = yield* Reporter;
  const mask = <A>(value: A): A => masked(value, maskKnown);

  return {
    "cron.add": Effect.fnUntraced(function* (given) {
      const key = getIn(given, ["declarationKey"]);
      const jobs = key && hasPlaceholder(given) ? yield* cron.list : [];
      const twin = jobs.find(({ declarationKey }) => mask(declarationKey) === key);
      return mask(yield* cron.add(yield* unmasked(given, twin, maskKnown)));
    }),
    "cron.update": Effect.fnUntraced(function* ({ patch, expectedConfigRevision, ...params }) {
      const id = yield* idIn(params);
      const job = hasPlaceholder(patch) ? yield* cron.get(id) : undefined;
      return mask(yield* cron.update(id, yield* unmasked(patch, job, maskKnown), expectedConfigRevision));
    }),
    "cron.remove": (params) =>
      Effect.gen(function* () {
        const { id } = yield* cron.get(yield* idIn(params));
        return { ok: true, removed: yield* cron.remove(id) } as const;
      }),
    "cron.run": ({ mode, ...params }) =>
      Effect.gen(function* () {
        const { id, enabled } = yield* cron.get(yield* idIn(params));
        if (mode === "if-enabled" && !enabled) return { ok: true, ran: false, reason: "disabled" } as const;
        return yield* cron.run(id, mode === "due" ? "due" : "force");
      }),
    "cron.get": (params) => idIn(params).pipe(Effect.flatMap(cron.get), Effect.map(mask)),
    "cron.status": () => cron.status,
    "cron.list": ({ includeDisabled, enabled, agentId, query = "", sortBy, sortDir, ...params }) =>
      Effect.map(cron.list, (all) => {
        const shown = enabled ?? (includeDisabled ? "all" : "enabled");
        const found = all
          // Masked first, so that `query` cannot spell a secret out.
          .map((job) => mask(listed(config.roster, job)))
          .filter((job) => passes(shown, job.enabled ? "enabled" : "disabled"))
          .filter((job) => passes(params.scheduleKind, job.schedule.kind))
          .filter((job) => passes(params.lastRunStatus, job.lastRunStatus))
          .filter((job) => !agentId || job.effectiveAgentId === agentId.toLowerCase())
          .filter((job) => mentions(query, job.id, job.name, job.description))
          .sort(ORDERS[sortBy ?? "nextRunAtMs"]);
        if (sortDir === "desc") found.reverse();
        const [jobs, page] = pageOf(found, params.offset ?? 0, params.limit ?? 200);
        return { jobs, snapshotRevision: revisionOf(found), ...page };
      }),
    "cron.runs": ({ scope, runId, query = "", sortDir, ...params }) =>
      Effect.gen(function* () {
        const isOfAll = scope === "all" || (scope === undefined && !params.id && !params.jobId);
        const id = isOfAll ? undefined : yield* idIn(params);
        const runs = mask(yield* cron.runs(id));
        // A job that is gone may have left a history. An id with neither is a mistake.
        if (id && runs.length === 0) yield* cron.get(id);
        const found = runs
          .filter((run) => (runId ?? run.runId) === run.runId)
          .filter((run) => passes(params.statuses ?? params.status, run.status))
          .filter((run) => passes(params.deliveryStatuses ?? params.deliveryStatus, run.deliveryStatus))
          .filter((run) => mentions(query, run.jobName, run.summary, run.error));
        const [entries, page] = pageOf(
          sortDir === "asc" ? found.reverse() : found,
          params.offset ?? 0,
          params.limit ?? 50,
        );
        return { entries, ...page };
      }),
    wake: (request) => Effect.as(cron.wake(request), { ok: true }),
  } satisfies Handlers<typeof CronOperations>;
});
