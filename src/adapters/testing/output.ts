// biome-ignore-all lint/suspicious/noConsole: the console is this file's subject
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import { format, type InspectOptions, inspect } from "node:util";
import { oneAtATime } from "./one-at-a-time.js";

export interface Output {
  stdout: string;
  stderr: string;
  exitCode: number;
}

const STREAM_OF = { log: "stdout", info: "stdout", debug: "stdout", warn: "stderr", error: "stderr" } as const;

/** What `process.exit` throws in its place. */
const EXITED = new Error("The command has called process.exit().");

const inside = new AsyncLocalStorage<true>();

/** The process has one exit code, so captures take turns. */
const inTurn = oneAtATime();

const capture = async (run: () => Promise<unknown>): Promise<Output> => {
  const output: Output = { stdout: "", stderr: "", exitCode: 0 };
  const undo: Array<() => void> = [];
  /** What other tests do meanwhile goes where it always does. */
  const divert = (holder: object, key: string, instead: (...args: unknown[]) => unknown): void => {
    const original = Reflect.get(holder, key) as (...args: unknown[]) => unknown;
    Reflect.set(holder, key, (...args: unknown[]) => (inside.getStore() ? instead : original).apply(holder, args));
    undo.push(() => Reflect.set(holder, key, original));
  };

  for (const stream of ["stdout", "stderr"] as const) {
    const decoder = new StringDecoder();
    divert(process[stream], "write", (chunk, ...rest) => {
      output[stream] += decoder.write(Buffer.from(chunk as string | Uint8Array));
      rest.find((argument) => typeof argument === "function")?.();
      return true;
    });
  }
  for (const [method, stream] of Object.entries(STREAM_OF)) {
    divert(console, method, (...parts) => {
      output[stream] += `${format(...parts)}\n`;
    });
  }
  divert(console, "dir", (value, options) => {
    output.stdout += `${inspect(value, options as InspectOptions)}\n`;
  });
  let exited: Output | undefined;
  divert(process, "exit", (code = process.exitCode ?? 0) => {
    // The plugin may catch this and go on, which a real exit would not let it do.
    exited ??= { ...output, exitCode: Number(code) };
    throw EXITED;
  });

  const { exitCode } = process;
  process.exitCode = 0;
  try {
    await inside.run(true, run).catch((thrown) => exited ?? Promise.reject(thrown));
    return exited ?? { ...output, exitCode: Number(process.exitCode) };
  } finally {
    process.exitCode = exitCode;
    for (const restore of undo) restore();
  }
};

/**
 * Runs code that takes the process for its own, and gives what it printed and the code that it would have ended with.
 * `signal` gives the process back, so that a command that never ends does not hold up all later ones.
 */
export const outputOf = (run: () => Promise<unknown>, signal: AbortSignal): Promise<Output> =>
  inTurn(() => {
    signal.throwIfAborted();
    return capture(() => Promise.race([run(), once(signal, "abort")]));
  });
