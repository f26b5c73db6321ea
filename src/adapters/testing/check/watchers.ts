/** What the checking process keeps an eye on, whichever step it is in. */
import { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Location, Problem } from "../../../domain/diagnostics/diagnostic.js";
import { messageOf } from "../../../domain/text.js";
import { MAX_MEMORY_MIB } from "../../check/job.js";
import { MARK, type Stray, straysOf } from "../../check/strays.js";
import type { Journal } from "./journal.js";

const BEAT_MS = 250;
/** How long a process may outlast its host. */
const GRACE_MS = 2_000;
const POLL_MS = 50;

/** It is a thread, since the plugin may never let the main one go. It counts buffers, which V8's own limit does not. */
const MEMORY_WATCH = `
const { workerData: { file, limit } } = require("node:worker_threads");
setInterval(() => {
  if (process.memoryUsage.rss() < limit) return;
  require("node:fs").writeSync(file, '{"outOfMemory":true}\\n');
  process.kill(process.pid, "SIGKILL");
}, ${POLL_MS});`;

/** A child carries the check's mark even if the plugin gives it variables of its own choosing. */
const markChildren = (scratch: string): void => {
  const prototype = ChildProcess.prototype as unknown as { spawn(options: { envPairs?: string[] }): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    options.envPairs?.push(`${MARK}=${scratch}`);
    return spawn.call(this, options);
  };
};

export const watchProcess = (
  journal: Journal,
  scratch: string,
  locate: (thrown: unknown) => Location | undefined,
): void => {
  markChildren(scratch);
  // Else what a loop prints would pile up in here, unseen and uncounted.
  for (const stream of [process.stdout, process.stderr]) Reflect.get(stream, "_handle")?.setBlocking?.(true);
  const workerData = { file: journal.file, limit: MAX_MEMORY_MIB * 2 ** 20 };
  new Worker(MEMORY_WATCH, { eval: true, workerData }).unref();
  // It also keeps the process alive, as a gateway's would be.
  setInterval(() => journal.write({ alive: true }), BEAT_MS);
  process.on("exit", () => journal.write({ exitAt: locate(new Error()) ?? null }));
  for (const [event, what] of [
    ["uncaughtException", "It threw outside any call from the host"],
    ["unhandledRejection", "It left a promise's rejection unhandled"],
  ] as const) {
    process.on(event, (thrown: unknown) =>
      journal.report({
        level: "error",
        code: "plugin_crashed",
        message: `${what}: ${messageOf(thrown)}`,
        fix: "Catch errors in timers, listeners and promises that nothing awaits. They can end the host's process.",
        location: locate(thrown),
      }),
    );
  }
};

/** Gives a function to call when no host is open, which tells of the processes that are running all the same. */
export const watchChildren = (scratch: string): (() => Promise<ReadonlyArray<Problem>>) => {
  const told = new Set<string>();
  // The loader's transformer is the check's own.
  const isNews = ({ command }: Stray): boolean =>
    command !== "" && !told.has(command) && !/\/bin\/esbuild(?: --service=|$)/.test(command);
  return async () => {
    let left = straysOf(scratch).filter(isNews);
    for (const start = performance.now(); left.length > 0 && performance.now() - start < GRACE_MS; ) {
      await sleep(POLL_MS);
      left = straysOf(scratch).filter(isNews);
    }
    return left.map(({ command }) => {
      told.add(command);
      return {
        code: "check_process_left",
        message: `It left a process running after its host had closed: ${command}`,
        fix: "Start it in a service's start, and end it in that service's stop.",
      };
    });
  };
};
