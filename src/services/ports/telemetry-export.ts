import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { StoreLink } from "../../domain/storage/link.js";
import type { ExportPlan } from "../../domain/telemetry/export-plan.js";
import type { Measurement } from "../../domain/telemetry/measurement.js";

/** Port: the way to a collector. */
export class TelemetryExport extends Context.Tag("chela/TelemetryExport")<
  TelemetryExport,
  {
    /** Gives the function that takes measurements, which never waits. Closing the scope sends what is left. */
    readonly open: (
      plan: ExportPlan,
      warn: (problem: Problem) => void,
      link?: StoreLink,
    ) => Effect.Effect<(measurement: Measurement) => void, never, Scope.Scope>;
  }
>() {}
