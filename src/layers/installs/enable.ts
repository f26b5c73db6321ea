import * as Effect from "effect/Effect";
import { getIn } from "../../domain/data.js";
import { DEFAULT_MEMORY_PLUGIN } from "../../domain/embeddings/demand.js";
import {
  applyEdits,
  type ConfigEdit,
  setEnabled as setFlag,
  takeSlots,
  whyNotAllowed,
} from "../../domain/installs/config-edits.js";
import { InstallError } from "../../domain/installs/errors.js";
import type { PluginChange } from "../../domain/installs/outcomes.js";
import { notFound } from "../../domain/installs/selection.js";
import type { Revision } from "../../services/host/host-config.js";
import type { ChangeOptions, InstallFailure } from "../../services/host/installs.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { beginChange, type Change, changeOf, commit, type Needs, notesOf } from "./change.js";
import { configFault, standing, willNotLoad } from "./configure.js";

type Switched = PluginChange & { readonly edits: ReadonlyArray<ConfigEdit> };

/** The bundled memory plugin may be found only once the config names it. */
const onceNamed = (revision: Revision, id: string) =>
  Effect.gen(function* () {
    if (id !== DEFAULT_MEMORY_PLUGIN) return undefined;
    const named = yield* revision.amend(applyEdits(revision.value, [setFlag(["plugins", "entries", id], true)]));
    return (yield* (yield* PluginCatalog).survey(named)).plugins.find((each) => each.id === id);
  });

const switchOne = (
  { catalog, known }: Change,
  revision: Revision,
  id: string,
  enabled: boolean,
): Effect.Effect<Switched, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const { settings } = revision;
    const plugin = catalog.plugins.find((each) => each.id === id) ?? (yield* onceNamed(revision, id));
    if (!plugin) {
      // A required plugin that has gone missing stops start-up until it is disabled.
      const path = ["plugins", "entries", id];
      if (enabled || getIn(settings, path) === undefined) return yield* InstallError.from(notFound(id, known.ids));
      return { plugin: { id, name: id, version: undefined, enabled }, warnings: [], edits: [setFlag(path, false)] };
    }
    const refusal = enabled && whyNotAllowed(settings, plugin.manifest);
    if (refusal) return yield* InstallError.from(refusal);
    const edits = [setFlag(plugin.entryPath, enabled), ...(enabled ? takeSlots(settings, plugin.manifest) : [])];
    const fault = enabled && (yield* configFault(plugin));
    const warnings = [...notesOf(edits), ...(fault ? [willNotLoad(id, fault)] : [])];
    return { ...changeOf(yield* standing(plugin, revision, edits), warnings), edits };
  });

export const setEnabled = (
  ids: ReadonlyArray<string>,
  enabled: boolean,
  options: ChangeOptions,
): Effect.Effect<ReadonlyArray<PluginChange>, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const change = yield* beginChange(options);
    let { revision } = change;
    const all: Switched[] = [];
    for (const id of new Set(ids)) {
      const switched = yield* switchOne(change, revision, id, enabled);
      revision = yield* revision.amend(applyEdits(revision.value, switched.edits));
      all.push(switched);
    }
    const edits = all.flatMap((switched) => switched.edits);
    yield* commit(change, change.store.records, change.revision, edits);
    return all.map(({ plugin, warnings }) => ({ plugin, warnings }));
  }).pipe(Effect.scoped);
