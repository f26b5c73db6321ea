import * as Either from "effect/Either";
import type { Settings } from "../config/settings.js";
import { childrenOf, formatPath, getIn, type Path } from "../data.js";
import type { Registration } from "../registrations/row.js";
import { type Compat, invalidConfig, ModelConfig, ModelEntry, type Params, ProviderConfig, readAt } from "./config.js";
import { type Model, ModelError } from "./model.js";

export interface Provider extends ProviderConfig {
  readonly id: string;
  /** Where it stands in the config, or would. */
  readonly path: Path;
  /** Where its key is looked for if it has no `apiKey`. */
  readonly keyVariable: string;
  /** It is OpenAI or Anthropic, at the vendor's own address. */
  readonly isVendor: boolean;
  /** It takes no request without a key: it is a vendor, or its plugin has ways to sign in. */
  readonly needsKey: boolean;
  /** The plugin's provider that goes by this id, if one does. */
  readonly plugin?: Registration<"registerProvider">;
}

/** A model, and all that is needed to call it. Its secrets are still as the config spells them. */
export interface Route {
  readonly model: Model;
  readonly provider: Provider;
  readonly headers: Readonly<Record<string, unknown>>;
  readonly compat: Compat;
  readonly params: Params;
  /** What the config itself says of the model, as against what is assumed. */
  readonly declared: Pick<ModelConfig, "maxTokens" | "reasoning">;
}

/** The providers that need only a key. */
const VENDORS: ReadonlyMap<string, { api: string; baseUrl: string }> = new Map([
  ["openai", { api: "openai-responses", baseUrl: "https://api.openai.com/v1" }],
  ["anthropic", { api: "anthropic-messages", baseUrl: "https://api.anthropic.com" }],
]);

const PROVIDERS = ["models", "providers"];

const configuredIds = (settings: Settings): ReadonlyArray<string> =>
  childrenOf(getIn(settings, PROVIDERS)).map(([key]) => String(key));

const providerIds = (settings: Settings): ReadonlyArray<string> => [
  ...new Set([...configuredIds(settings).map((id) => id.toLowerCase()), ...VENDORS.keys()]),
];

/** Plugins also ask for the keys of providers that the config lacks. Such a one has no `baseUrl`. */
export const providerOf = (settings: Settings, name: string): Either.Either<Provider, ModelError> => {
  const id = name.trim().toLowerCase();
  const path = [...PROVIDERS, configuredIds(settings).find((key) => key.toLowerCase() === id) ?? id];
  const keyVariable = `${id.toUpperCase().replace(/\W/g, "_")}_API_KEY`;
  const vendor = VENDORS.get(id);
  return Either.map(readAt(ProviderConfig, settings, path), (own) => {
    const baseUrl = own?.baseUrl || vendor?.baseUrl;
    const isVendor = vendor !== undefined && hostOf(baseUrl) === hostOf(vendor.baseUrl);
    return { ...vendor, ...own, id, path, baseUrl, keyVariable, isVendor, needsKey: isVendor };
  });
};

const unknown = ({ id, path }: Provider, known: ReadonlyArray<string>): ModelError =>
  new ModelError({
    code: "model_unknown",
    message: `There is no model provider "${id}". There are: ${known.join(", ")}.`,
    fix: `Name one of those, or add ${formatPath(path)} with its baseUrl and api.`,
  });

const hostOf = (url = ""): string | undefined =>
  /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : undefined;

/** A model that its provider does not list is called all the same, since only the provider knows what it has. */
export const routeOf = (settings: Settings, providerId: string, id: string): Either.Either<Route, ModelError> =>
  Either.gen(function* () {
    const provider = yield* providerOf(settings, providerId);
    const known = providerIds(settings);
    if (!known.includes(provider.id)) return yield* Either.left(unknown(provider, known));
    const index = provider.models?.findIndex((listed) => getIn(listed, ["id"]) === id) ?? -1;
    const own = (yield* readAt(ModelConfig, settings, [...provider.path, "models", index])) ?? {};
    const entry = yield* readAt(ModelEntry, settings, ["agents", "defaults", "models", `${provider.id}/${id}`]);
    const baseUrl = own.baseUrl || provider.baseUrl || "";
    if (hostOf(baseUrl) === undefined) {
      return yield* Either.left(invalidConfig(`${formatPath(provider.path)}.baseUrl must be an http or https URL`));
    }
    const isOfVendor = VENDORS.has(provider.id);
    const maxTokens = own.maxTokens ?? provider.maxTokens;
    const model: Model = {
      provider: provider.id,
      id,
      name: own.name ?? id,
      api: own.api ?? provider.api ?? "openai-completions",
      baseUrl,
      contextWindow:
        own.contextTokens ?? own.contextWindow ?? provider.contextTokens ?? provider.contextWindow ?? 200_000,
      maxTokens: maxTokens ?? 8192,
      input: (own.input?.includes("image") ?? isOfVendor) ? ["text", "image"] : ["text"],
      reasoning: own.reasoning ?? isOfVendor,
      cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...own.cost },
    };
    return {
      model,
      provider,
      headers: { ...provider.headers, ...own.headers },
      compat: own.compat ?? {},
      params: { ...provider.params, ...own.params, ...entry?.params },
      declared: { maxTokens, reasoning: own.reasoning },
    };
  });
