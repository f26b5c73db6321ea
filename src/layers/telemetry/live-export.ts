import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { secretsIn } from "../../domain/config/redaction.js";
import { sameData } from "../../domain/data.js";
import { type ExportPlan, planExport } from "../../domain/telemetry/export-plan.js";
import type { Measurement } from "../../domain/telemetry/measurement.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { Storage } from "../../services/ports/storage.js";
import { TelemetryExport } from "../../services/ports/telemetry-export.js";

/** Collectors name their key headers as they like. A shorter value is likelier to be a tenant's name. */
const KEY_LENGTH = 16;

interface OpenExport {
  readonly record: (measurement: Measurement) => void;
  readonly sampleRate: number;
  readonly scope: Scope.CloseableScope;
}

interface LiveExport {
  /** Nothing while export is off. */
  readonly current: () => OpenExport | undefined;
  readonly followConfig: Effect.Effect<void>;
}

const keysIn = ({ traces, metrics }: ExportPlan): ReadonlyArray<string> =>
  [traces?.headers ?? {}, metrics?.headers ?? {}].flatMap((headers) => [
    ...secretsIn(headers),
    ...Object.values(headers).filter(({ length }) => length >= KEY_LENGTH),
  ]);

/** The export that the config asks for. A new one is open before the old one closes, so no measurement is missed. */
export const makeLiveExport: Effect.Effect<
  LiveExport,
  never,
  Environment | HostConfig | Reporter | Scope.Scope | Storage | TelemetryExport
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const { variables } = yield* Environment;
  const reporter = yield* Reporter;
  const port = yield* TelemetryExport;
  const { link } = yield* Storage;
  const hostScope = yield* Effect.scope;
  let followed: ExportPlan | undefined;
  let current: OpenExport | undefined;

  const open = (plan: ExportPlan): Effect.Effect<OpenExport> =>
    Effect.gen(function* () {
      keysIn(plan).forEach(reporter.conceal);
      const scope = yield* Scope.fork(hostScope, ExecutionStrategy.sequential);
      const opening = port.open(plan, (problem) => reporter.incident({ level: "warn", ...problem }), link);
      return { record: yield* Scope.extend(opening, scope), sampleRate: plan.traces ? plan.sampleRate : 0, scope };
    });

  const followConfig = Effect.gen(function* () {
    const plan = planExport(config.settings.diagnostics, variables);
    if (sameData(plan, followed)) return;
    followed = plan;
    reporter.revise(({ code }) => code === "telemetry_unsupported");
    for (const problem of plan?.problems ?? []) reporter.report({ level: "warn", ...problem });
    const before = current;
    current = plan?.traces || plan?.metrics ? yield* open(plan) : undefined;
    if (before) yield* Scope.close(before.scope, Exit.void);
  }).pipe(Effect.uninterruptible);

  yield* followConfig;
  return { current: () => current, followConfig };
});
