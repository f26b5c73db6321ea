import type { Open } from "../contract/values.js";
import { isRecord, isText } from "../data.js";

/** What may be shown of a provider. The rest is what it declares: models, voices, audio formats and kinds of source. */
export type ProviderInfo = Open<{
  readonly id: string;
  readonly label: string;
  readonly configured: boolean;
  /** How to supply what it lacks. */
  readonly lacks?: string;
}>;

export interface ProviderGroup {
  readonly ready: boolean;
  /** The one that a session would try first. */
  readonly activeProvider?: string;
  readonly providers: ReadonlyArray<ProviderInfo>;
}

export interface RealtimeCatalog {
  readonly transcription: ProviderGroup;
  readonly voice: ProviderGroup;
}

interface Standing {
  readonly provider: Open<{ id: string }>;
  readonly lacks?: string | undefined;
  readonly selected?: boolean;
}

const picked = (from: unknown, keys: string, fits: (value: unknown) => boolean): Open =>
  Object.fromEntries(keys.split(" ").flatMap((key) => (isRecord(from) && fits(from[key]) ? [[key, from[key]]] : [])));

const listOf = (fits: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(fits);

export const infoOf = ({ provider, lacks }: Standing): ProviderInfo => ({
  id: provider.id,
  label: [provider.label, provider.name].find(isText) ?? provider.id,
  configured: lacks === undefined,
  ...(lacks && { lacks }),
  ...picked(provider, "defaultModel", isText),
  ...picked(provider, "aliases models voices sourceKinds", listOf(isText)),
  ...picked(provider.capabilities, "inputAudioFormats outputAudioFormats", listOf(isRecord)),
  ...picked(provider.capabilities, "supportsBargeIn supportsToolCalls", (value) => typeof value === "boolean"),
});

export const groupOf = (standings: ReadonlyArray<Standing>): ProviderGroup => {
  const activeProvider = standings.find(({ selected }) => selected)?.provider.id;
  return {
    ready: activeProvider !== undefined,
    ...(activeProvider && { activeProvider }),
    providers: standings.map(infoOf),
  };
};
