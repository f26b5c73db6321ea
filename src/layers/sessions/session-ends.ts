import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Claim } from "../../domain/storage/records.js";
import { ABORT } from "../../domain/turns/topics.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { Turns } from "../../services/turns/turns.js";
import { within } from "../bridge/deadline.js";
import { endOf, idsOf, makeEnding, SESSION_ENDED } from "./ending.js";
import type { PruningNeeds } from "./pruning.js";

const LEAVE_MS = 2_000;

/** Past this many, the session that has been silent the longest gets no `session_end` at shutdown. */
const MAX_USED = 10_000;

export const sessionEndsLayer: Layer.Layer<SessionEnds, never, AgentEvents | PruningNeeds | Turns> = Layer.effect(
  SessionEnds,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const hooks = yield* HookDecisions;
    const mcp = yield* McpConnections;
    const plugins = yield* Plugins;
    const replicas = yield* Replicas;
    const sessions = yield* Sessions;
    const store = yield* SessionStore;
    const turns = yield* Turns;
    const { renew, remove } = yield* makeEnding;
    const clock = yield* Effect.clock;
    const context = yield* Effect.context<PruningNeeds>();
    const used = new Set<string>();

    const use = (sessionKey: string): void => {
      used.delete(sessionKey);
      used.add(sessionKey);
      if (used.size > MAX_USED) used.delete(used.values().next().value ?? "");
    };
    (yield* AgentEvents).subscribe(({ stream, sessionKey }) => stream === "lifecycle" && sessionKey && use(sessionKey));
    store.onChange(({ before, after }) => after && after.sessionId !== before?.sessionId && use(after.sessionKey));
    replicas.hear(SESSION_ENDED, (sessionKey) => activity.background(mcp.endSession(sessionKey)));

    const abortTurns = (sessionKey: string) =>
      Effect.zip(turns.abort({ sessionKey }), replicas.ask(ABORT, { sessionKey, turnsOnly: true }));

    /** It takes its place in the queue as it aborts, so that a turn that comes later finds the session ended. */
    const seized = <A, E>(sessionKey: string, end: (claim: Claim) => Effect.Effect<A, E>) =>
      Effect.zipLeft(sessions.hold(sessionKey), abortTurns(sessionKey), { concurrent: true }).pipe(
        Effect.tap(() => Effect.ignore(plugins.ensure({ for: "hooks" }))),
        Effect.flatMap(end),
        Effect.scoped,
        activity.admit,
      );

    const tellEnd = Effect.fnUntraced(function* (sessionKey: string, reason: string) {
      const entry = yield* store.get(sessionKey);
      if (entry) yield* hooks.run("session_end", endOf(entry, reason, clock.unsafeCurrentTimeMillis()), idsOf(entry));
    }, Effect.ignore);

    return {
      reset: (session, reason) => seized(session.sessionKey, (claim) => renew(session, reason, claim)),
      delete: (sessionKey) => seized(sessionKey, (claim) => remove(sessionKey, claim)),
      prune: Effect.flatMap(
        Effect.promise(() => import("./pruning.js")),
        ({ prune }) => Effect.provide(prune, context),
      ),
      takeLeave: (reason) =>
        Effect.suspend(() => {
          const keys = [...used].reverse();
          used.clear();
          if (keys.length === 0 || !hooks.has("session_end")) return Effect.void;
          const all = Effect.forEach(keys, (key) => tellEnd(key, reason), { concurrency: 256, discard: true });
          return Effect.asVoid(within(LEAVE_MS, all));
        }),
    };
  }),
);
