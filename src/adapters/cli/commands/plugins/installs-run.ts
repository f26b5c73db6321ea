import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { InstallError } from "../../../../domain/installs/errors.js";
import type { Removal } from "../../../../domain/installs/outcomes.js";
import { sourceNamed } from "../../../../domain/installs/source.js";
import { plainLine } from "../../../../domain/text.js";
import { type FetchOptions, type InstallFailure, Installs } from "../../../../services/host/installs.js";
import { installHost } from "../../../presets/install-host.js";
import { CliError } from "../../command-line.js";
import { complain } from "../../failure.js";
import { type Invocation, runOn } from "../../invocation.js";
import { progress } from "../../terminal.js";

export interface Flags {
  readonly acknowledgeInstallPolicyWarning?: boolean;
  readonly all?: boolean;
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly keepFiles?: boolean;
  readonly link?: boolean;
  readonly marketplace?: string;
  readonly pin?: boolean;
}

const canAsk = (): boolean => isatty(0) && isatty(2);

/** The end of input is an empty answer. */
const ask = (question: string): Effect.Effect<string> =>
  Effect.async((resume) => {
    const lines = createInterface({ input: process.stdin, terminal: false });
    let answer = "";
    process.stderr.write(`${plainLine(question)} `);
    lines.once("close", () => resume(Effect.succeed(answer)));
    lines.once("line", (line) => {
      answer = line.trim();
      lines.close();
    });
    return Effect.sync(() => lines.close());
  });

const fetchOptions = ({ acknowledgeInstallPolicyWarning = false }: Flags): FetchOptions => ({
  progress,
  acceptWarning: ({ targetName, requestMode, reason }) =>
    acknowledgeInstallPolicyWarning || !canAsk()
      ? Effect.succeed(acknowledgeInstallPolicyWarning)
      : Effect.map(
          ask(`The install policy warns: "${reason}". To ${requestMode} it all the same, type "${targetName}":`),
          (answer) => answer === targetName,
        ),
});

/** The first signal stops npm and removes what was staged. A second ends the process at once, which is safe too. */
const withInstalls = <A>(
  { options, strays }: Invocation,
  use: (installs: Installs["Type"]) => Effect.Effect<A, InstallFailure | CliError>,
): Promise<A> => {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const fix = 'Run "chela plugins list" to see how things stand.';
    process.once(signal, () =>
      stop.abort(new CliError({ code: "command_failed", message: `Stopped by ${signal}.`, fix })),
    );
  }
  const host = installHost(options, (snapshot, reporter) => strays.blameOn(() => snapshot, reporter));
  return runOn(host, Effect.flatMap(Installs, use), stop.signal);
};

const answer = ({ terminal }: Invocation, json: object, lines: ReadonlyArray<string>): void =>
  terminal.wantsJson ? terminal.json({ ok: true, ...json }) : terminal.print(...lines);

const withWarnings = (line: string, warnings: ReadonlyArray<string> = []): ReadonlyArray<string> => [
  plainLine(line),
  ...warnings.map((warning) => `  ${plainLine(warning)}`),
];

export const install = async (invocation: Invocation, word: string, flags: Flags): Promise<void> => {
  if (flags.marketplace !== undefined) {
    const fix = "Fetch the plugin yourself, and install its folder.";
    throw new InstallError({ code: "install_source_invalid", message: "Chela has no marketplaces.", fix });
  }
  const source = Either.getOrThrowWith(sourceNamed(word, existsSync(word), flags), InstallError.from);
  const { plugin, warnings } = await withInstalls(invocation, (installs) =>
    installs.install(source, { ...fetchOptions(flags), replace: flags.force }),
  );
  const done = [flags.link ? "Linked" : "Installed", plugin.id, plugin.version].filter(Boolean).join(" ");
  answer(invocation, { plugin, warnings }, withWarnings(`${done}.`, warnings));
};

export const update = async (invocation: Invocation, targets: ReadonlyArray<string>, flags: Flags): Promise<void> => {
  if ((targets.length === 0) !== (flags.all === true)) {
    const fix = 'Run "chela plugins list" for the ids.';
    throw new CliError({ code: "request_invalid", message: "Give either the plugins to update or --all.", fix });
  }
  const outcomes = await withInstalls(invocation, (installs) =>
    installs.update(flags.all ? "all" : targets, { ...fetchOptions(flags), dryRun: flags.dryRun }),
  );
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  const lines = outcomes.flatMap(({ message, warnings }) => withWarnings(message, warnings));
  answer(invocation, { ok: errors.length === 0, outcomes }, lines.length > 0 ? lines : ["No plugins are installed."]);
  if (!invocation.terminal.wantsJson) errors.map(InstallError.from).forEach(complain);
  if (errors.length > 0) process.exitCode = 1;
};

const describeRemovals = (verb: string, removals: ReadonlyArray<Removal>): ReadonlyArray<string> =>
  removals.flatMap(({ pluginId, removed, warnings }) =>
    withWarnings(`${verb} ${pluginId}: ${removed.join(", ")}.`, warnings),
  );

/** A plugin's settings go with it, and may be the only copy of a key. */
const confirmRemoval = (removals: ReadonlyArray<Removal>): Effect.Effect<void, CliError> =>
  Effect.gen(function* () {
    describeRemovals("Would remove", removals).forEach(progress);
    if (canAsk() && /^y(?:es)?$/i.test(yield* ask("Go on? [y/N]"))) return;
    const message = "Nothing was uninstalled, since nobody confirmed it.";
    return yield* new CliError({ code: "request_invalid", message, fix: "Answer yes at a terminal, or add --force." });
  });

export const uninstall = async (invocation: Invocation, ids: ReadonlyArray<string>, flags: Flags): Promise<void> => {
  const { dryRun = false, force, keepFiles } = flags;
  const removals = await withInstalls(invocation, (installs) =>
    Effect.gen(function* () {
      const options = { progress, keepFiles };
      if (!force && !dryRun) yield* confirmRemoval(yield* installs.uninstall(ids, { ...options, dryRun: true }));
      return yield* installs.uninstall(ids, { ...options, dryRun });
    }),
  );
  answer(invocation, { dryRun, removals }, describeRemovals(dryRun ? "Would remove" : "Removed", removals));
};

export const setEnabled = async (invocation: Invocation, ids: ReadonlyArray<string>, on: boolean): Promise<void> => {
  const changes = await withInstalls(invocation, (installs) => installs.setEnabled(ids, on, { progress }));
  answer(
    invocation,
    { plugins: changes.map(({ plugin }) => plugin), warnings: changes.flatMap(({ warnings }) => warnings) },
    changes.flatMap(({ plugin, warnings }) => withWarnings(`${on ? "Enabled" : "Disabled"} ${plugin.id}.`, warnings)),
  );
};
