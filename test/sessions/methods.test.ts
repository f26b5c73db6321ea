import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { StorageError } from "../../src/domain/storage/records.js";
import { Storage } from "../../src/services/ports/storage.js";
import { connect } from "../protocol/support.js";
import { bench, KEY, manySessions } from "./support.js";

it("lists in pages, the latest first, and reads no more than the page", async () => {
  const { ask, pass, service } = await bench();
  for (const key of ["a", "b", "agent:ops:c"]) {
    await pass(60_000);
    await ask("sessions.create", { key, label: `Label ${key}` });
  }
  const keys = async (params: object) => (await ask("sessions.list", params)).sessions.map(({ key }) => key.at(-1));
  expect(await keys({ limit: 2, offset: 2 })).toEqual(["a", "s"]);
  expect(await keys({ agentId: "ops" })).toEqual(["c"]);
  expect(await keys({ search: "LABEL B" })).toEqual(["b"]);
  expect(await keys({ activeMinutes: 1 })).toEqual(["c", "b"]);

  const storage = service(Storage);
  const [list, limits] = [storage.list, [] as unknown[]];
  storage.list = (space, query) => {
    if (space === "sessions") limits.push(query.limit);
    return list.call(storage, space, query);
  };
  expect(await ask("sessions.list", { limit: 3 })).toMatchObject({
    count: 3,
    totalCount: 4,
    nextOffset: 3,
    hasMore: true,
    defaults: { modelProvider: "mock", model: "m1" },
  });
  expect(limits).toEqual([3]);
});

it("filters in slices, lets other work run between them, and misses no session that changes meanwhile", async () => {
  const { ask, service } = await bench();
  const storage = service(Storage);
  const writes = manySessions(1000);
  await Effect.runPromise(storage.commit(writes));
  const [list, steps] = [storage.list, [] as unknown[]];
  storage.list = (space, query) => {
    if (space !== "sessions") return list.call(storage, space, query);
    steps.push(query.limit);
    setImmediate(() => {
      steps.push("other work");
      Effect.runSync(storage.commit([{ ...writes[1], rank: 9e12, value: { ...writes[1].value, updatedAt: 9e12 } }]));
    });
    return list.call(storage, space, query);
  };
  const { sessions, totalCount } = await ask("sessions.list", { search: "TICKET", limit: 3 });
  expect([totalCount, ...sessions.map(({ label }) => label)]).toEqual([1000, "Ticket 1", "Ticket 999", "Ticket 998"]);
  expect(steps.slice(0, 4)).toEqual([250, "other work", 250, "other work"]);
});

it("masks a secret in a catalog, a transcript and an extension, and in a preview where the cut falls inside it", async () => {
  const apiKey = "sk-0123456789-very-secret";
  const text = `My key is ${apiKey}, and more`;
  const nextCursor = "page=2&token=0123456789abcdefghij";
  const catalog = {
    id: "c",
    label: "C",
    list: () => [{ error: { message: text } }],
    read: () => ({ items: [{ text }], nextCursor }),
  };
  const config = { gateway: { remote: { token: apiKey } } };
  const register = (api) => {
    api.registerSessionCatalog(catalog);
    api.registerSessionExtension({ namespace: "note", description: "A note" });
  };
  const { ask, turn } = await bench(register, { config });
  await turn(text);
  await ask("sessions.pluginPatch", { key: KEY, pluginId: "lab", namespace: "note", value: { text } });
  const answers = [
    await ask("sessions.catalog.list"),
    await ask("sessions.catalog.read", { catalogId: "c", hostId: "h", threadId: "t" }),
    await ask("sessions.preview", { keys: [KEY], maxChars: 20 }),
    await ask("sessions.list", { includeDerivedTitles: true }),
    await ask("sessions.get", { key: KEY }),
    await ask("sessions.describe", { key: KEY }),
  ];
  expect(answers[1].nextCursor).toBe(nextCursor);
  for (const answer of answers) expect(JSON.stringify(answer)).toMatch(/My key is (?!sk-0)/);
});

it("describes, resolves and previews a session", async () => {
  const { ask, turn } = await bench();
  const { sessionId } = await turn("q".repeat(30));
  await ask("sessions.patch", { key: KEY, label: "Mine" });
  expect((await ask("sessions.describe", { key: "s", includeLastMessage: true })).session).toMatchObject({
    key: KEY,
    messageCount: 2,
    model: "m1",
    lastMessagePreview: "ok",
  });
  for (const by of [{ key: "s" }, { sessionId }, { label: "Mine" }]) {
    expect(await ask("sessions.resolve", by)).toEqual({ ok: true, key: KEY, agentId: "main" });
  }
  expect(await ask("sessions.resolve", { label: "No", allowMissing: true })).toEqual({ ok: false });
  expect((await ask("sessions.resolve", {})).code).toBe("INVALID_REQUEST");
  expect((await ask("sessions.preview", { keys: [KEY, "no"], maxChars: 20 })).previews).toMatchObject([
    { status: "ok", items: [{ role: "user", text: `${"q".repeat(19)}…` }, { text: "ok" }] },
    { status: "missing" },
  ]);
  expect((await ask("sessions.get", { key: KEY, limit: 1 })).messages).toMatchObject([{ role: "assistant" }]);
});

it("patches a session's choices, tells plugins, and refuses bad ones without making a session", async () => {
  const patches: any[] = [];
  const { ask, turn, model } = await bench(
    (api) => api.registerHook("session:patch", ({ context }) => void patches.push(context.patch), { name: "p" }),
    { config: { hooks: { internal: { enabled: true } } } },
  );
  const patch = { key: KEY, label: "Mine", model: "mock/m2", thinkingLevel: "low" };
  expect((await ask("sessions.patch", patch)).resolved).toEqual({ modelProvider: "mock", model: "m2" });
  await turn();
  await ask("sessions.patch", { key: KEY, model: null });
  await turn();
  expect(model.requests.map((request) => request.model)).toEqual(["m2", "m1"]);
  expect(patches[0]).toEqual(patch);
  for (const bad of [{ label: "Mine" }, { model: "nowhere/x" }, { thinkingLevel: "deep" }, { label: " " }]) {
    expect((await ask("sessions.patch", { key: "new", ...bad })).code).toBe("INVALID_REQUEST");
  }
  expect((await ask("sessions.list")).totalCount).toBe(1);
});

it("compacts a session that has messages", async () => {
  const { ask, turn } = await bench();
  expect(await ask("sessions.compact", { key: KEY })).toMatchObject({ compacted: false });
  await turn();
  expect(await ask("sessions.compact", { key: KEY })).toMatchObject({ ok: true, compacted: true });
  expect((await ask("sessions.describe", { key: KEY })).session.compactionCount).toBe(1);
});

it("sends a session's messages to the connection that follows it, until it stops", async () => {
  const host = await bench();
  const { ask, client, turn } = host;
  const other = await connect(host);
  expect(await ask("sessions.messages.subscribe", { key: "x" })).toEqual({ subscribed: true, key: "agent:main:x" });
  for (const sessionKey of ["x", "y"]) await turn("hi", { sessionKey });
  await ask("sessions.messages.unsubscribe", { key: "x" });
  await turn("hi", { sessionKey: "x" });
  await Promise.all([ask("health"), other.call("health")]);
  const heard = ({ frames }) => frames.flatMap(({ event, payload }) => (event === "session.message" ? payload : []));
  expect(heard(client)).toMatchObject([
    { sessionKey: "agent:main:x", messageSeq: 1, message: { role: "user" } },
    { sessionKey: "agent:main:x", messageSeq: 2, message: { role: "assistant" } },
  ]);
  expect(heard(other)).toEqual([]);
});

it("tells subscribers, and nobody else, of each change", async () => {
  const host = await bench();
  const { ask, client, turn } = host;
  const other = await connect(host);
  expect(await ask("sessions.subscribe")).toEqual({ subscribed: true });
  await ask("sessions.create", { key: "x" });
  await ask("sessions.patch", { key: "x", label: "X" });
  await turn("hi", { sessionKey: "x" });
  await ask("sessions.reset", { key: "x" });
  await ask("sessions.delete", { key: "x" });
  await other.call("health");
  const reasons = ({ frames }) =>
    frames.flatMap(({ event, payload }) => (event === "sessions.changed" ? payload.reason : []));
  expect(reasons(client)).toEqual(["create", "patch", "message", "message", "reset", "delete"]);
  expect(reasons(other)).toEqual([]);
});

it("lets a writer neither reset, delete, compact nor set a plugin's state", async () => {
  const { call } = await connect(await bench(), { scopes: ["operator.write"] });
  for (const method of ["reset", "delete", "compact", "pluginPatch"]) {
    expect((await call(`sessions.${method}`, { key: KEY })).error.message).toBe("missing scope: operator.admin");
  }
});

it("answers UNAVAILABLE, and keeps the session, when the store cannot be written", async () => {
  const { ask, service } = await bench();
  service(Storage).commit = () =>
    new StorageError({ code: "storage_full", message: "The disk is full.", fix: "" } as any);
  expect(await ask("sessions.delete", { key: KEY })).toMatchObject({ code: "UNAVAILABLE" });
  expect((await ask("sessions.list")).count).toBe(1);
});
