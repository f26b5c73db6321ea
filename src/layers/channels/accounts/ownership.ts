import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import type { ChannelAccountSnapshot } from "../../../domain/contract/channels.js";
import { about, type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import type { Report } from "../../../domain/registrations/snapshot.js";
import type { Write } from "../../../domain/storage/records.js";
import type { Standing } from "../../../services/channels/channels.js";
import type { Activity } from "../../../services/host/activity.js";
import type { Replicas } from "../../../services/host/replicas.js";
import type { Storage } from "../../../services/ports/storage.js";
import type { Timekeeper } from "../../../services/ports/timekeeper.js";
import type { Channel } from "../parts.js";
import { AccountRun, type RunParts } from "./account-run.js";

/** The accounts that an operator has stopped. Such an account keeps an owner, and whoever takes it over leaves it stopped. */
const STOPPED = "channels/stopped";

/** The net under the news of other hosts, and all that two hosts on one file have. */
const POLL_MS = 5_000;

/** An account that has run for this long has added the routes that it is going to. */
const SETTLE_MS = 10_000;

interface OwnershipParts extends RunParts {
  readonly activity: Activity["Type"];
  readonly replicas: Replicas["Type"];
  readonly storage: Storage["Type"];
}

const keyOf = (channel: Channel, accountId: string): string => JSON.stringify([channel.id, accountId]);

export const stopMark = (channel: Channel, accountId: string, isStopped: boolean): Write => {
  const address = { space: STOPPED, key: keyOf(channel, accountId) };
  return isStopped ? { op: "put", ...address, value: true } : { op: "delete", ...address };
};

/**
 * One generation's bid for a channel's accounts. An account runs only under its claim, which is held through restarts and
 * given up after its stop. The claims are taken all or none, in one order, since accounts may share a route or a port.
 */
export class Ownership {
  readonly runs: ReadonlyMap<string, AccountRun>;
  /** For each account that is this host's, the scope of its claim. */
  private readonly held = new Map<string, Scope.CloseableScope>();
  private readonly started = new Set<string>();
  /** Ready to run, and not this host's. */
  private awaited: ReadonlyArray<string>;
  private isStandingBy = false;
  private trouble: Problem | undefined;
  private isLost = false;
  private isClosed = false;
  private readonly turns = Effect.unsafeMakeSemaphore(1);

  constructor(
    private readonly given: OwnershipParts,
    readonly channel: Channel,
    accountIds: ReadonlyArray<string>,
    report: Report,
  ) {
    this.runs = new Map(accountIds.toSorted().map((id) => [id, new AccountRun(given, channel, id, report)]));
    this.awaited = channel.plugin.gateway?.startAccount ? accountIds : [];
  }

  /** The same object for as long as the account stays this host's, and nothing while it is not. */
  tenureOf(accountId: string): object | undefined {
    return this.isLost || this.isClosed ? undefined : this.held.get(accountId);
  }

  awaits(accountId: string): boolean {
    return this.awaited.includes(accountId);
  }

  statusOf(accountId: string): ChannelAccountSnapshot | undefined {
    const status = this.runs.get(accountId)?.status;
    const isIdle = this.awaits(accountId) || (this.held.has(accountId) && !this.started.has(accountId));
    if (!status || !isIdle) return status;
    if (this.trouble) return { ...status, restartPending: true, lastError: this.trouble.message };
    return this.isStandingBy && this.awaits(accountId) ? { ...status, standby: true, lastError: null } : status;
  }

  /** Nothing if no account is to run, or the channel has no connections. */
  standing(): Standing | undefined {
    if (this.isLost || this.trouble || this.awaited.length > 0) return "waiting";
    if (this.held.size === 0) return undefined;
    const isStarting = [...this.runs.values()].some(
      ({ status: { running, restartPending, lastStartAt } }) =>
        restartPending || (running && this.given.now() - (lastStartAt ?? 0) < SETTLE_MS),
    );
    return isStarting ? "starting" : "settled";
  }

  /** Takes what is free, and starts or stops what it holds. `restart` begins afresh even if it has been given up. */
  review(restart?: string): Effect.Effect<void, Problem> {
    return this.step(Effect.zipRight(this.compete(), this.obey(restart)));
  }

  /** An operator's stop ends with a reload, or when a host starts and finds that the account has no owner. */
  open(isReload: boolean): Effect.Effect<void, Problem> {
    const begin = Effect.gen(this, function* () {
      yield* this.compete();
      const ended = isReload || this.held.size > 0 ? yield* this.stopped() : [];
      if (ended.length > 0) yield* this.given.storage.commit(ended.map((id) => stopMark(this.channel, id, false)));
      yield* this.obey();
    });
    return this.step(begin);
  }

  /** A host that is alone with all its accounts has nothing to look for. */
  poll(idle: Timekeeper["Type"]["idle"]): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      while (this.given.replicas.isShared || this.standing() === "waiting") {
        // To stand by for an account is work, which keeps the process alive.
        yield* this.standing() === "waiting" ? Effect.sleep(POLL_MS) : idle(POLL_MS);
        // Not even a defect may end the poll.
        yield* Effect.exit(this.review());
      }
    });
  }

  /** The claims are gone. The stop does not wait its turn, since a step may be hanging on the store. */
  lose(): Effect.Effect<void> {
    this.isLost = true;
    return Effect.zipRight(this.stopAll(), Effect.ignore(this.review()));
  }

  close(): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.isClosed = true;
      return Effect.zipRight(this.stopAll(), this.turns.withPermits(1)(this.resign()));
    });
  }

  private step(work: Effect.Effect<unknown, Problem>): Effect.Effect<void, Problem> {
    const noted = Effect.tapBoth(work, {
      onSuccess: () => Effect.sync(() => this.noteTrouble(undefined)),
      onFailure: (problem) => Effect.sync(() => this.noteTrouble(problemOf(problem))),
    });
    return this.turns.withPermits(1)(Effect.asVoid(Effect.unless(Effect.uninterruptible(noted), () => this.isClosed)));
  }

  private noteTrouble(problem: Problem | undefined): void {
    if (problem && !this.trouble) this.given.reporter.incident(about(this.channel.owner, "warn", problem));
    this.trouble = problem;
  }

  private compete(): Effect.Effect<void, Problem> {
    const { activity, storage } = this.given;
    return Effect.gen(this, function* () {
      if (this.isLost) yield* this.resign();
      const wanted = yield* Effect.filter(this.runs.keys(), (id) => this.wants(id));
      this.awaited = wanted;
      if (wanted.length === 0 || activity.isClosing()) return;
      const scope = yield* Scope.make();
      const release = Scope.close(scope, Exit.void);
      const take = (id: string) => Effect.map(storage.claim(`channel ${keyOf(this.channel, id)}`), Boolean);
      if (!(yield* Effect.onError(Scope.extend(Effect.every(wanted, take), scope), () => release))) {
        if (!this.isStandingBy) this.say("Another host on this store runs its accounts, so this one stands by.");
        this.isStandingBy = true;
        return yield* release;
      }
      for (const id of wanted) this.held.set(id, scope);
      this.awaited = [];
      const { isShared, id } = this.given.replicas;
      if (isShared || this.isStandingBy)
        this.say(`This host runs its accounts${isShared ? `, as the replica ${id()}` : ""}.`);
      this.isStandingBy = false;
    });
  }

  /** One that cannot be read is wanted, since its run says so and tries again. */
  private wants(accountId: string): Effect.Effect<boolean> {
    if (this.held.has(accountId) || !this.channel.plugin.gateway?.startAccount) return Effect.succeed(false);
    const account = this.given.parts.account(this.channel, accountId);
    return Effect.match(account, { onSuccess: ({ unready }) => !unready, onFailure: () => true });
  }

  private stopped(): Effect.Effect<ReadonlyArray<string>, Problem> {
    const keyPrefix = `[${JSON.stringify(this.channel.id)},`;
    return Effect.map(this.given.storage.list(STOPPED, { keyPrefix }), (all) =>
      all.map(({ key }): string => JSON.parse(key)[1]),
    );
  }

  private obey(restart?: string): Effect.Effect<void, Problem> {
    return Effect.gen(this, function* () {
      const stopped = this.held.size > 0 ? yield* this.stopped() : [];
      yield* this.each((run, id) => {
        if (!this.tenureOf(id)) return Effect.void;
        if (stopped.includes(id)) return this.started.delete(id) ? run.stop() : Effect.void;
        if (this.started.has(id) && id !== restart) return Effect.void;
        return Effect.andThen(run.start(), () => void this.started.add(id));
      });
    });
  }

  private resign(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const scopes = [...new Set(this.held.values())];
      this.awaited = [...this.awaited, ...this.held.keys()];
      this.held.clear();
      this.started.clear();
      this.isLost = false;
      yield* this.stopAll();
      for (const scope of scopes.reverse()) yield* Scope.close(scope, Exit.void);
    });
  }

  private stopAll(): Effect.Effect<void> {
    return this.each((run) => run.stop());
  }

  private each(step: (run: AccountRun, accountId: string) => Effect.Effect<void>): Effect.Effect<void> {
    return Effect.forEach(this.runs, ([id, run]) => step(run, id), { concurrency: "unbounded", discard: true });
  }

  private say(message: string): void {
    this.given.reporter.log({ level: "info", source: this.channel.id, message });
  }
}
