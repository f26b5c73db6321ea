import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { type Ancestry, ancestryOf, descend } from "../../domain/subagents/lineage.js";
import { mayChoose } from "../../domain/subagents/requests.js";
import { sessionForTurn } from "../../domain/turns/request.js";
import type { TurnRequest, TurnResult } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { ContextEngines } from "../../services/memory/context-engines.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import { type Parent, Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { type PatrolNeeds, patrol } from "../replicas/patrol.js";
import { type Child, makeReports, opening, type ReportNeeds } from "./reports.js";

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
  | Activity
  | ContextEngines
  | HostConfig
  | AgentRuntimes
  | PatrolNeeds
  | ReportNeeds
  | SessionEnds
  | Sessions
  | SessionStore
  | Turns
> = Layer.scoped(
  Subagents,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const engines = yield* ContextEngines;
    const ends = yield* SessionEnds;
    const replicas = yield* Replicas;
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

    const watch = (child: Child, result: Effect.Effect<TurnResult | undefined, Problem>): void => {
      const told = Effect.gen(function* () {
        const ended = yield* result;
        if (ended && (yield* reports.ended(child, ended))) yield* engines.subagentEnded(child, "completed");
      });
      watched.add(child.runId);
      activity.background(
        Effect.ensuring(
          told,
          Effect.sync(() => watched.delete(child.runId)),
        ),
      );
    };

    /** Those whose end nobody was waiting for at the last look. */
    let unwatched = new Set<string>();
    let isRecovering = false;
    let hasSpawned = false;

    /** It waits for none, since another replica's turn must not hold up this one's drain. */
    const sweep = Effect.gen(function* () {
      if (activity.refusal() || !(isRecovering || hasSpawned)) return;
      const children = (yield* reports.open).filter(
        ({ runId, owner = "" }) => !watched.has(runId) && !replicas.others().includes(owner),
      );
      unwatched = new Set(children.map(({ runId }) => runId));
      for (const child of children) {
        const result = yield* turns.stored(child.runId);
        if (result && !watched.has(child.runId)) watch(child, Effect.succeed(result));
      }
    });
    const nudge = replicas.isShared ? yield* patrol("Subagents' ends were not told", sweep) : undefined;
    if (nudge) turns.onResult(({ runId }) => unwatched.has(runId) && nudge());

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
      const about = {
        requesterSessionKey,
        message: request.message,
        model,
        deliver,
        owner: replicas.id() || undefined,
      };
      hasSpawned = true;
      const submitted = turns.submit(request, (accepted) => opening({ ...accepted, ...about }));
      const { isRepeat, ...accepted } = yield* Effect.onError(submitted, () => rollBack);
      if (isRepeat) leave();
      else {
        const child = { ...accepted, ...about };
        reports.started(child);
        if (watched.has(child.runId)) leave();
        else watch(child, Effect.ensuring(turns.wait(child.runId), Effect.sync(leave)));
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
      recover: Effect.gen(function* () {
        isRecovering = true;
        if (nudge) return nudge();
        for (const child of yield* reports.open) if (!watched.has(child.runId)) watch(child, turns.wait(child.runId));
      }).pipe(Effect.ignore),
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
