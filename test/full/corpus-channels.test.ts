import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { startPostgres } from "../../bench/hosts/postgres.mjs";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

beforeAll(requireSandbox);

const play = async (scene: string, slugs: string[], more = {}) => {
  const plugins: any[] = [];
  for (const slug of slugs) plugins.push({ ...published[slug], path: await install(published[slug]) });
  return visitInSandbox(plugins, { scene, ...more }, "conversations.mjs");
};

const lastWords = (prompts: string[]) => prompts.map((prompt) => prompt.trim().split(/\s+/).at(-1));

const bodiesAt = (requests: any[], at: string) => requests.filter(({ path }) => path === at).map(({ body }) => body);

it("IRC answers its user in private and when mentioned, with what Mem0 remembers, and never a stranger", async () => {
  const replies = {
    "/v1/ping/": { status: "ok", org_id: "org", project_id: "project" },
    "/v3/memories/search/": { results: [{ id: "m1", memory: "Drinks oolong", score: 0.9 }] },
  };
  const { toAl, toEve, prompts, requests, status, exitCode } = await play("irc", ["irc", "mem0"], { replies });
  expect(toAl).toEqual([
    expect.stringMatching(/^al :Heard private/),
    expect.stringMatching(/^#room :Heard public/),
    "al :From the CLI",
  ]);
  expect(toEve).toEqual([toAl[1]]);
  expect(lastWords(prompts)).toEqual(["private", "public"]);
  expect(prompts[0]).toContain("Drinks oolong");
  expect(JSON.stringify(requests)).not.toContain("stranger");
  expect(status.channelAccounts.irc).toMatchObject([
    { running: true, lastError: null, lastInboundAt: expect.any(Number) },
  ]);
  expect(exitCode).toBe(0);
});

it("IRC gives a stranger a code, and answers them once the operator has approved it", async () => {
  const { code, toEve, prompts } = await play("ircPairing", ["irc"]);
  expect(toEve.join("\n")).toContain(`chela pairing approve irc ${code}`);
  expect(lastWords(prompts)).toEqual(["after"]);
});

it("IRC is connected by one of two replicas, and by the other once that has been killed", async () => {
  const { url, port, folder, remove } = await startPostgres({ unix_socket_directories: ".." });
  onTestFinished(remove);
  const database = { url, socket: join(folder, `.s.PGSQL.${port}`) };
  const { before, after, toAl, takeOverMs } = await play("ircReplicas", ["irc"], { database });
  console.info(`The bot was back in its room ${Math.round(takeOverMs)} ms after the kill.`);
  expect(before).toMatchObject({ running: true, joins: 1, replica: expect.any(String) });
  expect(after).toMatchObject({ running: true, replica: expect.any(String) });
  expect(after.replica).not.toBe(before.replica);
  expect(toAl).toEqual([
    expect.stringMatching(/^al :Heard before/),
    "al :Through the owner",
    expect.stringMatching(/^al :Heard after/),
  ]);
});

it("Synology Chat answers its webhook, and refuses a wrong token and a stranger", async () => {
  const { statuses, prompts, requests } = await play("synology", ["synology-chat"]);
  expect(statuses).toEqual({ wrongToken: 401, stranger: 403, first: 204 });
  expect(lastWords(prompts)).toEqual(["first", "last"]);
  const sent = bodiesAt(requests, "/webapi/entry.cgi").flatMap(
    (body) => new URLSearchParams(body).get("payload") ?? [],
  );
  expect(sent.map((payload) => JSON.parse(payload).text)).toEqual(["Heard first", "Heard last"]);
});

it("Nextcloud Talk answers on its own port once for each message, and refuses a wrong signature", async () => {
  const { statuses, prompts, requests } = await play("nextcloud", ["nextcloud-talk"]);
  expect(statuses).toEqual({ wrongSignature: 401, first: 200 });
  expect(lastWords(prompts)).toEqual(["first", "last"]);
  const sent = bodiesAt(requests, "/ocs/v2.php/apps/spreed/api/v1/bot/room1/message");
  expect(sent.map((body) => JSON.parse(body).message)).toEqual(["Heard first", "Heard last"]);
});
