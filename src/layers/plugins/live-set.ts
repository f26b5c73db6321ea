import type * as Effect from "effect/Effect";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import { RequiredPluginError } from "../../domain/errors.js";
import { commit } from "../../domain/registrations/commit.js";
import type { Pass } from "../../domain/registrations/modes.js";
import { type LoadOutcome, type Report, reasonToStop, type Snapshot } from "../../domain/registrations/snapshot.js";
import type { Basis } from "../../domain/reload/plan.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Life } from "../../services/host/runner.js";

/** One try at loading a plugin. */
export interface Member extends Basis {
  readonly pass: Pass;
  readonly outcome: LoadOutcome;
  readonly life: Life;
  /** Gives the diagnostics that were held back while its predecessor was in force. Later ones are reported as they come. */
  readonly takeDiagnostics: () => ReadonlyArray<Diagnostic>;
  readonly close: Effect.Effect<void>;
}

/** What would come of putting a member in. It holds for as long as `from` is the snapshot in force. */
interface Plan {
  readonly from: Snapshot;
  readonly snapshot: Snapshot;
  readonly found: ReadonlyArray<Diagnostic>;
}

/**
 * The generations in force, and the registry that they make. Each change is one synchronous step. When a member is
 * replaced or goes, the registry is made again from the drafts, so a name that is given up passes to the next in line.
 */
export class LiveSet {
  readonly members = new Map<string, Member>();
  snapshot: Snapshot;
  /** Set while a required plugin cannot serve. */
  stopped: RequiredPluginError | undefined;
  /** A member is judged, started and put in, and one registry serves for all three. */
  private readonly plans = new WeakMap<Member, Plan>();

  constructor(
    private readonly base: Snapshot,
    private readonly reporter: Reporter["Type"],
  ) {
    this.snapshot = base;
  }

  /** The snapshot that `put` would make. */
  with(member: Member): Snapshot {
    return this.planFor(member).snapshot;
  }

  put(member: Member): void {
    const { id } = member.plugin;
    const heldBack = member.takeDiagnostics();
    const { snapshot, found } = this.planFor(member);
    const replaces = this.members.has(id);
    // A plan would keep the generations of its `from` alive.
    this.plans.delete(member);
    this.snapshot = snapshot;
    this.members.set(id, member);
    this.settle([...heldBack, ...found], replaces ? id : undefined);
  }

  remove(id: string): void {
    this.members.delete(id);
    const { snapshot, found } = this.assemble(this.base, this.members.values());
    this.snapshot = snapshot;
    this.settle(found, id);
  }

  private planFor(member: Member): Plan {
    const known = this.plans.get(member);
    if (known?.from === this.snapshot) return known;
    const { id } = member.plugin;
    const plan = this.members.has(id)
      ? this.assemble(this.base, new Map(this.members).set(id, member).values())
      : this.assemble(this.snapshot, [member]);
    this.plans.set(member, plan);
    return plan;
  }

  private assemble(start: Snapshot, members: Iterable<Member>): Plan {
    const found: Diagnostic[] = [];
    const report: Report = (diagnostic) => found.push(diagnostic);
    const snapshot = [...members].reduce(
      (soFar, { plugin, outcome }) => commit(soFar, plugin, outcome, report, this.reporter.redact),
      start,
    );
    return { from: this.snapshot, snapshot, found };
  }

  private settle(found: ReadonlyArray<Diagnostic>, gone: string | undefined): void {
    if (gone === undefined) found.forEach(this.reporter.report);
    else this.reporter.revise(({ pluginId, code }) => pluginId === gone || code === "registration_duplicate", found);
    this.stopped = undefined;
    for (const [id, { plugin }] of this.members) {
      const reason = reasonToStop(plugin, this.snapshot.outcomes.get(id));
      if (reason) this.stopped ??= RequiredPluginError.because(id, reason);
    }
  }
}
