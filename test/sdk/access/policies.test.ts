import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import * as lists from "../../../src/adapters/plugin-sdk/allow-from.js";
import * as approvals from "../../../src/adapters/plugin-sdk/approval-auth-runtime.js";
import * as pairing from "../../../src/adapters/plugin-sdk/channel-pairing.js";
import * as policy from "../../../src/adapters/plugin-sdk/channel-policy.js";
import * as targets from "../../../src/adapters/plugin-sdk/channel-targets.js";
import { mentions } from "../../../src/adapters/plugin-sdk/lib/channel-runtime/access.js";
import * as groupPolicy from "../../../src/adapters/plugin-sdk/runtime-group-policy.js";
import * as security from "../../../src/adapters/plugin-sdk/security-runtime.js";
import { fc } from "../../support/property.js";
import { scratch } from "../../support/scratch.js";

describe("allow-lists", () => {
  it("match a sender only by an entry of their own, or a wildcard", () => {
    const id = fc.constantFrom("ann", " ANN", "bob", "*", "", "an");
    fc.assert(
      fc.property(fc.array(id), id, id, (allowFrom, senderId, senderName) => {
        const plain = allowFrom.map((entry) => entry.trim().toLowerCase()).filter(Boolean);
        const expected = plain.includes("*") || plain.includes(senderId.trim().toLowerCase());
        expect(lists.resolveAllowlistMatchSimple({ allowFrom, senderId, senderName }).allowed).toBe(expected);
        expect(lists.isNormalizedSenderAllowed({ allowFrom, senderId })).toBe(expected);
      }),
    );
  });

  it("take the platform's ids in place of names, and keep what was not found", () => {
    const { resolvedMap } = lists.buildAllowlistResolutionSummary([
      { input: "ann", resolved: true, id: "U1" },
      { input: "bob", resolved: false },
    ]);
    const patch = (strategy) =>
      lists.patchAllowlistUsersInConfigEntries({
        entries: { room: { users: ["ann", "bob", 7, "u1"] } },
        resolvedMap,
        strategy,
      });
    expect([patch("canonicalize").room.users, patch("merge").room.users]).toEqual([
      ["U1", "bob", "7"],
      ["ann", "bob", 7, "u1"].map(String),
    ]);
  });

  it("decide for an older plugin as the resolver would", () => {
    const decide = (given) =>
      policy.resolveDmGroupAccessWithCommandGate({
        ...{ storeAllowFrom: ["ann"], isSenderAllowed: (list) => list.includes("ann") },
        command: { useAccessGroups: true, allowTextCommands: true, hasControlCommand: true },
        ...given,
      });
    expect(
      [{}, { dmPolicy: "open" }, { storeAllowFrom: [] }, { isGroup: true }, { isGroup: true, groupPolicy: "open" }].map(
        decide,
      ),
    ).toMatchObject([
      { decision: "allow", commandAuthorized: true },
      { decision: "block" },
      { decision: "pairing" },
      { decision: "block", reason: "groupPolicy=allowlist (empty allowlist)" },
      { decision: "allow", shouldBlockControlCommand: true },
    ]);
  });
});

describe("groups", () => {
  const groups = {
    "*": { tools: { deny: ["all"] } },
    hall: { requireMention: false, toolsBySender: { "id:ann": { allow: ["x"] } } },
  };
  const cfg = {
    channels: { chat: { groups, accounts: { work: { groups: { desk: {} } }, shut: { groupPolicy: "disabled" } } } },
  };
  const at = (groupId, accountId?) => ({ cfg, channel: "chat", groupId, accountId });

  it("are served by the account's own map, else the channel's", () => {
    const asked = [at("any"), at("desk", "work"), at("hall", "work"), at("constructor", "work"), at("hall", "shut")];
    expect(asked.map((one) => policy.resolveChannelGroupPolicy(one).allowed)).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  it("take each setting from the narrowest entry that has it", () => {
    expect([at("hall"), at("any")].map(policy.resolveChannelGroupRequireMention)).toEqual([false, true]);
    expect(
      ["ANN", "bob"].map((senderId) => policy.resolveChannelGroupToolsPolicy({ ...at("hall"), senderId })),
    ).toEqual([{ allow: ["x"] }, { deny: ["all"] }]);
  });

  it("stay closed on a channel that has no config, which is said once", () => {
    const resolved = groupPolicy.resolveOpenProviderRuntimeGroupPolicy({
      providerConfigPresent: false,
      defaultGroupPolicy: "open",
    });
    const lines: string[] = [];
    const warn = () =>
      groupPolicy.warnMissingProviderGroupPolicyFallbackOnce({
        ...resolved,
        providerKey: "chat",
        log: (line) => lines.push(line),
      });
    expect([resolved.groupPolicy, warn(), warn(), lines]).toEqual([
      "allowlist",
      true,
      false,
      [expect.stringContaining("channels.chat")],
    ]);
  });

  it("are an audit finding when they are open", () => {
    const adapter = policy.createRestrictSendersChannelSecurity<any>({
      ...{
        channelKey: "chat",
        surface: "Chat rooms",
        openScope: "any member",
        groupPolicyPath: "P",
        groupAllowFromPath: "L",
      },
      ...{
        resolveDmPolicy: () => null,
        resolveDmAllowFrom: () => null,
        resolveGroupPolicy: (account) => account.groupPolicy,
      },
    });
    expect([{ groupPolicy: "open" }, {}].map((account) => adapter.collectWarnings({ cfg, account }))).toMatchObject([
      [{ checkId: "channels.chat.groups.open" }],
      [],
    ]);
    expect(adapter.resolveDmPolicy({ cfg, accountId: "work", account: {} })).toMatchObject({
      policy: "pairing",
      allowFromPath: "channels.chat.accounts.work.",
    });
  });

  it("warn of names in allow-lists, except where names are matched", () => {
    const collect = policy.createDangerousNameMatchingMutableAllowlistWarningCollector({
      channel: "chat",
      detector: policy.buildMutableAllowEntryDetector({ prefixes: ["chat:"], stableIdPattern: /^\d+$/ }),
      collectLists: (scope) => policy.collectStandardAllowlistLists(scope),
    });
    const chat = {
      allowFrom: ["ann", "chat:7", "*"],
      accounts: { lax: { dangerouslyAllowNameMatching: true, allowFrom: ["bob"] } },
    };
    expect(collect({ cfg: { channels: { chat } } }).slice(1, -1)).toEqual(["- channels.chat.allowFrom: ann"]);
  });
});

describe("mentions", () => {
  const heard = (cfg, texts, options?) =>
    texts.filter((text) => mentions.matchesMentionPatterns(text, mentions.buildMentionRegexes(cfg, "main", options)));
  const agents = { list: [{ id: "main", identity: { name: "Ёж", emoji: "🦔" } }] };

  it("are the agent's name as a word, in any script, or its emoji", () => {
    expect(heard({ agents }, ["ёж!", "@Ё\u200bж", "ёжик", "🦔", "hi"])).toEqual(["ёж!", "@Ё\u200bж", "🦔"]);
    expect(heard({ agents }, ["ёж"], { conversationId: "hall", providerPolicy: { denyIn: ["hall"] } })).toEqual([]);
  });

  it("are the config's patterns where it has some, but for those that are broken or could hang", () => {
    const messages = { groupChat: { mentionPatterns: ["\bbot\b", "(a+)+$", "("] } };
    expect(heard({ agents, messages }, ["hi BOT", "robot", "aaa", "ёж"])).toEqual(["hi BOT"]);
  });

  it.each(["(a+)+", "(a|aa)*", "((a*))+", "(\\w|\\d)+", "(?:x(a|a))+", "(.*a){9}"])(
    "refuse the pattern %s",
    (source) => {
      expect(security.compileSafeRegexDetailed(source).reason).toBe("unsafe-nested-repetition");
    },
  );
});

describe("targets", () => {
  it("find a room's own entry before its parent's and the wildcard, and nothing on the prototype", () => {
    const entries = { "My Room": 1, parent: 2, "*": 3 } as any;
    const find = (keys, parentKeys?) =>
      targets.resolveChannelEntryMatchWithFallback({
        entries,
        keys,
        parentKeys,
        wildcardKey: "*",
        normalizeKey: targets.normalizeChannelSlug,
      }).entry;
    expect([find(["#my-room"], ["parent"]), find(["x"], ["parent"]), find(["constructor"])]).toEqual([1, 2, 3]);
  });

  it("are parsed by mention, prefix or @name, and refused when malformed", () => {
    const grammar = {
      mentionPattern: /^<@(\d+)>$/,
      prefixes: [{ prefix: "room:", kind: "channel" as const }],
      atUserPattern: /^\d+$/,
      atUserErrorMessage: "ids only",
    };
    const parse = (raw) => targets.parseMentionPrefixOrAtUserTarget({ ...grammar, raw })?.normalized;
    expect(["<@7>", "room: Hall", "@7", "7"].map(parse)).toEqual(["user:7", "channel:hall", "user:7", undefined]);
    expect(() => parse("@ann")).toThrow("ids only");
    const prefixes = {
      chatIdPrefixes: ["id:"],
      chatGuidPrefixes: [],
      chatIdentifierPrefixes: [],
      trimmed: "id:7x",
      lower: "id:7x",
    };
    expect(targets.parseChatAllowTargetPrefixes(prefixes)).toBeNull();
    expect(() => targets.parseChatTargetPrefixesOrThrow(prefixes)).toThrow("names no chat");
  });
});

it("an approval request is answered by the approvers, or left to the chat's own rules where there are none", () => {
  const answer = (inputs, senderId) =>
    approvals
      .createChannelApprovalAuth({
        channelLabel: "Chat",
        resolveInputs: () => inputs,
        normalizeApprover: (id) => String(id).toLowerCase(),
      })
      .approvalAuth.authorizeActorAction({ cfg: {}, senderId, action: "approve", approvalKind: "plugin" });
  const answers = [
    answer({ allowFrom: ["ann"] }, "ANN"),
    answer({ explicit: ["bob"], allowFrom: ["ann"] }, "ann"),
    answer({}, "ann"),
  ];
  expect(answers.map((one) => [one.authorized, approvals.isImplicitSameChatApprovalAuthorization(one)])).toEqual([
    [true, false],
    [false, false],
    [true, true],
  ]);
});

it("a pairing request stands when its reply cannot be sent", async () => {
  const errors: unknown[] = [];
  const issue = pairing.createChannelPairingChallengeIssuer({
    channel: "chat",
    upsertPairingRequest: async () => ({ code: "C", created: true }),
  });
  const result = await issue({
    senderId: "a",
    senderIdLine: "a",
    sendPairingReply: () => Promise.reject("down"),
    onReplyError: (error) => errors.push(error),
  });
  expect([result, errors]).toEqual([{ created: true, code: "C" }, ["down"]]);
});

it("secrets are equal only if both are there, and the same to the last code unit", () => {
  const pairs = [
    ["a", "a"],
    ["a", "ab"],
    [undefined, undefined],
    ["\ud800", "\ud801"],
  ];
  expect(pairs.map(([one, other]) => security.safeEqualSecret(one, other))).toEqual([true, false, false, false]);
});

it("what strangers wrote around a message is hidden by the mode, and a room's topic is marked as untrusted", () => {
  const shown = (mode, kind) =>
    security.filterSupplementalContextItems({
      mode,
      kind,
      items: ["ann", "eve"],
      isSenderAllowed: (id) => id === "ann",
    }).omitted;
  expect([shown("all", "history"), shown("allowlist_quote", "history"), shown("allowlist_quote", "quote")]).toEqual([
    0, 1, 0,
  ]);
  expect(security.buildChannelMetadata({ source: "chat", label: "Topic", entries: ["a\n b", null] })).toMatch(
    /UNTRUSTED.*\na b\n.*UNTRUSTED/s,
  );
});

it("a regular file is read, but not through a link or past its limit", async () => {
  const folder = scratch();
  const [filePath = "", link = ""] = ["file", "link"].map((name) => join(folder, name));
  writeFileSync(filePath, "four");
  symlinkSync(filePath, link);
  for (const read of [security.readRegularFile, async (params) => security.readRegularFileSync(params)]) {
    expect(String((await read({ filePath, maxBytes: 4 })).buffer)).toBe("four");
    await expect(read({ filePath, maxBytes: 3 })).rejects.toMatchObject({ code: "too-large" });
    await expect(read({ filePath: folder })).rejects.toMatchObject({ code: "not-file" });
    await expect(read({ filePath: link })).rejects.toThrow();
  }
  expect([await security.statRegularFile(join(folder, "none")), security.fileExists(folder)]).toEqual([
    { missing: true },
    false,
  ]);
});
