// biome-ignore-all lint/suspicious/noConsole: the console is this file's subject
import { format } from "node:util";
import * as Effect from "effect/Effect";
import type { LogSink } from "../../services/ports/log-sink.js";

const LEVELS = { debug: "debug", log: "info", info: "info", warn: "warn", error: "error" } as const;

/** For a process that is Chela's own. An application's console is left alone. */
export const overhearConsole: LogSink["Type"]["overhear"] = (hear) =>
  Effect.forEach(
    Object.keys(LEVELS) as (keyof typeof LEVELS)[],
    (method) => {
      const original = console[method];
      console[method] = (...parts: unknown[]) => {
        const text = hear(LEVELS[method], format(...parts));
        if (text !== undefined) original("%s", text);
      };
      return Effect.addFinalizer(() =>
        Effect.sync(() => {
          console[method] = original;
        }),
      );
    },
    { discard: true },
  );
