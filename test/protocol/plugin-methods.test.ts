import { expect, it } from "vitest";
import { aborted } from "../http/support.js";
import { connect, gateway, lab, signal, TOKEN } from "./support.js";

const open = async (methods: Record<string, any>) => {
  const server = await gateway({ plugins: [lab(methods)] });
  return { server, ...(await connect(server)) };
};

const answerOf = async (handler) => {
  const { type: _type, id: _id, ...answer } = await (await open({ "lab.m": handler })).call("lab.m", { n: 1 });
  return answer;
};

const throwing = (thrown: unknown) => () => {
  throw thrown;
};

const OWN_ERROR = { code: "LAB_FULL", message: "no room", details: { free: 0 } };

it.each([
  ["responds", ({ params, respond }) => respond(true, params), { ok: true, payload: { n: 1 } }],
  ["responds with nothing", ({ respond }) => respond(true), { ok: true }],
  ["responds after returning", ({ respond }) => void setImmediate(respond, true, 2), { ok: true, payload: 2 }],
  ["returns a value", async () => ({ a: 1 }), { ok: true, payload: { a: 1 } }],
  ["returns null", () => null, { ok: true, payload: null }],
  ["gives its own error", ({ respond }) => respond(false, undefined, OWN_ERROR), { ok: false, error: OWN_ERROR }],
  [
    "gives an Error",
    ({ respond }) => respond(false, undefined, Object.assign(new Error("no room"), { code: "LAB_FULL" })),
    { ok: false, error: { code: "LAB_FULL", message: "no room" } },
  ],
  ["answers with a secret", () => TOKEN, { ok: true, payload: TOKEN }],
])("answers for a handler that %s", async (_name, handler, answer) => expect(await answerOf(handler)).toEqual(answer));

it.each([
  ["throws", throwing(new Error("method failure")), "Error: method failure"],
  ["rejects with a string", () => Promise.reject("no"), "no"],
  ["throws the secret", throwing(new Error(`with ${TOKEN}`)), expect.not.stringContaining(TOKEN)],
  [
    "answers with a cycle",
    ({ params }) => Object.assign(params, { params }),
    expect.stringContaining("cannot be written as JSON"),
  ],
])("answers UNAVAILABLE for a handler that %s", async (_name, handler, message) =>
  expect(await answerOf(handler)).toMatchObject({ ok: false, error: { code: "UNAVAILABLE", message } }),
);

it.each([
  ["its error", [undefined, { code: "X", message: `with ${TOKEN}`, details: { sent: [TOKEN] } }]],
  ["its payload", [{ error: `with ${TOKEN}` }]],
  ["an Error", [undefined, new Error(`with ${TOKEN}`)]],
])("masks a secret that a refusal has in %s", async (_name, said) => {
  const answer = JSON.stringify(await answerOf(({ respond }) => respond(false, ...said)));
  expect(answer).toContain("with ***");
  expect(answer).not.toContain(TOKEN);
});

it("sends each respond in order, and no more for what is then returned or thrown", async () => {
  const { call, frames, next, server } = await open({
    "lab.twice": ({ respond }) => {
      respond(true, "accepted");
      respond(true, "done");
      return "ignored";
    },
    "lab.late": ({ respond }) => {
      respond(true, "fine");
      throw new Error("too late");
    },
  });
  expect([(await call("lab.twice")).payload, (await next()).payload]).toEqual(["accepted", "done"]);
  expect((await call("lab.late")).payload).toBe("fine");
  expect((await call("status")).payload.work.request).toBe(1);
  expect(frames).toEqual([]);
  expect(server.logs.map(({ diagnostic }) => diagnostic)).toContainEqual(
    expect.objectContaining({ code: "method_failed", pluginId: "lab", message: expect.stringContaining("too late") }),
  );
});

it("gives up after 5 minutes on a handler that returned and never answers", async () => {
  const { call, server } = await open({ "lab.never": () => {} });
  // The socket has to answer pings while the time passes.
  const answer = call("lab.never");
  for (let passed = 0; passed < 300_000; passed += 15_000) {
    expect((await call("status")).payload.work.request).toBe(2);
    await call("health");
    await server.pass(15_000);
  }
  expect((await answer).error).toMatchObject({
    code: "UNAVAILABLE",
    message: expect.stringContaining("never answered"),
  });
  expect(server.activity.census().request).toBe(0);
});

it("aborts the handler's signal when its caller goes", async () => {
  const began = signal();
  const { send, socket } = await open({ "lab.slow": (options) => new Promise(() => began.resolve(options.signal)) });
  send({ type: "req", id: "1", method: "lab.slow" });
  const given = await began;
  expect(given.aborted).toBe(false);
  socket.terminate();
  expect(await aborted(given)).toBe(true);
});

it("shows the handler its client, without the secret, and lets it change nothing", async () => {
  const server = await gateway({
    plugins: [
      lab({
        "lab.who": [({ client }) => client.connect.scopes.push("operator.admin") && client, { scope: "operator.read" }],
      }),
    ],
  });
  const { call, hello } = await connect(server, { scopes: ["operator.read"] });
  const { payload } = await call("lab.who");
  expect(payload).toMatchObject({ connId: hello.payload.server.connId, clientIp: "127.0.0.1" });
  expect(JSON.stringify(payload)).not.toContain(TOKEN);
  expect((await call("plugins.reload")).error.code).toBe("FORBIDDEN");
});

it("needs admin by default, and always in the reserved namespaces", async () => {
  const forReaders = [() => "ran", { scope: "operator.read" }];
  const reserved = ["config.x", "exec.approvals.x", "wizard.x", "update.x"];
  const { server, call: asAdmin } = await open({
    "lab.default": () => "ran",
    ...Object.fromEntries([...reserved, "configure.x", "health"].map((name) => [name, forReaders])),
  });
  const { call } = await connect(server, { scopes: ["operator.write"] });
  for (const name of ["lab.default", ...reserved]) {
    expect((await call(name)).error.details.missingScope).toBe("operator.admin");
    expect((await asAdmin(name)).payload).toBe("ran");
  }
  expect((await call("configure.x")).payload).toBe("ran");
  expect((await call("health")).payload.ok).toBe(true);
});

it("broadcasts plugin.* events to writers, and drops other names with a warning", async () => {
  const writer = await open({
    "lab.emit": ({ params, context }) => context.broadcast(params.event, { n: 1 }) ?? true,
    "lab.mine": ({ client, context }) =>
      context.broadcastToConnIds("plugin.lab.you", 2, new Set([client.connId])) ?? true,
  });
  const other = await connect(writer.server);
  const reader = await connect(writer.server, { scopes: ["operator.read"] });
  for (const event of ["lab.ping", "shutdown", "plugin.approval.requested", "plugin.lab.ping"])
    await writer.call("lab.emit", { event });
  await writer.call("lab.mine");
  await Promise.all([other.call("health"), reader.call("health")]);
  const ping = { type: "event", event: "plugin.lab.ping", payload: { n: 1 }, seq: 1 };
  expect(writer.frames).toEqual([ping, { type: "event", event: "plugin.lab.you", payload: 2, seq: 2 }]);
  expect([other.frames, reader.frames]).toEqual([[ping], []]);
  expect(writer.server.logs.filter(({ diagnostic }) => diagnostic?.code === "event_dropped")).toHaveLength(3);
});

it("answers a call that is under way before it says shutdown, and refuses new ones", async () => {
  const [began, finish] = [signal(), signal()];
  const { call, server, closed, frames } = await open({ "lab.slow": () => began.resolve() ?? finish });
  const slow = call("lab.slow");
  await began;
  const closing = server.close();
  await expect.poll(async () => (await call("health")).error).toMatchObject({ code: "UNAVAILABLE", retryable: true });
  expect((await call("lab.slow")).error.retryable).toBe(true);
  expect(frames).toEqual([]);
  finish.resolve("done");
  expect((await slow).payload).toBe("done");
  await closing;
  expect((await closed).code).toBe(1012);
});
