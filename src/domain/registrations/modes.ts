import type { RegistrationMode } from "../contract/api.js";
import type { EntryFiles } from "../plugins/candidate.js";
import type { Manifest } from "../plugins/manifest.js";

/** A mode, or the pass over a plugin's setup module, which its code sees as `setup-only` too. */
export type Pass = RegistrationMode | "setup-module";

interface PassRow {
  readonly mode: RegistrationMode;
  readonly entries: (files: EntryFiles, manifest: Manifest) => ReadonlyArray<string>;
  /** The export may be a setup entry, whose channel the host registers. */
  readonly setup?: true;
  /** `api.runtime` is empty. */
  readonly bare?: true;
  /** The plugin gets no config and a mute logger. Its config need not be valid, since it may be there to mend it. */
  readonly unconfigured?: true;
}

const main = (files: EntryFiles): ReadonlyArray<string> => files.main;
const setupEntry = (files: EntryFiles): ReadonlyArray<string> => (files.setup ? [files.setup] : files.main);

export const passes: Readonly<Record<Pass, PassRow>> = {
  full: { mode: "full", entries: main },
  discovery: { mode: "discovery", entries: main },
  "tool-discovery": { mode: "tool-discovery", entries: main },
  "setup-runtime": { mode: "setup-runtime", entries: setupEntry, setup: true },
  "setup-only": { mode: "setup-only", entries: setupEntry, setup: true },
  "setup-module": {
    mode: "setup-only",
    entries: (files, manifest) =>
      manifest.setup?.requiresRuntime === false ? [] : [files.setup ?? files.setupModule ?? []].flat(),
    unconfigured: true,
    bare: true,
  },
  "cli-metadata": {
    mode: "cli-metadata",
    entries: (files) => (files.cliMetadata ? [files.cliMetadata] : files.main),
    bare: true,
  },
};

export const MODES: ReadonlyArray<RegistrationMode> = [...new Set(Object.values(passes).map(({ mode }) => mode))];

/** The passes in which most methods are live. */
export const RUNTIME_PASSES: ReadonlyArray<Pass> = ["full", "discovery", "tool-discovery"];

/** The passes in which a channel's entry registers its channel. */
export const CHANNEL_PASSES: ReadonlyArray<Pass> = ["full", "discovery", "setup-runtime", "setup-only"];

/** Routes and methods are served before a channel's full entry loads, too. */
export const SERVING_PASSES: ReadonlyArray<Pass> = [...RUNTIME_PASSES, "setup-runtime"];
