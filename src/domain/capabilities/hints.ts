import { isText, lowered } from "../data.js";
import type { Owner } from "../plugins/owner.js";

/** The variables from which a plugin's manifest says that a provider takes its key. */
const keyVariables = ({ manifest }: Owner, providerId: string): ReadonlyArray<string> =>
  manifest.setup?.providers?.find(({ id }) => lowered(id) === lowered(providerId))?.envVars ??
  manifest.providerAuthEnvVars?.[providerId] ??
  [];

export const setOneOf = (...places: ReadonlyArray<unknown>): string => `Set ${places.filter(isText).join(" or ")}.`;

export const keyHint = (owner: Owner, providerId: string, setting: string): string =>
  setOneOf(...keyVariables(owner, providerId), setting);
