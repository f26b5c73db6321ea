/** For the part of a channel that listens to its service. */
import type { RuntimeEnv } from "../../../../domain/contract/channels.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { runPassiveAccountLifecycle } from "../lifecycle/account.js";

export const runStoppablePassiveMonitor = <Monitor extends { stop(): Awaitable<unknown> }>(params: {
  abortSignal: AbortSignal;
  start: () => Promise<Monitor>;
}): Promise<void> => runPassiveAccountLifecycle({ ...params, stop: async (monitor) => void (await monitor.stop()) });

interface Logger {
  info(message: string): void;
  error(message: string): void;
}

/** As `console.log` joins its arguments. Node is asked late, so that a bundle without it still loads. */
const format = (args: unknown[]): string =>
  globalThis.process?.getBuiltinModule?.("util").format(...args) ?? args.join(" ");

const exitRefused = (code: number): Error =>
  Object.assign(new Error(`A channel cannot end the host's process (exit code ${code}). Throw an error instead.`), {
    code: "exit_refused",
  });

/** A runtime that writes to the logger, and cannot end the process. */
export const createLoggerBackedRuntime = ({
  logger,
  exitError = exitRefused,
}: {
  logger: Logger;
  exitError?: (code: number) => Error;
}) => ({
  log: (...args: unknown[]) => logger.info(format(args)),
  error: (...args: unknown[]) => logger.error(format(args)),
  writeStdout: (text: string) => logger.info(text),
  writeJson: (value: unknown, space = 2) => logger.info(JSON.stringify(value, null, space)),
  exit: (code: number): never => {
    throw exitError(code);
  },
});

export const resolveLoggerBackedRuntime = <Runtime = RuntimeEnv>(
  runtime: Runtime | undefined,
  logger: Logger,
): Runtime => runtime ?? (createLoggerBackedRuntime({ logger }) as Runtime);
