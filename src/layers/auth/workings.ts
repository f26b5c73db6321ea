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
  Effect.zipWith(makeParts(profiles, names), Effect.scope, (parts, scope) => ({ ...makeLookups(parts, scope), parts }));
