export type {
  ChannelSetupAdapter,
  ChannelSetupDmPolicy,
  ChannelSetupInput,
  ChannelSetupWizard,
} from "../../domain/contract/channel-setup.js";
export { DEFAULT_ACCOUNT_ID } from "./account-id.js";
export { defineChannelSetupContract } from "./lib/setup/contract.js";
export { formatDocsLink } from "./lib/setup/docs-link.js";
export { splitSetupEntries } from "./lib/setup/entries.js";
export * from "./lib/setup/optional.js";
export { createTopLevelChannelDmPolicy } from "./lib/setup/policies.js";
export { setSetupChannelEnabled } from "./lib/setup/sections.js";
export { baseUrlTextInput, defineTokenCredential } from "./lib/setup/steps.js";
