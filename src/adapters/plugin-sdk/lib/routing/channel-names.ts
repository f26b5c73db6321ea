import { normalizeOptionalLowercaseString } from "../coerce/strings.js";
import { findHost } from "../host.js";

const registered = (name: string | undefined): string | undefined => name && findHost()?.channels.find(name)?.id;

/** A registered channel's id for its alias. Any other name is only put in lower case. */
export const normalizeMessageChannel = (raw?: string | null): string | undefined => {
  const name = normalizeOptionalLowercaseString(raw);
  return registered(name) ?? name;
};

/** Only a registered channel, or the gateway's own chat. */
export const resolveGatewayMessageChannel = (raw?: string | null): string | undefined => {
  const name = normalizeOptionalLowercaseString(raw);
  return name === "webchat" ? name : registered(name);
};

export const formatSetExplicitDefaultInstruction = (channelKey: string): string =>
  `Name an account in channels.${channelKey}.defaultAccount, or create channels.${channelKey}.accounts.default`;

export const formatSetExplicitDefaultToConfiguredInstruction = ({ channelKey }: { channelKey: string }): string =>
  `Name one of these in channels.${channelKey}.defaultAccount, or create channels.${channelKey}.accounts.default`;
