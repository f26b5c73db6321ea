import * as Effect from "effect/Effect";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { Models } from "../../services/turns/models.js";
import type { Turns } from "../../services/turns/turns.js";
import { Conversation } from "../turns/conversation.js";
import { type CompactorNeeds, makeCompactorOpener, NOT_COMPACTED } from "./compactor.js";

export type ManualCompactionNeeds = Activity | CompactorNeeds | SessionStore | Sessions;

export const makeManualCompaction: Effect.Effect<Turns["Type"]["compact"], never, ManualCompactionNeeds> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const models = yield* Models;
    const sessions = yield* Sessions;
    const store = yield* SessionStore;
    const openCompactor = yield* makeCompactorOpener;
    const clock = yield* Effect.clock;
    const parts = { store, hooks: yield* HookDecisions, now: () => clock.unsafeCurrentTimeMillis() };

    return ({ agentId, sessionKey }, instructions) =>
      Effect.gen(function* () {
        const claim = yield* sessions.hold(sessionKey);
        const entry = yield* store.get(sessionKey);
        if (!entry?.messageCount) return NOT_COMPACTED;
        const conversation = yield* Conversation.load(parts, entry, claim);
        const chain = yield* models.resolve({ agentId, provider: entry.providerOverride, model: entry.modelOverride });
        const context = {
          agentId,
          sessionKey,
          sessionId: entry.sessionId,
          workspaceDir: config.foldersOf(agentId).workspaceDir,
          modelProviderId: chain[0].provider,
          modelId: chain[0].id,
          contextTokenBudget: chain[0].contextWindow,
        };
        const { engine, compact } = yield* openCompactor(conversation, context);
        if (engine) yield* engine.begin("manual-compact");
        return yield* compact({ cause: "user", chain, instructions });
      }).pipe(Effect.scoped, activity.admit);
  },
);
