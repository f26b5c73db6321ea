import type { MediaProviderMethod } from "../../../../domain/contract/realtime.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeOptionalLowercaseString } from "../coerce/strings.js";
import { requireHost } from "../require-host.js";

/** They know the plugins that have loaded, under the host's own config, whatever config is passed. */
export interface ProviderLookups<Provider> {
  list(cfg?: OpenClawConfig): Provider[];
  /** By id or alias. */
  get(name: string | undefined, cfg?: OpenClawConfig): Provider | undefined;
  /** The id of the provider that goes by that name, or else the name, normalised. */
  canonicalize(name: string | undefined, cfg?: OpenClawConfig): string | undefined;
}

export const providerLookups = <Provider extends { id: string }>(
  method: MediaProviderMethod,
): ProviderLookups<Provider> => {
  const find = (name?: string): Provider[] => [
    ...(requireHost("A look-up of providers").realtime.providers(method, name) as ReadonlyArray<Provider>),
  ];
  const get = (name = ""): Provider | undefined => find(name)[0];
  return { list: () => find(), get, canonicalize: (name) => get(name)?.id ?? normalizeOptionalLowercaseString(name) };
};
