/** Where a running account leaves something, such as its client, for other code in the same host to find. */

import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { resolveGlobalSingleton } from "../state/shared.js";

export interface ChannelRuntimeContextKey {
  channelId: string;
  accountId?: string | null;
  capability: string;
}

export interface ChannelRuntimeContextEvent {
  type: "registered" | "unregistered";
  key: { channelId: string; accountId?: string; capability: string };
  context?: unknown;
}

type Registration = ChannelRuntimeContextKey & { context: unknown; abortSignal?: AbortSignal };
type Watcher = Partial<ChannelRuntimeContextKey> & { onEvent: (event: ChannelRuntimeContextEvent) => void };

const PARTS = ["channelId", "accountId", "capability"] as const;

const registry = () =>
  resolveGlobalSingleton(Symbol.for("chela.channel-runtime-contexts"), () => ({
    entries: new Map<string, { context: unknown }>(),
    watchers: new Set<Watcher>(),
  }));

const keyOf = ({ channelId, accountId, capability }: ChannelRuntimeContextKey): ChannelRuntimeContextEvent["key"] => ({
  channelId: channelId.trim(),
  ...(accountId?.trim() ? { accountId: accountId.trim() } : {}),
  capability: capability.trim(),
});

const tell = (watchers: Set<Watcher>, event: ChannelRuntimeContextEvent): void => {
  for (const watcher of [...watchers]) {
    if (PARTS.some((part) => watcher[part]?.trim() && watcher[part].trim() !== event.key[part])) continue;
    try {
      watcher.onEvent(event);
    } catch (error) {
      createSubsystemLogger("channels").error(`A watcher of runtime contexts threw: ${formatErrorMessage(error)}`);
    }
  }
};

export const runtimeContexts = {
  /** Replaces what was under the key. Disposing of a registration that has been replaced does nothing. */
  register: (params: Registration): { dispose: () => void } => {
    const { context, abortSignal } = params;
    const { entries, watchers } = registry();
    const key = keyOf(params);
    const id = JSON.stringify(key);
    const entry = { context };
    const dispose = (): void => {
      abortSignal?.removeEventListener("abort", dispose);
      if (entries.get(id) !== entry) return;
      entries.delete(id);
      tell(watchers, { type: "unregistered", key });
    };
    if (key.channelId && key.capability && !abortSignal?.aborted) {
      abortSignal?.addEventListener("abort", dispose);
      entries.set(id, entry);
      tell(watchers, { type: "registered", key, context });
    }
    return { dispose };
  },
  get: <T = unknown>(key: ChannelRuntimeContextKey) =>
    registry().entries.get(JSON.stringify(keyOf(key)))?.context as T | undefined,
  watch: (params: Watcher): (() => void) => {
    const { watchers } = registry();
    const watcher = { ...params };
    watchers.add(watcher);
    return () => void watchers.delete(watcher);
  },
};
