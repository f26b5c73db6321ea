/** The hosts' clocks stand still, so every take-over here is by news and not by the poll. */
import { createHmac } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { expect, it, vi } from "vitest";
import { registerPluginHttpRoute } from "../../src/adapters/plugin-sdk/webhook-ingress.js";
import { toolHost } from "../../src/adapters/presets/cli.js";
import { promiseChannels } from "../../src/adapters/presets/promise-channels.js";
import { openHost } from "../../src/adapters/presets/promise-core.js";
import { fakeChannel } from "../../src/adapters/testing/public.js";
import { Channels } from "../../src/services/channels/channels.js";
import { Replicas } from "../../src/services/host/replicas.js";
import { Storage } from "../../src/services/ports/storage.js";
import { channelPlugin, SECOND, untilAborted } from "../channels/support.js";
import { connect, gateway, signal, TOKEN } from "../protocol/support.js";
import { hostOptions, inline } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { newDatabase, wireTo } from "./support.js";

const replica = async (database: string, plugins: any[], config = {}) => {
  const wire = await wireTo(database);
  const workspace = scratch();
  const host = await gateway({
    plugins,
    // A busy machine must not pass for a lost replica.
    config: { storage: { url: wire.url, presenceTimeoutMs: 60_000 }, agents: { defaults: { workspace } }, ...config },
  });
  const { call } = await connect(host);
  const replicas = Context.get(host.services, Replicas as any) as Replicas["Type"];
  const account = async () => (await call("channels.status", { channel: "line" })).payload.channelAccounts.line[0];
  const send = (more = {}) =>
    call("send", { channel: "line", to: "al", message: "Hi", idempotencyKey: crypto.randomUUID(), ...more });
  return { ...host, wire, workspace, call, replicas, account, send };
};

/** Replicas of a channel that sends only through its live connection. The first of them owns it. */
const group = async (names: string[], { onStart = (_context, _api) => {}, hold = {} as any, config = {} } = {}) => {
  const database = await newDatabase();
  const steps: string[] = [];
  const sent: any[] = [];
  const live = new Set<string>();
  const pluginOf = (name: string, needsConnection = true) => {
    let api: any;
    const send = async ({ text, mediaUrl }) => {
      if (needsConnection && !live.has(name)) throw new Error("There is no connection.");
      sent.push({ by: name, text, ...(mediaUrl && { mediaUrl }) });
      await hold.send;
      return { messageId: `m${sent.length}` };
    };
    const startAccount = async (context) => {
      steps.push(`${name} up`);
      live.add(name);
      context.setStatus({ connected: true });
      const undo: any = onStart(context, api);
      await untilAborted(context);
      undo?.();
      await hold.stop?.();
      live.delete(name);
      steps.push(`${name} down`);
    };
    const { manifest, entry } = channelPlugin("line", {
      gateway: { startAccount },
      outbound: { sendText: send, sendMedia: send },
      pairing: { idLabel: "nick", notifyApproval: () => send({ text: "Approved", mediaUrl: undefined }) },
      status: { probeAccount: () => ({ ok: true, by: name }) },
    });
    const register = (given) => {
      api = given;
      entry.register(given);
    };
    return inline("line", register, manifest);
  };
  const hosts: Awaited<ReturnType<typeof replica>>[] = [];
  const add = async (name: string) => {
    const host = await replica(database, [pluginOf(name)], config);
    if (hosts.push(host) > 1) await expect.poll(host.replicas.others).not.toEqual([]);
    return host;
  };
  for (const name of names) await add(name);
  return { database, hosts, steps, sent, live, pluginOf, add };
};

it("runs an account on one replica, shows it on all, and hands it over only after its stop has ended", async () => {
  const [stopping, stopped] = [signal(), signal()];
  const stop = () => {
    stopping.resolve();
    return stopped;
  };
  const { hosts, steps } = await group(["a", "b"], { hold: { stop } });
  const [a, b] = hosts;
  expect(await b.account()).toMatchObject({ running: true, connected: true, replica: a.replicas.id() });
  const probed = await b.call("channels.status", { probe: true });
  expect(probed.payload.channelAccounts.line[0].probe).toEqual({ ok: true, by: "a" });
  expect((await fetch(`${b.url}/readyz`)).status).toBe(200);

  const closing = a.close();
  await stopping;
  // It has b try for the claim.
  await b.call("channels.start", { channel: "line" });
  expect(steps).toEqual(["a up"]);
  stopped.resolve();
  await closing;
  await expect.poll(() => steps).toEqual(["a up", "a down", "b up"]);
});

it("stops on losing the database, is taken over by one neighbour with all its accounts, and competes again", async () => {
  const config = { channels: { line: { accounts: { one: {}, two: {} } } } };
  const { hosts, steps, live } = await group(["a", "b", "c"], { config });
  const [a, b, c] = hosts;
  a.wire.cut();
  await expect.poll(() => steps.length).toBe(6);
  const heir = live.has("b") ? "b" : "c";
  expect(steps.toSorted()).toEqual(["a down", "a down", "a up", "a up", `${heir} up`, `${heir} up`]);
  await expect.poll(a.account).toMatchObject({ running: false, restartPending: true, lastError: expect.any(String) });

  a.wire.mend();
  await expect.poll(a.account).toMatchObject({ running: true, replica: { b, c }[heir].replicas.id() });
  b.wire.cut();
  c.wire.cut();
  await expect.poll(() => [...live]).toEqual(["a"]);
});

it("never runs two at once through reloads, and is left with one", async () => {
  const { hosts, steps, live } = await group(["a", "b"]);
  for (const host of [...hosts, ...hosts]) {
    expect(await host.call("plugins.reload", { plugins: [{ pluginId: "line" }] })).toMatchObject({ ok: true });
    await expect.poll(() => live.size).toBe(1);
  }
  expect(steps.length).toBeGreaterThan(2);
  expect(steps.join()).toMatch(/^(([ab]) up,\2 down,)+[ab] up$/);
});

it("applies an operator's stop and start to the group, whichever replica is told", async () => {
  const { hosts, steps, add } = await group(["a", "b"]);
  const [a, b] = hosts;
  expect((await b.call("channels.stop", { channel: "line" })).payload).toMatchObject({ stopped: true });
  expect(steps).toEqual(["a up", "a down"]);
  await a.close();
  await expect.poll(b.account).toMatchObject({ running: false, replica: b.replicas.id() });
  const c = await add("c");
  expect(steps).toEqual(["a up", "a down"]);

  expect((await c.call("channels.start", { channel: "line" })).payload).toMatchObject({ started: true });
  await c.call("channels.stop", { channel: "line" });
  await c.call("plugins.reload", { plugins: [{ pluginId: "line" }] });
  await expect.poll(() => steps).toEqual(["a up", "a down", "b up", "b down", "b up"]);
});

it("sends through the owner, with local files, and refuses a file that may not or cannot go", async () => {
  const { hosts, sent } = await group(["a", "b"]);
  const [, b] = hosts;
  expect((await b.send()).payload).toMatchObject({ messageId: "m1" });
  const notes = "A line of notes.\n".repeat(5_000);
  writeFiles(b.workspace, { "notes.txt": notes, "huge.txt": "x".repeat(8 * 1024 * 1024 + 1) });
  expect(await b.send({ mediaUrls: [join(b.workspace, "notes.txt"), "https://media.test/a.png"] })).toMatchObject({
    ok: true,
  });
  expect(sent).toMatchObject([{ by: "a", text: "Hi" }, { by: "a" }, { mediaUrl: "https://media.test/a.png" }]);
  expect(sent[1].mediaUrl).toMatch(/media.outbound.notes---.*\.txt$/);
  expect(readFileSync(sent[1].mediaUrl, "utf8")).toBe(notes);

  symlinkSync(join(writeFiles(scratch(), { "private.txt": "Private" }), "private.txt"), join(b.workspace, "link.txt"));
  for (const name of ["huge.txt", "link.txt"]) {
    const { error } = await b.send({ mediaUrl: join(b.workspace, name) });
    expect(JSON.stringify(error)).toContain("channel_media_refused");
  }
  expect(sent).toHaveLength(3);
});

it("has the owner tell a sender that another replica has approved them", async () => {
  const { hosts, sent } = await group(["a", "b"]);
  const [, b] = hosts;
  const { pairing } = await b.run((Context.get(b.services, Channels as any) as any).engine);
  const { code } = await b.run(pairing.request({ channel: "line", accountId: "default", id: "al" }));
  const approval = await b.run(pairing.approve({ channel: "line" }, code, { notify: true }));
  expect(approval).toMatchObject({ notification: "sent", problems: [] });
  expect(sent).toEqual([{ by: "a", text: "Approved" }]);
});

it("does not send again, even under the same key, what a lost owner may have sent", async () => {
  const hold = { send: signal() };
  const { hosts, sent, live } = await group(["a", "b"], { hold });
  const [a, b] = hosts;
  const sending = b.send({ idempotencyKey: "k" });
  await expect.poll(() => sent.length).toBe(1);
  a.wire.cut();
  expect(JSON.stringify((await sending).error)).toContain("channel_send_unknown");
  hold.send.resolve();
  await expect.poll(() => [...live]).toEqual(["b"]);
  expect(await b.send({ idempotencyKey: "k" })).toMatchObject({ ok: false });
  expect(await b.send()).toMatchObject({ ok: true });
  expect(sent.map(({ by }) => by)).toEqual(["a", "b"]);
});

it("lets a command's host send through a gateway's connection, and by itself when there is none", async () => {
  const { database, hosts, sent, steps, pluginOf } = await group(["a"]);
  const sendOnce = async () => {
    const { options } = hostOptions({ plugins: [pluginOf("command", false)], config: { storage: { url: database } } });
    const host = await openHost(toolHost(options));
    await promiseChannels(host).send({ channel: "line", to: "al", text: "Hi" }).finally(host.close);
  };
  await sendOnce();
  await hosts[0].close();
  await sendOnce();
  expect(sent.map(({ by }) => by)).toEqual(["a", "command"]);
  expect(steps).toEqual(["a up", "a down"]);
});

const signatureOf = (body: Buffer) => createHmac("sha256", "shared").update(body).digest("hex");

/** It answers a signed request with its body reversed. */
const addWebhooks = () => {
  const handler = async (request, response) => {
    const body = await buffer(request);
    if (request.headers["x-signature"] !== signatureOf(body)) return void response.writeHead(401).end();
    const seen = `${request.method} ${request.url} ${request.socket.remoteAddress}`;
    response.writeHead(202, { "x-seen": seen, "set-cookie": ["a=1", "b=2"] }).end(body.reverse());
  };
  const undo = [
    registerPluginHttpRoute({ path: "/hook", auth: "plugin", handler }),
    registerPluginHttpRoute({ path: "/guarded", auth: "gateway", handler }),
    registerPluginHttpRoute({
      path: "/broken",
      auth: "plugin",
      handler: (_request, response) => void response.destroy(),
    }),
  ];
  return () => undo.map((one) => one());
};

const post = (url: string, body = Buffer.from("{}"), headers = {}) =>
  fetch(url, { method: "POST", body, headers: { "x-signature": signatureOf(body), ...headers } });

const statusOf = async (...args: Parameters<typeof post>) => (await post(...args)).status;

it("passes a webhook to the owner byte for byte, under the owner's auth, and within limits", async () => {
  const { hosts } = await group(["a", "b"], { onStart: addWebhooks });
  const [a, b] = hosts;
  const body = Buffer.from(Array.from({ length: 200_000 }, (_, at) => at % 256));
  const answer = await post(`${b.url}/hook?x=%2F`, body);
  expect(answer.status).toBe(202);
  expect(answer.headers.get("x-seen")).toBe("POST /hook?x=%2F 127.0.0.1");
  expect(answer.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  expect(Buffer.from(await answer.arrayBuffer()).equals(Buffer.from(body).reverse())).toBe(true);

  expect(await statusOf(`${b.url}/hook`, body, { "x-signature": "wrong" })).toBe(401);
  expect(await statusOf(`${b.url}/guarded`)).toBe(401);
  expect(await statusOf(`${b.url}/guarded`, undefined, { authorization: `Bearer ${TOKEN}` })).toBe(202);
  expect(await statusOf(`${b.url}/hook`, Buffer.alloc(2 * 1024 * 1024 + 1))).toBe(413);
  expect(await statusOf(`${b.url}/broken`)).toBe(502);

  // A route may be yet to come while the account is new.
  expect(await statusOf(`${b.url}/nothing`)).toBe(503);
  await a.pass(10 * SECOND);
  await expect.poll(() => statusOf(`${b.url}/nothing`)).toBe(404);
  expect(await statusOf(`${a.url}/nothing`)).toBe(404);
});

it("has a webhook delivered again, and never answers 404, through a take-over and without the database", async () => {
  const { hosts } = await group(["a", "b", "c"], { onStart: addWebhooks });
  const [a, b, c] = hosts;
  await a.pass(10 * SECOND);
  const seen = new Set<number>();
  const round = async () => {
    const statuses = await Promise.all([a, b, c].map(({ url }) => statusOf(`${url}/hook`)));
    for (const status of statuses) seen.add(status);
    return statuses;
  };
  expect(await round()).toEqual([202, 202, 202]);
  a.wire.cut();
  await expect.poll(round).toEqual([503, 202, 202]);
  a.wire.mend();
  await expect.poll(round).toEqual([202, 202, 202]);
  expect([...seen].sort()).toEqual([202, 503]);
});

it("gives the heir the queued event that a lost owner had claimed, without waiting for its lease", async () => {
  const queues: any[] = [];
  const onStart = (_context, api) => void queues.push(api.runtime.state.openChannelIngressQueue());
  const { hosts, steps } = await group(["a", "b"], { onStart });
  await queues[0].enqueue("e1", "Hi");
  await queues[0].claim("e1");
  expect(await queues[0].recoverStaleClaims({ staleMs: 30_000 })).toBe(0);
  hosts[0].wire.cut();
  await expect.poll(() => steps.toSorted()).toEqual(["a down", "a up", "b up"]);
  expect(await queues[1].claimNext({ staleMs: 30_000 })).toMatchObject({ id: "e1", payload: "Hi" });
});

const echo = () =>
  inline("echo", (api) => api.on("before_dispatch", ({ content }) => ({ handled: true, text: content })));

it("takes a message once across a take-over, and lets any replica approve or revoke a sender", async () => {
  const database = await newDatabase();
  const [first, second] = [fakeChannel(), fakeChannel()];
  const config = { channels: { fake: { dmPolicy: "pairing" } } };
  const a = await replica(database, [first.plugin, echo()], config);
  const b = await replica(database, [second.plugin, echo()], config);
  const { pairing } = await b.run((Context.get(b.services, Channels as any) as any).engine);
  const say = async (chat, id: string) => (await chat.receive({ from: "al", text: id, id })).map(({ text }) => text);

  await say(first, "knock");
  const [{ code }] = (await b.run(pairing.pending({ channel: "fake" }))) as any;
  await b.run(pairing.approve({ channel: "fake" }, code));
  expect(await say(first, "one")).toEqual(["one"]);
  await b.run(pairing.revoke({ channel: "fake" }, "al"));
  expect(await say(first, "barred")).toEqual([expect.stringContaining("pairing approve")]);
  const [again] = (await b.run(pairing.pending({ channel: "fake" }))) as any;
  await b.run(pairing.approve({ channel: "fake" }, again.code));

  await a.close();
  await expect.poll(() => say(second, "two").catch(() => {})).toEqual(["two"]);
  expect(await say(second, "one")).toEqual([]);
});

it("gives a chat's messages their turns in order, whichever step on the store is slow for the first", async () => {
  let runtime: any;
  const model = await scriptedModel(() => "Fine.");
  const onStart = ({ channelRuntime }) => {
    runtime = channelRuntime;
  };
  const [a] = (await group(["a"], { onStart, config: model.config })).hosts;
  const storage: any = Context.get(a.services, Storage as any);
  const { get, commit } = storage;
  const answered: string[] = [];
  const dispatch = (Body: string) =>
    runtime.reply.dispatchReplyWithBufferedBlockDispatcher({
      ctx: { Body, Provider: "line", From: "al", To: "al", MessageSid: Body },
      dispatcherOptions: { deliver: async () => void answered.push(Body) },
    });
  await dispatch("first");

  for (const slow of [/seen/, /b(ou|i)nd/, /^sessions/]) {
    let isDue = true;
    const delayed = (space: string, call) => {
      if (!isDue || !slow.test(space)) return call;
      isDue = false;
      return Effect.zipRight(Effect.repeatN(get("s", "k"), 30), call);
    };
    storage.get = (space, key) => delayed(space, get(space, key));
    storage.commit = (writes, under) => delayed(writes[0]?.space, commit(writes, under));
    const texts = [`${slow} 1`, `${slow} 2`];
    await Promise.all(texts.map(dispatch));
    expect([isDue, ...answered.slice(-2)]).toEqual([false, ...texts]);
  }
});

it("neither adopts nor silently drops a message that comes while the database is away", async () => {
  let runtime: any;
  const { hosts } = await group(["a"], {
    onStart: ({ channelRuntime }) => {
      runtime = channelRuntime;
    },
  });
  const [a] = hosts;
  const [deliver, onAdopted] = [vi.fn(), vi.fn()];
  const dispatch = (replyOptions) =>
    runtime.reply.dispatchReplyWithBufferedBlockDispatcher({
      ctx: { Body: "Hi", Provider: "line", From: "al", To: "al", MessageSid: "1" },
      ...{ cfg: {}, dispatcherOptions: { deliver }, replyOptions },
    });
  a.wire.cut();
  await expect.poll(a.replicas.isUp).toBe(false);
  await expect(dispatch({ turnAdoptionLifecycle: { onAdopted } })).rejects.toMatchObject({
    code: "storage_unavailable",
  });
  expect(onAdopted).not.toHaveBeenCalled();
  expect(deliver).not.toHaveBeenCalled();
  await expect(dispatch({})).rejects.toMatchObject({ code: "storage_unavailable" });
  await expect.poll(() => deliver.mock.calls[0]?.[0].text).toContain("could not be answered");
  expect(a.logs.filter(({ message }) => message.includes("was not taken"))).toHaveLength(2);
});
