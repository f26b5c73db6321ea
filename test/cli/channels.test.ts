import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { scriptedModel } from "../support/model.js";
import { writeFiles } from "../support/scratch.js";

const source = `
import { appendFileSync } from "node:fs";
import { defineChannelPluginEntry } from "openclaw/plugin-sdk/channel-core";
const note = (line) => appendFileSync("journal", line + "\\n");
const send = async ({ to, text, mediaUrl = "" }) => (note(\`sent \${to} \${text} \${mediaUrl}\`.trim()), { messageId: "m\\u001b[31m1" });
const plugin = {
  id: "pager", meta: { label: "Pager" }, capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: () => ["default"], resolveAccount: (cfg) => cfg.channels?.pager ?? {}, isConfigured: ({ line }) => !!line },
  status: { probeAccount: async () => ({ ok: false, error: "no tone" }) },
  outbound: { deliveryMode: "direct", sendText: send, sendMedia: send },
  gateway: { startAccount: ({ abortSignal, setStatus }) => new Promise((done) => {
    note("started"); console.error("paging"); setStatus({ connected: true }); abortSignal.addEventListener("abort", done);
  }) },
};
export default defineChannelPluginEntry({ id: "pager", name: "Pager", description: "Pages", plugin });`;

const operator = (config: any = { channels: { pager: { line: "1" } } }) => {
  const gateway = { port: 1, auth: { token: "a-token-for-the-channel-tests" } };
  const person = user({ pager: { source, manifest: { channels: ["pager"] } } }, { gateway, ...config });
  writeFiles(person.home, { journal: "", "a.png": "png" });
  return { ...person, journal: () => readFileSync(join(person.home, "journal"), "utf8").split("\n").filter(Boolean) };
};

it("lists a channel that is not set up only when asked for all", async () => {
  const { chela } = operator({});
  expect((await chela("channels list")).stdout).toContain("chela channels add");
  expect((await chela("channels list --all")).stdout).toMatch(/pager +default +not configured/);
});

it("lists, reports, sends and runs a turn without a gateway, and connects no account for that", async () => {
  const model = await scriptedModel(["Beep."]);
  const { chela, journal, home } = operator({ ...model.config, channels: { pager: { line: "1" } } });
  expect((await chela("channels list --json")).json).toMatchObject({ chat: { pager: { accounts: ["default"] } } });
  expect((await chela("channels status --probe")).stdout).toMatch(/pager +default +stopped +probe failed: no tone/);
  expect((await chela("channels status --channel pagre")).stderr).toMatch(
    /channel_not_found\]\s+Fix: Did you mean "pager"/,
  );
  expect((await chela("message send -t al -m Hi --dry-run")).stdout).toBe("It would go to al on pager.\n");
  expect((await chela("message send -t al -m Hi --media a.png")).stdout).toBe("Sent to al on pager, as m1.\n");
  await chela("agent -m Hi --deliver --channel pager --to bo");
  expect(journal()).toEqual([`sent al Hi ${join(home, "a.png")}`, "sent bo Beep."]);
});

it("says what is wrong with a message", async () => {
  const { chela } = operator();
  for (const [args, words] of [
    ["-t al", "nothing to send"],
    ["-m Hi", "No target"],
    ["-t al --media b.png", "no file b.png"],
    ["-t al -m Hi --channel pagre", 'Did you mean "pager"?'],
  ]) {
    expect(await chela(`message send ${args}`)).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  }
});

it("asks the running gateway", async () => {
  const { chela, start, journal } = operator();
  const gateway = start("gateway run --port 0");
  const [, port] = await gateway.sees(/127\.0\.0\.1:(\d+)/);
  await gateway.sees(/paging/);
  expect((await chela(`message send -t al -m Hi --json --port ${port}`)).json).toMatchObject({
    channel: "pager",
    dryRun: false,
  });
  expect((await chela(`channels status --port ${port}`)).stdout).toMatch(/pager +default +connected +\d{4}-/);
  expect(journal()).toEqual(["started", "sent al Hi"]);
});
