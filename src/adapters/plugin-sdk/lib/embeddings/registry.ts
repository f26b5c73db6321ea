/** What these give are the host's handles, and never a plugin's own objects. */
import type {
  EmbeddingProviderAdapter,
  EmbeddingProviderFacts,
  HostedEmbeddingProvider,
} from "../../../../domain/contract/embeddings.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, lowered } from "../../../../domain/data.js";
import { requireHost } from "../require-host.js";
import { BUILT_IN, builtInAdapter, OPENAI_COMPATIBLE } from "./built-in.js";

type Hosted = EmbeddingProviderAdapter<HostedEmbeddingProvider>;

const hosted = (facts: EmbeddingProviderFacts, adapter: string | EmbeddingProviderAdapter): Hosted => {
  const { embeddings } = requireHost("getEmbeddingProvider");
  return { ...facts, create: (options) => embeddings.open(adapter, options) };
};

const builtIn = (id: string): Hosted => {
  const adapter = builtInAdapter(id);
  return hosted(adapter, adapter);
};

/** Plugins' providers, and then those built in whose ids they have left free. */
export const listEmbeddingProviders = (_cfg?: OpenClawConfig): Hosted[] => {
  const fromPlugins = requireHost("listEmbeddingProviders").embeddings.list();
  const free = [...BUILT_IN.keys()].filter((id) => !fromPlugins.some((facts) => lowered(facts.id) === id));
  return [...fromPlugins.map((facts) => hosted(facts, facts.id)), ...free.map(builtIn)];
};

/**
 * By its id, or by the `api` of an entry in `models.providers`. The id `auto` leaves the choice to `create`: the endpoint
 * at `remote.baseUrl`, else the only provider if that is local, else none.
 */
export const getEmbeddingProvider = (id: string, cfg?: OpenClawConfig): Hosted | undefined => {
  const named = (name: unknown) => listEmbeddingProviders().find((adapter) => lowered(adapter.id) === lowered(name));
  if (lowered(id) === "auto") {
    const [local, remote] = [hosted({ id }, "auto"), named(OPENAI_COMPATIBLE)];
    return { id, create: (options) => ((options.remote?.baseUrl && remote) || local).create(options) };
  }
  const entry = getIn(cfg, ["models", "providers", id]);
  if (!entry) return named(id);
  const api = lowered(getIn(entry, ["api"]));
  return named(id) ?? named(api) ?? (/^(openai-(completions|responses))?$/.test(api) ? builtIn(id) : undefined);
};
