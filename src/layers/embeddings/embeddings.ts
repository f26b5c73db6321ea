import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { EmbeddingProviderFacts } from "../../domain/contract/embeddings.js";
import { lowered } from "../../domain/data.js";
import { registered } from "../../domain/registrations/registry.js";
import { EMBEDDING_METHODS } from "../../domain/registrations/rows/embeddings.js";
import { rowFor } from "../../domain/registrations/table.js";
import { Embeddings } from "../../services/memory/embeddings.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { OpenerNeeds } from "./opener.js";

export const embeddingsLayer: Layer.Layer<Embeddings, never, OpenerNeeds | PluginCatalog | Plugins> = Layer.scoped(
  Embeddings,
  Effect.gen(function* () {
    const catalog = yield* PluginCatalog;
    const plugins = yield* Plugins;
    const opener = yield* onFirstUse(
      () => import("./opener.js"),
      ({ makeOpener }) => makeOpener,
    );

    const list = (): ReadonlyArray<EmbeddingProviderFacts> => {
      const { registry, outcomes } = plugins.current();
      const waiting = catalog.plugins.filter(({ id, enablement }) => enablement.enabled && !outcomes.has(id));
      const all = EMBEDDING_METHODS.flatMap((method): EmbeddingProviderFacts[] => [
        ...registered(registry, method).map(({ args: [{ id, defaultModel, transport, authProviderId }] }) => ({
          id: id.trim(),
          defaultModel,
          transport,
          authProviderId,
        })),
        ...waiting.flatMap(({ manifest }) => rowFor(method).offeredBy?.(manifest) ?? []).map((id) => ({ id })),
      ]);
      return all.filter(({ id }, index) => all.findIndex((other) => lowered(other.id) === lowered(id)) === index);
    };

    return { list, open: (adapter, options) => Effect.flatMap(opener, (open) => open(adapter, options)) };
  }),
);
