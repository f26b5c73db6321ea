import type { ProviderAuth } from "../contract/llm.js";
import type { Awaitable, OpenClawConfig } from "../contract/values.js";
import type { Owner } from "../plugins/owner.js";
import type { Method } from "../registrations/row.js";

/** What the engine reads of any provider. */
export interface Provided {
  readonly id: string;
  readonly aliases?: ReadonlyArray<string>;
}

export interface Offer<P extends Provided> {
  readonly provider: P;
  readonly owner: Owner;
}

/** A provider, and perhaps a model, as a caller or the config names it. */
export interface Wish {
  readonly provider: string;
  readonly model?: string;
  /** It comes from a list that several families share, and counts only if this one has such a provider. */
  readonly shared?: boolean;
  /** The config's own entry, where it holds more than a name. */
  readonly entry?: Readonly<Record<string, unknown>>;
}

/** What a row may consult when it judges one provider. */
export interface Surroundings {
  readonly config: OpenClawConfig;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Nothing when the provider was found by auto-detection. */
  readonly wish: Wish | undefined;
  readonly owner: Owner;
  /** A model provider's key, or else the words that say how to supply it. */
  readonly keyOf: (provider: string) => Promise<ProviderAuth | { readonly lacks: string }>;
  /** A copy with each `SecretRef` resolved. It rejects if one cannot be. */
  readonly unlock: <T>(value: T) => Promise<T>;
}

/** Either what a call will need, or how to supply what is missing, as in "Set BRAVE_API_KEY." */
type Readiness<Setup> = { readonly setup: Setup } | { readonly lacks: string };

/** All that tells one family of providers from another. */
export interface Family<P extends Provided, Setup> {
  readonly method: Method;
  /** As in "No web search provider is configured." */
  readonly noun: string;
  /** The config key that names its providers. */
  readonly setting: string;
  /** The key that has switched it off, if one has. */
  readonly switchedOff?: (config: OpenClawConfig) => string | undefined;
  /** The providers that the config pins, in order. */
  readonly pinned: (config: OpenClawConfig) => ReadonlyArray<Wish>;
  /** Auto-detected providers are tried after the pinned ones. Otherwise a pin is the whole list. */
  readonly fallsBack?: boolean;
  /** Where one method registers for several families, whether this provider is of this one. */
  readonly includes?: (provider: P) => boolean;
  /** What the host itself offers for a wish that no plugin serves. */
  readonly standIn?: (wish: Wish) => P | undefined;
  /** Auto-detection takes the lowest first, then those with none, and breaks ties by id. */
  readonly rank?: (provider: P, config: OpenClawConfig) => number | undefined;
  /** Runs as the plugin's code. Secrets in the setup, under keys such as `apiKey`, are masked from then on. */
  readonly prepare: (provider: P, surroundings: Surroundings) => Awaitable<Readiness<Setup>>;
  readonly timeoutMs: (provider: P, config: OpenClawConfig, wish: Wish | undefined) => number;
}

/** What one call says of the choice. */
export interface Ask {
  /** The caller's own choice. Nothing else is tried. */
  readonly only?: Wish;
  /** Only the first that is ready is tried. */
  readonly once?: boolean;
  /** In place of the host's, as plugins pass it. */
  readonly config?: OpenClawConfig;
  /** Whose logins count. By default, the default agent's. */
  readonly agentId?: string;
  readonly timeoutMs?: number;
}

/** A provider that is ready to be called. */
export interface Choice<P extends Provided, Setup> extends Offer<P> {
  readonly wish: Wish | undefined;
  readonly setup: Setup;
  readonly config: OpenClawConfig;
  readonly timeoutMs: number;
}
