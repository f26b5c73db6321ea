// The floor: what Node alone costs to start, and to answer a call as the hosts do.
import { createServer } from "node:http";

const answer = (request, response) => {
  if (request.method === "GET") return response.end(request.url.slice(1));
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const { text } = JSON.parse(Buffer.concat(chunks)).args;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ ok: true, result: { content: [{ type: "text", text }], details: {} } }));
  });
};

const portAt = process.argv.indexOf("--port");
if (portAt < 0) console.log("Usage: bare-server.mjs --port <port>");
else createServer(answer).listen(Number(process.argv[portAt + 1]), "127.0.0.1");
