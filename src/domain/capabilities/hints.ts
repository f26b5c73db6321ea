import { isText, lowered } from "../data.js";
import type { Owner } from "../plugins/owner.js";
import type { Surroundings } from "./family.js";

/** The variables from which a plugin's manifest says that a provider takes its key. */
export const keyVariables = ({ manifest }: Owner, providerId: string): ReadonlyArray<string> =>
  manifest.setup?.providers?.find(({ id }) => lowered(id) === lowered(providerId))?.envVars ??
  manifest.providerAuthEnvVars?.[providerId] ??
  [];

export const setOneOf = (...places: ReadonlyArray<unknown>): string => `Set ${places.filter(isText).join(" or ")}.`;

export const keyHint = (owner: Owner, providerId: string, setting: string): string =>
  setOneOf(...keyVariables(owner, providerId), setting);

export const modelKeyHint = (owner: Owner, providerId: string): string =>
  keyHint(owner, providerId, `models.providers.${providerId}.apiKey`);

/** The key that model calls would use. A provider that serves no chat model may be known only to its own manifest. */
export const keyFor = async (
  providerId: string,
  { keyOf, owner, env }: Surroundings,
): Promise<{ readonly apiKey?: string; readonly source: string } | { readonly lacks: string }> => {
  const found = await keyOf(providerId);
  const variables = keyVariables(owner, providerId);
  if (!("lacks" in found)) return found;
  const variable = variables.find((name) => isText(env[name]));
  if (variable) return { apiKey: env[variable]?.trim(), source: `env: ${variable}` };
  return variables.length > 0 ? { lacks: modelKeyHint(owner, providerId) } : found;
};
