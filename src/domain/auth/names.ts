/** Whose credentials a provider uses, and which variables may hold them. */
import type { AuthNames } from "../contract/model-auth.js";
import { childrenOf, getIn, isText, lowered } from "../data.js";

interface Declarations {
  readonly setup?: { readonly providers?: ReadonlyArray<{ id?: string; envVars?: ReadonlyArray<string> }> };
  readonly providerAuthEnvVars?: Readonly<Record<string, ReadonlyArray<string>>>;
  readonly providerAuthAliases?: Readonly<Record<string, unknown>>;
}

/** The providers that Chela calls without a plugin. */
const BUILT_IN: Declarations = {
  providerAuthEnvVars: {
    anthropic: ["ANTHROPIC_API_KEY"],
    google: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    openai: ["OPENAI_API_KEY"],
  },
};

const endpointOf = (url: unknown): string => lowered(url).replace(/(?<!\/)\/+$/, "");

/** An alias is a provider's id, or `{ provider, baseUrls }`, which counts only if the config has one of those addresses. */
const targetOf = (id: string, alias: unknown, config: unknown): string => {
  if (isText(alias)) return lowered(alias);
  const own = childrenOf(getIn(config, ["models", "providers"])).find(([key]) => lowered(key) === id)?.[1];
  const endpoint = endpointOf(getIn(own, ["baseUrl"]));
  const applies = childrenOf(getIn(alias, ["baseUrls"])).some(([, url]) => endpoint && endpointOf(url) === endpoint);
  return applies ? lowered(getIn(alias, ["provider"])) : "";
};

/** Of two manifests that alias one id, the first counts. */
export const namesIn = (manifests: ReadonlyArray<Declarations>, config?: unknown): AuthNames => {
  const aliases = new Map<string, string>();
  const variables = new Map<string, ReadonlyArray<string>>();
  for (const { setup, providerAuthEnvVars = {}, providerAuthAliases = {} } of [...manifests, BUILT_IN]) {
    const inSetup = (setup?.providers ?? []).map(({ id, envVars = [] }) => [id, envVars] as const);
    for (const [name, given] of [...inSetup, ...Object.entries(providerAuthEnvVars)]) {
      variables.set(lowered(name), [...new Set([...(variables.get(lowered(name)) ?? []), ...given])]);
    }
    for (const [name, alias] of Object.entries(providerAuthAliases)) {
      const target = targetOf(lowered(name), alias, config);
      if (target && !aliases.has(lowered(name))) aliases.set(lowered(name), target);
    }
  }
  return { aliases, variables };
};

export const authIdOf = ({ aliases }: AuthNames, provider: unknown): string =>
  aliases.get(lowered(provider)) ?? lowered(provider);

export const declaredVariables = (names: AuthNames, provider: string): string[] => [
  ...new Set([lowered(provider), authIdOf(names, provider)].flatMap((id) => names.variables.get(id) ?? [])),
];

export const variablePrefix = (provider: string): string => provider.trim().toUpperCase().replace(/\W/g, "_");

/** In the order in which they are tried. `own` are those of the provider's registration. */
export const variablesOf = (names: AuthNames, provider: string, own: ReadonlyArray<unknown> = []): string[] => {
  const usual = [provider, authIdOf(names, provider)].map((id) => `${variablePrefix(id)}_API_KEY`);
  return [...new Set([...own.filter(isText), ...declaredVariables(names, provider), ...usual])];
};

/** What a config may have in place of a key, to say that the key is elsewhere. */
export const pointsElsewhere = (key: string): boolean =>
  /^(?:(?:oauth|secretref-env):.*|secretref-managed|minimax-oauth)$/.test(key.trim());

/** What stands for a key where the server asks for none, or the plugin finds its own. */
export const isPlaceholder = (key: string): boolean =>
  /^(?:custom-local|ollama-local|gcp-vertex-credentials|AWS_[A-Z_]+)$/.test(key.trim());
