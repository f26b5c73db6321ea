// Runs inside the sandbox, on Node 24: starts the built gateway, points one real client at it, and prints what that saw.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { startGateway } from "../corpus/gateway.mjs";

const { by, path, token, calls } = JSON.parse(process.argv[2]);
const gateway = await startGateway(["--token", token]);
const url = gateway.url.replace("http", "ws");

const clients = {
  /** Each call is the arguments after `gateway call`. */
  openclaw: async () => {
    const seen = [];
    for (const args of calls) {
      const argv = [join(path, "openclaw.mjs"), "gateway", "call", "--url", url, "--token", token, "--json", ...args];
      const [code, stdout, stderr] = await new Promise((resolve) =>
        execFile(process.execPath, argv, (error, ...output) => resolve([error?.code ?? 0, ...output])),
      );
      console.error(stderr);
      seen.push({ code, json: JSON.parse(stdout) });
    }
    return seen;
  },

  /** Each call is a method and its params. */
  "openclaw-node": async () => {
    const { OpenClawClient } = createRequire(import.meta.url)(path);
    const client = new OpenClawClient({ url, token, autoReconnect: false });
    const events = [];
    client.on("event", ({ event }) => events.push(event));
    const hello = await client.connect();
    const health = await client.health();
    const answers = [];
    for (const call of calls)
      answers.push(await client.request(...call).catch(({ message }) => ({ rejected: message })));
    const chunks = await Array.fromAsync(client.chat("one"));
    const reply = await client.chatSync("two");
    gateway.child.kill("SIGTERM");
    const [, [exitCode]] = await Promise.all([once(client, "disconnected"), once(gateway.child, "exit")]);
    return { hello, health, answers, chunks, reply, events, exitCode };
  },
};

process.stdout.write(JSON.stringify(await clients[by]()), () => process.exit(0));
