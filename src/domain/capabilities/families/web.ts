import { asSecretRef } from "../../config/secret-ref.js";
import type { WebProviderPlugin, WebTool } from "../../contract/capabilities.js";
import type { OpenClawConfig } from "../../contract/values.js";
import { getIn, isText, setIn, textsIn } from "../../data.js";
import { func, object } from "../../shape.js";
import { checked } from "../answers.js";
import { wishesFor } from "../choice.js";
import type { Family, Surroundings } from "../family.js";
import { setOneOf } from "../hints.js";

export type WebFamily = Family<WebProviderPlugin, { readonly tool: WebTool; readonly apiKey?: string }>;

/** Providers have deadlines of their own, which tell more. This one is for those that have none. */
const DEFAULT_TIMEOUT_SECONDS = 90;

const variablesOf = ({ envVars }: WebProviderPlugin): ReadonlyArray<string> => textsIn(envVars);

const pathOf = ({ credentialPath }: WebProviderPlugin): ReadonlyArray<string> | undefined =>
  isText(credentialPath) ? credentialPath.split(".") : undefined;

/** A provider reads its key from the config, so it is shown one in which that reference is resolved. */
const configFor = async (provider: WebProviderPlugin, { config, unlock }: Surroundings): Promise<OpenClawConfig> => {
  const path = pathOf(provider);
  const ref = path && asSecretRef(getIn(config, path));
  return ref ? (setIn(config, path, await unlock(ref)) as OpenClawConfig) : config;
};

const credentialOf = async (provider: WebProviderPlugin, section: unknown, around: Surroundings) => {
  const { config, env, unlock } = around;
  const path = pathOf(provider);
  const written: unknown = [
    provider.getConfiguredCredentialValue?.(config),
    path && getIn(config, path),
    provider.getCredentialValue?.(section),
    ...variablesOf(provider).map((name) => env[name]),
    provider.getConfiguredCredentialFallback?.(config)?.value,
  ].find((value) => isText(value) || asSecretRef(value));
  if (written) return String(await unlock(written)).trim();
  const shared = isText(provider.authProviderId) && (await around.keyOf(provider.authProviderId));
  return shared && "apiKey" in shared ? shared.apiKey : undefined;
};

const webFamily = (name: "search" | "fetch", method: WebFamily["method"]): WebFamily => {
  const sectionOf = (config: OpenClawConfig) => config.tools?.web?.[name];
  const setting = `tools.web.${name}.provider`;
  return {
    method,
    noun: `web ${name}`,
    setting,
    switchedOff: (config) => (sectionOf(config)?.enabled === false ? `tools.web.${name}.enabled` : undefined),
    pinned: (config) => wishesFor(sectionOf(config)?.provider),
    rank: ({ autoDetectOrder }) => autoDetectOrder,
    timeoutMs: (_provider, config) => (sectionOf(config)?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    prepare: async (provider, around) => {
      const config = await configFor(provider, around);
      const section = sectionOf(config);
      const apiKey = await credentialOf(provider, section, { ...around, config });
      const places = [...variablesOf(provider), provider.credentialPath].filter(isText);
      const needsKey = provider.requiresCredential !== false && places.length > 0;
      if (needsKey && !apiKey) return { lacks: setOneOf(...places) };
      // No query goes to a service that the user has neither chosen nor given a key.
      if (!apiKey && !around.wish) return { lacks: `It needs no key, and serves only when ${setting} names it.` };
      const tool = provider.createTool({ config, [`${name}Config`]: section });
      if (!tool) return { lacks: `It offers no tool with the settings of the plugin "${around.owner.id}".` };
      return { setup: { tool: checked(object({ execute: func }), tool), apiKey } };
    },
  };
};

export const webSearch = webFamily("search", "registerWebSearchProvider");
export const webFetch = webFamily("fetch", "registerWebFetchProvider");
