import { setTimeout as sleep } from "node:timers/promises";
import { type Command, CommanderError } from "commander";
import * as Effect from "effect/Effect";
import { registered } from "../../../domain/registrations/registry.js";
import { RegistrationModes } from "../../../services/registration-modes.js";
import { Reporter } from "../../../services/reporter.js";
import { catalogHost } from "../../presets/cli.js";
import { CliError, type CommandLine, commandWords } from "../command-line.js";
import { type Invocation, runOn } from "../invocation.js";
import { attachCommands, childNamed } from "./attach.js";
import { rootCommands } from "./root-commands.js";

const POLL_MS = 10;

/**
 * An action may return while its work goes on, and a plugin may have left a timer when it loaded. So the command is
 * over when no more is keeping the process alive than was before it ran.
 */
const outlast = async (action: () => Promise<unknown>): Promise<void> => {
  const busy = (): number =>
    process.getActiveResourcesInfo().filter((kind) => !["PipeWrap", "TTYWrap"].includes(kind)).length;
  const before = busy();
  await action();
  do await sleep(POLL_MS);
  while (busy() > before + 1 || process.stdin.readableFlowing);
};

/** Adds plugins' root commands to help. A config that cannot be read is logged, and help is shown all the same. */
export const addPluginHelp = (program: Command, { options }: Invocation): Promise<void> =>
  runOn(
    catalogHost({ ...options, logLevel: "error" }),
    Effect.map(rootCommands, (commands) => {
      for (const { name, description } of commands)
        if (!childNamed(program, name)) program.command(name).description(description);
    }),
  );

/** Runs a command that a plugin brings, and says whether any plugin does. */
export const runPluginCommand = (
  program: Command,
  line: CommandLine,
  { terminal, options, strays }: Invocation,
): Promise<boolean> =>
  runOn(
    catalogHost(options),
    Effect.gen(function* () {
      const reporter = yield* Reporter;
      const words = commandWords(line);
      const owners = (yield* rootCommands).filter(({ name }) => name === words[0]).map(({ pluginId }) => pluginId);
      // With no known owner, it may be a command that its plugin keeps out of `cli-metadata`.
      const snapshot = yield* (yield* RegistrationModes).snapshot("discovery", ({ id, manifest }) =>
        owners.length > 0 ? owners.includes(id) : !manifest.cliCommands,
      );
      strays.blameOn(() => snapshot, reporter);
      for (const diagnostic of snapshot.diagnostics()) if (diagnostic.level === "error") reporter.report(diagnostic);

      const wanted = registered(snapshot.registry, "registerCli").filter(({ names }) =>
        names.some((path) => path.split(" ")[0] === words[0]),
      );
      const owner = (
        wanted.findLast(({ names }) => names.some((path) => `${words.join(" ")} `.startsWith(`${path} `))) ?? wanted[0]
      )?.owner;
      if (!owner) return false;
      yield* attachCommands(program, wanted, words);
      terminal.handOver();
      yield* Effect.tryPromise({
        try: () => outlast(() => owner.enter(() => program.parseAsync(line.rest, { from: "user" }))),
        catch: (thrown) => {
          if (thrown instanceof CommanderError) return thrown;
          const { message, location } = owner.explain(thrown);
          const fix = `This command belongs to the plugin "${owner.id}".`;
          return new CliError({ code: "command_failed", message: reporter.redact(message), fix, location });
        },
      });
      return true;
    }),
  );
