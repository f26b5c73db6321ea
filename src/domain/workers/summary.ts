import type { Worker, WorkerState } from "./worker.js";

/** A row of OpenClaw's `environments.list`. */
export interface EnvironmentSummary {
  readonly id: string;
  readonly type: "local" | "worker";
  readonly status: "available" | "unavailable" | "starting" | "stopping" | "error";
  readonly label?: string;
  readonly platform?: string;
  readonly sessionHost?: boolean;
  readonly trust?: "persistent" | "disposable";
  readonly capabilities?: ReadonlyArray<string>;
  readonly worker?: Pick<Worker, "profileId" | "providerId" | "leaseId" | "state"> & {
    readonly ageMs: number;
    readonly attachedSessionIds: ReadonlyArray<string>;
    readonly tunnelStatus: "stopped";
    readonly error?: string;
  };
}

const STATUS: Record<WorkerState, EnvironmentSummary["status"]> = {
  requested: "starting",
  provisioning: "starting",
  ready: "available",
  destroying: "stopping",
  destroyed: "unavailable",
  failed: "error",
  orphaned: "error",
};

export const summaryOf = ({ id, createdAtMs, error, ...worker }: Worker, now: number): EnvironmentSummary => ({
  id,
  type: "worker",
  status: STATUS[worker.state],
  worker: {
    ...worker,
    ageMs: Math.max(0, now - createdAtMs),
    attachedSessionIds: [],
    tunnelStatus: "stopped",
    ...(error && { error: error.message }),
  },
});
