import { sendPolicyFor } from "../../channels/send-policy.js";
import type { MediaFileParams, MediaKind, MediaUnderstandingProviderPlugin } from "../../contract/capabilities.js";
import type { Open, OpenClawConfig } from "../../contract/values.js";
import { getIn, isRecord, isText, lowered } from "../../data.js";
import { servesDefaultModel, wishesIn } from "../choice.js";
import type { Family, Surroundings, Wish } from "../family.js";

const MIB = 1024 * 1024;

/** `member` is the provider's method, `output` OpenClaw's name for its answer, and the rest are defaults. */
export const UNDERSTANDING = {
  image: {
    noun: "image description",
    member: "describeImage",
    output: "image.description",
    defaults: { maxBytes: 10 * MIB, timeoutSeconds: 60, maxChars: 500, prompt: "Describe this image." },
  },
  audio: {
    noun: "transcription",
    member: "transcribeAudio",
    output: "audio.transcription",
    defaults: { maxBytes: 20 * MIB, timeoutSeconds: 60 },
  },
  video: {
    noun: "video description",
    member: "describeVideo",
    output: "video.description",
    defaults: { maxBytes: 50 * MIB, timeoutSeconds: 120, maxChars: 500, prompt: "Describe this video." },
  },
} as const;

const sectionOf = (config: OpenClawConfig, kind: MediaKind): Open => config.tools?.media?.[kind] ?? {};

const termsOf = (config: OpenClawConfig, kind: MediaKind, wish?: Wish): Open<{ maxBytes: number }> => ({
  ...UNDERSTANDING[kind].defaults,
  ...sectionOf(config, kind),
  ...wish?.entry,
});

const seesImages = (config: OpenClawConfig, { provider, model }: Open): boolean =>
  [getIn(config, ["models", "providers", provider, "models"])]
    .flat()
    .some((entry) => getIn(entry, ["id"]) === model && [getIn(entry, ["input"])].flat().includes("image"));

/** The kind's own list, which is the older form, and then the shared one. The preferred entry moves to the front. */
const pinned = (config: OpenClawConfig, kind: MediaKind): ReadonlyArray<Wish> => {
  const { models: own = [], preferredModel } = sectionOf(config, kind);
  const wishes = [...own, ...(config.tools?.media?.models ?? [])]
    .filter((entry: Open) => entry.capabilities?.includes(kind) ?? true)
    .map((entry: Open): Wish => {
      const isMeant = entry.capabilities || own.includes(entry) || (kind === "image" && seesImages(config, entry));
      return { provider: entry.provider ?? "cli", model: entry.model, entry, shared: !isMeant };
    });
  const isPreferred = ({ provider, model }: Wish): number =>
    Number([`${provider}/${model}`, `provider:${provider}`, model ?? ""].includes(preferredModel));
  const listed = wishes.toSorted((a, b) => isPreferred(b) - isPreferred(a));
  return kind === "image" ? [...listed, ...wishesIn(config.agents?.defaults?.imageModel)] : listed;
};

/** The largest file that some entry would take. */
export const inputLimit = (config: OpenClawConfig, kind: MediaKind): number =>
  Math.max(...[undefined, ...pinned(config, kind)].map((wish) => termsOf(config, kind, wish).maxBytes));

/** `tools.media.<kind>.scope`, where the first rule that matches decides. */
export const isInScope = (config: OpenClawConfig, kind: MediaKind, place: MediaFileParams["scopeContext"]): boolean => {
  const { rules = [], default: otherwise } = sectionOf(config, kind).scope ?? {};
  const about = {
    sessionKey: place?.sessionKey ?? "",
    channel: lowered(place?.channel),
    chatType: lowered(place?.chatType),
  };
  const matches = (rule: Open): boolean => sendPolicyFor({ rules: [{ ...rule, action: "deny" }] }, about) === "deny";
  return (rules.find(matches)?.action ?? otherwise) !== "deny";
};

const authFor = async (provider: MediaUnderstandingProviderPlugin, around: Surroundings) => {
  const { config } = around;
  const context = {
    config,
    provider: provider.id,
    providerConfig: getIn(config, ["models", "providers", provider.id]),
  };
  const found = await around.keyOf(provider.id);
  const key = "lacks" in found ? (provider.resolveAuth?.(context) ?? provider.resolveSyntheticAuth?.(context)) : found;
  if (!key) return found as { readonly lacks: string };
  const { apiKey, source } = key;
  return isText(apiKey)
    ? { apiKey, auth: { kind: "api-key", apiKey, source } }
    : { apiKey: "", auth: { kind: "none", source } };
};

interface UnderstandingSetup {
  readonly maxBytes: number;
  readonly maxChars: number | undefined;
  /** The members of the provider's request that come from the config. */
  readonly request: Open<{ model?: string; prompt?: string }>;
}

export type UnderstandingFamily = Family<MediaUnderstandingProviderPlugin, UnderstandingSetup>;

/** An image needs no plugin: a provider without `describeImage` is asked as a chat model. */
export const understanding = (kind: MediaKind): UnderstandingFamily => ({
  method: "registerMediaUnderstandingProvider",
  noun: UNDERSTANDING[kind].noun,
  setting: "tools.media.models",
  switchedOff: (config) => (sectionOf(config, kind).enabled === false ? `tools.media.${kind}.enabled` : undefined),
  pinned: (config) => pinned(config, kind),
  includes: (provider) => provider.capabilities?.includes(kind) ?? UNDERSTANDING[kind].member in provider,
  standIn: ({ provider, entry }) => (kind === "image" || entry?.command ? { id: provider } : undefined),
  rank: (provider, config) => (servesDefaultModel(provider, config) ? -1 : provider.autoPriority?.[kind]),
  timeoutMs: (_provider, config, wish) => termsOf(config, kind, wish).timeoutSeconds * 1000,
  prepare: async (provider, around) => {
    const { config, wish, unlock } = around;
    if (wish?.entry?.command) return { lacks: "Chela runs no command for media. Name a provider in its place." };
    const model = wish?.model ?? provider.defaultModels?.[kind];
    const { member } = UNDERSTANDING[kind];
    if (typeof (provider[member] ?? provider[`${member}WithContext`]) !== "function" && !(kind === "image" && model)) {
      return {
        lacks: kind === "image" ? "Name one of its models in agents.defaults.imageModel." : `It has no ${member}.`,
      };
    }
    const auth = await authFor(provider, around);
    if ("lacks" in auth) return auth;
    const { maxBytes, maxChars, prompt, language, providerOptions, ...terms } = termsOf(config, kind, wish);
    const endpoint: Open = [getIn(config, ["models", "providers", provider.id])].find(isRecord) ?? {};
    const transport = await unlock({
      baseUrl: terms.baseUrl ?? endpoint.baseUrl,
      headers: (endpoint.headers ?? terms.headers) && { ...endpoint.headers, ...terms.headers },
      request: (endpoint.request ?? terms.request) && { ...endpoint.request, ...terms.request },
    });
    const query = getIn(providerOptions, [provider.id]);
    return { setup: { maxBytes, maxChars, request: { ...auth, ...transport, model, prompt, language, query } } };
  },
});
