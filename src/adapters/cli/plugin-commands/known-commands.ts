import { join } from "node:path";
import { Command } from "commander";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { CatalogEntry } from "../../../domain/plugins/catalog.js";
import { registered } from "../../../domain/registrations/registry.js";
import { descriptorsOf } from "../../../domain/registrations/rows/commands.js";
import { emptySnapshot } from "../../../domain/registrations/snapshot.js";
import { plainLine } from "../../../domain/text.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../../services/plugins/registration-modes.js";
import { Environment } from "../../../services/ports/environment.js";
import { attachCommands } from "../../commander/attach.js";
import { childNamed } from "../../commander/tree.js";
import type { CatalogServices } from "../../presets/cli.js";
import { type KnownCommand, MetadataCache } from "./metadata-cache.js";

type Needs = CatalogServices | Scope.Scope;

const fromManifest = ({ manifest: { cliCommands } }: CatalogEntry): ReadonlyArray<KnownCommand> | undefined =>
  cliCommands &&
  descriptorsOf({
    descriptors: cliCommands.map(({ name, description }) => ({ name, description: description || name })),
  }).map(({ name, description }) => ({ path: [name], description }));

const descriptionAt = (program: Command, path: ReadonlyArray<string>): string =>
  plainLine(
    path.reduce<Command | undefined>((parent, name) => parent && childNamed(parent, name), program)?.description() ??
      "",
  );

/** A fault is passed over here. It is told when the command is run. */
const fromCode = (
  plugin: CatalogEntry,
  cache: MetadataCache,
): Effect.Effect<ReadonlyArray<KnownCommand>, never, Needs> =>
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
      const failed = yield* attachCommands(scratch, registrations, []);
      if (failed.length > 0 && pass === "cli-metadata") continue;
      const commands = registrations
        .flatMap(({ names }) => names.map((name) => name.split(" ")))
        .map((path) => ({ path, description: descriptionAt(scratch, path) }));
      cache.set(plugin, outcome.files, commands);
      return commands;
    }
    return [];
  });

/** Each enabled plugin's commands: from its manifest, else from the cache, else by loading it for its metadata. */
export const knownCommands: Effect.Effect<
  ReadonlyArray<KnownCommand & { readonly pluginId: string }>,
  never,
  Environment | Needs
> = Effect.gen(function* () {
  const cache = new MetadataCache(join((yield* Environment).stateDir, "cache", "cli-metadata.json"));
  const plugins = (yield* PluginCatalog).plugins.filter(({ enablement, problem }) => enablement.enabled && !problem);
  const lists = yield* Effect.forEach(plugins, (plugin) => {
    const known = fromManifest(plugin) ?? cache.get(plugin);
    return Effect.map(known ? Effect.succeed(known) : fromCode(plugin, cache), (commands) =>
      commands.map((command) => ({ ...command, pluginId: plugin.id })),
    );
  });
  cache.save();
  return lists.flat();
});
