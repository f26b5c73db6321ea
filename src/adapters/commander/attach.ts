import type { Command } from "commander";
import * as Effect from "effect/Effect";
import type { Fault } from "../../domain/plugins/owner.js";
import type { Registration } from "../../domain/registrations/row.js";
import { cliNamesOf, descriptorsOf } from "../../domain/registrations/rows/commands.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { addPlaceholder, groupAt } from "./tree.js";

export type Cli = Registration<"registerCli">;

interface FailedRegistrar {
  readonly registration: Cli;
  readonly fault: Fault;
}

/**
 * Puts plugins' commands on a program, parents first. A registrar whose commands all have descriptors runs only if one
 * of them is among `args`; until then, help shows the descriptors. A registrar that fails does not stop the others.
 */
export const attachCommands = (
  program: Command,
  registrations: ReadonlyArray<Cli>,
  args: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<FailedRegistrar>, never, HostConfig | Reporter> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const { workspaceDir } = config.foldersOf(config.roster.defaultId);
    const depth = ({ args: [, options] }: Cli): number => options?.parentPath?.length ?? 0;
    const failed: FailedRegistrar[] = [];

    for (const registration of registrations.toSorted((a, b) => depth(a) - depth(b))) {
      const { owner } = registration;
      const [registrar, options] = registration.args;
      const parentPath = options?.parentPath ?? [];
      const parent = groupAt(program, parentPath);
      const descriptors = descriptorsOf(options);
      const canWait = (name: string): boolean => !args.includes(name) && descriptors.some((one) => one.name === name);
      if (cliNamesOf(options).every(canWait)) {
        for (const { name, description } of descriptors) addPlaceholder(parent, name, description);
        continue;
      }
      const logger = reporter.loggerFor(owner.id);
      const context = { program: parent, parentPath, config: config.current(), workspaceDir, logger };
      yield* Effect.promise(async () => {
        try {
          await owner.enter(() => registrar(context));
        } catch (thrown) {
          failed.push({ registration, fault: owner.explain(thrown) });
        }
      });
    }
    return failed;
  });
