/** Hosts for a plugin that is being worked on. */
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { catalogLayer } from "../../layers/host.js";
import { type GenerationNeeds, makeGenerationOpener } from "../../layers/plugins/generation.js";
import type { CatalogServices, Ports } from "../../services/all.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import { type HostOptions, uncheckedPorts } from "./node.js";

const IMPORT_TIMEOUT_MS = 60_000;

/** Every discovery finds `plugin()` first, and no other plugin in its folder. */
export const portsWith = (plugin: () => Candidate, options: HostOptions): Layer.Layer<Ports> => {
  const source = Effect.map(PluginSource, (others): PluginSource["Type"] => ({
    ...others,
    discover: (request) =>
      Effect.map(others.discover(request), (found) => {
        const own = plugin();
        return { ...found, candidates: [own, ...found.candidates.filter(({ rootDir }) => rootDir !== own.rootDir)] };
      }),
  }));
  return Layer.provideMerge(Layer.effect(PluginSource, source), uncheckedPorts(options));
};

/** Has only this plugin and an empty config, and starts nothing. */
export const soleHost = (plugin: Candidate, stateDir: string): Layer.Layer<CatalogServices | Ports, ConfigError> =>
  Layer.provideMerge(
    catalogLayer,
    portsWith(() => plugin, { config: {}, stateDir, log: () => {} }),
  );

/** Evaluates one of a plugin's files, with the SDK bound as in a load, and does not call `register`. */
export const importFile = <A>(
  plugin: CatalogEntry,
  file: string,
  read: (exported: unknown) => A,
): Effect.Effect<A, Problem, GenerationNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const { space, explain } = yield* (yield* makeGenerationOpener)(plugin, () => {});
    return yield* space.load(file).pipe(
      Effect.timeoutFail({
        duration: IMPORT_TIMEOUT_MS,
        onTimeout: () => `its top-level code did not finish in ${IMPORT_TIMEOUT_MS / 1000} s`,
      }),
      Effect.tryMap({ try: read, catch: (thrown) => thrown }),
      Effect.mapError((thrown): Problem => {
        const { message, location = { file } } = explain(thrown);
        const fix = "Mend the plugin, or install its dependencies.";
        return { code: "plugin_import_failed", message: `Importing it failed: ${message}`, fix, location };
      }),
    );
  });
