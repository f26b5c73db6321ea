import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { readProviderJsonResponse } from "../http/bodies.js";
import { isProviderApiKeyConfigured } from "../providers/auth/profiles.js";
import { resolveApiKeyForProvider } from "../providers/auth/requests.js";
import { sanitizeConfiguredModelProviderRequest } from "../providers/requests/settings.js";
import { resolveGeneratedMediaMaxBytes } from "./downloads.js";
import {
  type GeneratedImageAsset,
  type ImageNaming,
  parseOpenAiCompatibleImageResponse,
  resolveInlineImageJsonResponseMaxBytes,
  type SourceImage,
} from "./images.js";
import { postToProvider } from "./post.js";

type Mode = "generate" | "edit";

type Request = Open<{
  cfg: OpenClawConfig;
  model: string;
  prompt: string;
  count?: number;
  inputImages?: SourceImage[];
}>;

type BuildRequest = (params: {
  req: Request;
  inputImages: SourceImage[];
  model: string;
  count: number;
  mode: Mode;
}) => { kind: "json"; body: Record<string, unknown> } | { kind: "multipart"; form: FormData };

export interface OpenAiCompatibleImageProviderOptions {
  id: string;
  label: string;
  defaultModel: string;
  models: readonly string[];
  capabilities: Open<{ edit: Open<{ enabled: boolean; maxInputImages?: number }> }>;
  defaultBaseUrl: string;
  defaultTimeoutMs?: number;
  /** Its name under `models.providers`, if that is not its id. */
  providerConfigKey?: string;
  /** Whether that entry's `request` applies: headers, proxy, TLS and `allowPrivateNetwork`. */
  useConfiguredRequest?: boolean;
  normalizeModel?: (model: string | undefined, fallback: string) => string;
  resolveBaseUrl?: (params: { req: Request; providerConfig?: Open; defaultBaseUrl: string }) => string;
  resolveAllowPrivateNetwork?: (params: {
    baseUrl: string;
    req: Request;
    providerConfig?: Open;
  }) => boolean | undefined;
  resolveCount?: (params: { req: Request; mode: Mode }) => number;
  buildGenerateRequest: BuildRequest;
  buildEditRequest: BuildRequest;
  response?: ImageNaming;
  missingApiKeyError?: string;
  tooManyInputImagesError?: string;
  emptyResponseError?: string;
  failureLabels?: Partial<Record<Mode, string>>;
}

const MODES = {
  generate: { path: "/images/generations", build: "buildGenerateRequest" },
  edit: { path: "/images/edits", build: "buildEditRequest" },
} as const;

/** An image provider for an API like OpenAI's. A request with images is an edit. */
export const createOpenAiCompatibleImageGenerationProvider = (options: OpenAiCompatibleImageProviderOptions): Open => {
  const { id, label, defaultModel, defaultBaseUrl, defaultTimeoutMs, capabilities } = options;

  const generateImage = async (req: Request): Promise<{ images: GeneratedImageAsset[]; model: string }> => {
    const { inputImages = [], cfg } = req;
    const mode = inputImages.length > 0 ? "edit" : "generate";
    const { enabled, maxInputImages = Infinity } = capabilities.edit;
    if (mode === "edit" && !enabled) throw new Error(`${label} cannot edit images.`);
    if (inputImages.length > maxInputImages)
      throw new Error(
        options.tooManyInputImagesError ??
          `${label} was given more images to edit than its limit of ${maxInputImages}.`,
      );

    const { apiKey } = await resolveApiKeyForProvider({ provider: id, cfg, agentDir: req.agentDir });
    if (!apiKey) throw new Error(options.missingApiKeyError ?? `${label} has no API key.`);
    const providerConfig: Open | undefined = cfg?.models?.providers?.[options.providerConfigKey ?? id];
    const baseUrl =
      options.resolveBaseUrl?.({ req, providerConfig, defaultBaseUrl }) ??
      textOf(providerConfig?.baseUrl) ??
      defaultBaseUrl;
    const endpoint = {
      apiKey,
      baseUrl,
      defaultBaseUrl,
      allowPrivateNetwork: options.resolveAllowPrivateNetwork?.({ baseUrl, req, providerConfig }),
      request: options.useConfiguredRequest
        ? sanitizeConfiguredModelProviderRequest(providerConfig?.request)
        : undefined,
      ssrfPolicy: req.ssrfPolicy,
      timeoutMs: req.timeoutMs ?? defaultTimeoutMs,
      signal: req.signal,
    };

    const model = options.normalizeModel?.(req.model, defaultModel) ?? textOf(req.model) ?? defaultModel;
    const count = options.resolveCount?.({ req, mode }) ?? req.count ?? 1;
    const built = options[MODES[mode].build]({ req, inputImages, model, count, mode });
    const failure = options.failureLabels?.[mode] ?? `${label} failed to ${mode} an image`;
    const maxBytes = resolveInlineImageJsonResponseMaxBytes(count, resolveGeneratedMediaMaxBytes(cfg, "image"));
    const sent = { path: MODES[mode].path, body: built.kind === "json" ? built.body : built.form, label: failure };
    const payload = await postToProvider(endpoint, sent, (response) =>
      readProviderJsonResponse(response, failure, { maxBytes }),
    );
    const malformedResponseError = `${failure}: the answer is malformed.`;
    const images = parseOpenAiCompatibleImageResponse(payload, { ...options.response, malformedResponseError });
    if (images.length === 0) throw new Error(options.emptyResponseError ?? `${failure}: the answer has no image.`);
    return { images, model };
  };

  return {
    id,
    label,
    defaultModel,
    defaultTimeoutMs,
    models: [...options.models],
    capabilities,
    isConfigured: ({ cfg, agentDir }: Open) => isProviderApiKeyConfigured({ provider: id, cfg, agentDir }),
    generateImage,
  };
};
