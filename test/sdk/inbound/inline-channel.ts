import { entry, testHost } from "../../support/kit.js";

export const OUTGOING_HOOKS = ["reply_payload_sending", "message_sending", "message_sent"];

/**
 * A host with the channel `demo`. `seen` has its outgoing hooks and its sends, in order. `hooks` gives a hook's
 * answer, and `within` runs code as the plugin.
 */
export const channelHost = async ({ hooks = {}, config = {}, ...options }: any = {}) => {
  const seen: string[] = [];
  const events: any[] = [];
  let api: any;
  let job: any;
  const plugin = entry((given) => {
    api = given;
    api.registerChannel({
      id: "demo",
      meta: { id: "demo", label: "Demo", selectionLabel: "Demo", docsPath: "/demo", blurb: "A demo" },
      capabilities: { chatTypes: ["direct", "group"] },
      config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
      outbound: {
        deliveryMode: "direct",
        sendText: async ({ to, text }) => {
          seen.push(`outbound ${to} ${text}`);
          return { channel: "demo", messageId: "out-1" };
        },
      },
    });
    for (const name of OUTGOING_HOOKS) {
      api.on(name, (event, context) => {
        seen.push(name);
        events.push({ name, event, context });
        return hooks[name]?.(event);
      });
    }
    api.registerHook("message:sent", (event) => void events.push({ name: "message:sent", event }), { name: "sent" });
    api.registerTool({
      name: "within",
      description: "Starts a test's code as the plugin",
      parameters: { type: "object" },
      execute: async () => {
        job();
        return { content: [] };
      },
    });
  }, "demo");
  const host = await testHost(plugin, {
    model: () => "Hello",
    config: { channels: { demo: {} }, ...config },
    ...options,
  });

  const within = (run) =>
    new Promise<any>((resolve, reject) => {
      job = () => (async () => run(api.runtime.channel, api.config))().then(resolve, reject);
      host.tools.invoke("within", {}).catch(reject);
    });
  const deliver = async ({ text }) => {
    seen.push(`deliver ${text}`);
    return { messageIds: ["m-1"] };
  };
  return { host, seen, events, within, deliver, runtime: api.runtime };
};

export const message = (more = {}) => ({
  Body: "Hi",
  From: "demo:ann",
  To: "demo:bot",
  SenderId: "ann",
  SessionKey: "agent:main:main",
  ChatType: "direct",
  Provider: "demo",
  OriginatingChannel: "demo",
  OriginatingTo: "ann",
  ...more,
});

export const route = { agentId: "main", sessionKey: "agent:main:main" };

/** A turn as `inbound.dispatchReply` takes it. */
export const assembled = (channel, cfg, more) => ({
  cfg,
  channel: "demo",
  agentId: "main",
  routeSessionKey: route.sessionKey,
  storePath: channel.session.resolveStorePath(undefined, route),
  ctxPayload: message(),
  recordInboundSession: channel.session.recordInboundSession,
  dispatchReplyWithBufferedBlockDispatcher: channel.reply.dispatchReplyWithBufferedBlockDispatcher,
  ...more,
});
