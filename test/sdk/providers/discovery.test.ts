import { describe, expect, it } from "vitest";
import { getCachedLiveCatalogValue } from "../../../src/adapters/plugin-sdk/provider-catalog-shared.js";
import { makeHost, serve } from "../web/support.js";
import { catalogContext, FREE, register } from "./support.js";

const known = {
  id: "acme-1",
  name: "One",
  reasoning: true,
  input: ["text"],
  cost: { input: 3 },
  contextWindow: 900,
  maxTokens: 90,
};

/** A vendor that answers its nth request with `page(n)`. A number is an HTTP status. */
const vendor = async (page) => {
  const server = await serve((_, response) => {
    const answer = page(server.seen.length - 1);
    if (typeof answer === "number") response.writeHead(answer).end();
    else if (answer) response.end(JSON.stringify(answer));
  });
  const buildProvider = () => ({ baseUrl: `${server.url}/v1/`, models: [known] });
  const discover = (options: any = {}, credential: object = { apiKey: "sk-1", profileId: "acme:work" }) => {
    const { discoveryMode, ...liveModelDiscovery } = options;
    const { provider } = register({ catalog: { buildProvider, liveModelDiscovery, discoveryMode } });
    return provider.catalog.run(catalogContext(credential));
  };
  return { ...server, discover };
};
const list = (...ids) => ({ data: ids.map((id) => ({ id })) });
const idsOf = (result) => result.provider.models.map((model) => model.id);
const strict = { discoveryMode: "strict" };

describe("the models", () => {
  it("keep the plugin's description, or else borrow a relative's without its price", async () => {
    const { discover } = await vendor(() => ({
      data: [
        { id: "other", name: "Other", top_provider: { context_length: 4000 }, input_modalities: ["image"] },
        { id: "acme-2" },
        { id: "acme-1", context_length: 5 },
      ],
    }));
    expect((await discover()).provider.models).toEqual([
      known,
      { ...known, id: "acme-2", name: "acme-2", cost: FREE },
      {
        id: "other",
        name: "Other",
        reasoning: false,
        input: ["text", "image"],
        cost: FREE,
        contextWindow: 4000,
        maxTokens: 4000,
      },
    ]);
  });

  it("are only those that chat, and that the plugin accepts", async () => {
    const data = [
      { id: "acme-1" },
      { id: "old", deprecated: true },
      { id: "text-embedding-3" },
      { id: "painter", output_modalities: ["image"] },
      { id: "ranker", type: "rerank" },
      { id: "tts-helper", capabilities: { completion_chat: true } },
      { id: "refused" },
      "junk",
    ];
    const { discover } = await vendor(() => ({ data }));
    const acceptUnknownModel = ({ id }) => !["refused", "acme-1"].includes(id);
    expect(idsOf(await discover({ acceptUnknownModel }))).toEqual(["acme-1", "tts-helper"]);
  });

  it("may be read by the plugin, from its own path and with its own headers", async () => {
    const { discover, seen } = await vendor(() => ({ names: ["b", "a"] }));
    const result = await discover({
      endpointPath: "/catalog",
      buildRequestHeaders: ({ discoveryApiKey }) => ({ "x-key": discoveryApiKey }),
      readRows: (body) => body.names,
      projectRows: (rows) => rows.map((id) => ({ id })),
    });
    expect(idsOf(result)).toEqual(["b", "a"]);
    expect(seen).toMatchObject([{ url: "/v1/catalog", headers: { "x-key": "sk-1" } }]);
    expect(seen[0].headers.authorization).toBeUndefined();
  });

  it.each([
    [{ has_more: true, last_id: "a" }, "/v1/models?after_id=a"],
    [{ next_cursor: "c" }, "/v1/models?after=c"],
    [{ nextPageToken: "t" }, "/v1/models?pageToken=t"],
    [{ links: { next: "/more" } }, "/more"],
  ])("continue after %j at %s", async (pointer, url) => {
    const { discover, seen } = await vendor((n) => (n === 0 ? { ...list("a"), ...pointer } : list("b")));
    expect(idsOf(await discover())).toEqual(["a", "b"]);
    expect(seen[1].url).toBe(url);
  });
});

describe("the credential", () => {
  it.each([
    [{ apiKey: "sk-local" }, {}, "Bearer sk-local"],
    [{ apiKey: "ACME_API_KEY", discoveryApiKey: "sk-2" }, {}, "Bearer sk-2"],
    [{ apiKey: "ACME_API_KEY" }, {}, undefined],
    [{ apiKey: "secretref-managed" }, {}, undefined],
    [{ apiKey: "sk-1" }, { authentication: "none" }, undefined],
  ])("%j with %j is sent as %s", async (credential, options, header) => {
    const { discover, seen } = await vendor(() => list("a"));
    expect((await discover(options, credential)).provider.apiKey).toBe(credential.apiKey);
    expect(seen[0].headers.authorization).toBe(header);
  });

  it("goes to a fixed address only while the base URL is the vendor's", async () => {
    const { discover, seen, url } = await vendor(() => list("a"));
    const withBase = (base) => discover({ endpointUrl: { url: `${url}/fixed`, requireBaseUrl: url + base } });
    expect([idsOf(await withBase("/v2")), idsOf(await withBase("/v1"))]).toEqual([["acme-1"], ["a"]]);
    expect(seen).toMatchObject([{ url: "/fixed" }]);
  });

  it("does not follow a page to another origin", async () => {
    const other = await vendor(() => list("b"));
    const { discover } = await vendor(() => ({ ...list("a"), next: other.url }));
    expect(idsOf(await discover())).toEqual(["acme-1"]);
    expect(other.seen).toEqual([]);
  });
});

describe("a failure", () => {
  const about = { provider: "acme", profileId: "acme:work" };

  it.each([
    ["a refused key", () => 401, { status: "auth-rejected", rejectionScope: "catalog" }],
    ["a server error", () => 500, { status: "unavailable" }],
    ["an unknown shape", () => ({ models: [] }), { status: "unavailable" }],
    ["a missing cursor", () => ({ ...list("a"), has_more: true }), { status: "unavailable" }],
    ["endless pages", (n) => ({ ...list("a"), next_cursor: `${n}` }), { status: "unavailable" }],
    ["a page over 4 MiB", () => list("a".repeat(4 * 1024 * 1024)), { status: "unavailable" }],
  ])("by %s leaves the plugin's models, or in strict mode is an outcome", async (_, page, outcome) => {
    const { discover } = await vendor(page);
    expect(idsOf(await discover())).toEqual(["acme-1"]);
    expect(await discover(strict)).toEqual({ providers: {}, outcomes: [{ ...about, ...outcome }] });
  });

  it("includes a vendor that never answers", async () => {
    const { discover } = await vendor(() => undefined);
    expect((await discover({ ...strict, timeoutMs: 1 })).outcomes).toEqual([{ ...about, status: "unavailable" }]);
  });

  it("includes an empty list, except in strict mode", async () => {
    const { discover } = await vendor(() => list());
    expect(idsOf(await discover())).toEqual(["acme-1"]);
    expect(await discover(strict)).toMatchObject({
      provider: { models: [] },
      outcomes: [{ ...about, status: "ready" }],
    });
  });
});

describe("the cache", () => {
  it("belongs to one host and one credential", async () => {
    const { discover } = await vendor((n) => list(`answer${n}`));
    const [first, second] = [makeHost(), makeHost()];
    const ask = async (host, apiKey) => idsOf(await host.run(() => discover({}, { apiKey })))[0];
    const answers = [await ask(first, "a"), await ask(first, "a"), await ask(first, "b"), await ask(second, "a")];
    expect(answers).toEqual(["answer0", "answer0", "answer1", "answer2"]);
  });

  it("shares a load, counts from its end, and forgets failures and refused values", () =>
    makeHost().run(async () => {
      let [time, loads] = [0, 0];
      const load = async () => {
        await Promise.resolve();
        time += 5;
        return ++loads;
      };
      const get = (more = {}) =>
        getCachedLiveCatalogValue({ keyParts: ["k"], load, ttlMs: 10, now: () => time, ...more });
      await expect(get({ load: () => Promise.reject(new Error("down")) })).rejects.toThrow("down");
      expect(await get({ shouldCache: () => false })).toBe(1);
      expect(await Promise.all([get(), get()])).toEqual([2, 2]);
      time += 9;
      expect(await get()).toBe(2);
      time += 1;
      expect(await get()).toBe(3);
    }));
});
