// A channel with one account, whose chat service is the runner.
import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "./runner.mjs";

const POLL_MS = 250;
const [channel, accountId] = ["chat", "default"];

const receive = ({ cfg, channelRuntime: { reply }, log }, { id, session, text }) => {
  const ctx = reply.finalizeInboundContext({
    ...{ Body: text, RawBody: text, CommandBody: text, MessageSid: id, SessionKey: session, ChatType: "direct" },
    ...{ From: "chat:al", To: "al", SenderId: "al", Provider: channel, Surface: channel, AccountId: accountId },
  });
  const deliver = ({ text, isError }) => ask("report", { type: "reply", id, text, isError });
  reply
    .dispatchReplyWithBufferedBlockDispatcher({ ctx, cfg, dispatcherOptions: { deliver } })
    .catch(({ message }) => log.warn(message));
};

/** The times are taken here, so that the order of two owners does not depend on whose report arrives first. */
const startAccount = async (context) => {
  const { abortSignal: signal } = context;
  const connection = crypto.randomUUID();
  const tell = (type) => ask("report", { type, connection, at: Date.now() });
  if (signal.aborted) return;
  const stopped = new Promise((resolve) => signal.addEventListener("abort", () => resolve(tell("disconnected"))));
  await tell("connected");
  while (!signal.aborted) {
    for (const message of await ask("messages")) receive(context, message);
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
  await stopped;
};

export default (api) =>
  api.registerChannel({
    plugin: {
      id: channel,
      meta: { id: channel, label: "Chat", selectionLabel: "Chat", docsPath: "", blurb: "The runner's chat." },
      capabilities: { chatTypes: ["direct"] },
      config: { listAccountIds: () => [accountId], resolveAccount: (cfg) => cfg.channels[channel] },
      gateway: { startAccount },
    },
  });
