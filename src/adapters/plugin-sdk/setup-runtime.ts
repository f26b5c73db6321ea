export type {
  ChannelSetupAdapter,
  ChannelSetupDmPolicy,
  ChannelSetupWizard,
  ChannelSetupWizardAllowFromEntry,
  ChannelSetupWizardCredential,
  ChannelSetupWizardTextInput,
  WizardPrompter,
} from "../../domain/contract/channel-setup.js";
export type { OpenClawConfig } from "../../domain/contract/values.js";
export { DEFAULT_ACCOUNT_ID } from "./account-id.js";
export * from "./lib/setup/adapters.js";
export {
  createAllowlistSetupWizardProxy,
  createDelegatedSetupWizardProxy,
  createDelegatedTextInputShouldPrompt,
} from "./lib/setup/delegates.js";
export {
  mergeAllowFromEntries,
  parseMentionOrPrefixedId,
  parseSetupEntriesAllowingWildcard,
  resolveEntriesWithOptionalToken,
  resolveSetupAccountId,
  splitSetupEntries,
} from "./lib/setup/entries.js";
export { noteChannelLookupFailure, noteChannelLookupSummary } from "./lib/setup/notes.js";
export { createLegacyCompatChannelDmPolicy, createTopLevelChannelDmPolicy } from "./lib/setup/policies.js";
export {
  promptLegacyChannelAllowFromForAccount,
  promptParsedAllowFromForAccount,
  promptResolvedAllowFrom,
} from "./lib/setup/questions.js";
export {
  patchChannelConfigForAccount,
  setAccountAllowFromForChannel,
  setSetupChannelEnabled,
} from "./lib/setup/sections.js";
export {
  baseUrlTextInput,
  createAccountScopedAllowFromSection,
  createAccountScopedGroupAccessSection,
  createCliPathTextInput,
  createStandardChannelSetupStatus,
  defineTokenCredential,
} from "./lib/setup/steps.js";
export { createClackPrompter } from "./lib/setup/terminal-prompter.js";
export * from "./lib/setup/translator.js";
