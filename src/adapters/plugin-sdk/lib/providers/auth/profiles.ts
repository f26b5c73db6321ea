/** The host's stored credentials. An agent is named by its folder, and with none it is the default agent. */
import {
  dropProfiles,
  lastsUntil,
  profileOrder,
  profilesFor,
  putProfile,
  REFRESH_MARGIN_MS,
} from "../../../../../domain/auth/profiles.js";
import type {
  AuthHost,
  AuthProfileCredential,
  AuthProfileStore,
  OAuthCredential,
  OAuthCredentials,
  StoreUpdater,
} from "../../../../../domain/contract/model-auth.js";
import type { Open, OpenClawConfig, SecretInput } from "../../../../../domain/contract/values.js";
import { isText, lowered } from "../../../../../domain/data.js";
import { findHost } from "../../host.js";
import { requireHost } from "../../require-host.js";
import { type ApiKeyStorageOptions, buildApiKeyCredential } from "./credentials.js";
import { currentNames, isNonSecretApiKeyMarker, resolveEnvApiKey } from "./variables.js";

type InAgent<Members = unknown> = Open<{ agentDir?: string } & Members>;
type Upsert = InAgent<{ profileId: string; credential: AuthProfileCredential }>;
type ProfileQuery = InAgent<{
  provider: string;
  cfg?: OpenClawConfig;
  profileTypes?: readonly AuthProfileCredential["type"][];
}>;

export interface WriteOAuthCredentialsOptions {
  /** It does nothing: the default agent's profiles serve every agent, and a refresh token must have one owner. */
  syncSiblingAgents?: boolean;
  profileName?: string;
  displayName?: string;
}

const host = (symbol: string): AuthHost => requireHost(symbol).modelAuth;

export const ensureAuthProfileStore = (agentDir?: string, _options?: Open): AuthProfileStore =>
  host("ensureAuthProfileStore").read(agentDir);

export const ensureAuthProfileStoreForLocalUpdate = (agentDir?: string): AuthProfileStore =>
  host("ensureAuthProfileStoreForLocalUpdate").read(agentDir, "own");

export const resolveOpenClawAgentDir = (_env?: unknown): string => host("resolveOpenClawAgentDir").defaultAgentDir();

/** It rejects where OpenClaw's gives null, so that the reason is not lost. */
export const updateAuthProfileStoreWithLock = async (
  params: InAgent<{ updater: StoreUpdater }>,
): Promise<AuthProfileStore | null> => host("updateAuthProfileStoreWithLock").update(params.agentDir, params.updater);

export const upsertAuthProfile = ({ agentDir, profileId, credential }: Upsert): void =>
  void host("upsertAuthProfile").updateSync(agentDir, (store) => putProfile(store, profileId, credential));

export const upsertAuthProfileWithLock = ({
  agentDir,
  profileId,
  credential,
}: Upsert): Promise<AuthProfileStore | null> =>
  updateAuthProfileStoreWithLock({ agentDir, updater: (store) => putProfile(store, profileId, credential) });

export const listProfilesForProvider = (store: AuthProfileStore, provider: string): string[] =>
  profilesFor(store, currentNames(), provider);

export const removeProviderAuthProfilesWithLock = ({
  agentDir,
  provider,
  profileIds,
}: InAgent<{ provider: string; profileIds?: readonly string[] }>): Promise<AuthProfileStore | null> => {
  const names = currentNames();
  const doomed = (store: AuthProfileStore): string[] =>
    profilesFor(store, names, provider).filter((id) => profileIds?.includes(id) ?? true);
  return updateAuthProfileStoreWithLock({ agentDir, updater: (store) => dropProfiles(store, doomed(store)) });
};

export const upsertApiKeyProfile = (
  params: InAgent<{
    provider: string;
    input: SecretInput;
    options?: ApiKeyStorageOptions;
    profileId?: string;
    metadata?: Record<string, string>;
  }>,
): string => {
  const { agentDir, provider, profileId = `${provider}:default` } = params;
  const credential = buildApiKeyCredential(provider, params.input, params.metadata, params.options);
  upsertAuthProfile({ agentDir, profileId, credential });
  return profileId;
};

export const writeOAuthCredentials = async (
  provider: string,
  given: OAuthCredentials,
  agentDir?: string,
  { profileName, displayName }: WriteOAuthCredentialsOptions = {},
): Promise<string> => {
  const profileId = `${provider}:${[profileName, given.email].find(isText)?.trim() ?? "default"}`;
  const credential = { ...given, type: "oauth", provider, ...(displayName && { displayName }) } as const;
  await upsertAuthProfileWithLock({ agentDir, profileId, credential });
  return profileId;
};

/** For `runNonInteractive`. A key that came from a profile is stored already. */
export const persistProviderApiKey = async (
  ctx: InAgent,
  profileId: string,
  params: { provider: string; resolved: Open<{ source: string }>; metadata?: Record<string, string> },
): Promise<boolean> => {
  if (params.resolved.source === "profile") return true;
  const credential = ctx.toApiKeyCredential(params);
  if (credential) await upsertAuthProfileWithLock({ agentDir: ctx.agentDir, profileId, credential });
  return Boolean(credential);
};

export const hasUsableOAuthCredential = (
  credential: OAuthCredential | undefined,
  { now = Date.now(), refreshMarginMs = REFRESH_MARGIN_MS }: { now?: number; refreshMarginMs?: number } = {},
): boolean =>
  credential?.type === "oauth" &&
  isText(credential.access) &&
  credential.expires > 0 &&
  lastsUntil(credential, now + refreshMarginMs);

export const resolveAuthProfileOrder = ({
  cfg,
  store,
  provider,
  preferredProfile,
}: Open<{ cfg?: OpenClawConfig; store: AuthProfileStore; provider: string; preferredProfile?: string }>): string[] =>
  profileOrder({ store, provider, names: currentNames(), auth: cfg?.auth, now: Date.now() }).sort(
    (a, b) => Number(b === preferredProfile) - Number(a === preferredProfile),
  );

/** Outside a host there are none. */
const usableProfiles = ({ agentDir, cfg, provider, profileTypes }: ProfileQuery): [string, AuthProfileCredential][] => {
  const auth = findHost()?.modelAuth;
  if (!auth) return [];
  const store = auth.read(agentDir);
  const own = auth.read(agentDir, "own").profiles;
  const inherited = new Set(Object.keys(store.profiles).filter((id) => !Object.hasOwn(own, id)));
  const selection = {
    store,
    inherited,
    provider,
    names: auth.names(),
    auth: (cfg ?? auth.config()).auth,
    now: Date.now(),
  };
  return profileOrder(selection)
    .map((id): [string, AuthProfileCredential] => [id, store.profiles[id] as AuthProfileCredential])
    .filter(([, { type }]) => !profileTypes?.length || profileTypes.includes(type));
};

export const listUsableProviderAuthProfileIds = (params: ProfileQuery): { agentDir: string; profileIds: string[] } => ({
  agentDir: params.agentDir ?? findHost()?.modelAuth.defaultAgentDir() ?? "",
  profileIds: usableProfiles(params).map(([id]) => id),
});

export const isProviderAuthProfileConfigured = (params: ProfileQuery): boolean => usableProfiles(params).length > 0;

/** `acceptsApiKey` judges the first key that can be read without waiting. */
export const isProviderApiKeyConfigured = (
  params: ProfileQuery & { acceptsApiKey?(apiKey: string): boolean },
): boolean => {
  const { cfg, provider, profileTypes, acceptsApiKey = () => true } = params;
  const accepts = (key: unknown): boolean => !isText(key) || acceptsApiKey(key);
  const takesKeys = !profileTypes?.length || profileTypes.includes("api_key");
  const written = findNormalizedProviderValue<Open>(cfg?.models?.providers, provider)?.apiKey;
  const isReference = isText(written) && (written.startsWith("$") || isNonSecretApiKeyMarker(written));
  if (takesKeys && written && !isReference) return accepts(written);
  const [, first] = usableProfiles(params)[0] ?? [];
  if (first) return accepts(first.key ?? first.token ?? first.access);
  const fromEnv = takesKeys ? resolveEnvApiKey(provider) : null;
  return fromEnv !== null && accepts(fromEnv.apiKey);
};

export const resolveProviderAuthProfileApiKey = async (params: ProfileQuery): Promise<string | undefined> => {
  const [profileId] = usableProfiles(params)[0] ?? [];
  if (profileId === undefined) return undefined;
  return (await host("resolveProviderAuthProfileApiKey").resolveApiKeyForProvider({ ...params, profileId })).apiKey;
};

export const resolveProviderAuthProfileMetadata = (
  params: ProfileQuery & { profileId?: string },
): { profileId?: string; accountId?: string } => {
  const [profileId, credential] = usableProfiles(params).find(([id]) => id === (params.profileId ?? id)) ?? [];
  return { ...(profileId && { profileId }), ...(isText(credential?.accountId) && { accountId: credential.accountId }) };
};

/** The OAuth profile that has taken the place of `<provider>:default`, if only one can have. */
export const suggestOAuthProfileIdForLegacyDefault = (params: {
  cfg?: OpenClawConfig;
  store: AuthProfileStore;
  provider: string;
  legacyProfileId: string;
}): string | null => {
  const { cfg, store, provider, legacyProfileId } = params;
  const { mode = "oauth", email } = cfg?.auth?.profiles?.[legacyProfileId] ?? {};
  if (!legacyProfileId.endsWith(":default") || mode !== "oauth") return null;
  const all = listProfilesForProvider(store, provider).filter((id) => store.profiles[id]?.type === "oauth");
  const others = all.filter((id) => id !== legacyProfileId);
  const byEmail = email && all.find((id) => store.profiles[id]?.email === email || id === `${provider}:${email}`);
  return byEmail || (others.length === 1 && others[0]) || null;
};

export const findNormalizedProviderValue = <Value>(
  entries: Record<string, Value> | undefined,
  provider: string,
): Value | undefined => Object.entries(entries ?? {}).find(([id]) => lowered(id) === lowered(provider))?.[1];
