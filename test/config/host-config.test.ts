import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { copyData, getIn, setIn } from "../../src/domain/data.js";
import { KnownSecrets } from "../../src/domain/telemetry/known-secrets.js";
import { plainLine } from "../../src/domain/text.js";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";

describe("a key that restricts access, and is not enforced", () => {
  it.each([
    ["gateway.auth.mode", { gateway: { auth: { mode: "trusted-proxy" } } }],
    ["gateway.auth.allowTailscale", { gateway: { auth: { allowTailscale: true } } }],
    ["gateway.tailscale.mode", { gateway: { tailscale: { mode: "serve" } } }],
    ["gateway.roles", { gateway: { roles: { default: "visitor" } } }],
    ["tools.byProvider", { tools: { byProvider: { acme: { deny: ["x"] } } } }],
    ["tools.toolsBySender", { tools: { toolsBySender: { "*": { deny: ["x"] } } } }],
    [
      "agents.list[0].tools.byProvider",
      { agents: { list: [{ id: "a", tools: { byProvider: { acme: { profile: "minimal" } } } }] } },
    ],
    ["agents.defaults.sandbox.mode", { agents: { defaults: { sandbox: { mode: "all" } } } }],
    ["agents.entries.a.sandbox.mode", { agents: { entries: { a: { sandbox: { mode: "non-main" } } } } }],
  ])("%s stops start-up, before any plugin runs", async (key, config) => {
    const register = vi.fn();
    const error = await refusal(startHost({ config, plugins: [inline("p", register)] }));
    expect(error).toMatchObject({ code: "config_unsupported", message: expect.stringContaining(key) });
    expect(register).not.toHaveBeenCalled();
  });

  it("does not stop it while it is off or empty", async () => {
    const config = {
      gateway: { tailscale: { mode: "off" }, auth: { allowTailscale: false } },
      tools: { byProvider: {} },
      agents: { defaults: { sandbox: { mode: "off" } } },
    };
    expect(await (await startHost({ config })).diagnostics()).toEqual([]);
  });

  it.each([
    [{ tools: { denny: ["exec"] } }, "deny"],
    [{ plugins: { alow: ["p"] } }, "allow"],
    [{ agents: { list: [{ id: "a", tools: { Profile: "minimal" } }] } }, "profile"],
  ])("the misspelt rule in %j stops it too", async (config, meant) => {
    expect(await refusal(startHost({ config }))).toMatchObject({
      code: "config_invalid",
      fix: `Did you mean "${meant}"?`,
    });
  });

  it("a deny-list with an unset variable stops it too", async () => {
    expect(await refusal(startHost({ config: { tools: { deny: ["${DENIED}"] } } }))).toMatchObject({
      code: "config_env_missing",
    });
  });
});

describe("a key that turns on a feature which Chela lacks", () => {
  const execApprovals = { enabled: true, approvers: ["al"] };
  const diagnosticsUnder = async (config) =>
    (await startHost({ config, plugins: [inline("chat", () => {}, { channels: ["chat"] })] })).diagnostics();

  it.each([
    ["broadcast", { broadcast: { room: ["main", "ops"] } }],
    ["channels.chat.execApprovals", { channels: { chat: { execApprovals } } }],
    ["channels.chat.accounts.work.execApprovals", { channels: { chat: { accounts: { work: { execApprovals } } } } }],
  ])("%s is a warning", async (key, config) => {
    expect(await diagnosticsUnder(config)).toMatchObject([
      { level: "warn", code: "config_ignored", message: expect.stringContaining(`${key}. `) },
    ]);
  });

  it("is none while it is off or empty", async () => {
    const channels = { chat: { execApprovals: { ...execApprovals, enabled: false } } };
    expect(await diagnosticsUnder({ broadcast: {}, channels })).toEqual([]);
  });
});

describe("a config that cannot be used", () => {
  it.each([
    ["{\n  tools: { deny: 'exec' },\n}", "config_invalid", ":2:12: tools.deny must be a list."],
    [
      "{\n  tools: { profile: 'all' },\n}",
      "config_invalid",
      ':2:12: tools.profile must be "minimal" or "coding" or "messaging" or "full".',
    ],
    [
      "{ tools: { allow: ['a'],\n  alsoAllow: ['b'] } }",
      "config_invalid",
      ":2:3: tools.alsoAllow cannot stand beside allow",
    ],
    [
      "{ agents: { list: [{ id: 'A' }], entries: { a: {} } } }",
      "config_invalid",
      ":1:45: agents.entries.a has the same id as agents.list[0]",
    ],
    ["{ gateway: { port: 70000 } }", "config_invalid", ":1:14: gateway.port must be a whole number from 0 to 65535."],
    ["{\n  tools: {", "config_syntax", ":2:11: The file is cut short"],
  ])("%j is refused by position", async (text, code, says) => {
    const file = join(scratch({ "c.json5": text }), "c.json5");
    expect(await refusal(startHost({ config: file }))).toMatchObject({
      code,
      message: expect.stringContaining(file + says),
    });
  });

  it("is never quoted, since a misplaced value may be a secret", async () => {
    const error = await refusal(startHost({ config: { gateway: { port: "s3cret-value", auth: "s3cret-value" } } }));
    expect(error.message).toBe("gateway.port must be number; gateway.auth must be an object.");
  });
});

describe("secrets", () => {
  it("from the config and the environment stay out of logs, diagnostics and errors", async () => {
    const secrets = ["config-secret/1", "variable-secret"];
    const leak = `saw ${secrets.join(" and ")} in ?k=${encodeURIComponent(secrets[0])}`;
    const fail = () => {
      throw new Error(leak);
    };
    const plugins = [
      inline("broken", fail),
      inline("p", (api) => {
        api.logger.warn(leak);
        api.registerTool(echoTool("fails", { execute: fail }));
        api.registerTool(echoTool("blocked"));
        api.on("before_tool_call", ({ toolName }) => ({ block: toolName === "blocked", blockReason: leak }));
      }),
    ];
    const host = await startHost({
      plugins,
      config: { mine: { apiKey: secrets[0] } },
      env: { ACME_TOKEN: secrets[1] },
    });
    const errors = [await refusal(host.tools.invoke("fails")), await refusal(host.tools.invoke("blocked"))];
    expect(errors.map(({ message }) => message)).toEqual(["saw *** and *** in ?k=***", "saw *** and *** in ?k=***"]);
    const told = JSON.stringify([
      host.logs,
      await host.diagnostics(),
      await host.plugins.list(),
      errors.map(({ stack }) => stack),
    ]);
    expect(told).not.toMatch(/(config|variable)-secret/);
  });

  it("are gone from any text that they were put in", () =>
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[a-c/"]{6,9}$/), { minLength: 1 }), fc.string(), (secrets, filler) => {
        const known = new KnownSecrets();
        for (const secret of secrets) known.add(secret);
        const clean = known.mask(secrets.join(filler));
        return secrets.every((secret) => !clean.includes(secret));
      }),
    ));
});

it("the log level comes from the config, unless the application sets one", async () => {
  const levels = async (options) => {
    const plugins = [inline("p", (api) => ["debug", "info", "warn", "error"].map((level) => api.logger[level]("x")))];
    return (await startHost({ plugins, ...options })).logs.map(({ level }) => level).join();
  };
  expect(await levels({})).toBe("info,warn,error");
  expect(await levels({ config: { logging: { level: "error" } } })).toBe("error");
  expect(await levels({ config: { logging: { level: "error" } }, logLevel: "debug" })).toBe("debug,info,warn,error");
});

describe("plain data", () => {
  it("a copy is equal, and shares no container", () =>
    fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
        const copy = copyData(value);
        expect(JSON.stringify(copy)).toBe(JSON.stringify(value));
        for (const key of Object.keys(value)) if (value[key] instanceof Object) expect(copy[key]).not.toBe(value[key]);
      }),
    ));

  it("what is set is got, and the original is untouched", () =>
    fc.assert(
      fc.property(
        fc.dictionary(fc.constantFrom("a", "b"), fc.object()),
        fc.array(fc.constantFrom("a", "b", "__proto__"), { maxLength: 2 }),
        (value, path) => {
          const before = JSON.stringify(value);
          expect(getIn(setIn(value, path, "set"), path)).toBe("set");
          expect(JSON.stringify(value)).toBe(before);
        },
      ),
    ));

  it("a line for a terminal holds no control character", () => {
    expect(plainLine("a\u001b[31m red\u001b]0;title\u0007\nb")).toBe("a red b");
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom("\u001b", "[", "]", "\u009b", "\r", "m", "1", "\u0007") }),
        (text) => !/\p{Cc}/u.test(plainLine(text)),
      ),
    );
  });
});
