import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { RegistrationMode } from "../../domain/contract/api.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { MODES } from "../../domain/registrations/modes.js";
import { registered, registeredBy } from "../../domain/registrations/registry.js";
import type { ArgsOf, Method } from "../../domain/registrations/row.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import type { HostReport } from "../../domain/reports/host-report.js";
import { oneOf } from "../../domain/shape.js";
import type { CatalogServices } from "../../services/all.js";
import { Inspector } from "../../services/plugins/inspector.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { configCheck } from "../presets/argument-checks.js";
import { checkOnlyTestOptions, type TestOptions, type TestPlugins } from "./options.js";
import { Rig } from "./rig.js";

/** What came of one load. */
export interface PluginLoad {
  readonly status: "loaded" | "error" | "disabled";
  /** The names of what was accepted, by `api` method: `{ registerTool: ["search"], on: ["agent_end"] }`. */
  readonly registered: Readonly<Partial<Record<Method, ReadonlyArray<string>>>>;
  /** The arguments of each accepted call of one method. They are the plugin's own objects. */
  registrations<M extends Method>(method: M): ReadonlyArray<ArgsOf<M>>;
  readonly diagnostics: ReadonlyArray<Diagnostic>;
  readonly logs: ReadonlyArray<LogRecord>;
}

const checkMode = configCheck({ mode: oneOf(...MODES) });

/** The rig's plugins, loaded until the scope closes. Nothing is started. */
export const loadOn = (
  mode: RegistrationMode,
): Effect.Effect<
  {
    readonly snapshot: Snapshot & { readonly diagnostics: () => ReadonlyArray<Diagnostic> };
    readonly report: HostReport;
  },
  never,
  CatalogServices | Scope.Scope
> =>
  Effect.gen(function* () {
    const snapshot = yield* (yield* RegistrationModes).snapshot(mode);
    return { snapshot, report: yield* (yield* Inspector).describe(snapshot, snapshot.diagnostics()) };
  });

/** Imports a plugin and has it register in one mode, on a host that starts nothing. A failure is in the answer. */
export const loadPlugin = async (
  plugin: TestPlugins,
  mode: RegistrationMode,
  options: TestOptions = {},
): Promise<PluginLoad> => {
  checkMode(mode);
  checkOnlyTestOptions(options);
  const rig = new Rig(plugin, { log: () => {}, ...options });
  const id = rig.pluginId;
  const { snapshot, report } = await rig.onCatalog(loadOn(mode)).finally(() => rig.clearAway());
  const names: Partial<Record<Method, string[]>> = {};
  for (const { method, names: own } of registeredBy(snapshot.registry, id))
    names[method] = [...(names[method] ?? []), ...own];
  return {
    status: snapshot.outcomes.get(id)?.status ?? "disabled",
    registered: names,
    registrations: (method) =>
      registered(snapshot.registry, method).flatMap(({ owner, args }) => (owner.id === id ? [args] : [])),
    diagnostics: report.diagnostics,
    logs: rig.logs,
  };
};
