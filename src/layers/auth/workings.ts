import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { AuthNames } from "../../domain/contract/model-auth.js";
import type { Profiles } from "../../services/turns/model-auth.js";
import { type Lookups, makeLookups } from "./credentials.js";
import { type AuthNeeds, makeParts, type Parts } from "./parts.js";

export const makeWorkings = (
  profiles: Profiles,
  names: () => AuthNames,
): Effect.Effect<Lookups & { readonly parts: Parts }, never, AuthNeeds | Scope.Scope> =>
  Effect.zipWith(Effect.context<AuthNeeds>(), Effect.scope, (services, scope) => {
    const parts = makeParts(services, profiles, names);
    return { ...makeLookups(parts, scope), parts };
  });
