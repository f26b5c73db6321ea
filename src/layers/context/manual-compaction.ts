import * as Effect from "effect/Effect";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { Models } from "../../services/turns/models.js";
import type { Turns } from "../../services/turns/turns.js";
import { Conversation } from "../turns/conversation.js";
import { type CompactorNeeds, makeCompactor } from "./compactor.js";

export type ManualCompactionNeeds = Activity | CompactorNeeds | SessionStore | Sessions;

const NOTHING_TO_DO = { compactedCount: 0, tokensBefore: 0, tokensAfter: 0, notices: [] };

/** A user who asks for it has all of the conversation summarised, however short it is. */
export const makeManualCompaction: Effect.Effect<Turns["Type"]["compact"], never, ManualCompactionNeeds> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const models = yield* Models;
    const sessions = yield* Sessions;
    const store = yield* SessionStore;
    const compact = yield* makeCompactor;
    const clock = yield* Effect.clock;
    const parts = { store, hooks: yield* HookDecisions, now: () => clock.unsafeCurrentTimeMillis() };

    return ({ agentId, sessionKey }, instructions) =>
      Effect.gen(function* () {
        const claim = yield* sessions.hold(sessionKey);
        const entry = yield* store.get(sessionKey);
        if (!entry?.messageCount) return NOTHING_TO_DO;
        const conversation = yield* Conversation.load(parts, entry, claim);
        const chain = yield* models.resolve({ agentId, provider: entry.providerOverride, model: entry.modelOverride });
        const context = {
          agentId,
          sessionKey,
          sessionId: entry.sessionId,
          workspaceDir: config.foldersOf(agentId).workspaceDir,
        };
        return yield* compact({ conversation, count: conversation.recent().length, chain, context, instructions });
      }).pipe(Effect.scoped, activity.admit);
  },
);
