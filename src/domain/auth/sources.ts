/** Where a provider's key may come from, best first. */
import type { AuthProfileCredential } from "../contract/model-auth.js";
import { getIn, isText } from "../data.js";
import { isPlaceholder, pointsElsewhere } from "./names.js";
import { profileOrder, type Selection } from "./profiles.js";

export type Source =
  | { readonly kind: "config"; readonly input: unknown }
  | { readonly kind: "profile"; readonly profileId: string; readonly credential: AuthProfileCredential }
  | { readonly kind: "env"; readonly name: string; readonly value: string }
  | { readonly kind: "placeholder"; readonly value: string };

export interface Situation extends Selection {
  /** The provider's `apiKey`. */
  readonly written: unknown;
  readonly variables: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The one profile that the caller will have. */
  readonly profileId?: string;
}

/**
 * All are of one kind, so a key that cannot be had is an error, and never a reason to spend another account's money.
 * A profile that is named, by the caller or as the `apiKey`, serves whatever the written order says.
 */
export const sourcesOf = (situation: Situation): ReadonlyArray<Source> => {
  const { store, auth, written, variables, env } = situation;
  const profiles = (ids: ReadonlyArray<string>): Source[] =>
    ids.map((profileId) => ({ kind: "profile", profileId, credential: store.profiles[profileId] as never }));
  const text = isText(written) ? written.trim() : "";
  const isProfile = [store, auth].some((holder) => getIn(holder, ["profiles", text]) !== undefined);
  const named = situation.profileId ?? (isProfile ? text : undefined);
  if (named !== undefined) {
    return profiles(profileOrder({ ...situation, store: { ...store, order: { [situation.provider]: [named] } } }));
  }
  if (written && !pointsElsewhere(text) && !isPlaceholder(text)) return [{ kind: "config", input: written }];
  const stored = profiles(profileOrder(situation));
  if (stored.length > 0) return stored;
  const name = variables.find((variable) => isText(env[variable]));
  if (name) return [{ kind: "env", name, value: String(env[name]).trim() }];
  return isPlaceholder(text) ? [{ kind: "placeholder", value: text }] : [];
};
