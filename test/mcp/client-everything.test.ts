import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { connect, local, remote, until } from "./clients.js";
import { fixture } from "./servers.js";

const program = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");

const listening = async (mode, path, transport) => {
  const preload = `--import=${pathToFileURL(fixture("on-loopback.mjs"))}`;
  const child = spawn(process.execPath, [preload, program, mode], { env: {}, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await until(() => expect(output).toMatch(/^port \d+\n/m));
  return remote({ transport, url: `http://127.0.0.1:${/^port (\d+)/m.exec(output)?.[1]}${path}` });
};

it.each([
  ["stdio", () => local({ command: process.execPath, args: [program] })],
  ["streamable HTTP", () => listening("streamableHttp", "/mcp", "streamable-http")],
  ["SSE, found by trying", () => listening("sse", "/sse", "auto")],
])("server-everything works over %s", async (_, endpoint) => {
  const client = await connect(await endpoint());
  const listing = await client.list();
  expect(listing).toMatchObject({ resources: true, prompts: true });
  expect(listing.tools.find(({ name }) => name === "get-sum").inputSchema.required).toEqual(["a", "b"]);
  expect(client.heard.log.join()).not.toContain("left out");

  expect(await client.say("get-sum", { a: 2, b: 40 })).toContain("42");
  expect((await client.call("get-tiny-image")).content).toContainEqual(expect.objectContaining({ type: "image" }));
  const weather = await client.call("get-structured-content", { location: "Chicago" });
  expect(weather.structuredContent).toHaveProperty("temperature");
  const steps = [];
  await client.call("trigger-long-running-operation", { duration: 0.2, steps: 4 }, (step) => steps.push(step));
  expect(steps[0]).toEqual({ progress: 1, total: 4 });

  const [{ uri }] = (await client.request("resources/list")).resources;
  expect((await client.request("resources/read", { uri })).contents).toMatchObject([{ uri }]);
  const [{ name }] = (await client.request("prompts/list")).prompts;
  expect((await client.request("prompts/get", { name })).messages).toMatchObject([{ role: "user" }]);
  await client.close();
  expect(client.heard.losses).toEqual([]);
});
