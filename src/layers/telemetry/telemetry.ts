import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as FiberRef from "effect/FiberRef";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import { subjectTable } from "../../domain/telemetry/measurement.js";
import type { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Telemetry } from "../../services/host/telemetry.js";
import type { Environment } from "../../services/ports/environment.js";
import type { Storage } from "../../services/ports/storage.js";
import type { TelemetryExport } from "../../services/ports/telemetry-export.js";
import { makeLiveExport } from "./live-export.js";
import { DEFAULT_TRACER, type Instruments, Place } from "./place.js";

export const telemetryLayer: Layer.Layer<
  Telemetry,
  never,
  Environment | HostConfig | Reporter | Storage | TelemetryExport
> = Layer.scoped(
  Telemetry,
  Effect.gen(function* () {
    const { current: exporting, followConfig } = yield* makeLiveExport;
    const hostTracer = yield* Effect.tracer;
    const subjectOf = subjectTable((yield* Reporter).redact);
    const instruments: Instruments = {
      clock: yield* Effect.clock,
      subjectOf,
      record: (measurement) => exporting()?.record(measurement),
    };
    // Not Effect's parent span, under which every error would reach its caller wrapped in a proxy.
    const current = FiberRef.unsafeMake<Place | undefined>(undefined);

    const probe = (): Place | undefined => {
      const fiber = Option.getOrUndefined(Fiber.getCurrentFiber());
      const within = fiber?.getFiberRef(current);
      if (within) return within;
      const tracer = fiber?.currentTracer ?? hostTracer;
      const traced = tracer !== DEFAULT_TRACER && fiber?.getFiberRef(FiberRef.currentTracerEnabled) !== false;
      if (!traced && !exporting()) return undefined;
      const sampled = Math.random() < (exporting()?.sampleRate ?? 0);
      return new Place(instruments, traced ? tracer : DEFAULT_TRACER, traced ? fiber?.currentSpan : undefined, sampled);
    };

    return {
      followConfig,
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
