import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { ArgsOf, Method } from "../../domain/registrations/row.js";
import type { HostReport } from "../../domain/reports/host-report.js";
import type { PluginRecord, PluginReport } from "../../domain/reports/plugin-report.js";

export interface PluginStatusService {
  /** All of the below, worked out once. @internal */
  readonly report: Effect.Effect<HostReport>;
  readonly list: Effect.Effect<ReadonlyArray<PluginRecord>>;
  readonly inspect: (id: string) => Effect.Effect<PluginReport | undefined>;
  /** All that was refused, is inactive or is amiss, each with its fix. */
  readonly diagnostics: Effect.Effect<ReadonlyArray<Diagnostic>>;
  /** What the loaded plugins passed to one `api` method, inactive registrations included. */
  readonly registrations: <M extends Method>(
    method: M,
  ) => ReadonlyArray<{ readonly pluginId: string; readonly args: ArgsOf<M> }>;
}

/** What a running host's plugins are and do. Asking loads no waiting plugin. */
export class PluginStatus extends Context.Tag("chela/PluginStatus")<PluginStatus, PluginStatusService>() {}
