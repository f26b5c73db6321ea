import { expect, it } from "vitest";
import { normalizeChannelId } from "../../../src/adapters/plugin-sdk/channel-targets.js";
import * as sdk from "../../../src/adapters/plugin-sdk/command-auth.js";
import { isAbortRequestText, isBtwRequestText } from "../../../src/adapters/plugin-sdk/lib/commands/detection.js";
import { enterHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import { requireHost } from "../../../src/adapters/plugin-sdk/lib/require-host.js";
import { parseCommand } from "../../../src/domain/chat/matching.js";
import { standingOf } from "../../../src/domain/chat/standing.js";
import { entry, testHost } from "../../support/kit.js";
import { fc } from "../../support/property.js";

const inHost = async (check) => {
  let host;
  await testHost(
    entry((api) => {
      host = requireHost("test");
      api.registerCommand({ name: "roll", description: "Roll a die.", handler: () => ({ text: "4" }) });
      api.registerChannel({
        plugin: {
          id: "menus",
          meta: { id: "menus", label: "M", selectionLabel: "M", docsPath: "", blurb: "", aliases: ["mn"] },
          capabilities: { chatTypes: ["direct"], nativeCommands: true },
          config: { listAccountIds: () => [], resolveAccount: () => ({}) },
        },
      });
    }),
  );
  enterHost(host, check);
};

it("knows the host's commands in any spelling, and not one that is meant for another bot", () =>
  inHost(() => {
    const options = { botUsername: "bot" };
    const said = [
      "/NEW",
      " /new: hi",
      "/new@Bot  hi\nmore",
      "/reset a\nb",
      "/new@other",
      "/help me",
      "/roll",
      "new",
      "/constructor",
    ];
    expect(
      said.map((text) => [sdk.normalizeCommandBody(text, options), sdk.hasControlCommand(text, {}, options)]),
    ).toEqual([
      ["/new", true],
      ["/new hi", true],
      ["/new hi", true],
      ["/reset a b", true],
      ["/new@other", false],
      ["/help me", false],
      ["/roll", false],
      ["new", false],
      ["/constructor", false],
    ]);
    expect([sdk.maybeResolveTextAlias("/Compact now"), sdk.maybeResolveTextAlias("/nothing")]).toEqual([
      "/compact",
      null,
    ]);
    expect(["/new hi", "/help me"].map((text) => sdk.getCommandDetection().regex.test(text))).toEqual([true, false]);
  }));

it("lists plugins' commands apart from the host's", () =>
  inHost(() => {
    expect(sdk.getPluginCommandSpecs()).toEqual([{ name: "roll", description: "Roll a die.", acceptsArgs: false }]);
    expect([...sdk.listReservedChatSlashCommandNames()]).toEqual(
      sdk.listNativeCommandSpecsForConfig({}).map(({ name }) => name),
    );
    const compact: any = sdk.findCommandByNativeName("compact");
    expect(sdk.buildCommandTextFromArgs(compact, { values: sdk.parseCommandArgs(compact, "keep it")?.values })).toBe(
      "/compact keep it",
    );
  }));

it("turns text commands off only where there are native ones", () =>
  inHost(() => {
    const cfg = { commands: { text: false } };
    expect(["menus", "irc"].map((surface) => sdk.shouldHandleTextCommands({ cfg, surface }))).toEqual([false, true]);
    expect(["MN", "irc", null].map(normalizeChannelId)).toEqual(["menus", null, null]);
  }));

it("asks for authorisation of whatever the host would take for a command", () => {
  const text = fc.array(fc.constantFrom("/", "/", "new", "R", ":", " ", "\n", "\u00a0", "_", "1"), { maxLength: 5 });
  fc.assert(
    fc.property(
      text.map((parts) => parts.join("")),
      (said) => !parseCommand(said) || sdk.shouldComputeCommandAuthorized(said),
    ),
    { numRuns: 2_000 },
  );
});

it("tells a request to stop, or a side question, from a message that only has the word", () => {
  expect(
    ["Stop!", "/stop", "please  stop", "停止。", "stop the war", "", undefined].map((text) => isAbortRequestText(text)),
  ).toEqual([true, true, true, true, false, false, false]);
  expect(["/btw why?", "/BTW: x", "btw x", "/btwx"].map((text) => isBtwRequestText(text))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

it("gives a sender the standing that the host will", () => {
  const list = fc.array(fc.constantFrom("ann", "irc:ANN", "user:ann", "other:ann", "*", "bob"), { maxLength: 2 });
  const settings = fc.record(
    { allowFrom: fc.dictionary(fc.constantFrom("irc", "*", "x"), list), ownerAllowFrom: list },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(settings, fc.boolean(), (commands, isAllowed) => {
      const { isOwner, isAuthorized } = standingOf(commands, {
        messageChannel: "irc",
        sender: { id: "ann", isAllowed },
      });
      const asked = { ctx: { Provider: "irc", SenderId: "ann" }, cfg: { commands }, commandAuthorized: isAllowed };
      expect(sdk.resolveCommandAuthorization(asked)).toMatchObject({
        senderIsOwner: isOwner,
        isAuthorizedSender: isAuthorized,
      });
    }),
  );
});

it.each([
  [{ isGroup: false }, true],
  [{ isGroup: true }, false],
  [{ isGroup: false, dmPolicy: "allowlist" }, false],
  [{ isGroup: false, readAllowFromStore: () => Promise.reject(new Error("down")) }, false],
  [{ isGroup: true, channel: "chat", configuredGroupAllowFrom: ["accessGroup:staff"] }, true],
])(
  "for a plugin that matches its own lists, an approved sender's command under %j is authorised: %s",
  async (given, allowed) => {
    const result = await sdk.resolveSenderCommandAuthorizationWithRuntime({
      cfg: { accessGroups: { staff: { type: "message.senders", members: { chat: ["ann"] } } } },
      ...{ rawBody: "/new", senderId: "ann", dmPolicy: "pairing", configuredAllowFrom: [], runtime: sdk },
      isSenderAllowed: (id, list) => list.includes(id),
      readAllowFromStore: async () => ["ann"],
      ...given,
    });
    expect([result.commandAuthorized, result.senderAllowedForCommands]).toEqual([allowed, allowed]);
  },
);
