import { AsyncLocalStorage } from "node:async_hooks";
import { expect, it } from "vitest";
import { deferred } from "../hooks/support.js";
import { testHost } from "../support/kit.js";
import { channelPlugin, lastPrompt, MINUTE, untilAborted } from "./support.js";

/** A channel whose batches would wait for an hour. `steps` has its replies and its stops, in their order. */
const debouncing = async (model: any = () => "Hello.") => {
  const steps: string[] = [];
  const line: any = {};
  const startAccount = async ({ channelRuntime: { debounce, reply }, abortSignal }) => {
    const { enqueue } = debounce.createInboundDebouncer({
      debounceMs: 60 * MINUTE,
      buildKey: () => "al",
      onFlush: async (texts) => {
        await new Promise(setImmediate);
        await reply.dispatchReplyWithBufferedBlockDispatcher({
          ctx: { Body: texts.join(" "), Provider: "a", To: "al" },
          cfg: {},
          dispatcherOptions: { deliver: async ({ text }) => void steps.push(text) },
        });
      },
    });
    line.say = (text: string) => inAccount(() => enqueue(text));
    const inAccount = AsyncLocalStorage.snapshot();
    await untilAborted({ abortSignal });
    steps.push("stopped");
  };
  const channel = channelPlugin("a", { gateway: { startAccount } });
  // The drain waits for the turn, so the turn must not wait for the reload of a plugin with hooks.
  const register = (api) => {
    channel.entry.register(api);
    api.on("message_sent", () => {});
  };
  const host = await testHost({ ...channel, entry: { ...channel.entry, register } }, { model });
  return { host, steps, say: (text: string) => line.say(text) };
};

const endings = { shutdown: (host) => host.close(), reload: (host) => host.plugins.reload("a") };

it.each(Object.keys(endings))("a %s answers a batch that is held back, before its account stops", async (ending) => {
  const { host, steps, say } = await debouncing();
  await say("one");
  await say("two");
  await endings[ending](host);
  expect(steps).toEqual(["Hello.", "stopped"]);
  expect(lastPrompt(host)).toContain("one two");
});

it.each(Object.keys(endings))("a message that comes during the drain of a %s is not held back", async (ending) => {
  const [asked, answer] = [deferred(), deferred()];
  const { host, steps, say } = await debouncing(() => asked.resolve(undefined) ?? answer.promise);
  await say("one");
  const ended = endings[ending](host);
  await asked.promise;
  await say("two");
  answer.resolve("Hello.");
  await ended;
  expect(steps).toEqual(["Hello.", "Hello.", "stopped"]);
});

it("a message that comes too late for the drain is logged as lost", async () => {
  const { host, say } = await debouncing();
  await host.close();
  await say("one");
  await expect.poll(() => JSON.stringify(host.logs)).toContain("A batch of messages was not handled");
});
