import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

const plugins: Record<string, any> = {};

beforeAll(async () => {
  await requireSandbox();
  for (const [slug, plugin] of Object.entries(published)) plugins[slug] = { ...plugin, path: await install(plugin) };
});

const sorted = (names: string[]) => [...new Set(names)].sort();

/** What a report shows, under the keys of `expected`. A kind of which nothing was registered is left out. */
const registeredIn = (report) => {
  const kinds = {
    tools: report.tools.flatMap(({ names }) => names),
    hooks: report.typedHooks.map(({ name }) => name),
    commands: report.commands,
    cliCommands: report.cliCommands,
    services: report.services,
    gatewayMethods: report.gatewayMethods,
    channels: report.plugin.channelIds,
    providers: report.plugin.providerIds,
    webSearchProviders: report.plugin.webSearchProviderIds,
    toolResultMiddleware: report.registrations
      .filter(({ method }) => method === "registerAgentToolResultMiddleware")
      .flatMap(({ names }) => names),
  };
  return Object.fromEntries(
    Object.entries(kinds).flatMap(([kind, names]) => (names.length ? [[kind, sorted(names)]] : [])),
  );
};

/**
 * Anything else means that a registration was refused, or that the plugin asked for something that Chela lacks. Some
 * published skills need a key, or have no SKILL.md, which OpenClaw asks for too.
 */
const HARMLESS = ["registration_inactive", "plugin_not_portable", "skill_unavailable", "skill_invalid"];

const expectLoaded = (report, expected) => {
  expect(report.diagnostics.filter(({ code }) => !HARMLESS.includes(code))).toEqual([]);
  // Until a plugin is imported, its report only repeats its manifest.
  expect(report.plugin).toMatchObject({ status: "loaded", imported: true });
  expect(registeredIn(report)).toEqual(expected);
  expect(report.registrations.length > 0).toBe(Object.keys(expected).length > 0);
};

describe.each(Object.entries<any>(published))("%s", (slug, { id, expected, onlyInFullMode = [] }) => {
  it("registers all that it should in an application's host, and offers its tools", async () => {
    const { report, tools } = await visitInSandbox(plugins[slug], { by: "inspect", id });
    expectLoaded(report, expected);
    expect(sorted(tools.map(({ name }) => name))).toEqual(expected.tools ?? []);
  });

  it("shows the same to plugins inspect --runtime", async () => {
    const { stdout } = await visitInSandbox(plugins[slug], {
      by: "cli",
      argv: ["plugins", "inspect", id, "--runtime", "--json"],
    });
    const discovered = Object.entries(expected).filter(([kind]) => !onlyInFullMode.includes(kind));
    expectLoaded(JSON.parse(stdout), Object.fromEntries(discovered));
  });
});

const textOf = ({ content }) => content.map(({ text }) => text).join("\n");

/** Each makes one call, and gives the tool's text and the requests that the mocks got. */
const entrances = {
  "an application": async (plugin, call) => {
    const { result, requests } = await visitInSandbox(plugin, { by: "embed", ...call });
    return { text: textOf(result), requests };
  },
  "the CLI": async (plugin, { tool, args, mocks }) => {
    const argv = ["tools", "invoke", tool, JSON.stringify(args)];
    const { stdout, requests } = await visitInSandbox(plugin, { by: "cli", argv, mocks });
    return { text: stdout, requests };
  },
  "POST /tools/invoke": async (plugin, call) => {
    const { status, body, requests } = await visitInSandbox(plugin, { by: "http", ...call });
    expect({ status, body }).toMatchObject({ status: 200, body: { ok: true } });
    return { text: textOf(body.result), requests };
  },
};

/** The port in the plugins' configs, and the one that Ollama's plugin has built in. */
const [BACKEND, OLLAMA] = [18080, 11434];

const asked = (path: string, words: string) => ({ path, body: expect.stringContaining(words) });

it("Mem0 puts what it remembers into a turn's prompt", async () => {
  const answer = { choices: [{ index: 0, message: { role: "assistant", content: "Oolong." }, finish_reason: "stop" }] };
  const mocks = {
    [BACKEND]: {
      "/v1/ping/": { status: "ok", org_id: "org", project_id: "project" },
      "/v3/memories/search/": { results: [{ id: "m1", memory: "Drinks oolong", score: 0.9 }] },
      "/model/chat/completions": answer,
    },
  };
  const turn = { by: "turn", message: "Which tea do I like best?", modelUrl: `http://127.0.0.1:${BACKEND}/model` };
  const { result, requests } = await visitInSandbox(plugins.mem0, { ...turn, mocks });
  expect(result.text).toBe("Oolong.");
  expect(requests).toContainEqual(asked("/model/chat/completions", "Drinks oolong"));
});

describe.each(Object.entries(entrances))("called from %s", (_name, call) => {
  it("camofox_list_tabs gives the browser's tabs", async () => {
    const tabs = [{ tabId: "tab-one" }, { tabId: "tab-two" }];
    const mocks = { [BACKEND]: { "/tabs": { tabs } } };
    const { text } = await call(plugins.camofox, { tool: "camofox_list_tabs", args: {}, mocks });
    expect(JSON.parse(text)).toEqual({ tabs });
  });

  it("memory_search lists what Mem0 remembers", async () => {
    const mocks = {
      [BACKEND]: {
        "/v1/ping/": { status: "ok", org_id: "org", project_id: "project" },
        "/v3/memories/search/": { results: [{ id: "m1", memory: "Drinks oolong", score: 0.9 }] },
      },
    };
    const { text, requests } = await call(plugins.mem0, { tool: "memory_search", args: { query: "which tea" }, mocks });
    expect(text).toContain("Drinks oolong");
    expect(requests).toContainEqual(asked("/v3/memories/search/", "which tea"));
  });

  it("graphiti_search gives the graph's facts", async () => {
    const mocks = { [BACKEND]: { "/search": { facts: [{ uuid: "f1", name: "HAS", fact: "Crabs have two claws" }] } } };
    const { text, requests } = await call(plugins.graphiti, {
      tool: "graphiti_search",
      args: { query: "claws" },
      mocks,
    });
    expect(text).toContain("Crabs have two claws");
    expect(requests).toContainEqual(asked("/search", "claws"));
  });

  it("ollama_web_search gives the pages found", async () => {
    const path = "/api/experimental/web_search";
    const page = { title: "Tide tables", url: "https://tides.example/", content: "High water at noon" };
    const search = {
      tool: "ollama_web_search",
      args: { query: "tides" },
      mocks: { [OLLAMA]: { [path]: { results: [page] } } },
    };
    const { text, requests } = await call(plugins["ollama-web-search"], search);
    for (const part of Object.values(page)) expect(text).toContain(part);
    expect(requests).toContainEqual(asked(path, "tides"));
  });
});

it("runs the plugin's own command, recipes list", async () => {
  const { stdout } = await visitInSandbox(plugins.recipes, { by: "cli", argv: ["recipes", "list"] });
  expect(JSON.parse(stdout)).toHaveLength(14);
});

it("answers the chat command /graphiti with its server's health", async () => {
  const mocks = { [BACKEND]: { "/healthcheck": { status: "healthy" } } };
  const { result, requests } = await visitInSandbox(plugins.graphiti, { by: "chat", message: "/graphiti", mocks });
  expect(result).toMatchObject({ command: "graphiti", text: expect.stringMatching(/(?<!un)healthy/i) });
  expect(requests).toContainEqual(asked("/healthcheck", ""));
});

it("counts a session's messages with the method context-compactor.stats", async () => {
  const lines = ["user", "assistant", "user"].map((role) => JSON.stringify({ role, content: "Twelve chars" }));
  const sessionFile = join(scratch({ "session.jsonl": lines.join("\n") }), "session.jsonl");
  const call = { by: "method", method: "context-compactor.stats", params: { sessionFile } };
  expect(JSON.parse((await visitInSandbox(plugins["context-compactor"], call)).stdout)).toMatchObject({
    messages: 3,
  });
});

it("serves Linear's OAuth callback, which refuses a request that has no code", async () => {
  const answer = await visitInSandbox(plugins.linear, { by: "route", path: "/linear/oauth/callback" });
  expect(answer).toMatchObject({ status: 400, body: expect.stringMatching(/code/i) });
});

it("lets tokenjuice's middleware shorten the result of an application's tool", async () => {
  const output = Array.from({ length: 500 }, (_, index) => `src/file-${index}.ts`).join("\n");
  const { result } = await visitInSandbox(plugins.tokenjuice, {
    by: "embed",
    ownTools: { exec: { content: [{ type: "text", text: output }], details: { exitCode: 0 } } },
    tool: "exec",
    args: { command: "find src" },
  });
  expect(textOf(result)).toContain("src/file-0.ts");
  expect(textOf(result).length).toBeLessThan(output.length / 2);
});
