import type { OpenClawConfig } from "../contract/values.js";
import type { Diagnostic, Location, Problem } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import type { Owner } from "../plugins/owner.js";
import { emptyRegistry, type Registry } from "./registry.js";
import type { Group, Method, Registration } from "./row.js";

/** What a plugin registers is collected here, and takes effect only if `register` ends well. */
export interface Draft {
  readonly registrations: Registration[];
  /** Warnings that hold if the plugin does load. */
  readonly caveats: Diagnostic[];
  /** The methods by which it tried to guard tool calls, whatever came of that. */
  readonly guards: Set<Method>;
  /** The grouped methods that it called by their flat, deprecated aliases, with the first place of each. */
  readonly flatCalls: Map<string, { readonly group: Group; readonly location: Location | undefined }>;
  /** Its entry has the deprecated `kind`. */
  hasEntryKind?: boolean;
  /** A guard that was refused. */
  refusedGuard?: Problem;
  open: boolean;
}

export const emptyDraft = (): Draft => ({
  registrations: [],
  caveats: [],
  guards: new Set(),
  flatCalls: new Map(),
  open: true,
});

/** What a generation has asked to have done at its end, through `api.lifecycle`. */
export interface Disposers {
  readonly isEmpty: () => boolean;
  /** For what the host has had the plugin make. */
  readonly add: (dispose: () => unknown) => void;
  /** Aborts its signal, and gives the callbacks in the order in which to run them. Each is given once. */
  readonly take: () => ReadonlyArray<() => unknown>;
  /** For a generation that has to serve again: its signal is a new one from now on. */
  readonly renew: () => void;
}

/** What it takes to load a generation again as it was, whatever has been edited since. */
export interface Original {
  readonly config: OpenClawConfig;
  /** The `code` of its module space. */
  readonly code: object | undefined;
}

export interface Loaded {
  readonly status: "loaded";
  readonly owner: Owner;
  readonly draft: Draft;
  readonly pluginConfig: Record<string, unknown>;
  readonly disposers: Disposers;
  readonly original: Original;
  /** The plugin's files that were evaluated. */
  readonly files: ReadonlyArray<string>;
  /** Set by the commit: a gate that it was meant to keep is not kept. */
  readonly unguarded?: Problem;
}

/** What came of loading one plugin. */
export type LoadOutcome =
  | Loaded
  | { readonly status: "error"; readonly problem: Problem }
  /** Its entry showed it to be a memory plugin, and the slot is another's. */
  | { readonly status: "disabled"; readonly reason: string; readonly fix: string };

/** Some plugins, loaded. A plugin that has not been tried has no outcome. */
export interface Snapshot {
  readonly registry: Registry;
  readonly outcomes: ReadonlyMap<string, LoadOutcome>;
}

export const emptySnapshot: Snapshot = { registry: emptyRegistry, outcomes: new Map() };

export type Report = (diagnostic: Diagnostic) => void;

export const withOutcome = (snapshot: Snapshot, pluginId: string, outcome: LoadOutcome): Snapshot => ({
  registry: snapshot.registry,
  outcomes: new Map(snapshot.outcomes).set(pluginId, outcome),
});

/**
 * Why a host must not serve after this outcome: a policy never fails open. A malformed guard stops the host of any
 * required plugin. One that is refused or absent for another reason does so only where the config itself says required.
 */
export const reasonToStop = (
  { required, entry }: Pick<CatalogEntry, "required" | "entry">,
  outcome: LoadOutcome | undefined,
): Problem | undefined => {
  if (outcome?.status === "loaded") {
    const code = outcome.unguarded?.code;
    const stops = code === "registration_inactive" || (code === "registration_invalid" ? required : entry.required);
    return stops ? outcome.unguarded : undefined;
  }
  if (!required || !outcome) return undefined;
  return outcome.status === "error"
    ? outcome.problem
    : { code: "plugin_required", message: `It is disabled: ${outcome.reason}.`, fix: outcome.fix };
};

/** Why a reload refuses this outcome: a failure to load counts here even where the plugin is not required. */
export const reasonToRefuse = (plugin: CatalogEntry, outcome: LoadOutcome | undefined): Problem | undefined =>
  outcome?.status === "error" ? outcome.problem : reasonToStop(plugin, outcome);
