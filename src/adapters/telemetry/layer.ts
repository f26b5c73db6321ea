import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { TelemetryExport } from "../../services/ports/telemetry-export.js";

/** OTLP over HTTP. A host that exports nothing loads none of it. */
export const telemetryExportLayer: Layer.Layer<TelemetryExport> = Layer.succeed(TelemetryExport, {
  open: (plan, warn, link) =>
    Effect.acquireRelease(
      Effect.promise(async () => (await import("./otlp.js")).startOtlp(plan, warn, link)),
      ({ close }) => Effect.promise(close),
    ).pipe(Effect.map(({ record }) => record)),
});
