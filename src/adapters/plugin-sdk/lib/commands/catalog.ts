/** The commands that this host has. As in OpenClaw, a plugin's are listed apart, and are not control commands. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";
import { findHost } from "../host.js";
import type { ChatCommandDefinition, CommandArgDefinition } from "./arguments.js";

export interface NativeCommandSpec {
  name: string;
  description: string;
  acceptsArgs: boolean;
  args?: CommandArgDefinition[];
}

const specsOf = (owner: "host" | "plugins"): NativeCommandSpec[] =>
  (findHost()?.channels.commands() ?? [])
    .filter(({ pluginId }) => (pluginId === undefined) === (owner === "host"))
    .map(({ name, description, acceptsArgs }) => ({ name, description, acceptsArgs }));

export const getPluginCommandSpecs = (_provider?: string): NativeCommandSpec[] => specsOf("plugins");

export const listNativeCommandSpecs = (): NativeCommandSpec[] =>
  specsOf("host").map((spec) => ({
    ...spec,
    ...(spec.acceptsArgs && {
      args: [{ name: "input", description: "What follows the command", type: "string", captureRemaining: true }],
    }),
  }));

export const listChatCommands = (): ChatCommandDefinition[] =>
  listNativeCommandSpecs().map(({ name, ...spec }) => ({
    ...spec,
    key: name,
    nativeName: name,
    textAliases: [`/${name}`],
    argsParsing: spec.args ? "positional" : "none",
    scope: "both",
  }));

export const findCommandByNativeName = (name: string): ChatCommandDefinition | undefined =>
  listChatCommands().find(({ nativeName }) => nativeName === normalizeLowercaseStringOrEmpty(name));

export const listReservedChatSlashCommandNames = (extraNames: string[] = []): Set<string> =>
  new Set(
    [...specsOf("host").map(({ name }) => name), ...extraNames].map(normalizeLowercaseStringOrEmpty).filter(Boolean),
  );

/** These are off unless the config turns them on. */
const OPT_IN = ["config", "mcp", "plugins", "debug", "bash"];

export const isCommandEnabled = (cfg: OpenClawConfig, key: string): boolean =>
  !OPT_IN.includes(key) || getIn(cfg.commands, [key]) === true;

export const listChatCommandsForConfig = (cfg: OpenClawConfig): ChatCommandDefinition[] =>
  listChatCommands().filter(({ key }) => isCommandEnabled(cfg, key));

export const listNativeCommandSpecsForConfig = (cfg: OpenClawConfig): NativeCommandSpec[] =>
  listNativeCommandSpecs().filter(({ name }) => isCommandEnabled(cfg, name));

export const isNativeCommandSurface = (surface?: string): boolean =>
  findHost()?.channels.find(surface ?? "")?.capabilities?.nativeCommands === true;

export interface ShouldHandleTextCommandsParams {
  cfg: OpenClawConfig;
  surface: string;
  commandSource?: "text" | "native";
}

/** `commands.text: false` leaves them on where there is no other way to give one. */
export const shouldHandleTextCommands = ({ cfg, surface, commandSource }: ShouldHandleTextCommandsParams): boolean =>
  commandSource === "native" || cfg.commands?.text !== false || !isNativeCommandSurface(surface);

export interface ResolveNativeCommandSessionTargetsParams {
  agentId: string;
  sessionPrefix: string;
  userId: string;
  targetSessionKey: string;
  boundSessionKey?: string;
  sessionKeyCase?: "case-sensitive" | "lowercase";
  lowercaseSessionKey?: boolean;
}

export const resolveNativeCommandSessionTargets = (params: ResolveNativeCommandSessionTargetsParams) => {
  const bound = params.boundSessionKey;
  const key = bound ?? `agent:${params.agentId}:${params.sessionPrefix}:${params.userId}`;
  const isLower = params.sessionKeyCase === "lowercase" || params.lowercaseSessionKey;
  return {
    sessionKey: isLower ? normalizeLowercaseStringOrEmpty(key) : key,
    commandTargetSessionKey: bound ?? params.targetSessionKey,
  };
};
