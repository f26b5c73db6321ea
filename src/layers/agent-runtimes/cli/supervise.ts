import type { Clock } from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { type OutputListener, OutputReader } from "../../../domain/agent-runtimes/cli-output.js";
import type { CliBackendConfig } from "../../../domain/contract/agent-runtimes.js";
import { isText } from "../../../domain/data.js";
import type { ModelError } from "../../../domain/models/model.js";
import { messageOf } from "../../../domain/text.js";
import type { Program } from "../../../services/ports/processes.js";
import type { Parts } from "../parts.js";
import { type Backend, failure } from "./plugin.js";

const MAX_STDERR_CHARS = 64 * 1024;

/** Notices that a program has been silent for too long. */
export class Watchdog {
  private heardAt = 0;
  private excuses = 0;

  constructor(
    private readonly clock: Clock,
    readonly limitMs: number,
  ) {}

  hear(): void {
    this.heardAt = this.clock.unsafeCurrentTimeMillis();
  }

  /** A program that waits for the host, and so perhaps for an approval, is not stalled. */
  excusing<Args extends unknown[], A>(work: (...args: Args) => Promise<A>): (...args: Args) => Promise<A> {
    return (...args) => {
      this.excuses += 1;
      return work(...args).finally(() => {
        this.excuses -= 1;
        this.hear();
      });
    };
  }

  /** Ends when the limit has passed. */
  silence(): Effect.Effect<void> {
    return Effect.suspend(() => {
      if (this.excuses > 0) this.hear();
      const left = this.heardAt + this.limitMs - this.clock.unsafeCurrentTimeMillis();
      return left > 0 ? Effect.zipRight(Effect.sleep(left), this.silence()) : Effect.void;
    });
  }
}

/** Node's own message may quote an argument or a variable, so the error's code is told in its place. */
export const orNotStarted = <A, R>(
  backend: Backend,
  work: Effect.Effect<A, unknown, R>,
): Effect.Effect<A, ModelError, R> =>
  Effect.mapError(work, (error) => {
    const why = (error as { code?: string } | undefined)?.code ?? messageOf(error);
    return failure(backend, "cli_backend_not_started", `could not start "${backend.config.command}" (${why})`);
  });

const parserOf = ({ id: backendId, config, owner, plugin }: Backend): OutputListener["parse"] => {
  const context = { backendId, backend: config as CliBackendConfig };
  return (line) =>
    owner?.enter(() => plugin.parseJsonlLifecycleEvent?.(line, context) ?? plugin.parseJsonlEvent?.(line, context));
};

interface Oversight {
  readonly useResume: boolean;
  readonly listener: OutputListener;
  readonly watchdog: Watchdog;
}

/** Runs the program to its end, or until it is silent for too long or writes too much, and reads what it wrote. */
export const supervise = Effect.fnUntraced(function* (
  { processes }: Parts,
  backend: Backend,
  program: Omit<Program, "onOutput">,
  { useResume, listener, watchdog }: Oversight,
) {
  const reader = new OutputReader(backend.config, useResume, { ...listener, parse: parserOf(backend) });
  const cut = yield* Deferred.make<never, ModelError>();
  const unreadable = (thrown: unknown): ModelError =>
    failure(backend, "cli_backend_failed", `could not read a line: ${messageOf(thrown)}`);
  let stderr = "";
  let fault = undefined as ModelError | undefined;

  const onOutput: Program["onOutput"] = (stream, text) => {
    watchdog.hear();
    if (fault) return;
    if (stream === "stderr") stderr = (stderr + text).slice(-MAX_STDERR_CHARS);
    try {
      const limit = stream === "stdout" && reader.push(text);
      if (limit) fault = failure(backend, "cli_backend_output_limit", `wrote more than ${limit}`);
    } catch (thrown) {
      fault = unreadable(thrown);
    }
    if (fault) Deferred.unsafeDone(cut, Exit.fail(fault));
  };

  watchdog.hear();
  const stalled = Effect.flatMap(watchdog.silence(), () =>
    failure(backend, "cli_backend_stalled", `wrote nothing for ${watchdog.limitMs / 1000} s, and was stopped`),
  );
  const running = orNotStarted(backend, processes.stream({ ...program, onOutput }));
  const { code, signal } = yield* Effect.raceFirst(running, Effect.raceFirst(cut, stalled));
  if (fault) return yield* fault;

  const output = yield* Effect.try({ try: () => reader.end(), catch: unreadable });
  if (code === 0 && output.errorText === undefined) return { ...output, raw: reader.raw };
  const how = code === 0 ? "" : code === null ? ` (ended by ${signal})` : ` (exit code ${code})`;
  const why = [output.errorText, stderr, output.text].find(isText);
  return yield* failure(backend, "cli_backend_failed", `failed${how}${why ? `: ${why}` : ""}`);
});
