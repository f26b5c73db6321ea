import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { labelOf } from "../registrations/judge.js";
import type { HostReport } from "./host-report.js";
import type { PluginReport } from "./plugin-report.js";

export interface Inactive {
  readonly pluginId: string;
  /** Such as `registerService(sync)`. */
  readonly registration: string;
  readonly reason: string;
}

export const inactiveIn = ({ plugin, registrations }: PluginReport): ReadonlyArray<Inactive> =>
  registrations.flatMap(({ method, names, reason }) =>
    reason ? { pluginId: plugin.id, registration: labelOf(method, names), reason } : [],
  );

/** What `plugins doctor` finds, under OpenClaw's keys, with `inactive`, `disabled` and `ignoredKeys` added. */
export interface Diagnosis {
  /** No diagnostic is an error. */
  readonly ok: boolean;
  readonly pluginErrors: ReadonlyArray<{
    readonly id: string;
    readonly error: string | undefined;
    readonly source: string;
  }>;
  readonly diagnostics: ReadonlyArray<Diagnostic>;
  readonly sourceShadowing: ReadonlyArray<Diagnostic>;
  readonly compatibility: ReadonlyArray<Diagnostic>;
  readonly configurationWarnings: ReadonlyArray<string>;
  /** Registrations that are accepted, and that nothing uses. Each is among the diagnostics too. */
  readonly inactive: ReadonlyArray<Inactive>;
  readonly disabled: ReadonlyArray<{ readonly id: string; readonly reason: string; readonly fix: string | undefined }>;
  /** Config keys that Chela does not act on. Plugins still see them. */
  readonly ignoredKeys: ReadonlyArray<string>;
}

export const diagnose = ({ plugins, diagnostics }: HostReport, ignoredKeys: ReadonlyArray<string>): Diagnosis => {
  const records = plugins.map(({ plugin }) => plugin);
  return {
    ok: diagnostics.every(({ level }) => level !== "error"),
    pluginErrors: records
      .filter(({ status }) => status === "error")
      .map(({ id, error, source }) => ({ id, error, source })),
    diagnostics,
    sourceShadowing: diagnostics.filter(({ code }) => code === "plugin_shadowed"),
    compatibility: plugins.flatMap(({ compatibility }) => compatibility),
    configurationWarnings: [
      ...diagnostics.filter(({ pluginId, level }) => !pluginId && level === "warn").map(({ message }) => message),
      ...ignoredKeys.map((key) => `Chela does not act on ${key}. Plugins still see it.`),
    ],
    inactive: plugins.flatMap(inactiveIn),
    disabled: records
      .filter(({ status }) => status === "disabled")
      .map(({ id, activationReason, activationFix }) => ({ id, reason: activationReason, fix: activationFix })),
    ignoredKeys,
  };
};
