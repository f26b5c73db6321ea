import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";

/** Its tool stands for a message: it tells whether the sender is let in, and pairs them if not. */
const source = `export default (api) => {
  api.registerChannel({ plugin: {
    id: "chat",
    meta: { id: "chat", label: "Chat", selectionLabel: "Chat", docsPath: "", blurb: "" },
    capabilities: { chatTypes: ["direct"] },
    config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
    pairing: { idLabel: "nick", notifyApproval: async ({ id }) => console.error("told " + id.length) },
  } });
  api.registerTool({ name: "knock", description: "d", parameters: { type: "object" }, async execute(_call, { id, name }) {
    const { pairing } = api.runtime.channel;
    const account = { channel: "chat", accountId: "default" };
    const isIn = (await pairing.readAllowFromStore(account)).includes(id);
    const text = isIn ? "in" : (await pairing.upsertPairingRequest({ ...account, id, meta: { name } })).code;
    return { content: [{ type: "text", text }] };
  } });
};`;

const operator = (config: any = { channels: { chat: {} } }) => {
  const { home, chela } = user({ chat: { source, manifest: { channels: ["chat"] } } }, config);
  const knock = async (id, name = "N") =>
    (await chela(["tools", "invoke", "knock", "--args", JSON.stringify({ id, name })])).stdout.trim();
  return { chela, knock, config: () => readFileSync(join(home, ".chela/chela.json5"), "utf8") };
};

it("chela pairing lists, approves and revokes, each in a process of its own", async () => {
  const { chela, knock, config } = operator();
  const code = await knock("ann");
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect((await chela("pairing list chat --json")).json).toEqual({
    channel: "chat",
    requests: [{ id: "ann", code, createdAt: time, lastSeenAt: time, meta: { name: "N", accountId: "default" } }],
  });

  const approved = await chela(`pairing approve ${code.toLowerCase()} --notify`);
  expect(approved).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Approved ann.*\n.*ownerAllowFrom/),
    stderr: "told 3\n",
  });
  expect(config()).toContain("chat:ann");
  expect(await knock("ann")).toBe("in");
  expect((await chela("pairing list --approved")).stdout).toMatch(/default +ann/);

  expect((await chela("pairing revoke --channel chat ann --json")).json.revoked).toEqual([
    { accountId: "default", entry: "ann" },
  ]);
  expect(await knock("ann")).toMatch(/^\w{8}$/);
});

it("what a stranger typed stays text on one line, and --no-owner leaves the config alone", async () => {
  const { chela, knock, config } = operator();
  const code = await knock("eve\u001b[2J\nAAAAAAAA default boss", "\u009b2J\u202e\r");
  const listed = await chela("pairing list chat");
  const approved = await chela(`pairing approve chat ${code} --no-owner`);
  expect([listed, approved].map(({ stdout }) => stdout.trimEnd().split("\n").length)).toEqual([2, 1]);
  expect(listed.stdout + approved.stdout).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(config()).not.toContain("ownerAllowFrom");
});

it.each([
  [["approve", "chat", "NOPE2345"], "pairing_request_not_found"],
  [["dismiss", "chat", "NOPE2345"], "pairing_request_not_found"],
  [["revoke", "chat", "ann"], "pairing_sender_not_found"],
  [["list", "chta"], "channel_not_found"],
  [["list"], "pairing_channel_needed"],
  [["list", "chat", "--channel", "other"], "pairing_channel_needed"],
  [["list", "chat", "--account", " "], "request_invalid"],
])("chela pairing %j fails with %s", async (args, code) => {
  expect(await operator({}).chela(["pairing", ...args, "--json"])).toMatchObject({
    code: 1,
    json: { error: { code } },
  });
});
