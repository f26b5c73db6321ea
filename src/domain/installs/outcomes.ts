import type { Problem } from "../diagnostics/diagnostic.js";

/** What the changes to the installed plugins answer. `warnings` tell what else changed, and what is left to do. */

export interface PluginSummary {
  readonly id: string;
  readonly name: string;
  readonly version: string | undefined;
  /** Under the config as it now stands. */
  readonly enabled: boolean;
}

export interface PluginChange {
  readonly plugin: PluginSummary;
  readonly warnings: ReadonlyArray<string>;
}

export interface UpdateOutcome {
  readonly pluginId: string;
  /** `available` is what a dry run says in place of `updated`. */
  readonly status: "updated" | "available" | "unchanged" | "skipped" | "error";
  readonly message: string;
  readonly currentVersion: string | undefined;
  readonly nextVersion?: string;
  /** Whether an updated plugin is enabled. */
  readonly enabled?: boolean;
  readonly warnings?: ReadonlyArray<string>;
  readonly error?: Problem;
}

export interface Removal {
  readonly pluginId: string;
  /** The record, the folder and the config keys, in words. */
  readonly removed: ReadonlyArray<string>;
  readonly warnings: ReadonlyArray<string>;
}

/** A plugin's settings, for an editor. */
export interface EditableConfig {
  /** Where they stand in the config, such as `plugins.entries.notes.config`. */
  readonly path: string;
  readonly schema: unknown;
  readonly uiHints?: unknown;
  /** As they are written, with `__OPENCLAW_REDACTED__` in the place of each secret. */
  readonly config: unknown;
  /** A write must name it, and is refused if `config` has changed since. */
  readonly hash: string;
  /** Why a write would be refused. */
  readonly readOnly?: Problem;
}

export interface ConfigChange {
  readonly plugin: PluginSummary;
  readonly changed: boolean;
  readonly hash: string;
}
