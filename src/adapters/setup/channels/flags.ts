/** The flags of `channels add` that are a channel's own. */
import { Command, Option } from "commander";
import type {
  ChannelSetupContract,
  ChannelSetupField,
  ChannelSetupInput,
} from "../../../domain/contract/channel-setup.js";
import { getIn } from "../../../domain/data.js";
import { keyOfFlags } from "../../plugin-sdk/lib/setup/contract.js";
import { splitSetupEntries } from "../../plugin-sdk/lib/setup/entries.js";
import { refusal, type Session } from "./session.js";

type Cli = ChannelSetupField["cli"];

/** Every channel with a plain `setup` adapter is offered these. */
const SHARED: ReadonlyArray<Cli> = Object.entries({
  "--token <token>": "its token",
  "--token-file <path>": "a file that holds the token",
  "--bot-token <token>": "a bot's token",
  "--app-token <token>": "an app's token",
  "--secret <secret>": "a shared secret",
  "--secret-file <path>": "a file that holds the secret",
  "--password <password>": "a password",
  "--url <url>": "the service's address",
  "--base-url <url>": "the service's base address",
  "--http-url <url>": "the address of a local daemon",
  "--cli-path <path>": "the program that it drives",
  "--auth-dir <path>": "where it keeps its sign-in",
  "--use-env": "take the credentials from the environment",
}).map(([flags, description]) => ({ flags, description }));

/** Inputs that are not text, though no schema says so. */
const KINDS = { groupChannels: "array", dmAllowlist: "array", allowFrom: "array", initialSyncLimit: "integer" };

const asKind = (kind: unknown, text: string): unknown => {
  if (kind === "array") return splitSetupEntries(text);
  if (kind === "boolean" && /^(?:true|false)$/.test(text)) return text === "true";
  return (kind === "integer" || kind === "number") && /^\d+$/.test(text) ? Number(text) : text;
};

const contractOf = ({ channel }: Session): ChannelSetupContract | undefined => channel.setupContract;

const declaredFlags = (session: Session): ReadonlyArray<Cli> => {
  const own = session.plugin.channel?.cliAddOptions ?? [];
  const shared = SHARED.filter(({ flags }) => !own.some((other) => keyOfFlags(other.flags) === keyOfFlags(flags)));
  return contractOf(session)?.metadata.fields.map(({ cli }) => cli) ?? [...shared, ...own];
};

export const channelOptions = (session: Session): ReadonlyArray<Option> =>
  declaredFlags(session).flatMap(({ flags, negatedFlags, description, defaultValue }) => [
    new Option(flags, description).default(defaultValue),
    ...(negatedFlags ? [new Option(negatedFlags)] : []),
  ]);

/**
 * A `setupContract` lists its flags. A plain adapter does not, so it is offered any, and `guesses` names those: the
 * caller refuses the ones that it never reads.
 */
export const readFlags = (session: Session, args: ReadonlyArray<string>) => {
  const { id, plugin } = session;
  const fix = `See "chela channels add ${id} --help".`;
  const parser = new Command().helpOption(false).configureOutput({ outputError: () => {} });
  parser.exitOverride(({ message }) => {
    // What follows a flag may be a secret.
    throw refusal("request_invalid", message.replace(/^error: |=(?:.*(?=')|.*)|:\s[^:]*$/g, ""), fix);
  });
  for (const option of channelOptions(session)) parser.addOption(option);
  const guesses: string[] = [];
  const isContract = contractOf(session) !== undefined;
  for (const flag of isContract ? [] : args.flatMap((arg) => /^--[a-z][a-z\d-]*/.exec(arg) ?? [])) {
    if (parser.options.some(({ long }) => long === flag)) continue;
    parser.option(flag.startsWith("--no-") ? flag : `${flag} [value]`);
    guesses.push(flag);
  }
  const given = Object.entries(parser.parse(args, { from: "user" }).opts()).filter(([, value]) => value !== undefined);
  const kindOf = (key: string) =>
    getIn(KINDS, [key]) ?? getIn(plugin.manifest.channelConfigs, [id, "schema", "properties", key, "type"]);
  const input: ChannelSetupInput = Object.fromEntries(
    given.map(([key, value]) => [key, typeof value === "string" && !isContract ? asKind(kindOf(key), value) : value]),
  );
  return { input, guesses };
};
