import type { Open, OpenClawConfig } from "../../../../../domain/contract/values.js";
import { uniqueStrings } from "../../coerce/lists.js";
import { keepFields } from "../fields.js";
import { normalizeProviderId } from "../model-ids.js";

/**
 * Lists a credential under `auth.profiles`. The provider's `auth.order` gains it too, and is started where the
 * provider's profiles differ in mode, since an older one could otherwise be chosen over the new one.
 */
export const applyAuthProfileConfig = (
  config: OpenClawConfig,
  params: {
    profileId: string;
    provider: string;
    mode: "api_key" | "aws-sdk" | "oauth" | "token";
    email?: string;
    displayName?: string;
    preferProfileFirst?: boolean;
  },
): OpenClawConfig => {
  const { profileId, provider, mode, email, displayName, preferProfileFirst = true } = params;
  const isOwn = (id: string): boolean => normalizeProviderId(id) === normalizeProviderId(provider);
  const profiles: Record<string, Open> = {
    ...config.auth?.profiles,
    [profileId]: { provider, mode, ...(email && { email }), ...(displayName && { displayName }) },
  };
  const orders: Record<string, string[]> = config.auth?.order ?? {};
  const written = Object.values(keepFields(orders, isOwn));
  const siblings = keepFields(profiles, (_, profile) => isOwn(profile.provider));
  const modesDiffer = Object.values(siblings).some((profile) => profile.mode !== mode);
  if (written.length === 0 && !(preferProfileFirst && modesDiffer)) {
    return { ...config, auth: { ...config.auth, profiles } };
  }
  const known = written.length > 0 ? written.flat() : Object.keys(siblings);
  const order = {
    ...keepFields(orders, (id) => !isOwn(id)),
    [normalizeProviderId(provider)]: uniqueStrings(preferProfileFirst ? [profileId, ...known] : [...known, profileId]),
  };
  return { ...config, auth: { ...config.auth, profiles, order } };
};
