import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";
import type { ModelProviderConfig } from "./types.js";

export const normalizeProviderId = (provider: string): string => normalizeLowercaseStringOrEmpty(provider);

/** The key under which the user wrote a provider in `models.providers`, in whatever case. The exact one comes first. */
export const findProviderKey = (config: OpenClawConfig | undefined, providerId: string): string | undefined =>
  [providerId, ...Object.keys(config?.models?.providers ?? {})].find(
    (key) => config?.models?.providers?.[key] && normalizeProviderId(key) === normalizeProviderId(providerId),
  );

export const findConfiguredProvider = (
  config: OpenClawConfig | undefined,
  providerId: string,
): Partial<ModelProviderConfig> | undefined => {
  const key = findProviderKey(config, providerId);
  return key === undefined ? undefined : config?.models.providers[key];
};

const GOOGLE_PREFIX = "google/";
const GOOGLE_PROVIDERS = ["google", "google-gemini-cli", "google-vertex"];
const GOOGLE_RENAMES = new Map([
  ["gemini-3-pro", "gemini-3.1-pro-preview"],
  ["gemini-3-pro-preview", "gemini-3.1-pro-preview"],
  ["gemini-3.1-pro", "gemini-3.1-pro-preview"],
  ["gemini-3-flash", "gemini-3-flash-preview"],
  ["gemini-3.1-flash", "gemini-3-flash-preview"],
  ["gemini-3.1-flash-preview", "gemini-3-flash-preview"],
  ["gemini-3.1-flash-lite-preview", "gemini-3.1-flash-lite"],
  ["gemma-4-26b", "gemma-4-26b-a4b-it"],
]);

/** The id that Google's API serves for a retired or shortened one. */
export const normalizeGooglePreviewModelId = (id: string): string =>
  id.startsWith(GOOGLE_PREFIX)
    ? GOOGLE_PREFIX + normalizeGooglePreviewModelId(id.slice(GOOGLE_PREFIX.length))
    : (GOOGLE_RENAMES.get(id) ?? id);

/** Google's renames also hold where a proxy offers the model as `google/<id>`. */
export const normalizeModelId = (providerId: string, id: string): string =>
  GOOGLE_PROVIDERS.includes(normalizeProviderId(providerId))
    ? normalizeGooglePreviewModelId(id)
    : id.replace(/(?<=^|\/)google\/.*/, normalizeGooglePreviewModelId);

/** `provider/model`, with the provider in lower case. A bare name may be an alias, and is only trimmed. */
export const normalizeModelRef = (ref: string): string => {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(ref.trim()) ?? [];
  if (provider === undefined || id === undefined) return ref.trim();
  return `${normalizeProviderId(provider)}/${normalizeModelId(provider, id.trim())}`;
};

export const matchesExactOrPrefix = (id: string, values: readonly string[]): boolean =>
  values.some((value) => normalizeLowercaseStringOrEmpty(id).startsWith(normalizeLowercaseStringOrEmpty(value)));
