import type { Awaitable, Open, SecretRef } from "./values.js";

export interface WorkerLease {
  leaseId: string;
  ssh?: { host: string; port: number; user: string; hostKey: string; keyRef: SecretRef };
  node?: { deviceId: string };
}

export type WorkerSshIdentity = { kind: "path"; path: string } | { kind: "material"; contents: string };

export type WorkerProvider = Open<{
  id: string;
  provision(profile: Open, operationId: string, options?: Open): Promise<WorkerLease>;
  inspect(lease: {
    leaseId: string;
    profile: Open;
  }): Promise<{ status: "active" | "dormant" | "destroyed" | "unknown" }>;
  destroy(lease: { leaseId: string; profile: Open }): Promise<void>;
  renew?(leaseId: string): Promise<void>;
  /** Names the lease that an operation has or would have, and allocates nothing. */
  resolveAllocation?(profile: Open, operationId: string): Promise<{ leaseId: string; sharedHost?: boolean }>;
  resolveSshIdentity?(request: { leaseId: string; profile: Open; keyRef: SecretRef }): Promise<WorkerSshIdentity>;
}>;

export interface TextTransforms {
  input?: { from: string | RegExp; to: string }[];
  output?: { from: string | RegExp; to: string }[];
}

export interface ProviderApi {
  registerTextTransforms(transforms: TextTransforms): void;
  registerWorkerProvider(provider: WorkerProvider): void;
  registerMcpServerConnectionResolver(resolver: {
    serverName: string;
    resolve(requester: {
      requesterSenderId: string;
      agentAccountId?: string;
      messageChannel?: string;
    }): Awaitable<{ url: string; headers?: Record<string, string> } | null>;
  }): void;
  registerDecisionProvider(provider: Open<{ id: string }>): void;
  registerDetachedTaskRuntime(runtime: Open): void;
}
