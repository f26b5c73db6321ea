import { spawn } from "node:child_process";
import { constants } from "node:os";
import * as Effect from "effect/Effect";
import { summaryOf } from "../../../../domain/workers/summary.js";
import { type Worker, WorkerError } from "../../../../domain/workers/worker.js";
import type { HostServices, Ports } from "../../../../services/all.js";
import { Workers } from "../../../../services/workers/workers.js";
import { toolHost } from "../../../presets/cli.js";
import { type Launch, overSsh } from "../../../ssh/client.js";
import { execOnWorker } from "../../../ssh/exec.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";

/** A host of its own on the store, so it needs no gateway, and may run beside one. It retries nothing by itself. */
const withWorkers = <A, E>(
  invocation: Invocation,
  use: (workers: Workers["Type"]) => Effect.Effect<A, E, HostServices | Ports>,
  signal?: AbortSignal,
): Promise<A> =>
  runOn(
    toolHost(invocation.options),
    Effect.zipRight(blameLivePlugins(invocation), Effect.flatMap(Workers, use)),
    signal,
  );

const show = ({ terminal }: Invocation, worker: Worker, line: string): void =>
  terminal.wantsJson ? terminal.json(summaryOf(worker, Date.now())) : terminal.print(line);

export const create = async (invocation: Invocation, profile: string, key: string = crypto.randomUUID()) => {
  const worker = await withWorkers(invocation, (workers) =>
    Effect.mapError(workers.create(profile, key), (error) => {
      if (!(error instanceof WorkerError) || error.code !== "worker_provider_failed") return error;
      const { code, message, workerId } = error;
      const fix = `A machine may exist. Repeat the command with --key ${key}, or run "chela workers destroy ${workerId}".`;
      return new WorkerError({ code, message, fix, workerId });
    }),
  );
  if (worker.state !== "ready") process.stderr.write(`The worker of this key is ${worker.state}.\n`);
  show(invocation, worker, worker.id);
};

export const destroy = async (invocation: Invocation, id: string): Promise<void> => {
  const worker = await withWorkers(invocation, (workers) => workers.destroy(id));
  show(invocation, worker, `Destroyed ${worker.id}.`);
};

export const list = async (invocation: Invocation): Promise<void> => {
  const { terminal } = invocation;
  const all = await withWorkers(invocation, (workers) => workers.list);
  if (terminal.wantsJson) return terminal.json({ environments: all.map((one) => summaryOf(one, Date.now())) });
  if (all.length === 0) return terminal.print("No workers.");
  const rows = all.map(({ id, profileId, state, createdAtMs, error }) => [
    id,
    profileId,
    state,
    new Date(createdAtMs).toISOString().replace(/\.\d+/, ""),
    clip(error?.message ?? "", 100),
  ]);
  terminal.print(...table([["ID", "PROFILE", "STATE", "CREATED", "ERROR"], ...rows]));
};

const attached: Launch<{ readonly code: number | null }> = ([program = "", ...rest], cwd) =>
  Effect.async((resume) => {
    const child = spawn(program, rest, { cwd, env: { PATH: process.env.PATH }, stdio: "inherit" });
    child.on("error", (error) => resume(Effect.fail(error))).on("exit", (code) => resume(Effect.succeed({ code })));
    return Effect.sync(() => child.kill());
  });

export const exec = async (invocation: Invocation, id: string, command: ReadonlyArray<string>): Promise<void> => {
  const { terminal } = invocation;
  // A signal must not end the process before the key's file is deleted.
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(name, () => stopping.abort(128 + constants.signals[name]));
  }
  const run = (workers: Workers["Type"]) =>
    Effect.gen(function* () {
      if (!terminal.wantsJson) return (yield* overSsh(id, yield* workers.access(id), command, attached)).code;
      const result = yield* execOnWorker(id, command);
      terminal.json(result);
      return result.exitCode;
    });
  const code = await withWorkers(invocation, run, stopping.signal).catch((thrown: unknown) =>
    stopping.signal.aborted ? (stopping.signal.reason as number) : Promise.reject(thrown),
  );
  process.exitCode = code;
};
