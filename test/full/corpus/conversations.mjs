// Runs inside the sandbox: a real gateway with one published channel, and people who write to it.
import { execFile, spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createRelay } from "node:net";
import { networkInterfaces } from "node:os";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { bin, startGateway } from "./gateway.mjs";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("This runs only where loopback is the only network.");

const [visitFile, seenFile] = process.argv.slice(2);
const visit = JSON.parse(readFileSync(visitFile, "utf8"));
const [MOCK, GATEWAY, IRC, TALK] = [18080, 18789, 16667, 18788];
const mock = `http://127.0.0.1:${MOCK}`;

/** A list that can be waited on. */
const journal = () => {
  const entries = [];
  const added = new EventEmitter();
  const add = (entry) => added.emit("entry", entries.push(entry));
  const first = async (wanted) => {
    while (!entries.some(wanted)) await once(added, "entry");
    return entries.find(wanted);
  };
  return { entries, add, first };
};

const requests = journal();
const prompts = [];

/** The model answers with the last word that it was sent. */
const completion = (body) => {
  const { content } = JSON.parse(body).messages.at(-1);
  const said = typeof content === "string" ? content : content.map((part) => part.text).join("\n");
  prompts.push(said);
  const message = { role: "assistant", content: `Heard ${said.trim().split(/\s+/).at(-1)}` };
  return { choices: [{ index: 0, message, finish_reason: "stop" }] };
};

const server = createServer(async (request, response) => {
  const path = request.url.split("?")[0];
  const body = await text(request);
  const answer = path === "/model/chat/completions" ? completion(body) : (visit.replies?.[path] ?? { success: true });
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  requests.add({ path, body });
});
await once(server.listen(MOCK, "127.0.0.1"), "listening");

const chela = async (...argv) => (await promisify(execFile)(process.execPath, [bin, ...argv])).stdout;

const serve = async (channels, more = {}) => {
  const file = process.env.CHELA_CONFIG_PATH;
  const config = JSON.parse(readFileSync(file, "utf8"));
  config.agents.defaults.model = "mock/m";
  const models = {
    providers: { mock: { api: "openai-completions", baseUrl: `${mock}/model`, models: [{ id: "m" }] } },
  };
  const gateway = { port: GATEWAY, auth: { token: "the-token-of-the-gateway" } };
  writeFileSync(file, JSON.stringify({ ...config, models, gateway, channels, ...more }));
  return startGateway(["--port", String(GATEWAY)]);
};

/** A channel opens its route or its port some time after the gateway has begun to listen. */
const post = async (url, headers, body) => {
  while (true) {
    const status = await fetch(url, { method: "POST", headers, body }).then(
      (answer) => answer.status,
      () => 404,
    );
    if (status !== 404) return status;
    await new Promise((again) => setTimeout(again, 50));
  }
};

const startIrcServer = async () => {
  const settings = `[Global]\nName = irc.test\nInfo = Test\nListen = 127.0.0.1\nPorts = ${IRC}\nMotdPhrase = Hello\n`;
  const options = "[Limits]\nMaxConnectionsIP = 0\nMaxPenaltyTime = 0\n[Options]\nDNS = no\nIdent = no\nPAM = no\n";
  writeFileSync("ngircd.conf", settings + options);
  // It gives up root, and then reads its folder.
  chmodSync(".", 0o755);
  const daemon = spawn("ngircd", ["--nodaemon", "--config", `${process.cwd()}/ngircd.conf`]);
  for await (const line of createInterface(daemon.stdout)) if (line.includes("Now listening")) break;
  daemon.stdout.resume();
};

const ircUser = async (nick) => {
  const socket = connect(IRC, "127.0.0.1");
  const lines = journal();
  const send = (line) => socket.write(`${line}\r\n`);
  createInterface(socket).on("line", (line) =>
    line.startsWith("PING") ? send(line.replace("I", "O")) : lines.add(line),
  );
  send(`NICK ${nick}\r\nUSER ${nick} 0 * :${nick}`);
  send("JOIN #room");
  await lines.first((line) => line.includes(" 366 "));
  const hears = async (words) => lines.first((line) => line.includes("PRIVMSG") && line.includes(words));
  // The plugin sends what is no reply over a second connection, whose nick gets a suffix.
  const fromBot = () => lines.entries.flatMap((line) => /^:bot_?!\S+ PRIVMSG (.*)/.exec(line)?.[1] ?? []);
  /** Ends once the server has passed on all that was sent before. */
  const flush = (mark) => send(`PING ${mark}`) && lines.first((line) => line.endsWith(mark));
  return { send, hears, fromBot, flush, lines };
};

const onIrc = async (settings, more) => {
  await startIrcServer();
  const [al, eve] = await Promise.all([ircUser("al"), ircUser("eve")]);
  const irc = { enabled: true, host: "127.0.0.1", port: IRC, tls: false, nick: "bot", channels: ["#room"] };
  const gateway = await serve({ irc: { ...irc, ...settings } }, more);
  await al.lines.first((line) => /^:bot!\S+ JOIN/.test(line));
  return { al, eve, gateway };
};

const scenes = {
  irc: async () => {
    const allowFrom = ["al!~al@127.0.0.1"];
    const groups = { "#room": { requireMention: true } };
    const { al, eve, gateway } = await onIrc({ dmPolicy: "allowlist", allowFrom, groupAllowFrom: allowFrom, groups });
    eve.send("PRIVMSG bot :I am a stranger\r\nPRIVMSG bot :/help\r\nPRIVMSG #room :bot: I am a stranger");
    await eve.flush("done");
    al.send("PRIVMSG #room :nobody is mentioned\r\nPRIVMSG bot :Which tea do I like in private");
    await al.hears("Heard private");
    al.send("PRIVMSG #room :bot: and in public");
    await al.hears("Heard public");
    await chela("message", "send", "--target", "al", "--message", "From the CLI");
    await al.hears("From the CLI");
    const status = JSON.parse(await chela("channels", "status", "--json"));
    gateway.child.kill("SIGTERM");
    const [exitCode] = await once(gateway.child, "close");
    await eve.lines.first((line) => /^:bot!\S+ QUIT/.test(line));
    return { toAl: al.fromBot(), toEve: eve.fromBot(), status, exitCode };
  },

  ircPairing: async () => {
    const { eve } = await onIrc({ dmPolicy: "pairing" });
    eve.send("PRIVMSG bot :before");
    await eve.hears("pairing approve");
    const {
      requests: [{ code }],
    } = JSON.parse(await chela("pairing", "list", "irc", "--json"));
    await chela("pairing", "approve", "irc", code);
    eve.send("PRIVMSG bot :after");
    await eve.hears("Heard after");
    return { code, toEve: eve.fromBot() };
  },

  ircReplicas: async () => {
    // The database is outside the sandbox, and has a socket file for it.
    const { socket, url } = visit.database;
    const relay = createRelay((near) => pipeline(near, connect(socket), near, () => {}));
    await once(relay.listen(new URL(url).port, "127.0.0.1"), "listening");
    const { al, gateway } = await onIrc({ dmPolicy: "open", allowFrom: ["*"] }, { storage: { url } });
    const heir = await startGateway([]);
    const atHeir = ["--url", heir.url.replace("http", "ws"), "--token", "the-token-of-the-gateway"];
    const account = async () =>
      JSON.parse(await chela("channels", "status", "--json", ...atHeir)).channelAccounts.irc[0];
    const joins = () => al.lines.entries.filter((line) => /^:bot!\S+ JOIN/.test(line)).length;

    al.send("PRIVMSG bot :before");
    await al.hears("Heard before");
    await chela("message", "send", "--target", "al", "--message", "Through the owner", ...atHeir);
    await al.hears("Through the owner");
    const before = { ...(await account()), joins: joins() };
    const killedAt = performance.now();
    gateway.child.kill("SIGKILL");
    await al.lines.first(() => joins() > before.joins);
    const takeOverMs = performance.now() - killedAt;
    al.send("PRIVMSG bot :after");
    await al.hears("Heard after");
    return { before, after: await account(), toAl: al.fromBot(), takeOverMs };
  },

  synology: async () => {
    const token = "the-token-of-synology";
    const incomingUrl = `${mock}/webapi/entry.cgi?api=SYNO.Chat.External&method=chatbot&version=2`;
    const { url } = await serve({
      "synology-chat": { enabled: true, token, incomingUrl, dmPolicy: "allowlist", allowedUserIds: ["42"] },
    });
    const write = (fields) =>
      post(`${url}/webhook/synology`, {}, new URLSearchParams({ token, user_id: "42", username: "al", ...fields }));
    const statuses = {
      wrongToken: await write({ post_id: "1", text: "forged", token: "another" }),
      stranger: await write({ post_id: "2", text: "stranger", user_id: "7" }),
      first: await write({ post_id: "3", text: "first" }),
    };
    await requests.first(({ body, path }) => path.startsWith("/webapi") && body.includes("first"));
    // No post is repeated: this plugin keeps a post's id to itself, so no host could tell a repeat.
    await write({ post_id: "4", text: "last" });
    await requests.first(({ body, path }) => path.startsWith("/webapi") && body.includes("last"));
    return { statuses };
  },

  nextcloud: async () => {
    const botSecret = "the-secret-of-the-bot";
    await serve({
      "nextcloud-talk": {
        ...{ enabled: true, baseUrl: mock, botSecret, webhookHost: "127.0.0.1", webhookPort: TALK },
        ...{ dmPolicy: "open", allowFrom: ["*"], groupPolicy: "open", groupAllowFrom: ["*"] },
        rooms: { room1: { requireMention: false } },
        network: { dangerouslyAllowPrivateNetwork: true },
      },
    });
    const write = (id, content, secret = botSecret) => {
      const body = JSON.stringify({
        type: "Create",
        actor: { type: "Person", id: "users/al", name: "Al" },
        object: { type: "Note", id, name: "message", content, mediaType: "text/plain" },
        target: { type: "Collection", id: "room1", name: "Room" },
      });
      const random = randomBytes(32).toString("hex");
      const headers = {
        "content-type": "application/json",
        "x-nextcloud-talk-random": random,
        "x-nextcloud-talk-backend": mock,
        "x-nextcloud-talk-signature": createHmac("sha256", secret)
          .update(random + body)
          .digest("hex"),
      };
      return post(`http://127.0.0.1:${TALK}/nextcloud-talk-webhook`, headers, body);
    };
    const statuses = { wrongSignature: await write("1", "forged", "another"), first: await write("2", "first") };
    await requests.first(({ body }) => body.includes("Heard first"));
    await write("2", "first");
    await write("3", "last");
    await requests.first(({ body, path }) => path.startsWith("/ocs") && body.includes("Heard last"));
    return { statuses };
  },
};

writeFileSync(seenFile, JSON.stringify({ ...(await scenes[visit.scene]()), prompts, requests: requests.entries }));
process.exit(0);
