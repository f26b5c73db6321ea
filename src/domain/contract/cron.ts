import type { Open } from "./values.js";

export type PluginCronJob = Open<{ id: string; name: string; enabled: boolean }>;

/** What `getCron()` gives. */
export interface PluginCron {
  isEnabled(): Promise<boolean>;
  list(options?: { includeDisabled?: boolean }): Promise<PluginCronJob[]>;
  add(job: Open): Promise<PluginCronJob>;
  update(id: string, patch: Open): Promise<PluginCronJob>;
  remove(id: string): Promise<{ ok: true; removed: boolean }>;
}

export interface HeartbeatRequest {
  reason?: string;
  agentId?: string;
  sessionKey?: string;
}

export type HeartbeatResult =
  { status: "ran"; durationMs: number } | { status: "skipped"; reason: string } | { status: "failed"; reason: string };

/** The members of `api.runtime.system` that reach a session from outside a turn. */
export interface WakeRuntime {
  /** False if the text is blank, or is what was left last for that session. */
  enqueueSystemEvent(
    text: string,
    options: Open<{ sessionKey: string; agentId?: string; contextKey?: string | null; replace?: boolean }>,
  ): boolean;
  requestHeartbeat(request?: Open<HeartbeatRequest>): void;
  /** @deprecated Use `requestHeartbeat`. */
  requestHeartbeatNow(request?: Open<HeartbeatRequest>): void;
  runHeartbeatOnce(request?: Open<HeartbeatRequest>): Promise<HeartbeatResult>;
}
