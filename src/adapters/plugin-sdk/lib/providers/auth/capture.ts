/** Gets an API key from the user who is signing in. Nothing here saves it. */
import type { Open, OpenClawConfig, SecretRef } from "../../../../../domain/contract/values.js";
import { coerceSecretRef } from "../../credentials/secret-input.js";
import { findHost } from "../../host.js";
import { normalizeProviderId } from "../model-ids.js";
import { normalizeApiKeyInput, normalizeOptionalSecretInput, validateApiKeyInput } from "./key-input.js";

type SecretInputMode = "plaintext" | "ref";

export type AuthContext = Open<{
  config: OpenClawConfig;
  env?: Record<string, string | undefined>;
  /** The command line's options. */
  opts?: Open;
  secretInputMode?: SecretInputMode;
  allowSecretRefPrompt?: boolean;
  signal?: AbortSignal;
  prompter: {
    note(message: string, title?: string): Promise<void>;
    select(question: Open): Promise<string>;
    text(question: Open): Promise<string>;
    confirm(question: Open): Promise<boolean>;
  };
}>;

export interface KeyRequest {
  providerId: string;
  /** The member of `opts` that the provider's own flag fills. */
  optionKey: string;
  envVar: string;
  promptMessage: string;
  /** The providers for which a given key is taken. The default is `providerId`. */
  expectedProviders?: string[];
  noteMessage?: string;
  noteTitle?: string;
}

export interface CapturedKey {
  apiKey: string;
  /** What a credential holds: the key, or only where to find it. */
  stored: { key: string } | { keyRef: SecretRef };
}

const ENV_NAME = /^[A-Z][A-Z0-9_]{0,127}$/;

const readEnv = (ctx: AuthContext, name: string): string | undefined =>
  normalizeOptionalSecretInput((ctx.env ?? findHost()?.env ?? process.env)[name]);

const envRef = (ctx: AuthContext, id: string): { keyRef: SecretRef } => ({
  keyRef: { source: "env", provider: ctx.config.secrets?.defaults?.env ?? "default", id },
});

/** `$NAME` and `${NAME}` are references, unless the user asked for plain text. */
const storeGivenKey = (ctx: AuthContext, request: KeyRequest, key: string): CapturedKey["stored"] => {
  const mode = ctx.secretInputMode ?? (ctx.allowSecretRefPrompt === false ? "plaintext" : undefined);
  const keyRef = mode === "plaintext" ? null : coerceSecretRef(key);
  if (keyRef) return { keyRef };
  if (mode !== "ref") return { key };
  if (readEnv(ctx, request.envVar)) return envRef(ctx, request.envVar);
  throw new Error(`The key is to be saved as a reference to ${request.envVar}, which is not set. Set it first.`);
};

const keyFromOptions = ({ opts }: AuthContext, request: KeyRequest): string | undefined => {
  const own = normalizeOptionalSecretInput(opts?.[request.optionKey]);
  const meantFor = normalizeProviderId(own ? request.providerId : opts?.tokenProvider);
  const expected = (request.expectedProviders ?? [request.providerId]).map(normalizeProviderId);
  return expected.includes(meantFor) ? (own ?? normalizeOptionalSecretInput(opts?.token)) : undefined;
};

const askForMode = async (ctx: AuthContext): Promise<SecretInputMode> => {
  if (ctx.secretInputMode) return ctx.secretInputMode;
  if (ctx.allowSecretRefPrompt === false) return "plaintext";
  const answer = await ctx.prompter.select({
    message: "What should be saved?",
    initialValue: "plaintext",
    options: [
      { value: "plaintext", label: "The API key itself" },
      { value: "ref", label: "The name of an environment variable that holds it" },
    ],
  });
  return answer === "ref" ? "ref" : "plaintext";
};

const askForVariable = async (ctx: AuthContext, request: KeyRequest): Promise<CapturedKey> => {
  // The answer is never quoted, since a user may paste the key here by mistake.
  const fault = "Give the name of an environment variable that is set, in capitals, digits and underscores.";
  const read = (name: string): string | undefined => (ENV_NAME.test(name) ? readEnv(ctx, name) : undefined);
  const answer = await ctx.prompter.text({
    message: "Which environment variable holds the key?",
    initialValue: request.envVar,
    validate: (name: string) => (read(name.trim()) ? undefined : fault),
  });
  const name = answer.trim() || request.envVar;
  const apiKey = read(name);
  if (!apiKey) throw new Error(fault);
  return { apiKey, stored: envRef(ctx, name) };
};

/** Tries the command line, then the environment, then asks. */
export const captureApiKey = async (ctx: AuthContext, request: KeyRequest): Promise<CapturedKey> => {
  const given = keyFromOptions(ctx, request);
  if (given) {
    const apiKey = normalizeApiKeyInput(given);
    return { apiKey, stored: storeGivenKey(ctx, request, apiKey) };
  }
  if (request.noteMessage) await ctx.prompter.note(request.noteMessage, request.noteTitle);
  if ((await askForMode(ctx)) === "ref") return askForVariable(ctx, request);

  const fromEnv = readEnv(ctx, request.envVar);
  if (
    fromEnv &&
    (await ctx.prompter.confirm({ message: `Take the key from ${request.envVar}?`, initialValue: true }))
  ) {
    return { apiKey: fromEnv, stored: { key: fromEnv } };
  }
  const typed = await ctx.prompter.text({
    message: request.promptMessage,
    placeholder: "API key",
    validate: validateApiKeyInput,
    sensitive: true,
  });
  const apiKey = normalizeApiKeyInput(typed);
  return { apiKey, stored: { key: apiKey } };
};
