import * as Effect from "effect/Effect";
import { inline, startHost } from "../support/host.js";
import { scriptedModel } from "../support/model.js";

/** A plugin that may read conversations. */
export const trusted = (register: (api: any) => unknown, id = "p", manifest = {}) =>
  inline(id, register, manifest, true);

export const calling = (name: string, args: unknown = {}) => ({ toolCalls: [{ name, arguments: args }] }) as any;

export const textOf = ({ content }: any): string =>
  typeof content === "string" ? content : (content ?? []).map(({ text = "" }) => text).join("");

/** A request's or a transcript's messages, but for the system prompt, as `role: text`. */
export const lines = (messages: readonly any[]) =>
  messages.filter(({ role }) => role !== "system").map((message) => `${message.role}: ${textOf(message)}`);

/** The real host, and a model that follows the script. `defaults` goes under `agents.defaults`. */
export const agent = async (script: any, { defaults = {}, config = {}, contextWindow, ...options }: any = {}) => {
  const model = await scriptedModel(script, { contextWindow });
  const agents = { defaults: { ...model.config.agents.defaults, ...defaults } };
  const host = await startHost({ ...options, config: { ...model.config, agents, ...config } });
  const sent = (nth: number) => lines(model.requests.at(nth > 0 ? nth - 1 : nth).messages);
  return {
    host,
    model,
    sent,
    send: host.chat.send,
    stored: async (session?) => lines(await host.chat.history(session)),
  };
};

/** What it gives takes the calls that the store has had since it was last asked, as `method space`. */
export const storageCalls = (storage: any) => {
  const calls: string[] = [];
  for (const method of ["get", "list", "count", "commit", "claim"]) {
    const real = storage[method];
    storage[method] = (first, ...rest) =>
      Effect.suspend(() => {
        calls.push(method === "commit" ? method : `${method} ${first.replace(/\/[0-9a-f-]{36}$| .*/, "")}`);
        return real(first, ...rest);
      });
  }
  return () => calls.splice(0);
};
