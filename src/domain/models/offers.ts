import type { ProviderCatalog, ProviderPlugin } from "../contract/model-providers.js";
import { childrenOf, getIn, isRecord, isText, lowered } from "../data.js";
import type { Manifest } from "../plugins/manifest.js";
import type { Registration } from "../registrations/row.js";

/** What plugins say of providers, in their manifests and catalogs. Nothing here is trusted in shape. */

export type ProviderRegistration = Registration<"registerProvider">;

export type Row = Readonly<Record<string, unknown>>;

/** It has the shape of a member of `models.providers`. */
export type Offer = Row & { readonly models: ReadonlyArray<Row> };

/** With the provider's id, in lower case. */
export type Offers = ReadonlyArray<readonly [string, Offer]>;

/** More than the largest routers list. */
const MAX_MODELS = 5000;

export const rowsIn = (list: unknown, idKey = "id"): ReadonlyArray<Row> =>
  Array.isArray(list) ? list.slice(0, MAX_MODELS).filter((row) => isText(getIn(row, [idKey]))) : [];

/** `later` wins, member by member, and so it does within these. */
export const overlaid = (earlier: Row = {}, later: Row = {}): Row => {
  const merged = { ...earlier };
  for (const [key, value] of Object.entries(later)) {
    const isMerged = ["compat", "cost", "headers", "params"].includes(key) && isRecord(value) && isRecord(earlier[key]);
    if (value !== undefined && value !== "") merged[key] = isMerged ? { ...(earlier[key] as Row), ...value } : value;
  }
  return merged;
};

/** One offer for each provider. Later ones win, and add their models to the earlier ones'. */
export const mergedOffers = (offers: Offers): ReadonlyMap<string, Offer> => {
  const merged = new Map<string, Offer>();
  for (const [id, offer] of offers) {
    const earlier = merged.get(id);
    const rows = new Map<unknown, Row>();
    for (const row of [...(earlier?.models ?? []), ...offer.models]) rows.set(row.id, overlaid(rows.get(row.id), row));
    merged.set(id, { ...overlaid(earlier, offer), models: [...rows.values()] });
  }
  return merged;
};

const offersAmong = (providers: unknown): Offers =>
  childrenOf(providers).flatMap(([id, given]) =>
    isRecord(given) ? [[lowered(id), { ...given, models: rowsIn(given.models) }] as const] : [],
  );

/** A catalog gives `{ provider }`, which is its own, or `{ providers }`. */
export const offersIn = (result: unknown, ownId: string): Offers => [
  ...offersAmong({ [ownId]: getIn(result, ["provider"]) }),
  ...offersAmong(getIn(result, ["providers"])),
];

/** An alias is its provider's catalog, with another `api` or `baseUrl` if it says so. */
export const manifestOffers = ({ modelCatalog }: Manifest, withAliases: boolean): Offers => {
  const own = offersAmong(modelCatalog?.providers);
  const aliases = childrenOf(withAliases ? modelCatalog?.aliases : []).flatMap(([name, alias]) => {
    const { provider, ...changes } = Object(alias) as Row;
    return own.flatMap(([id, offer]) => (id === lowered(provider) ? [[lowered(name), { ...offer, ...changes }]] : []));
  });
  return [...own, ...offersAmong(Object.fromEntries(aliases))];
};

/** The providers for which a plugin that waits is loaded. */
export const providersIn = ({ providers = [], activation, modelCatalog }: Manifest): ReadonlyArray<string> =>
  [
    ...providers,
    ...(activation?.onProviders ?? []),
    ...[modelCatalog?.providers, modelCatalog?.aliases].flatMap((part) => childrenOf(part).map(([id]) => id)),
  ].map(lowered);

export const idOf = ({ args: [provider] }: ProviderRegistration): string => lowered(provider.id);

const isAmong = (id: string, names: unknown): boolean => Array.isArray(names) && names.map(lowered).includes(id);

export const isAliasOf = (id: string, { args: [provider] }: ProviderRegistration): boolean =>
  isAmong(id, provider.aliases);

/** Whose hooks serve a provider. An id comes before any alias. */
export const answering = (all: ReadonlyArray<ProviderRegistration>, id: string): ProviderRegistration | undefined =>
  all.find((it) => idOf(it) === id) ??
  all.find((it) => isAliasOf(id, it)) ??
  all.find(
    (it) =>
      isAmong(id, it.args[0].hookAliases) ||
      lowered(getIn(it.owner.manifest.modelCatalog, ["aliases", id, "provider"])) === idOf(it),
  );

export const liveCatalogOf = (provider: ProviderPlugin): ProviderCatalog | undefined =>
  provider.catalog ?? provider.discovery;

const ORDER: ReadonlyArray<unknown> = ["simple", "profile", "paired", "late"];

/** A catalog that names no order is late. */
export const rankOf = (catalog: ProviderCatalog | undefined): number => ORDER.indexOf(catalog?.order ?? "late");

/** The manifests' `modelIdNormalization`. */
export const normalizedId = (manifests: ReadonlyArray<Manifest>, provider: string, given: string): string => {
  const rules = manifests.map((it) => getIn(it.modelIdNormalization, ["providers", provider])).find(isRecord);
  if (!rules) return given;
  const opens = (id: string, prefix: unknown): prefix is string =>
    isText(prefix) && id.toLowerCase().startsWith(prefix.toLowerCase());
  const stripped = [rules.stripPrefixes].flat().find((prefix) => opens(given, prefix));
  const bare = given.slice(stripped?.length ?? 0);
  const alias = childrenOf(rules.aliases).find(([name]) => lowered(name) === lowered(bare))?.[1];
  const id = isText(alias) ? alias : bare;
  const rule = [rules.prefixWhenBareAfterAliasStartsWith].flat().find((it) => opens(id, getIn(it, ["modelPrefix"])));
  const prefix = getIn(rule, ["prefix"]) ?? rules.prefixWhenBare;
  return isText(prefix) && !id.includes("/") ? `${prefix.replace(/\/$/, "")}/${id}` : id;
};

const matches = (pattern: string, id: string): boolean => {
  try {
    return new RegExp(pattern).test(id);
  } catch {
    return false;
  }
};

/** The provider whose manifest's `modelSupport` alone claims a bare name. Patterns come before prefixes. */
export const supporterOf = (manifests: ReadonlyArray<Manifest>, id: string): string | undefined => {
  const byPattern = manifests.filter((it) => it.modelSupport?.modelPatterns?.some((pattern) => matches(pattern, id)));
  const byPrefix = manifests.filter((it) => it.modelSupport?.modelPrefixes?.some((prefix) => id.startsWith(prefix)));
  const claimants = byPattern.length > 0 ? byPattern : byPrefix;
  return (claimants.length === 1 && lowered(claimants[0]?.providers?.[0])) || undefined;
};
