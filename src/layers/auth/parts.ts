import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { AuthNames } from "../../domain/contract/model-auth.js";
import type { Awaitable, Open } from "../../domain/contract/values.js";
import { lowered } from "../../domain/data.js";
import type { ModelError } from "../../domain/models/model.js";
import { answering, idOf, type ProviderRegistration } from "../../domain/models/offers.js";
import { registered } from "../../domain/registrations/registry.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import { Storage } from "../../services/ports/storage.js";
import type { Profiles } from "../../services/turns/model-auth.js";
import { type AccessNeeds, PluginAccess } from "../models/plugin-access.js";

export type AuthNeeds = AccessNeeds | Reporter | Secrets | Storage;

/** Long, since a renewal that is given up on may have spent its refresh token. */
const HOOK_TIMEOUT_MS = 60_000;

export const loginCommand = (provider: string, agentId?: string, verb = "login"): string =>
  `"chela models auth ${verb} --provider ${provider}${agentId ? ` --agent ${agentId}` : ""}"`;

/** What finding a key, renewing one and signing in have in common. */
export const makeParts = (services: Context.Context<AuthNeeds>, profiles: Profiles, names: () => AuthNames) => {
  const plugins = new PluginAccess(services);

  /** It waits for nothing, so a plugin may ask for its key while it starts or is reloaded. */
  const loadedPlugin = (id: string): ProviderRegistration | undefined =>
    answering(registered(Context.get(services, RunningHost).registry(), "registerProvider"), lowered(id));

  return {
    profiles,
    names,
    plugins,
    loadedPlugin,
    config: Context.get(services, HostConfig),
    environment: Context.get(services, Environment),
    reporter: Context.get(services, Reporter),
    secrets: Context.get(services, Secrets),
    storage: Context.get(services, Storage),
    /** Loads it, if it is waiting. */
    pluginOf: (id: string): Effect.Effect<ProviderRegistration | undefined, ModelError> =>
      Effect.map(loadedPlugin(id) ? Effect.void : plugins.load("registerProvider", id), () => loadedPlugin(id)),
    /** Calls one of a provider's hooks. Nothing if it lacks that one. */
    hook: (plugin: ProviderRegistration | undefined, name: string, given: Open): Effect.Effect<unknown, ModelError> => {
      const provider = plugin?.args[0] as Record<string, (given: Open) => Awaitable<unknown>> | undefined;
      if (!plugin || typeof provider?.[name] !== "function") return Effect.void;
      const call = { what: `${idOf(plugin)}'s ${name}`, timeoutMs: HOOK_TIMEOUT_MS };
      return plugins.call(plugin.owner, call, () => provider[name]?.(given));
    },
  };
};

export type Parts = ReturnType<typeof makeParts>;
