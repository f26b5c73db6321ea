import type { OpenClawPluginCommandDefinition } from "../contract/commands.js";
import { isText } from "../data.js";

const MAX_ARGS_LENGTH = 4_096;

/** A message that has the form of a command, whether or not there is one of that name. */
export interface Typed {
  readonly word: string;
  readonly args: string;
}

/** Case does not count in a command's name, and `-` and `_` are one. */
export const commandKey = (name: string): string => name.trim().toLowerCase().replaceAll("_", "-");

export const parseCommand = (text: string): Typed | undefined => {
  const found = /^\s*\/([a-z][\w-]*):?(?=\s|$)/i.exec(text);
  return found?.[1] ? { word: found[1].toLowerCase(), args: text.slice(found[0].length).trim() } : undefined;
};

/** Arguments as a plugin gets them. */
export const cleanArgs = (args: string): string | undefined =>
  args
    .slice(0, MAX_ARGS_LENGTH)
    .replace(/(?![\n\t])\p{Cc}/gu, "")
    .toWellFormed() || undefined;

type Definition = Pick<OpenClawPluginCommandDefinition, "name" | "nativeNames" | "channels" | "acceptsArgs">;

export const servesChannel = ({ channels }: Definition, channel: string): boolean =>
  !channels?.length || channels.some((name) => name.trim().toLowerCase() === channel);

/** The very spelling comes first, since `a-b` and `a_b` may be two commands. */
export const matchCommand = <A>(
  { word, args }: Typed,
  channel: string,
  among: ReadonlyArray<A>,
  definitionOf: (candidate: A) => Definition,
): A | undefined => {
  const named = (spell: (name: string) => string): A | undefined =>
    among.find((candidate) => {
      const definition = definitionOf(candidate);
      const words = [definition.name, ...Object.values(definition.nativeNames ?? {})].filter(isText);
      return servesChannel(definition, channel) && words.some((name) => spell(name) === spell(word));
    });
  const found = named((name) => name.trim().toLowerCase()) ?? named(commandKey);
  return found && (args === "" || definitionOf(found).acceptsArgs) ? found : undefined;
};
