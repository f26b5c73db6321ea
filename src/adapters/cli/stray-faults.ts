import { about } from "../../domain/diagnostics/diagnostic.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import { messageOf } from "../../domain/text.js";
import type { Reporter } from "../../services/reporter.js";

/** The CLI owns its process, so a plugin's stray exception or rejection is logged there, and ends nothing. */
export class StrayFaults {
  private readonly early: unknown[] = [];
  private report = (thrown: unknown): void => void this.early.push(thrown);

  constructor() {
    for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, (thrown) => this.report(thrown));
  }

  /** Faults are held back until there are plugins to lay them on, and a log that hides secrets. */
  blameOn(loaded: () => Snapshot, reporter: Reporter["Type"]): void {
    this.report = (thrown) => {
      const problem = { code: "plugin_crashed", fix: "Mend the plugin, or disable it." } as const;
      for (const outcome of loaded().outcomes.values()) {
        if (outcome.status !== "loaded") continue;
        const { message, location, stack } = outcome.owner.explain(thrown);
        if (!location) continue;
        reporter.incident(
          about(outcome.owner, "error", { ...problem, message: `Uncaught: ${message}`, location }),
          stack,
        );
        return;
      }
      const message = `Uncaught, and its stack names no loaded plugin: ${messageOf(thrown)}`;
      reporter.incident({ ...problem, level: "error", message }, (thrown as Error | undefined)?.stack);
    };
    this.early.splice(0).forEach(this.report);
  }
}
