import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberSet from "effect/FiberSet";
import * as Layer from "effect/Layer";
import { masked } from "../../domain/cron/masking.js";
import { DAY_MS } from "../../domain/cron/time.js";
import { copyData, sameData } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { Channels } from "../../services/channels/channels.js";
import { Cron } from "../../services/cron/cron.js";
import { CronAccess } from "../../services/cron/cron-access.js";
import { SystemEvents } from "../../services/cron/system-events.js";
import { Tasks } from "../../services/cron/tasks.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Storage } from "../../services/ports/storage.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { Turns } from "../../services/turns/turns.js";
import { problemIn } from "../bridge/problem-in.js";
import { LastingFaults } from "../replicas/lasting-faults.js";
import { makeLookout, NET_LULLS, type Wait } from "../replicas/lookout.js";
import { jobNotFound, makeEdits } from "./edits.js";
import { Heartbeats } from "./heartbeats.js";
import { JobStore } from "./job-store.js";
import type { CronParts } from "./parts.js";
import { Scheduler } from "./scheduler.js";

const MAX_RUNS_LISTED = 2_000;

/** Something is due at this time. */
const DUE: Topic<number> = "cron.due";

const makeCron = Effect.gen(function* () {
  const access = yield* CronAccess;
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const events = yield* GatewayEvents;
  const hooks = yield* HookDecisions;
  const reporter = yield* Reporter;
  const replicas = yield* Replicas;
  const storage = yield* Storage;
  const { matcher, lull, breath } = yield* Timekeeper;
  const clock = yield* Effect.clock;
  const fork = yield* FiberSet.makeRuntime();
  const { nudge, keep } = yield* makeLookout;
  const faults = new LastingFaults(reporter, "Scheduled work failed");
  const store = new JobStore(storage);
  let phase: "new" | "started" | "stopped" = "new";
  let settings = config.revision.value.cron;
  let port: number | undefined;
  /** When the scheduler will look again in any case. */
  let alarmAt = Infinity;

  const noted = (cause: Cause.Cause<Problem>): Problem => {
    const problem = problemIn(cause, (message) => ({
      code: "cron_failed",
      message,
      fix: "Report it as a fault of Chela's.",
    }));
    faults.note(problem);
    return problem;
  };

  const hookContext = ({ cron } = access.current()) => ({
    port,
    config: config.current(),
    workspaceDir: config.foldersOf(config.roster.defaultId).workspaceDir,
    getCron: () => cron,
  });

  const parts: CronParts = {
    config,
    events,
    reporter,
    storage,
    store,
    matcher,
    announce: (yield* Channels).announce,
    replicas,
    sessions: yield* Sessions,
    sessionEnds: yield* SessionEnds,
    systemEvents: yield* SystemEvents,
    tasks: yield* Tasks,
    turns: yield* Turns,
    now: () => clock.unsafeCurrentTimeMillis(),
    nudge,
    launch: (work, onEnd) =>
      fork(Effect.interruptible(activity.admit(work))).addObserver((exit) =>
        onEnd(Exit.isFailure(exit) ? noted(exit.cause as Cause.Cause<Problem>) : undefined),
      ),
    tell: (action, job, details) => {
      const { id: jobId, sessionTarget, agentId, state } = job;
      const all = { jobId, job, sessionTarget, agentId, nextRunAtMs: state.nextRunAtMs, ...details, action };
      const event = JSON.parse(JSON.stringify(all)) as typeof all;
      if (action === "finished" && details?.status === "ok") faults.clear();
      if (action !== "removed" && action !== "finished" && state.nextRunAtMs !== undefined)
        replicas.tell(DUE, state.nextRunAtMs);
      events.publish({ event: "cron", payload: masked(event, reporter.maskKnown), scope: "operator.read" });
      hooks.notify("cron_changed", copyData(event), hookContext());
    },
  };
  const heartbeats = new Heartbeats(parts);
  const scheduler = new Scheduler(parts, heartbeats);

  const edits = makeEdits(parts);
  (yield* SessionStore).onChange(({ before, after }) => {
    if (!before || before.sessionId === after?.sessionId) return;
    activity.background(
      Effect.tapErrorCause(edits.removeSessionTurns({ sessionKey: before.sessionKey }), (cause) =>
        Effect.sync(() => noted(cause)),
      ),
    );
  });

  replicas.hear(DUE, (atMs) => atMs < alarmAt && nudge());
  const net = replicas.isShared ? Effect.repeatN(lull, NET_LULLS - 1) : lull;

  const look = Effect.gen(function* () {
    alarmAt = Infinity;
    const next = activity.refusal() ? undefined : yield* scheduler.look(access.current().enabled);
    if (next === undefined) return lull;
    alarmAt = next;
    return next === Infinity ? net : Effect.race(net, Effect.sleep(Math.min(DAY_MS, Math.max(0, next - parts.now()))));
  });
  const afterFault = (cause: Cause.Cause<Problem>): Wait => {
    noted(cause);
    return lull;
  };

  const reconciled = (reason: "startup" | "reload"): void => {
    if (!hooks.has("cron_reconciled")) return;
    const term = access.current();
    const context = { ...hookContext(term), abortSignal: term.ending.signal };
    hooks.notify("cron_reconciled", { reason, enabled: term.enabled }, context);
  };

  const get: Cron["Type"]["get"] = (id) =>
    Effect.flatMap(store.find(id), (found) => (found ? Effect.succeed(found.value) : jobNotFound(id)));

  return {
    ...edits,
    get,
    list: Effect.suspend(() => store.jobs()),
    runs: (id) => store.runs(id, MAX_RUNS_LISTED),
    status: Effect.gen(function* () {
      const { enabled } = access.current();
      const next = enabled ? yield* store.nextTime() : undefined;
      return { enabled, jobs: yield* store.count(), nextWakeAtMs: next ?? null };
    }),
    run: (id, mode) => Effect.flatMap(get(id), (job) => scheduler.runNow(job, mode)),
    wake: Effect.fnUntraced(function* ({ text, mode, ...request }) {
      const session = yield* heartbeats.sessionOf(request);
      yield* parts.systemEvents.enqueue({ sessionKey: session.sessionKey, text, wakes: mode === "now" });
      if (mode !== "now") return;
      heartbeats.request(session, "wake", "if-events");
      if (phase !== "started") replicas.tell(DUE, 0);
    }),
    requestHeartbeat: (request) =>
      Effect.map(heartbeats.sessionOf(request), (session) =>
        heartbeats.request(session, request.reason ?? "requested", "always"),
      ),
    runHeartbeat: (request) =>
      heartbeats.sessionOf(request).pipe(
        Effect.flatMap((session) => heartbeats.run(session, request.reason ?? "requested", "always")),
        Effect.catchAll(({ message }) => Effect.succeed({ status: "failed", reason: message } as const)),
      ),
    start: (given) =>
      Effect.sync(() => {
        port = given ?? port;
        if (phase !== "new") return;
        phase = "started";
        // Neither a start nor many due jobs may keep the process from its sockets.
        fork(keep({ look, afterFault, pause: breath }));
        reconciled("startup");
      }),
    followConfig: Effect.sync(() => {
      nudge();
      if (phase === "stopped" || sameData(settings, config.revision.value.cron)) return;
      settings = config.revision.value.cron;
      access.replace();
      if (phase === "started") reconciled("reload");
    }),
    stop: Effect.sync(() => {
      phase = "stopped";
      access.current().ending.abort();
    }),
  } satisfies Cron["Type"];
});

export const cronLayer = Layer.scoped(Cron, makeCron);
