import * as Either from "effect/Either";
import type { Settings } from "../config/settings.js";
import type { ModelKind } from "../contract/model-providers.js";
import { childrenOf, getIn, isText, lowered } from "../data.js";
import type { Manifest } from "../plugins/manifest.js";
import { chosenRefs, isAllowed, refOf, split } from "./choice.js";
import type { ModelRef } from "./model.js";
import { rowsIn } from "./offers.js";
import { hostOf, providerIds, providerPath, type Route } from "./providers.js";

export interface ModelQuery {
  readonly agentId?: string;
  readonly view?: "default" | "configured" | "provider-config" | "all";
  readonly provider?: string;
  /** Asks the providers again, whatever is cached. */
  readonly refresh?: boolean;
}

export interface ListedModel extends ModelRef {
  readonly kind: ModelKind;
  readonly name: string;
  readonly alias?: string;
  readonly contextWindow?: number;
  readonly input?: ReadonlyArray<string>;
  readonly reasoning?: boolean;
  readonly local?: boolean;
  /** Its provider has a key, or needs none. Absent where that is not known. */
  readonly available?: boolean;
  /** `default`, `fallback#1`, `configured` and `alias:<name>`. */
  readonly tags: ReadonlyArray<string>;
}

export const listedOf = ({ model }: Route, available: boolean | undefined): ListedModel => {
  const { provider, id, name, contextWindow, input, reasoning, baseUrl } = model;
  const local = /^(localhost|127(\.\d+){3}|\[::1\]|[^:]+\.local)(:|$)/.test(hostOf(baseUrl) ?? "");
  return { provider, id, name, kind: "text", contextWindow, input, reasoning, local, available, tags: [] };
};

/** The rows of a `registerModelCatalogProvider`, as far as they are of the kinds that it has declared. */
export const listedIn = (rows: unknown, ownId: string, kinds: ReadonlyArray<ModelKind>): ReadonlyArray<ListedModel> =>
  rowsIn(rows, "model").flatMap(({ kind: given = kinds[0], provider, model, label }) => {
    const kind = kinds.find((known) => known === given);
    const id = String(model);
    return kind ? { provider: lowered(provider) || ownId, id, kind, name: isText(label) ? label : id, tags: [] } : [];
  });

const authoredRefs = (settings: Settings): ReadonlyArray<ModelRef> =>
  providerIds(settings).flatMap((provider) =>
    rowsIn(getIn(settings, [...providerPath(settings, provider), "models"])).map(({ id }) => ({
      provider,
      id: String(id),
    })),
  );

/** Each model that the config names, with what it says of it. The agent's own come first. */
export const namedModels = (
  settings: Settings,
  agentId: string,
  manifests: ReadonlyArray<Manifest>,
): ReadonlyArray<ModelRef & { readonly tag?: string }> => [
  ...Either.getOrElse(chosenRefs(settings, { agentId }, manifests), () => []).map((ref, index) => ({
    ...ref,
    tag: index === 0 ? "default" : `fallback#${index}`,
  })),
  ...childrenOf(settings.agents?.defaults?.models).flatMap(([key, entry]) => {
    const ref = split(String(key));
    const alias = getIn(entry, ["alias"]);
    const tags = ["configured", ...(isText(alias) ? [`alias:${alias.trim()}`] : [])];
    return ref && ref.id !== "*" ? tags.map((tag) => ({ ...ref, tag })) : [];
  }),
  ...authoredRefs(settings),
];

/** What a view shows of all that was found. Where a model was found twice, the first finding counts. */
export const viewOf = (
  settings: Settings,
  { agentId, view = "default", provider }: ModelQuery & { readonly agentId: string },
  named: ReturnType<typeof namedModels>,
  found: ReadonlyArray<ListedModel>,
): ReadonlyArray<ListedModel> => {
  const distinct = new Map<string, ListedModel>();
  for (const model of found) {
    const key = `${model.kind} ${refOf(model)}`;
    const mentions = named.filter((ref) => model.kind === "text" && refOf(ref) === refOf(model));
    const tags = mentions.flatMap(({ tag }) => tag ?? []);
    const alias = tags.find((tag) => tag.startsWith("alias:"))?.slice("alias:".length);
    if (!distinct.has(key)) distinct.set(key, { ...model, tags, ...(alias && { alias }) });
  }
  const authored = authoredRefs(settings).map(refOf);
  const isOffered = (model: ListedModel): boolean =>
    model.tags.some((tag) => /^(default|fallback)/.test(tag)) || isAllowed(settings, { agentId }, model);
  const shows: Record<typeof view, (model: ListedModel) => boolean> = {
    all: () => true,
    default: (model) => model.kind === "text" && isOffered(model),
    configured: (model) =>
      (model.kind !== "text" || isOffered(model)) &&
      (model.available !== false || model.tags.length > 0 || authored.includes(refOf(model))),
    "provider-config": (model) => model.kind === "text" && authored.includes(refOf(model)),
  };
  return [...distinct.values()].filter(
    (model) => shows[view](model) && (!provider || model.provider === lowered(provider)),
  );
};
