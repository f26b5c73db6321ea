/** Stored credentials: which are well formed, which can serve, and in what order. */
import { asSecretRef } from "../config/secret-ref.js";
import type { AuthNames, AuthProfileCredential, AuthProfileStore } from "../contract/model-auth.js";
import { childrenOf, getIn, isRecord, isText } from "../data.js";
import { authIdOf } from "./names.js";

/** Where they are stored: one record for each agent, so that a change of several profiles is one commit. */
export const PROFILES_SPACE = "auth-profiles";

/** An access token is renewed this long before it expires. */
export const REFRESH_MARGIN_MS = 5 * 60_000;

/** The members of each type that may hold its secret, in the order in which the types are preferred. */
const SECRETS = { oauth: ["access", "refresh"], token: ["tokenRef", "token"], api_key: ["keyRef", "key"] } as const;
const TYPES: ReadonlyArray<string> = Object.keys(SECRETS);

/** Text, or a `SecretRef`. */
export const secretOf = (credential: AuthProfileCredential): unknown =>
  SECRETS[credential.type]
    .map((name) => credential[name])
    .find((value) => isText(value) || (credential.type !== "oauth" && asSecretRef(value)));

export const secretsOf = (credential: AuthProfileCredential): string[] =>
  [...SECRETS[credential.type], "idToken", "clientSecret"].map((name) => credential[name]).filter(isText);

export const isCredential = (value: unknown): value is AuthProfileCredential =>
  isRecord(value) &&
  TYPES.includes(value.type as string) &&
  isText(value.provider) &&
  secretOf(value as AuthProfileCredential) !== undefined;

export const isProfileId = (id: unknown): id is string =>
  typeof id === "string" && /^[^\p{Cc}]{1,256}$/u.test(id) && id === id.trim() && id !== "__proto__";

/** Whether its token is still good at `time`. One with no `expires` always is. */
export const lastsUntil = ({ expires }: AuthProfileCredential, time: number): boolean =>
  expires === undefined || (typeof expires === "number" && expires > time);

/** It goes first, so that the latest of its kind is the one in use. */
export const putProfile = (store: AuthProfileStore, id: string, credential: AuthProfileCredential): true => {
  const { [id]: _replaced, ...others } = store.profiles;
  store.profiles = { [id]: credential, ...others };
  return true;
};

/** An order that this empties goes too, since an empty one allows no profile. */
export const ordersWithout = (orders: unknown, ids: ReadonlyArray<string>): Record<string, string[]> =>
  Object.fromEntries(
    (childrenOf(orders) as [string, string[]][]).flatMap(([provider, order]) => {
      const kept = order.filter((id) => !ids.includes(id));
      return kept.length === 0 && order.length > 0 ? [] : [[provider, kept]];
    }),
  );

export const dropProfiles = (store: AuthProfileStore, ids: ReadonlyArray<string>): boolean => {
  const held = ids.filter((id) => Object.hasOwn(store.profiles, id));
  for (const id of held) delete store.profiles[id];
  if (store.order) store.order = ordersWithout(store.order, held);
  return held.length > 0;
};

export const profilesFor = (store: AuthProfileStore, names: AuthNames, provider: string): string[] =>
  Object.entries(store.profiles).flatMap(([id, credential]) =>
    authIdOf(names, credential.provider) === authIdOf(names, provider) ? id : [],
  );

export interface Selection {
  readonly store: AuthProfileStore;
  readonly names: AuthNames;
  readonly provider: string;
  /** The config's `auth`. */
  readonly auth: unknown;
  readonly now: number;
  /** The profiles that are the default agent's, and serve this one only after its own. */
  readonly inherited?: ReadonlySet<string>;
}

/** The profiles that can serve, best first. One that a written order leaves out is never among them. */
export const profileOrder = ({ store, names, provider, auth, now, inherited = new Set() }: Selection): string[] => {
  const isOwn = (id: unknown): boolean => authIdOf(names, id) === authIdOf(names, provider);
  const entryOf = (id: string): unknown => getIn(auth, ["profiles", id]);
  const usable = profilesFor(store, names, provider).filter((id) => {
    const credential = store.profiles[id];
    if (!isCredential(credential) || (credential.type === "token" && !lastsUntil(credential, now))) return false;
    const mode = getIn(entryOf(id), ["mode"]) ?? credential.type;
    const fits = mode === credential.type || (mode === "oauth" && credential.type === "token");
    return fits && isOwn(getIn(entryOf(id), ["provider"]) ?? provider);
  });

  const written = [store.order, getIn(auth, ["order"])].flatMap(childrenOf).find(([id]) => isOwn(id))?.[1];
  // The config's order is all agents', so it does not put the default agent's account before this one's.
  const ownFirst = (ids: string[]): string[] => ids.sort((a, b) => Number(inherited.has(a)) - Number(inherited.has(b)));
  if (Array.isArray(written)) return ownFirst([...new Set(written)].filter((id) => usable.includes(id)));

  const listed = usable.filter((id) => entryOf(id) !== undefined);
  const rankOf = (id: string): number => {
    const credential = store.profiles[id] as AuthProfileCredential;
    const isDue = credential.type === "oauth" && !lastsUntil(credential, now);
    return TYPES.indexOf(credential.type) * 2 + (isDue ? 1 : 0);
  };
  return ownFirst((listed.length > 0 ? listed : usable).sort((a, b) => rankOf(a) - rankOf(b)));
};
