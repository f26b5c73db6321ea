import { matchCommand, parseCommand, servesChannel } from "../../../../domain/chat/matching.js";
import type { ChannelHost, NativeCommandCall } from "../../../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";

export type RegisteredPluginCommand = ReturnType<ChannelHost["pluginCommands"]>[number];

/** The plugins' commands, for a channel's own command menu. */
export const getPluginCommandSpecs = (provider?: string) => {
  const channel = provider?.trim().toLowerCase();
  return requireHost("getPluginCommandSpecs")
    .channels.pluginCommands()
    .filter((command) => !channel || servesChannel(command, channel))
    .map(({ name, nativeNames, description, descriptionLocalizations, acceptsArgs = false }) => ({
      name: (nativeNames?.[channel ?? "default"] ?? nativeNames?.default ?? name).trim(),
      description,
      ...(descriptionLocalizations && { descriptionLocalizations }),
      acceptsArgs,
    }));
};

export const matchPluginCommand = (
  commandBody: string,
  { channel = "" }: { channel?: string } = {},
): { command: RegisteredPluginCommand; args?: string } | null => {
  const typed = parseCommand(commandBody);
  const all = requireHost("matchPluginCommand").channels.pluginCommands();
  const command = typed && matchCommand(typed, channel.trim().toLowerCase(), all, (one) => one);
  return typed && command ? { command, args: typed.args || undefined } : null;
};

/** It takes the way of a typed command, with the same checks of its sender. */
export const executePluginCommand = (
  params: Omit<NativeCommandCall, "line"> & {
    command: RegisteredPluginCommand;
    args?: string;
    [more: string]: unknown;
  },
): Promise<ReplyPayload> =>
  requireHost("executePluginCommand").channels.runCommand({
    ...params,
    line: `/${params.command.name} ${params.args ?? ""}`.trim(),
  });
