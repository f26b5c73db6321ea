import type { WizardPrompter } from "./channel-setup.js";
import type { RuntimeEnv } from "./channels.js";
import type { ModelAuthRuntime } from "./llm.js";
import type { Open, OpenClawConfig, SecretRef } from "./values.js";

type Credential<Type, Members> = Open<{ type: Type; provider: string; email?: string; displayName?: string } & Members>;

/** `expires` is in milliseconds since 1970. */
export type OAuthCredentials = Open<{ access: string; refresh: string; expires: number }>;
export type OAuthCredential = Credential<"oauth", OAuthCredentials>;
export type ApiKeyCredential = Credential<
  "api_key",
  { key?: string; keyRef?: SecretRef; metadata?: Record<string, string> }
>;
/** Nothing renews it. */
export type TokenCredential = Credential<"token", { token?: string; tokenRef?: SecretRef; expires?: number }>;
export type AuthProfileCredential = ApiKeyCredential | OAuthCredential | TokenCredential;

export interface AuthProfileStore {
  version: number;
  profiles: Record<string, AuthProfileCredential>;
  /** By provider. It wins over the config's `auth.order`. */
  order?: Record<string, string[]>;
}

/** Changes the store in place, and says whether it did. It runs again if another host wrote meanwhile. */
export type StoreUpdater = (store: AuthProfileStore) => boolean;

/** What manifests say of providers' credentials. The keys are providers' ids, in lower case. */
export interface AuthNames {
  /** The provider whose credentials another one uses. */
  readonly aliases: ReadonlyMap<string, string>;
  readonly variables: ReadonlyMap<string, ReadonlyArray<string>>;
}

export interface LoginOptions {
  /** Each is asked for if it is left out, and there is a choice. */
  provider?: string;
  method?: string;
  agent?: string;
  /** In place of the id that the method gives its one profile. */
  profileId?: string;
  setDefault?: boolean;
  /** Removes the agent's profiles for the provider first. */
  force?: boolean;
  prompter: WizardPrompter;
  runtime: RuntimeEnv;
  /** No browser can be opened where the user is. */
  isRemote?: boolean;
  openUrl?: (url: string) => Promise<void>;
  signal?: AbortSignal;
}

export interface LoginResult {
  providerId: string;
  methodId: string;
  defaultModel?: string;
  profiles: { profileId: string; provider: string; mode: AuthProfileCredential["type"] }[];
}

/** The SDK's way to credentials. An agent is named by its folder, and with none it is the default agent. */
export interface AuthHost extends Pick<ModelAuthRuntime, "getRuntimeAuthForModel" | "resolveApiKeyForProvider"> {
  readonly config: () => OpenClawConfig;
  readonly names: () => AuthNames;
  readonly defaultAgentDir: () => string;
  /** A copy of the agent's profiles, laid over the default agent's unless `scope` is `own`. */
  readonly read: (agentDir?: string, scope?: "own") => AuthProfileStore;
  /** These two change only the agent's own. */
  readonly update: (agentDir: string | undefined, updater: StoreUpdater) => Promise<AuthProfileStore>;
  readonly updateSync: (agentDir: string | undefined, updater: StoreUpdater) => AuthProfileStore;
  readonly conceal: (secret: string) => void;
  readonly login: (options: LoginOptions) => Promise<LoginResult>;
}
