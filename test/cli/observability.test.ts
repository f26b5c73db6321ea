import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { echoSource } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { startCollector } from "../telemetry/collector.js";

const TOKEN = "the-gateway-token";
const talker = {
  manifest: { contracts: { tools: ["echo"] } },
  source: `console.log('key %s\\n{"level":"error"}', process.env.ACME_TOKEN);
export default (api) => {
  api.registerTool(${echoSource("echo")});
  api.on("before_tool_call", () => api.logger.info("called"));
};`,
};

const serve = async (config, env = {}) => {
  const gateway = user({ talker }, config).start(`gateway run --port 0 --token ${TOKEN}`, {
    ACME_TOKEN: "hunter22",
    ...env,
  });
  const [, url] = await gateway.sees(/Listening on (http:\/\/127\.0\.0\.1:\d+)/);
  const call = async () => {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    return (await fetch(`${url}/tools/invoke`, { method: "POST", headers, body: '{"tool":"echo"}' })).status;
  };
  const stop = () => {
    gateway.child.kill("SIGTERM");
    return gateway.ended;
  };
  return { ...gateway, call, stop };
};

it("in the JSON style every line is an entry, a plugin's console too", async () => {
  const gateway = await serve({ logging: { consoleStyle: "json" } });
  await gateway.call();
  const { stderr } = await gateway.stop();
  const entries = stderr
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(entries.filter(({ source }) => source !== "gateway")).toMatchObject([
    { level: "info", source: "console", message: 'key ***\n{"level":"error"}' },
    { level: "info", source: "talker", message: "called" },
  ]);
});

it("a plugin's console is redacted in the plain style too", async () =>
  expect((await (await serve({})).stop()).stderr).toMatch(/^key \*\*\*$/m));

it("the gateway outlives the reader of its log", async () => {
  const gateway = await serve({});
  gateway.child.stderr.destroy();
  expect([await gateway.call(), await gateway.call(), await gateway.call()]).toEqual([200, 200, 200]);
  expect((await gateway.stop()).code).toBe(0);
});

it("the gateway sends its spans as it stops", async () => {
  const collector = await startCollector();
  const gateway = await serve(collector.config());
  await gateway.call();
  await gateway.stop();
  expect(collector.spans().map(({ name }) => name)).toEqual(
    expect.arrayContaining(["hook before_tool_call", "tool echo"]),
  );
});

it("OpenTelemetry's code is loaded only when export is on", async () => {
  const loadsIt = async (config): Promise<boolean> => {
    const folder = scratch();
    const gateway = await serve(config, { NODE_V8_COVERAGE: folder });
    await gateway.call();
    await gateway.stop();
    return readdirSync(folder)
      .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result)
      .filter(({ url }) => url.startsWith("file:"))
      .some(({ url }) => /opentelemetry|resourceSpans/.test(readFileSync(new URL(url), "utf8")));
  };
  expect([await loadsIt({}), await loadsIt((await startCollector()).config())]).toEqual([false, true]);
});
