export type {
  ChannelSetupAdapter,
  ChannelSetupDmPolicy,
  ChannelSetupInput,
  ChannelSetupWizard,
  ChannelSetupWizardAdapter,
  ChannelSetupWizardAllowFromEntry,
  ChannelSetupWizardTextInput,
  DmPolicy,
  GroupPolicy,
  WizardMultiSelectParams,
  WizardProgress,
  WizardPrompter,
  WizardSelectParams,
} from "../../domain/contract/channel-setup.js";
export type { OpenClawConfig, SecretInput } from "../../domain/contract/values.js";
export { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "./account-id.js";
export { normalizeE164 } from "./lib/accounts/phone.js";
export { hasConfiguredSecretInput, normalizeSecretInputString } from "./lib/credentials/secret-input.js";
export { pathExists } from "./lib/files/folders.js";
export * from "./lib/setup/adapters.js";
export { createDetectedBinaryStatus, detectBinary } from "./lib/setup/binaries.js";
export * from "./lib/setup/delegates.js";
export { formatDocsLink } from "./lib/setup/docs-link.js";
export * from "./lib/setup/entries.js";
export * from "./lib/setup/notes.js";
export * from "./lib/setup/older-names.js";
export {
  createLegacyCompatChannelDmPolicy,
  createTopLevelChannelAllowFromSetter,
  createTopLevelChannelDmPolicy,
  createTopLevelChannelDmPolicySetter,
  createTopLevelChannelGroupPolicySetter,
  setTopLevelChannelAllowFrom,
  setTopLevelChannelDmPolicyWithAllowFrom,
  setTopLevelChannelGroupPolicy,
} from "./lib/setup/policies.js";
export {
  createPromptParsedAllowFromForAccount,
  createTopLevelChannelParsedAllowFromPrompt,
  promptAccountId,
  promptChannelAccessConfig,
  promptLegacyChannelAllowFrom,
  promptLegacyChannelAllowFromForAccount,
  promptParsedAllowFromForAccount,
  promptResolvedAllowFrom,
  WizardCancelledError,
} from "./lib/setup/questions.js";
export * from "./lib/setup/secrets.js";
export {
  applyAccountNameToChannelSection,
  applySetupAccountConfigPatch,
  migrateBaseNameToDefaultAccount,
  moveSingleAccountChannelSectionToDefaultAccount,
  patchChannelConfigForAccount,
  patchScopedAccountConfig,
  patchTopLevelChannelConfigSection,
  prepareScopedSetupConfig,
  setAccountAllowFromForChannel,
  setSetupChannelEnabled,
} from "./lib/setup/sections.js";
export * from "./lib/setup/steps.js";
export * from "./lib/setup/translator.js";
export { formatCliCommand } from "./lib/web/cli-command.js";
