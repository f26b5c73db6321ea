/** Gets an API key from the user who is signing in. Nothing here saves it. */
import type { WizardPrompter } from "../../../../../domain/contract/channel-setup.js";
import type { Open, OpenClawConfig, SecretInput, SecretRef } from "../../../../../domain/contract/values.js";
import type { Env } from "../../files/home.js";
import { normalizeProviderId } from "../model-ids.js";
import { envRef, type SecretInputMode } from "./credentials.js";
import { normalizeApiKeyInput, normalizeOptionalSecretInput, validateApiKeyInput } from "./key-input.js";
import { getProviderEnvVars, hostEnv } from "./variables.js";

interface Asking {
  config: OpenClawConfig;
  env?: Env;
  prompter: WizardPrompter;
  secretInputMode?: SecretInputMode;
}

export type AuthContext = Open<
  Asking & {
    /** The command line's options. */
    opts?: Open;
    allowSecretRefPrompt?: boolean;
    signal?: AbortSignal;
  }
>;

export type KeyRequest = Open<{
  provider: string;
  /** The variable that may hold the key. */
  envLabel: string;
  promptMessage: string;
  /** A key from the command line, which is taken only if it is meant for one of `expectedProviders`. */
  token?: string;
  tokenProvider?: string;
  expectedProviders?: string[];
  normalize?(value: string): string;
  validate?(value: string): string | undefined;
  noteMessage?: string;
  noteTitle?: string;
}>;

export interface CapturedKey {
  apiKey: string;
  /** What a credential holds: the key, or only where to find it. */
  input: SecretInput;
  mode?: SecretInputMode;
}

const ENV_NAME = /^[A-Z][A-Z0-9_]{0,127}$/;

export const readEnv = ({ env = hostEnv() }: { env?: Env }, name: string): string | undefined =>
  ENV_NAME.test(name) ? normalizeOptionalSecretInput(env[name]) : undefined;

export const resolveSecretInputModeForEnvSelection = async (params: {
  prompter: Pick<WizardPrompter, "select">;
  explicitMode?: SecretInputMode;
  copy?: Open;
}): Promise<SecretInputMode> => {
  const { prompter, explicitMode, copy = {} } = params;
  if (explicitMode) return explicitMode;
  const answer = await prompter.select({
    message: copy.modeMessage ?? "What should be saved?",
    initialValue: "plaintext",
    options: [
      { value: "plaintext", label: copy.plaintextLabel ?? "The API key itself", hint: copy.plaintextHint },
      { value: "ref", label: copy.refLabel ?? "The name of an environment variable that holds it", hint: copy.refHint },
    ],
  });
  return answer === "ref" ? "ref" : "plaintext";
};

/** It offers only variables, since only the host reads secret files and runs resolvers. */
export const promptSecretRefForSetup = async (
  params: Asking & { provider: string; preferredEnvVar?: string; copy?: Open },
): Promise<{ ref: SecretRef; resolvedValue: string }> => {
  const { preferredEnvVar: usual = getProviderEnvVars(params.provider)[0] ?? "" } = params;
  // The answer is never quoted, since a user may paste the key here by mistake.
  const fault = "Give the name of an environment variable that is set, in capitals, digits and underscores.";
  const answer = await params.prompter.text({
    message: params.copy?.envVarMessage ?? "Which environment variable holds the key?",
    initialValue: usual,
    sensitive: false,
    validate: (name) => (readEnv(params, name.trim()) ? undefined : fault),
  });
  const name = answer.trim() || usual;
  const resolvedValue = readEnv(params, name);
  if (!resolvedValue) throw new Error(fault);
  return { ref: envRef(params.config, name), resolvedValue };
};

/** Tries the command line, then the environment, then asks. */
export const captureProviderApiKey = async (ctx: AuthContext, request: KeyRequest): Promise<CapturedKey> => {
  const { prompter } = ctx;
  const { provider, normalize = normalizeApiKeyInput, validate = validateApiKeyInput } = request;
  const explicitMode = ctx.secretInputMode ?? (ctx.allowSecretRefPrompt === false ? "plaintext" : undefined);
  const expected = (request.expectedProviders ?? [provider]).map(normalizeProviderId);
  if (request.token && expected.includes(normalizeProviderId(request.tokenProvider ?? ""))) {
    const apiKey = normalize(request.token);
    return { apiKey, input: apiKey, mode: explicitMode };
  }
  if (request.noteMessage) await prompter.note(request.noteMessage, request.noteTitle);
  const mode = await resolveSecretInputModeForEnvSelection({ prompter, explicitMode });
  const variables = [...request.envLabel.split(/[\s,]+/), ...getProviderEnvVars(provider)];
  const variable = variables.find((name) => readEnv(ctx, name));
  if (mode === "ref") {
    const chosen = await promptSecretRefForSetup({ ...ctx, provider, preferredEnvVar: variable ?? variables[0] });
    return { apiKey: chosen.resolvedValue, input: chosen.ref, mode };
  }
  const fromEnv =
    variable &&
    (await prompter.confirm({ message: `Take the key from ${variable}?`, initialValue: true })) &&
    readEnv(ctx, variable);
  const question = { message: request.promptMessage, placeholder: "API key", validate, sensitive: true };
  const apiKey = fromEnv || normalize(await prompter.text(question));
  return { apiKey, input: apiKey, mode };
};

export const ensureApiKeyFromOptionEnvOrPrompt = async (
  params: Asking & KeyRequest & { setCredential(input: SecretInput, mode?: SecretInputMode): Promise<void> },
): Promise<string> => {
  const { apiKey, input, mode } = await captureProviderApiKey(params, params);
  await params.setCredential(input, mode);
  return apiKey;
};
