import * as fc from "effect/FastCheck";
import { describe, expect, it } from "vitest";
import {
  accessGroups,
  activation,
  identities,
  ingressCase,
  list,
  mentionFacts,
  paramsOf,
  some,
} from "../sdk/access/ingress-cases.js";
import { compare, ours, theirs } from "./compare.js";

const of = fc.constantFrom;
const flag = fc.boolean();
const one = (required, optional = {}) =>
  fc.tuple(fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) }));
const few = (item) => fc.array(item, { maxLength: 3 });
const flags = (...names) => Object.fromEntries(names.map((name) => [name, flag]));
const mapOf = (keys, value) => fc.dictionary(of(...keys), value, { maxKeys: 3, noNullPrototype: true });

/** Adds what cannot be generated, such as functions, to an export's first argument. */
const plus =
  (extra, view = (result) => result) =>
  async (call, params) =>
    view(await call({ ...extra, ...params }));

const sender = of("ann", "ANN", " bob ", "7", "", "*");
const texts = list.map((entries) => entries.map(String));
const dmPolicy = of("pairing", "allowlist", "open", "disabled", "other");
const groupPolicy = of("allowlist", "open", "disabled");
const names = (id, entries) => entries.includes("*") || entries.includes(id);
const isSenderAllowed = (entries) => names("ann", entries);

describe("ingress", () => {
  /** Diagnostics that we do not keep, or count in our own way. Entry ids and list entries are compared as sets. */
  const UNCOMPARED = ["matchedPairs", "evaluated", "disabledEntryCount"];
  const comparable = (result) =>
    JSON.parse(
      JSON.stringify(result, function (key, value) {
        if (UNCOMPARED.includes(key) || (key === "allowlist" && this.phase === "route")) return undefined;
        const isSet = key === "matchedEntryIds" || /^effective.*AllowFrom$/.test(key);
        return isSet ? [...new Set(value.map((id) => id.replace(/source-\d+:/g, "")))] : value;
      }),
    );

  const cases = ingressCase.filter(
    // OpenClaw gives a group's entry the strength of whichever other entry has its position. We keep each entry's own.
    (given) => given.identity !== "graded" || !/accessGroup:(staff|crowd)/.test(JSON.stringify(given)),
  );

  it("decides as OpenClaw does, on many more cases than the other helpers get", async () => {
    const both = await Promise.all(
      [ours, theirs].map((sdk) => sdk("channel-ingress-runtime", "resolveStableChannelMessageIngress")),
    );
    for (const given of fc.sample(cases, { seed: 1, numRuns: 10_000 })) {
      const [mine, other] = await Promise.all(both.map((resolve) => resolve(paramsOf(given))));
      expect(comparable(mine), JSON.stringify(given)).toEqual(comparable(other));
    }
  }, 300_000);

  const described = (given) => {
    const { aliases, isWildcardEntry, matchEntry, entryIdPrefix: _prefix, ...primary } = identities[given.identity];
    return { ...paramsOf(given), identity: { primary, aliases, isWildcardEntry, matchEntry } };
  };

  compare(
    "channel-ingress-runtime",
    "createChannelIngressResolver",
    // OpenClaw admits anyone to `command()` when it is told nothing of the command. We hold them to the lists.
    fc
      .tuple(cases, of("message", "command", "event"))
      .filter(([given, kind]) => kind !== "command" || given.command !== undefined),
    async (create, given, kind) => comparable(await create(described(given))[kind](described(given))),
  );
  compare(
    "channel-ingress-runtime",
    "resolveChannelMessageIngress",
    fc.tuple(cases, dmPolicy, groupPolicy, flag),
    async (resolve, given, dmPolicy, groupPolicy, mayPair) =>
      comparable(
        await resolve({
          ...described(given),
          accessGroups,
          event: { kind: "message", authMode: "inbound", mayPair },
          policy: { ...given.policy, dmPolicy, groupPolicy },
          command: given.command && { allowTextCommands: true, hasControlCommand: true, ...given.command },
        }),
      ),
  );
  compare(
    "channel-ingress-runtime",
    "identityEntryAuthenticationClassifier",
    fc.tuple(of(...Object.keys(identities)), of("ann", "bad", "nick", "*", "bob", " ")),
    (classifier, identity, entry) => classifier(identities[identity])(entry),
  );
  const strength = of("verified", "asserted", "unverified", "mutable");
  compare("channel-ingress-runtime", "meetsIdentifierAuthentication", fc.tuple(strength, strength));
  compare(
    "channel-ingress-runtime",
    "channelIngressRoutes",
    few(of(false, null, { id: "a" }, { id: "b", enabled: false })),
  );
  const level = { implicitMentions: some(flags("replyToBot", "quotedBot", "threadParticipation")) };
  compare(
    "channel-ingress-runtime",
    "resolveChannelImplicitMentions",
    one(
      {
        channel: of("chat"),
        cfg: some({
          channels: some({
            defaults: some(level),
            chat: some({ ...level, accounts: mapOf(["default", "Work"], some(level)) }),
          }),
        }),
      },
      { accountId: of("work", null) },
    ),
  );
  compare(
    "channel-ingress-runtime",
    "readChannelIngressStoreAllowFromForDmPolicy",
    one({ provider: of("chat"), accountId: of("a") }, { dmPolicy, shouldRead: flag }),
    plus({ readStore: async (...address) => address }),
  );
});

describe("allow-lists", () => {
  const stripPrefixRe = of(/^x:/i);
  const candidates = few(fc.record({ value: sender, source: of("id", "name") }));
  const found = few(fc.record({ input: of("ann", "bob", "*"), resolved: flag, id: of("U1", "ANN", undefined) }));
  const resolvedMap = found.map((all) => new Map(all.map((user) => [user.input, user])));
  const table = {
    formatAllowFromLowercase: one({ allowFrom: list }, { stripPrefixRe }),
    isNormalizedSenderAllowed: one({ allowFrom: list, senderId: sender }, { stripPrefixRe }),
    resolveAllowlistMatchSimple: one(
      { allowFrom: list, senderId: sender },
      { senderName: sender, allowNameMatching: flag },
    ),
    resolveAllowlistMatchByCandidates: one({ allowList: texts, candidates }),
    resolveAllowlistCandidates: one({
      candidates,
      compiledAllowlist: fc.record({ set: texts.map((all) => new Set(all)), wildcard: flag }),
    }),
    compileAllowlist: fc.tuple(texts),
    firstDefined: few(of(undefined, null, 0, "a")),
    formatAllowlistMatchMeta: one({}, { matchKey: sender, matchSource: of("id") }),
    isSenderIdAllowed: fc.tuple(fc.record({ entries: texts, ...flags("hasWildcard", "hasEntries") }), sender, flag),
    mergeDmAllowFromSources: one({}, { allowFrom: list, storeAllowFrom: list, dmPolicy }),
    resolveGroupAllowFromSources: one({}, { allowFrom: list, groupAllowFrom: list, fallbackToAllowFrom: flag }),
    mergeAllowlist: one({ additions: texts }, { existing: list }),
    buildAllowlistResolutionSummary: fc.tuple(found),
    mapBasicAllowlistResolutionEntries: fc.tuple(found),
    // Here and for `users`, OpenClaw drops an id that is written as a number. We keep it.
    canonicalizeAllowlistWithResolvedIds: one({ resolvedMap }, { existing: texts }),
    patchAllowlistUsersInConfigEntries: one(
      { resolvedMap, entries: mapOf(["a", "b"], fc.option(some({ users: texts }))) },
      { strategy: of("merge", "canonicalize") },
    ),
  };
  for (const [name, args] of Object.entries(table)) compare("allow-from", name, args);
  compare(
    "allow-from",
    "formatNormalizedAllowFromEntries",
    one({ allowFrom: list }),
    plus({ normalizeEntry: identities.lower.normalize }),
  );
  compare("allow-from", "parseAllowFromEntries", fc.tuple(list, of(",", ";\n", " ")), (parse, entries, gap) =>
    parse(entries.join(gap), (value) => (value === "bad" ? { error: "no" } : { value: value.toLowerCase() })),
  );
  compare("allow-from", "addAllowlistUserEntriesFromConfigEntry", one({}, { users: texts }), (add, entry) => {
    const target = new Set();
    add(target, entry);
    return target;
  });
  compare(
    "allow-from",
    "resolveBasicAllowFromEntries",
    one({ entries: texts }, { token: of(" t ", " ") }),
    plus({
      resolveEntries: async ({ token, entries }) =>
        entries.map((input) => ({ input, resolved: true, id: input === "ann" ? token : undefined })),
    }),
  );

  const asker = { channel: of("chat", "other"), accountId: of("a"), senderId: sender, allowFrom: list };
  const lookUp = (call, { isLive, ...params }) =>
    call({
      ...params,
      accessGroups,
      cfg: { accessGroups },
      isSenderAllowed: names,
      resolveMembership:
        isLive === undefined
          ? undefined
          : async ({ name }) => (name === "broken" ? Promise.reject(new Error("down")) : isLive),
    });
  for (const name of [
    "resolveAccessGroupAllowFromState",
    "resolveAccessGroupAllowFromMatches",
    "expandAllowFromWithAccessGroups",
  ]) {
    compare("access-groups", name, one(asker, { isLive: flag, senderAllowEntry: of("member") }), lookUp);
  }
  compare(
    "access-groups",
    "parseAccessGroupAllowFromEntry",
    fc.tuple(of(" accessGroup: a ", "accessgroup:a", "accessGroup:", "a")),
  );
});

describe("policies", () => {
  const lists = {
    allowFrom: list,
    groupAllowFrom: list,
    storeAllowFrom: list,
    dmPolicy,
    groupAllowFromFallbackToAllowFrom: flag,
  };
  const command = fc.record(flags("useAccessGroups", "allowTextCommands", "hasControlCommand"));
  const tools = fc.nat(99).map((mark) => ({ allow: [`t${mark}`] }));
  const toolsBySender = mapOf(
    [
      "*",
      "ann",
      "@ann",
      "id:ANN",
      "id:@ann",
      "ID: bob",
      "name:Ann",
      "username:@ann",
      "e164:7",
      "channel:chat:ann",
      "channel:CHAT: bob",
    ],
    tools,
  );
  const node = some({ requireMention: flag, tools, toolsBySender, introHint: of("a", "b") });
  const who = {
    senderId: of("ann", "@ann", " BOB", null),
    senderName: sender,
    senderUsername: of("@Ann", "ann", "eve"),
    senderE164: sender,
    messageProvider: of("chat", "Chat", "other"),
    senderPolicyMode: of("always", "always", "never"),
  };
  const groups = mapOf(["*", "room", "Room", "hall"], node);
  const section = { groups, groupPolicy };
  const cfg = fc.record({
    channels: some({ chat: some({ ...section, accounts: mapOf(["default", "Work"], some(section)) }) }),
  });
  const group = [
    { cfg, channel: of("chat") },
    {
      accountId: of("work", "default", null),
      groupId: of("room", "ROOM", " hall ", "*", "x"),
      groupIdCaseInsensitive: flag,
    },
  ];
  const override = { requireMentionOverride: flag, overrideOrder: of("before-config", "after-config") };
  const tree = fc.record({ defaults: node, scopes: mapOf(["room", "Hall"], node) }, { requiredKeys: ["scopes"] });
  const place = { tree, path: few(of("room", "Hall", "x")) };
  const table = {
    resolveEffectiveAllowFromLists: one({}, lists),
    normalizeAllowFromList: fc.tuple(fc.option(list)),
    coerceNativeSetting: fc.tuple(of(true, false, "auto", "on", 1)),
    resolveSenderScopedGroupPolicy: one({ groupPolicy, groupAllowFrom: texts }),
    evaluateGroupRouteAccessForPolicy: one(
      { groupPolicy, ...flags("routeAllowlistConfigured", "routeMatched") },
      { routeEnabled: flag },
    ),
    resolveChannelGroups: fc.tuple(cfg, of("chat"), group[1].accountId),
    buildChannelGroupsScopeTree: fc.tuple(cfg, of("chat"), group[1].accountId),
    resolveChannelGroupPolicy: one(group[0], { ...group[1], hasGroupAllowFrom: flag }),
    resolveChannelGroupRequireMention: one(group[0], {
      ...group[1],
      ...override,
      configuredGroupDefaultsToNoMention: flag,
    }),
    resolveChannelGroupToolsPolicy: one(group[0], { ...group[1], ...who, groupIdCandidates: few(group[1].groupId) }),
    resolveToolsBySender: one({ toolsBySender }, who),
    resolveScopeRequireMention: one(place, { ...override, configuredScopeDefaultsToNoMention: flag }),
    resolveScopeToolsPolicy: one(place, who),
    resolveScopeIntroHint: one(place),
    resolveScopeKeyCaseInsensitive: fc.tuple(tree, of("ROOM", "hall", " room", "", null)),
    scopeKey: few(fc.tuple(sender, sender)),
    collectStandardAllowlistLists: fc.tuple(
      fc.record({
        prefix: of("p"),
        account: some({ allowFrom: list, dm: some({ allowFrom: list }), rooms: groups, groups }),
      }),
      some({
        ...flags("includeAllowFrom", "includeGroupAllowFrom", "includeDm", "includeGroups"),
        groupsKey: of("rooms"),
        groupField: of("tools"),
      }),
    ),
  };
  for (const [name, args] of Object.entries(table)) compare("channel-policy", name, args);
  for (const name of ["resolveDmGroupAccessWithLists", "resolveDmGroupAccessWithCommandGate"]) {
    compare(
      "channel-policy",
      name,
      one({ isGroup: flag }, { ...lists, groupPolicy, command }),
      plus({ isSenderAllowed }),
    );
  }
  compare(
    "channel-policy",
    "resolveOpenDmAllowlistAccess",
    one({ effectiveAllowFrom: list }),
    plus({ isSenderAllowed }),
  );
  compare(
    "channel-policy",
    "evaluateSenderGroupAccessForPolicy",
    one({ groupPolicy, groupAllowFrom: texts, senderId: sender }),
    plus({ isSenderAllowed: names }),
  );
  compare(
    "channel-policy",
    "resolveChannelGroupsConfigPath",
    fc.tuple(cfg, group[1].accountId, of("root", "Work", "none")),
    (find, cfg, accountId, from) => {
      const { chat } = cfg.channels;
      return find({
        cfg,
        channel: "chat",
        accountId,
        groups: (from === "root" ? chat : chat?.accounts?.[from])?.groups,
      });
    },
  );
  compare(
    "channel-policy",
    "buildMutableAllowEntryDetector",
    fc.tuple(of("x:7", "X: 7", "user:x:7", "x:user:7", "x:", "ann", "*", "x:*", " ", "accessGroup:a")),
    (build, entry) => build({ prefixes: ["x:", "user:"], stableIdPattern: /^\d+$/ })(entry),
  );

  const dm = { dmPolicy, allowFrom: list, dm: some({ policy: dmPolicy, allowFrom: list }) };
  compare(
    "channel-policy",
    "buildAccountScopedDmSecurityPolicy",
    one(
      {
        channelKey: of("chat"),
        cfg: fc.record({ channels: some({ chat: some({ ...dm, accounts: mapOf(["default", "work"], some(dm)) }) }) }),
        approveHint: of("hint"),
      },
      {
        accountId: of("work", null),
        fallbackAccountId: of("work", "default"),
        policy: dmPolicy,
        defaultPolicy: dmPolicy,
        allowFrom: list,
        allowFromPathSuffix: of("", "dm.", "allowFrom"),
        policyPathSuffix: of("dmPolicy", "dm.policy"),
        inheritSharedDefaultsFromDefaultAccount: flag,
      },
    ),
  );

  const provider = one({ providerConfigPresent: flag }, { groupPolicy, defaultGroupPolicy: groupPolicy });
  compare("runtime-group-policy", "resolveAllowlistProviderRuntimeGroupPolicy", provider);
  compare("runtime-group-policy", "resolveOpenProviderRuntimeGroupPolicy", provider);

  /** The sentences are our own, so what counts is whether there is a warning, and which of the settings it names. */
  const wording = {
    surface: "S1",
    openScope: "S2",
    groupPolicyPath: "S3",
    groupAllowFromPath: "S4",
    routeAllowlistPath: "S5",
    routeScope: "S6",
    openBehavior: "S7",
    remediation: "S8",
  };
  const parts = [
    "buildOpenWarning",
    "restrictSenders",
    "noRouteAllowlist",
    "configureRouteAllowlist",
    "missingRouteAllowlist",
  ];
  for (const name of [
    "createAllowlistProviderOpenWarningCollector",
    "createAllowlistProviderRestrictSendersWarningCollector",
    "createAllowlistProviderRouteAllowlistWarningCollector",
    "createOpenProviderConfiguredRouteWarningCollector",
    "createOpenGroupPolicyRestrictSendersWarningCollector",
  ]) {
    compare("channel-policy", name, fc.tuple(provider, flag), (create, [given], hasRoutes) =>
      create({
        ...wording,
        ...Object.fromEntries(parts.map((part) => [part, wording])),
        defaultGroupPolicy: given.defaultGroupPolicy,
        providerConfigPresent: () => given.providerConfigPresent,
        resolveGroupPolicy: () => given.groupPolicy,
        resolveRouteAllowlistConfigured: () => hasRoutes,
      })({ account: {}, cfg: { channels: { defaults: { groupPolicy: given.defaultGroupPolicy } } } }).map(
        (line) => new Set(line.match(/S\d/g)),
      ),
    );
  }
});

describe("mentions", () => {
  const gate = fc.record(flags("isGroup", "hasControlCommand", "commandAuthorized"));
  compare(
    "channel-mention-gating",
    "resolveInboundMentionDecision",
    fc.tuple(mentionFacts, activation, gate, flag),
    (decide, facts, rule, rest, isFlat) =>
      decide(isFlat ? { ...facts, ...rule, ...rest } : { facts, policy: { ...rule, ...rest } }),
  );
  const old = flags("requireMention", "canDetectMention", "wasMentioned");
  compare("channel-mention-gating", "resolveMentionGating", one(old, flags("implicitMention", "shouldBypassMention")));
  compare(
    "channel-mention-gating",
    "resolveMentionGatingWithBypass",
    one(
      { ...old, ...flags("isGroup", "allowTextCommands", "hasControlCommand", "commandAuthorized") },
      flags("implicitMention", "hasAnyMention"),
    ),
  );
  const rooms = few(of("a", " b"));
  const policy = some({ mode: of("allow", "deny"), allowIn: rooms, denyIn: rooms });
  compare(
    "channel-mention-gating",
    "resolveMentionPatternPolicy",
    one(
      {},
      {
        provider: of("chat"),
        conversationId: of("a", "b ", ""),
        providerPolicy: policy,
        cfg: fc.record({ channels: fc.record({ chat: some({ mentionPatterns: policy }) }) }),
      },
    ),
  );
  compare(
    "channel-mention-gating",
    "normalizeMentionText",
    fc.tuple(few(of(" A", "\u200b", "\u202a", "\u2066", "\ufeff", "\u200d", "é ")).map((all) => all.join(""))),
  );
  const groupChat = some({ mentionPatterns: few(of("\\bbot\\b", "\bhey", "(a+)+", "(", "@?bo")) });
  const agent = fc.record(
    { id: of("main"), groupChat, identity: some({ name: of("Bo", "Bo Jo", "Ёж", "🦀 Bo", "b.o"), emoji: of("🦀") }) },
    { requiredKeys: ["id", "identity"] },
  );
  const said = ["bo", "@bo hi", "robot", "bob", "bo  jo", "hey bot", "ёж!", "ёжик", "🦀", "b.o", "bxo", "x_bo", "aaa"];
  compare(
    "channel-mention-gating",
    "buildMentionRegexes",
    fc.tuple(
      some({ agents: fc.record({ list: fc.tuple(agent) }), messages: some({ groupChat }) }),
      of("main", "MAIN", "other", undefined),
    ),
    (build, ...args) => said.filter((text) => build(...args).some((regex) => regex.test(text))),
  );
});

describe("commands", () => {
  const mode = { modeWhenAccessGroupsOff: of("allow", "deny", "configured") };
  const gate = {
    authorizers: few(fc.record(flags("configured", "allowed"))),
    ...flags("useAccessGroups", "allowTextCommands", "hasControlCommand"),
  };
  const arg = fc.record(
    {
      name: of("a", "b", "c"),
      description: of(""),
      type: of("string"),
      captureRemaining: flag,
      choices: few(of("x", { value: "y", label: "Y" })),
    },
    { requiredKeys: ["name"] },
  );
  const command = fc.record(
    {
      key: of("k"),
      nativeName: of("n"),
      args: fc.uniqueArray(arg, { selector: ({ name }) => name }),
      argsParsing: of("none", "positional"),
      argsMenu: of("auto", { arg: "a", title: "T" }),
    },
    { requiredKeys: ["key"] },
  );
  const line = of("", " x ", "x  y z", undefined);
  const args = some({ raw: line, values: mapOf(["a", "b"], of(" x", 0, "")) });
  const table = {
    resolveCommandAuthorizedFromAuthorizers: one(gate, mode),
    resolveControlCommandGate: one(gate, mode),
    resolveDualTextControlCommandGate: one(
      flags(
        "useAccessGroups",
        "primaryConfigured",
        "primaryAllowed",
        "secondaryConfigured",
        "secondaryAllowed",
        "hasControlCommand",
      ),
      mode,
    ),
    resolveDirectDmAuthorizationOutcome: one({ dmPolicy, ...flags("isGroup", "senderAllowedForCommands") }),
    resolveNativeCommandSessionTargets: one(
      { agentId: of("Main"), sessionPrefix: of("chat:slash"), userId: of("U"), targetSessionKey: of("T") },
      { boundSessionKey: of("B"), sessionKeyCase: of("lowercase", "case-sensitive") },
    ),
    hasInlineCommandTokens: fc.tuple(few(of("/", "!", "a", " ", "1", "\n")).map((all) => all.join(""))),
    isCommandEnabled: fc.tuple(
      fc.record({ commands: some(flags("config", "bash", "restart")) }),
      of("config", "bash", "debug", "mcp", "plugins", "restart", "help"),
    ),
    parseCommandArgs: fc.tuple(command, line),
    serializeCommandArgs: fc.tuple(command, args),
    buildCommandTextFromArgs: fc.tuple(command, args),
    resolveCommandArgMenu: one({ command }, { args }),
  };
  for (const [name, given] of Object.entries(table)) compare("command-auth", name, given);

  const ask = (call, { store, hasRule, ...params }) => {
    const read = async () => store;
    const runtime = {
      shouldComputeCommandAuthorized: (body) => body === "/new",
      resolveCommandAuthorizedFromAuthorizers: hasRule
        ? (asked) => JSON.stringify([asked.useAccessGroups, asked.authorizers])
        : undefined,
    };
    return call({ ...params, runtime, isSenderAllowed: names, readAllowFromStore: read, readStoreAllowFrom: read });
  };
  const message = {
    cfg: of({ accessGroups }, { accessGroups, commands: { useAccessGroups: false } }),
    rawBody: of("/new", "hi"),
    senderId: sender,
    store: texts,
    hasRule: flag,
  };
  compare(
    "command-auth",
    "resolveSenderCommandAuthorizationWithRuntime",
    one(
      { ...message, isGroup: flag, dmPolicy, configuredAllowFrom: texts },
      { configuredGroupAllowFrom: texts, channel: of("chat") },
    ),
    ask,
  );
  compare(
    "command-auth",
    "resolveInboundDirectDmAccessWithRuntime",
    one({ ...message, channel: of("chat"), accountId: of("a") }, { dmPolicy, allowFrom: list }),
    ask,
  );
});

describe("targets", () => {
  const key = of("a", "A", "b", "*", " a", "");
  const lookup = one(
    { keys: few(key) },
    { entries: mapOf(["a", "B", "*"], of({ n: 1 }, { n: 2 })), parentKeys: few(key), wildcardKey: of("*") },
  );
  const raw = of("<@7>", "user:7", "USER: 7", "user:", "channel:x", "@7", "@ x", "7");
  const kind = of("user", "channel");
  const prefixes = of([
    { prefix: "user:", kind: "user" },
    { prefix: "channel:", kind: "channel" },
  ]);
  const table = {
    normalizeChannelSlug: fc.tuple(fc.string()),
    buildChannelKeyCandidates: few(fc.option(key)),
    resolveChannelEntryMatch: lookup,
    resolveNestedAllowlistDecision: one(flags("outerConfigured", "outerMatched", "innerConfigured", "innerMatched")),
    applyChannelMatchMeta: fc.tuple(of({ n: 1 }), some({ matchKey: key, matchSource: of("direct") })),
    buildMessagingTarget: fc.tuple(kind, key, raw),
    parseMentionPrefixOrAtUserTarget: one({
      raw,
      prefixes,
      mentionPattern: of(/^<@(\d+)>$/),
      atUserPattern: of(/^\d+$/),
      atUserErrorMessage: of("no"),
    }),
    requireTargetKind: one({ platform: of("P"), kind }, { target: fc.record({ kind, id: key }) }),
  };
  for (const [name, args] of Object.entries(table)) compare("channel-targets", name, args);
  compare("channel-targets", "resolveChannelEntryMatchWithFallback", fc.tuple(lookup, flag), (find, [params], folds) =>
    find({ ...params, normalizeKey: folds ? (text) => text.trim().toLowerCase() : undefined }),
  );

  const chat = few(of("sms:", "SMS:", "id:", "guid:", "name:", " ", "7", "-7", "0", "7x", "1.5", "+"))
    .map((all) => all.join("").trim())
    .map((trimmed) => [{ trimmed, lower: trimmed.toLowerCase() }]);
  const grammar = {
    servicePrefixes: [{ prefix: "sms:", service: "sms" }],
    chatIdPrefixes: ["id:"],
    chatGuidPrefixes: ["guid:"],
    chatIdentifierPrefixes: ["name:"],
    parseTarget: (rest) => ({ rest }),
    parseAllowTarget: (handle) => ({ kind: "handle", handle }),
  };
  for (const name of [
    "parseChatAllowTargetPrefixes",
    "parseChatTargetPrefixesOrThrow",
    "resolveServicePrefixedChatTarget",
    "resolveServicePrefixedOrChatAllowTarget",
  ]) {
    compare("channel-targets", name, chat, plus(grammar));
  }
  compare(
    "allow-from",
    "isAllowedParsedChatSender",
    one({ allowFrom: list, sender }, { chatId: of(7, 8), chatGuid: sender, allowConversationTargets: flag }),
    plus({
      normalizeSender: (text) => text.trim().toLowerCase(),
      parseAllowTarget: (handle) =>
        ({ 7: { kind: "chat_id", chatId: 7 }, bob: { kind: "chat_guid", chatGuid: "bob" } })[handle] ?? {
          kind: "handle",
          handle,
        },
    }),
  );
});

describe("approvers and context", () => {
  const inputs = one({}, { explicit: list, allowFrom: list, extraAllowFrom: list, defaultTo: sender });
  const normalizeApprover = (value) => /^[a-z]+$/i.exec(String(value).trim())?.[0].toLowerCase();
  compare("approval-auth-runtime", "resolveApprovalApprovers", inputs, plus({ normalizeApprover }));
  compare(
    "approval-auth-runtime",
    "createChannelApprovalAuth",
    fc.tuple(inputs, sender, of("sender", "action", "never")),
    (create, [given], senderId, open) => {
      const auth = create({
        channelLabel: "C",
        normalizeApprover,
        resolveInputs: () => given,
        isWildcardAuthorized: ({ purpose }) => purpose === open,
      });
      const actor = { cfg: {}, senderId, action: "approve", approvalKind: "plugin" };
      const answer = auth.approvalAuth.authorizeActorAction(actor);
      return [
        auth.resolveApprovers(actor),
        auth.isAuthorizedSender(actor),
        answer.authorized,
        Object.getOwnPropertySymbols(answer).length,
      ];
    },
  );
  const host = of("a.example", "b.a.example", "example", "*.example", "*.a.example");
  compare(
    "security-runtime",
    "matchesHostnameAllowlist",
    fc.tuple(
      host.filter((name) => name[0] !== "*"),
      few(host),
    ),
  );
  compare("security-runtime", "safeEqualSecret", fc.tuple(fc.option(sender), fc.option(sender)));
  compare(
    "security-runtime",
    "evaluateSupplementalContextVisibility",
    one({ mode: of("all", "allowlist", "allowlist_quote"), kind: of("history", "quote"), senderAllowed: flag }),
  );
  compare(
    "security-runtime",
    "resolvePinnedMainDmOwnerFromAllowlist",
    one({}, { dmScope: of("main", "per-peer"), allowFrom: list }),
    plus({ normalizeEntry: normalizeApprover }),
  );
  // We accept `(a+)?`, which is safe, and refuse `(\w|\d)+`, which is not. OpenClaw does the opposite.
  compare(
    "security-runtime",
    "compileSafeRegexDetailed",
    fc.tuple(
      of(
        "",
        " a ",
        "(",
        "(a+)+",
        "(a*)*b",
        "(a|aa)+",
        "(ab|cd)+",
        "[(]+x+",
        "\\(a+\\)+",
        "^@?(bot|claw)\\b",
        "(.*a){9}",
        "((a+))+",
      ),
    ),
  );
});
