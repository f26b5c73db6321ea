/** Renews OAuth tokens. A refresh token may be good only once, so two renewals at a time would sign the user out. */

import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Fiber from "effect/Fiber";
import type * as Scope from "effect/Scope";
import type { AuthProfileStore, OAuthCredential } from "../../domain/contract/model-auth.js";
import { getIn, isRecord, isText, sameData } from "../../domain/data.js";
import { asModelError, ModelError } from "../../domain/models/model.js";
import { confirm, isOutage } from "../replicas/fence.js";
import { loginCommand, type Parts } from "./parts.js";

/** A profile as it was read, and the agent in whose store it is. */
export interface Held<Credential> {
  readonly agentId: string;
  readonly profileId: string;
  readonly credential: Credential;
}

/** Longer than a provider has for a renewal. */
const LONGEST_WAIT_MS = 90_000;
const POLL_MS = 100;

/** It gives the credential that is stored afterwards, which may be another host's work, or a new sign-in. */
export type Renew = (held: Held<OAuthCredential>) => Effect.Effect<OAuthCredential, ModelError>;

export const makeRenew = (parts: Parts, scope: Scope.Scope): Renew => {
  /** Each profile's last renewal. All who ask while it goes on share its outcome. */
  const pending = new Map<string, Fiber.RuntimeFiber<OAuthCredential, ModelError>>();

  const renew: Renew = ({ agentId, profileId, credential: seen }) => {
    const failed = (why: string): ModelError =>
      new ModelError({
        code: "auth_refresh_failed",
        message: `The sign-in "${profileId}" could not be renewed: ${why}`,
        fix: `Run ${loginCommand(seen.provider, agentId === parts.config.roster.defaultId ? undefined : agentId)}.`,
      });
    const standing = ({ profiles }: AuthProfileStore): Effect.Effect<OAuthCredential, ModelError> => {
      const credential = profiles[profileId];
      return credential?.type === "oauth" ? Effect.succeed(credential) : failed("it was removed meanwhile.");
    };

    const underClaim = Effect.gen(function* () {
      const claim = yield* Effect.mapError(parts.storage.claim(`auth-refresh ${agentId} ${profileId}`), asModelError);
      if (!claim) return;
      const stored = yield* standing(yield* parts.profiles.own(agentId));
      if (!sameData(stored, seen)) return stored;
      const plugin = yield* parts.pluginOf(seen.provider);
      if (!plugin?.args[0].refreshOAuth) return yield* failed(`no plugin renews "${seen.provider}".`);
      yield* Effect.mapError(confirm(parts.storage, claim), asModelError);
      const asked = parts.hook(plugin, "refreshOAuth", stored);
      const given = yield* Effect.mapError(asked, ({ message }) => failed(message));
      if (!isRecord(given) || !isText(given.access)) return yield* failed("its plugin gave no access token.");
      const { expires } = given;
      const renewed = {
        ...seen,
        ...given,
        type: seen.type,
        provider: seen.provider,
        refresh: [given.refresh].find(isText) ?? seen.refresh,
        expires: Number.isFinite(expires) ? expires : undefined,
      } as OAuthCredential;
      // The old token is spent, so the new one is stored even if the claim has been lost, and as soon as the store is back.
      const keep = parts.profiles.update(agentId, ({ profiles }) => {
        const isUntouched = sameData(getIn(profiles, [profileId]), seen);
        if (isUntouched) profiles[profileId] = renewed;
        return isUntouched;
      });
      for (let waited = 0; ; waited += POLL_MS) {
        const kept = yield* Effect.either(keep);
        if (Either.isRight(kept) || !isOutage(kept.left) || waited >= LONGEST_WAIT_MS)
          return yield* standing(yield* kept);
        yield* Effect.sleep(POLL_MS);
      }
    });

    return Effect.gen(function* () {
      for (let waited = 0; waited < LONGEST_WAIT_MS; waited += POLL_MS) {
        const done = yield* Effect.scoped(underClaim);
        if (done) return done;
        yield* Effect.sleep(POLL_MS);
      }
      return yield* failed(`another host has been at it for ${LONGEST_WAIT_MS / 1000} s.`);
    });
  };

  // In a fiber of the host's, so that a caller who gives up does not lose the new token.
  return (held) =>
    Effect.flatMap(
      Effect.uninterruptible(
        Effect.gen(function* () {
          const name = `${held.agentId} ${held.profileId}`;
          const going = pending.get(name);
          const fiber =
            going?.unsafePoll() === null ? going : yield* Effect.forkIn(Effect.interruptible(renew(held)), scope);
          pending.set(name, fiber);
          return fiber;
        }),
      ),
      (fiber) => Effect.flatten(Fiber.await(fiber)),
    );
};
