import * as Effect from "effect/Effect";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Pass } from "../../domain/registrations/modes.js";
import { Reporter } from "../../services/host/reporter.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import type { StrayFaults } from "../cli/stray-faults.js";

/** Loads plugins for one command, and logs why any of them failed. */
export const loadPlugins = (pass: Pass, strays: StrayFaults, include?: (plugin: CatalogEntry) => boolean) =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const snapshot = yield* (yield* RegistrationModes).snapshot(pass, include);
    strays.blameOn(() => snapshot, reporter);
    for (const diagnostic of snapshot.diagnostics()) if (diagnostic.level === "error") reporter.report(diagnostic);
    return snapshot;
  });
