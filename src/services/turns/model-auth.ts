import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ProviderAuth, ProviderRuntimeAuth } from "../../domain/contract/llm.js";
import type {
  AuthNames,
  AuthProfileCredential,
  AuthProfileStore,
  LoginOptions,
  LoginResult,
  StoreUpdater,
} from "../../domain/contract/model-auth.js";
import type { Open } from "../../domain/contract/values.js";
import type { Credentials } from "../../domain/models/call.js";
import type { ModelError } from "../../domain/models/model.js";
import type { Provider, Route } from "../../domain/models/providers.js";

export interface KeyQuery {
  /** The default is the default agent. */
  readonly agentId?: string;
  /** This stored profile, or an error. */
  readonly profileId?: string;
  /** Variables to try, for a provider of another family that names its own. */
  readonly envVars?: ReadonlyArray<string>;
}

export interface VisibleProfiles {
  readonly store: AuthProfileStore;
  /** The ids of those that are the default agent's. */
  readonly inherited: ReadonlySet<string>;
}

/** Each agent's stored credentials. They are read for each use, so every host that shares the store sees a change. */
export interface Profiles {
  readonly own: (agentId: string) => Effect.Effect<AuthProfileStore, ModelError>;
  /** Its own, laid over the default agent's. */
  readonly visible: (agentId: string) => Effect.Effect<VisibleProfiles, ModelError>;
  readonly update: (agentId: string, updater: StoreUpdater) => Effect.Effect<AuthProfileStore, ModelError>;
}

export interface Login extends LoginOptions {
  /** Given where there is no terminal: the next line of the input, which it does not use up. */
  readonly peek?: () => Promise<string | undefined>;
}

export interface Accounts {
  /** Runs a plugin's auth method. It needs a whole host. */
  readonly login: (login: Login) => Effect.Effect<LoginResult, ModelError>;
  /** Stores credentials by their ids, and lists them in the config. It gives what the user should be told. */
  readonly save: (
    agentId: string,
    profiles: ReadonlyArray<{ readonly profileId: string; readonly credential: AuthProfileCredential }>,
  ) => Effect.Effect<ReadonlyArray<string>, ModelError>;
  readonly logout: (agentId: string, profileId: string) => Effect.Effect<ReadonlyArray<string>, ModelError>;
}

/** Finds providers' keys, and keeps those that users sign in with. What it gives is masked in logs from then on. */
export class ModelAuth extends Context.Tag("chela/ModelAuth")<
  ModelAuth,
  {
    /** For one request. */
    readonly credentialsOf: (route: Route, agentId?: string) => Effect.Effect<Credentials, ModelError>;
    /** An id may be that of any family's provider. It fails if a key is needed, and there is none. */
    readonly authOf: (provider: Provider | string, query?: KeyQuery) => Effect.Effect<ProviderAuth, ModelError>;
    /** As `authOf`, with nothing for a provider that has no key. */
    readonly find: (
      provider: Provider | string,
      query?: KeyQuery,
    ) => Effect.Effect<ProviderAuth | undefined, ModelError>;
    /** As `authOf`, and then the plugin's `prepareRuntimeAuth`. */
    readonly runtimeAuthOf: (
      model: Open<{ provider: string }>,
      query?: KeyQuery,
    ) => Effect.Effect<ProviderRuntimeAuth, ModelError>;
    /** Whether a key is set or stored. It follows no reference, and renews nothing. */
    readonly isSignedIn: (provider: Provider, agentId?: string) => Effect.Effect<boolean>;
    /** For a catalog's context, whose look-ups answer at once and never fail. The first provider is their default. */
    readonly catalogKeys: (
      providers: ReadonlyArray<Provider>,
      agentId?: string,
    ) => Effect.Effect<Record<"resolveProviderApiKey" | "resolveProviderAuth", (id?: string) => Open>>;
    /** The provider has refused what it was given, which may have been rotated. */
    readonly refused: (route: Route) => Effect.Effect<void>;
    readonly names: () => AuthNames;
    readonly profiles: Profiles;
    readonly accounts: Effect.Effect<Accounts>;
  }
>() {}
