import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { type Ancestry, ancestryOf, descend } from "../../domain/subagents/lineage.js";
import { mayChoose } from "../../domain/subagents/requests.js";
import { sessionForTurn } from "../../domain/turns/request.js";
import type { TurnRequest } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { ContextEngines } from "../../services/memory/context-engines.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import { type Parent, Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { type Child, makeReports, type ReportNeeds } from "./reports.js";

/** A run's hooks may start others after it has ended, so its ancestry is kept until this many more have begun. */
const REMEMBERED = 10_000;

/** Long enough for a turn that is only ending, as in `agent_end`, to let its session go. */
const GRACE_MS = 1_000;

const reentered = (what: string): Problem => ({
  code: "turn_reentered",
  message: `runEmbeddedAgent would wait for good: ${what}.`,
  fix: "Give it a sessionKey and a runId of its own.",
});

export const subagentsLayer: Layer.Layer<
  Subagents,
  never,
  Activity | ContextEngines | HostConfig | AgentRuntimes | ReportNeeds | SessionEnds | Sessions | SessionStore | Turns
> = Layer.effect(
  Subagents,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const engines = yield* ContextEngines;
    const ends = yield* SessionEnds;
    const runtimes = yield* AgentRuntimes;
    const sessions = yield* Sessions;
    const store = yield* SessionStore;
    const turns = yield* Turns;
    const reports = yield* makeReports;
    const ancestries = new Map<string | undefined, Ancestry>();
    const watched = new Set<string>();
    const underWay = new Map<string, number>();

    const count = (pluginId: string, change: number): void =>
      void underWay.set(pluginId, (underWay.get(pluginId) ?? 0) + change);

    /** Takes one of the plugin's places, which `leave` gives back. */
    const enter = Effect.fnUntraced(function* ({ plugin, origin }: Parent, given: TurnRequest) {
      const session = yield* sessionForTurn(config.roster, given);
      const runId = given.runId || crypto.randomUUID();
      const above = ancestryOf(origin, ancestries.get(origin?.runId));
      const ancestry = yield* descend(above, session.sessionKey, underWay.get(plugin.id) ?? 0);
      if (runId !== origin?.runId) ancestries.set(runId, ancestry);
      if (ancestries.size > REMEMBERED) ancestries.delete(ancestries.keys().next().value);
      count(plugin.id, 1);
      return { session, above, request: { ...given, ...session, runId }, leave: () => count(plugin.id, -1) };
    });

    type Entered = Effect.Effect.Success<ReturnType<typeof enter>>;

    const watch = (child: Child, onEnd: () => void): void => {
      const result = Effect.ensuring(turns.wait(child.runId), Effect.sync(onEnd));
      const told = Effect.flatMap(result, (ended) =>
        ended ? Effect.zipRight(reports.ended(child, ended), engines.subagentEnded(child, "completed")) : Effect.void,
      );
      watched.add(child.runId);
      activity.background(
        Effect.ensuring(
          told,
          Effect.sync(() => watched.delete(child.runId)),
        ),
      );
    };

    const submit = Effect.fnUntraced(function* ({ plugin }: Parent, entered: Entered, deliver: boolean) {
      const { session, above, request, leave } = entered;
      const model = yield* runtimes.modelFor({ agentId: session.agentId, model: request.model });
      if (request.model) yield* mayChoose(plugin, model);
      const requesterSessionKey = above.sessions.at(-1) ?? `agent:${session.agentId}:main`;
      // A plugin that merely speaks first in an agent's main session does not come to own it.
      if (![requesterSessionKey, `agent:${session.agentId}:main`].includes(session.sessionKey)) {
        yield* sessions.ensure(session, { spawnedBy: requesterSessionKey, pluginOwnerId: plugin.id });
      }
      const rollBack = yield* engines.prepareSpawn(requesterSessionKey, session);
      const { isRepeat, ...accepted } = yield* Effect.onError(turns.submit(request), () => rollBack);
      if (isRepeat) leave();
      else {
        const child = { ...accepted, requesterSessionKey, message: request.message, model, deliver };
        watched.add(child.runId);
        yield* reports.started(child);
        watch(child, leave);
      }
      return { ...accepted, model };
    });

    const run = Effect.fnUntraced(function* ({ plugin }: Parent, { session, above, request }: Entered) {
      if (turns.active().some(({ runId }) => runId === request.runId)) {
        return yield* Effect.fail(reentered(`the run ${request.runId} is under way`));
      }
      if (above.sessions.includes(session.sessionKey)) {
        yield* Effect.timeoutFail(Effect.scoped(sessions.hold(session.sessionKey)), {
          duration: GRACE_MS,
          onTimeout: () => reentered(`it was called from inside a turn of ${session.sessionKey}`),
        });
      }
      if (session.sessionKey.includes(`:plugin:${plugin.id.toLowerCase()}:`)) {
        yield* sessions.ensure(session, { pluginOwnerId: plugin.id });
      }
      return yield* turns.run(request);
    });

    return {
      spawn: (parent, request, deliver) =>
        enter(parent, request).pipe(
          Effect.flatMap((entered) =>
            Effect.onError(submit(parent, entered, deliver), () => Effect.sync(entered.leave)),
          ),
          Effect.uninterruptible,
          activity.admit,
        ),
      embed: (parent, request) =>
        activity.admit(
          Effect.acquireUseRelease(
            enter(parent, request),
            (entered) => run(parent, entered),
            ({ leave }) => Effect.sync(leave),
          ),
        ),
      recover: Effect.map(reports.open, (children) => {
        for (const child of children) if (!watched.has(child.runId)) watch(child, () => {});
      }),
      remove: Effect.fnUntraced(function* (pluginId, asked) {
        const sessionKey = storedKey(config.roster, asked);
        const entry = yield* store.get(sessionKey);
        if (!entry) return;
        if (entry.pluginOwnerId !== pluginId) {
          return yield* Effect.fail<Problem>({
            code: "runtime_call_refused",
            message: `The plugin may not delete ${sessionKey}, since no run of its own began it.`,
            fix: "An operator can, with the method sessions.delete.",
          });
        }
        if (!(yield* ends.delete(sessionKey))) return;
        reports.deleted(sessionKey);
        yield* engines.subagentEnded(entry, "deleted");
      }),
    };
  }),
);
