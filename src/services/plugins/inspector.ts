import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import type { HostReport } from "../../domain/reports/host-report.js";

/** Says what each plugin is and does, and what is amiss. It loads nothing: give it a snapshot, live or not. */
export class Inspector extends Context.Tag("chela/Inspector")<
  Inspector,
  {
    /** Runs the snapshot's tool factories, as for the default agent. `known` are the diagnostics of its loading. */
    readonly describe: (snapshot: Snapshot, known: ReadonlyArray<Diagnostic>) => Effect.Effect<HostReport>;
    /** What is wrong with the enabled plugins' skills, as they are on disk now. */
    readonly checkSkills: Effect.Effect<ReadonlyArray<Diagnostic>>;
  }
>() {}
