import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Variables } from "../../domain/config/env-references.js";
import { Environment } from "../../services/ports/environment.js";
import { LogSink } from "../../services/ports/log-sink.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { matcher } from "../cron/timekeeper.js";
import type { LogOptions } from "../log/layer.js";
import { isAdvice, prettyLines } from "../log/pretty.js";
import { lacking } from "./lacking.js";

/** Its folders are only names. */
export const memoryEnvironmentLayer = (variables: Variables): Layer.Layer<Environment> =>
  Layer.succeed(Environment, {
    variables,
    stateDir: "/state",
    stateDirForPlugins: () => "/state",
    machineName: "memory",
    configDir: "/",
    resolvePath: (base, path) => (path.startsWith("/") ? path : `${base.replace(/\/$/, "")}/${path}`),
    makeFolder: async () => {},
    copyBytes: (bytes) => globalThis.Buffer?.from(bytes) ?? bytes.slice(),
  });

export const consoleLogLayer = ({ log, logLevel }: LogOptions): Layer.Layer<LogSink> =>
  Layer.succeed(LogSink, {
    write: (record) => {
      if (log) log(record);
      // biome-ignore lint/suspicious/noConsole: it is the one way to standard error that every platform has.
      else if (!record.diagnostic || !isAdvice(record.diagnostic)) console.error("%s", prettyLines(record));
    },
    append: () => {
      throw new Error(lacking("write a log file").message);
    },
    level: logLevel,
  });

/** No other process can change a store in memory, so there is nothing to look for. */
export const soleTimekeeperLayer: Layer.Layer<Timekeeper> = Layer.succeed(Timekeeper, {
  matcher,
  lull: Effect.async(() => {}),
  idle: Effect.sleep,
  breath: Effect.async((resume) => void setTimeout(() => resume(Effect.void), 0)),
});
