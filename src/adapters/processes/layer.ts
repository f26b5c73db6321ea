import type { ChildProcessWithoutNullStreams } from "node:child_process";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import type { CommandOptions, CommandResult } from "../../domain/contract/runtime.js";
import { formatIssues } from "../../domain/data.js";
import { HostUnavailable } from "../../domain/errors.js";
import { args, filledListOf, number, object, optional, string } from "../../domain/shape.js";
import { Environment } from "../../services/ports/environment.js";
import { Processes } from "../../services/ports/processes.js";

const DEFAULT_MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/** How long a program has between SIGTERM and SIGKILL. */
const GRACE_MS = 1_000;

/** The exit code that `timeout(1)` gives. */
const TIMED_OUT = 124;

/** The last `limit` bytes of a stream. */
class Tail {
  private chunks: Buffer[] = [];
  private kept = 0;
  private seen = 0;

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.kept += chunk.length;
    this.seen += chunk.length;
    while (this.chunks[0] && this.kept - this.chunks[0].length >= this.limit)
      this.kept -= this.chunks.shift()?.length ?? 0;
  }

  get text(): string {
    return Buffer.concat(this.chunks)
      .subarray(Math.max(0, this.kept - this.limit))
      .toString();
  }

  get dropped(): number | undefined {
    return this.seen > this.limit ? this.seen - this.limit : undefined;
  }
}

const event = (emitter: NodeJS.EventEmitter, name: string): Effect.Effect<void> => {
  // Listens at once, so that the event cannot slip by before the Effect runs.
  const happened = new Promise<void>((resolve) => emitter.once(name, () => resolve()));
  return Effect.promise(() => happened);
};

const aborted = (signal: AbortSignal | undefined): Effect.Effect<void> =>
  Effect.async((resume, cancelled) => {
    if (signal?.aborted) resume(Effect.void);
    signal?.addEventListener("abort", () => resume(Effect.void), { signal: cancelled });
  });

const supervise = (
  child: ChildProcessWithoutNullStreams,
  options: CommandOptions,
  closing: Effect.Effect<void>,
): Effect.Effect<CommandResult> =>
  Effect.clockWith((clock) => {
    const { timeoutMs, noOutputTimeoutMs, maxOutputBytes } = options;
    const [exited, closed] = [event(child, "exit"), event(child, "close")];
    let heardAt = clock.unsafeCurrentTimeMillis();
    const [stdout, stderr] = (["stdout", "stderr"] as const).map((name) => {
      const tail = new Tail(
        (typeof maxOutputBytes === "object" ? maxOutputBytes[name] : maxOutputBytes) ?? DEFAULT_MAX_OUTPUT_BYTES,
      );
      child[name].on("data", (chunk: Buffer) => {
        heardAt = clock.unsafeCurrentTimeMillis();
        tail.add(chunk);
      });
      return tail;
    }) as [Tail, Tail];
    // A program need not read its input.
    child.stdin.on("error", () => {}).end(options.input);

    const silence = (limit: number): Effect.Effect<void> =>
      Effect.suspend(() => {
        const left = heardAt + limit - clock.unsafeCurrentTimeMillis();
        return left > 0 ? Effect.zipRight(Effect.sleep(left), silence(limit)) : Effect.void;
      });
    const stop = Effect.gen(function* () {
      child.kill("SIGTERM");
      yield* Effect.timeoutOption(exited, GRACE_MS);
      child.kill("SIGKILL");
      yield* exited;
      // Its own children may still hold the pipes.
      child.stdout.destroy();
      child.stderr.destroy();
    });

    return Effect.gen(function* () {
      const cause = yield* Effect.raceAll([
        Effect.as(closed, "exit" as const),
        Effect.as(Effect.race(aborted(options.signal), closing), "signal" as const),
        Effect.as(timeoutMs ? Effect.sleep(timeoutMs) : Effect.never, "timeout" as const),
        Effect.as(noOutputTimeoutMs ? silence(noOutputTimeoutMs) : Effect.never, "no-output-timeout" as const),
      ]);
      if (cause !== "exit") yield* stop;
      return {
        pid: child.pid,
        stdout: stdout.text,
        stderr: stderr.text,
        stdoutTruncatedBytes: stdout.dropped,
        stderrTruncatedBytes: stderr.dropped,
        code: cause === "exit" || cause === "signal" ? child.exitCode : child.exitCode || TIMED_OUT,
        signal: child.signalCode,
        killed: cause !== "exit",
        termination: cause === "exit" && child.signalCode ? "signal" : cause,
        noOutputTimedOut: cause === "no-output-timeout",
      };
    });
  });

const programs = Effect.promise(() => import("./programs.js"));

const limit = optional(number);
const callShape = args({ argv: filledListOf(string), options: object({ timeoutMs: limit, noOutputTimeoutMs: limit }) });

export const processesLayer: Layer.Layer<Processes, never, Environment> = Layer.scoped(
  Processes,
  Effect.gen(function* () {
    const { variables } = yield* Environment;
    const closing = yield* Deferred.make<void>();
    const running = new Set<Fiber.Fiber<unknown, unknown>>();
    yield* Effect.addFinalizer(() =>
      Effect.suspend(() => Effect.zipRight(Deferred.succeed(closing, undefined), Fiber.awaitAll([...running]))),
    );

    const start = (
      [program = "", ...rest]: ReadonlyArray<string>,
      options: CommandOptions,
    ): Effect.Effect<CommandResult, Error> =>
      Effect.flatMap(
        Effect.promise(() => import("node:child_process")),
        ({ spawn }) =>
          Effect.async<CommandResult, Error>((resume) => {
            try {
              const env = { ...(options.baseEnv ?? variables), ...options.env };
              const child = spawn(program, rest, { cwd: options.cwd, env, windowsHide: true });
              child.on("error", (error) => resume(Effect.fail(error)));
              if (child.pid !== undefined) resume(supervise(child, options, closing));
            } catch (error) {
              resume(Effect.fail(error as Error));
            }
          }),
      );

    return {
      stream: (program) => Effect.flatMap(programs, ({ stream }) => stream(program)),
      stage: (...file) => Effect.flatMap(programs, ({ stage }) => stage(...file)),
      run: (argv, options) =>
        Effect.gen(function* () {
          const issue = callShape([argv, options]);
          if (issue) return yield* Effect.fail(new TypeError(`${formatIssues([issue])}.`));
          if (yield* Deferred.isDone(closing)) return yield* new HostUnavailable("host_closed");
          // The child is the host's to stop, whatever becomes of the caller.
          const fiber = yield* Effect.forkDaemon(Effect.interruptible(start(argv, options)));
          running.add(fiber);
          fiber.addObserver(() => running.delete(fiber));
          return yield* Fiber.join(fiber);
        }),
    };
  }),
);
