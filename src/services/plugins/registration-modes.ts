import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { RegistrationMode } from "../../domain/contract/api.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Pass } from "../../domain/registrations/modes.js";
import type { ArgsOf, Method } from "../../domain/registrations/row.js";
import type { LoadOutcome, Original, Report, Snapshot } from "../../domain/registrations/snapshot.js";

/** What came of loading plugins in one mode. What they registered can be used until the scope of the load closes. */
export interface ModeLoad {
  /** In load order. A plugin that failed has registered nothing, and has a diagnostic. */
  readonly plugins: ReadonlyArray<{ readonly id: string; readonly status: "loaded" | "error" | "disabled" }>;
  /** What they passed to one `api` method. These are the plugins' own objects. */
  readonly registrations: <M extends Method>(
    method: M,
  ) => ReadonlyArray<{ readonly pluginId: string; readonly args: ArgsOf<M> }>;
  /** So far: a plugin that registers late adds to them. */
  readonly diagnostics: () => ReadonlyArray<Diagnostic>;
}

export interface RegistrationModesService {
  /** Loads the enabled plugins, or those of them that `include` picks, apart from the running ones. */
  readonly loadIn: (
    mode: RegistrationMode,
    include?: (pluginId: string) => boolean,
  ) => Effect.Effect<ModeLoad, never, Scope.Scope>;
  /**
   * Imports one plugin and has it register. `report` also hears what it does wrong later, such as registering late.
   * @internal
   */
  readonly load: (
    plugin: CatalogEntry,
    pass: Pass,
    report: Report,
    original?: Original,
  ) => Effect.Effect<LoadOutcome, never, Scope.Scope>;
  /** Loads and commits: `before`, with all that the plugin registered, or nothing if it failed. @internal */
  readonly extend: (
    before: Snapshot,
    plugin: CatalogEntry,
    pass: Pass,
    report: Report,
  ) => Effect.Effect<Snapshot, never, Scope.Scope>;
  /** As `loadIn`, with the host's own records. @internal */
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
