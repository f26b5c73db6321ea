import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { PASSWORD } from "../../bench/hosts/postgres.mjs";
import { Replicas } from "../../src/services/host/replicas.js";
import { bearer, serve, TOKEN } from "../http/support.js";
import { connect, gateway, signal } from "../protocol/support.js";
import { inline, refusal, startHost } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { startCollector } from "../telemetry/collector.js";
import { newDatabase, wireTo } from "./support.js";

/** A host, with a plugin's view of it. */
const hostOn = async (storage: unknown, options: any = {}) => {
  const apis: any[] = [];
  const plugins = [inline("keeper", (given) => void apis.push(given), {}, true)];
  const host = await startHost({ plugins, ...options, config: { storage, ...options.config } });
  const [api] = apis;
  const notes = api.runtime.state.openKeyedStore({ namespace: "notes", maxEntries: 100 });
  return { host, api, notes };
};

it("hosts with one storage.url share their state, however it is spelt, and make no file", async () => {
  const url = await newDatabase();
  const env = { DATABASE: url };
  const first = await hostOn({ url });
  await first.notes.register("a", 1);
  for (const spelt of ["${DATABASE}", { source: "env", id: "DATABASE" }]) {
    expect(await (await hostOn({ url: spelt }, { env })).notes.lookup("a")).toBe(1);
  }
  expect(existsSync(join(first.host.stateDir, "chela.sqlite"))).toBe(false);
  for (const storage of ["sqlite", "memory"]) {
    expect(await (await hostOn({ url }, { storage })).notes.lookup("a")).toBeUndefined();
  }
});

it("plugins' synchronous calls are served, and fail while the database is away", async () => {
  const url = await newDatabase();
  const model = await scriptedModel(["Hello.", "Noted."]);
  const [one, two] = [await hostOn({ url }, { config: model.config }), await hostOn({ url })];
  const sessionKey = "agent:main:main";
  const { state, system, agent } = two.api.runtime;
  const notes = state.openSyncKeyedStore({ namespace: "notes", maxEntries: 100 });
  await one.notes.register("a", 1);
  notes.register("b", notes.lookup("a") + 1);
  expect([notes.registerIfAbsent("b", 9), notes.entries().length, await one.notes.lookup("b")]).toEqual([false, 2, 2]);

  await one.host.chat.send("Hi", { sessionKey });
  expect(agent.session.getSessionEntry({ sessionKey }).sessionId).toEqual(expect.any(String));
  expect(system.enqueueSystemEvent("The kettle boiled.", { sessionKey })).toBe(true);
  await one.host.chat.send("Well?", { sessionKey });
  expect(JSON.stringify(model.requests[1].messages)).toContain("The kettle boiled.");

  const wire = await wireTo(url);
  wire.cut();
  const away = await hostOn({ url: wire.url });
  expect(() => away.api.runtime.agent.session.getSessionEntry({ sessionKey })).toThrow(
    expect.objectContaining({ code: "storage_unavailable" }),
  );
});

it("a gateway says that the database is away, refuses what needs it, and recovers", async () => {
  const wire = await wireTo(await newDatabase());
  const model = await scriptedModel(["One.", "Two."]);
  const collector = await startCollector();
  const http = { endpoints: { chatCompletions: { enabled: true } } };
  const config = { ...model.config, ...collector.config(), gateway: { http }, storage: { url: wire.url } };
  wire.cut();
  const { host, url, get, send, invoke } = await serve({ config });
  const client = await connect({ ws: url.replace("http", "ws") });
  const body = JSON.stringify({ model: "openclaw", user: "ann", messages: [{ role: "user", content: "Hi" }] });
  const complete = () => send("POST", "/v1/chat/completions", bearer(TOKEN), body);

  for (const answer of ["One.", "Two."]) {
    await expect.poll(() => get("/readyz")).toMatch(/^503 .*"failing":\["storage"\]/);
    expect([await get("/healthz"), await get("/startupz")].join()).toMatch(/^200 .*,200 /);
    expect((await invoke({ name: "echo" })).status).toBe(200);
    expect(await complete()).toMatchObject({ status: 503, json: { error: { code: "storage_unavailable" } } });
    for (const [method, params] of Object.entries({
      "sessions.list": {},
      "chat.send": { sessionKey: "main", message: "Hi", idempotencyKey: answer },
    })) {
      expect((await client.call(method, params)).error).toMatchObject({ code: "UNAVAILABLE", retryable: true });
    }
    expect((await client.call("status")).payload.storage).toEqual({ kind: "postgres", up: false, replicas: 1 });
    wire.mend();
    await expect.poll(() => get("/readyz")).toMatch(/^200/);
    expect((await complete()).json.choices[0].message.content).toBe(answer);
    if (answer === "One.") wire.cut();
  }
  const told = host.logs.map(({ message }) =>
    /^The database (is back|\S+ is unavailable)/.exec(message)?.[1].slice(-4),
  );
  expect(told.filter(Boolean)).toEqual(["able", "back", "able", "back"]);
  await host.close();
  const reading = (name: string) => collector.points(`chela.storage.${name}`).map(({ asInt }) => Number(asInt))[0];
  expect(["up", "replicas", "outages"].map(reading)).toEqual([1, 1, 1]);
  expect(reading("statements")).toBeGreaterThan(0);
});

describe("a start", () => {
  it("is stopped by a setting that waiting cannot mend, with its cause and without the password", async () => {
    const url = await newDatabase();
    const cases: Array<[unknown, string, RegExp]> = [
      [{ url: url.replace(PASSWORD, `${PASSWORD}x`) }, "storage_denied", /refuses the password/],
      [{ url: url.replace(`:${PASSWORD}`, "") }, "storage_denied", /refuses the password/],
      [{ url: `${url}_gone` }, "storage_denied", /does not exist/],
      [{ url: url.replace(PASSWORD, `1/${PASSWORD}`) }, "storage_url_invalid", /not percent-encoded/],
      [{ url: `${url}?sslmode=require&sslrootcert=none.pem` }, "storage_url_invalid", /cannot be read/],
      [{ url: "" }, "storage_url_invalid", /does not start with/],
      [{ url: "${UNSET}" }, "config_env_missing", /UNSET/],
      [{ url: { source: "env", id: "UNSET" } }, "secret_unresolved", /UNSET/],
      [{ uri: url }, "config_invalid", /storage\.uri is not allowed/],
      [{ url: [url] }, "config_invalid", /storage\.url must be a URL/],
      [url, "config_invalid", /storage must be/],
    ];
    for (const [storage, code, cause] of cases) {
      const error = await refusal(startHost({ config: { storage } }));
      expect([error.code, error.message]).toEqual([code, expect.stringMatching(cause)]);
      expect(JSON.stringify(error) + error.stack).not.toContain(PASSWORD);
    }
  });

  it("makes the password known, so that a plugin cannot log it", async () => {
    const url = await newDatabase();
    const inQuery = `${url.replace(`:${PASSWORD}`, "")}?password=${PASSWORD.replaceAll("-", "%2D")}`;
    for (const spelt of [url, inQuery, { source: "env", id: "DATABASE" }]) {
      const { host, api } = await hostOn({ url: spelt }, { env: { DATABASE: url } });
      api.logger.warn(`seen ${JSON.stringify(api.config)} and ${PASSWORD}`);
      expect(host.logs.at(-1).message).toMatch(/^seen /);
      expect(JSON.stringify(host.logs)).not.toMatch(/the(-|%2D)database/);
    }
  });
});

it("replicas hear of each other's coming and going, and a question ends when its replica leaves", async () => {
  const url = await newDatabase();
  const wire = await wireTo(url);
  const replica = async (url: string): Promise<any> => {
    const replicas: any = Context.get((await gateway({ config: { storage: { url } } })).services, Replicas as any);
    const changes: string[] = [];
    replicas.watch(({ type }) => changes.push(type));
    return { ...replicas, changes };
  };
  const [asker, quick, mute] = [await replica(url), await replica(url), await replica(wire.url)];
  await expect.poll(() => asker.changes).toEqual(["joined", "joined"]);
  const asked = signal();
  quick.answer("double", (text) => Effect.succeed(text + text));
  mute.answer("double", () => Effect.zipRight(Effect.sync(asked.resolve), Effect.never));
  const answers = Effect.runPromise(asker.ask("double", "é".repeat(9_000), { withinMs: 600_000 }));
  await asked;
  wire.cut();
  expect(await answers).toEqual(["é".repeat(18_000)]);
  wire.mend();
  await expect.poll(() => asker.changes).toEqual(["joined", "joined", "left", "joined"]);
  await expect.poll(() => mute.changes.filter((type) => ["lost", "back"].includes(type))).toEqual(["lost", "back"]);
});
