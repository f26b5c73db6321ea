/** What signing in and out make of the config. No secret is among it. */
import type { Open, OpenClawConfig } from "../contract/values.js";
import { childrenOf, getIn, isRecord, lowered, type Path, revertIn, setIn } from "../data.js";
import { ordersWithout } from "./profiles.js";

interface ProfileListing {
  profileId: string;
  provider: string;
  mode: "api_key" | "aws-sdk" | "oauth" | "token";
  email?: string;
  displayName?: string;
  preferProfileFirst?: boolean;
}

/**
 * Lists a credential under `auth.profiles`. The provider's `auth.order` gains it too, and is started where the
 * provider's profiles differ in mode, since an older one could otherwise be chosen over the new one.
 */
export const withProfile = (config: OpenClawConfig, listing: ProfileListing): OpenClawConfig => {
  const { profileId, provider, mode, email, displayName, preferProfileFirst = true } = listing;
  const isOwn = (id: string): boolean => lowered(id) === lowered(provider);
  const profiles: Record<string, Open> = {
    ...config.auth?.profiles,
    [profileId]: { provider, mode, ...(email && { email }), ...(displayName && { displayName }) },
  };
  const orders = Object.entries<string[]>(config.auth?.order ?? {});
  const written = orders.filter(([id]) => isOwn(id));
  const siblings = Object.entries(profiles).filter(([, profile]) => isOwn(profile.provider));
  const modesDiffer = siblings.some(([, profile]) => profile.mode !== mode);
  if (written.length === 0 && !(preferProfileFirst && modesDiffer)) {
    return { ...config, auth: { ...config.auth, profiles } };
  }
  const known = written.length > 0 ? written.flatMap(([, ids]) => ids) : siblings.map(([id]) => id);
  const order = {
    ...Object.fromEntries(orders.filter(([id]) => !isOwn(id))),
    [lowered(provider)]: [...new Set(preferProfileFirst ? [profileId, ...known] : [...known, profileId])],
  };
  return { ...config, auth: { ...config.auth, profiles, order } };
};

/** Also takes out each `apiKey` that names the profile. */
export const withoutProfile = (config: OpenClawConfig, profileId: string): OpenClawConfig => {
  const keys = childrenOf(config.models?.providers)
    .filter(([, provider]) => getIn(provider, ["apiKey"]) === profileId)
    .map(([id]) => ["models", "providers", id, "apiKey"]);
  const mentions = [["auth", "profiles", profileId], ...keys].filter((path) => getIn(config, path) !== undefined);
  const left = mentions.reduce<unknown>((value, path) => revertIn(value, path, {}), config);
  const order = config.auth?.order;
  return (order ? setIn(left, ["auth", "order"], ordersWithout(order, [profileId])) : left) as OpenClawConfig;
};

/** Records are merged, and all else is replaced. */
export const patched = (value: unknown, patch: unknown): unknown => {
  if (!isRecord(patch) || !isRecord(value)) return patch === undefined ? value : patch;
  const changes = Object.entries(patch).map(([key, next]) => [key, patched(getIn(value, [key]), next)]);
  return { ...value, ...Object.fromEntries(changes.filter(([, next]) => next !== undefined)) };
};

/** The places of the providers whose written `baseUrl` differs afterwards. */
export const movedProviders = (before: OpenClawConfig, after: OpenClawConfig): Path[] =>
  childrenOf(before.models?.providers).flatMap(([id, provider]) => {
    const [path, baseUrl] = [["models", "providers", id], getIn(provider, ["baseUrl"])];
    return baseUrl && baseUrl !== getIn(after, [...path, "baseUrl"]) ? [path] : [];
  });

export const MODEL_PATH = ["agents", "defaults", "model"];

/** The fall-backs stay. */
export const withDefaultModel = (config: OpenClawConfig, model: string): OpenClawConfig => {
  const chosen = getIn(config, MODEL_PATH);
  return setIn(config, MODEL_PATH, { ...(isRecord(chosen) && chosen), primary: model }) as OpenClawConfig;
};
