import { execFile } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, inject, it } from "vitest";
import { user } from "../support/cli.js";
import { echoSource, writePlugin } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { scratch } from "../support/scratch.js";

const plain = {
  manifest: { contracts: { tools: ["echo"] } },
  source: `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
export default definePluginEntry({ id: "plain", name: "Plain", description: "", register(api) {
  api.registerTool(${echoSource("echo")});
  api.registerCommand({ name: "ping", description: "Answers", handler: () => ({ text: "pong" }) });
  api.registerService({ id: "idle", start() {} });
} });`,
};

/** The files that a process has evaluated, as its coverage lists them. */
const loadedIn = (folder: string): string[] =>
  readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result)
    .map(({ url }) => url)
    .filter((url) => url.startsWith("file:"));

const bin = () => dirname(realpathSync(inject("cli")));

/** The package's files that a host with one plain plugin evaluates, through its tool, its command and `more`. */
const loadedByHost = async (config = {}, more = ""): Promise<string[]> => {
  const [home, coverage] = [scratch(), scratch()];
  const dist = pathToFileURL(join(bin(), "../../")).href;
  const options = { config, stateDir: join(home, "state"), plugins: [writePlugin(home, "plain", plain)] };
  const program = `const { createHost } = await import("${dist}adapters/presets/promise.js");
    const host = await createHost(${JSON.stringify(options)});
    await host.tools.list();
    await host.tools.invoke("echo", {});
    await host.chat.send("/ping");
    ${more}
    await host.close();`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    env: { HOME: home, NODE_V8_COVERAGE: coverage },
  });
  return loadedIn(coverage).flatMap((url) => (url.startsWith(dist) ? url.slice(dist.length, -3) : []));
};

const within = (files: string[], folders: string) =>
  files
    .filter((file) => new RegExp(`^(layers|adapters)/(${folders})/`).test(file))
    .map((file) => file.replace(/^\w+\//, ""))
    .sort();

const UNASKED = "agent-runtimes|bundled|capabilities|context|embeddings|memory|realtime";

const SHELLS = [
  ...["agent-runtimes/agent-runtimes", "bundled/memory-core/names", "capabilities/capabilities"],
  // The SDK's look-ups of providers answer at once, so they cannot wait for an import.
  "capabilities/offers",
  ...["context/context-engines", "embeddings/embeddings", "memory/memory", "realtime/realtime"],
];

it("a plain host loads only the shells and small rules of what it does not use", async () => {
  const ours = await loadedByHost();
  expect(within(ours, UNASKED)).toEqual(SHELLS);
  expect(within(ours, "auth|model|models")).toEqual([
    "auth/model-auth",
    "auth/profiles",
    "model/layer",
    "models/models",
  ]);
  expect(ours.filter((file) => /\/(channels|nodes|messaging)\/|plugin-sdk\/.*channel/.test(file)).sort()).toEqual([
    ...["approved", "errors", "registry", "send-policy", "settings"].map((name) => `domain/channels/${name}`),
    ...["agent-ids", "command-senders", "tokens"].map((name) => `domain/messaging/${name}`),
    ...["domain/nodes/errors", "domain/nodes/settings"],
    ...["layers/channels/channels", "layers/nodes/nodes", "services/channels/channels", "services/nodes/nodes"],
  ]);
});

it("a plain turn adds its model's API, the choice of a runtime and its window, and no backend, harness or memory", async () => {
  const ours = await loadedByHost((await scriptedModel(["ok"])).config, 'await host.chat.send("hi");');
  expect(within(ours, UNASKED).filter((file) => !SHELLS.includes(file))).toEqual([
    ...["candidates", "engine", "parts"].map((name) => `agent-runtimes/${name}`),
    ...["context/compactor", "context/window"],
  ]);
  expect(within(ours, "model/apis")).toEqual(["model/apis/openai-completions"]);
});

it("the CLI's gateway loads each engine only once it is asked for", async () => {
  const env = { CHELA_GATEWAY_TOKEN: "secret-of-the-gateway" };
  // The bundle's files have no telling names, so each engine is known by a text of its own.
  const engines = {
    channels: "channels/seen",
    nodes: "another connection has this node's key",
    "models and keys": "makeLookups=",
    backends: "openBackend=",
    harnesses: "'s supports",
    "context engines": "is set aside, and the built-in one serves",
    compaction: "A model writes the summary instead. $",
    flush: "Notes were not saved before compaction",
    embeddings: "was reloaded with another model",
    capabilities: "Reading its settings",
    realtime: "makeSwitchboard=",
    "Control UI": "require-trusted-types-for",
  };
  const foundIn = (files: Array<string | URL>) => {
    const sources = files.map((file) => readFileSync(file, "utf8"));
    return Object.entries(engines).flatMap(([name, text]) => (sources.some((one) => one.includes(text)) ? name : []));
  };
  const { config } = await scriptedModel(["ok"]);
  const loadedBy = async (methods: string[], message?: string) => {
    const coverage = scratch();
    const http = { endpoints: { chatCompletions: { enabled: true } } };
    const { start, chela } = user({ plain }, { ...config, gateway: { http } });
    const gateway = start("gateway run --port 0", { ...env, NODE_V8_COVERAGE: coverage });
    const [, port] = await gateway.sees(/Listening on http:\/\/127.0.0.1:(\d+)/);
    for (const method of methods) expect((await chela(`gateway call ${method} --port ${port}`, { env })).code).toBe(0);
    if (message) {
      const answer = await fetch(`http://127.0.0.1:${port}/v1/chat/completions`, {
        method: "POST",
        headers: { authorization: `Bearer ${env.CHELA_GATEWAY_TOKEN}`, "content-type": "application/json" },
        body: JSON.stringify({ model: "openclaw", messages: [{ role: "user", content: message }] }),
      });
      expect(await answer.json()).toMatchObject({ choices: [{ message: { content: "ok" } }] });
    }
    gateway.child.kill("SIGTERM");
    await gateway.ended;
    return foundIn(loadedIn(coverage).map((url) => new URL(url)));
  };
  expect(foundIn(readdirSync(bin()).map((name) => join(bin(), name)))).toEqual(Object.keys(engines));
  expect(await loadedBy(["health", "status", "tools.catalog", 'tools.invoke --params {"name":"echo"}'])).toEqual([]);
  expect(await loadedBy(["channels.status", "node.list"], "hi")).toEqual(["channels", "nodes", "models and keys"]);
});

it("a gateway loads the Control UI at the first visit, and never while it is off", async () => {
  const visit = (path: string) => `const { url } = await host.listen({ port: 0, token: "secret" });
    await (await fetch(url + "${path}", { headers: { cookie: "chela_tab_x=y" } })).text();`;
  const ofUi = async (controlUi: object, path: string) =>
    (await loadedByHost({ gateway: { controlUi } }, visit(path))).filter((file) =>
      /^adapters\/ui\/|\/ui\/grant$/.test(file),
    );
  expect(await ofUi({ enabled: false }, "/")).toEqual([]);
  expect(await ofUi({}, "/elsewhere")).toEqual([]);
  expect(await ofUi({}, "/")).toContain("adapters/ui/server");
});
