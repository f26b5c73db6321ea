import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields } from "../../../../../domain/data.js";
import type { ProviderAuthMethod } from "../../types/provider.js";
import { type ApiKeyAuthOptions, createProviderApiKeyAuthMethod } from "../auth/api-key-method.js";
import { readManifestProviderDefaultModelRef } from "../catalog/manifest.js";

export interface EntryAuthOptions extends Omit<ApiKeyAuthOptions, "providerId" | "wizard"> {
  /** `false` keeps the method out of the setup wizard. */
  wizard?: Open | false;
}

interface Owner {
  id: string;
  label: string;
}

/** What a manifest's auth choice and a wizard entry have in common. */
const CHOICE_KEYS = [
  "choiceId",
  "choiceLabel",
  "choiceHint",
  "groupId",
  "groupLabel",
  "groupHint",
  "modelTarget",
  "assistantPriority",
  "assistantVisibility",
  "onboardingFeatured",
  "onboardingScopes",
];

const pick = (source: Open | undefined, keys: readonly string[]): Open =>
  definedFields(Object.fromEntries(keys.map((key) => [key, source?.[key]])));

/** The API-key method that a manifest describes, if it has an `api-key` choice for the provider. */
export const readManifestAuth = (
  manifest: Open | undefined,
  provider: Owner,
  overrides: Partial<EntryAuthOptions> = {},
): EntryAuthOptions[] => {
  const choice: Open | undefined = manifest?.providerAuthChoices?.find(
    (choice: Open) => choice.provider === provider.id && choice.method === "api-key",
  );
  if (!choice) return [];
  const envVar = manifest?.setup?.providers?.find((setup: Open) => setup.id === provider.id)?.envVars?.[0];
  const { choiceLabel: label, optionKey, cliFlag: flagName } = choice;
  if (!label || !optionKey || !flagName?.startsWith("--") || !envVar) {
    throw new Error(
      `The manifest's api-key choice for "${provider.id}" needs choiceLabel, optionKey and a cliFlag that starts ` +
        'with "--", and its entry in setup.providers needs envVars.',
    );
  }
  return [
    {
      methodId: choice.method,
      label,
      hint: choice.choiceHint ?? choice.groupHint,
      optionKey,
      flagName,
      envVar,
      promptMessage: `Enter ${label}`,
      defaultModel: readManifestProviderDefaultModelRef(manifest, provider.id),
      ...overrides,
      wizard: overrides.wizard !== false && { ...pick(choice, CHOICE_KEYS), ...overrides.wizard },
    },
  ];
};

const wizardEntry = (provider: Owner, { wizard, methodId, label, hint }: EntryAuthOptions): Open | undefined =>
  wizard === false
    ? undefined
    : {
        choiceId: `${provider.id}-${methodId}`,
        choiceLabel: label,
        groupId: provider.id,
        groupLabel: provider.label,
        ...(hint && { groupHint: hint }),
        methodId,
        ...pick(wizard, [...CHOICE_KEYS, "modelAllowlist", "modelSelection"]),
      };

export const buildAuthMethod = (provider: Owner, options: EntryAuthOptions): ProviderAuthMethod =>
  createProviderApiKeyAuthMethod({ ...options, providerId: provider.id, wizard: wizardEntry(provider, options) });
