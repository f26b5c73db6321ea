import { about, type Problem } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { absentPolicy, unannouncedGuard } from "../plugins/guards.js";
import { inactiveProblem, labelOf, whyInactive } from "./judge.js";
import { admit } from "./registry.js";
import { type Loaded, type LoadOutcome, type Report, type Snapshot, withOutcome } from "./snapshot.js";
import { rowFor } from "./table.js";

const commitDraft = (before: Snapshot, plugin: CatalogEntry, loaded: Loaded, report: Report): Snapshot => {
  const { owner, draft } = loaded;
  const { registry, refused } = admit(before.registry, draft.registrations);
  let unguarded = draft.refusedGuard ?? absentPolicy(plugin, draft.registrations);
  const unannounced = unannouncedGuard(plugin, draft.guards);
  if (unannounced) report(about(owner, "warn", unannounced));
  draft.caveats.forEach(report);
  for (const registration of draft.registrations) {
    const { guards, restricts } = rowFor(registration.method);
    const label = labelOf(registration.calledAs, registration.names);
    const refusal = refused.find((entry) => entry.registration === registration)?.problem;
    const inactive = whyInactive(registration);
    if (refusal) {
      report(about(owner, "error", refusal, label));
      if (guards?.(registration.args[0])) unguarded ??= refusal;
    } else if (inactive && restricts) {
      const message = `${label} restricts access, and cannot be enforced: ${inactive}.`;
      unguarded = { ...inactiveProblem(inactive), message, fix: "Disable the plugin." };
      report(about(owner, "error", unguarded));
    } else if (inactive) report(about(owner, "warn", inactiveProblem(inactive), label));
  }
  return withOutcome({ ...before, registry }, owner.id, { ...loaded, unguarded });
};

/**
 * `before`, with one more plugin: all that it registered, or nothing. This reads the plugin's own objects again, and the
 * plugin may have spoilt them since they were checked.
 */
export const commit = (
  before: Snapshot,
  plugin: CatalogEntry,
  outcome: LoadOutcome,
  report: Report,
  redact: (text: string) => string,
): Snapshot => {
  if (outcome.status === "error") report(about(plugin, "error", outcome.problem));
  if (outcome.status !== "loaded") return withOutcome(before, plugin.id, outcome);
  try {
    return commitDraft(before, plugin, outcome, report);
  } catch (thrown) {
    const problem: Problem = {
      code: "plugin_register_failed",
      message: redact(`Reading what it registered failed: ${outcome.owner.explain(thrown).message}`),
      fix: "Do not change an object after registering it.",
      location: { file: outcome.owner.source },
    };
    return commit(before, plugin, { status: "error", problem }, report, redact);
  }
};
