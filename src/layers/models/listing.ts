import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { ModelKind } from "../../domain/contract/model-providers.js";
import type { Open } from "../../domain/contract/values.js";
import { getIn, lowered } from "../../domain/data.js";
import { agentNamed } from "../../domain/models/choice.js";
import {
  type ListedModel,
  listedIn,
  listedOf,
  type ModelQuery,
  namedModels,
  viewOf,
} from "../../domain/models/listing.js";
import type { ModelRef } from "../../domain/models/model.js";
import {
  answering,
  idOf,
  isAliasOf,
  type Offer,
  type ProviderRegistration,
  rowsIn,
} from "../../domain/models/offers.js";
import { providerIds, providerOf, routeOf } from "../../domain/models/providers.js";
import { memoBy } from "../bridge/memo.js";
import { warn } from "./asking.js";
import type { Asker, Catalogs } from "./catalogs.js";
import type { ModelParts } from "./parts.js";

/** The providers whose `defaultModel` and `models` are listed without a catalog. */
const MEDIA_KINDS = {
  registerSpeechProvider: "voice",
  registerRealtimeVoiceProvider: "voice",
  registerRealtimeTranscriptionProvider: "voice",
  registerImageGenerationProvider: "image_generation",
  registerVideoGenerationProvider: "video_generation",
  registerMusicGenerationProvider: "music_generation",
} as const satisfies Record<string, ModelKind>;

const mediaModels = ({ plugins }: ModelParts) =>
  Effect.forEach(Object.keys(MEDIA_KINDS) as (keyof typeof MEDIA_KINDS)[], (method) =>
    Effect.map(plugins.load(method), (all) =>
      all.flatMap(({ args: [given] }) => {
        const { id, defaultModel, models } = given as Open;
        const rows = [defaultModel, models].flat().map((model) => ({ model }));
        return listedIn(rows, lowered(id), [MEDIA_KINDS[method]]);
      }),
    ),
  );

/** The rows of `registerModelCatalogProvider`, and of the older `augmentModelCatalog`. */
const publishedModels = Effect.fnUntraced(function* (
  { plugins }: ModelParts,
  catalogs: Catalogs,
  query: ModelQuery & Asker,
  providers: ReadonlyArray<ProviderRegistration>,
  offers: ReadonlyMap<string, Offer>,
) {
  const published = (yield* plugins.load("registerModelCatalogProvider", query.provider)).flatMap(
    ({ owner, args: [given] }) => {
      const provider = lowered(given.provider);
      const plugin = answering(providers, provider);
      const skipsLive = catalogs.isDiverted(provider, offers.get(provider));
      return (["staticCatalog", ...(skipsLive ? [] : ["liveCatalog"])] as const).flatMap((member) => {
        const run = async (context: Open) => listedIn(await given[member](context), provider, given.kinds);
        return given[member] ? [{ owner, provider, plugin, name: `${member} of ${given.kinds.join(", ")}`, run }] : [];
      });
    },
  );
  const augmented = providers.flatMap((plugin) => {
    const [hooks] = plugin.args;
    const run = async (context: Open) => {
      const entries = rowsIn(await hooks.augmentModelCatalog({ ...context, entries: [] }));
      const rows = entries.map(({ provider, id, name }) => ({ provider, model: id, label: name }));
      return listedIn(rows, idOf(plugin), ["text"]);
    };
    const source = { owner: plugin.owner, provider: idOf(plugin), plugin, name: "augmentModelCatalog", run };
    return hooks.augmentModelCatalog ? [source] : [];
  });
  const outcomes = yield* Effect.forEach([...published, ...augmented], (source) => catalogs.run(source, query), {
    concurrency: "unbounded",
  });
  return outcomes.flatMap(Either.getOrElse(() => []));
});

export const list = Effect.fnUntraced(function* (parts: ModelParts, catalogs: Catalogs, asked: ModelQuery) {
  const { auth, config, plugins } = parts;
  const { settings } = config;
  const query = { ...asked, agentId: yield* agentNamed(config.roster, asked.agentId) };
  yield* plugins.started;
  const providers = yield* plugins.load("registerProvider", query.provider);
  const manifests = plugins.enabled().flatMap((plugin) => (plugins.isServing(plugin) ? plugin.manifest : []));
  const { offers } = yield* catalogs.survey(providers, manifests, { ...query, withAliases: Boolean(query.provider) });
  const published = yield* publishedModels(parts, catalogs, query, providers, offers);
  const named = namedModels(settings, query.agentId, manifests).map((ref) => {
    const plugin = answering(providers, ref.provider);
    const isAlias = plugin && isAliasOf(ref.provider, plugin) && !providerIds(settings).includes(ref.provider);
    return isAlias ? { ...ref, provider: idOf(plugin) } : ref;
  });
  const offered = [...offers].flatMap(([provider, { models }]) =>
    models.flatMap(({ id, status }) => (status === "disabled" ? [] : { provider, id: String(id) })),
  );

  const backingOf = (id: string) => ({ plugin: answering(providers, id), offer: offers.get(id) });
  const isAvailable = memoBy((id: string) => {
    const provider = Either.getOrUndefined(providerOf(settings, id, backingOf(id)));
    if (provider?.needsKey)
      return provider.catalogKey ? Effect.succeed(true) : auth.isSignedIn(provider, query.agentId);
    const isKnown = provider?.plugin ?? provider?.baseUrl ?? getIn(provider?.models, [0, "baseUrl"]);
    return Effect.succeed(isKnown ? true : undefined);
  });
  const described = ({ provider, id }: ModelRef): Effect.Effect<ReadonlyArray<ListedModel>> =>
    Either.match(routeOf(settings, provider, id, backingOf(provider)), {
      onRight: (route) => Effect.map(isAvailable(provider), (available) => [listedOf(route, available)]),
      onLeft: (error) =>
        Effect.as(
          Effect.sync(() => warn(parts, error, `${provider}/${id} is not listed.`)),
          [],
        ),
    });

  const found = [
    ...(yield* Effect.forEach([...named, ...offered], described)).flat(),
    ...(yield* Effect.forEach(published, (model) =>
      Effect.map(isAvailable(model.provider), (available): ListedModel => ({ ...model, available })),
    )),
    ...(query.view === "all" ? (yield* mediaModels(parts)).flat() : []),
  ];
  return viewOf(settings, query, named, found);
});
