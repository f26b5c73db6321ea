import * as Effect from "effect/Effect";
import type { ConfigError } from "../../domain/errors.js";
import { Environment } from "../../services/ports/environment.js";
import { Processes } from "../../services/ports/processes.js";
import { type WorkerFailure, Workers } from "../../services/workers/workers.js";

export interface ExecOptions {
  /** The command's standard input. */
  readonly input?: string | Uint8Array;
}

/** Of each stream, the last 16 MiB are kept. */
export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program and its arguments on a ready worker. Any exit code is a result. Interruption closes the connection. */
export const execOnWorker = (
  id: string,
  command: ReadonlyArray<string>,
  { input }: ExecOptions = {},
): Effect.Effect<ExecResult, WorkerFailure | ConfigError, Environment | Processes | Workers> =>
  Effect.gen(function* () {
    const access = yield* (yield* Workers).access(id);
    const { PATH } = (yield* Environment).variables;
    const { run } = yield* Processes;
    const { overSsh } = yield* Effect.promise(() => import("./client.js"));
    const { code, stdout, stderr } = yield* overSsh(id, access, command, (argv, cwd) => {
      const stop = new AbortController();
      return Effect.onInterrupt(run(argv, { cwd, input, baseEnv: { PATH }, signal: stop.signal }), () =>
        Effect.sync(() => stop.abort()),
      ).pipe(Effect.map((result) => (result.killed ? { ...result, code: null } : result)));
    });
    return { exitCode: code, stdout, stderr };
  });
