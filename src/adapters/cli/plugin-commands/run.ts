import { type Command, CommanderError } from "commander";
import * as Effect from "effect/Effect";
import { startsWith } from "../../../domain/data.js";
import { DEFAULT_MEMORY_PLUGIN } from "../../../domain/embeddings/demand.js";
import { kindsOf } from "../../../domain/plugins/manifest.js";
import type { Fault, Owner } from "../../../domain/plugins/owner.js";
import { registered } from "../../../domain/registrations/registry.js";
import { LocalGateway } from "../../../services/gateway/local-gateway.js";
import { Reporter } from "../../../services/host/reporter.js";
import { SetupPass } from "../../../services/host/setup-pass.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../../services/plugins/registration-modes.js";
import { attachCommands, type Cli } from "../../commander/attach.js";
import { addPlaceholder, groupAt } from "../../commander/tree.js";
import { bundledMemoryDir } from "../../discovery/bundled-memory.js";
import { catalogHost, toolHost } from "../../presets/cli.js";
import { CliError } from "../command-line.js";
import { type Invocation, runOn } from "../invocation.js";
import { hasCommand } from "../program.js";
import { knownCommands } from "./known-commands.js";
import type { Leftovers } from "./leftovers.js";

/** One way to read the command line: the host that it chooses, the host's own commands, and the arguments left. */
export interface Reading {
  readonly invocation: Invocation;
  readonly program: Command;
  readonly args: ReadonlyArray<string>;
}

type Path = ReadonlyArray<string>;

const pathsOf = ({ names }: Cli): ReadonlyArray<Path> => names.map((name) => name.split(" "));

const commandFailed = (owner: Owner, { message, location, stack }: Fault, reporter: Reporter["Type"]): CliError => {
  reporter.log({ level: "debug", source: owner.id, message, stack });
  return new CliError({
    code: "command_failed",
    message: reporter.redact(message),
    fix: `This command belongs to the plugin "${owner.id}". Set logging.level to "debug" for the stack.`,
    location,
  });
};

/** Adds plugins' commands to help, parents first. */
export const addPluginHelp = ({ program, invocation }: Reading): Promise<void> =>
  runOn(
    catalogHost({ ...invocation.options, logLevel: "error" }),
    Effect.map(knownCommands, (commands) => {
      for (const { path, description } of commands.toSorted((a, b) => a.path.length - b.path.length)) {
        addPlaceholder(groupAt(program, path.slice(0, -1)), path.at(-1) ?? "", description);
      }
    }),
  );

/** Loads the plugins that have commands under the first word of `path`, and gives those commands. */
const loadCommands = (path: Path, { strays }: Invocation) =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    yield* (yield* SetupPass).apply;
    const related = (yield* knownCommands).filter((command) => command.path[0] === path[0]);
    // Otherwise any plugin may have it: as an alias, or as a command that it keeps out of `cli-metadata`.
    const isKnown = related.some((command) => startsWith(path, command.path) || startsWith(command.path, path));
    const snapshot = yield* (yield* RegistrationModes).snapshot(
      "discovery",
      ({ id }) => !isKnown || related.some(({ pluginId }) => pluginId === id),
    );
    strays.blameOn(() => snapshot, reporter);
    for (const diagnostic of snapshot.diagnostics()) if (diagnostic.level === "error") reporter.report(diagnostic);
    const all = registered(snapshot.registry, "registerCli");
    return isKnown ? all.filter((cli) => pathsOf(cli).some(([root]) => root === path[0])) : all;
  });

const runCommand = ({ program, args, invocation }: Reading, path: Path, leftovers: Leftovers) =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    (yield* LocalGateway).pointAt(async (...call) =>
      (await import("../client/remote-call.js")).callFromPlugin(invocation, ...call),
    );
    const registrations = yield* loadCommands(path, invocation);
    const isNamed = (cli: Cli): boolean => pathsOf(cli).some((own) => startsWith(path, own));
    for (const { registration, fault } of yield* attachCommands(program, registrations, args)) {
      const { owner } = registration;
      const message = `The registrar of "${registration.names.join('", "')}" failed: ${fault.message}`;
      if (isNamed(registration)) return yield* commandFailed(owner, { ...fault, message }, reporter);
      reporter.log({ level: "warn", source: owner.id, message });
    }
    const suspects = [...registrations.filter(isNamed), ...registrations].map(({ owner }) => owner);
    const [likeliest] = suspects;
    if (!likeliest || !hasCommand(program, path)) return false;

    invocation.terminal.handOver();
    yield* Effect.tryPromise({
      try: () => leftovers.outlast(() => program.parseAsync(args, { from: "user" })),
      catch: (thrown) => {
        if (thrown instanceof CommanderError) return thrown;
        const owner = suspects.find((suspect) => suspect.explain(thrown).location) ?? likeliest;
        return commandFailed(owner, owner.explain(thrown), reporter);
      },
    });
    return true;
  });

/**
 * A memory plugin's commands embed text, so they run on a host that can load other plugins' providers. For such a command,
 * this gives what to hand that host: asking for `memory` brings in the bundled plugin, if nothing else has.
 */
const memoryPluginsFor = ([word]: Path) =>
  Effect.gen(function* () {
    const { plugins } = yield* PluginCatalog;
    const ofMemory = plugins.filter(({ manifest }) => kindsOf(manifest.kind).includes("memory")).map(({ id }) => id);
    if (ofMemory.length === 0 && word !== "memory") return undefined;
    const owners = (yield* knownCommands).filter(({ path }) => path[0] === word).map(({ pluginId }) => pluginId);
    if (owners.some((id) => ofMemory.includes(id))) return [];
    const isUnclaimed =
      owners.length + ofMemory.length === 0 && !plugins.some(({ id }) => id === DEFAULT_MEMORY_PLUGIN);
    return isUnclaimed ? [{ path: bundledMemoryDir(), bundled: true }] : undefined;
  });

/** Runs the command at `path` if a plugin brings it, and says whether one does. */
export const runPluginCommand = async (reading: Reading, path: Path, leftovers: Leftovers): Promise<boolean> => {
  const { options } = reading.invocation;
  const run = runCommand(reading, path, leftovers);
  const outcome = await runOn(
    catalogHost(options),
    Effect.gen(function* () {
      return (yield* memoryPluginsFor(path)) ?? (yield* run);
    }),
  );
  if (typeof outcome === "boolean") return outcome;
  return runOn(toolHost({ ...options, plugins: [...(options.plugins ?? []), ...outcome] }), run);
};
