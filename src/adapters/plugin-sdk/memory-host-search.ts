/** Search through whichever plugin holds the memory slot. */
import type { MemoryManagerParams, MemoryManagerResult } from "../../domain/contract/memory.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export type { MemoryManagerResult as ActiveMemorySearchManagerResult };

const runtimeFor = (symbol: string) => requireHost(symbol).memory.capability()?.capability.runtime;

/** With no such plugin, `manager` is null and `error` says so. */
export const getActiveMemorySearchManager = async (params: MemoryManagerParams): Promise<MemoryManagerResult> =>
  requireHost("getActiveMemorySearchManager").memory.searchManager(params);

export const closeActiveMemorySearchManager = async (params: { cfg: OpenClawConfig; agentId: string }): Promise<void> =>
  runtimeFor("closeActiveMemorySearchManager")?.closeMemorySearchManager?.(params);

export const closeActiveMemorySearchManagers = async (_cfg?: OpenClawConfig): Promise<void> =>
  runtimeFor("closeActiveMemorySearchManagers")?.closeAllMemorySearchManagers?.();
