import type { SpeechProviderPlugin } from "../../../../domain/contract/capabilities.js";
import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { definedFields, lowered } from "../../../../domain/data.js";
import { asFiniteNumber } from "../coerce/numbers.js";
import { asOptionalRecord } from "../coerce/records.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { normalizeResolvedSecretInputString } from "../credentials/secret-input.js";
import { currentEnv } from "../files/home.js";
import { postToProvider } from "../generation/post.js";
import { readProviderBinaryResponse } from "../http/bodies.js";
import { normalizeBaseUrl } from "../http/requests.js";
import { sanitizeConfiguredModelProviderRequest } from "../providers/requests/settings.js";
import type { DirectiveResult, DirectiveToken } from "./values.js";

export interface OpenAiCompatibleSpeechProviderOptions {
  id: string;
  label: string;
  autoSelectOrder: number;
  models: readonly string[];
  voices: readonly string[];
  defaultModel: string;
  defaultVoice: string;
  defaultBaseUrl: string;
  envKey: string;
  responseFormats: readonly string[];
  defaultResponseFormat: string;
  voiceCompatibleResponseFormats: readonly string[];
  /** With `canonical`, an alias stands for the default address, and so does any other unless `allowCustom`. */
  baseUrlPolicy?: { kind: "trim-trailing-slash" | "canonical"; aliases?: readonly string[]; allowCustom?: boolean };
  normalizeModel?: (value: string | undefined, fallback: string) => string;
  /** Its name in the config, if that is not its id. */
  configKey?: string;
  extraHeaders?: Record<string, string>;
  readExtraConfig?: (raw: Record<string, unknown> | undefined) => Record<string, unknown>;
  extraJsonBodyFields?: readonly { configKey: string; requestKey?: string }[];
  apiErrorLabel?: string;
  missingApiKeyError?: string;
}

/** A speech provider for an API like OpenAI's `/audio/speech`. */
export const createOpenAiCompatibleSpeechProvider = (
  options: OpenAiCompatibleSpeechProviderOptions,
): SpeechProviderPlugin => {
  const { id, label, defaultModel, defaultBaseUrl, configKey = id, baseUrlPolicy: policy } = options;
  const { normalizeModel = (value, fallback) => value ?? fallback } = options;

  const addressOf = (given: unknown): string | undefined => {
    const url = normalizeBaseUrl(textOf(given));
    if (!url || policy?.kind !== "canonical") return url;
    const isAlias = policy.aliases?.some((alias) => normalizeBaseUrl(alias) === url);
    return policy.allowCustom && !isAlias ? url : normalizeBaseUrl(defaultBaseUrl);
  };
  const formatOf = (given: unknown): string | undefined => {
    if (!lowered(given) || options.responseFormats.includes(lowered(given))) return lowered(given) || undefined;
    throw new Error(`The responseFormat of ${label} must be one of ${options.responseFormats.join(", ")}.`);
  };
  const keyIn = (raw: Open | undefined, path: string): string | undefined =>
    normalizeResolvedSecretInputString({ value: raw?.apiKey, path: `${path}.${configKey}.apiKey` });

  const tuningIn = (raw: Open | undefined) => ({
    voice: textOf(raw?.speakerVoice ?? raw?.speakerVoiceId ?? raw?.voice ?? raw?.voiceId),
    model: textOf(raw?.model ?? raw?.modelId),
    speed: asFiniteNumber(raw?.speed),
  });
  const settingsIn = (raw: Open | undefined) => ({
    apiKey: keyIn(raw, "tts.providers"),
    baseUrl: addressOf(raw?.baseUrl),
    responseFormat: formatOf(raw?.responseFormat),
    ...tuningIn(raw),
  });
  const complete = (raw: Open | undefined): Open<ReturnType<typeof settingsIn>> => {
    const { model, voice = options.defaultVoice, ...rest } = settingsIn(raw);
    return { ...rest, voice, model: normalizeModel(model, defaultModel), ...options.readExtraConfig?.(raw) };
  };
  const sectionIn = (tts: Open | undefined): Open | undefined =>
    asOptionalRecord(tts?.providers?.[configKey]) ?? asOptionalRecord(tts?.[configKey]);
  const keyOf = (providerConfig: Open | undefined, cfg: OpenClawConfig | undefined): string | undefined =>
    keyIn(providerConfig, "tts.providers") ??
    keyIn(cfg?.models?.providers?.[id], "models.providers") ??
    textOf(currentEnv()[options.envKey]);

  return {
    id,
    label,
    autoSelectOrder: options.autoSelectOrder,
    defaultModel,
    models: [...options.models],
    voices: [...options.voices],
    resolveConfig: ({ rawConfig }: Open) => complete(sectionIn(rawConfig)),
    parseDirectiveToken: ({ key, value, policy: allowed }: DirectiveToken): DirectiveResult => {
      for (const [name, isAllowed] of Object.entries({ voice: allowed.allowVoice, model: allowed.allowModelId })) {
        const spellings = [name, `${name}id`, `${name}_id`, `${id}_${name}`, `${id.replace(/[^a-z\d]/gi, "")}${name}`];
        if (spellings.includes(key)) return { handled: true, ...(isAllowed && { overrides: { [name]: value } }) };
      }
      return { handled: false };
    },
    resolveTalkConfig: ({ baseTtsConfig, talkProviderConfig }: Open) =>
      complete({ ...complete(sectionIn(baseTtsConfig)), ...definedFields(settingsIn(talkProviderConfig)) }),
    resolveTalkOverrides: ({ params }: Open) =>
      definedFields(
        tuningIn({ ...params, voice: params.voiceId ?? params.voice, model: params.modelId ?? params.model }),
      ),
    listVoices: async () => options.voices.map((voice) => ({ id: voice, name: voice })),
    isConfigured: ({ cfg, providerConfig }: Open) => keyOf(providerConfig, cfg) !== undefined,
    synthesize: async ({ text, cfg, providerConfig, providerOverrides, timeoutMs, signal }: Open) => {
      const settings = { ...complete(providerConfig), ...definedFields(tuningIn(providerOverrides)) } as Open;
      const apiKey = keyOf(providerConfig, cfg);
      if (!apiKey) throw new Error(options.missingApiKeyError ?? `${label} has no API key. Set ${options.envKey}.`);
      const shared: Open | undefined = cfg?.models?.providers?.[id];
      const { voice, speed, responseFormat: format = options.defaultResponseFormat } = settings;
      const extras = (options.extraJsonBodyFields ?? []).map((it) => [
        it.requestKey ?? it.configKey,
        settings[it.configKey],
      ]);
      const model = normalizeModel(settings.model, defaultModel);
      const body = { model, input: text, voice, response_format: format, speed, ...Object.fromEntries(extras) };
      const failure = options.apiErrorLabel ?? `${label} speech failed`;
      const endpoint = {
        apiKey,
        defaultBaseUrl,
        baseUrl: settings.baseUrl ?? addressOf(shared?.baseUrl),
        headers: options.extraHeaders,
        request: sanitizeConfiguredModelProviderRequest(shared?.request),
        timeoutMs,
        signal,
      };
      return {
        audioBuffer: await postToProvider(endpoint, { path: "/audio/speech", body, label: failure }, (response) =>
          readProviderBinaryResponse(response, failure, "audio"),
        ),
        outputFormat: format,
        fileExtension: `.${format}`,
        voiceCompatible: options.voiceCompatibleResponseFormats.includes(format),
      };
    },
  };
};
