import * as Either from "effect/Either";
import type { Settings } from "../config/settings.js";
import type { StreamModel } from "../contract/model-stream.js";
import { childrenOf, copyData, formatPath, getIn, isRecord, isText, lowered, type Path } from "../data.js";
import {
  type Compat,
  invalidConfig,
  ModelConfig,
  ModelEntry,
  type Params,
  ProviderConfig,
  readAt,
  usablePart,
} from "./config.js";
import { type Model, ModelError } from "./model.js";
import { type Offer, overlaid, type ProviderRegistration, type Row } from "./offers.js";

export interface Provider extends ProviderConfig {
  readonly id: string;
  /** Where it stands in the config, or would. */
  readonly path: Path;
  /** Where its key is looked for if it has no `apiKey`. */
  readonly keyVariable: string;
  /** It is OpenAI, Anthropic or Google, at the vendor's own address. */
  readonly isVendor: boolean;
  /** It takes no request without a key: it is a vendor, or its plugin has ways to sign in. */
  readonly needsKey: boolean;
  /** The plugin's provider that goes by this id, if one does. */
  readonly plugin?: ProviderRegistration;
  /** The `apiKey` in its plugin's catalog, which serves if there is no other. */
  readonly catalogKey?: unknown;
}

/** A model, and all that is needed to call it. Its secrets are still as the config spells them. */
export interface Route {
  readonly model: Model;
  readonly provider: Provider;
  readonly headers: Readonly<Record<string, unknown>>;
  readonly compat: Compat;
  readonly params: Params;
  /** What the config or a catalog says of the model, as against what is assumed. */
  readonly declared: Pick<ModelConfig, "maxTokens" | "reasoning">;
  /** The model as it was written, with the members that only its plugin understands. */
  readonly row: Row;
}

/** What plugins have for a provider. The config is laid over it. */
export interface Backing {
  readonly plugin?: ProviderRegistration;
  readonly offer?: Offer;
}

/** The providers that need only a key. */
const VENDORS: ReadonlyMap<string, { api: string; baseUrl: string }> = new Map([
  ["openai", { api: "openai-responses", baseUrl: "https://api.openai.com/v1" }],
  ["anthropic", { api: "anthropic-messages", baseUrl: "https://api.anthropic.com" }],
  ["google", { api: "google-generative-ai", baseUrl: "https://generativelanguage.googleapis.com/v1beta" }],
]);

const PROVIDERS = ["models", "providers"];

const configuredIds = (settings: Settings): ReadonlyArray<string> =>
  childrenOf(getIn(settings, PROVIDERS)).map(([key]) => String(key));

/** Those that there are without any plugin. */
export const providerIds = (settings: Settings): ReadonlyArray<string> => [
  ...new Set([...configuredIds(settings).map(lowered), ...VENDORS.keys()]),
];

export const providerPath = (settings: Settings, id: string): Path => [
  ...PROVIDERS,
  configuredIds(settings).find((key) => lowered(key) === id) ?? id,
];

export const hostOf = (url: unknown): string | undefined =>
  isText(url) && /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : undefined;

/** Plugins also ask for the keys of providers that the config lacks. Such a one has no `baseUrl`. */
export const providerOf = (
  settings: Settings,
  name: string,
  { plugin, offer }: Backing = {},
): Either.Either<Provider, ModelError> => {
  const id = lowered(name);
  const path = providerPath(settings, id);
  const keyVariable = `${id.toUpperCase().replace(/\W/g, "_")}_API_KEY`;
  const vendor = VENDORS.get(id);
  const { apiKey: catalogKey, models: _rows, ...offered } = usablePart(ProviderConfig, offer);
  const signsIn = Boolean(plugin?.args[0].auth?.length || plugin?.args[0].envVars?.length);
  return Either.map(readAt(ProviderConfig, settings, path), (own) => {
    const merged: ProviderConfig = overlaid(overlaid(vendor, offered), own);
    const isVendor = vendor !== undefined && hostOf(merged.baseUrl) === hostOf(vendor.baseUrl);
    return { ...merged, id, path, keyVariable, isVendor, needsKey: isVendor || signsIn, plugin, catalogKey };
  });
};

export const unknownProvider = (
  settings: Settings,
  id: string,
  others: ReadonlyArray<string>,
  pluginsBackends: ReadonlyArray<string>,
): ModelError => {
  const backends = [...new Set([...Object.keys(settings.agents?.defaults?.cliBackends ?? {}), ...pluginsBackends])];
  const sequel = backends.length > 0 ? ` CLI backends, which answer only turns: ${backends.join(", ")}.` : "";
  return new ModelError({
    code: "model_unknown",
    message: `There is no model provider "${id}". There are: ${[...new Set([...providerIds(settings), ...others])].join(", ")}.${sequel}`,
    fix: `Name one of those, or add ${formatPath(providerPath(settings, id))} with its baseUrl and api.`,
  });
};

/** What the user has set for a whole provider beats a catalog's row, unless it only repeats the catalog. */
const offeredRow = (settings: Settings, { path }: Provider, id: string, offer: Offer | undefined): Row =>
  Object.fromEntries(
    Object.entries(offer?.models.find((row) => row.id === id) ?? {}).filter(([key]) => {
      const set = getIn(settings, [...path, key]);
      return !set || isRecord(set) || set === offer?.[key];
    }),
  );

const modelOf = (provider: Provider, id: string, own: ModelConfig): Model => {
  const isOfVendor = VENDORS.has(provider.id);
  return {
    provider: provider.id,
    id,
    name: own.name ?? id,
    api: own.api ?? provider.api ?? "openai-completions",
    baseUrl: own.baseUrl || provider.baseUrl || "",
    contextWindow:
      own.contextTokens ?? own.contextWindow ?? provider.contextTokens ?? provider.contextWindow ?? 200_000,
    maxTokens: own.maxTokens ?? provider.maxTokens ?? 8192,
    input: (own.input?.includes("image") ?? isOfVendor) ? ["text", "image"] : ["text"],
    reasoning: own.reasoning ?? isOfVendor,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...own.cost },
  };
};

/** A model that its provider does not list is called all the same, since only the provider knows what it has. */
export const routeOf = (
  settings: Settings,
  providerId: string,
  id: string,
  backing: Backing = {},
): Either.Either<Route, ModelError> =>
  Either.gen(function* () {
    const provider = yield* providerOf(settings, providerId, backing);
    const index = provider.models?.findIndex((listed) => getIn(listed, ["id"]) === id) ?? -1;
    const rowPath = [...provider.path, "models", index];
    const entryPath = ["agents", "defaults", "models", `${provider.id}/${id}`];
    yield* readAt(ModelConfig, settings, rowPath);
    yield* readAt(ModelEntry, settings, entryPath);
    const written = (path: Path): Row => Object(getIn(settings, path));
    const shared = ({ headers, params }: Row = {}): Row => ({ headers, params });
    const row = [
      shared(backing.offer),
      offeredRow(settings, provider, id, backing.offer),
      shared(written(provider.path)),
      written(rowPath),
      { params: written(entryPath).params },
    ].reduce(overlaid);
    const own = usablePart(ModelConfig, row);
    return {
      model: modelOf(provider, id, own),
      provider,
      headers: own.headers ?? {},
      compat: own.compat ?? {},
      params: own.params ?? {},
      declared: { maxTokens: own.maxTokens ?? provider.maxTokens, reasoning: own.reasoning },
      row,
    };
  });

/** A plugin's own transport may need no address. */
export const lacksAddress = ({ model, provider }: Route): boolean =>
  hostOf(model.baseUrl) === undefined && !provider.plugin?.args[0].createStreamFn;

export const noAddress = ({ path }: Provider): ModelError =>
  invalidConfig(`${formatPath(path)}.baseUrl must be an http or https URL`);

/** The model as plugins see it. It is theirs to change. */
export const streamModelOf = ({ model, row, provider: { authHeader } }: Route): StreamModel =>
  copyData({ authHeader, ...row, ...model, input: [...model.input] });

/** The route, with the model that a plugin has made of `streamModelOf`'s. What is missing or unusable in it stays. */
export const withStreamModel = (route: Route, given: unknown): Route => {
  if (!isRecord(given)) return route;
  const before = streamModelOf(route);
  const own: ModelConfig = { ...usablePart(ModelConfig, before), ...usablePart(ModelConfig, given) };
  const model = modelOf(route.provider, isText(given.id) ? given.id : before.id, own);
  const declared = <Key extends keyof Route["declared"]>(key: Key) =>
    model[key] === route.model[key] ? route.declared[key] : model[key];
  return {
    model,
    provider:
      typeof given.authHeader === "boolean" ? { ...route.provider, authHeader: given.authHeader } : route.provider,
    headers: own.headers ?? {},
    compat: own.compat ?? {},
    params: own.params ?? {},
    declared: { maxTokens: declared("maxTokens"), reasoning: declared("reasoning") },
    row: { ...route.row, ...given },
  };
};
