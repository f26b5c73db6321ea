import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { CronJob, CronRun } from "../../../domain/cron/job.js";
import { recordOf, section, wholeNumber } from "../../../domain/decode.js";
import type { CronStatus, RunReceipt } from "../../../services/cron/cron.js";
import { operation, shaped } from "../operation.js";

export interface Page {
  readonly total: number;
  readonly offset: number;
  readonly limit: number;
  readonly hasMore: boolean;
  readonly nextOffset: number | null;
}

export interface ListedJob extends CronJob, Pick<CronJob["state"], "nextRunAtMs" | "lastRunAtMs" | "lastRunStatus"> {
  readonly effectiveAgentId?: string;
}

const STATUSES = ["ok", "error", "skipped"] as const;

const DeliveryStatus = Schema.Literal("delivered", "not-delivered", "unknown", "not-requested");

/** Either names the job. */
const job = { id: Schema.String, jobId: Schema.String };

const page = {
  limit: wholeNumber(1, 200),
  offset: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  query: Schema.String,
  sortDir: Schema.Literal("asc", "desc"),
};

/** `Cron` checks these, as it does for plugins. */
const JobFields = recordOf(Schema.Unknown);

export const CronOperations = RpcGroup.make(
  operation("cron.add", { scope: "operator.admin", payload: JobFields, success: shaped<CronJob>() }),
  operation("cron.update", {
    scope: "operator.admin",
    payload: section({ ...job, patch: JobFields, expectedConfigRevision: Schema.String }),
    success: shaped<CronJob>(),
  }),
  operation("cron.remove", {
    scope: "operator.admin",
    payload: section(job),
    success: Schema.Struct({ ok: Schema.Literal(true), removed: Schema.Boolean }),
  }),
  operation("cron.run", {
    scope: "operator.admin",
    payload: section({ ...job, mode: Schema.Literal("force", "due", "if-enabled") }),
    success: shaped<RunReceipt>(),
  }),
  operation("cron.get", { scope: "operator.read", payload: section(job), success: shaped<CronJob>() }),
  operation("cron.list", {
    scope: "operator.read",
    payload: section({
      ...page,
      includeDisabled: Schema.Boolean,
      enabled: Schema.Literal("all", "enabled", "disabled"),
      agentId: Schema.String,
      scheduleKind: Schema.Literal("all", "at", "every", "cron", "on-exit", "stream"),
      lastRunStatus: Schema.Literal("all", "unknown", ...STATUSES),
      compact: Schema.Boolean,
      includeDeliveryPreviews: Schema.Boolean,
      sortBy: Schema.Literal("nextRunAtMs", "updatedAtMs", "name"),
    }),
    success: shaped<Page & { readonly jobs: ReadonlyArray<ListedJob>; readonly snapshotRevision: string }>(),
  }),
  operation("cron.runs", {
    scope: "operator.read",
    payload: section({
      ...job,
      ...page,
      scope: Schema.Literal("job", "all"),
      runId: Schema.String,
      status: Schema.Literal("all", ...STATUSES),
      statuses: Schema.Array(Schema.Literal(...STATUSES)),
      deliveryStatus: DeliveryStatus,
      deliveryStatuses: Schema.Array(DeliveryStatus),
    }),
    success: shaped<Page & { readonly entries: ReadonlyArray<CronRun> }>(),
  }),
  operation("cron.status", { scope: "operator.read", payload: section({}), success: shaped<CronStatus>() }),
  operation("wake", {
    scope: "operator.write",
    payload: Schema.Struct({
      mode: Schema.Literal("now", "next-heartbeat"),
      text: Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank")),
      sessionKey: Schema.optional(Schema.String),
      agentId: Schema.optional(Schema.String),
    }),
    success: Schema.Struct({ ok: Schema.Literal(true) }),
  }),
);
