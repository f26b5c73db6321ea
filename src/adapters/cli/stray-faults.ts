import { about } from "../../domain/diagnostics/diagnostic.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import { messageOf, stackOf } from "../../domain/text.js";
import type { Reporter } from "../../services/host/reporter.js";
import { findHost } from "../plugin-sdk/lib/host.js";

interface Stray {
  readonly thrown: unknown;
  /** The plugin whose service or hook set off the code that threw. A socket's error has no plugin in its stack. */
  readonly launchedBy: string | undefined;
}

/** The CLI owns its process, so a plugin's stray exception or rejection is logged there, and ends nothing. */
export class StrayFaults {
  private readonly early: Stray[] = [];
  private report = (stray: Stray): void => void this.early.push(stray);

  constructor() {
    for (const event of ["uncaughtException", "unhandledRejection"]) {
      process.on(event, (thrown) => this.report({ thrown, launchedBy: findHost()?.pluginId }));
    }
  }

  /** Faults are held back until there are plugins to lay them on, and a log that hides secrets. */
  blameOn(loaded: () => Snapshot, reporter: Reporter["Type"]): void {
    this.report = ({ thrown, launchedBy }) => {
      const problem = { code: "plugin_crashed", fix: "Mend the plugin, or disable it." } as const;
      const owners = [...loaded().outcomes.values()].flatMap((outcome) =>
        outcome.status === "loaded" ? [outcome.owner] : [],
      );
      const owner =
        owners.find(({ explain }) => explain(thrown).location) ?? owners.find(({ id }) => id === launchedBy);
      if (owner) {
        const { message, location, stack } = owner.explain(thrown);
        reporter.incident(about(owner, "error", { ...problem, message: `Uncaught: ${message}`, location }), stack);
        return;
      }
      const message = `Uncaught, and its stack names no loaded plugin: ${messageOf(thrown)}`;
      reporter.incident({ ...problem, level: "error", message, pluginId: launchedBy }, stackOf(thrown));
    };
    this.early.splice(0).forEach(this.report);
  }
}
