import type { Diagnostic, Problem } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import type { Owner } from "../plugins/owner.js";
import { emptyRegistry, type Registry } from "./registry.js";

/** What came of loading one plugin. */
export type LoadOutcome =
  | {
      readonly status: "loaded";
      readonly owner: Owner;
      /** The plugin's files that were evaluated. */
      readonly files: ReadonlyArray<string>;
      /** It loaded, but a gate that it was meant to keep is not kept. */
      readonly unguarded?: Problem;
    }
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
