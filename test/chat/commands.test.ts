import { describe, expect, it } from "vitest";
import { signal } from "../protocol/support.js";
import { echoTool, inline, startHost } from "../support/host.js";
import { chatting, commands, never } from "./support.js";

const sent = (request) => JSON.stringify(request.messages.filter(({ role }) => role !== "system"));

describe("a plugin's command", () => {
  it("answers with no model, and is told who asked and where", async () => {
    let context: any;
    const handler = (given) => {
      context = given;
      return { text: "done" };
    };
    const { say, model } = await chatting([], [commands({ do_it: { acceptsArgs: true, handler } })]);
    const result = await say(" /DO-IT a\u0007\tb ", { messageChannel: "irc", sender: { id: "al", threadId: 7 } });
    expect(result).toMatchObject({ status: "ok", command: "do_it", text: "done", stopReason: "command" });
    expect(context).toMatchObject({
      channel: "irc",
      senderId: "al",
      isAuthorizedSender: true,
      args: "a\tb",
      sessionKey: "agent:main:main",
      sessionId: expect.any(String),
      messageThreadId: 7,
    });
    expect(context).not.toHaveProperty("senderIsOwner");
    expect(model.requests).toEqual([]);
  });

  it.each(["/plain extra", "/irc", "/nothing", "/plain/path", "say /plain"])("leaves %s to the model", async (text) => {
    const handler = () => ({ text: "command" });
    const { say } = await chatting(["model"], [commands({ plain: handler, irc: { handler, channels: ["IRC"] } })]);
    expect((await say(text)).text).toBe("model");
  });

  it("hands on to the model with continueAgent, and says nothing with suppressReply or no object", async () => {
    const { say, model } = await chatting(
      ["model"],
      [
        commands({
          go: () => ({ text: "first", continueAgent: true }),
          mute: () => ({ text: "unsaid", suppressReply: true }),
          bare: () => "text",
        }),
      ],
    );
    expect((await say("/go")).payloads).toEqual([{ text: "first" }, { text: "model" }]);
    expect(sent(model.requests[0])).toContain("/go");
    for (const text of ["/mute", "/bare"]) expect(await say(text)).toMatchObject({ status: "ok", payloads: [] });
  });

  it("can ask a model itself", async () => {
    const ask = ({ runtimeContext }) => runtimeContext.llm.complete({ messages: [{ role: "user", content: "hi" }] });
    const { say } = await chatting(["aside"], [commands({ ask })]);
    expect((await say("/ask")).text).toBe("aside");
  });

  it("keeps what it threw for the log", async () => {
    const { say, logs } = await chatting([], [commands({ bad: () => Promise.reject(new Error("inner detail")) })]);
    const result = await say("/bad");
    expect(result).toMatchObject({ status: "error", error: { code: "chat_command_failed" } });
    expect(JSON.stringify(result)).not.toContain("inner detail");
    expect(JSON.stringify(logs)).toContain("inner detail");
  });

  it.each([
    ["its time limit", ({ pass }) => pass(300_000), "error"],
    ["/stop", ({ say }) => say("/stop"), "aborted"],
  ])("that hangs is ended by %s, and its signal aborts", async (_by, end, status) => {
    const called = signal<AbortSignal>();
    const host = await chatting([], [commands({ hang: ({ abortSignal }) => called.resolve(abortSignal) ?? never })]);
    const result = host.say("/hang");
    const abortSignal = await called;
    await end(host);
    expect((await result).status).toBe(status);
    expect(abortSignal.aborted).toBe(true);
  });

  it("loads the waiting plugin whose manifest names it, and no sooner", async () => {
    const manifest = { activation: { onStartup: false }, commandAliases: [{ name: "late", kind: "runtime-slash" }] };
    let loads = 0;
    const register = (api) => {
      loads++;
      api.registerCommand({ name: "late", description: "Late", handler: () => ({ text: "here" }) });
    };
    const { say } = await chatting(["model"], [inline("lab", register, manifest)]);
    await say("/other");
    expect(loads).toBe(0);
    expect((await say("/late")).text).toBe("here");
  });

  it("holds its generation through a reload, and a later call goes to the next", async () => {
    const [entered, finish] = [signal(), signal()];
    const seen: string[] = [];
    let generations = 0;
    const register = (api) => {
      const mine = ++generations;
      api.lifecycle.onDispose(() => seen.push(`disposed ${mine}`));
      const handler = async () => {
        entered.resolve();
        await finish;
        seen.push(`answered ${mine}`);
        return { text: String(mine) };
      };
      api.registerCommand({ name: "who", description: "Who", handler });
      if (mine === 2) setImmediate(finish.resolve);
    };
    const host = await startHost({ plugins: [inline("lab", register)] });
    const first = host.chat.send("/who");
    await entered;
    await host.plugins.reload("lab");
    expect([(await first).text, (await host.chat.send("/who")).text]).toEqual(["1", "2"]);
    expect(seen).toEqual(["answered 1", "disposed 1", "answered 2"]);
  });

  it("runs once for a run id", async () => {
    let calls = 0;
    const { submit, wait } = await chatting([], [commands({ count: () => ({ text: String(++calls) }) })]);
    await submit("/count", { runId: "a" });
    await wait("a");
    expect((await submit("/count", { runId: "a" })).isRepeat).toBe(true);
    expect([(await wait("a")).text, calls]).toEqual(["1", 1]);
  });
});

describe("who may give a command", () => {
  const handler = () => ({ text: "ran" });
  const plugin = () =>
    commands({
      usual: handler,
      open: { handler, requireAuth: false },
      scoped: { handler, requiredScopes: ["operator.read"] },
    });
  const [owners, listed] = [{ ownerAllowFrom: ["irc:al"] }, { allowFrom: { irc: [42], "*": ["bo"] } }];

  it.each([
    ["/usual", {}, { id: "bo" }, true],
    ["/usual", {}, { id: "bo", isAllowed: false }, false],
    ["/open", listed, { id: "bo" }, true],
    ["/usual", listed, { id: "bo" }, false],
    ["/usual", listed, { id: "42", isAllowed: false }, true],
    ["/help", { allowFrom: { irc: [] } }, { id: "bo" }, false],
    ["/new", listed, { id: "bo" }, false],
    ["/stop", listed, { id: "bo" }, false],
    ["/usual", owners, { id: "bo" }, false],
    ["/new", owners, { id: "bo" }, true],
    ["/scoped", owners, { id: "al" }, true],
    ["/scoped", { ownerAllowFrom: ["*"] }, { id: "*" }, false],
    ["/scoped", {}, { id: "bo" }, false],
    ["/scoped", {}, { scopes: ["operator.write"] }, false],
    ["/scoped", {}, { scopes: ["operator.read"] }, true],
    ["/reset", {}, { scopes: ["operator.write"] }, false],
    ["/approve", {}, { scopes: ["operator.write"] }, false],
    ["/approve", {}, { scopes: ["operator.approvals"] }, true],
  ])("%s under %j from %j: %s", async (text, settings, sender, may) => {
    const { say } = await chatting([], [plugin()], { commands: settings });
    expect((await say(text, { sender, messageChannel: "irc" })).error?.code).toBe(
      may ? undefined : "chat_command_refused",
    );
  });

  it("commands.text: false leaves text to the model on a channel with commands of its own", async () => {
    const config = { listAccountIds: () => [], resolveAccount: () => ({}) };
    const channel = inline("rich", (api) =>
      api.registerChannel({ id: "rich", capabilities: { nativeCommands: true }, config }),
    );
    const { say } = await chatting(["model"], [plugin(), channel], { commands: { text: false } });
    expect((await say("/usual", { messageChannel: "rich" })).text).toBe("model");
    expect((await say("/usual")).text).toBe("ran");
  });
});

describe("the host's commands", () => {
  it("/help lists the plugins' too", async () => {
    const { say } = await chatting([], [commands({ mine: () => ({}) })]);
    expect((await say("/help")).text).toMatch(/^\/help - .*\/approve - .*\n\/mine - Does mine$/s);
  });

  it.each(["new", "reset"])(
    "/%s tells listeners, shows what they push, and begins anew with its text",
    async (name) => {
      const events: any[] = [];
      const listener = (event) => void [events.push(event), event.messages.push("Saved.")];
      const plugin = inline("lab", (api) => api.registerHook("command", listener, { name: "saver" }));
      const { say, model } = await chatting(["one", "two"], [plugin]);
      const before = await say("old words");
      const after = await say(`/${name} fresh words`);
      expect(after.payloads).toEqual([{ text: "Saved." }, { text: "two" }]);
      expect(after.sessionId).not.toBe(before.sessionId);
      expect(sent(model.requests[1])).toMatch(/^(?!.*(old words|\/new|\/reset)).*fresh words/);
      expect(events).toMatchObject([
        { action: name, context: { previousSessionEntry: { sessionId: before.sessionId } } },
      ]);
    },
  );

  it("a message that follows /new waits for it, and is not swept away", async () => {
    const saved = signal();
    const plugin = inline("lab", (api) => api.registerHook("command:new", () => saved, { name: "slow" }));
    const { submit, wait, say } = await chatting(["kept"], [plugin]);
    await submit("/new", { runId: "new" });
    const next = say("hello");
    saved.resolve();
    expect((await wait("new")).status).toBe("ok");
    expect(await next).toMatchObject({ status: "ok", text: "kept" });
  });

  it("/stop ends the turn and those behind it, without waiting for them", async () => {
    const actions: string[] = [];
    const plugin = inline("lab", (api) =>
      api.registerHook("command", ({ action }) => actions.push(action), { name: "l" }),
    );
    const { say, submit, wait, model } = await chatting([{ text: "so", hold: never }], [plugin]);
    for (const runId of ["a", "b"]) await submit("hello", { runId });
    await model.request(1);
    expect((await say("/stop")).text).toBe("Stopped 2 runs.");
    expect([(await wait("a")).status, (await wait("b")).status, actions]).toEqual(["aborted", "aborted", ["stop"]]);
  });

  it("/compact summarises with the user's instructions", async () => {
    const { say, model } = await chatting(["answer", "the summary", "later"]);
    expect((await say("/compact")).text).toBe("There is nothing to compact.");
    await say("first words");
    expect((await say("/compact keep the names")).text).toMatch(/^Compacted 2 messages/);
    expect(JSON.stringify(model.requests[1])).toContain("keep the names");
  });

  describe("/approve", () => {
    const guarded = () =>
      inline("lab", (api) => {
        api.registerTool(echoTool("risky"));
        api.on("before_tool_call", () => ({ requireApproval: { title: "Sure?", description: "It is risky" } }));
      });
    const script = () => [{ toolCalls: [{ name: "risky", arguments: {} }] }, "over"];

    it("answers a request that the sender has been told of, while the turn waits", async () => {
      const { client, model } = await chatting(script(), [guarded()]);
      const [user, reader] = [await client(), await client({ scopes: ["operator.read"] })];
      await user.send("go", { idempotencyKey: "turn" });
      const { payload } = await user.next(
        (frame) => frame.event === "chat" && frame.payload.runId.startsWith("plugin:"),
      );
      expect(payload.message.content[0].text).toMatch(/> Sure\?.*\/approve plugin:\S+ allow-once/s);
      expect((await user.ask(`/approve ${payload.runId} maybe`)).problem.code).toBe("request_invalid");
      await user.ask(`/approve ${payload.runId} allow-once`);
      await reader.ended("turn");
      expect(model.requests[1].messages.at(-1).content).toBe("risky");
      expect(JSON.stringify(reader.frames)).not.toContain("It is risky");
    });

    it("is not waited for from a sender who could not give it", async () => {
      const { say } = await chatting(script(), [guarded()]);
      expect((await say("go", { sender: { scopes: ["operator.write"] } })).toolSummary.failures).toBe(1);
    });
  });
});
