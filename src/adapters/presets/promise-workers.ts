import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { Worker } from "../../domain/workers/worker.js";
import type { HostServices, Ports } from "../../services/all.js";
import { Workers } from "../../services/workers/workers.js";
import { type ExecOptions, type ExecResult, execOnWorker } from "../ssh/exec.js";
import { check } from "./argument-checks.js";
import type { Settle } from "./settle.js";

export interface HostWorkers {
  /** Leases a machine by a profile of `cloudWorkers.profiles`. A repeat of the key means the same worker. */
  create(profileId: string, idempotencyKey: string): Promise<Worker>;
  list(): Promise<ReadonlyArray<Worker>>;
  /** Runs a program and its arguments over SSH. Any exit code is a result. Aborting rejects with the signal's reason. */
  exec(
    id: string,
    command: ReadonlyArray<string>,
    options?: ExecOptions & { readonly signal?: AbortSignal },
  ): Promise<ExecResult>;
  /** If it rejects with the provider's failure, the request stands, and the host goes on trying. */
  destroy(id: string): Promise<Worker>;
}

export const promiseWorkers = (services: Context.Context<HostServices | Ports>, settle: Settle): HostWorkers => {
  const workers = Context.get(services, Workers);
  return {
    create: async (profileId, idempotencyKey) => {
      check.createWorker(profileId, idempotencyKey);
      return settle(workers.create(profileId, idempotencyKey));
    },
    list: () => settle(workers.list),
    exec: async (id, command, options = {}) => {
      check.execOnWorker(id, command, options);
      return settle(Effect.provide(execOnWorker(id, command, options), services), options.signal);
    },
    destroy: async (id) => {
      check.destroyWorker(id);
      return settle(workers.destroy(id));
    },
  };
};
