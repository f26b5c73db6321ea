import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { HostReport } from "./host-report.js";

/** What `plugins doctor` finds, under OpenClaw's keys, with `disabled` and `ignoredKeys` added. */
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
    disabled: records
      .filter(({ status }) => status === "disabled")
      .map(({ id, activationReason, activationFix }) => ({ id, reason: activationReason, fix: activationFix })),
    ignoredKeys,
  };
};
