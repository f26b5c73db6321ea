/** Loggers that take their arguments in any order, for libraries that expect pino's. They write to the host's log. */
import { isRecord } from "../coerce/records.js";
import { createSubsystemLogger, type LogLevel } from "./subsystem-logger.js";

type Level = Exclude<LogLevel, "silent">;
type Bindings = Record<string, unknown>;

export interface PinoLikeLogger extends Record<Level, (...args: unknown[]) => void> {
  level: string;
  child(bindings?: Bindings): PinoLikeLogger;
}

const LEVELS: readonly LogLevel[] = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

const isFields = (value: unknown): value is Bindings => isRecord(value) && !(value instanceof Error);

const loggerOver = (
  write: (level: Level, args: unknown[]) => void,
  level: LogLevel,
  bindings: Bindings,
): PinoLikeLogger => {
  const at =
    (own: Level) =>
    (...args: unknown[]): void => {
      if (LEVELS.indexOf(own) >= LEVELS.indexOf(level)) write(own, [bindings, ...args]);
    };
  return {
    level,
    trace: at("trace"),
    debug: at("debug"),
    info: at("info"),
    warn: at("warn"),
    error: at("error"),
    fatal: at("fatal"),
    child: (more) => loggerOver(write, level, { ...bindings, ...more }),
  };
};

export const getChildLogger = (bindings: Bindings = {}, options: { level?: LogLevel } = {}): PinoLikeLogger => {
  const log = createSubsystemLogger(String(bindings.subsystem ?? bindings.module ?? "plugin"));
  const write = (level: Level, args: unknown[]): void =>
    log[level](args.filter((arg) => !isFields(arg)).join(" "), Object.assign({}, ...args.filter(isFields)));
  return loggerOver(write, options.level ?? "trace", bindings);
};

export const toPinoLikeLogger = (logger: Pick<PinoLikeLogger, Level>, level: LogLevel): PinoLikeLogger =>
  loggerOver((own, args) => logger[own](...args), level, {});
