import { join } from "node:path";
import * as Either from "effect/Either";
import { describe, expect, it, onTestFinished } from "vitest";
import { createClient } from "../../src/adapters/rpc/public.js";
import { maskSecrets, restoreSecrets } from "../../src/domain/config/masking.js";
import { SECRET_PLACEHOLDER as HIDDEN } from "../../src/domain/config/redaction.js";
import { refusal, startHost } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";
import { folder, operator, said } from "./support.js";

const token = "the-gateway-token";
const pluginId = "lab";

const manifest = {
  configSchema: {
    type: "object",
    required: ["port"],
    properties: {
      port: { type: "integer", minimum: 1 },
      apiKey: { type: "string" },
      seed: { $ref: "#/$defs/hidden" },
      peers: { type: "array", items: { properties: { phrase: { anyOf: [{ type: "string", format: "password" }] } } } },
    },
    $defs: { hidden: { type: "string", writeOnly: true } },
  },
  uiHints: { "accounts.*.code": { sensitive: true } },
  configContracts: { secretInputs: { paths: [{ path: "vault.handle" }] } },
};

const lab = (options = {}) => folder(pluginId, { manifest, says: "JSON.stringify(api.pluginConfig)", ...options });

const connect = async (host, scopes?) => {
  const { url } = await host.listen({ port: 0, token });
  const client: any = await createClient({ url, token, scopes });
  onTestFinished(client.close);
  const get = () => client.call("plugins.config.get", { pluginId });
  const set = (config, baseHash) => client.call("plugins.config.set", { pluginId, config, baseHash });
  const edit = async (change) => {
    const { config, hash } = await get();
    return set({ ...config, ...change }, hash);
  };
  return { call: client.call, get, set, edit };
};

/** `entry` is the text of the plugin's entry in a real config file. */
const serve = async (entry: string, { env = {}, ...options }: any = {}) => {
  const text = `// The operator's own file.
{
  gateway: { reload: { mode: "off" } },
  plugins: { load: { paths: [${JSON.stringify(lab(options))}] }, entries: { lab: ${entry} } },
}
`;
  const me = operator(text, env);
  const host = await me.host();
  const seen = async () => JSON.parse(await said(host, pluginId));
  return { me, host, text, seen, file: () => me.read("chela.json5"), ...(await connect(host)) };
};

const SECRETS = `{
  port: 1, maxTokens: 4096, label: "plain",
  apiKey: "hush-1", seed: "hush-2", pin: 987654321,
  accounts: { work: { code: "hush-3", name: "Work" } },
  vault: { handle: "hush-4" },
  peers: [{ name: "a", phrase: "hush-5" }],
  url: "postgres://me:hush-6@db/main", mirror: "https://hush-7@git.example/repo",
  headers: { "X-Auth-Id": "hush-8", Accept: "text/plain" },
  note: "it is hush-2, and more",
  users: { "sk-hush-9-AAAAAAAAAAAAAAAAAAAA": "ada" },
}`;

describe("plugins.config.get", () => {
  it.each([true, false])("hides every secret, when enabled is %s", async (enabled) => {
    const { get, set, file, text } = await serve(`{ enabled: ${enabled}, config: ${SECRETS} }`);
    const answer = await get();
    expect(JSON.stringify(answer)).not.toMatch(/hush|987654321/);
    expect(answer).toMatchObject({
      path: "plugins.entries.lab.config",
      schema: manifest.configSchema,
      uiHints: manifest.uiHints,
      config: {
        maxTokens: 4096,
        label: "plain",
        accounts: { work: { code: HIDDEN, name: "Work" } },
        headers: { Accept: "text/plain" },
      },
    });
    expect(await set(answer.config, answer.hash)).toMatchObject({
      changed: false,
      hash: answer.hash,
      plugin: { enabled },
    });
    expect(file()).toBe(text);
  });

  it("shows references as they are written", async () => {
    const config = {
      port: 1,
      apiKey: "${KEY}",
      seed: { source: "env", id: "KEY" },
      url: "https://me:${KEY}@host",
      token: "Bearer ${KEY}",
      vault: { handle: "${KEY}" },
      help: "Write $${KEY}",
    };
    const { get } = await serve(JSON.stringify({ config }), { env: { KEY: "hush-from-env" } });
    expect((await get()).config).toEqual(config);
  });

  it("hides all text where the manifest cannot be read", async () => {
    const { get } = await serve(`{ config: { code: "hush" } }`, {
      files: { "openclaw.plugin.json": '{ "id": "lab", ' },
    });
    expect((await get()).config).toEqual({ code: HIDDEN });
  });

  it("and set are for an admin, and for a plugin that is there", async () => {
    const { get, set } = await connect(await startHost({ plugins: [lab()] }), ["operator.write"]);
    for (const call of [get, () => set({}, "")]) expect((await refusal(call())).code).toBe("scope_missing");
    expect((await refusal((await connect(await startHost())).get())).code).toBe("plugin_not_found");
  });

  it("says why a config cannot be written, and set refuses it", async () => {
    const config = { plugins: { entries: { lab: { config: { port: 1 } } } } };
    const dir = scratch({
      "own.json5": config,
      "top.json5": { plugins: { $include: "./part.json5" } },
      "part.json5": config.plugins,
    });
    for (const [options, why] of [
      [{ config }, "given as an object"],
      [{ config: undefined, env: { OPENCLAW_CONFIG_PATH: join(dir, "own.json5") } }, "OpenClaw's"],
      [{ config: join(dir, "top.json5") }, "$include"],
    ] as const) {
      const { get, edit } = await connect(await startHost({ plugins: [lab()], ...options }));
      expect(await get()).toMatchObject({ config: { port: 1 }, readOnly: { message: expect.stringContaining(why) } });
      expect((await refusal(edit({ port: 2 }))).code).toBe("config_read_only");
    }
  });
});

describe("plugins.config.set", () => {
  it("changes only what differs, and reloads the plugin", async () => {
    const entry = `{ config: {
      port: 1, // Below 1024 needs root.
      apiKey: 'hush-1', /* rotate in May */ seed: "\${KEY}",
      peers: [
        { name: "a", phrase: "hush-a" }, // The first.
        { name: "b", phrase: { source: "env", id: "KEY" } },
      ],
    } }`;
    const { get, set, file, text, seen } = await serve(entry, { env: { KEY: "hush-from-env" } });
    const { config, hash } = await get();
    config.port = 2;
    config.peers[0].name = "c";
    const answer = await set(config, hash);
    expect(answer).toMatchObject({ ok: true, changed: true, restartRequired: false, runtime: { pluginIds: ["lab"] } });
    expect(answer.hash).toBe((await get()).hash);
    expect(file()).toBe(text.replace("port: 1", "port: 2").replace('name: "a"', 'name: "c"'));
    expect(await seen()).toMatchObject({
      port: 2,
      apiKey: "hush-1",
      seed: "hush-from-env",
      peers: [{ phrase: "hush-a" }, { phrase: "hush-from-env" }],
    });
  });

  it("writes a new reference as one, and __proto__ as a key", async () => {
    const { edit, file, seen, get } = await serve("{ config: { port: 1 } }", { env: { KEY: "hush-from-env" } });
    await edit({ apiKey: "${KEY}", text: "$${KEY}", ...JSON.parse('{"__proto__":{"a":1}}') });
    expect(await seen()).toMatchObject({ apiKey: "hush-from-env", text: "${KEY}" });
    expect(file()).not.toContain("hush");
    expect(Object.keys((await get()).config)).toContain("__proto__");
  });

  it("mends a plugin that was set aside, and has no config yet", async () => {
    const { call, edit, seen } = await serve("{}");
    expect((await call("plugins.inspect", { pluginId })).plugin.status).toBe("error");
    await edit({ port: 8 });
    expect(await seen()).toEqual({ port: 8 });
    expect((await call("plugins.inspect", { pluginId })).diagnostics).toEqual([]);
  });

  it("refuses what breaks the schema, a stray placeholder, and a stale hash, and writes nothing", async () => {
    const { get, set, edit, file, text, me } = await serve('{ config: { port: 1, apiKey: "hush-1" } }');
    expect(await refusal(edit({ port: 0 }))).toMatchObject({
      code: "plugin_config_invalid",
      details: { issues: [{ path: ["port"], message: "must be >= 1" }] },
    });
    for (const stray of [{ label: HIDDEN }, { apiKey: `${HIDDEN}x` }]) {
      expect((await refusal(edit(stray))).details.issues[0].path).toEqual(Object.keys(stray));
    }
    expect((await refusal(set([], ""))).code).toBe("request_invalid");
    expect(file()).toBe(text);

    const { config, hash } = await get();
    me.configure(text.replace("port: 1", "port: 3"));
    expect((await refusal(set(config, hash))).code).toBe("config_conflict");
    expect(me.config().plugins.entries.lab.config.port).toBe(3);
  });

  it("refuses to put a kept secret where it would be shown", async () => {
    const { edit, file, text } = await serve('{ config: { port: 1, credentials: { id: "hush-1" } } }');
    const moved = await refusal(edit({ credentials: { source: "exec", id: HIDDEN } }));
    expect(moved.details.issues).toMatchObject([{ path: ["credentials", "id"] }]);
    expect(file()).toBe(text);
  });

  it("says that it saved when the reload fails, and no answer or log has the secret", async () => {
    const body = "if (api.pluginConfig.port > 1) throw new Error(JSON.stringify(Object.values(api.pluginConfig)));";
    const { edit, call, me, host } = await serve('{ config: { port: 2, seed: "hush-old" } }', { body });
    const before = [await call("plugins.list"), await call("plugins.inspect", { pluginId })];
    const error = await refusal(edit({ seed: "hush-new", accounts: { a: { code: "hush-code" } } }));
    expect(error).toMatchObject({
      code: "plugin_register_failed",
      details: { persistence: { operation: "configure" } },
    });
    expect(me.config().plugins.entries.lab.config.seed).toBe("hush-new");
    const told = JSON.stringify([before, error.message, await call("plugins.list"), host.logs]);
    expect(told).toContain("***");
    expect(told).not.toContain("hush");
  });
});

it("plugins.list and .inspect mask a secret in the name of a registration", async () => {
  const body = `for (const auth of ["plugin", "gateway"]) api.registerHttpRoute({ path: "/in/" + api.pluginConfig.seed, auth, handler() {} });`;
  const { call } = await serve('{ config: { port: 1, seed: "hush-in-path" } }', { body });
  for (const answer of [await call("plugins.list"), await call("plugins.inspect", { pluginId })]) {
    expect(JSON.stringify(answer)).toContain("/in/***");
    expect(JSON.stringify(answer)).not.toContain("hush");
  }
});

describe("secrets in a list", () => {
  const mask = (config) => maskSecrets(config, [], (text) => text) as any;
  const restore = (stored, change) => Either.getOrUndefined(restoreSecrets(change(mask(stored)), mask(stored), stored));
  const [a, b, c] = ["a", "b", "c"].map((name) => ({ name, token: `of-${name}` }));

  it("follow their items through a removal, an insertion, or one edit", () => {
    expect(restore([a, b, c], ([, ...rest]) => rest)).toEqual([b, c]);
    expect(restore([a, b], (shown) => [c, ...shown])).toEqual([c, a, b]);
    expect(restore([a, b], ([x, y]) => [x, { ...y, name: "d" }])).toEqual([a, { ...b, name: "d" }]);
    expect(restore({ tokens: ["x", "y"] }, ({ tokens }) => ({ tokens: [...tokens, "z"] }))).toEqual({
      tokens: ["x", "y", "z"],
    });
  });

  it("are never guessed at", () => {
    expect(restore([a, b], ([x, y]) => [y, x])).toBeUndefined();
    expect(restore([a, b], ([x]) => [x, x])).toBeUndefined();
    expect(restore([a, b], ([, y]) => [{ ...y, name: "d" }])).toBeUndefined();
    expect(
      restore([a, b], ([x, y]) => [
        { ...x, name: "b" },
        { ...y, name: "c" },
      ]),
    ).toBeUndefined();
    expect(restore({ tokens: ["x", "y"] }, ({ tokens }) => ({ tokens: tokens.slice(1) }))).toBeUndefined();
  });

  it("come back to their own items, whichever are removed, or the edit is refused", () =>
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.boolean())), (items) => {
        const stored = items.map(([name], index) => ({ name, token: `secret-${index}` }));
        const keep = (list) => list.filter((_, index) => items[index]?.[1]);
        expect([keep(stored), undefined]).toContainEqual(restore(stored, keep));
        expect(restore(stored, (shown) => shown)).toEqual(stored);
      }),
    ));
});
