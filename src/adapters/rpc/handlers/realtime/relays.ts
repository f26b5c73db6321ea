import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { Code } from "../../../../domain/diagnostics/codes.js";
import { type Problem, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { busy, invalid, type RealtimeError, sessionClosed } from "../../../../domain/realtime/errors.js";
import { MAX_SESSIONS_PER_CONNECTION } from "../../../../domain/realtime/limits.js";
import type { RealtimeSession } from "../../../../services/capabilities/realtime.js";
import type { GatewayEvents } from "../../../../services/gateway/gateway-events.js";
import type { OperationError } from "../../operation-error.js";
import { refusal } from "../../refusals.js";

interface Ended {
  readonly type: "ended";
  readonly problem?: Problem;
}

/** A session, and how its events are put to the client. */
export interface Relayed<Event> {
  readonly session: RealtimeSession<Event>;
  readonly tell: (event: Event | Ended) => void;
}

/** Sessions of one kind, each of which belongs to the connection that made it. To any other it does not exist. */
interface Relays<Relay> {
  readonly open: (
    connId: string,
    opening: Effect.Effect<Relay, Problem, Scope.Scope>,
    ttlMs?: number,
  ) => Effect.Effect<Relay, Problem | OperationError>;
  readonly find: (connId: string, sessionId: string) => Effect.Effect<Relay, RealtimeError>;
  /** By the time it ends, the client has been sent the session's last event. */
  readonly close: (connId: string, sessionId: string) => Effect.Effect<void, RealtimeError>;
}

const PROVIDERS_FAULTS: ReadonlyArray<Code> = [
  "capability_unconfigured",
  "capability_failed",
  "realtime_busy",
  "realtime_provider_failed",
];

/** All else is the caller's fault, or is known to the dispatcher. */
export const withStatus = <A, R>(work: Effect.Effect<A, Problem, R>): Effect.Effect<A, Problem | OperationError, R> =>
  Effect.mapError(work, (problem) => {
    if (problem.code === "realtime_refused") return refusal("FORBIDDEN", problem);
    return PROVIDERS_FAULTS.includes(problem.code) ? refusal("UNAVAILABLE", problem) : problem;
  });

export const makeRelays = <Event, Relay extends Relayed<Event>>(events: GatewayEvents["Type"]): Relays<Relay> => {
  /** Those that are still connecting have a place too. */
  const places = new Set<{ readonly connId: string }>();
  const relays = new Map<string, { connId: string; relay: Relay; told: Effect.Latch }>();

  const admit = (connId: string): Effect.Effect<{ readonly gone: Effect.Latch }, RealtimeError, Scope.Scope> =>
    Effect.acquireRelease(
      Effect.suspend(() => {
        if (!events.hasAudience({ connIds: new Set([connId]) }))
          return invalid("A session needs a connection that hears events.", "Use a WebSocket, and subscribe first.");
        if ([...places].filter((place) => place.connId === connId).length >= MAX_SESSIONS_PER_CONNECTION)
          return busy("This connection", MAX_SESSIONS_PER_CONNECTION);
        const gone = Effect.unsafeMakeLatch();
        const place = { connId, gone, unwatch: events.whenGone(connId, () => gone.unsafeOpen()) };
        places.add(place);
        return Effect.succeed(place);
      }),
      (place) =>
        Effect.sync(() => {
          places.delete(place);
          place.unwatch();
        }),
    );

  const entryOf = (connId: string, sessionId: string) =>
    Effect.suspend(() => {
      const entry = relays.get(sessionId);
      return entry?.connId === connId ? Effect.succeed(entry) : sessionClosed(sessionId);
    });

  return {
    open: (connId, opening, ttlMs) =>
      Effect.uninterruptibleMask(
        Effect.fnUntraced(function* (restore) {
          const scope = yield* Scope.make();
          const closeScope = Scope.close(scope, Exit.void);
          const [{ gone }, relay] = yield* Effect.zip(admit(connId), restore(opening)).pipe(
            Scope.extend(scope),
            Effect.onError(() => closeScope),
            withStatus,
          );
          const { session, tell } = relay;
          const over = ttlMs === undefined ? gone.await : Effect.race(gone.await, Effect.sleep(ttlMs));
          yield* Effect.forkIn(Effect.interruptible(Effect.zipRight(over, session.close)), scope);
          const finish = (problem?: Problem): void => {
            relays.delete(session.id);
            tell({ type: "ended", ...(problem && { problem: problemOf(problem) }) });
          };
          const told = Effect.unsafeMakeLatch();
          relays.set(session.id, { connId, relay, told });
          yield* Stream.runForEach(session.events, (event) => Effect.sync(() => tell(event))).pipe(
            Effect.match({ onFailure: finish, onSuccess: () => finish() }),
            Effect.ensuring(Effect.zipRight(closeScope, told.open)),
            Effect.forkDaemon,
          );
          return relay;
        }),
      ),
    find: (connId, sessionId) => Effect.map(entryOf(connId, sessionId), ({ relay }) => relay),
    close: (connId, sessionId) =>
      Effect.flatMap(entryOf(connId, sessionId), ({ relay, told }) => Effect.zipRight(relay.session.close, told.await)),
  };
};
