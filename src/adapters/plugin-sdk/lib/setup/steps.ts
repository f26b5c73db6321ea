/** Ready-made parts of a declarative wizard. */
import type {
  ChannelSetupWizardAllowFrom,
  ChannelSetupWizardCredential,
  ChannelSetupWizardGroupAccess,
  ChannelSetupWizardStatus,
  ChannelSetupWizardTextInput,
  InAccount,
  InWizard,
} from "../../../../domain/contract/channel-setup.js";
import type { Awaitable, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { hasConfiguredSecretInput } from "../credentials/secret-input.js";
import { resolveParsedAllowFromEntries } from "./entries.js";
import { resolveGroupAllowlistWithLookupNotes } from "./notes.js";
import { patchChannelConfigForAccount } from "./sections.js";

type Patch = Record<string, unknown>;

export const createStandardChannelSetupStatus = ({
  channelLabel,
  includeStatusLine,
  resolveExtraStatusLines,
  ...status
}: Omit<ChannelSetupWizardStatus, "resolveStatusLines"> & {
  channelLabel: string;
  includeStatusLine?: boolean;
  resolveExtraStatusLines?: ChannelSetupWizardStatus["resolveStatusLines"];
}): ChannelSetupWizardStatus => {
  if (!includeStatusLine && !resolveExtraStatusLines) return status;
  return {
    ...status,
    resolveStatusLines: async (known) => {
      const label = known.configured ? status.configuredLabel : status.unconfiguredLabel;
      const extra = (await resolveExtraStatusLines?.(known)) ?? [];
      return includeStatusLine ? [`${channelLabel}: ${label}`, ...extra] : extra;
    },
  };
};

type SenderStep = ChannelSetupWizardAllowFrom;

/** Without `resolveEntries`, an entry counts as found if it parses. */
export const createAllowFromSection = (
  step: Omit<SenderStep, "resolveEntries"> & Partial<Pick<SenderStep, "resolveEntries">>,
): SenderStep => ({
  ...step,
  resolveEntries:
    step.resolveEntries ?? (async ({ entries }) => resolveParsedAllowFromEntries({ entries, parseId: step.parseId })),
});

export const createAccountScopedAllowFromSection = ({
  channel,
  ...step
}: Omit<SenderStep, "apply"> & { channel: string }): SenderStep => ({
  ...step,
  apply: ({ cfg, accountId, allowFrom }) =>
    patchChannelConfigForAccount({ cfg, channel, accountId, patch: { dmPolicy: "allowlist", allowFrom } }),
});

export const createAccountScopedGroupAccessSection = <Resolved>({
  channel,
  fallbackResolved,
  resolveAllowlist,
  ...step
}: Omit<ChannelSetupWizardGroupAccess, "setPolicy" | "applyAllowlist"> & {
  channel: string;
  fallbackResolved: (entries: string[]) => Resolved;
  applyAllowlist: (params: InAccount & { resolved: Resolved }) => OpenClawConfig;
}): ChannelSetupWizardGroupAccess => ({
  ...step,
  setPolicy: ({ cfg, accountId, policy }) =>
    patchChannelConfigForAccount({ cfg, channel, accountId, patch: { groupPolicy: policy } }),
  ...(resolveAllowlist && {
    resolveAllowlist: (lookUp) =>
      resolveGroupAllowlistWithLookupNotes<unknown>({
        ...lookUp,
        label: step.label,
        fallback: fallbackResolved(lookUp.entries),
        resolve: () => resolveAllowlist(lookUp),
      }),
  }),
});

/** A path that is asked for only where `shouldPrompt` says so, and is saved either way. */
export const createCliPathTextInput = ({
  resolvePath,
  ...input
}: Pick<ChannelSetupWizardTextInput, "inputKey" | "message" | "shouldPrompt" | "helpTitle" | "helpLines"> & {
  resolvePath: (params: InWizard) => string | undefined;
}): ChannelSetupWizardTextInput => ({
  ...input,
  currentValue: resolvePath,
  initialValue: resolvePath,
  confirmCurrentValue: false,
  applyCurrentValue: true,
});

export const baseUrlTextInput = <Account>({
  configKey,
  resolveAccount,
  currentValue,
  includeInitialValue,
  validate,
  normalize,
  patchAccount,
  ...input
}: Omit<ChannelSetupWizardTextInput, "currentValue" | "initialValue" | "validate" | "normalizeValue" | "applySet"> & {
  configKey: string;
  resolveAccount: (params: InAccount) => Account;
  currentValue: (account: Account) => string | undefined;
  includeInitialValue?: boolean;
  validate: (value: string) => string | undefined;
  normalize: (value: string) => string;
  patchAccount: (params: InAccount & { patch: Patch }) => Awaitable<OpenClawConfig>;
}): ChannelSetupWizardTextInput => {
  const current = ({ cfg, accountId }: InAccount) => currentValue(resolveAccount({ cfg, accountId }));
  return {
    ...input,
    currentValue: current,
    ...(includeInitialValue && { initialValue: current }),
    validate: ({ value }) => validate(value),
    normalizeValue: ({ value }) => normalize(value),
    applySet: ({ cfg, accountId, value }) => patchAccount({ cfg, accountId, patch: { [configKey]: value } }),
  };
};

export const defineTokenCredential = <Account extends { config: object }>({
  configKey,
  configuredFields = [configKey],
  resolveAccount,
  accountConfigured,
  hasConfiguredValue,
  resolvedValue,
  envValue,
  patchAccount,
  set,
  useEnv,
  ...credential
}: Omit<ChannelSetupWizardCredential, "inspect" | "applySet" | "applyUseEnv"> & {
  configKey: string;
  configuredFields?: string[];
  resolveAccount: (params: InAccount) => Account;
  accountConfigured?: (account: Account) => boolean;
  hasConfiguredValue?: (account: Account) => boolean;
  resolvedValue?: (account: Account) => string | undefined;
  envValue?: (params: { accountId: string }) => string | undefined;
  patchAccount?: (
    params: InAccount & { account: Account; mode: "set" | "env"; patch: Patch; clearFields: string[] },
  ) => Awaitable<OpenClawConfig>;
  set?: { clearFields?: string[]; value?: "input" | "resolved" };
  useEnv?: { clearFields?: string[]; patch?: (account: Account) => Patch };
}): ChannelSetupWizardCredential => {
  const placeOf = ({ cfg, accountId }: InAccount) => ({ cfg, accountId, account: resolveAccount({ cfg, accountId }) });
  return {
    ...credential,
    inspect: (given) => {
      const { account, accountId } = placeOf(given);
      const isSet =
        hasConfiguredValue?.(account) ??
        configuredFields.some((field) => hasConfiguredSecretInput(getIn(account.config, [field])));
      const resolved = resolvedValue?.(account);
      return {
        accountConfigured: accountConfigured?.(account) ?? (isSet || Boolean(resolved)),
        hasConfiguredValue: isSet,
        resolvedValue: resolved,
        envValue: envValue?.({ accountId }),
      };
    },
    ...(patchAccount &&
      useEnv && {
        applyUseEnv: (given) => {
          const place = placeOf(given);
          const patch = useEnv.patch?.(place.account) ?? {};
          return patchAccount({ ...place, mode: "env", patch, clearFields: useEnv.clearFields ?? [configKey] });
        },
      }),
    ...(patchAccount &&
      set && {
        applySet: (given) => {
          const patch = { [configKey]: set.value === "resolved" ? given.resolvedValue : given.value };
          return patchAccount({ ...placeOf(given), mode: "set", patch, clearFields: set.clearFields ?? [] });
        },
      }),
  };
};
