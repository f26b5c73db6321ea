import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import { secretsIn } from "../../../domain/config/redaction.js";
import type { WorkerLease, WorkerProvider } from "../../../domain/contract/providers.js";
import { copyData, formatIssues, type Issue, sameData } from "../../../domain/data.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { registered } from "../../../domain/registrations/registry.js";
import type { Registration } from "../../../domain/registrations/row.js";
import {
  isAlive,
  type LeaseStatus,
  leaseIdIn,
  readIdentity,
  readLease,
  readStatus,
} from "../../../domain/workers/lease.js";
import { CALL_TIMEOUT_MS } from "../../../domain/workers/machine.js";
import { Reporter } from "../../../services/host/reporter.js";
import { attempt, readThrown, tooLate } from "./calls.js";
import { forAll } from "./property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "./trial.js";

/** Machines cost money. */
const MAX_RUNS = 2;
const SHRINKS = 6;
/** A host tries again after any failure but a refused profile. */
const TRIES = 3;

/** Ends a history at its first error. */
class Broken {
  constructor(readonly breach: Breach) {}
}

const law = (rule: string, but: string, fix: string): Breach => ({
  code: "contract_worker_law",
  message: `${rule}, but ${but}.`,
  fix,
});

const demand = (holds: boolean, ...words: Parameters<typeof law>): void => {
  if (!holds) throw new Broken(law(...words));
};

const wellFormed = <A>(read: Either.Either<A, Issue>, method: string, name: string): A =>
  Either.getOrThrowWith(
    read,
    (issue) =>
      new Broken(law(`${method} must give a valid ${name}`, formatIssues([issue], [name]), "Correct the answer.")),
  );

type Provided = Registration<"registerWorkerProvider">;

const providersOf = (subject: Subject): ReadonlyArray<Provided> =>
  registered(subject.registry(), "registerWorkerProvider");

/** One history's calls of a provider. It notes all that they may have made, for the teardown. */
class Tenant {
  readonly notes: Breach[] = [];
  private provided: Provided;
  private readonly made = new Map<string, Provided>();
  private readonly unanswered = new Set<string>();
  private readonly limitMs: number;
  private isOver = false;

  constructor(
    private readonly trial: Trial,
    private readonly subject: Subject,
    private readonly index: number,
  ) {
    this.provided = this.find();
    this.limitMs = trial.options.timeoutMs ?? CALL_TIMEOUT_MS;
    for (const secret of secretsIn(this.profile)) subject.service(Reporter).conceal(secret);
  }

  get provider(): WorkerProvider {
    return this.provided.args[0];
  }

  get profile(): Record<string, unknown> {
    return copyData({ ...this.trial.options.workerProfile });
  }

  async restart(): Promise<void> {
    await this.subject.restart();
    this.provided = this.find();
  }

  async call(method: string, body: (signal: AbortSignal) => unknown, tries = TRIES): Promise<unknown> {
    const { owner } = this.provided;
    const ending = await attempt(this.trial, this.limitMs, (signal) => owner.enter(() => body(signal)));
    if (ending.is === "returned") return ending.value;
    if (ending.is === "late") throw new Broken(tooLate(method, this.limitMs));
    const { message, location, isCrash } = readThrown(this.trial, owner, ending.thrown);
    if (Object(ending.thrown).code === "invalid_profile")
      throw new Broken({
        // One profile cannot suit several providers.
        level: providersOf(this.subject).length > 1 ? "warn" : "error",
        code: "worker_profile_invalid",
        message: `It refused the profile, so no law was tried: ${message}`,
        fix: "Correct the worker profile.",
      });
    if (tries > 1 && !isCrash) return this.call(method, body, tries - 1);
    throw new Broken({ ...law(`${method} must succeed`, `it threw: ${message}`, "Mend the provider."), location });
  }

  async provision(operationId: string): Promise<WorkerLease> {
    const { provided, provider } = this;
    const note = (given: unknown): void => {
      const leaseId = leaseIdIn(given);
      if (leaseId) this.made.set(leaseId, provided);
      if (leaseId && this.isOver) void this.tearDown();
    };
    this.unanswered.add(operationId);
    const given = await this.call("provision", async (signal) => {
      const options = { profileId: "contracts", signal, assertCurrent: () => signal.throwIfAborted() };
      const making = (async () => provider.provision(this.profile, operationId, options))();
      making.then(note, note);
      return making;
    });
    if (leaseIdIn(given)) this.unanswered.delete(operationId);
    return wellFormed(readLease(given), "provision", "lease");
  }

  async allocationOf(operationId: string): Promise<string | undefined> {
    if (!this.provider.resolveAllocation) return undefined;
    return leaseIdIn(
      await this.call("resolveAllocation", () => this.provider.resolveAllocation?.(this.profile, operationId)),
    );
  }

  async inspect(leaseId: string): Promise<LeaseStatus> {
    const answer = await this.call("inspect", () => this.provider.inspect({ leaseId, profile: this.profile }));
    return wellFormed(readStatus(answer), "inspect", "answer");
  }

  async destroy(leaseId: string, as = "destroy", tries = TRIES, provider = this.provider): Promise<void> {
    await this.call(as, () => provider.destroy({ leaseId, profile: this.profile }), tries);
  }

  forget(leaseId: string): void {
    this.made.delete(leaseId);
  }

  /** What cannot be destroyed is reported at once, whatever comes of shrinking. */
  async tearDown(): Promise<void> {
    this.isOver = true;
    for (const operationId of this.unanswered) {
      this.unanswered.delete(operationId);
      const leaseId = await this.allocationOf(operationId).catch(() => undefined);
      if (leaseId && !this.made.has(leaseId)) this.made.set(leaseId, this.provided);
    }
    for (const [leaseId, maker] of this.made) {
      this.made.delete(leaseId);
      // A provider that forgets its leases in a restart can still release them through its earlier self.
      const providers = [...new Set([this.provider, maker.args[0]])];
      let isGone = false;
      for (const provider of providers)
        isGone = await this.destroy(leaseId, "destroy", TRIES, provider).then(
          () => true,
          () => isGone,
        );
      if (isGone) continue;
      const fix = "Look for the machine at the provider, and remove it.";
      this.trial.report({
        ...notChecked(`The lease ${leaseId} could not be destroyed.`, fix),
        code: "worker_orphaned",
      });
    }
  }

  private find(): Provided {
    const provided = providersOf(this.subject)[this.index];
    demand(
      provided !== undefined,
      "A provider must be there after a restart",
      "it is not",
      "Register it on every load.",
    );
    return provided as Provided;
  }
}

const ADOPT = "Derive the lease from the operation id, and look for it before making one.";

const mustBeActive = async (tenant: Tenant, { leaseId }: WorkerLease, when: string): Promise<void> => {
  const status = await tenant.inspect(leaseId);
  demand(isAlive(status), `A lease must be active ${when}`, `inspect says "${status}"`, "Mend the provider.");
};

const mustAdopt = (tenant: Tenant, first: WorkerLease, again: WorkerLease, when: string): void => {
  const rule = `A repeat of the operation id must adopt the same lease${when}`;
  demand(again.leaseId === first.leaseId, rule, "it gave another", ADOPT);
  if (!sameData(first, again)) tenant.notes.push({ ...law(rule, "its endpoint differs", ADOPT), level: "warn" });
};

const mustRelease = async (tenant: Tenant, { leaseId }: WorkerLease): Promise<void> => {
  await tenant.destroy(leaseId);
  const status = await tenant.inspect(leaseId);
  const fix = "Let destroy return only once the machine is gone.";
  demand(!isAlive(status), "A lease must not be active after destroy", `inspect says "${status}"`, fix);
  tenant.forget(leaseId);
  await tenant.destroy(leaseId, "destroy must be idempotent: a second one", 1);
};

/** Operation ids are never drawn from the seed: a real provider remembers those of earlier runs. */
const newOperation = (): string => crypto.randomUUID();

const mustBeAnother = async (tenant: Tenant, first: WorkerLease, other: WorkerLease): Promise<void> => {
  const rule = "Different operation ids must give different leases";
  demand(other.leaseId !== first.leaseId, rule, "two gave the same", "Derive the lease from the whole operation id.");
  await mustRelease(tenant, other);
  await mustBeActive(tenant, first, "after another one is destroyed");
};

/** Each finds one lease active, and leaves it so. */
const STEPS = {
  repeat: async (tenant, lease, operationId) => mustAdopt(tenant, lease, await tenant.provision(operationId), ""),
  "provision another": async (tenant, lease) => mustBeAnother(tenant, lease, await tenant.provision(newOperation())),
  "provision another twice at once": async (tenant, lease) => {
    const operationId = newOperation();
    const pair = [tenant.provision(operationId), tenant.provision(operationId)] as const;
    await Promise.allSettled(pair);
    const [one, two] = await Promise.all(pair);
    mustAdopt(tenant, one, two, ", also while the first call is under way");
    await mustBeAnother(tenant, lease, one);
  },
  renew: async (tenant, lease) => {
    await tenant.call("renew", () => tenant.provider.renew?.(lease.leaseId));
    await mustBeActive(tenant, lease, "after renew");
  },
  "inspect a stranger": async (tenant) => {
    const leaseId = (await tenant.allocationOf(newOperation())) ?? `chela-${newOperation()}`;
    // It may throw, since it cannot tell.
    const status = await tenant.inspect(leaseId).catch(() => "unknown" as const);
    const rule = "A lease that was never made must not be active";
    demand(!isAlive(status), rule, `inspect says "${status}"`, 'Answer "unknown".');
  },
  "restart and repeat": async (tenant, lease, operationId) => {
    await tenant.restart();
    const status = await tenant.inspect(lease.leaseId);
    mustAdopt(tenant, lease, await tenant.provision(operationId), ", also after a restart");
    const rule = "A lease must still be active after a restart";
    demand(
      isAlive(status),
      rule,
      `inspect says "${status}"`,
      "Ask the machine's service, and not the plugin's memory.",
    );
  },
} satisfies Record<string, (tenant: Tenant, lease: WorkerLease, operationId: string) => Promise<void>>;

type Step = keyof typeof STEPS;

const EVERY_STEP = Object.keys(STEPS) as Step[];

const live = async (tenant: Tenant, history: ReadonlyArray<Step>): Promise<void> => {
  const operationId = newOperation();
  const lease = await tenant.provision(operationId);
  const { leaseId, ssh } = lease;
  await mustBeActive(tenant, lease, "after provision");
  if (tenant.provider.resolveAllocation) {
    const isNamed = (await tenant.allocationOf(operationId)) === leaseId;
    demand(isNamed, "resolveAllocation must name the operation's lease", "it names another", "Derive both ids alike.");
  }
  if (ssh && tenant.provider.resolveSshIdentity) {
    const request = { leaseId, profile: tenant.profile, keyRef: ssh.keyRef };
    const identity = await tenant.call("resolveSshIdentity", () => tenant.provider.resolveSshIdentity?.(request));
    wellFormed(readIdentity(identity), "resolveSshIdentity", "identity");
  }
  for (const step of history) await STEPS[step](tenant, lease, operationId);
  await mustRelease(tenant, lease);
};

export const workerLaws: Laws = async (trial) => {
  const providers = await trial.withHost(async (subject) => providersOf(subject));
  if (providers.length === 0)
    trial.report(notChecked("There is a worker profile, but no worker provider.", "Leave the profile out."));
  for (const [index, { method, names }] of providers.entries())
    await forAll<ReadonlyArray<Step>>(trial, {
      about: labelOf(method, names),
      inputs: fc.array(fc.constantFrom(...EVERY_STEP), { maxLength: EVERY_STEP.length }),
      examples: [EVERY_STEP],
      runs: Math.min(trial.runs, MAX_RUNS),
      shrinks: SHRINKS,
      show: (history) => ["provision", ...history, "destroy twice"].join(", "),
      test: (history) =>
        trial.withHost(async (subject) => {
          const tenant = new Tenant(trial, subject, index);
          try {
            await live(tenant, history);
            return tenant.notes;
          } catch (thrown) {
            if (thrown instanceof Broken) return thrown.breach;
            throw thrown;
          } finally {
            await tenant.tearDown();
          }
        }),
    });
};
