import * as Effect from "effect/Effect";
import type * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { writeToStderr } from "../log/stderr.js";
import type { HostOptions } from "../presets/node.js";
import { settle } from "../presets/settle.js";
import type { StrayFaults } from "./stray-faults.js";
import type { Terminal } from "./terminal.js";

/** What every command is given. */
export interface Invocation {
  readonly terminal: Terminal;
  readonly strays: StrayFaults;
  readonly options: HostOptions;
}

/** Builds a host, does the work, and closes the host. Aborting `signal` cuts the work short. */
export const runOn = <Services, A, E1, E2>(
  host: Layer.Layer<Services, E1>,
  work: Effect.Effect<A, E2, NoInfer<Services> | Scope.Scope>,
  signal?: AbortSignal,
): Promise<A> => settle(Effect.provide(Effect.scoped(work), host), signal);

export const blameLivePlugins = ({ strays }: Invocation): Effect.Effect<void, never, Plugins | Reporter> =>
  Effect.zipWith(Plugins, Reporter, (plugins, reporter) => strays.blameOn(plugins.current, reporter));

/** For commands whose answer is the diagnostics, which would otherwise be told twice. */
export const logWithoutDiagnostics = (record: LogRecord): void => {
  if (!record.diagnostic || record.diagnostic.code === "plugin_crashed") writeToStderr(record);
};
