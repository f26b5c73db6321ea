import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Mailbox from "effect/Mailbox";
import type * as Scope from "effect/Scope";
import { CapabilityError } from "../../domain/capabilities/attempts.js";
import type { Choice, Family, Provided } from "../../domain/capabilities/family.js";
import { formatIssues } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { ProviderFault } from "../../domain/plugins/provider-fault.js";
import { busy, invalid, type RealtimeError, unloaded } from "../../domain/realtime/errors.js";
import type { RealtimeEvent } from "../../domain/realtime/events.js";
import { MAX_SESSIONS } from "../../domain/realtime/limits.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Shape } from "../../domain/shape.js";
import type { RealtimeFailure, SessionFailure } from "../../services/capabilities/realtime.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";
import { Environment } from "../../services/ports/environment.js";
import { type Engine, type EngineNeeds, makeEngine } from "../capabilities/engine.js";
import { Line } from "./line.js";

/** Opens lines to providers, counts them, and closes those that are left when the host does. */
export interface Switchboard {
  readonly engine: Engine;
  /**
   * `connect` runs as the plugin's code. It sets the line's `release` as soon as there is something to let go of. If it
   * fails, or the provider reports an error meanwhile, that line is closed and the next provider is tried.
   */
  readonly open: <P extends Provided, Setup, Event extends RealtimeEvent, Session>(
    family: Family<P, Setup>,
    named: string | undefined,
    connect: (choice: Choice<P, Setup>, line: Line<Event>) => Promise<Session>,
  ) => Effect.Effect<Session, RealtimeFailure, Scope.Scope>;
}

export type SwitchboardNeeds = Activity | EngineNeeds | Scope.Scope;

export const valid = (shape: Shape, name: string, given: unknown): Effect.Effect<void, RealtimeError> =>
  Effect.suspend(() => {
    const issue = shape(given);
    return issue ? invalid(`${formatIssues([issue], [name])}.`) : Effect.void;
  });

export const makeSwitchboard: Effect.Effect<Switchboard, never, SwitchboardNeeds> = Effect.gen(function* () {
  const activity = yield* Activity;
  const { copyBytes } = yield* Environment;
  const plugins = yield* Plugins;
  const providers = yield* Providers;
  const reporter = yield* Reporter;
  const engine = yield* makeEngine;
  const lines = new Set<Pick<Line<never>, "end" | "close">>();

  yield* Effect.addFinalizer(() => {
    for (const line of lines) line.end(new HostUnavailable("host_closed"));
    return Effect.forEach([...lines], ({ close }) => close, { discard: true });
  });

  const open = <P extends Provided, Setup, Event extends RealtimeEvent, Session>(
    family: Family<P, Setup>,
    named: string | undefined,
    connect: (choice: Choice<P, Setup>, line: Line<Event>) => Promise<Session>,
  ): Effect.Effect<Session, RealtimeFailure, Scope.Scope> => {
    const dial = (choice: Choice<P, Setup>) => {
      const { owner, timeoutMs } = choice;
      const asFault = (why: SessionFailure) =>
        why._tag === "HostUnavailable" ? why : new ProviderFault({ ...problemOf(why), pluginId: owner.id });
      const takeLine = Effect.flatMap(Mailbox.make<readonly [Event, number], SessionFailure>(), (unread) => {
        // As one of the engine's own errors, it ends the search.
        if (lines.size >= MAX_SESSIONS) return new CapabilityError(problemOf(busy("The host", MAX_SESSIONS)));
        const onGone = (): void => void lines.delete(line);
        const line: Line<Event> = new Line(choice, unread, { activity, reporter, copyBytes, onGone });
        lines.add(line);
        return Effect.succeed(line);
      });
      return Effect.flatMap(
        Effect.acquireRelease(takeLine, ({ close }) => close),
        (line) => {
          const failure = Effect.mapError(Deferred.await(line.ending), asFault);
          // A generation that was retired before the line held it would never cut it.
          const inForce = registered(plugins.current().registry, family.method).some(
            (it) => it.owner.generation === owner.generation,
          );
          if (!inForce) line.end(unloaded(owner.id));
          const connecting = Effect.suspend(() =>
            line.isOpen
              ? providers.call(owner, { what: "Connecting", timeoutMs }, () => connect(choice, line))
              : Effect.never,
          );
          return Effect.raceFirst(connecting, Effect.zipRight(failure, Effect.never)).pipe(
            Effect.tap(() => (line.isOpen ? Effect.void : failure)),
            Effect.onError(() => line.close),
          );
        },
      );
    };
    const ask = named === undefined ? {} : { only: { provider: named } };
    return activity.admit(Effect.map(engine.attempt(family, ask, dial), ({ value }) => value));
  };

  return { engine, open };
});
