import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Exit from "effect/Exit";
import type { Kind, Outcome } from "../../domain/telemetry/measurement.js";

export type { Outcome };

/** Only its first call counts. */
export type End = (outcome: Outcome) => void;

/** A place in a trace. What is begun from it is a child of that place, in whichever fiber or callback. */
export interface Probe {
  begin(kind: Kind, pluginId: string, name: string): End;
}

/**
 * Spans and metrics of the time that is spent in plugins. It is on when the config asks for export, and for any fiber
 * that has a tracer of the application's. A name must be one that a plugin registered, never one that a caller sent.
 */
export class Telemetry extends Context.Tag("chela/Telemetry")<
  Telemetry,
  {
    /** Starts timing a piece of a plugin's work, and gives the way to end it. Nothing when telemetry is off. */
    readonly begin: (kind: Kind, pluginId: string, name: string) => End | undefined;
    /** The running fiber's place. Nothing when telemetry is off. */
    readonly probe: () => Probe | undefined;
    /** Times `work`, as the parent of all that is begun in it. Call it in the fiber that is to run the result. */
    readonly measure: <A, E>(
      kind: Kind,
      pluginId: string,
      name: string,
      work: Effect.Effect<A, E>,
      outcomeOf: (exit: Exit.Exit<A, E>) => Outcome,
    ) => Effect.Effect<A, E>;
    /** Keeps the running fiber's place for work that another fiber will do. */
    readonly carry: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E>;
    /** Starts, stops or replaces the export, if the adopted config asks for another. Calls must not overlap. */
    readonly followConfig: Effect.Effect<void>;
  }
>() {}
