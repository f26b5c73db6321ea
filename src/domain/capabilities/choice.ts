import type { OpenClawConfig } from "../contract/values.js";
import { isRecord, isText, lowered } from "../data.js";
import type { Offer, Provided, Wish } from "./family.js";

/** One place in the order of tries. A wish that no plugin serves has no offer, and keeps its place so that it is told. */
export type Candidate<P extends Provided> =
  { readonly offer: Offer<P>; readonly wish: Wish | undefined } | { readonly offer: undefined; readonly wish: Wish };

/** An id counts before another provider's alias. */
export const offerNamed = <P extends Provided>(offers: ReadonlyArray<Offer<P>>, name: string): Offer<P> | undefined =>
  offers.find(({ provider }) => lowered(provider.id) === lowered(name)) ??
  offers.find(({ provider: { aliases } }) => Array.isArray(aliases) && aliases.map(lowered).includes(lowered(name)));

/** The order of auto-detection, which does not depend on the order in which plugins loaded. */
export const ranked = <P extends Provided>(
  offers: ReadonlyArray<Offer<P>>,
  rank: (provider: P) => number | undefined,
): ReadonlyArray<Offer<P>> => {
  const place = ({ provider }: Offer<P>): number => {
    const given = rank(provider);
    return Number.isFinite(given) ? Number(given) : Number.MAX_SAFE_INTEGER;
  };
  return offers.toSorted((a, b) => place(a) - place(b) || (a.provider.id < b.provider.id ? -1 : 1));
};

/** The wishes in their order, each once. The other offers follow when there is no wish, or with `fallsBack`. */
export const candidatesOf = <P extends Provided>(
  offers: ReadonlyArray<Offer<P>>,
  wishes: ReadonlyArray<Wish>,
  fallsBack: boolean,
): ReadonlyArray<Candidate<P>> => {
  const wished = new Map<string, Candidate<P>>();
  for (const wish of wishes) {
    const offer = offerNamed(offers, wish.provider);
    if (!offer && wish.shared) continue;
    const key = JSON.stringify([lowered(offer?.provider.id ?? wish.provider), wish.model]);
    if (!wished.has(key)) wished.set(key, { offer, wish });
  }
  const taken = new Set([...wished.values()].map(({ offer }) => offer));
  const others = wished.size === 0 || fallsBack ? offers.filter((offer) => !taken.has(offer)) : [];
  return [...wished.values(), ...others.map((offer) => ({ offer, wish: undefined }))];
};

/** `provider/model`, where the model may have slashes of its own, or a provider alone. */
export const wishOf = (reference: string): Wish => {
  const [provider = "", ...rest] = reference.trim().split("/");
  return rest.join("/") ? { provider, model: rest.join("/") } : { provider };
};

/** A model setting: one reference, or `{ primary, fallbacks }`. */
export const wishesIn = (setting: unknown): ReadonlyArray<Wish> =>
  (isRecord(setting) ? [setting.primary, setting.fallbacks].flat() : [setting]).filter(isText).map(wishOf);

export const wishesFor = (name: unknown): ReadonlyArray<Wish> => (isText(name) ? [{ provider: name.trim() }] : []);

/** For a row's `rank`: the provider of the default model comes before all others. */
export const servesDefaultModel = ({ id }: Provided, config: OpenClawConfig): boolean =>
  lowered(wishesIn(config.agents?.defaults?.model)[0]?.provider) === lowered(id);
