/** What OpenClaw's SDK knows of particular vendors' tokens. No signature is checked: the claims only label a profile. */

import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields, fromJson, isRecord, isText, lowered } from "../../../../../domain/data.js";
import { resolveExpiresAtMsFromEpochSeconds } from "../../coerce/dates.js";
import { normalizeOptionalString as text } from "../../coerce/strings.js";

export const CLAUDE_CLI_PROFILE_ID = "anthropic:claude-cli";
export const CODEX_CLI_PROFILE_ID = "openai:codex-cli";

export const validateAnthropicSetupToken = (raw: string): string | undefined => {
  if (!raw.trim()) return "Required";
  return /^sk-ant-oat01-.{67}/.test(raw.trim())
    ? undefined
    : "A set-up token starts with sk-ant-oat01-, and has 80 characters or more.";
};

export interface OpenAICodexAuthIdentity {
  accountId?: string;
  chatgptPlanType?: string;
  email?: string;
  profileName?: string;
}

export const decodeOpenAICodexJwtPayload = (token: string): Open | undefined =>
  [fromJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString())].find(isRecord);

export const resolveOpenAICodexAccessTokenExpiry = (access: string): number | undefined =>
  resolveExpiresAtMsFromEpochSeconds(decodeOpenAICodexJwtPayload(access)?.exp);

export const resolveOpenAICodexAuthIdentity = (params: {
  access: string;
  accountId?: string;
  email?: string | null;
}): OpenAICodexAuthIdentity => {
  const claims = decodeOpenAICodexJwtPayload(params.access) ?? {};
  const own: Open = claims["https://api.openai.com/auth"] ?? {};
  const email = text(claims["https://api.openai.com/profile"]?.email) ?? text(params.email);
  const issued = claims.iss && claims.sub && `${claims.iss}|${claims.sub}`;
  const subject = [own.chatgpt_account_user_id, own.chatgpt_user_id, own.user_id, issued, claims.sub].find(isText);
  return definedFields({
    accountId: text(own.chatgpt_account_id) ?? params.accountId,
    chatgptPlanType: text(own.chatgpt_plan_type),
    email,
    profileName: email ?? (subject && `id-${Buffer.from(subject).toString("base64url")}`),
  });
};

export const buildOpenAICodexCredentialExtra = ({
  accountId,
  chatgptPlanType,
  idToken,
}: OpenAICodexAuthIdentity & { idToken?: string }): Record<string, unknown> | undefined =>
  accountId || chatgptPlanType || idToken ? definedFields({ accountId, chatgptPlanType, idToken }) : undefined;

export const resolveOpenAICodexImportProfileName = (
  { accountId, profileName }: OpenAICodexAuthIdentity,
  fallback: string,
): string => {
  if (accountId) return `account-${accountId.replace(/[^\w.-]+/g, "-")}`;
  return profileName?.startsWith("id-") ? profileName : fallback;
};

export const COPILOT_EDITOR_VERSION = "vscode/1.107.0";
export const COPILOT_USER_AGENT = "GitHubCopilotChat/0.35.0";
export const COPILOT_EDITOR_PLUGIN_VERSION = "copilot-chat/0.35.0";
export const COPILOT_GITHUB_API_VERSION = "2025-04-01";
export const COPILOT_INTEGRATION_ID = "vscode-chat";
export const DEFAULT_COPILOT_API_BASE_URL = "https://api.individual.githubcopilot.com";

export const buildCopilotIdeHeaders = (params: { includeApiVersion?: boolean } = {}): Record<string, string> => ({
  "Accept-Encoding": "identity",
  "Editor-Version": COPILOT_EDITOR_VERSION,
  "Editor-Plugin-Version": COPILOT_EDITOR_PLUGIN_VERSION,
  "User-Agent": COPILOT_USER_AGENT,
  ...(params.includeApiVersion && { "X-Github-Api-Version": COPILOT_GITHUB_API_VERSION }),
});

/** These two name hosts that are sent a token, so they give none but GitHub's. */
export const normalizeGithubCopilotDomain = (raw: string | undefined | null): string =>
  /^[a-z0-9-]+\.ghe\.com$/.exec(lowered(raw))?.[0] ?? "github.com";

export const deriveCopilotApiBaseUrlFromToken = (token: string): string | null => {
  const [, host] = /(?:^|;)\s*proxy-ep=((?:[a-z0-9-]+\.)+githubcopilot\.com)\s*(?:;|$)/.exec(lowered(token)) ?? [];
  return host ? `https://${host.replace(/^proxy\./, "api.")}` : null;
};
