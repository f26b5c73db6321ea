import { describe, expect, it } from "vitest";
import { declaredServers } from "../../src/domain/mcp/declared.js";
import { passesFilter } from "../../src/domain/mcp/filter.js";
import { toolResultOf } from "../../src/domain/mcp/results.js";
import { requestOf, serversFor, toolSpecs } from "../../src/domain/mcp/tools.js";
import { fc } from "../support/property.js";

const declare = (names, entry = {}) =>
  declaredServers({ mcp: { servers: Object.fromEntries(names.map((name) => [name, entry])) } }, []).servers;
const listing = (tools, extras = false) => ({
  tools: tools.map((tool) => ({
    inputSchema: { type: "object" },
    ...(typeof tool === "string" ? { name: tool } : tool),
  })),
  resources: extras,
  prompts: extras,
});
const namesOf = (server, tools, extras = false) => toolSpecs(server, listing(tools, extras)).map(({ name }) => name);
const [s] = declare(["s"]);

const word = (...pieces) => fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((p) => p.join(""));
const awkward = word("a", "a", "A", "__", "a__", "_", "-", ".", "-2", "1", "é", "x".repeat(27));
const several = fc.uniqueArray(awkward, { maxLength: 12 });

describe("tools' names", () => {
  it.each([
    ["vigil-harbor", "memory_search", "vigil-harbor__memory_search"],
    ["12306", "2fa.code", "mcp-12306__tool-2fa-code"],
    ["", "_x", "mcp__tool-_x"],
    ["s".repeat(40), "t".repeat(40), `${"s".repeat(30)}__${"t".repeat(32)}`],
  ])("makes %j and %j into %s", (server, tool, name) => {
    expect(namesOf(declare([server])[0], [tool])).toEqual([name]);
  });

  it("leaves a safe name with the tool that really has it", () => {
    const specs = toolSpecs(s, listing(["a b", "a-b", "a.b", "a-b"]));
    expect(specs.map(({ name, toolName }) => `${name} ${toolName}`)).toEqual([
      "s__a-b a-b",
      "s__a-b-2 a b",
      "s__a-b-3 a.b",
    ]);
  });

  it("keeps the tools of a and a__b apart", () => {
    const [a, ab] = declare(["a", "a__b"]);
    expect(namesOf(a, ["b__c", "x__y"])).toEqual(["a__b_c", "a__x__y"]);
    expect(namesOf(ab, ["c"])).toEqual(["a__b__c"]);
  });

  it("are safe, never clash across servers, and lead back to their one server", () => {
    fc.assert(
      fc.property(several, several, (names, tools) => {
        const servers = declare(names);
        const all = servers.flatMap((server) => namesOf(server, tools, true).map((name) => ({ name, server })));
        expect(new Set(all.map(({ name }) => name.toLowerCase())).size).toBe(names.length * (tools.length + 4));
        const amiss = all.filter(({ name, server }) => {
          const owners = serversFor(servers, name);
          return !/^[A-Za-z][\w-]{0,63}$/.test(name) || owners.length !== 1 || owners[0] !== server;
        });
        expect(amiss).toEqual([]);
      }),
    );
  });

  it("depend neither on the order of the list nor on the filter", () => {
    fc.assert(
      fc.property(several, awkward, (tools, hidden) => {
        const specs = toolSpecs(s, listing([...tools, hidden]));
        const filtered = toolSpecs(
          { ...s, toolFilter: { exclude: [hidden] } },
          listing([hidden, ...tools.toReversed()]),
        );
        expect(filtered).toEqual(specs.filter(({ toolName }) => toolName !== hidden));
      }),
    );
  });
});

describe("which tools are offered", () => {
  it("matches a pattern as a regular expression would, and lets exclude win", () => {
    const patterns = fc.array(word("a", "b", ".", "*", "*"), { maxLength: 2 });
    const hit = (list, name) =>
      list.some((pattern) => new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(name));
    fc.assert(
      fc.property(patterns, patterns, word("a", "b", "A", "."), (include, exclude, name) => {
        expect(passesFilter({ include, exclude }, name)).toBe(hit(include, name) && !hit(exclude, name));
      }),
      { numRuns: 2_000 },
    );
  });

  it("filters the utility tools too", () => {
    const [server] = declare(["s"], { toolFilter: { include: ["get_*", "resources_*"], exclude: ["*_read"] } });
    expect(namesOf(server, ["get_a", "put_a"], true)).toEqual(["s__get_a", "s__resources_list"]);
  });

  it("leaves out tools that are only for an app, and keeps a view's URI", () => {
    const specs = toolSpecs(
      s,
      listing([
        { name: "a", _meta: { ui: { visibility: ["app"] } } },
        { name: "b", _meta: { ui: { visibility: ["app", "model"], resourceUri: "ui://b" } } },
        { name: "c", _meta: { "ui/resourceUri": "ui://c" } },
        { name: "d", _meta: { ui: { resourceUri: "https://d.example" } } },
      ]),
    );
    expect(specs.map(({ name, uiResourceUri }) => [name, uiResourceUri])).toEqual([
      ["s__b", "ui://b"],
      ["s__c", "ui://c"],
      ["s__d", undefined],
    ]);
  });

  it("sends each tool to its method, also where a server's tool has a utility's name", () => {
    const args = { uri: "x://y", name: "p", cursor: "" };
    expect(toolSpecs(s, listing(["prompts_get"], true)).map((spec) => [spec.name, requestOf(spec, args)])).toEqual([
      ["s__prompts_get", { method: "tools/call", params: { name: "prompts_get", arguments: args } }],
      ["s__prompts_get-2", { method: "prompts/get", params: { name: "p" } }],
      ["s__prompts_list", { method: "prompts/list", params: {} }],
      ["s__resources_list", { method: "resources/list", params: {} }],
      ["s__resources_read", { method: "resources/read", params: { uri: "x://y" } }],
    ]);
  });
});

describe("a reply", () => {
  const specs = toolSpecs(s, listing(["t"], true));
  const result = (reply, name = "t") =>
    toolResultOf(
      specs.find(({ toolName }) => toolName === name),
      reply,
    );
  const text = (value) => ({ type: "text" as const, text: value });
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };

  it("keeps text and images, and says whose it is", () => {
    expect(result({ content: [text("hi"), image] })).toEqual({
      content: [text("hi"), image],
      details: { mcpServer: "s", mcpTool: "t" },
    });
  });

  it("shows a model structured content once", () => {
    const structuredContent = { a: 1, b: 2 };
    const repeated = text('{ "b": 2, "a": 1 }');
    expect(result({ content: [repeated], structuredContent }).content).toEqual([repeated]);
    expect(result({ content: [text("Done.")], structuredContent })).toMatchObject({
      content: [text("Done."), text('{"a":1,"b":2}')],
      details: { structuredContent },
    });
  });

  it("tells a model of what it cannot take, and keeps that for programs", () => {
    const attachments = [
      { type: "audio", data: "AAA=", mimeType: "audio/wav" },
      { ...image, mimeType: "image/svg+xml" },
      { type: "resource", resource: { uri: "x://z", mimeType: "application/gzip", blob: "AAAA" } },
    ];
    expect(result({ content: attachments })).toMatchObject({
      content: [
        text("[Audio not shown: audio/wav, 2 bytes]"),
        text("[Image not shown: image/svg+xml, 3 bytes]"),
        text("[Resource not shown: x://z, application/gzip, 3 bytes]"),
      ],
      details: { attachments },
    });
  });

  it("spells out links and blocks of an unknown kind", () => {
    const link = { type: "resource_link", uri: "x://a", name: "A", description: "The first." };
    expect(result({ content: [link, { type: "new" }] }).content).toEqual([
      text("[Resource link: x://a, A] The first."),
      text('{"type":"new"}'),
    ]);
  });

  it("marks a failure, even a silent one", () => {
    expect(result({ content: [], isError: true })).toMatchObject({
      isError: true,
      content: [text("The tool failed, and gave no reason.")],
      details: { status: "error" },
    });
  });

  it("reads resources, lists and prompts", () => {
    const contents = [
      { uri: "x://a", text: "one" },
      { uri: "x://b", mimeType: "text/plain", blob: btoa("two") },
      { uri: "x://c", mimeType: "image/png", blob: "AAAA" },
    ];
    expect(result({ contents }, "resources_read").content).toEqual([
      text("[Resource: x://a]\none"),
      text("[Resource: x://b, text/plain]\ntwo"),
      text("[Resource: x://c, image/png]"),
      image,
    ]);
    const page = { prompts: [{ name: "p" }], nextCursor: "2" };
    expect(result(page, "prompts_list").content).toEqual([text(JSON.stringify(page))]);
    const prompt = { description: "Look.", messages: [{ role: "user", content: image }] };
    expect(result(prompt, "prompts_get").content).toEqual([text("Look."), text("user:"), image]);
  });
});
