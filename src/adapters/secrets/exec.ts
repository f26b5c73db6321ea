import { dirname, isAbsolute } from "node:path";
import * as Command from "@effect/platform/Command";
import type { CommandExecutor } from "@effect/platform/CommandExecutor";
import { FileSystem } from "@effect/platform/FileSystem";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import { identity } from "effect/Function";
import * as Stream from "effect/Stream";
import { getIn, isRecord } from "../../domain/data.js";
import type { Environment } from "../../services/ports/environment.js";
import { isInside } from "../config/includes.js";
import {
  DEFAULT_MAX_BYTES,
  DEFAULT_TIMEOUT_MS,
  type ExecProvider,
  type Named,
  type Refusal,
  refuse,
} from "./providers.js";
import { trustedPath, unreachable } from "./trust.js";

/** Any other part of an answer may hold a secret, and is never shown. */
const SHOWN_CODES: ReadonlyArray<unknown> = ["NOT_FOUND", "AMBIGUOUS_DUPLICATE_KEY"];

const RUN_BY_HAND = "Run the command by hand to see why. It gets only the variables in the provider's env and passEnv.";

const trustedCommand = (provider: ExecProvider, { configDir, resolvePath }: Environment["Type"]) =>
  Effect.gen(function* () {
    if (!isAbsolute(provider.command) && !/^~[/\\]/.test(provider.command)) {
      return yield* refuse(
        "the provider's command is not an absolute path",
        "Give its full path, with arguments in args.",
      );
    }
    const real = yield* trustedPath(resolvePath(configDir, provider.command), {
      forbidden: [0o022, "go-w"],
      linkSetting: "allowSymlinkCommand",
      settings: provider,
    });
    if (!provider.trustedDirs?.length) return real;
    const fs = yield* FileSystem;
    const folders = yield* Effect.allSuccesses(
      provider.trustedDirs.map((dir) => fs.realPath(resolvePath(configDir, dir))),
    );
    if (folders.some((folder) => isInside(folder, real))) return real;
    return yield* refuse(`${real} is outside the provider's trustedDirs`, "Add its folder to trustedDirs.");
  });

/** The standard output of a run that ends well. Standard error counts towards the limits, and is thrown away. */
const run = (path: string, request: string, provider: ExecProvider, { variables }: Environment["Type"]) => {
  const { args = [], passEnv = [], timeoutMs = DEFAULT_TIMEOUT_MS, maxOutputBytes = DEFAULT_MAX_BYTES } = provider;
  const { noOutputTimeoutMs = timeoutMs } = provider;
  const failure = (what: string, fix = RUN_BY_HAND): Refusal => ({ reason: `${path} ${what}`, fix });
  const env = { ...Object.fromEntries(passEnv.map((name) => [name, variables[name]])), ...provider.env };
  const command = Command.make(path, ...args).pipe(
    Command.env(env, { extendEnv: false }),
    Command.workingDirectory(dirname(path)),
  );

  return Effect.gen(function* () {
    // The executor would send SIGTERM and wait, for ever if the command ignores it.
    const child = yield* Effect.acquireRelease(
      Command.start(command).pipe(
        Effect.mapError(unreachable(path)),
        Effect.catchAllDefect(() => Effect.fail(failure("could not be started"))),
      ),
      (child, exit) => (Exit.isSuccess(exit) ? Effect.void : Effect.ignore(child.kill("SIGKILL"))),
    );
    // A command need not read its request.
    yield* Effect.forkScoped(Effect.ignore(Stream.run(Stream.make(Buffer.from(request)), child.stdin)));

    const output: Uint8Array[] = [];
    let size = 0;
    yield* Stream.merge(
      Stream.tap(child.stdout, (bytes) => Effect.sync(() => output.push(bytes))),
      child.stderr,
    ).pipe(
      Stream.mapError(unreachable(path)),
      noOutputTimeoutMs < timeoutMs
        ? Stream.timeoutFail(
            () => failure(`was silent for ${noOutputTimeoutMs} ms`, "Raise the provider's noOutputTimeoutMs."),
            noOutputTimeoutMs,
          )
        : identity,
      Stream.runForEach((bytes) => {
        size += bytes.length;
        if (size <= maxOutputBytes) return Effect.void;
        return Effect.fail(failure(`printed over ${maxOutputBytes} bytes`, "Raise the provider's maxOutputBytes."));
      }),
    );
    const status = yield* Effect.mapError(child.exitCode, () => failure("was ended by a signal"));
    return status === 0
      ? Buffer.concat(output).toString().trim()
      : yield* Effect.fail(failure(`exited with status ${status}`));
  }).pipe(
    Effect.scoped,
    Effect.timeoutFail({
      duration: timeoutMs,
      onTimeout: () =>
        failure(`took over ${timeoutMs} ms`, "Raise the provider's timeoutMs. The command cannot prompt."),
    }),
  );
};

const readAnswer = (output: string, id: string, { jsonOnly = true }: ExecProvider): Either.Either<unknown, Refusal> => {
  const answer = Either.getOrElse(
    Either.try((): unknown => JSON.parse(output)),
    () => output,
  );
  if (!jsonOnly && typeof answer === "string") return Either.right(answer);
  if (!isRecord(answer) || answer.protocolVersion !== 1) {
    return refuse(
      "the command's answer does not follow protocol version 1",
      `Have it print {"protocolVersion":1,"values":{"${id}":"..."}}. With jsonOnly: false it may print the bare secret, as a JSON string if it would pass for other JSON.`,
    );
  }
  const error = getIn(answer, ["errors", id]);
  if (error !== undefined) {
    const code = getIn(error, ["code"]);
    return refuse(`the command reported ${SHOWN_CODES.includes(code) ? code : "an error"}`, RUN_BY_HAND);
  }
  const value = getIn(answer, ["values", id]);
  return value === undefined ? refuse("the command's answer has no value for it", RUN_BY_HAND) : Either.right(value);
};

/** Runs the command once, with no shell, in its own folder. */
export const execSecret = (
  id: string,
  provider: Named<ExecProvider>,
  environment: Environment["Type"],
): Effect.Effect<unknown, Refusal, FileSystem | CommandExecutor> =>
  Effect.gen(function* () {
    const path = yield* trustedCommand(provider, environment);
    const request = JSON.stringify({ protocolVersion: 1, provider: provider.alias, ids: [id] });
    return yield* readAnswer(yield* run(path, request, provider, environment), id, provider);
  });
