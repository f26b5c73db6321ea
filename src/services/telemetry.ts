import * as Context from "effect/Context";

export type Outcome = "ok" | "error" | "aborted";

/** Spans and metrics of the time that is spent in plugins. */
export class Telemetry extends Context.Tag("chela/Telemetry")<
  Telemetry,
  {
    /** Starts timing a piece of a plugin's work, and gives the way to end it. Nothing when telemetry is off. */
    readonly begin: (
      kind: "route" | "method" | "service" | "reload",
      pluginId: string,
      name: string,
    ) => ((outcome: Outcome) => void) | undefined;
  }
>() {}
