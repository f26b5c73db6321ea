import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { Chat } from "../../src/services/turns/chat.js";
import { connect, gateway } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

export const never = new Promise<never>(() => {});

/** A plugin `lab` with these commands. Each is a handler, or the members of its definition. */
export const commands = (given: Record<string, any>, manifest = {}) =>
  inline(
    "lab",
    (api) => {
      for (const [name, command] of Object.entries(given)) {
        const members = typeof command === "function" ? { handler: command } : command;
        api.registerCommand({ name, description: `Does ${name}`, ...members });
      }
    },
    manifest,
  );

/** A gateway on the test clock, with a scripted model. `say` goes straight to the service. */
export const chatting = async (script: Script, plugins: any[] = [], config: any = {}) => {
  const model = await scriptedModel(script);
  const served = await gateway({ plugins, config: { ...model.config, ...config } });
  const chat = Context.get(served.services, Chat as any) as Chat["Type"];
  const say = (message: string, more = {}) => served.run(chat.send({ message, ...more })) as Promise<any>;
  const submit = (message: string, more = {}) => served.run(chat.submit({ message, ...more })) as Promise<any>;
  const wait = (runId: string) => served.run(Effect.orDie(chat.wait(runId))) as Promise<any>;

  const client = async (params = {}) => {
    const socket = await connect(served, params);
    let serial = 0;
    const ended = async (runId: string) =>
      (
        await socket.next(
          ({ event, payload }) => event === "chat" && payload.runId === runId && payload.state !== "delta",
        )
      ).payload;
    const send = (message: string, more = {}) =>
      socket.call("chat.send", { sessionKey: "main", message, idempotencyKey: `k${++serial}`, ...more });
    const ask = async (message: string, more = {}) => ended((await send(message, more)).payload.runId);
    const heard = (event: string) =>
      socket.frames.filter((frame) => frame.event === event).map(({ payload }) => payload);
    return { ...socket, send, ended, ask, heard };
  };
  return { ...served, model, say, submit, wait, client };
};

export const textIn = ({ message }) => message?.content[0].text;
