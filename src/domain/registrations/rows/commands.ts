import type {
  CliDescriptor,
  CliOptions,
  CommandApi,
  OpenClawPluginCommandDefinition,
} from "../../contract/commands.js";
import { isText } from "../../data.js";
import {
  args,
  either,
  filledListOf,
  func,
  listOf,
  matching,
  object,
  oneOf,
  optional,
  recordOf,
  string,
  text,
} from "../../shape.js";
import { plainLine } from "../../text.js";
import { RUNTIME_PASSES } from "../modes.js";
import { type Rows, reserved, scope } from "../row.js";

const RESERVED_COMMANDS = (
  "approve help commands status diagnostics codex whoami context btw stop restart reset new compact config debug allowlist " +
  "activation skill learn subagents kill steer tell model models queue send bash exec think verbose reasoning elevated usage"
).split(" ");

/** The CLI's own. */
export const HOST_COMMANDS =
  "agent chat plugins tools gateway dashboard sessions health approvals cron mcp doctor migrate security workers channels pairing message node nodes storage help".split(
    " ",
  );

const SURFACES = ["openclaw_main", "pi_main", "codex_app_server", "cli_backend", "acp_backend", "subagent"];

const guidance = either(
  (entry) => typeof entry === "string",
  text,
  object({ text, surfaces: optional(filledListOf(oneOf(...SURFACES))) }),
);

/** Every word that calls a command: its name, and its aliases on channels. */
const wordsOf = ({ name, nativeNames }: OpenClawPluginCommandDefinition): ReadonlyArray<string> =>
  [name, ...Object.values(nativeNames ?? {})].filter(isText).map((word) => word.trim().toLowerCase());

const isCliName = (name: string): boolean => /^[A-Za-z0-9][A-Za-z0-9_-]*$/.test(name.trim());

const namesGiven = (options: CliOptions | undefined): ReadonlyArray<string> => [
  ...(options?.commands ?? []),
  ...(options?.descriptors ?? []).map((descriptor) => descriptor.name),
];

/** The descriptors that help may show, safe to print. */
export const descriptorsOf = (options: CliOptions | undefined): ReadonlyArray<CliDescriptor> =>
  (options?.descriptors ?? [])
    .map((descriptor) => ({
      ...descriptor,
      name: descriptor.name.trim(),
      description: plainLine(descriptor.description ?? ""),
    }))
    .filter(({ name, description }) => isCliName(name) && description !== "");

/** The names that a registration claims under its parent. */
export const cliNamesOf = (options: CliOptions | undefined): ReadonlyArray<string> => [
  ...new Set([
    ...(options?.commands ?? []).filter(isCliName).map((name) => name.trim()),
    ...descriptorsOf(options).map(({ name }) => name),
  ]),
];

const CLI_NAME_RULE =
  "A name holds letters, digits, - and _, and starts with a letter or digit. A descriptor needs a description.";

export const commandRows: Rows<CommandApi> = {
  registerCommand: {
    shape: args({
      command: object({
        name: matching(/^[a-z][a-z0-9_-]*$/i, "must start with a letter, and hold only letters, digits, - and _"),
        description: text,
        handler: func,
        requiredScopes: optional(listOf(scope)),
        channels: optional(listOf(text)),
        nativeNames: optional(recordOf(optional(text))),
        agentPromptGuidance: optional(listOf(guidance)),
      }),
    }),
    names: ({ name }) => [name.trim()],
    gate: (owner, command) => {
      const claims = command.ownership === "reserved";
      const taken = wordsOf(command)
        .filter((word, index) => RESERVED_COMMANDS.includes(word) || (claims && index === 0))
        .find((word) => !(claims && owner.origin === "bundled" && owner.id === word));
      return taken === undefined ? undefined : reserved(taken, "the bundled plugin of that id");
    },
    duplicate: "first-wins",
    keys: wordsOf,
    listedAs: "commands",
    surface: true,
  },
  registerCli: {
    shape: args({
      registrar: func,
      options: optional(
        object({
          commands: optional(listOf(string)),
          descriptors: optional(listOf(object({ name: string, description: optional(string) }))),
          parentPath: optional(listOf(matching(/^[A-Za-z0-9][\w-]*$/, "must be a command's name"))),
        }),
      ),
    }),
    names: (_registrar, options) => cliNamesOf(options).map((name) => [...(options?.parentPath ?? []), name].join(" ")),
    gate: (_owner, _registrar, options) => {
      const names = cliNamesOf(options);
      if (names.length === 0) {
        return { code: "registration_invalid", message: "Refused: it names no valid command.", fix: CLI_NAME_RULE };
      }
      const taken = options?.parentPath?.length ? undefined : names.find((name) => HOST_COMMANDS.includes(name));
      return taken === undefined ? undefined : reserved(taken, "the host");
    },
    caveats: (_owner, _registrar, options) =>
      namesGiven(options)
        .filter((name) => !cliNamesOf(options).includes(name.trim()))
        .map((name) => ({
          code: "registration_invalid",
          message: `The command ${JSON.stringify(name)} is left out.`,
          fix: CLI_NAME_RULE,
        })),
    duplicate: "first-wins",
    passes: [...RUNTIME_PASSES, "setup-runtime", "setup-only", "cli-metadata"],
    listedAs: "cliCommands",
    surface: true,
  },
  registerNodeCliFeature: {
    aliasOf: "registerCli",
    toArgs: (registrar, options) => [registrar, { ...options, parentPath: ["nodes"] }],
  },
};
