import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Pass } from "../../domain/registrations/modes.js";
import type { LoadOutcome, Report, Snapshot } from "../../domain/registrations/snapshot.js";

export interface RegistrationModesService {
  /**
   * Imports one plugin and has it register. `report` also hears what it does wrong later, such as registering late.
   * @internal
   */
  readonly load: (plugin: CatalogEntry, pass: Pass, report: Report) => Effect.Effect<LoadOutcome, never, Scope.Scope>;
  /** Loads and commits: `before`, with all that the plugin registered, or nothing if it failed. @internal */
  readonly extend: (
    before: Snapshot,
    plugin: CatalogEntry,
    pass: Pass,
    report: Report,
  ) => Effect.Effect<Snapshot, never, Scope.Scope>;
  /** Loads the plugins that `include` picks, of those enabled, apart from the live registry and its diagnostics. */
  readonly snapshot: (
    pass: Pass,
    include?: (plugin: CatalogEntry) => boolean,
  ) => Effect.Effect<Snapshot & { readonly diagnostics: () => ReadonlyArray<Diagnostic> }, never, Scope.Scope>;
}

/**
 * Loads plugins in a registration mode. Each load is a new generation with its own modules, which lives as long as the
 * caller's scope. It holds no registry and starts nothing: `Plugins` owns the live one.
 */
export class RegistrationModes extends Context.Tag("chela/RegistrationModes")<
  RegistrationModes,
  RegistrationModesService
>() {}
