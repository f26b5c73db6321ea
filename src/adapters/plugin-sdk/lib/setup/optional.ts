/** Set-up for a channel whose real plugin is not installed. It refuses, and says what to install. */
import type { ChannelSetupAdapter, ChannelSetupWizard } from "../../../../domain/contract/channel-setup.js";
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import { formatDocsLink } from "./docs-link.js";

type MissingPlugin = { channel: string; label: string; npmSpec?: string; docsPath?: string };

export type OptionalChannelSetupSurface = { setupAdapter: ChannelSetupAdapter; setupWizard: ChannelSetupWizard };

export const createOptionalChannelSetupSurface = (params: MissingPlugin): OptionalChannelSetupSurface => {
  const { channel, label, npmSpec, docsPath } = params;
  const link = docsPath ? ` See ${formatDocsLink(docsPath)}` : "";
  const advice = `Install ${npmSpec ?? "its plugin"} before you set up ${label}.${link}`;
  const refuse = (): never => {
    throw new Error(advice);
  };
  return {
    setupAdapter: {
      resolveAccountId: ({ accountId }) => accountId ?? DEFAULT_ACCOUNT_ID,
      validateInput: () => advice,
      applyAccountConfig: refuse,
    },
    setupWizard: {
      channel,
      status: {
        configuredLabel: "installed",
        unconfiguredLabel: "not installed",
        configuredHint: advice,
        unconfiguredHint: advice,
        unconfiguredScore: 0,
        resolveConfigured: () => false,
        resolveStatusLines: () => [advice],
        resolveSelectionHint: () => advice,
      },
      credentials: [],
      finalize: async () => refuse(),
    },
  };
};

export const createOptionalChannelSetupAdapter = (params: MissingPlugin): ChannelSetupAdapter =>
  createOptionalChannelSetupSurface(params).setupAdapter;

export const createOptionalChannelSetupWizard = (params: MissingPlugin): ChannelSetupWizard =>
  createOptionalChannelSetupSurface(params).setupWizard;
