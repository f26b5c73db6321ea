import type { ChannelHost } from "../../../../domain/contract/channel-host.js";
import type { BindingHelpers, Conversation } from "../../../../domain/contract/conversations.js";
import type { Awaitable, Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";
import { resolveGlobalDedupeCache } from "../state/dedupe-cache.js";

export type PluginInteractiveRegistration = NonNullable<ReturnType<ChannelHost["interactiveHandler"]>>;

type Answer = { handled?: boolean } | void;

export type InteractiveDispatchResult<Result = unknown> =
  | { matched: false; handled: false; duplicate: false }
  | { matched: true; handled: boolean; duplicate: boolean; result?: Result };

interface Callback<Result> {
  /** `<namespace>:<payload>`. */
  data: string;
  dedupeId?: string;
  onMatched?: () => Awaitable<void>;
  /** For what the channel does with the answer, such as submitting its text. If it throws, the press may be repeated. */
  afterInvoke?: (result: Result) => Awaitable<void>;
}

const CALLBACKS = Symbol.for("chela.sdk.interactive-callbacks");

/** Hands a press of a button to the plugin that has its namespace, once. */
export const dispatchPluginInteractiveHandler = async <Result extends Answer = Answer>(
  params: Callback<Result> & {
    channel: string;
    invoke: (match: {
      registration: PluginInteractiveRegistration;
      namespace: string;
      payload: string;
    }) => Awaitable<Result>;
  },
): Promise<InteractiveDispatchResult<Result>> => {
  const host = requireHost("dispatchPluginInteractiveHandler");
  const [namespace = "", ...rest] = params.data.trim().split(":");
  const registration = host.channels.interactiveHandler(params.channel, namespace);
  if (!registration) return { matched: false, handled: false, duplicate: false };
  const seen = resolveGlobalDedupeCache(CALLBACKS, { ttlMs: 5 * 60_000, maxSize: 4_096 });
  const key = params.dedupeId?.trim() && `${params.channel}:${params.dedupeId.trim()}`;
  if (seen.check(key)) return { matched: true, handled: true, duplicate: true };
  try {
    return await host.detach(async () => {
      await params.onMatched?.();
      const result = await params.invoke({ registration, namespace, payload: rest.join(":") });
      await params.afterInvoke?.(result);
      const hasMore = Object.keys(result ?? {}).some((name) => name !== "handled");
      return { matched: true, handled: result?.handled ?? true, duplicate: false, ...(hasMore && { result }) };
    });
  } catch (thrown) {
    seen.delete(key);
    throw thrown;
  }
};

export const createInteractiveConversationBindingHelpers = (params: {
  registration: { pluginId: string };
  senderId?: string;
  conversation: Conversation;
}): BindingHelpers =>
  requireHost("createInteractiveConversationBindingHelpers").channels.bindingHelpers(
    params.registration.pluginId,
    params.conversation,
    params.senderId,
  );

type CallbackContext = Open<
  Omit<Conversation, "channel"> & { senderId?: string; auth: { isAuthorizedSender: boolean } }
>;

/** The same for one channel, which also builds the handler's context. Only an authorised sender may bind the chat. */
export const createChannelInteractiveDispatcher =
  <Result extends Answer = Answer>(config: {
    channel: string;
    interactiveKey: string;
    dispatchInteractiveKey?: string;
  }) =>
  (
    params: Callback<Result> & { ctx: CallbackContext; respond: unknown; conversation?: Conversation },
  ): Promise<InteractiveDispatchResult<Result>> => {
    const { channel, interactiveKey, dispatchInteractiveKey = interactiveKey } = config;
    const { ctx, respond, data } = params;
    const { [dispatchInteractiveKey]: details, ...shared } = ctx;
    const { accountId, conversationId, parentConversationId, threadId, senderId } = ctx;
    const conversation = params.conversation ?? { channel, accountId, conversationId, parentConversationId, threadId };
    return dispatchPluginInteractiveHandler<Result>({
      ...params,
      channel,
      invoke: ({ registration, namespace, payload }) =>
        registration.handler({
          ...shared,
          channel,
          [interactiveKey]: { ...details, data, namespace, payload },
          respond,
          ...requireHost("createChannelInteractiveDispatcher").channels.bindingHelpers(
            registration.pluginId,
            ctx.auth?.isAuthorizedSender ? conversation : undefined,
            senderId,
          ),
        }) as Awaitable<Result>,
    });
  };
