import * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { HeartbeatRequest, HeartbeatResult } from "../../domain/contract/cron.js";
import { alertIn, EVENT_PROMPT, heartbeatOf, isActiveAt, POLL_PROMPT, pacesOf } from "../../domain/cron/heartbeat.js";
import { MINUTE_MS } from "../../domain/cron/time.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { excerpt } from "../../domain/tasks/task.js";
import { sessionFor } from "../../domain/turns/request.js";
import { confirm, isOutage, untilLost } from "../replicas/fence.js";
import type { CronParts } from "./parts.js";

/** The periodic heartbeats that some host has taken. */
const TAKEN = "cron/heartbeats";

const TIMEOUT_SECONDS = 600;
const GATHER_MS = 250;
const BUSY_RETRY_MS = 1_000;

/** For a session, on request. A plugin that asks for a heartbeat from each heartbeat must not spend without bound. */
const MAX_PER_MINUTE = 5;

const NO_TARGET = { status: "skipped", reason: "no-target" };

const BUSY = "requests-in-flight";

/** With `if-events`, there is no turn if another has dealt with the session's system events meanwhile. */
type Need = "always" | "if-events";

interface Wish {
  readonly session: Session;
  readonly reason: string;
  readonly need: Need;
  readonly atMs: number;
}

/** Turns that nobody sent a message for. The scheduler calls `tick`; only `run` works without it. */
export class Heartbeats {
  private readonly wishes = new Map<string, Wish>();
  /** When the last minute's requested turns began, by session. */
  private readonly starts = new Map<string, ReadonlyArray<number>>();
  /** By agent and pace. */
  private slots = new Map<string, number>();

  constructor(private readonly parts: CronParts) {}

  sessionOf({ agentId, sessionKey }: HeartbeatRequest) {
    const { config } = this.parts;
    return Effect.flatMap(sessionFor(config.roster, { agentId, sessionKey }), (session) =>
      sessionFor(config.roster, {
        agentId: session.agentId,
        sessionKey: sessionKey ?? heartbeatOf(config, session.agentId).session,
      }),
    );
  }

  request(session: Session, reason: string, need: Need, delayMs = GATHER_MS): void {
    const earlier = this.wishes.get(session.sessionKey);
    const atMs = earlier?.atMs ?? this.parts.now() + delayMs;
    this.wishes.set(session.sessionKey, { session, reason, atMs, need: earlier?.need === "always" ? "always" : need });
    this.parts.nudge();
  }

  run(session: Session, reason: string, need: Need): Effect.Effect<HeartbeatResult, Problem> {
    const { announce, config, events, sessions, storage, systemEvents, turns, now } = this.parts;
    const { agentId, sessionKey } = session;
    /** A reminder is for the user, wherever they last wrote. A periodic check is sent only where the config says. */
    const deliver = (answer: string) => {
      const { target: channel = reason === "interval" ? "none" : "last", to, accountId } = heartbeatOf(config, agentId);
      if (channel === "none") return Effect.succeed(NO_TARGET);
      return Effect.match(announce({ ...session, channel, to, accountId, answer }), {
        onSuccess: (sent) => ({ status: "sent", reason, channel: sent.channel, to: sent.to }),
        onFailure: ({ code, message }) =>
          code === "channel_no_target" || (code === "channel_not_found" && channel === "last")
            ? NO_TARGET
            : { status: "failed", reason: message },
      });
    };
    return Effect.gen(function* () {
      const isBusy = turns.active().some((turn) => turn.sessionKey === sessionKey);
      const claim = !isBusy && (yield* storage.claim(`heartbeat ${sessionKey}`));
      if (!claim || (yield* sessions.isHeldElsewhere(sessionKey))) return { status: "skipped", reason: BUSY } as const;
      const hasEvents = (yield* systemEvents.pending(sessionKey)).lines.length > 0;
      if (need === "if-events" && !hasEvents) return { status: "skipped", reason: "no-events" } as const;

      const { prompt, model, timeoutSeconds } = heartbeatOf(config, agentId);
      const result = yield* turns.run({
        ...session,
        trigger: "heartbeat",
        heartbeatName: reason,
        message: hasEvents && reason !== "interval" ? EVENT_PROMPT : prompt?.trim() || POLL_PROMPT,
        model,
        timeoutMs: (timeoutSeconds ?? config.settings.agents?.defaults?.timeoutSeconds ?? TIMEOUT_SECONDS) * 1000,
      });
      const durationMs = result.endedAt - result.startedAt;
      const alert = alertIn(result.text);
      if (alert) yield* confirm(storage, claim);
      const outcome = result.error
        ? { status: "failed", reason: result.error.message }
        : alert
          ? { ...(yield* deliver(alert)), preview: excerpt(alert) }
          : { status: result.text ? "ok-token" : "ok-empty", reason };
      const payload = { ts: now(), ...session, runId: result.runId, durationMs, ...outcome };
      events.publish({ event: "heartbeat", payload, scope: "operator.read" });
      return result.error
        ? ({ status: "failed", reason: result.error.message } as const)
        : ({ status: "ran", durationMs } as const);
    }).pipe(Effect.scoped, untilLost(storage));
  }

  /** Starts those whose time has come, and gives the time of the next. */
  tick(isPeriodic: boolean): number {
    const now = this.parts.now();
    for (const [key, times] of this.starts) if (times.every((at) => at <= now - MINUTE_MS)) this.starts.delete(key);
    for (const wish of [...this.wishes.values()]) if (wish.atMs <= now) this.grant(wish, now);

    // Slots count from the epoch, so that hosts agree on them and a restart does not put them off.
    const paces = isPeriodic ? pacesOf(this.parts.config) : [];
    const slots = paces.map(({ agentId, everyMs }): [string, number] => {
      const key = `${agentId} ${everyMs}`;
      const current = now - (now % everyMs);
      if ((this.slots.get(key) ?? Infinity) <= now) this.parts.launch(this.beat(agentId, current, everyMs), () => {});
      return [key, current + everyMs];
    });
    this.slots = new Map(slots);
    const times = [...this.slots.values(), ...[...this.wishes.values()].map(({ atMs }) => atMs)];
    return times.reduce((a, b) => Math.min(a, b), Infinity);
  }

  private grant(wish: Wish, now: number): void {
    const { session, reason, need } = wish;
    const recent = this.starts.get(session.sessionKey)?.filter((at) => at > now - MINUTE_MS) ?? [];
    if (recent.length >= MAX_PER_MINUTE) {
      this.wishes.set(session.sessionKey, { ...wish, atMs: Math.min(...recent) + MINUTE_MS });
      return;
    }
    this.wishes.delete(session.sessionKey);
    const work = Effect.map(this.run(session, reason, need), (result) => {
      if (result.status !== "skipped") {
        this.starts.set(session.sessionKey, [
          ...(this.starts.get(session.sessionKey) ?? []).slice(-MAX_PER_MINUTE),
          now,
        ]);
      } else if (result.reason === BUSY) this.request(session, reason, need, BUSY_RETRY_MS);
    });
    this.parts.launch(
      work,
      (failure) => failure && this.request(session, reason, need, isOutage(failure) ? BUSY_RETRY_MS : MINUTE_MS),
    );
  }

  private beat(agentId: string, slot: number, everyMs: number): Effect.Effect<void, Problem> {
    const { config, storage, now } = this.parts;
    return Effect.gen(this, function* () {
      const { activeHours } = heartbeatOf(config, agentId);
      if (!isActiveAt(activeHours, now(), config.settings.agents?.defaults?.userTimezone)) return;
      const taking = { space: TAKEN, key: `${agentId} ${slot}`, value: null, expiresAtMs: slot + 2 * everyMs };
      if (!(yield* storage.commit([{ op: "put", ...taking, ifRevision: null }]))) return;
      yield* this.run(yield* this.sessionOf({ agentId }), "interval", "always");
    });
  }
}
