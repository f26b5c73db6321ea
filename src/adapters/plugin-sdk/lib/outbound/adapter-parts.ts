/** Small pieces of a channel's `outbound` adapter. */

import type { ChannelOutboundAdapter } from "../../../../domain/contract/channels.js";
import type { Awaitable } from "../../../../domain/contract/values.js";

export type OutboundSendDeps = Record<string, unknown>;

/** Gives what each chunk is to answer. In the modes `first` and `batched` only one does, unless the id was asked for. */
export const createReplyToFanout = (params: {
  replyToId?: string | null;
  replyToMode?: "off" | "first" | "all" | "batched";
  replyToIdSource?: "explicit" | "implicit";
}): (() => string | undefined) => {
  const once = params.replyToIdSource !== "explicit" && ["first", "batched"].includes(params.replyToMode ?? "");
  let next = params.replyToId || undefined;
  return () => {
    const id = next;
    if (once) next = undefined;
    return id;
  };
};

/** A sender that the caller has put in place of the channel's own: under the channel's id, or as `send<Channel>`. */
export const resolveOutboundSendDep = <T>(
  deps: OutboundSendDeps | null | undefined,
  channelId: string,
  options?: { legacyKeys?: readonly string[] },
): T | undefined => {
  const name = channelId.replace(/[^a-z0-9]/gi, "").replace(/^./, (first) => first.toUpperCase());
  return [channelId, `send${name}`, ...(options?.legacyKeys ?? [])]
    .map((key) => (deps && Object.hasOwn(deps, key) ? deps[key] : undefined))
    .find((dep) => dep !== undefined) as T | undefined;
};

const METHODS = ["renderPresentation", "sendPayload", "sendText", "sendMedia", "sendPoll"] as const;

type Method = (typeof METHODS)[number];

/** Methods that load the channel's heavy code when they are first called. */
export const createRuntimeOutboundDelegates = <Runtime>(
  params: { getRuntime: () => Awaitable<Runtime> } & {
    [Name in Method]?: {
      resolve: (runtime: Runtime) => ChannelOutboundAdapter[Name] | null;
      unavailableMessage?: string;
    };
  },
): Pick<ChannelOutboundAdapter, Method> => {
  const delegate = (name: Method) => {
    const source = params[name];
    if (!source) return undefined;
    return async (...args: unknown[]) => {
      const method = source.resolve(await params.getRuntime());
      if (!method) throw new Error(source.unavailableMessage ?? `This channel's runtime has no ${name}.`);
      return method(...args);
    };
  };
  return Object.fromEntries(METHODS.map((name) => [name, delegate(name)])) as Pick<ChannelOutboundAdapter, Method>;
};
