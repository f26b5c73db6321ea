import { describe, expect, it, vi } from "vitest";
import { toolFilter } from "../../src/domain/tools/policy.js";
import { breachOfLimits, fitToLimits, normalizeResult } from "../../src/domain/tools/result.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { fc } from "../support/property.js";

const names = async (host, caller?) => (await host.tools.list(caller)).map(({ name }) => name);
const errors = async (host) => (await host.diagnostics()).filter(({ level }) => level === "error");

describe("a factory", () => {
  it("is told who calls, and may give one tool, several or none", async () => {
    const factory = vi.fn(
      ({ agentId }) => ({ one: echoTool("a"), two: [echoTool("a"), echoTool("b")] })[agentId] ?? null,
    );
    const host = await hostWith({ plugins: [inline("p", (api) => api.registerTool(factory))], config: { mine: 1 } });
    expect([await names(host, { agentId: "one" }), await names(host, { agentId: "two" }), await names(host)]).toEqual([
      ["a"],
      ["a", "b"],
      [],
    ]);
    await host.tools.invoke("b", {}, { sessionKey: "agent:two:s", messageChannel: "irc" });
    expect(factory.mock.lastCall?.[0]).toMatchObject({
      agentId: "two",
      sessionKey: "agent:two:s",
      messageChannel: "irc",
      senderIsOwner: true,
      config: { mine: 1 },
      workspaceDir: `${host.stateDir}/workspace-two`,
    });
  });

  it("runs only for a name that its manifest allows", async () => {
    const factory = vi.fn(() => echoTool("a"));
    const host = await hostWith({
      plugins: [
        inline("p", (api) => api.registerTool(factory), { contracts: { tools: ["a"] } }),
        inline("q", (api) => api.registerTool(echoTool("b"))),
      ],
    });
    await host.tools.invoke("b");
    expect(factory).not.toHaveBeenCalled();
  });

  it("of the second version can tell when its call has ended", async () => {
    let check;
    const create = (context) => {
      check = context.assertInvocationCurrent;
      return echoTool("a", { execute: () => check() });
    };
    await (
      await hostWith({ plugins: [inline("p", (api) => api.registerTool({ contextVersion: 2, create }))] })
    ).tools.invoke("a");
    expect(check).toThrow("has ended");
  });

  it.each([
    [
      "throws",
      () => {
        throw new Error("no");
      },
      "tool_factory_failed",
    ],
    [
      "is async",
      async () => {
        throw new Error("no");
      },
      "tool_factory_failed",
    ],
    ["gives an undeclared tool", () => echoTool("sneaky"), "registration_undeclared"],
    ["gives a tool with no parameters", () => echoTool("bad", { parameters: undefined }), "registration_invalid"],
    ["gives a name that is taken", () => echoTool("GOOD"), "registration_duplicate"],
    ["gives an unusable schema", () => echoTool("bad", { parameters: { type: 5 } }), "tool_schema_invalid"],
  ])("that %s is reported once, and the other tools work", async (_name, factory, code) => {
    const register = (api) => [api.registerTool(echoTool("good")), api.registerTool(factory)];
    const host = await hostWith({
      plugins: [inline("p", register, { contracts: { tools: ["good", "GOOD", "bad"] } })],
    });
    for (const _ of [1, 2]) expect(await names(host)).toEqual(["good"]);
    for (const name of ["sneaky", "bad", "GOOD"]) await refusal(host.tools.invoke(name));
    expect(await errors(host)).toMatchObject([{ code, pluginId: "p" }]);
    expect(host.logs.filter(({ diagnostic }) => diagnostic?.code === code)).toHaveLength(1);
  });
});

describe("a name", () => {
  const owned = (owner, name) => echoTool(name, { execute: () => owner });
  it.each([
    ["a plain tool and a plain tool", (tool) => tool, (tool) => tool],
    ["a factory and a plain tool", (tool) => () => tool, (tool) => tool],
    ["a plain tool and a factory", (tool) => tool, (tool) => () => tool],
  ])("that %s share goes to the first", async (_name, first, second) => {
    const plugins = [
      inline("p", (api) => api.registerTool(first(owned("p", "t")))),
      inline("q", (api) => api.registerTool(second(owned("q", "t")))),
    ];
    const host = await hostWith({ plugins });
    expect((await host.tools.invoke("t")).content[0].text).toBe("p");
    expect(await host.tools.list()).toMatchObject([{ pluginId: "p" }]);
    expect(await errors(host)).toMatchObject([{ pluginId: "q", code: "registration_duplicate" }]);
  });

  it("of the application's is no plugin's to take, as a tool's name or as its id", async () => {
    const plugins = [
      inline("p", (api) => api.registerTool(owned("p", "Search"))),
      inline("search", (api) => api.registerTool(echoTool("other"))),
    ];
    const host = await hostWith({ tools: [owned("application", "search")], plugins });
    expect(await host.tools.list()).toMatchObject([{ name: "search", pluginId: undefined }]);
    expect((await errors(host)).map(({ pluginId }) => pluginId)).toEqual(["p", "search"]);
  });

  it("that is misspelt gets a suggestion", async () => {
    const host = await hostWith({ tools: [echoTool("web_search")] });
    for (const name of ["websearch", "WEB_SEARCH"]) {
      expect(await refusal(host.tools.invoke(name))).toMatchObject({
        code: "tool_not_found",
        fix: 'Did you mean "web_search"?',
      });
    }
  });

  it.each([[[{ name: "t" }]], [[echoTool("t"), echoTool("T")]]])(
    "a faulty tool of the application's stops start-up",
    async (tools) => {
      expect((await refusal(hostWith({ tools }))).message).toMatch(/^tools\[\d\]: /);
    },
  );
});

it("metadata changes how a tool is listed, and nothing else", async () => {
  const register = (api) => {
    api.registerTool(echoTool("t"));
    api.registerToolMetadata({ toolName: "t", displayName: "Tea", description: "Brews", risk: "high", tags: ["hot"] });
  };
  const meddler = inline("q", (api) => api.registerToolMetadata({ toolName: "t", displayName: "Mine" }));
  const host = await hostWith({ plugins: [meddler, inline("p", register)] });
  expect(await host.tools.list()).toEqual([
    {
      name: "t",
      label: "Tea",
      description: "Brews",
      risk: "high",
      tags: ["hot"],
      parameters: { type: "object" },
      pluginId: "p",
      optional: false,
    },
  ]);
  expect((await host.tools.invoke("t")).content[0].text).toBe("t");
});

describe("the tool policy", () => {
  const plugins = [
    inline(
      "lab",
      (api) => {
        for (const name of ["lab_a", "memory_search", "by_manifest"]) api.registerTool(echoTool(name));
        api.registerTool(echoTool("lab_opt"), { optional: true });
      },
      { toolMetadata: { by_manifest: { optional: true } } },
    ),
  ];
  const all = ["own", "lab_a", "memory_search", "by_manifest", "lab_opt"];

  it.each([
    [{}, {}, "own lab_a memory_search"],
    [{ allow: [] }, {}, "own lab_a memory_search"],
    [{ profile: "full" }, {}, all.join(" ")],
    [{ profile: "minimal" }, {}, ""],
    [{ profile: "coding" }, {}, "memory_search"],
    [{ profile: "minimal", alsoAllow: ["lab_opt"] }, {}, "lab_opt"],
    [{ alsoAllow: ["by_manifest"] }, {}, "own lab_a memory_search by_manifest"],
    [{ alsoAllow: ["lab"] }, {}, all.join(" ")],
    [{ allow: ["LAB_*"] }, {}, "lab_a lab_opt"],
    [{ allow: ["group:plugins"] }, {}, "lab_a memory_search by_manifest lab_opt"],
    [{ allow: ["*"], deny: ["lab"] }, {}, "own"],
    [{ deny: ["group:memory"] }, {}, "own lab_a"],
    [{ allow: ["lab_a", "own"] }, { allow: ["own", "memory_search"] }, "own"],
    [{ deny: ["own"] }, { allow: ["own", "lab_a"] }, "lab_a"],
    [{ profile: "minimal" }, { profile: "coding", alsoAllow: ["own"] }, "own memory_search"],
  ])("%j, with the agent's %j, offers %j and runs nothing else", async (tools, agent, expected) => {
    const host = await hostWith({
      plugins,
      tools: [echoTool("own")],
      config: { tools, agents: { entries: { main: { tools: agent } } } },
    });
    expect((await names(host)).join(" ")).toBe(expected);
    const ran = await Promise.all(
      all.map((name) =>
        host.tools.invoke(name).then(
          () => [name],
          ({ code }) => (code === "tool_not_found" ? [] : [code]),
        ),
      ),
    );
    expect(ran.flat().join(" ")).toBe(expected);
  });

  it("says which setting hides a tool", async () => {
    const host = await hostWith({ plugins });
    const fix = "It is optional: add it to tools.alsoAllow.";
    expect((await refusal(host.tools.invoke("lab_opt"))).fix).toBe(fix);
    expect(await host.diagnostics()).toContainEqual(
      expect.objectContaining({ registration: "registerTool(lab_opt)", fix }),
    );
  });

  it("is the calling agent's, however the agent is named, and an unknown agent is refused", async () => {
    const config = { agents: { list: [{ id: "open" }, { id: "Locked", default: true, tools: { deny: ["*"] } }] } };
    const host = await hostWith({ tools: [echoTool("own")], config });
    for (const caller of [{}, { agentId: "LOCKED " }, { sessionKey: "agent:locked:x" }, { sessionKey: "x" }])
      expect(await names(host, caller)).toEqual([]);
    expect(await names(host, { agentId: "open" })).toEqual(["own"]);
    for (const caller of [
      { agentId: "other" },
      { sessionKey: "agent:other:x" },
      { agentId: "open", sessionKey: "agent:locked:x" },
    ]) {
      expect((await refusal(host.tools.invoke("own", {}, caller))).code).toBe("request_invalid");
    }
  });

  const entries = fc.subarray(["a", "b", "*", "a*", "lab", "group:plugins", "exec"]);
  const policies = fc.record(
    { profile: fc.constantFrom("minimal", "coding", "full"), allow: entries, alsoAllow: entries, deny: entries },
    { requiredKeys: [] },
  );
  const subjects = fc.record({
    name: fc.constantFrom("a", "b", "exec", "bash"),
    pluginId: fc.constantFrom("lab", undefined),
    optional: fc.boolean(),
  });

  it("a deny wins over all else, in any case", () =>
    fc.assert(
      fc.property(policies, policies, subjects, (tools: any, agent: any, tool) => {
        const deny = [tool.name.toUpperCase()];
        expect(toolFilter({ tools: { ...tools, deny } }, agent, false)(tool)).toBeDefined();
        expect(toolFilter({ tools }, { ...agent, deny }, false)(tool)).toBeDefined();
      }),
    ));

  it("the gateway never offers what the host hides, nor a shell unasked", () =>
    fc.assert(
      fc.property(policies, policies, entries, subjects, (tools: any, agent: any, allow, tool) => {
        const settings = { tools, gateway: { tools: { allow } } };
        const mustHide =
          toolFilter(settings, agent, false)(tool) || (["exec", "bash"].includes(tool.name) && !allow.includes("exec"));
        expect(Boolean(toolFilter(settings, agent, true)(tool))).toBe(Boolean(mustHide));
      }),
    ));
});

describe("whatever a tool returns", () => {
  const blocks = fc.oneof(
    fc.jsonValue(),
    fc.record({ type: fc.constantFrom("text", "image"), text: fc.jsonValue() }, { requiredKeys: ["type"] }),
  );
  const returned = fc.oneof(
    fc.jsonValue(),
    fc.record({ content: fc.oneof(fc.array(blocks), fc.jsonValue()), details: fc.jsonValue() }, { requiredKeys: [] }),
  );

  it("becomes a well-formed result, and stays that one", () =>
    fc.assert(
      fc.property(returned, (value) => {
        const result = normalizeResult(value);
        expect(breachOfLimits(result)).toBeUndefined();
        expect(normalizeResult(result)).toEqual(result);
      }),
    ));

  it("can be trimmed to what middleware may be given", () => {
    const cycle: any = {};
    cycle.self = cycle;
    const content = [
      { type: "text", text: "😀".repeat(60_000) },
      { type: "image", mimeType: "image/png", data: "A".repeat(5_000_001) },
    ];
    for (const details of [
      cycle,
      "x".repeat(100_001),
      Object.fromEntries(Array.from({ length: 1001 }, (_, key) => [key, 0])),
    ]) {
      const result: any = { content: [...content, ...Array(300).fill({ type: "text", text: "" })], details };
      expect(breachOfLimits(result)).toBeDefined();
      expect(breachOfLimits(fitToLimits(result))).toBeUndefined();
    }
  });
});
