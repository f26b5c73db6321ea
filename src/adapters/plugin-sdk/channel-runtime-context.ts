import type {
  ChannelRuntimeContextEvent,
  ChannelRuntimeContextKey,
  runtimeContexts,
} from "./lib/lifecycle/runtime-contexts.js";

export type { ChannelRuntimeContextKey };

type Params = ChannelRuntimeContextKey & { channelRuntime?: { runtimeContexts?: Partial<typeof runtimeContexts> } };

export const registerChannelRuntimeContext = ({
  channelRuntime,
  ...registration
}: Params & { context: unknown; abortSignal?: AbortSignal }): { dispose: () => void } | null =>
  channelRuntime?.runtimeContexts?.register?.(registration) ?? null;

export const getChannelRuntimeContext = ({ channelRuntime, ...key }: Params): unknown =>
  channelRuntime?.runtimeContexts?.get?.(key);

export const watchChannelRuntimeContexts = ({
  channelRuntime,
  ...watcher
}: Params & { onEvent: (event: ChannelRuntimeContextEvent) => void }): (() => void) | null =>
  channelRuntime?.runtimeContexts?.watch?.(watcher) ?? null;
