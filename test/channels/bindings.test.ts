import { setImmediate } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import {
  executePluginCommand,
  getGlobalHookRunner,
  getPluginCommandSpecs,
  matchPluginCommand,
} from "../../src/adapters/plugin-sdk/plugin-runtime.js";
import { deferred } from "../hooks/support.js";
import { entry } from "../support/kit.js";
import { chatting, MINUTE } from "./support.js";

const config = { commands: { ownerAllowFrom: ["al"] } };

const binder =
  (name: string, claim: any, resolved = vi.fn()) =>
  (api) => {
    const command = (word, handler) => api.registerCommand({ name: word + name, description: word, handler });
    command("bind", async ({ requestConversationBinding }) => {
      const asked = await requestConversationBinding({
        summary: "A game",
        detachHint: "Say /leave.",
        data: { level: 1 },
      });
      return asked.reply ?? { text: asked.message ?? asked.status };
    });
    command("leave", async (context) => ({ text: JSON.stringify(await context.detachConversationBinding()) }));
    if (claim) api.on("inbound_claim", claim);
    api.onConversationBindingResolved(resolved);
  };

const bind = async ({ host, say }, decision = "allow-once", place = {}) => {
  const [question] = await say("/bind", place);
  await say(`${/\/approve \S+/.exec(question)?.[0]} ${decision}`, place);
  await host.idle();
};

describe("a conversation binding", () => {
  const playing = () => vi.fn(({ content }, _context) => ({ handled: true, reply: { text: `You said ${content}` } }));

  it("once approved, sends that chat's messages to its plugin alone, across a restart, until it is left", async () => {
    const [claim, resolved, rival, rivalResolved, received] = [playing(), vi.fn(), playing(), vi.fn(), vi.fn()];
    const other = entry((api) => {
      binder("x", rival, rivalResolved)(api);
      api.on("message_received", ({ content }) => received(content));
    }, "other");
    const world = await chatting(binder("", claim, resolved), { config, plugins: [other] });
    const { host, say } = world;
    await bind(world);
    expect(resolved.mock.calls).toMatchObject([
      [
        {
          status: "approved",
          decision: "allow-once",
          binding: { pluginId: "p", conversationId: "al" },
          request: { requestedBySenderId: "al" },
        },
      ],
    ]);
    await host.restart();
    expect(await say("north")).toEqual(["You said north"]);
    expect(claim.mock.calls[0]).toMatchObject([
      { senderIsOwner: true, isGroup: false },
      { pluginBinding: { data: { level: 1 } } },
    ]);
    expect(await say("Hi", { from: "bo" })).toEqual(["Hello."]);
    expect([await say("/bindx"), await say("/leavex")]).toEqual([
      ["Another plugin has this conversation."],
      ['{"removed":false}'],
    ]);
    expect([await say("/leave"), await say("south")]).toEqual([['{"removed":true}'], ["Hello."]]);
    expect([rival.mock.calls, rivalResolved.mock.calls]).toEqual([[], []]);
    expect(received).not.toHaveBeenCalledWith("north");
  });

  it("is denied by the owner's word, and by their silence", async () => {
    const resolved = vi.fn();
    const world = await chatting(binder("", playing(), resolved), { config });
    await bind(world, "deny");
    await world.say("/bind");
    await world.host.clock.advance(10 * MINUTE);
    expect(resolved.mock.calls).toMatchObject([[{ status: "denied" }], [{ status: "denied" }]]);
    expect(await world.say("Hi")).toEqual(["Hello."]);
  });

  it("is not asked for again on an account where it was always allowed", async () => {
    const world = await chatting(binder("", playing()), { config });
    await bind(world, "allow-always");
    expect(await world.say("/bind", { group: "room" })).toEqual(["bound"]);
  });

  it.each([() => ({ handled: false }), () => Promise.reject(new Error("oops"))])(
    "keeps the agent out when its plugin does not answer",
    async (claim) => {
      const world = await chatting(binder("", claim), { config });
      await bind(world);
      expect(await world.say("Hi")).toEqual([expect.stringMatching(/did not answer.*Say \/leave/s)]);
      expect(world.host.model.requests).toEqual([]);
    },
  );

  it("gives way to the agent, with one notice, while nothing listens for it", async () => {
    const world = await chatting(binder("", undefined), { config });
    await bind(world);
    expect([await world.say("Hi"), await world.say("Hi")]).toEqual([
      [expect.stringContaining("not running"), "Hello."],
      ["Hello."],
    ]);
  });
});

describe("a button", () => {
  const pressing = (id: string, handler: any, options = {}) =>
    chatting((api) => api.registerInteractiveHandler({ channel: id, namespace: "menu", handler }), {
      channel: { id },
      ...options,
    });

  it("reaches the handler of its namespace once", async () => {
    const handler = vi.fn(({ respond, callback }) => respond.reply({ text: callback.payload }));
    const { chat } = await pressing("fake", handler);
    const press = { from: "al", data: "menu:a:b", id: "c1" };
    expect(await chat.press(press)).toMatchObject({ handled: true, replies: [{ text: "a:b" }] });
    expect(await chat.press(press)).toMatchObject({ handled: true, replies: [] });
    expect(await chat.press({ from: "al", data: "other:a" })).toMatchObject({ handled: false });
    expect(handler.mock.calls).toMatchObject([
      [{ channel: "fake", senderId: "al", auth: { isAuthorizedSender: true } }],
    ]);
  });

  it("may be pressed again after its handler has failed", async () => {
    const { chat } = await pressing("fake", vi.fn().mockRejectedValueOnce(new Error("oops")));
    const press = { from: "al", data: "menu", id: "c1" };
    await expect(chat.press(press)).rejects.toThrow("oops");
    expect(await chat.press(press)).toMatchObject({ handled: true });
  });

  it("keeps its handler's plugin loaded until the handler ends", async () => {
    const steps: string[] = [];
    const [began, mayEnd, replaced] = [deferred(), deferred(), deferred()];
    const handler = async () => {
      began.resolve();
      await mayEnd.promise;
      steps.push("handled");
    };
    const { chat, host } = await chatting((api) => {
      api.registerInteractiveHandler({ channel: "fake", namespace: "menu", handler });
      api.lifecycle.onDispose(() => void steps.push("disposed"));
      if (steps.push("loaded") > 1) replaced.resolve();
    });
    const pressed = chat.press({ from: "al", data: "menu" });
    await began.promise;
    const reloaded = host.plugins.reload("p");
    await replaced.promise;
    for (let turn = 0; turn < 20; turn++) await setImmediate();
    mayEnd.resolve();
    await Promise.all([pressed, reloaded]);
    expect(steps).toEqual(["loaded", "loaded", "handled", "disposed"]);
  });

  it("submits text on Telegram alone, and stays if policy skips the text or the turn fails", async () => {
    const submit = () => ({ submitText: "Order tea" });
    const press = { from: "al", data: "menu:tea" };
    expect(await (await pressing("slack", submit)).chat.press(press)).toMatchObject({ buttonsStay: true, replies: [] });
    const { chat, host } = await pressing("telegram", submit, {
      model: ["Ordered.", Object.assign(new Error("no"), { status: 400 })],
      config: { channels: { telegram: { dmPolicy: "allowlist", allowFrom: ["al"] } } },
    });
    expect(await chat.press(press)).toMatchObject({ buttonsStay: false, replies: [{ text: "Ordered." }] });
    expect(await chat.press({ ...press, from: "eve" })).toMatchObject({ buttonsStay: true, replies: [] });
    expect(await chat.press(press)).toMatchObject({ buttonsStay: true, replies: [{ isError: true }] });
    expect(host.model.requests).toHaveLength(2);
  });
});

it("a channel lists, matches and runs plugins' commands, and fires the message hooks, through the SDK", async () => {
  const { host } = await chatting((api) => {
    api.registerCommand({
      name: "roll",
      description: "Roll",
      acceptsArgs: true,
      handler: ({ args }) => ({ text: `d${args}` }),
    });
    api.on("message_sending", () => ({ cancel: true }));
    api.registerGatewayMethod("p.try", async () => {
      const match = matchPluginCommand("/ROLL 6", { channel: "fake" }) as any;
      const run = (isAuthorizedSender) =>
        executePluginCommand({ ...match, channel: "fake", senderId: "al", isAuthorizedSender });
      const sending = await getGlobalHookRunner()?.runMessageSending({ to: "al", content: "x" }, { channelId: "fake" });
      return [getPluginCommandSpecs("fake"), await run(true), await run(false), sending];
    });
  });
  expect(await host.call("p.try")).toMatchObject([
    [{ name: "roll", acceptsArgs: true }],
    { text: "d6" },
    { isError: true },
    { cancel: true },
  ]);
});
