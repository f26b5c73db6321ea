/** A command's arguments, between a platform's fields and a line of text. */

import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";

export type CommandArgChoice = string | { value: string; label: string };

export type CommandArgValues = Record<string, string | number | boolean | bigint>;

export interface CommandArgs {
  raw?: string;
  values?: CommandArgValues;
}

export type CommandArgChoiceContext = Open<{
  command: ChatCommandDefinition;
  arg: CommandArgDefinition;
  cfg?: OpenClawConfig;
}>;

export interface CommandArgDefinition {
  name: string;
  description: string;
  type: "string" | "number" | "boolean";
  required?: boolean;
  choices?: CommandArgChoice[] | ((context: CommandArgChoiceContext) => CommandArgChoice[]);
  preferAutocomplete?: boolean;
  captureRemaining?: boolean;
}

export type ChatCommandDefinition = Open<{
  key: string;
  nativeName?: string;
  description: string;
  textAliases: string[];
  acceptsArgs?: boolean;
  args?: CommandArgDefinition[];
  argsParsing?: "none" | "positional";
  formatArgs?: (values: CommandArgValues) => string | undefined;
  argsMenu?: { arg: string; title?: string } | "auto";
  scope: "text" | "native" | "both";
}>;

/** The arguments up to the one that takes the rest of the line. */
const positionsOf = (args: CommandArgDefinition[]): CommandArgDefinition[] =>
  args.slice(0, args.findIndex(({ captureRemaining }) => captureRemaining) + 1 || args.length);

export const parseCommandArgs = (command: ChatCommandDefinition, given?: string): CommandArgs | undefined => {
  const raw = given?.trim();
  if (!raw) return undefined;
  if (!command.args || command.argsParsing === "none") return { raw };
  const words = raw.split(/\s+/);
  const values = positionsOf(command.args)
    .slice(0, words.length)
    .map(({ name, captureRemaining }, at) => [name, words.slice(at, captureRemaining ? undefined : at + 1).join(" ")]);
  return { raw, values: Object.fromEntries(values) };
};

export const serializeCommandArgs = (command: ChatCommandDefinition, args?: CommandArgs): string | undefined => {
  if (args?.raw?.trim()) return args.raw.trim();
  if (!args?.values || !command.args) return undefined;
  if (command.formatArgs) return command.formatArgs(args.values);
  const wordOf = ({ name }: CommandArgDefinition) => String(getIn(args.values, [name]) ?? "").trim();
  return positionsOf(command.args.filter(wordOf)).map(wordOf).join(" ") || undefined;
};

export const buildCommandText = (name: string, args?: string): string => `/${name} ${args?.trim() ?? ""}`.trimEnd();

export const buildCommandTextFromArgs = (command: ChatCommandDefinition, args?: CommandArgs): string =>
  buildCommandText(command.nativeName ?? command.key, serializeCommandArgs(command, args));

export const resolveCommandArgChoices = (context: CommandArgChoiceContext): Array<{ value: string; label: string }> => {
  const { choices = [] } = context.arg;
  return (Array.isArray(choices) ? choices : choices(context)).map((choice) =>
    typeof choice === "string" ? { value: choice, label: choice } : choice,
  );
};

/** The choices to offer for an argument that was left out. */
export const resolveCommandArgMenu = (params: Open<{ command: ChatCommandDefinition; args?: CommandArgs }>) => {
  const { command, args } = params;
  const menu = command.argsMenu;
  if (!menu || command.argsParsing === "none" || (args?.raw && !args.values)) return null;
  const choicesOf = (arg: CommandArgDefinition) => resolveCommandArgChoices({ ...params, arg });
  const arg = command.args?.find((one) => (menu === "auto" ? choicesOf(one).length > 0 : one.name === menu.arg));
  if (!arg || getIn(args?.values, [arg.name]) != null || choicesOf(arg).length === 0) return null;
  return { arg, choices: choicesOf(arg), title: menu === "auto" ? undefined : menu.title };
};

export const formatCommandArgMenuTitle = (params: {
  command: ChatCommandDefinition;
  menu: NonNullable<ReturnType<typeof resolveCommandArgMenu>>;
}): string =>
  params.menu.title || `Which ${params.menu.arg.name} for /${params.command.nativeName ?? params.command.key}?`;
