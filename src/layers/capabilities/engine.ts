import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { type Attempt, type CapabilityError, exhausted, switchedOff } from "../../domain/capabilities/attempts.js";
import { type Candidate, candidatesOf } from "../../domain/capabilities/choice.js";
import type { Ask, Choice, Family, Offer, Provided, Surroundings } from "../../domain/capabilities/family.js";
import { secretsIn } from "../../domain/config/redaction.js";
import { findSecretRefs } from "../../domain/config/secret-ref.js";
import type { Awaitable } from "../../domain/contract/values.js";
import { setIn } from "../../domain/data.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { ProviderFault } from "../../domain/plugins/provider-fault.js";
import { application } from "../../domain/tools/application.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Providers } from "../../services/plugins/providers.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import { plainError } from "../bridge/plugin-call.js";
import { makeOffers, type Offers, type Unavailable } from "./offers.js";

const PREPARE_TIMEOUT_MS = 30_000;

type EngineError = CapabilityError | Unavailable;

interface Served<P extends Provided, S, A> {
  readonly value: A;
  readonly choice: Choice<P, S>;
  /** Those that were passed over first. */
  readonly attempts: ReadonlyArray<Attempt>;
}

interface Standing<P extends Provided> extends Offer<P> {
  /** Nothing for one that is configured. */
  readonly lacks: string | undefined;
  /** A call would try it first. */
  readonly selected: boolean;
}

/** Chooses among a family's providers, and goes on to the next when one fails. It knows no family by name. */
export interface Engine extends Offers {
  /** Gives each provider that is ready to `use`, until one does not fail with a `ProviderFault`. */
  readonly attempt: <P extends Provided, S, A, R>(
    family: Family<P, S>,
    ask: Ask,
    use: (choice: Choice<P, S>) => Effect.Effect<A, ProviderFault | EngineError, R>,
  ) => Effect.Effect<Served<P, S, A>, EngineError, R>;
  /** The same, for one call of the plugin's code under the choice's deadline. `body` throws to refuse an answer. */
  readonly run: <P extends Provided, S, A>(
    family: Family<P, S>,
    ask: Ask,
    body: (choice: Choice<P, S>, signal: AbortSignal) => Awaitable<A>,
  ) => Effect.Effect<Served<P, S, A>, EngineError>;
  /** The provider that a call would try first. */
  readonly first: <P extends Provided, S>(family: Family<P, S>, ask?: Ask) => Effect.Effect<Choice<P, S>, EngineError>;
  readonly survey: <P extends Provided, S>(
    family: Family<P, S>,
    ask?: Ask,
  ) => Effect.Effect<ReadonlyArray<Standing<P>>, Unavailable>;
}

export type EngineNeeds = Effect.Effect.Context<typeof makeOffers> | Environment | HostConfig | ModelAuth | Secrets;

export const makeEngine: Effect.Effect<Engine, never, EngineNeeds> = Effect.gen(function* () {
  const host = yield* HostConfig;
  const { variables: env } = yield* Environment;
  const auth = yield* ModelAuth;
  const providers = yield* Providers;
  const reporter = yield* Reporter;
  const secrets = yield* Secrets;
  const offers = yield* makeOffers;
  const promised = Runtime.runPromise(yield* Effect.runtime<never>());
  const resolved = new WeakMap<Revision, Map<string, string>>();

  /** A reference is resolved once for each reading of the config, since it may start a command. */
  const unlock = async <T>(value: T): Promise<T> => {
    const cache = resolved.get(host.revision) ?? new Map<string, string>();
    resolved.set(host.revision, cache);
    let open: unknown = value;
    for (const { path, ref } of findSecretRefs(value)) {
      const key = JSON.stringify(ref);
      const secret =
        cache.get(key) ??
        Either.getOrThrowWith(await promised(Effect.either(secrets.resolve(ref, host.settings.secrets))), plainError);
      cache.set(key, secret);
      reporter.conceal(secret);
      open = setIn(open, path, secret);
    }
    return open as T;
  };

  const passedOver = <P extends Provided>(
    { offer, wish }: Candidate<P>,
    reason: Attempt["reason"],
    error: string,
  ): Attempt => ({
    provider: offer ? offer.provider.id : wish.provider,
    ...(wish?.model && { model: wish.model }),
    reason,
    error: reporter.redact(error),
  });

  const prepare = <P extends Provided, S>(
    family: Family<P, S>,
    { config = host.current(), agentId, timeoutMs }: Ask,
    candidate: Candidate<P>,
  ): Effect.Effect<Either.Either<Choice<P, S>, Attempt>, HostUnavailable> => {
    const { offer, wish } = candidate;
    if (!offer) return Effect.succeed(Either.left(passedOver(candidate, "unknown", "No enabled plugin provides it.")));
    const { provider, owner } = offer;
    const keyOf: Surroundings["keyOf"] = (id) =>
      promised(Effect.catchAll(auth.authOf(id, { agentId }), ({ fix }) => Effect.succeed({ lacks: fix })));
    const judged = providers.call(owner, { what: "Reading its settings", timeoutMs: PREPARE_TIMEOUT_MS }, async () => {
      const readiness = await family.prepare(provider, { config, env, wish, owner, keyOf, unlock });
      if ("lacks" in readiness) return Either.left(passedOver(candidate, "unconfigured", readiness.lacks));
      const { setup } = readiness;
      secretsIn(setup).forEach(reporter.conceal);
      return Either.right({
        ...offer,
        wish,
        setup,
        config,
        timeoutMs: timeoutMs ?? family.timeoutMs(provider, config, wish),
      });
    });
    return Effect.catchTag(judged, "ProviderFault", ({ message }) =>
      Effect.succeed(Either.left(passedOver(candidate, "unconfigured", message))),
    );
  };

  const attempt = Effect.fnUntraced(function* <P extends Provided, S, A, R>(
    family: Family<P, S>,
    ask: Ask,
    use: (choice: Choice<P, S>) => Effect.Effect<A, ProviderFault | EngineError, R>,
  ) {
    const config = ask.config ?? host.current();
    const off = family.switchedOff?.(config);
    if (off) return yield* switchedOff(family.noun, off);
    const wishes = ask.only ? [ask.only] : family.pinned(config);
    const fallsBack = !ask.only && family.fallsBack === true;
    const offered = yield* offers.all(family, config, fallsBack ? [] : wishes);
    const attempts: Attempt[] = [];
    for (const named of candidatesOf(offered, wishes, fallsBack)) {
      const own = named.offer ? undefined : family.standIn?.(named.wish);
      const candidate = own ? { offer: { provider: own, owner: application }, wish: named.wish } : named;
      // It reads the config anew, which has the secrets of the plugins that have just been loaded.
      const ready = yield* prepare(family, ask, candidate);
      if (Either.isLeft(ready)) {
        attempts.push(ready.left);
        continue;
      }
      const outcome = yield* Effect.either(use(ready.right));
      if (Either.isRight(outcome)) return { value: outcome.right, choice: ready.right, attempts };
      const fault = outcome.left;
      if (fault._tag !== "ProviderFault") return yield* Effect.fail(fault);
      attempts.push(passedOver(candidate, fault.code === "provider_timeout" ? "timeout" : "failed", fault.message));
      if (ask.once) break;
    }
    return yield* exhausted(family, attempts);
  });

  const first: Engine["first"] = (family, ask = {}) =>
    Effect.map(
      attempt(family, ask, () => Effect.void),
      ({ choice }) => choice,
    );

  const survey = Effect.fnUntraced(function* <P extends Provided, S>(family: Family<P, S>, ask: Ask = {}) {
    const config = ask.config ?? host.current();
    const offered = yield* offers.all(family, config);
    const chosen = yield* Effect.catchTag(first(family, ask), "CapabilityError", () => Effect.succeed(undefined));
    const candidates = candidatesOf(offered, family.pinned(config), true);
    return yield* Effect.forEach(offered, (offer) => {
      const wish = candidates.find((candidate) => candidate.offer === offer)?.wish;
      return Effect.map(prepare(family, ask, { offer, wish }), (ready) => ({
        ...offer,
        lacks: Either.isLeft(ready) ? ready.left.error : undefined,
        selected: offer.provider === chosen?.provider,
      }));
    });
  });

  return {
    ...offers,
    attempt,
    run: (family, ask, body) =>
      attempt(family, ask, (choice) =>
        providers.call(choice.owner, { what: "The call", timeoutMs: choice.timeoutMs }, (signal) =>
          body(choice, signal),
        ),
      ),
    first,
    survey,
  };
});
