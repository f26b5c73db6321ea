import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, it } from "vitest";
import { user } from "../support/cli.js";
import { echoSource, writePlugin } from "../support/host.js";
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

it("a host with no channel loads only the shells and small rules of channels and nodes", () => {
  const [home, coverage] = [scratch(), scratch()];
  const dist = pathToFileURL(join(dirname(realpathSync(inject("cli"))), "../../")).href;
  const options = { config: {}, stateDir: join(home, "state"), plugins: [writePlugin(home, "plain", plain)] };
  const program = `const { createHost } = await import("${dist}adapters/presets/promise.js");
    const host = await createHost(${JSON.stringify(options)});
    await host.tools.invoke("echo", {});
    await host.chat.send("/ping");
    await host.close();`;
  execFileSync(process.execPath, ["--input-type=module", "-e", program], {
    env: { HOME: home, NODE_V8_COVERAGE: coverage },
  });
  const ours = loadedIn(coverage).flatMap((url) => (url.startsWith(dist) ? url.slice(dist.length, -3) : []));
  expect(ours.filter((file) => /\/(channels|nodes|messaging)\/|plugin-sdk\/.*channel/.test(file)).sort()).toEqual([
    ...["approved", "errors", "registry", "send-policy", "settings"].map((name) => `domain/channels/${name}`),
    ...["agent-ids", "command-senders", "tokens"].map((name) => `domain/messaging/${name}`),
    ...["domain/nodes/errors", "domain/nodes/settings"],
    ...["layers/channels/channels", "layers/nodes/nodes", "services/channels/channels", "services/nodes/nodes"],
  ]);
});

it("the CLI's gateway loads each engine only once it is asked for", async () => {
  const env = { CHELA_GATEWAY_TOKEN: "secret-of-the-gateway" };
  // The bundle's files have no telling names, so each engine is known by a text of its own.
  const engines = { channels: "channels/seen", nodes: "another connection has this node's key" };
  const loadedBy = async (...methods: string[]) => {
    const coverage = scratch();
    const { start, chela } = user({ plain });
    const gateway = start("gateway run --port 0", { ...env, NODE_V8_COVERAGE: coverage });
    const [, port] = await gateway.sees(/Listening on http:\/\/127.0.0.1:(\d+)/);
    for (const method of methods) expect((await chela(`gateway call ${method} --port ${port}`, { env })).code).toBe(0);
    gateway.child.kill("SIGTERM");
    await gateway.ended;
    const sources = loadedIn(coverage).map((url) => readFileSync(new URL(url), "utf8"));
    return Object.entries(engines).flatMap(([name, text]) => (sources.some((one) => one.includes(text)) ? name : []));
  };
  expect(await loadedBy("health", "status", 'tools.invoke --params {"name":"echo"}')).toEqual([]);
  expect(await loadedBy("channels.status", "node.list")).toEqual(["channels", "nodes"]);
});
