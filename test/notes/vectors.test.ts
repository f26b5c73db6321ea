import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { getEmbeddingProvider, listEmbeddingProviders } from "../../src/adapters/plugin-sdk/embedding-providers.js";
import * as sdk from "../../src/adapters/plugin-sdk/memory-core-host-engine-embeddings.js";
import { embeddingLaws } from "../../src/adapters/testing/contracts/embeddings.js";
import { Trial } from "../../src/adapters/testing/contracts/trial.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { writeFiles } from "../support/scratch.js";
import { embeddingServer, fakeProvider, notesHost, vectorOf } from "./support.js";

const section = (title: string, text: string) => `# ${title}\n${text} ${"And so on. ".repeat(25)}\n`;
const NOTES = { "car.md": "My car is red.", "dog.md": "The dog barks.", "tea.md": "Green tea at five." };
const FAKE = { provider: "fake" };

const withFake = async (fake: any = {}, search: any = FAKE, files: any = NOTES) => {
  const provider = fakeProvider(fake);
  return { ...provider, ...(await notesHost(files, { plugins: [provider.plugin], search })) };
};

describe("search with an embedding provider", () => {
  it("finds a note by meaning, through a plugin that waited to be needed", async () => {
    const { find, made } = await withFake({ manifest: { activation: { onStartup: false } } });
    expect(await find("automobile")).toMatchObject({
      results: [{ path: "car.md", vectorScore: 1, textScore: 0, score: 0.7 }],
      ...{ provider: "fake", model: "small", mode: "hybrid" },
    });
    expect((await find("puppy at five")).results).toMatchObject([{ path: "dog.md" }, { path: "tea.md" }]);
    expect(made).toHaveLength(1);
  });

  it("embeds only the chunks that changed, across restarts, and anew for another model", async () => {
    const long = (middle) => section("One", "First.") + section("Two", middle) + section("Three", "Last.");
    const { host, workspace, configOf, paths, sent } = await withFake({}, FAKE, { ...NOTES, "long.md": long("Old.") });
    const embedded = async () => (await paths("automobile")) && sent.splice(0).flat();
    expect([(await embedded()).length, await embedded()]).toEqual([6, []]);
    writeFiles(workspace, { "long.md": long("New.\nAnd longer.") });
    renameSync(join(workspace, "car.md"), join(workspace, "moved.md"));
    expect(await embedded()).toEqual([expect.stringContaining("# Two\nNew.")]);
    await host.restart();
    expect([await embedded(), await paths("automobile")]).toEqual([[], ["moved.md"]]);
    await host.configure({ config: configOf({ ...FAKE, model: "large" }) });
    expect(await embedded()).toHaveLength(6);
    await host.configure({ config: configOf(FAKE) });
    expect(await embedded()).toEqual([]);
  });

  it("keeps the vectors in use, and drops the others, as edits pile up", async () => {
    const { host, workspace, paths, sent } = await withFake();
    for (let edit = 0; edit < 40; edit++) {
      writeFiles(workspace, { "dog.md": `The dog barks ${edit} times.` });
      await paths("puppy");
    }
    await host.restart();
    sent.length = 0;
    expect([await paths("automobile"), await paths("puppy"), sent]).toEqual([["car.md"], ["dog.md"], []]);
    writeFiles(workspace, { "dog.md": "The dog barks 0 times." });
    expect([await paths("puppy"), sent.length]).toEqual([["dog.md"], 1]);
  });

  it.each<any>([
    ["too few vectors", (all) => all.slice(1), "2 vectors for 3 texts"],
    ["too many", (all) => [...all, all[0]], "4 vectors for 3 texts"],
    ["another length", (all) => all.map((vector) => [...vector, 1]), "5 dimensions in place of 4"],
    ["NaN", (all) => all.with(2, [1, 0, 0, Number.NaN]), "no finite number"],
    ["no list", () => undefined, "no list of vectors"],
  ])("stores nothing of an answer with %s, and falls back to words", async (_what, spoil, words) => {
    const sent: string[][] = [];
    const embedBatch = async (texts) => (sent.push(texts) === 1 ? spoil(texts.map(vectorOf)) : texts.map(vectorOf));
    const { find } = await withFake({ provider: { embedBatch } });
    expect(await find("red")).toMatchObject({
      ...{ results: [{ path: "car.md" }], mode: "fts-only", warning: expect.stringContaining(words) },
    });
    expect(await find("automobile")).toMatchObject({ results: [{ path: "car.md" }], mode: "hybrid" });
    expect(sent[1]).toEqual(sent[0]);
  });

  it("says how to rebuild when a model's dimensions have changed", async () => {
    let more: number[] = [];
    const embed = async (text) => [...vectorOf(text), ...more];
    const { host, find } = await withFake({
      provider: { embed, embedBatch: (texts) => Promise.all(texts.map(embed)) },
    });
    await find("red");
    more = [0];
    await host.restart();
    expect((await find("red")).warning).toContain("memory index --force");
    await host.cli("memory", "index", "--force");
    expect((await find("red")).mode).toBe("hybrid");
  });

  it("answers from words while a slow provider is at work, and uses its vectors later", async () => {
    const [asked, allowed]: any[] = [[], []];
    const started = new Promise((resolve) => asked.push(resolve));
    const embedBatch = (texts) => new Promise((resolve) => asked[0](allowed.push(() => resolve(texts.map(vectorOf)))));
    const { host, find, paths } = await withFake({ provider: { embedBatch } });
    await host.tools.list();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const answer = find("red");
    await started;
    await vi.advanceTimersByTimeAsync(20_000);
    vi.useRealTimers();
    expect(await answer).toMatchObject({ results: [{ path: "car.md" }], warning: expect.stringContaining("3 chunks") });
    allowed[0]();
    expect(await paths("automobile")).toEqual(["car.md"]);
  });

  it.each([
    ["remote", 0],
    [undefined, 0],
    ["local", 1],
  ])("that nobody named, and whose transport is %s, is sent %i batches", async (transport, batches) => {
    const { find, sent } = await withFake({ adapter: { transport } }, {});
    expect(await find("red")).not.toHaveProperty("warning");
    expect(sent).toHaveLength(batches);
  });

  it("names a provider that is not there, and turns to the fallback", async () => {
    const { find } = await withFake({}, { provider: "gone", model: "its-own", fallback: "fake" });
    expect(await find("automobile")).toMatchObject({
      ...{ results: [{ path: "car.md" }], provider: "fake", model: "small" },
      fallback: { from: "gone", reason: expect.stringContaining('No plugin offers the embedding provider "gone"') },
    });
  });

  it("uses a provider of the older kind, which is debt for a plugin that is not bundled", async () => {
    const provider = { embedQuery: async (text) => vectorOf(text), embedBatch: async (texts) => texts.map(vectorOf) };
    const register = (api) => api.registerMemoryEmbeddingProvider({ id: "old", create: () => ({ provider }) });
    for (const bundled of [false, true]) {
      const plugin = inline("older", register, { contracts: { memoryEmbeddingProviders: ["old"] } }, bundled);
      const { host, paths } = await notesHost(NOTES, { plugins: [plugin], search: { provider: "old" } });
      expect(await paths("automobile")).toEqual(["car.md"]);
      const { compatibility } = await host.plugins.inspect("older");
      expect(compatibility).toHaveLength(bundled ? 0 : 1);
    }
  });
});

describe("batchEmbed", () => {
  const files = { "a.md": section("A", "car") + section("B", "dog"), "b.md": "tea" };
  const run = async (sourceWideBatchEmbed, answer: any = (texts) => texts.map(vectorOf), enabled = true) => {
    const jobs: number[] = [];
    const batchEmbed = async ({ chunks }) => jobs.push(chunks.length) && answer(chunks.map(({ text }) => text));
    const search = { ...FAKE, remote: { batch: { enabled } } };
    const { find, sent } = await withFake({ runtime: { id: "fake", batchEmbed, sourceWideBatchEmbed } }, search, files);
    const { results, mode } = await find("puppy");
    return { jobs: jobs.sort(), inline: sent.length, mode, lines: results.map(({ startLine }) => startLine) };
  };
  const found = { inline: 0, mode: "hybrid", lines: [3] };

  it("gets one file a call", async () => expect(await run("yes")).toEqual({ ...found, jobs: [1, 2] }));
  it("gets several if it is source-wide", async () => expect(await run(true)).toEqual({ ...found, jobs: [3] }));
  it("may leave the work to embedBatch", async () =>
    expect(await run(true, () => null)).toEqual({ ...found, jobs: [3], inline: 1 }));
  it("is not called unless it is turned on", async () =>
    expect(await run(true, undefined, false)).toEqual({ ...found, jobs: [], inline: 1 }));
  it("has its count checked", async () =>
    expect(await run(true, () => [vectorOf("dog")])).toEqual({ jobs: [3], inline: 0, mode: "fts-only", lines: [] }));
});

describe("an endpoint of OpenAI's kind", () => {
  it("needs only a base URL, and is sent no other provider's key", async () => {
    const { baseUrl, requests } = await embeddingServer();
    const env = { OPENAI_API_KEY: "sk-not-for-this-one" };
    for (const provider of [undefined, "openai"]) {
      const { paths } = await notesHost(NOTES, { search: { provider, remote: { baseUrl } }, env });
      expect(await paths("automobile")).toEqual(["car.md"]);
    }
    expect(requests[1]).toMatchObject({ url: "/v1/embeddings", body: { input: Object.values(NOTES) } });
    expect(JSON.stringify(requests)).not.toContain("sk-not");
  });

  it("takes its address and key from models.providers, and an agent's settings over everyone's", async () => {
    const { baseUrl, requests } = await embeddingServer();
    const memorySearch = { provider: "lab", model: "shared", queryInputType: "q", documentInputType: "d" };
    const config = {
      models: { providers: { lab: { baseUrl, api: "openai-completions", apiKey: "lab-secret", models: [] } } },
      agents: { defaults: { memorySearch }, entries: { main: { memory: { search: { model: "lab/own" } } } } },
    };
    expect(await (await notesHost(NOTES, { config })).paths("automobile")).toEqual(["car.md"]);
    expect(requests).toMatchObject([
      { headers: { authorization: "Bearer lab-secret" }, body: { model: "own", input_type: "q" } },
      { body: { input_type: "d" } },
    ]);
  });

  it("never shows its key, and names a variable that is unset", async () => {
    const echo = ({ headers }) => [401, { error: { message: `Bad key ${headers.authorization.slice(7)}` } }];
    const { baseUrl, requests } = await embeddingServer(echo);
    const search = { provider: "openai-compatible", remote: { baseUrl, apiKey: { source: "env", id: "LAB_KEY" } } };
    const { host, find } = await notesHost(NOTES, { search, env: { LAB_KEY: "hush-hush-hush" } });
    const answer = await find("red");
    expect(answer).toMatchObject({ results: [{ path: "car.md" }], warning: expect.stringContaining("401") });
    expect(requests).toMatchObject([{ headers: { authorization: "Bearer hush-hush-hush" } }]);
    expect(JSON.stringify([answer, host.logs])).not.toContain("hush");
    expect((await (await notesHost(NOTES, { search })).find("red")).warning).toContain("LAB_KEY");
    const elsewhere = { models: { providers: { openai: { baseUrl, apiKey: "${NO_SUCH_KEY}", models: [] } } } };
    const keyless = await notesHost(NOTES, { search: { provider: "openai" }, config: elsewhere });
    expect((await keyless.find("red")).warning).toContain("NO_SUCH_KEY");
  });

  it("takes a batch's requests as a JSONL file", async () => {
    const { baseUrl, requests } = await embeddingServer(() => [200, { id: "file-1" }]);
    const client = { baseUrl, headers: { "Content-Type": "x" }, ssrfPolicy: sdk.buildRemoteBaseUrlPolicy(baseUrl) };
    expect(await sdk.uploadBatchJsonlFile({ client, requests: [{ a: 1 }, { b: 2 }], errorPrefix: "x" })).toBe("file-1");
    expect(requests).toMatchObject([{ url: "/v1/files", text: expect.stringContaining('\r\n{"a":1}\n{"b":2}\r\n') }]);
  });
});

describe("a provider that another plugin takes from the SDK", () => {
  const taken = async (fake: any) => {
    const { plugin, made } = fakeProvider(fake);
    let [provider, ids]: any[] = [];
    const execute = async () => {
      ids = listEmbeddingProviders().map(({ id }) => id);
      ({ provider } = await (getEmbeddingProvider("FAKE") as any).create({ config: {}, model: "" }));
      return { content: [], details: {} };
    };
    const user = inline("user", (api) => api.registerTool(echoTool("take", { execute })));
    const host = await hostWith({ plugins: [plugin, user] });
    await host.tools.invoke("take", {});
    return { host, provider, ids, made };
  };

  it("outlives a reload of its plugin, and is closed with the host", async () => {
    const close = vi.fn();
    const { host, provider, ids, made } = await taken({ provider: { close } });
    expect(ids).toEqual(["fake", "openai-compatible", "openai"]);
    await host.configure({ pluginConfig: { changed: true } });
    expect([await provider.embedQuery("car"), made.length, close.mock.calls.length]).toEqual([[1, 0, 0, 0], 2, 1]);
    await host.close();
    expect(close).toHaveBeenCalledTimes(2);
  });

  it("has a minute for a query, and is then told to stop", async () => {
    const embed = vi.fn((_text, _options) => new Promise(() => {}));
    const { host, provider } = await taken({ provider: { embed } });
    const failure = refusal(provider.embed("car"));
    await vi.waitFor(() => expect(embed).toHaveBeenCalled());
    await host.clock.advance(60_000);
    expect([(await failure).code, embed.mock.calls[0][1].signal.aborted]).toEqual(["provider_timeout", true]);
  });

  it.each([
    [429, 3],
    [400, 1],
  ])("that fails with %i is tried %i times", async (status, tries) => {
    const embed = vi.fn(() => Promise.reject(Object.assign(new Error("no"), { status })));
    const { host, provider } = await taken({ provider: { embed } });
    const failure = refusal(provider.embed("car"));
    await vi.waitFor(() => expect(embed).toHaveBeenCalled());
    await host.clock.advance(20_000);
    expect([(await failure).code, embed.mock.calls.length]).toEqual(["provider_failed", tries]);
  });
});

describe("the contract suite for embedding providers", () => {
  const own = (text: string) => [text.length, text.charCodeAt(0), 1 + Math.random() / 1_000];
  const findings = (provider: any, more = {}) => {
    const sound = { embed: async (text) => own(text), embedBatch: async (texts) => texts.map(own) };
    const { plugin } = fakeProvider({ provider: { ...sound, ...provider }, ...more });
    return new Trial("embeddings", plugin, {}, 1).hold(embeddingLaws);
  };

  it("passes a sound one, whose answers vary a little", async () =>
    expect(await findings({ dimensions: 3 }, { runtime: { batchEmbed: async () => null } })).toEqual([]));

  it.each<any>([
    [
      "drops repeats",
      { embedBatch: async (texts) => [...new Set<string>(texts)].map(own) },
      {},
      /1 vector for 2 texts/,
    ],
    ["sorts", { embedBatch: async (texts) => texts.toSorted().map(own) }, {}, /embedBatch must keep the order/],
    ["declares other dimensions", { dimensions: 8 }, {}, /3 dimensions in place of 8/],
    ["gives queries another length", { embed: async () => [1] }, {}, /3 dimensions in place of 1/],
    ["lacks embedBatch", { embedBatch: undefined }, {}, /lacks embed or embedBatch/],
    [
      "reverses a job",
      {},
      { runtime: { batchEmbed: async ({ chunks }) => chunks.map(({ text }) => own(text)).reverse() } },
      /batchEmbed must keep the order/,
    ],
  ])("fails one that %s", async (_what, provider, more, message) =>
    expect(await findings(provider, more)).toMatchObject([
      { level: "error", code: "contract_embedding_law", message: expect.stringMatching(message) },
    ]),
  );

  it("does not judge one that lacks its key", async () => {
    const create = () => Promise.reject(new Error("Set LAB_API_KEY"));
    expect(await findings({}, { adapter: { create } })).toMatchObject([
      { level: "warn", code: "contract_not_checked" },
    ]);
  });
});

it("goes on embedding the notes for one search when another's query fails", async () => {
  const batches: Array<() => void> = [];
  const provider = {
    embed: async (text) => (text === "bad" ? Promise.reject(new Error("refused")) : vectorOf(text)),
    embedBatch: (texts) => new Promise((resolve) => batches.push(() => resolve(texts.map(vectorOf)))),
  };
  const { plugin, made } = fakeProvider({ provider });
  const { find } = await notesHost({ "a.md": "My car" }, { plugins: [plugin], search: { provider: "fake" } });
  const first = find("automobile");
  await vi.waitFor(() => expect(batches).toHaveLength(1), 10_000);
  expect(await find("bad")).toMatchObject({ mode: "fts-only", warning: expect.stringContaining("refused") });
  batches[0]?.();
  expect(await first).toMatchObject({ mode: "hybrid", results: [{ path: "a.md" }] });
  expect([made.length, batches.length]).toEqual([1, 1]);
});
