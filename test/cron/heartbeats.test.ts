import { expect, it } from "vitest";
import { Turns } from "../../src/services/turns/turns.js";
import { signal } from "../protocol/support.js";
import { trusted } from "../turns/support.js";
import { after, eventJob, HOUR, MINUTE, world } from "./support.js";

const withSystem = async (script?: any, register: (api: any) => unknown = () => {}) => {
  const made = await world(script);
  let system: any;
  const plugin = trusted((api) => {
    system = api.runtime.system;
    register(api);
  });
  const host = await made.host({ plugins: [plugin] });
  return { ...made, ...host, system, send: (message: string) => host.use(Turns).run({ message }) };
};

it("a reminder wakes the main session, even if its host stops right after recording the run", async () => {
  const { host, pass, model, lastPrompt } = await world();
  const first = await host();
  await first.cron.add(eventJob(after(MINUTE)));
  await pass(MINUTE);
  expect(await first.cron.runs()).toMatchObject([{ status: "ok" }]);
  await first.close();
  expect(model.requests).toHaveLength(0);
  const [a, b] = [await host(), await host()];
  await pass(0, 1000, 1000, MINUTE);
  expect(model.requests).toHaveLength(1);
  expect(lastPrompt()).toContain("System: [2030-01-01T00:01:00Z] Water the plants.");
  expect([...a.heard("heartbeat"), ...b.heard("heartbeat")]).toMatchObject([{ reason: "no-target", preview: "Done." }]);
});

it("a system event leads prompts until a model has answered it", async () => {
  const { system, send, lastPrompt } = await withSystem([{ status: 400 }, "Yes.", "Yes."]);
  const leave = (text: string) => system.enqueueSystemEvent(text, { sessionKey: "main" });
  expect(["one\ntwo", "one\ntwo", " "].map(leave)).toEqual([true, false, false]);
  await send("First");
  await send("Second");
  expect(lastPrompt()).toContain("] one\nSystem: two\n\nSecond");
  await send("Third");
  expect(lastPrompt()).toBe("user: Third");
  expect(() => system.enqueueSystemEvent("x", {})).toThrow("options.sessionKey");
  expect(() => Array.from({ length: 101 }, (_, n) => leave(`n${n}`))).toThrow("100 system events");
});

it("a plugin that answers a heartbeat is shown its events, and uses them up", async () => {
  const bodies: string[] = [];
  const { system, model } = await withSystem([], (api) =>
    api.on("before_agent_reply", ({ cleanedBody }) => ({ handled: bodies.push(cleanedBody) > 0 })),
  );
  system.enqueueSystemEvent("dream", { sessionKey: "main" });
  expect(await system.runHeartbeatOnce()).toEqual({ status: "ran", durationMs: 0 });
  await system.runHeartbeatOnce();
  expect(bodies.map((body) => body.includes("dream"))).toEqual([true, false]);
  expect(model.requests).toHaveLength(0);
});

it("requests that come together make one turn, which waits for the session", async () => {
  const hold = signal();
  const { system, send, model, adjust, pass, heard } = await withSystem([{ text: "Hi", hold }, "HEARTBEAT_OK"]);
  const turn = send("Hello");
  await model.request(1);
  system.requestHeartbeat({ reason: "mail" });
  system.requestHeartbeatNow();
  await adjust(1000);
  expect(await system.runHeartbeatOnce()).toEqual({ status: "skipped", reason: "requests-in-flight" });
  hold.resolve();
  await turn;
  await pass(1000, MINUTE);
  expect(heard("heartbeat")).toMatchObject([{ status: "ok-token" }]);
});

it("a plugin that asks from every heartbeat gets five a minute", async () => {
  const { system, pass, model } = await withSystem(undefined, (api) =>
    api.on("agent_end", () => api.runtime.system.requestHeartbeat()),
  );
  system.requestHeartbeat();
  await pass(...Array(12).fill(1000));
  expect(model.requests).toHaveLength(5);
});

it.each([[{}], [{ heartbeat: { prompt: "Look." } }], [{ heartbeat: { every: "0m" } }]])(
  "there is no periodic heartbeat with %j",
  async (defaults) => {
    const { host, pass, model } = await world();
    await host({ defaults });
    await pass(0, 48 * HOUR);
    expect(model.requests).toHaveLength(0);
  },
);

it("a periodic heartbeat runs once among hosts, for the agents that have one, in their active hours", async () => {
  const { host, pass, model, lastPrompt } = await world();
  const seen: any[] = [];
  const plugin = trusted((api) =>
    api.on("heartbeat_prompt_contribution", (_event, { trigger, sessionKey }) => {
      seen.push(`${trigger} ${sessionKey}`);
    }),
  );
  const heartbeat = { model: "mock/m2", activeHours: { start: "02:00", end: "04:00", timezone: "UTC" } };
  const options = {
    plugins: [plugin],
    defaults: { heartbeat: { every: "1h", prompt: "Look." } },
    config: { agents: { entries: { main: {}, ops: { heartbeat } } } },
  };
  await host(options);
  await host(options);
  await pass(0, HOUR, HOUR, HOUR, HOUR, HOUR);
  expect(seen).toEqual(Array(2).fill("heartbeat agent:ops:main"));
  expect(lastPrompt()).toBe("user: Look.");
  expect(model.requests[0].model).toBe("m2");
});
