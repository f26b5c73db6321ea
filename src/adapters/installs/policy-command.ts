import { lstatSync, realpathSync, type Stats } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { InstallError } from "../../domain/installs/errors.js";
import { type PolicyCommand, policyFailure } from "../../domain/installs/policy.js";
import { isInside, realPath } from "../config/includes.js";
import type { Workshop } from "./workshop.js";

const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_MAX_OUTPUT_BYTES = 1024 * 1024;
const STICKY = 0o1000;

const RUN_BY_HAND = "Run the command by hand to see why. It gets only the variables in its env and passEnv.";

const failure = (reason: string, fix: string): InstallError => InstallError.from(policyFailure(reason, fix));

/** In a sticky folder such as /tmp, others can add files but cannot replace one. */
const isGuarded = (stats: Stats): boolean =>
  (stats.uid === 0 || stats.uid === process.getuid?.()) &&
  (!(stats.mode & 0o022) || (stats.isDirectory() && Boolean(stats.mode & STICKY)));

const withAncestors = (path: string): ReadonlyArray<string> =>
  dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))];

/** The real path of a file that only this user or root could have written, or put in its place. */
const trusted = (path: string): string => {
  if (!lstatSync(path).isFile()) throw failure(`${path} is not a regular file`, "Name the file itself, not a link.");
  const real = realpathSync.native(path);
  const open = withAncestors(real).find((step) => !isGuarded(lstatSync(step)));
  if (open) throw failure(`other users can change ${open}`, "Make it yours or root's, and run chmod go-w on it.");
  return real;
};

const trustedCommand = ({ command, args = [], trustedDirs = [] }: PolicyCommand, { environment }: Workshop): string => {
  if (!isAbsolute(command)) throw failure("its command is not an absolute path", "Give its full path.");
  const real = trusted(command);
  const folders = trustedDirs.map((dir) => realPath(environment.resolvePath(environment.configDir, dir)));
  if (folders.length > 0 && !folders.some((folder) => isInside(folder, real))) {
    throw failure(`${real} is outside its trustedDirs`, "Add its folder to trustedDirs.");
  }
  // An interpreter is only as safe as its script, which is the first file among the arguments.
  const script = args
    .map((arg) => resolve(dirname(real), arg))
    .find((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false);
  if (script) trusted(script);
  return real;
};

/** Runs the command once, with no shell, in its own folder. */
export const runPolicy = (
  workshop: Workshop,
  policy: PolicyCommand,
  request: object,
): Effect.Effect<string, InstallError> =>
  Effect.gen(function* () {
    const unusable = (error: unknown): InstallError =>
      error instanceof InstallError
        ? error
        : failure(
            `${policy.command} cannot be run (${(error as NodeJS.ErrnoException).code})`,
            "Check its path and mode.",
          );
    const command = yield* Effect.try({ try: () => trustedCommand(policy, workshop), catch: unusable });
    const { args = [], passEnv = [], env, noOutputTimeoutMs } = policy;
    const { timeoutMs = DEFAULT_TIMEOUT_MS, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = policy;
    const run = yield* Effect.mapError(
      workshop.processes.run([command, ...args], {
        cwd: dirname(command),
        input: JSON.stringify(request),
        baseEnv: Object.fromEntries(passEnv.map((name) => [name, workshop.environment.variables[name]])),
        env,
        timeoutMs,
        noOutputTimeoutMs,
        maxOutputBytes,
      }),
      unusable,
    );
    const dropped = (run.stdoutTruncatedBytes ?? 0) + (run.stderrTruncatedBytes ?? 0);
    const fault =
      (run.termination === "timeout" && `took over ${timeoutMs} ms`) ||
      (run.termination === "no-output-timeout" && `was silent for ${noOutputTimeoutMs} ms`) ||
      (run.termination === "signal" && "was ended by a signal") ||
      (Buffer.byteLength(run.stdout + run.stderr) + dropped > maxOutputBytes &&
        `printed over ${maxOutputBytes} bytes`) ||
      (run.code !== 0 && `exited with status ${run.code}`);
    return fault ? yield* failure(`${command} ${fault}`, RUN_BY_HAND) : run.stdout;
  });
