import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { AuthNames } from "../../domain/contract/model-auth.js";
import type { Awaitable, Open } from "../../domain/contract/values.js";
import { lowered } from "../../domain/data.js";
import { ModelError } from "../../domain/models/model.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import { Storage } from "../../services/ports/storage.js";
import type { Profiles } from "../../services/turns/model-auth.js";
import { asModelError } from "./profiles.js";

export type ProviderPlugin = Registration<"registerProvider">;

export type AuthNeeds = Environment | HostConfig | Reporter | RunningHost | Secrets | Storage;

const HOOK_TIMEOUT_MS = 60_000;

export const loginCommand = (provider: string, agentId?: string): string =>
  `"chela models auth login --provider ${provider}${agentId ? ` --agent ${agentId}` : ""}"`;

/** What finding a key, renewing one and signing in have in common. */
export const makeParts = (profiles: Profiles, names: () => AuthNames) =>
  Effect.map(Effect.context<AuthNeeds | Scope.Scope>(), (services) => {
    const config = Context.get(services, HostConfig);
    const environment = Context.get(services, Environment);
    const running = Context.get(services, RunningHost);
    const locks = new Map<string, Effect.Semaphore>();

    const providers: Effect.Effect<Providers["Type"], ModelError> = Effect.suspend(() => {
      const upper = running.services();
      if (upper) return Effect.succeed(Context.get(upper, Providers));
      const message = "A provider's plugin can be called only once a whole host has been built.";
      return new ModelError({ code: "host_not_running", message, fix: "Ask from a tool, a hook or a service." });
    });

    /** It waits for nothing, so a plugin may ask for its key while it starts or is reloaded. */
    const loadedPlugin = (id: string): ProviderPlugin | undefined => {
      const upper = running.services();
      const all = upper ? registered(Context.get(upper, Plugins).current().registry, "registerProvider") : [];
      return all.find(({ names }) => names.map(lowered).includes(lowered(id)));
    };

    return {
      config,
      environment,
      profiles,
      names,
      providers,
      loadedPlugin,
      reporter: Context.get(services, Reporter),
      secrets: Context.get(services, Secrets),
      storage: Context.get(services, Storage),
      /** Loads it, if it is waiting. */
      pluginOf: (id: string): Effect.Effect<ProviderPlugin | undefined, ModelError> =>
        Effect.gen(function* () {
          const loaded = loadedPlugin(id);
          if (loaded || !running.services()) return loaded;
          return (yield* Effect.mapError((yield* providers).find("registerProvider", id), asModelError))[0];
        }),
      /** Calls one of a provider's hooks. Nothing if it lacks that one. */
      hook: (plugin: ProviderPlugin | undefined, name: string, given: Open): Effect.Effect<unknown, ModelError> => {
        const provider = plugin?.args[0] as Record<string, (given: Open) => Awaitable<unknown>> | undefined;
        if (!plugin || typeof provider?.[name] !== "function") return Effect.void;
        const call = { what: `${plugin.names[0]}'s ${name}`, timeoutMs: HOOK_TIMEOUT_MS };
        return Effect.flatMap(providers, (all) =>
          Effect.mapError(
            all.call(plugin.owner, call, () => provider[name]?.(given)),
            asModelError,
          ),
        );
      },
      /** What most hooks' contexts begin with. */
      surroundings: (agentId: string): Open => ({
        config: config.current(),
        env: environment.variables,
        ...config.foldersOf(agentId),
      }),
      /** One at a time for each name, within this host. */
      inTurn: <A, E>(name: string, work: Effect.Effect<A, E>): Effect.Effect<A, E> => {
        const lock = locks.get(name) ?? Effect.unsafeMakeSemaphore(1);
        locks.set(name, lock);
        return lock.withPermits(1)(work);
      },
    };
  });

export type Parts = Effect.Effect.Success<ReturnType<typeof makeParts>>;
