import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as FiberSet from "effect/FiberSet";
import type * as Scope from "effect/Scope";
import { secretsIn } from "../../domain/config/redaction.js";
import type { WorkerSshIdentity } from "../../domain/contract/providers.js";
import { formatIssues, isText } from "../../domain/data.js";
import type { StorageError } from "../../domain/storage/records.js";
import { holdsPrivateKey, readIdentity } from "../../domain/workers/lease.js";
import { RECONCILE_MS, requested } from "../../domain/workers/machine.js";
import {
  type SshEndpoint,
  WorkerError,
  type WorkerRecord,
  workerError,
  workerOf,
} from "../../domain/workers/worker.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import { Secrets } from "../../services/ports/secrets.js";
import { Storage } from "../../services/ports/storage.js";
import type { Workers } from "../../services/workers/workers.js";
import { makeWithProvider } from "./providers.js";
import { type Reconciler, Rounds } from "./rounds.js";
import { PENDING } from "./spaces.js";
import { leaseArgument } from "./steps.js";
import { WorkerStore } from "./worker-store.js";

const MAX_KEY_LENGTH = 256;
const MAX_PROFILE_LENGTH = 65_536;

export type LeaseNeeds = Activity | HostConfig | Plugins | Reporter | Secrets | Storage | Scope.Scope;

interface Leases extends Omit<Workers["Type"], "start"> {
  /** Starts a round for each worker that is due or, at start-up, for every live one. It gives the time to the next look. */
  readonly look: (isFirst: boolean) => Effect.Effect<number, StorageError | WorkerError>;
}

/** An attempt that has left an error is the caller's failure, with the id to follow it up by. */
const outcomeOf = (record: WorkerRecord, isFailure: boolean) =>
  isFailure && record.error
    ? Effect.fail(
        new WorkerError({ ...record.error, message: `${record.id}: ${record.error.message}`, workerId: record.id }),
      )
    : Effect.succeed(workerOf(record));

export const makeLeases = (reconciler: Reconciler): Effect.Effect<Leases, never, LeaseNeeds> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const secrets = yield* Secrets;
    const storage = yield* Storage;
    const withProvider = yield* makeWithProvider;
    const run = yield* FiberSet.makeRuntime();
    const store = new WorkerStore(storage);
    const fork = <A, E>(work: Effect.Effect<A, E>) => run(Effect.interruptible(work));
    const rounds = new Rounds({ activity, reporter, storage, store, withProvider, fork, ...reconciler });

    const snapshotOf = Effect.fnUntraced(function* (profileId: string) {
      const profiles = config.settings.cloudWorkers?.profiles ?? {};
      const named = Object.hasOwn(profiles, profileId) ? profiles[profileId] : undefined;
      if (!named) {
        const known = Object.keys(profiles).join(", ") || "none";
        return yield* workerError(
          "worker_profile_not_found",
          `Unknown worker profile: ${profileId}. The config has: ${known}.`,
        );
      }
      const profile = named.settings ?? {};
      const json = JSON.stringify(profile);
      const refuse = (why: string) => workerError("worker_profile_invalid", `The settings of ${profileId} ${why}.`);
      if (json.length > MAX_PROFILE_LENGTH) return yield* refuse(`are over ${MAX_PROFILE_LENGTH} characters as JSON`);
      if (holdsPrivateKey(json)) return yield* refuse("hold a private key, which would be stored: give a SecretRef");
      return { profileId, providerId: named.provider.trim(), profile };
    });

    /** The worker of this key, which is stored now if there is none. */
    const intend = Effect.fnUntraced(function* (profileId: string, idempotencyKey: string) {
      if (!isText(idempotencyKey) || idempotencyKey.length > MAX_KEY_LENGTH || !idempotencyKey.isWellFormed()) {
        const message = `The idempotency key must be text of 1 to ${MAX_KEY_LENGTH} characters.`;
        return yield* new WorkerError({ code: "request_invalid", message, fix: "Correct the key." });
      }
      for (;;) {
        const known = yield* store.idFor(idempotencyKey);
        if (known) return yield* store.get(known);
        const snapshot = yield* snapshotOf(profileId);
        // A request that no provider could serve is not stored.
        yield* withProvider(snapshot.providerId, () => Effect.void);
        const operationId = crypto.randomUUID();
        const id = `worker:${operationId.replaceAll("-", "")}`;
        const record = requested({ id, idempotencyKey, operationId, ...snapshot }, yield* Clock.currentTimeMillis);
        if (yield* store.insert(record)) return record;
      }
    });

    /** The provider's resolver, if it has one, is the only source. */
    const identityOf = (record: WorkerRecord, { keyRef }: SshEndpoint) =>
      withProvider(record.providerId, ({ provider, call }) =>
        Effect.gen(function* () {
          if (!provider.resolveSshIdentity) {
            const contents = yield* secrets.resolve(keyRef, config.settings.secrets);
            return { kind: "material", contents } satisfies WorkerSshIdentity;
          }
          secretsIn(record.profile).forEach(reporter.conceal);
          const resolved = yield* call("resolveSshIdentity", async () =>
            Either.getOrThrowWith(
              readIdentity(await provider.resolveSshIdentity?.({ ...leaseArgument(record), keyRef })),
              (issue) => new Error(`${formatIssues([issue], ["answer"])}.`),
            ),
          );
          return yield* Either.mapLeft(resolved, ({ problem }) =>
            workerError("worker_identity_failed", problem.message, record.id),
          );
        }),
      );

    return {
      create: (profileId, idempotencyKey) =>
        Effect.gen(function* () {
          const { id, state, doom, profileId: first } = yield* intend(profileId, idempotencyKey);
          if (first !== profileId) {
            return yield* workerError("worker_key_reused", `The key was used for ${id}, of the profile ${first}.`, id);
          }
          // The teardown of a lease that was refused is part of the request, so a repeat takes that up too.
          const isOpen = state === "requested" || state === "provisioning" || (state === "destroying" && doom);
          if (isOpen && state !== "requested") yield* store.apply(id, { type: "hurried" });
          const record = yield* isOpen ? rounds.finish(id) : store.get(id);
          return yield* outcomeOf(record, record.state === "provisioning" || record.doom !== undefined);
        }).pipe(activity.admit),
      destroy: (id) =>
        Effect.gen(function* () {
          yield* store.apply(id, { type: "destroy-requested" });
          const record = yield* rounds.finish(id);
          return yield* outcomeOf(record, !record.released);
        }).pipe(activity.admit),
      get: (id) => Effect.map(store.get(id), workerOf),
      list: Effect.map(store.list(), (all) => all.map(workerOf).sort((a, b) => a.createdAtMs - b.createdAtMs)),
      access: (id) =>
        Effect.gen(function* () {
          const record = yield* store.get(id);
          if (record.state !== "ready") return yield* workerError("worker_not_ready", `${id} is ${record.state}.`, id);
          if (!record.ssh) return yield* workerError("worker_not_ready", `${id} is a node, with no SSH endpoint.`, id);
          const identity: WorkerSshIdentity = yield* identityOf(record, record.ssh);
          if (identity.kind === "material") reporter.conceal(identity.contents);
          const { host, port, user, hostKey } = record.ssh;
          return { host, port, user, hostKey, identity };
        }).pipe(activity.admit),
      look: (isFirst) =>
        Effect.gen(function* () {
          for (const { id } of isFirst ? yield* store.list(PENDING) : []) {
            yield* store.apply(id, { type: "hurried" });
          }
          const now = yield* Clock.currentTimeMillis;
          for (const { id } of yield* store.list({ maxRank: now })) rounds.begin(id);
          const [next] = yield* store.list({ minRank: now + 1, limit: 1 });
          return Math.min(RECONCILE_MS, (next?.dueAtMs ?? Infinity) - now);
        }),
    } satisfies Leases;
  });
