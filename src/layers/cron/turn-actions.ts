import * as Effect from "effect/Effect";
import type { ActionApi } from "../../domain/contract/sessions.js";
import { jobForTurn, sessionTurnShape, tagShape } from "../../domain/cron/session-turns.js";
import { about, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { sessionFor } from "../../domain/turns/request.js";
import { Cron } from "../../services/cron/cron.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { checked } from "../runtime/arguments.js";

const NOT_BUNDLED: Problem = {
  code: "registration_not_granted",
  message: "Only a bundled plugin may schedule a session's turns.",
  fix: "Add a job with getCron(), in the context of a service or of gateway_start.",
};

type TurnActions = Pick<ActionApi, "scheduleSessionTurn" | "unscheduleSessionTurnsByTag">;

/** As on OpenClaw, a refusal is an answer that says that nothing was done. Its reason is logged. */
export const makeTurnActions: Effect.Effect<(owner: Owner) => TurnActions, never, HostConfig | Reporter | RunningHost> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const host = yield* RunningHost;
    const clock = yield* Effect.clock;

    return (owner) => {
      const pluginId = owner.id;
      const act = <A>(name: keyof TurnActions, otherwise: A, work: Effect.Effect<A, Problem, Cron>): Promise<A> => {
        const refuse = (problem: Problem): A => {
          reporter.incident(about(owner, "warn", problemOf(problem), `${name}()`));
          return otherwise;
        };
        if (owner.origin !== "bundled") return Promise.resolve(refuse(NOT_BUNDLED));
        // It rejects only where there is no host to do it, as after closing.
        return host
          .call(Effect.match(work, { onFailure: refuse, onSuccess: (answer) => answer }))
          .catch(() => otherwise);
      };
      return {
        scheduleSessionTurn: (turn) =>
          act(
            "scheduleSessionTurn",
            undefined,
            Effect.gen(function* () {
              yield* checked("params", sessionTurnShape, turn);
              const session = yield* sessionFor(config.roster, turn);
              const now = clock.unsafeCurrentTimeMillis();
              const { id } = yield* (yield* Cron).add(
                jobForTurn(turn, { ...session, pluginId }, crypto.randomUUID(), now),
              );
              return { id, pluginId, sessionKey: session.sessionKey, kind: "session-turn" };
            }),
          ),
        unscheduleSessionTurnsByTag: (params) =>
          act(
            "unscheduleSessionTurnsByTag",
            { removed: 0, failed: 0 },
            Effect.gen(function* () {
              yield* checked("params", tagShape, params);
              const { sessionKey } = yield* sessionFor(config.roster, params);
              return yield* (yield* Cron).removeSessionTurns({ sessionKey, pluginId, tag: params.tag });
            }),
          ),
      };
    };
  });
