import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as FiberRef from "effect/FiberRef";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import { secretsIn } from "../../domain/config/redaction.js";
import { planExport } from "../../domain/telemetry/export-plan.js";
import { subjectTable } from "../../domain/telemetry/measurement.js";
import { Environment } from "../../services/environment.js";
import { HostConfig } from "../../services/host-config.js";
import { Reporter } from "../../services/reporter.js";
import { Telemetry } from "../../services/telemetry.js";
import { TelemetryExport } from "../../services/telemetry-export.js";
import { DEFAULT_TRACER, type Instruments, Place } from "./place.js";

/** Collectors name their key headers as they like. A shorter value is likelier to be a tenant's name. */
const KEY_LENGTH = 16;

const startExport = Effect.gen(function* () {
  const reporter = yield* Reporter;
  const plan = planExport((yield* HostConfig).settings.diagnostics, (yield* Environment).variables);
  for (const problem of plan?.problems ?? []) reporter.report({ level: "warn", ...problem });
  if (!plan?.traces && !plan?.metrics) return undefined;

  const headers = [plan.traces?.headers ?? {}, plan.metrics?.headers ?? {}];
  const long = headers.flatMap((each) => Object.values(each)).filter(({ length }) => length >= KEY_LENGTH);
  for (const secret of [...secretsIn(headers), ...long]) reporter.conceal(secret);

  const exporter = yield* (yield* TelemetryExport).open(plan, (problem) =>
    reporter.incident({ level: "warn", ...problem }),
  );
  return { exporter, sampleRate: plan.traces ? plan.sampleRate : 0 };
});

export const telemetryLayer: Layer.Layer<Telemetry, never, Environment | HostConfig | Reporter | TelemetryExport> =
  Layer.scoped(
    Telemetry,
    Effect.gen(function* () {
      const { exporter, sampleRate = 0 } = (yield* startExport) ?? {};
      const hostTracer = yield* Effect.tracer;
      const subjectOf = subjectTable((yield* Reporter).redact);
      const instruments: Instruments = { clock: yield* Effect.clock, subjectOf, exporter };
      // Not Effect's parent span, under which every error would reach its caller wrapped in a proxy.
      const current = FiberRef.unsafeMake<Place | undefined>(undefined);

      const probe = (): Place | undefined => {
        const fiber = Option.getOrUndefined(Fiber.getCurrentFiber());
        const within = fiber?.getFiberRef(current);
        if (within) return within;
        const tracer = fiber?.currentTracer ?? hostTracer;
        const traced = tracer !== DEFAULT_TRACER && fiber?.getFiberRef(FiberRef.currentTracerEnabled) !== false;
        if (!traced && !exporter) return undefined;
        const sampled = Math.random() < sampleRate;
        return new Place(
          instruments,
          traced ? tracer : DEFAULT_TRACER,
          traced ? fiber?.currentSpan : undefined,
          sampled,
        );
      };

      return {
        probe,
        begin: (kind, pluginId, name) => probe()?.begin(kind, pluginId, name),
        measure: (kind, pluginId, name, work, outcomeOf) => {
          const place = probe();
          if (!place) return work;
          return Effect.acquireUseRelease(
            Effect.sync(() => place.enter(kind, pluginId, name)),
            ({ inside }) => Effect.locally(work, current, inside),
            ({ end }, exit) => Effect.sync(() => end(outcomeOf(exit))),
          );
        },
        carry: (work) => {
          const place = probe();
          return place ? Effect.locally(work, current, place) : work;
        },
      };
    }),
  );
