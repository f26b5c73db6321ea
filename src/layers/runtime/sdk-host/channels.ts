import * as Effect from "effect/Effect";
import { channelNamed } from "../../../domain/channels/registry.js";
import type { ChannelHost } from "../../../domain/contract/channel-host.js";
import type { BindingHelpers } from "../../../domain/contract/conversations.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { isInternalEvent } from "../../../domain/hooks/internal.js";
import { registered } from "../../../domain/registrations/registry.js";
import { storedKey } from "../../../domain/sessions/keys.js";
import { type Binder, type ChannelEngine, Channels } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { HookDecisions } from "../../../services/plugins/hook-decisions.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { SessionStore } from "../../../services/sessions/session-store.js";
import { makePairingHost } from "./pairing.js";

type Use<A> = (engine: ChannelEngine) => Effect.Effect<A, Problem>;

const onEngine = <A>(running: RunningHost["Type"], use: Use<A>, signal?: AbortSignal): Promise<A> =>
  running.call(
    Effect.flatMap(
      Effect.flatMap(Channels, ({ engine }) => engine),
      use,
    ),
    signal,
  );

export const bindingHelpers = (running: RunningHost["Type"], binder: Binder | undefined): BindingHelpers =>
  binder
    ? {
        requestConversationBinding: (params) => onEngine(running, ({ bindings }) => bindings.request(binder, params)),
        detachConversationBinding: () => onEngine(running, ({ bindings }) => bindings.detach(binder)),
        getCurrentConversationBinding: () => onEngine(running, ({ bindings }) => bindings.current(binder)),
      }
    : {
        requestConversationBinding: async () => ({ status: "error", message: "Only a channel's chat can be bound." }),
        detachConversationBinding: async () => ({ removed: false }),
        getCurrentConversationBinding: async () => null,
      };

/** The SDK's way to the host's channels. It holds none of their code. */
export const makeChannelHost = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const running = yield* RunningHost;
  const store = yield* SessionStore;
  const pairing = yield* makePairingHost;

  const { built, registry } = running;
  const channels = () => built(Channels)?.list() ?? [];
  const call = <A>(use: Use<A>, signal?: AbortSignal): Promise<A> => onEngine(running, use, signal);

  return {
    list: () => channels().map(({ plugin }) => plugin),
    find: (name) => channelNamed(channels(), name)?.plugin,
    commands: () => built(Channels)?.commands() ?? [],
    dispatch: (params) => call(({ dispatch }) => dispatch(params)),
    screenPayload: (...args) => call(({ screens }) => screens.payload(...args)),
    screenMessage: (...args) => call(({ screens }) => screens.message(...args)),
    // It can fail only once the host has closed, when nobody is left to tell.
    reportSent: (...args) => void call(({ screens }) => Effect.sync(() => screens.sent(...args))).catch(() => {}),
    send: (request) => call(({ send }) => send(request)),
    sendInternal: async (event, context, sessionKey) => {
      if (!event.startsWith("message:") || !isInternalEvent(event)) return;
      await call(({ sendInternal }) => sendInternal(event, context, sessionKey));
    },
    hasHook: (name) => built(HookDecisions)?.has(name) ?? false,
    runHook: (name, event, context) =>
      running.call(
        Effect.flatMap(HookDecisions, (hooks) => Effect.map(hooks.run(name, event, context), (it) => it.result)),
      ),
    recordSession: (record) => call(({ recordSession }) => recordSession(record)),
    sessionUpdatedAt: (key) => running.callSync(store.get(storedKey(config.roster, key)))?.updatedAt,
    recordActivity: (params) => built(Channels)?.activity.recordActivity(params),
    activity: (params) => built(Channels)?.activity.activity(params) ?? { inboundAt: null, outboundAt: null },
    pluginCommands: () =>
      registered(registry(), "registerCommand").map(({ owner, args: [{ handler: _handler, ...command }] }) => ({
        ...command,
        pluginId: owner.id,
        pluginName: owner.name,
      })),
    runCommand: (given) => call(({ runCommand }) => runCommand(given)),
    interactiveHandler: (channel, namespace) => {
      const name = `${channel.trim().toLowerCase()}:${namespace}`;
      const found = registered(registry(), "registerInteractiveHandler").find(({ names }) => names.includes(name));
      if (!found) return undefined;
      const { owner, args } = found;
      const handler = async (context: Record<string, unknown>) => {
        const release = activity.hold("part", owner.generation, () => {});
        try {
          return await owner.enter(() => args[0].handler(context));
        } finally {
          release();
        }
      };
      return { channel, namespace, handler, pluginId: owner.id, pluginName: owner.name };
    },
    bindingHelpers: (pluginId, conversation, senderId) => {
      const outcome = built(Plugins)?.current().outcomes.get(pluginId);
      return bindingHelpers(
        running,
        conversation && outcome?.status === "loaded" ? { owner: outcome.owner, conversation, senderId } : undefined,
      );
    },
    pairing,
  } satisfies ChannelHost;
});
