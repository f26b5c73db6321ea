// Runs inside the sandbox: two turns on a plugin's provider, whose baseUrl points at a mock.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createHost } from "chela/promise";

const [visitFile, seenFile] = process.argv.slice(2);
const { model, chunks } = JSON.parse(readFileSync(visitFile, "utf8"));
const [provider] = model.split("/");

const requests = [];
const server = createServer(async (request, response) => {
  requests.push({ path: request.url, key: request.headers.authorization, body: await json(request) });
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(chunks.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(""));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const config = JSON.parse(readFileSync(process.env.CHELA_CONFIG_PATH, "utf8"));
config.plugins.entries[provider].required = false;
config.agents.defaults.model = model;
config.models = { providers: { [provider]: { baseUrl: `http://127.0.0.1:${server.address().port}` } } };
const host = await createHost({ config });
const texts = [(await host.chat.send("First")).text, (await host.chat.send("Second", { thinking: "off" })).text];
writeFileSync(seenFile, JSON.stringify({ texts, requests }));
process.exit(0);
