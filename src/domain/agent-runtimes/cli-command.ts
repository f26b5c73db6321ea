import { childrenOf, lowered } from "../data.js";
import type { CliConfig } from "./cli-config.js";

/** How one run stands to the program's own session. */
export interface CliSession {
  /** The id that the program is told, if any. */
  readonly id?: string;
  readonly isNew: boolean;
  readonly useResume: boolean;
}

export const NO_SESSION: CliSession = { isNew: true, useResume: false };

const SESSION_ID = "{sessionId}";
const PROMPT = "{prompt}";

/** Whether a value from outside can stand alone in a command line, and not be taken for a flag. */
export const isPlainArgument = (value: unknown): value is string =>
  typeof value === "string" && /^[^\s\p{Cc}-][^\p{Cc}]{0,511}$/u.test(value);

/** A program that has no way to be told an id has no session. */
export const sessionOf = (config: CliConfig, stored: string | undefined, freshId: string): CliSession => {
  const { sessionMode = "always", sessionArg, sessionArgs = [], args = [], resumeArgs = [] } = config;
  if (sessionMode === "none") return NO_SESSION;
  const takesId = Boolean(sessionArg) || [...sessionArgs, ...args].some((arg) => arg.includes(SESSION_ID));
  const useResume = resumeArgs.length > 0;
  if (stored && (useResume || takesId)) return { id: stored, isNew: false, useResume };
  return sessionMode === "always" && takesId ? { ...NO_SESSION, id: freshId } : NO_SESSION;
};

export const baseArgsOf = (config: CliConfig, { id = "", useResume }: CliSession): ReadonlyArray<string> =>
  ((useResume ? config.resumeArgs : config.args) ?? []).map((arg) => arg.replaceAll(SESSION_ID, () => id));

export const nativeModelId = ({ modelAliases }: CliConfig, id: string): string =>
  String(childrenOf(modelAliases).find(([alias]) => lowered(alias) === lowered(id))?.[1] ?? id);

/** How the system prompt travels in this run, if it does. A file is preferred, since all can read a command line. */
export const systemPromptWay = (config: CliConfig, { isNew }: CliSession): "file" | "arg" | undefined => {
  const { systemPromptWhen = "first" } = config;
  if (systemPromptWhen === "never" || (systemPromptWhen === "first" && !isNew)) return undefined;
  if (config.systemPromptFileArg || config.systemPromptFileConfigKey) return "file";
  return config.systemPromptArg ? "arg" : undefined;
};

/** Flags go before a `--`, where the arguments have one. */
export const withFlags = (args: ReadonlyArray<string>, flags: ReadonlyArray<string>): ReadonlyArray<string> =>
  args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, ...flags);

/** Not every program knows `--`, but none takes a word that starts with a space for a flag. No argument can hold a NUL. */
const asArgument = (text: string): string => text.replaceAll("\0", "").replace(/^-/, " -");

interface Invocation {
  readonly baseArgs: ReadonlyArray<string>;
  readonly session: CliSession;
  readonly modelId: string;
  readonly prompt: string;
  readonly systemPrompt?: { readonly text: string } | { readonly path: string };
  readonly imagePaths: ReadonlyArray<string>;
}

const flag = (name: string | undefined, value: string | undefined): ReadonlyArray<string> =>
  name && value ? [name, value] : [];

const systemPromptFlags = (config: CliConfig, given: Invocation["systemPrompt"]): ReadonlyArray<string> => {
  if (!given) return [];
  if ("text" in given) return flag(config.systemPromptArg, asArgument(given.text));
  const { systemPromptFileArg, systemPromptFileConfigArg = "-c", systemPromptFileConfigKey: key } = config;
  return systemPromptFileArg
    ? [systemPromptFileArg, given.path]
    : [systemPromptFileConfigArg, `${key}=${JSON.stringify(given.path)}`];
};

const sessionFlags = (config: CliConfig, { id, useResume }: CliSession): ReadonlyArray<string> => {
  if (!id || useResume) return [];
  return config.sessionArgs?.length
    ? config.sessionArgs.map((arg) => arg.replaceAll(SESSION_ID, () => id))
    : flag(config.sessionArg, id);
};

/** The arguments after the program's name, and its standard input. The prompt is never read for placeholders. */
export const commandLineOf = (
  config: CliConfig,
  { baseArgs, session, modelId, prompt: said, systemPrompt, imagePaths }: Invocation,
): { readonly args: ReadonlyArray<string>; readonly input: string } => {
  const { imageArg = "", imageMode, maxPromptArgChars = Number.POSITIVE_INFINITY } = config;
  const hasImageFlag = imageArg !== "" && imageArg !== "@";
  const mentions = hasImageFlag ? "" : imagePaths.map((path) => imageArg + path).join("\n");
  const prompt = [said, mentions].filter(Boolean).join("\n\n");
  const images = !hasImageFlag ? [] : imageMode === "list" ? [imagePaths.join(",")] : imagePaths;
  const onStdin = config.input === "stdin" || prompt.length > maxPromptArgChars;
  const argument = onStdin ? "" : asArgument(prompt);
  const hasPlace = baseArgs.some((arg) => arg.includes(PROMPT));
  const flags = [
    ...flag(config.modelArg, modelId),
    ...systemPromptFlags(config, systemPrompt),
    ...sessionFlags(config, session),
    ...images.flatMap((paths) => flag(imageArg, paths)),
  ];
  const filled = baseArgs.map((arg) => arg.replaceAll(PROMPT, () => argument));
  return {
    args: [...withFlags(filled, flags), ...(onStdin || hasPlace ? [] : [argument])],
    input: onStdin ? prompt : "",
  };
};
