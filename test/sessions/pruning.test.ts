import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { newEntry } from "../../src/domain/sessions/entry.js";
import { Storage } from "../../src/services/ports/storage.js";
import { SessionEnds } from "../../src/services/sessions/session-ends.js";
import { SessionStore } from "../../src/services/sessions/session-store.js";
import { Turns } from "../../src/services/turns/turns.js";
import { HOUR, MINUTE, START, world } from "../cron/support.js";
import { signal, TOKEN } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { bench, KEY } from "./support.js";

const DAY = 24 * HOUR;
const stateless = () => `main:openai:chatcmpl_${crypto.randomUUID()}`;
const maintained = (maintenance: object) => ({ session: { maintenance } });
const api = (more: object) => ({ gateway: { http: { endpoints: { chatCompletions: { enabled: true, ...more } } } } });

/** Stores sessions, each as its key without `agent:`, its age and any more fields. */
const seed = ({ use }, ...sessions: Array<[string, number, object?]>) =>
  use(Storage).commit(
    sessions.map(([name, age, more]) => {
      const [key, rank] = [`agent:${name}`, START - age];
      const entry = newEntry({ agentId: name.split(":")[0], sessionKey: key }, crypto.randomUUID(), rank);
      return { op: "put", space: "sessions", key, rank, value: { ...entry, ...more } };
    }),
  );

const left = async ({ use }) => (await use(SessionStore).list()).map(({ sessionKey }) => sessionKey.slice(6)).sort();

/** A plugin that notes what it hears of sessions' ends. */
const witness = (heard: string[], onCleanup: () => unknown = () => {}) =>
  inline("witness", (api) => {
    api.on("session_end", ({ sessionKey, reason }) => void (reason === "deleted" && heard.push(`end ${sessionKey}`)));
    const cleanup = ({ sessionKey, reason }) =>
      reason === "delete" && heard.push(`cleanup ${sessionKey}`) && onCleanup();
    api.registerSessionExtension({ namespace: "n", description: "State", cleanup });
  });

it("deletes the session of a stateless request once its time is up, and keeps a user's", async () => {
  const { url, service, pass, run } = await bench(undefined, { config: api({ sessionRetention: "10s" }) });
  for (const user of [undefined, "ann"]) {
    const body = JSON.stringify({ user, messages: [{ role: "user", content: "Go." }] });
    const headers = { authorization: `Bearer ${TOKEN}` };
    await (await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body })).text();
  }
  const keys = async () => ((await run(service(SessionStore).list())) as any[]).map(({ sessionKey }) => sessionKey);
  await run(service(SessionEnds).prune);
  expect(await keys()).toHaveLength(3);
  await pass(10_001);
  await run(service(SessionEnds).prune);
  expect((await keys()).sort()).toEqual(["agent:main:openai-user:ann", KEY]);
});

it("prunes a minute after the start and then hourly, with cron off too, and by default only stateless sessions", async () => {
  const { host, pass, look } = await world();
  const one = await host({ config: { cron: { enabled: false } } });
  const [old, young, named] = [stateless(), stateless(), stateless()];
  await seed(one, [old, 2 * DAY], [young, DAY - HOUR], [named, 2 * DAY, { label: "Keep" }], ["main:s", 900 * DAY]);
  await look();
  expect(await left(one)).toHaveLength(4);
  await pass(MINUTE).then(look);
  expect(await left(one)).toEqual([young, named, "main:s"].sort());
  await pass(HOUR).then(look);
  expect(await left(one)).toEqual([named, "main:s"]);
});

it("keeps the newest thousand stateless sessions, which push out no other", async () => {
  const one = await (await world()).host({ config: maintained({ mode: "enforce", maxEntries: 1 }) });
  const names = Array.from({ length: 1_003 }, stateless);
  await seed(one, ["main:s", DAY], ...names.map((name, age): [string, number] => [name, age]));
  await one.use(SessionEnds).prune();
  expect(await left(one)).toEqual([...names.slice(0, 1_000), "main:s"].sort());
});

it("lets neither cron's runs nor requests that have no retention push out a conversation", async () => {
  const config = { ...api({ sessionRetention: false }), ...maintained({ mode: "enforce", maxEntries: 2 }) };
  const one = await (await world()).host({ config });
  const [request, run] = [stateless(), (id: number) => `main:cron:job:run:${id}`];
  await seed(one, ["main:a", DAY], ["main:b", DAY], [request, 1], [run(1), 2], [run(2), 3]);
  await one.use(SessionEnds).prune();
  expect(await left(one)).toEqual(["main:a", "main:b", request, run(1)].sort());
});

it.each([
  ["7d", 1],
  [false, 2],
])("sessionRetention %s keeps %i", async (sessionRetention, count) => {
  const one = await (await world()).host({ config: api({ sessionRetention }) });
  await seed(one, [stateless(), 2 * DAY], [stateless(), 8 * DAY]);
  await one.use(SessionEnds).prune();
  expect(await left(one)).toHaveLength(count);
});

it.each([
  [{ mode: "enforce", pruneAfter: "30d" }, ["main:a", "main:b"]],
  [{ mode: "enforce", pruneAfter: 2 }, ["main:a"]],
  [{ mode: "enforce", maxEntries: 1 }, ["main:a", "ops:d"]],
  [{ mode: "enforce", maxEntries: 1, preserveRecent: "7d" }, ["main:a", "main:b", "ops:d"]],
  [{ mode: "enforce", pruneAfter: 0 }, ["main:a", "main:b", "main:c", "ops:d"]],
  [{ pruneAfter: "30d" }, ["main:a", "main:b", "main:c", "ops:d"]],
])("session.maintenance %j keeps %j, main sessions and chats", async (maintenance: any, kept) => {
  const one = await (await world()).host({ config: maintained(maintenance) });
  await seed(one, ["main:a", DAY], ["main:b", 3 * DAY], ["main:c", 40 * DAY], ["ops:d", 50 * DAY]);
  await seed(one, ["main:main", 99 * DAY], ["main:irc:group:x", 99 * DAY, { chatType: "group" }]);
  await one.use(SessionEnds).prune();
  expect(await left(one)).toEqual([...kept, "main:main", "main:irc:group:x"].sort());
  expect(JSON.stringify(one.logs).includes("limits of session.maintenance: 2.")).toBe(!maintenance.mode);
});

it("refuses a limit that it cannot read", async () => {
  await expect((await world()).host({ config: maintained({ pruneAfter: "soon" }) })).rejects.toThrow(/pruneAfter/);
});

it("among hosts, ends a session once, and spares one that is in use or has been used meanwhile", async () => {
  const [asked, answer, cleaning, cleaned] = [signal(), signal(), signal(), signal()];
  const { host, settle, adjust } = await world(() => {
    asked.resolve();
    return { text: "Done.", hold: answer };
  });
  const heard: string[] = [];
  const slowly = () => {
    cleaning.resolve();
    return cleaned;
  };
  const config = maintained({ mode: "enforce", pruneAfter: "1s" });
  const open = () => host({ config, plugins: [witness(heard, slowly)] });
  const [one, two] = [await open(), await open()];
  await seed(one, ["main:old", 3 * DAY], ["main:touched", 2 * DAY]);
  const turn = two.use(Turns).run({ sessionKey: "busy", message: "Hi" });
  await asked;
  await adjust(2_000);

  const pruning = one.use(SessionEnds).prune();
  await cleaning;
  await two.use(SessionEnds).prune();
  const touch = (entry) => ({ entry: { ...entry, updatedAt: START + 2_000 } });
  await Effect.runPromise(two.get(SessionStore).update("agent:main:touched", touch));
  cleaned.resolve();
  await pruning;
  expect(await left(one)).toEqual(["main:busy", "main:touched"]);
  answer.resolve();
  expect(await turn).toMatchObject({ status: "ok" });
  await settle();
  expect(heard.sort()).toEqual(["cleanup agent:main:old", "end agent:main:old"]);
});
