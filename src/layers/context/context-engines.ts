import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { sessionFileOf } from "../../domain/context/session-file.js";
import { chosenEngine } from "../../domain/context/slot.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { ContextEngines, type Occasion } from "../../services/memory/context-engines.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { ConsultantNeeds } from "./consultant.js";

const NOT_HELD = { ok: false, compacted: false, reason: "no turn or compaction of that session is under way" };

export const contextEnginesLayer: Layer.Layer<ContextEngines, never, ConsultantNeeds | PluginCatalog> = Layer.scoped(
  ContextEngines,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const catalog = yield* PluginCatalog;
    const config = yield* HostConfig;
    const { resolvePath, stateDir } = yield* Environment;
    const files = yield* PromptFiles;
    const store = yield* SessionStore;
    const occasions = new Map<string, Occasion>();
    const consultant = yield* onFirstUse(
      () => import("./consultant.js"),
      ({ makeConsultant }) => makeConsultant,
    );

    // A transcript that is erased leaves no copy, though the engine that it was made for may be long gone.
    const stop = store.onChange(({ before, after }) => {
      if (before && before.sessionId !== after?.sessionId)
        activity.background(files.remove(resolvePath(stateDir, sessionFileOf(before))));
    });
    yield* Effect.addFinalizer(() => Effect.sync(stop));

    const chosen = (): string | undefined => chosenEngine(config.settings, catalog.plugins);

    return {
      consult: Effect.fnUntraced(function* (occasion) {
        const id = chosen();
        if (!id) return undefined;
        const { sessionId } = occasion.entry();
        yield* Effect.addFinalizer(() => Effect.sync(() => occasions.delete(sessionId)));
        occasions.set(sessionId, occasion);
        return (yield* consultant).consult(id, occasion);
      }),
      delegate: (params) => occasions.get(params.sessionId)?.builtIn(params) ?? Effect.succeed(NOT_HELD),
      prepareSpawn: Effect.fnUntraced(function* (parentKey, child) {
        const id = chosen();
        return id ? yield* (yield* consultant).prepareSpawn(id, parentKey, child) : Effect.void;
      }),
      subagentEnded: Effect.fnUntraced(function* (child, reason) {
        const id = chosen();
        if (id) yield* (yield* consultant).subagentEnded(id, child, reason);
      }),
    };
  }),
);
