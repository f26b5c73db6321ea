import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { WorkerSshIdentity } from "../../domain/contract/providers.js";
import type { ConfigError, HostUnavailable } from "../../domain/errors.js";
import type { StorageError } from "../../domain/storage/records.js";
import type { SshEndpoint, Worker, WorkerError } from "../../domain/workers/worker.js";

export type WorkerFailure = WorkerError | StorageError | HostUnavailable;

/** Where a worker is, the host key to pin, and the private key to sign in with. */
export interface WorkerAccess extends Omit<SshEndpoint, "keyRef"> {
  readonly identity: WorkerSshIdentity;
}

export interface WorkersService {
  /**
   * Waits for one attempt, and fails if that does. A repeat of the key means the same worker: it tries again at once,
   * or gives the worker as it now is.
   */
  readonly create: (profileId: string, idempotencyKey: string) => Effect.Effect<Worker, WorkerFailure>;
  /** Waits for one attempt too. The request stands even if that fails. */
  readonly destroy: (id: string) => Effect.Effect<Worker, WorkerFailure>;
  readonly get: (id: string) => Effect.Effect<Worker, WorkerFailure>;
  /** The oldest first. */
  readonly list: Effect.Effect<ReadonlyArray<Worker>, StorageError>;
  /** For a ready worker. The identity is resolved anew each time. @internal */
  readonly access: (id: string) => Effect.Effect<WorkerAccess, WorkerFailure | ConfigError>;
  /** For a host that stays up: nothing is retried, inspected or renewed before this. It may be repeated. @internal */
  readonly start: Effect.Effect<void>;
}

/**
 * Machines that plugins' providers lease. A request is stored before its provider hears of it, and goes on whatever
 * becomes of its caller. Of the hosts that share a store, one at a time acts on each worker. It speaks no SSH.
 */
export class Workers extends Context.Tag("chela/Workers")<Workers, WorkersService>() {}
