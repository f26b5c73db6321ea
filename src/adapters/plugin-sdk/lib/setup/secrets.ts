/** Asks for a credential: to keep it, to leave it to the environment, or to store it or a reference to it. */
import type { WizardPrompter } from "../../../../domain/contract/channel-setup.js";
import type { Awaitable, OpenClawConfig, SecretInput } from "../../../../domain/contract/values.js";
import { currentEnv } from "../files/home.js";
import { required } from "./questions.js";

interface SecretQuestion {
  cfg: OpenClawConfig;
  prompter: Pick<WizardPrompter, "confirm" | "text" | "select" | "note">;
  providerHint: string;
  credentialLabel: string;
  secretInputMode?: "plaintext" | "ref";
  accountConfigured: boolean;
  hasConfigToken: boolean;
  envPrompt: string;
  keepPrompt: string;
  inputPrompt: string;
  preferredEnvVar?: string;
}

type SecretAnswer =
  { action: "keep" } | { action: "use-env" } | { action: "set"; value: SecretInput; resolvedValue: string };

type EnvOffer = { accountConfigured: boolean; hasConfigToken: boolean; allowEnv: boolean; envValue?: string };

export const buildSingleChannelSecretPromptState = ({
  accountConfigured,
  hasConfigToken,
  allowEnv,
  envValue,
}: EnvOffer) => ({
  accountConfigured,
  hasConfigToken,
  canUseEnv: allowEnv && Boolean(envValue?.trim()) && !hasConfigToken,
});

const askForVariable = async ({ cfg, prompter, preferredEnvVar }: SecretQuestion): Promise<SecretAnswer> => {
  const read = (name: string): string => (/^[A-Z][A-Z\d_]{0,127}$/.test(name) && currentEnv()[name]?.trim()) || "";
  // The answer is never quoted, since a user may paste the secret here by mistake.
  const fault = "Give the name of an environment variable that is set, in capitals, digits and underscores.";
  const typed = await prompter.text({
    message: "Which environment variable holds it?",
    initialValue: preferredEnvVar,
    validate: (name) => (read(name.trim()) ? undefined : fault),
  });
  const id = typed.trim();
  if (!read(id)) throw new Error(fault);
  const provider = cfg.secrets?.defaults?.env ?? "default";
  return { action: "set", value: { source: "env", provider, id }, resolvedValue: read(id) };
};

export const promptSingleChannelSecretInput = async (
  params: SecretQuestion & { canUseEnv: boolean },
): Promise<SecretAnswer> => {
  const { prompter } = params;
  const agrees = (message: string) => prompter.confirm({ message, initialValue: true });
  const mode =
    params.secretInputMode ??
    (await prompter.select({
      message: `${params.credentialLabel}: what should the config hold?`,
      initialValue: "plaintext",
      options: [
        { value: "plaintext", label: "The secret itself" },
        { value: "ref", label: "The name of an environment variable that holds it" },
      ],
    }));
  if (mode !== "ref" && params.canUseEnv) {
    if (await agrees(params.envPrompt)) return { action: "use-env" };
  } else if (params.hasConfigToken && params.accountConfigured && (await agrees(params.keepPrompt))) {
    return { action: "keep" };
  }
  if (mode === "ref") return askForVariable(params);
  const value = (await prompter.text({ message: params.inputPrompt, sensitive: true, validate: required })).trim();
  return { action: "set", value, resolvedValue: value };
};

export const runSingleChannelSecretStep = async (
  params: SecretQuestion &
    EnvOffer & {
      onMissingConfigured?: () => Promise<void>;
      applyUseEnv?: (cfg: OpenClawConfig) => Awaitable<OpenClawConfig>;
      applySet?: (cfg: OpenClawConfig, value: SecretInput, resolvedValue: string) => Awaitable<OpenClawConfig>;
    },
): Promise<{ cfg: OpenClawConfig; action: SecretAnswer["action"]; resolvedValue?: string }> => {
  const { cfg } = params;
  if (!params.accountConfigured) await params.onMissingConfigured?.();
  const answer = await promptSingleChannelSecretInput({ ...params, ...buildSingleChannelSecretPromptState(params) });
  const { action } = answer;
  if (action === "keep") return { cfg, action };
  if (action === "use-env") {
    return {
      cfg: (await params.applyUseEnv?.(cfg)) ?? cfg,
      action,
      resolvedValue: params.envValue?.trim() || undefined,
    };
  }
  const { value, resolvedValue } = answer;
  return { cfg: (await params.applySet?.(cfg, value, resolvedValue)) ?? cfg, action, resolvedValue };
};
