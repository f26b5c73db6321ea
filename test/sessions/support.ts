import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { newEntry } from "../../src/domain/sessions/entry.js";
import { Turns } from "../../src/services/turns/turns.js";
import { connect, gateway } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

export const KEY = "agent:main:s";

/** One commit's writes for `count` sessions, a minute apart. Every tenth is the agent ops's. */
export const manySessions = (count: number) =>
  Array.from({ length: count }, (_, index) => {
    const agentId = index % 10 === 0 ? "ops" : "main";
    const [key, rank] = [`agent:${agentId}:ticket-${index}`, Date.UTC(2026, 0, 1, 0, index)];
    const value = { ...newEntry({ agentId, sessionKey: key }, crypto.randomUUID(), rank), label: `Ticket ${index}` };
    return { op: "put" as const, space: "sessions", key, rank, value };
  });

/** A gateway with the plugin `lab`, a scripted model, an admin's connection and the session `KEY`. */
export const bench = async (register: (api: any) => unknown = () => {}, given: any = {}) => {
  const { script = () => "ok", config = {}, plugins = [], manifest = {}, ...options } = given;
  const model = await scriptedModel(script as Script);
  let api: any;
  const lab = inline(
    "lab",
    (made) => {
      api = made;
      register(made);
    },
    manifest,
  );
  const host = await gateway({ config: { ...model.config, ...config }, plugins: [lab, ...plugins], ...options });
  const client = await connect(host);
  /** The answer's payload, or its error. */
  const ask = async (method: string, params?: object) => {
    const { payload, error } = await client.call(method, params);
    return payload ?? error;
  };
  const service = (tag: any): any => Context.get(host.services, tag);
  const turn = (message = "hi", more = {}): Promise<any> =>
    Effect.runPromise(service(Turns).run({ sessionKey: KEY, message, timeoutMs: 0, ...more }));
  await ask("sessions.create", { key: KEY });
  return {
    ...host,
    api,
    model,
    client,
    ask,
    service,
    turn,
    inject: (text: string, more = {}) => api.enqueueNextTurnInjection({ sessionKey: KEY, text, ...more }),
    /** All that the model was sent in its nth request, from 1. */
    sent: (nth: number) => JSON.stringify(model.requests[nth - 1].messages),
  };
};
