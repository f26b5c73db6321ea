/** Whether a message is a command. Whether its sender may give it is another question. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { asksToStop } from "../../../../domain/messaging/stop-words.js";
import { escapeRegExp } from "../text/escape.js";
import type { ChatCommandDefinition } from "./arguments.js";
import { findCommandByNativeName, listChatCommands } from "./catalog.js";

export interface CommandNormalizeOptions {
  botUsername?: string;
  preserveArguments?: boolean;
  /** The bot does not know its own name yet, so a command to any bot may be to it. */
  targetedCommandMode?: "pre-identity";
}

const COMMAND = /^\/([^\s:@]+)(?:@([^\s:]*))?(\s*:[^\S\n]?)?(.*)$/s;

const isForUs = (target: string, { botUsername, targetedCommandMode }: CommandNormalizeOptions): boolean =>
  botUsername?.trim()
    ? target.toLowerCase() === botUsername.trim().toLowerCase()
    : targetedCommandMode === "pre-identity";

/** `/New@bot: hello` becomes `/new hello`. */
export const normalizeCommandBody = (raw: string, options: CommandNormalizeOptions = {}): string => {
  const text = options.preserveArguments ? raw.trimStart() : raw.trim();
  const [, word, target, colon, rest = ""] = COMMAND.exec(text) ?? [];
  if (!word) return text.trim();
  const isOurs = target === undefined || isForUs(target, options);
  const command = isOurs ? findCommandByNativeName(word) : undefined;
  const head = `/${command?.key ?? word}${isOurs ? "" : `@${target}`}`;
  const tail = colon && rest ? ` ${options.preserveArguments ? rest : rest.replace(/^[^\S\n]+/, "")}` : rest;
  if (!command || options.preserveArguments) return head + tail;
  // What follows /reset is a message. Any other command ends with its line.
  const args = command.key === "reset" ? tail.replace(/(?<!\s)\s*\n\s*/g, " ") : (tail.split("\n")[0] ?? "");
  return `${head} ${args.trim()}`.trimEnd();
};

export const resolveTextCommand = (
  raw: string,
  _cfg?: OpenClawConfig,
  options?: CommandNormalizeOptions,
): { command: ChatCommandDefinition; args?: string } | null => {
  const [, word = "", args] = /^\/(\S+)(?:\s+(.*))?$/s.exec(normalizeCommandBody(raw, options)) ?? [];
  const command = word ? findCommandByNativeName(word) : undefined;
  if (!command || (args && !command.acceptsArgs)) return null;
  return args ? { command, args } : { command };
};

export const maybeResolveTextAlias = (raw: string, cfg?: OpenClawConfig): string | null =>
  resolveTextCommand(raw, cfg)?.command.textAliases[0] ?? null;

export const isCommandMessage = (raw: string): boolean => raw.trim().startsWith("/");

/** The time that an envelope puts before a message. */
const STAMP = /^\s*\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\] */;

export const hasControlCommand = (text = "", cfg?: OpenClawConfig, options?: CommandNormalizeOptions): boolean =>
  resolveTextCommand((text ?? "").replace(STAMP, ""), cfg, options) !== null;

export const isAbortRequestText = (text?: string, options?: CommandNormalizeOptions): boolean =>
  asksToStop(normalizeCommandBody(text ?? "", options));

export const isBtwRequestText = (text?: string, options?: CommandNormalizeOptions): boolean =>
  /^\/(?:btw|side)(?:\s|$)/i.test(normalizeCommandBody(text ?? "", options));

export const isControlCommandMessage = (
  text?: string,
  cfg?: OpenClawConfig,
  options?: CommandNormalizeOptions,
): boolean => hasControlCommand(text, cfg, options) || isAbortRequestText(text?.replace(STAMP, ""), options);

/** Anything that might be a command, a plugin's included. A wrong yes costs only a look at the allow-lists. */
export const hasInlineCommandTokens = (text?: string): boolean => /(?:^|\s)[/!][a-z]/i.test(text ?? "");

export const shouldComputeCommandAuthorized = (
  text?: string,
  cfg?: OpenClawConfig,
  options?: CommandNormalizeOptions,
): boolean => hasInlineCommandTokens(text) || isControlCommandMessage(text, cfg, options);

export const getCommandDetection = (): { exact: Set<string>; regex: RegExp } => {
  const commands = listChatCommands();
  const forms = commands.map(
    ({ key, acceptsArgs }) => `/${escapeRegExp(key)}${acceptsArgs ? "(?:[\\s:].*)?" : "(?:\\s*:\\s*)?"}`,
  );
  return {
    exact: new Set(commands.flatMap(({ textAliases }) => textAliases)),
    regex: new RegExp(`^(?:${forms.join("|") || "(?!)"})$`, "is"),
  };
};
