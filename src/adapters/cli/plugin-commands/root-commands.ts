import { join } from "node:path";
import { Command } from "commander";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { CatalogEntry } from "../../../domain/plugins/catalog.js";
import { registered } from "../../../domain/registrations/registry.js";
import { descriptorsOf } from "../../../domain/registrations/rows/commands.js";
import { emptySnapshot } from "../../../domain/registrations/snapshot.js";
import { plainLine } from "../../../domain/text.js";
import { Environment } from "../../../services/environment.js";
import { PluginCatalog } from "../../../services/plugin-catalog.js";
import { RegistrationModes } from "../../../services/registration-modes.js";
import type { CatalogServices } from "../../presets/cli.js";
import { attachCommands, childNamed } from "./attach.js";
import { MetadataCache, type RootCommand } from "./metadata-cache.js";

type Needs = CatalogServices | Scope.Scope;

const fromManifest = ({ manifest: { cliCommands } }: CatalogEntry): ReadonlyArray<RootCommand> | undefined =>
  cliCommands &&
  descriptorsOf({
    descriptors: cliCommands.map(({ name, description }) => ({ name, description: description || name })),
  });

const fromCode = (
  plugin: CatalogEntry,
  cache: MetadataCache,
): Effect.Effect<ReadonlyArray<RootCommand>, never, Needs> =>
  Effect.gen(function* () {
    const modes = yield* RegistrationModes;
    // `api.runtime` is empty in `cli-metadata`, which plugins from before that mode do not expect.
    for (const pass of ["cli-metadata", "discovery"] as const) {
      const { registry, outcomes } = yield* modes.extend(emptySnapshot, plugin, pass, () => {});
      const outcome = outcomes.get(plugin.id);
      if (outcome?.status === "error" && outcome.problem.code === "plugin_register_failed") continue;
      if (outcome?.status !== "loaded") break;
      const registrations = registered(registry, "registerCli");
      const scratch = new Command();
      yield* attachCommands(scratch, registrations, []);
      const claimed = registrations.flatMap(({ names }) => names.map((path) => path.split(" ", 1).join()));
      const commands = [...new Set(claimed)].map((name) => ({
        name,
        description: plainLine(childNamed(scratch, name)?.description() ?? ""),
      }));
      cache.set(plugin, outcome.files, commands);
      return commands;
    }
    return [];
  });

/** Each enabled plugin's root commands: from its manifest, else from the cache, else by loading it for its metadata. */
export const rootCommands: Effect.Effect<
  ReadonlyArray<RootCommand & { readonly pluginId: string }>,
  never,
  Environment | Needs
> = Effect.gen(function* () {
  const cache = new MetadataCache(join((yield* Environment).stateDir, "cache", "cli-metadata.json"));
  const plugins = (yield* PluginCatalog).plugins.filter(({ enablement, problem }) => enablement.enabled && !problem);
  const lists = yield* Effect.forEach(plugins, (plugin) => {
    const known = fromManifest(plugin) ?? cache.get(plugin);
    return Effect.map(known ? Effect.succeed(known) : fromCode(plugin, cache), (commands) =>
      commands.map(({ name, description }) => ({ name, description, pluginId: plugin.id })),
    );
  });
  cache.save();
  return lists.flat();
});
