/** What a plugin's entry says of itself, in its source and in its build. */
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { editsBetween, type ToolMetadata } from "../../domain/authoring/derive.js";
import { formatPath } from "../../domain/data.js";
import { locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { findEntry } from "../../domain/plugins/entry.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import type { PluginFolder } from "../discovery/entry-files.js";
import { readPackage } from "../discovery/plugin-package.js";
import { importFile } from "../presets/authoring.js";
import { defaultEntry, entryFile, entryName, pairOf } from "./project.js";

const METADATA = Symbol.for("openclaw.plugin-sdk.tool-plugin.metadata");

interface EntryReading {
  /** The entry that was asked for, or that the package names. */
  readonly named: string;
  /** The form of it that was taken for the truth. */
  readonly read: string;
  readonly id: unknown;
  /** Only `defineToolPlugin` gives any. */
  readonly metadata: ToolMetadata | undefined;
  /** How the entry's source and its build disagree. */
  readonly staleBuild: Problem | undefined;
}

const factsOf = (exported: unknown): Pick<EntryReading, "id" | "metadata"> | undefined => {
  const definition = findEntry(exported, false)?.definition;
  const metadata: unknown = definition && Reflect.get(definition, METADATA);
  return definition && { id: definition.id, metadata: metadata ? JSON.parse(JSON.stringify(metadata)) : undefined };
};

const notAnEntry = (file: string): Problem => ({
  code: "plugin_entry_invalid",
  message: "The entry exports no plugin.",
  fix: "Make defineToolPlugin({…}) or definePluginEntry({…}) its default export.",
  location: { file },
});

/** The source is the truth, unless `asked` names the build. Where there are both, both are imported. */
export const readEntry = (folder: PluginFolder, asked: string | undefined) =>
  Effect.gen(function* () {
    const plugin = (yield* PluginCatalog).plugins[0] as CatalogEntry;
    const pack = readPackage(folder);
    const block = yield* pack.block;
    const entry = asked ?? defaultEntry(folder, block);
    if (entry === undefined) {
      const fix = "Name it with --entry, or give the plugin's folder with --root.";
      return yield* Effect.fail<Problem>({ code: "package_invalid", message: `${folder.root} has no entry.`, fix });
    }
    const facts = (name: string) =>
      Effect.flatMap(entryFile(folder, name), (file) =>
        Effect.flatMap(importFile(plugin, file, factsOf), (found) =>
          Either.fromNullable(found, () => notAnEntry(file)),
        ),
      );

    const named = entryName(folder, entry);
    const { source, built } = pairOf(folder, block, named);
    const [read, other] = asked !== undefined && named === built ? [built, source] : [source, built];
    const truth = yield* facts(read);
    const stale = (detail: string): Problem => ({
      code: "build_stale",
      message: `${built} may be out of date, since ${detail}`,
      fix: `Compile ${source} again.`,
    });
    const staleBuild = Either.match(read === other ? Either.right(truth) : yield* Effect.either(facts(other)), {
      onLeft: (problem) => stale(`${other} does not load: ${locatedMessage(problem)}`),
      onRight: (found) => {
        const [was, is] = [found, truth].map(({ id, metadata }) => metadata ?? { id });
        const keys = new Set(editsBetween(was, is).map(({ path }) => formatPath(path.slice(0, 1))));
        return keys.size > 0 ? stale(`it differs from ${source} in ${[...keys].join(", ")}.`) : undefined;
      },
    });
    return { ...truth, named, read, staleBuild } satisfies EntryReading;
  });
