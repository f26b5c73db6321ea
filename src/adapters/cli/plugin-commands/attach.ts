import type { Command } from "commander";
import * as Effect from "effect/Effect";
import { about } from "../../../domain/diagnostics/diagnostic.js";
import type { Registration } from "../../../domain/registrations/row.js";
import { cliNamesOf, descriptorsOf } from "../../../domain/registrations/rows/commands.js";
import { HostConfig } from "../../../services/host-config.js";
import { Reporter } from "../../../services/reporter.js";

type Cli = Registration<"registerCli">;

export const childNamed = (parent: Command, name: string | undefined): Command | undefined =>
  parent.commands.find((child) => name !== undefined && (child.name() === name || child.aliases().includes(name)));

const parentAt = (program: Command, path: ReadonlyArray<string>): Command =>
  path.reduce(
    (parent, name) => childNamed(parent, name) ?? parent.command(name).description("Commands from plugins"),
    program,
  );

/**
 * Puts plugins' commands on a program. A registrar whose commands all have descriptors runs only if `words` names one
 * of them; until then, help shows the descriptors. A registrar that fails is logged, and the others go on.
 */
export const attachCommands = (
  program: Command,
  registrations: ReadonlyArray<Cli>,
  words: ReadonlyArray<string>,
): Effect.Effect<void, never, HostConfig | Reporter> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const depth = ({ args: [, options] }: Cli): number => options?.parentPath?.length ?? 0;

    for (const { owner, args } of registrations.toSorted((a, b) => depth(a) - depth(b))) {
      const [registrar, options] = args;
      const parentPath = options?.parentPath ?? [];
      const parent = parentAt(program, parentPath);
      const descriptors = descriptorsOf(options);
      const named = (name: string): boolean => [...parentPath, name].every((word, index) => word === words[index]);
      if (
        cliNamesOf(options).every((name) => !named(name) && descriptors.some((descriptor) => descriptor.name === name))
      ) {
        for (const { name, description } of descriptors)
          if (!childNamed(parent, name)) parent.command(name).description(description);
        continue;
      }
      const { workspaceDir } = config.foldersOf(config.roster.defaultId);
      const context = {
        program: parent,
        parentPath,
        config: config.current(),
        workspaceDir,
        logger: reporter.loggerFor(owner.id),
      };
      yield* Effect.promise(async () => {
        try {
          await owner.enter(() => registrar(context));
        } catch (thrown) {
          const { message, location, stack } = owner.explain(thrown);
          const problem = {
            code: "command_failed",
            message: `The registrar failed: ${message}`,
            fix: "Mend the plugin.",
            location,
          } as const;
          reporter.incident(about(owner, "error", problem, "registerCli"), stack);
        }
      });
    }
  });
