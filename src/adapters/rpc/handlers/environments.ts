import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Code } from "../../../domain/diagnostics/codes.js";
import { type EnvironmentSummary, summaryOf } from "../../../domain/workers/summary.js";
import type { Worker } from "../../../domain/workers/worker.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { type WorkerFailure, Workers } from "../../../services/workers/workers.js";
import type { EnvironmentOperations } from "../groups/environments.js";
import type { Handlers } from "../handler.js";
import { refusal } from "../refusals.js";

const GATEWAY: EnvironmentSummary = {
  id: "gateway",
  type: "local",
  label: "Gateway local",
  status: "available",
  platform: process.platform,
  sessionHost: true,
  trust: "persistent",
  capabilities: ["agent.run", "sessions", "tools", "workspace"],
};

const CALLERS_FAULTS: ReadonlyArray<Code> = [
  "request_invalid",
  "worker_not_found",
  "worker_profile_not_found",
  "worker_profile_invalid",
  "worker_key_reused",
];

const summarised = (work: Effect.Effect<Worker, WorkerFailure>) =>
  Effect.zipWith(work, Clock.currentTimeMillis, summaryOf).pipe(
    Effect.catchTag("WorkerError", (error) => {
      const more = error.workerId ? { details: { environmentId: error.workerId } } : {};
      return Effect.fail(refusal(CALLERS_FAULTS.includes(error.code) ? "INVALID_REQUEST" : "UNAVAILABLE", error, more));
    }),
  );

type EnvironmentHandlers = Handlers<typeof EnvironmentOperations>;

export const environmentHandlers: Effect.Effect<EnvironmentHandlers, never, Workers | HostConfig> = Effect.zipWith(
  Workers,
  HostConfig,
  (workers, config): EnvironmentHandlers => ({
    "environments.list": ({ projection }) =>
      Effect.gen(function* () {
        const profiles = Object.entries(config.settings.cloudWorkers?.profiles ?? {}).map(([id, { provider }]) => ({
          id,
          providerId: provider.trim(),
        }));
        const now = yield* Clock.currentTimeMillis;
        const environments = projection ? [] : [GATEWAY, ...(yield* workers.list).map((one) => summaryOf(one, now))];
        return { environments, ...(profiles.length > 0 && { profiles }) };
      }),
    "environments.status": ({ environmentId }) =>
      environmentId === GATEWAY.id ? Effect.succeed(GATEWAY) : summarised(workers.get(environmentId)),
    "environments.create": ({ profileId, idempotencyKey }) => summarised(workers.create(profileId, idempotencyKey)),
    "environments.destroy": ({ environmentId }) => summarised(workers.destroy(environmentId)),
  }),
);
