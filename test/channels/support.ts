import { fakeChannel } from "../../src/adapters/testing/public.js";
import { entry, testHost } from "../support/kit.js";

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;

export const untilAborted = ({ abortSignal }) =>
  new Promise((stopped) => abortSignal.addEventListener("abort", stopped));

/** A plugin with one channel, whose accounts are those under `channels.<id>.accounts`. */
export const channelPlugin = (id: string, members: any = {}) => ({
  manifest: { channels: [id] },
  entry: entry(
    (api) =>
      api.registerChannel({
        id,
        meta: { label: id.toUpperCase() },
        capabilities: { chatTypes: ["direct"] },
        ...members,
        config: {
          listAccountIds: (cfg) => Object.keys(cfg.channels?.[id]?.accounts ?? { default: {} }),
          resolveAccount: (cfg, accountId) => cfg.channels?.[id]?.accounts?.[accountId] ?? {},
          ...members.config,
        },
      }),
    id,
  ),
});

/** A host with the fake channel, and a plugin `p` that `register` makes. The model answers "Hello." unless told otherwise. */
export const chatting = async (register: (api: any) => unknown = () => {}, given: any = {}) => {
  const { channel, plugins = [], bundled = false, manifest, ...options } = given;
  const chat = fakeChannel(channel);
  const host = await testHost([{ entry: entry(register), manifest, bundled }, chat.plugin, ...plugins], {
    model: () => "Hello.",
    ...options,
  });
  const say = async (text: string, more = {}) =>
    (await chat.receive({ from: "al", text, ...more })).map((reply) => reply.text);
  return { host, chat, say };
};

export const lastPrompt = (host): string => host.model.requests.at(-1).messages.at(-1).content[0].text;

export const logged = (host, code: string) => host.logs.filter(({ diagnostic }) => diagnostic?.code === code);
