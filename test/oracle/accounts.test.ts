import { describe } from "vitest";
import { fc } from "../support/property.js";
import { compare } from "./compare.js";

const of = fc.constantFrom;
const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const all = (shape) => fc.record(shape, { noNullPrototype: true });
const given = (required, optional = {}) =>
  fc.tuple(fc.tuple(all(required), some(optional)).map(([a, b]) => ({ ...a, ...b })));
const keyed = (keys, values) => fc.dictionary(keys, values, { maxKeys: 3, noNullPrototype: true });
const list = (item) => fc.array(item, { maxLength: 3 });

const id = of("default", "Default", "work", "Work", "a b", "a-b", "b", "!", "");
const senders = list(of("*", " * ", "ann", " Bob", 7, ""));
const token = of("t", " ", "", undefined);
const fields = {
  token,
  name: of("n"),
  enabled: fc.boolean(),
  allowFrom: senders,
  net: some({ a: of(1, 2), b: of(1) }),
};
const accounts = keyed(id, some({ ...fields, configWrites: fc.boolean() }));
const section = some({ ...fields, accounts, defaultAccount: id, configWrites: fc.boolean() });
const cfg = some({ channels: some({ x: section, y: of({}) }) });
const anyCfg = cfg;
const policy = of(undefined, { canonicalAliasesRequireOwnField: "token" });
const slug = (text) => (text ?? "").trim().toLowerCase().replace(" ", "-") || "default";

describe("finding and merging", () => {
  compare("account-core", "resolveAccountEntry", fc.tuple(accounts, id));
  compare("account-core", "resolveNormalizedAccountEntry", fc.tuple(accounts, id, policy), (f, a, i, p) =>
    f(a, i, slug, p),
  );
  compare(
    "account-resolution",
    "resolveAccountKey",
    fc.tuple(accounts, id, fc.boolean(), policy, some({ allowMissing: fc.boolean() })),
    (f, a, i, normalized, ...rest) => f(a, i, normalized ? slug : undefined, ...rest),
  );
  const options = {
    omitKeys: of(["name"]),
    nestedObjectKeys: of(["net"], ["allowFrom"]),
    inheritEmptyKeys: of({ net: "object", allowFrom: "array" }),
    preserveRootAllowFrom: fc.boolean(),
  };
  compare(
    "account-core",
    "mergeAccountConfig",
    given({ channelConfig: section, accountConfig: some(fields) }, options),
  );
  compare(
    "account-core",
    "resolveMergedAccountConfig",
    given({ channelConfig: section, accounts, accountId: id }, { ...options, accountKeyPolicy: policy }),
  );
  const flags = some({ a: of(true, false, undefined) });
  compare(
    "account-core",
    "createAccountActionGate",
    given({}, { baseActions: flags, accountActions: flags }),
    (f, p) => [f(p)("a"), f(p)("a", false)],
  );
  compare(
    "account-core",
    "resolveAccountWithDefaultFallback",
    fc.tuple(of(undefined, " ", "b"), id, list(id)),
    (f, accountId, fallback, held) =>
      f({
        accountId,
        normalizeAccountId: slug,
        resolvePrimary: String,
        hasCredential: (one) => held.includes(one),
        resolveDefaultAccountId: () => fallback,
      }),
  );
  compare(
    "account-core",
    "normalizeE164",
    fc.tuple(list(of("+", "1", "23", " ", "tel:", "a1:", "(")).map((parts) => parts.join(""))),
  );
  compare("account-core", "hasConfiguredAccountValue", fc.tuple(of("", " ", "a", 0, false, null, undefined, {})));
  const matching = of(
    undefined,
    {},
    { dangerouslyAllowNameMatching: true },
    { dangerouslyAllowNameMatching: false },
    { dangerouslyAllowNameMatching: "true" },
  );
  compare("dangerous-name-runtime", "isDangerousNameMatchingEnabled", fc.tuple(matching));
  compare(
    "dangerous-name-runtime",
    "resolveDangerousNameMatchingEnabled",
    given({ providerConfig: matching, accountConfig: matching }),
  );
});

describe("listing", () => {
  compare("account-core", "listConfiguredAccountIds", fc.tuple(accounts), (f, a) =>
    f({ accounts: a, normalizeAccountId: slug }),
  );
  compare(
    "account-core",
    "listCombinedAccountIds",
    given(
      { configuredAccountIds: list(id) },
      { additionalAccountIds: list(id), implicitAccountId: id, fallbackAccountIdWhenEmpty: id },
    ),
  );
  compare(
    "account-core",
    "resolveListedDefaultAccountId",
    given(
      { accountIds: list(id) },
      { configuredDefaultAccountId: id, allowUnlistedDefaultAccount: fc.boolean(), ambiguousFallbackAccountId: id },
    ),
  );
  const options = some({
    allowUnlistedDefaultAccount: fc.boolean(),
    fallbackAccountIdWhenEmpty: of(false, "b"),
    implicitDefaultAccount: of({ channelKeys: ["token"] }),
    omitKeys: of(["defaultAccount"]),
    nestedObjectKeys: of(["net"]),
  });
  compare(
    "account-core",
    "createAccountListHelpers",
    fc.tuple(
      cfg,
      id,
      options,
      list(of("normalizeAccountId", "additionalAccountIds", "hasImplicitDefaultAccount", "resolveImplicitAccountId")),
    ),
    (f, c, i, o, names) => {
      const functions = {
        normalizeAccountId: slug,
        additionalAccountIds: () => ["z"],
        hasImplicitDefaultAccount: () => i === "b",
        resolveImplicitAccountId: () => (i === "work" ? "y" : undefined),
      };
      const helpers = f("x", { ...o, ...Object.fromEntries(names.map((name) => [name, functions[name]])) });
      return [
        helpers.listConfiguredAccountIds(c),
        helpers.listAccountIds(c),
        helpers.resolveDefaultAccountId(c),
        helpers.resolveAccountConfig(c, i),
      ];
    },
  );
});

describe("editing", () => {
  // Chela edits the entry that is read for an account, in whatever case its key is. OpenClaw misses that entry: it
  // deletes nothing, or adds a second one that hides it.
  const cfg = anyCfg.filter((one) => !/"(Work|Default)":/.test(JSON.stringify(one)));
  const id = of("default", "work", "a b", "a-b", "b", "");
  const place = { cfg, sectionKey: of("x"), accountId: id, accountKeyPolicy: policy };
  const clearing = { fields: of(["token"], ["token", "name", "enabled"]), markClearedOnFieldPresence: fc.boolean() };
  compare(
    "core",
    "setAccountEnabledInConfigSection",
    given({ ...place, enabled: fc.boolean() }, { allowTopLevel: fc.boolean() }),
  );
  compare("core", "deleteAccountFromConfigSection", given(place, { clearBaseFields: of(["token"]) }));
  compare("core", "clearAccountEntryFields", given({ accounts, accountId: id, accountKeyPolicy: policy, ...clearing }));
  compare("channel-config-helpers", "clearAccountFieldsFromConfigSection", given({ ...place, ...clearing }));

  const options = some({
    allowTopLevel: fc.boolean(),
    preserveSectionOnDefaultDelete: fc.boolean(),
    deleteMode: of("clear-fields", "remove-section"),
    accountKeyPolicy: policy,
  });
  for (const name of ["Scoped", "Hybrid", "TopLevel"].flatMap((layout) =>
    ["Base", "Adapter"].map((kind) => `create${layout}ChannelConfig${kind}`),
  )) {
    compare("channel-config-helpers", name, fc.tuple(cfg, id, options), (f, c, accountId, o) => {
      const adapter = f({
        ...o,
        sectionKey: "x",
        clearBaseFields: ["token"],
        listAccountIds: () => ["b"],
        defaultAccountId: () => "b",
        resolveAccount: (one, which) => ({ ...one.channels?.x, which }),
        resolveAllowFrom: (account) => account.allowFrom,
        formatAllowFrom: (entries) => entries.map(String),
        resolveDefaultTo: (account) => account.token,
      });
      const scope = { cfg: c, accountId, enabled: false, allowFrom: [1] };
      const onScope = ["setAccountEnabled", "deleteAccount", "resolveAllowFrom", "formatAllowFrom", "resolveDefaultTo"];
      return [
        onScope.map((method) => adapter[method]?.(scope)),
        ["listAccountIds", "resolveAccount", "defaultAccountId"].map((method) => adapter[method](c, accountId)),
      ];
    });
  }
  compare("channel-config-helpers", "mapAllowFromEntries", fc.tuple(senders));
  compare("channel-config-helpers", "formatTrimmedAllowFromEntries", fc.tuple(senders));
  compare("channel-config-helpers", "resolveOptionalConfigString", fc.tuple(of(" a ", " ", 0, null, undefined)));

  const scope = some({ channelId: of("x", "y", "z"), accountId: id });
  compare(
    "channel-config-helpers",
    "resolveChannelConfigWrites",
    given({ cfg }, { channelId: of("x", "z"), accountId: id }),
  );
  compare(
    "channel-config-helpers",
    "authorizeConfigWrite",
    given(
      { cfg },
      {
        origin: scope,
        allowBypass: fc.boolean(),
        target: all({ kind: of("global", "channel", "account", "ambiguous"), scope, scopes: of([]) }),
      },
    ),
  );
  compare(
    "channel-config-helpers",
    "canBypassConfigWritePolicy",
    given(
      {},
      { channel: of("webchat", " WebChat", "x"), gatewayClientScopes: list(of("operator.admin", "operator.write")) },
    ),
  );
  const tree = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      of(1, null, undefined, [1], [2]),
      keyed(of("a", "b", "constructor"), tie("value")),
    ),
  })).value;
  compare(
    "plugin-config-runtime",
    "mergeDeep",
    fc.tuple(keyed(of("a", "b"), tree), tree, some({ arrays: of("concat"), undefinedValues: of("replace") })),
  );
  const config = of(undefined, { a: 1 }, { a: 2 }, { b: 1 });
  compare(
    "runtime-config-snapshot",
    "selectApplicableRuntimeConfig",
    given({ inputConfig: config, runtimeConfig: config, runtimeSourceConfig: config }),
  );
});

describe("direct-message fields", () => {
  const dmPolicy = of("open", "open", "pairing", "opne");
  const entry = some({
    dmPolicy,
    allowFrom: senders,
    dm: some({ policy: dmPolicy, allowFrom: senders, enabled: of(true) }),
  });
  const mode = of("topOnly", "topOrNested", "nestedOnly");
  for (const name of ["resolveChannelDmPolicy", "resolveChannelDmAllowFrom", "resolveChannelDmAccess"]) {
    compare(
      "channel-config-helpers",
      name,
      given({}, { account: entry, parent: entry, mode, defaultPolicy: of("pairing") }),
    );
  }
  for (const name of ["setCanonicalDmAllowFrom", "ensureOpenDmPolicyAllowFromWildcard", "normalizeLegacyDmAliases"]) {
    compare(
      "channel-config-helpers",
      name,
      given({ entry, mode, allowFrom: senders }, { promoteAllowFrom: fc.boolean() }),
      (f, p) => {
        const changes = [];
        return [f({ ...p, pathPrefix: "p", reason: "r", changes }), p.entry, changes.length > 0];
      },
    );
  }
});

describe("status", () => {
  const at = of(null, 0, 5);
  const flag = of(true, true, false, undefined);
  const runtime = some({
    configured: flag,
    running: flag,
    linked: flag,
    connected: flag,
    restartPending: flag,
    busy: flag,
    terminalDisconnect: flag,
    ingressUnavailable: flag,
    lastError: of(null, "e"),
    lastStartAt: at,
    lastStopAt: at,
    lastInboundAt: at,
    lastConnectedAt: at,
    lastProbeAt: at,
    activeRuns: at,
    lastDisconnect: of(null, "x"),
    healthState: of("", "ok"),
    lifecycle: of("ready"),
    mode: of(null, "m"),
    tokenSource: of("env"),
    probe: of({ ok: true }),
    token,
  });
  const extra = some({
    mode: of("extra"),
    running: flag,
    connected: flag,
    linked: flag,
    configured: flag,
    port: of(1),
  });
  const account = { accountId: id, name: of(" n ", undefined), enabled: flag, configured: flag };
  for (const name of [
    "buildBaseChannelStatusSummary",
    "buildProbeChannelStatusSummary",
    "buildWebhookChannelStatusSummary",
  ])
    compare("status-helpers", name, fc.tuple(runtime, extra));
  for (const name of [
    "buildPassiveChannelStatusSummary",
    "buildPassiveProbedChannelStatusSummary",
    "buildTrafficStatusSummary",
  ])
    compare("extension-shared", name, fc.tuple(runtime, extra));
  compare("status-helpers", "buildTokenChannelStatusSummary", fc.tuple(runtime, some({ includeMode: flag })));
  compare("status-helpers", "createDefaultChannelRuntimeState", fc.tuple(id, extra));
  compare("status-helpers", "buildRuntimeAccountStatusSnapshot", fc.tuple(some({ runtime, probe: of(1) }), extra));
  compare("status-helpers", "buildBaseAccountStatusSnapshot", fc.tuple(all({ account: all(account), runtime }), extra));
  compare("status-helpers", "buildComputedAccountStatusSnapshot", fc.tuple(all({ ...account, runtime }), extra));
  for (const name of ["createComputedAccountStatusAdapter", "createAsyncComputedAccountStatusAdapter"]) {
    compare("status-helpers", name, fc.tuple(all({ ...account, extra }), runtime), (f, computed, r) =>
      f({ resolveAccountSnapshot: () => computed }).buildAccountSnapshot({ runtime: r, probe: 1 }),
    );
  }
  for (const name of ["describeAccountSnapshot", "describeWebhookAccountSnapshot"])
    compare("account-helpers", name, given({ account: some(account) }, { configured: flag, mode: of("m"), extra }));

  const rows = list(some({ ...account, lastError: of(null, " ", "e"), source: of("none", "env", "", " none", 1) }));
  const withoutWords = (issues) => issues.map(({ message: _, ...issue }) => issue);
  compare("status-helpers", "collectStatusIssuesFromLastError", fc.tuple(rows), (f, r) => withoutWords(f("x", r)));
  compare("status-helpers", "createDependentCredentialStatusIssueCollector", fc.tuple(rows), (f, r) =>
    f({
      channel: "x",
      dependencySourceKey: "source",
      missingPrimaryMessage: "first",
      missingDependentMessage: "second",
    })(r),
  );
  compare("status-helpers", "collectIssuesForEnabledAccounts", fc.tuple(rows), (f, r) =>
    f({
      accounts: r,
      readAccount: (row) => (row.name ? null : row),
      collectIssues: ({ accountId, issues }) => issues.push(accountId),
    }),
  );
  compare("status-helpers", "resolveEnabledConfiguredAccountId", fc.tuple(some(account)));
  compare("status-helpers", "readAccountStatusSnapshot", fc.tuple(fc.oneof(runtime, of(null, 1)), of(["mode"])));
  compare(
    "status-helpers",
    "appendMatchMetadata",
    fc.tuple(of("m"), some({ matchKey: of("k", " k", "", 0, {}), matchSource: of(" s", "", 1) })),
  );
  compare("extension-shared", "coerceStatusIssueAccountId", fc.tuple(of(" a", "", 1, null, {})));
  compare(
    "status-helpers",
    "resolveReactionLevel",
    given({
      value: of(undefined, null, " ", "off", " ack", "Off", "extensive", 1),
      defaultLevel: of("off", "minimal"),
      invalidFallback: of("ack", "minimal"),
    }),
  );
  const status = of("available", "missing", "configured_unavailable", "other");
  const inspected = fc.tuple(
    some({
      token,
      tokenStatus: status,
      botTokenStatus: status,
      apiCredentialStatus: status,
      tokenSource: token,
      secretSource: token,
    }),
  );
  compare("channel-status", "projectCredentialSnapshotFields", inspected);
  compare("channel-status", "resolveConfiguredFromCredentialStatuses", inspected);
  compare("channel-status", "resolveConfiguredFromRequiredCredentialStatuses", inspected, (f, one) =>
    f(one, ["tokenStatus", "botTokenStatus"]),
  );
});

describe("directories", () => {
  const search = { query: of(null, " AN", "b"), limit: of(null, 0, 1, 2, -1) };
  const normalizeId = (entry) => (entry === "ann" ? null : entry.toLowerCase());
  const map = keyed(of("*", "ann", " Bob", "bob"), of({}));
  compare("directory-runtime", "applyDirectoryQueryAndLimit", fc.tuple(list(of("Ann", "bob", "an")), some(search)));
  for (const name of [
    "listDirectoryUserEntriesFromAllowFrom",
    "listDirectoryUserEntriesFromAllowFromAndMapKeys",
    "listDirectoryGroupEntriesFromMapKeys",
    "listDirectoryGroupEntriesFromMapKeysAndAllowFrom",
    "collectNormalizedDirectoryIds",
    "listDirectoryEntriesFromSources",
    "listInspectedDirectoryEntriesFromSources",
    "listResolvedDirectoryEntriesFromSources",
    "listResolvedDirectoryUserEntriesFromAllowFrom",
    "listResolvedDirectoryGroupEntriesFromMapKeys",
  ]) {
    compare("directory-runtime", name, given({ allowFrom: senders, map, groups: map }, search), (f, p) => {
      const sources = [p.allowFrom, Object.keys(p.map)];
      return f({
        ...p,
        kind: "user",
        sources,
        normalizeId,
        normalizeMapKeyId: normalizeId,
        resolveAccount: () => p,
        inspectAccount: () => (p.limit ? p : null),
        resolveSources: () => sources,
        resolveAllowFrom: () => p.allowFrom,
        resolveGroups: () => p.groups,
      });
    });
  }
});

describe("secrets", () => {
  const secret = of("plain", "$A", { source: "env", provider: "default", id: "B" });
  const holder = { enabled: fc.boolean(), token: secret, net: some({ token: secret }) };
  const channel = some({ ...holder, accounts: keyed(of("default", "Work", "c.d"), some(holder)) });
  compare("channel-secret-basic-runtime", "getChannelSurface", fc.tuple(cfg, of("x")));
  compare(
    "channel-secret-basic-runtime",
    "createChannelSecretTargetRegistryEntries",
    given(
      { channelKey: of("x") },
      {
        account: of(["a"]),
        channel: list(
          fc.oneof(
            of("b"),
            some({
              refPath: of("r"),
              targetType: of("t"),
              targetTypeAliases: of(["u"]),
              accountIdPathSegmentIndex: of(0),
            }).map((spec) => ({ ...spec, path: "p" })),
          ),
        ),
      },
    ),
  );

  // OpenClaw also digests the owner's config, for its own cache of secrets.
  const collected = (collect) => {
    const context = { sourceConfig: {}, env: {}, cache: {}, warnings: [], warningKeys: new Set(), assignments: [] };
    collect(context);
    for (const { apply, path } of context.assignments) apply(path);
    return [
      context.assignments.map(({ apply: _, ownerContractDigest: __, ...rest }) => rest),
      context.warnings.map(({ code, path }) => [code, path]),
    ];
  };
  const surfaceOf = (x) => {
    const listed = Object.entries(x.accounts ?? {});
    const channelEnabled = x.enabled !== false;
    const entries = (listed.length ? listed : [["default", x]]).map(([accountId, account]) => ({
      accountId,
      account,
      enabled: channelEnabled && account.enabled !== false,
    }));
    return { hasExplicitAccounts: listed.length > 0, channelEnabled, accounts: entries };
  };
  compare("channel-secret-basic-runtime", "isBaseFieldActiveForChannelSurface", fc.tuple(channel), (f, x) =>
    f(surfaceOf(x), "token"),
  );
  for (const name of ["Simple", "Conditional", "Nested"].map((kind) => `collect${kind}ChannelFieldAssignments`)) {
    compare(
      "channel-secret-basic-runtime",
      name,
      fc.tuple(channel, fc.boolean(), fc.boolean()),
      (f, x, active, withRule) => [
        collected((context) =>
          f({
            channelKey: "x",
            field: "token",
            nestedKey: "net",
            channel: x,
            surface: surfaceOf(x),
            context,
            topLevelActive: active,
            topLevelActiveWithoutAccounts: active,
            topLevelInheritedAccountActive:
              withRule || name.includes("Conditional") ? ({ accountId }) => accountId !== "Work" : undefined,
            accountActive: ({ enabled }) => enabled,
            topInactiveReason: "top",
            accountInactiveReason: "account",
          }),
        ),
        x,
      ],
    );
  }
  compare(
    "channel-secret-basic-runtime",
    "createSimpleChannelSecretContract",
    fc.tuple(
      channel,
      of("account-inheritance", "channel-surface", "channel-only", {
        kind: "surface-inheritance",
        collectionFields: ["token"],
      }),
    ),
    (f, x, mode) => {
      const contract = f({ channelKey: "x", label: "X", accountFields: ["token"], channelFields: ["token"], mode });
      return [
        contract.secretTargetRegistryEntries,
        collected((context) => contract.collectRuntimeConfigAssignments({ config: { channels: { x } }, context })),
      ];
    },
  );
  compare(
    "channel-secret-basic-runtime",
    "collectSecretInputAssignment",
    given({ value: secret }, { active: fc.boolean() }),
    (f, p) => collected((context) => f({ ...p, path: "p", expected: "string", context, apply: () => {} })),
  );

  const provider = of("default", "vault", "Bad");
  const ref = all({ source: of("env", "file", "exec"), provider, id: of("A", "a", "/a", "/a~", "value", "a/../b") });
  const secrets = some({
    secrets: some({
      defaults: some({ env: provider }),
      providers: keyed(
        provider,
        of(
          { source: "env" },
          { source: "env", allowlist: ["B"] },
          { source: "env", allowlist: [] },
          { source: "file" },
        ),
      ),
    }),
  });
  compare("secret-input", "isValidSecretRef", fc.tuple(ref));
  compare("secret-input", "isBuiltInDefaultSecretProviderRef", fc.tuple(secrets, ref));
  compare(
    "extension-shared",
    "canResolveEnvSecretRefInReadOnlyPath",
    given({ cfg: secrets, provider, id: of("A", "B") }),
  );
  for (const name of [
    "resolveConfiguredSecretInputString",
    "resolveConfiguredSecretInputWithFallback",
    "resolveRequiredConfiguredSecretRefInputString",
  ]) {
    compare(
      "secret-input-runtime",
      name,
      given({ config: secrets, env: some({ A: token, B: token }), value: fc.oneof(secret, token) }),
      async (f, p) => {
        const found = await f({ ...p, path: "p", readFallback: () => "other" });
        return found?.unresolvedRefReason ? { ...found, unresolvedRefReason: true } : found;
      },
    );
  }
});

describe("outbound sessions", () => {
  const kind = of("direct", "group", "channel");
  const thread = of(undefined, null, "", " T ", 5, 5.5);
  compare(
    "channel-core",
    "buildChannelOutboundSessionRoute",
    given(
      {
        cfg: some({ session: all({ dmScope: of("main", "per-peer", "per-account-channel-peer") }) }),
        agentId: of("main"),
        channel: of("x"),
        peer: all({ kind, id: of("Ann") }),
        chatType: kind,
        from: of("f"),
        to: of("t"),
      },
      { accountId: id, threadId: of(1, "t"), recipientSessionExact: of(false, "direct-alias") },
    ),
  );
  const route = some({ threadId: of("old") }).map((rest) => ({
    ...rest,
    sessionKey: "agent:main:x:group:g",
    baseSessionKey: "agent:main:x:group:g",
  }));
  const currentSessionKey = of(
    "agent:main:x:group:G:thread:Q",
    "agent:main:x:group:h:thread:q",
    "agent:main:x:group:g",
    null,
  );
  compare("channel-core", "recoverCurrentThreadSessionId", given({ route, currentSessionKey }));
  compare(
    "channel-core",
    "buildThreadAwareOutboundSessionRoute",
    given(
      { route },
      {
        currentSessionKey,
        replyToId: thread,
        threadId: thread,
        useSuffix: fc.boolean(),
        precedence: list(of("replyToId", "threadId", "currentSession")),
      },
    ),
  );
  const target = list(of("x:", "X:", "user:", "Room:", " ", "a")).map((parts) => parts.join(""));
  compare("channel-core", "stripChannelTargetPrefix", fc.tuple(target, of("x", "X"), of("user")));
  for (const name of ["channelTargetSchema", "channelTargetsSchema"]) {
    compare("core", name, given({ description: of("Where to.") }), (f, options) =>
      JSON.parse(JSON.stringify(f(options))),
    );
  }
  compare("channel-core", "stripTargetKindPrefix", fc.tuple(target));
});

describe("composing a channel", () => {
  const dm = some({ defaultPolicy: of("allowlist"), policyPathSuffix: of("dmPolicy"), allowFromPathSuffix: of("dm.") });
  const account = some({ accountId: of("work", "default"), policy: of("open"), allowFrom: senders });
  const readers = {
    channelKey: "x",
    approveHint: "hint",
    resolvePolicy: (one) => one.policy,
    resolveAllowFrom: (one) => one.allowFrom,
  };
  compare(
    "channel-config-helpers",
    "createScopedDmSecurityResolver",
    fc.tuple(dm, account, cfg, of(undefined, {}, { dmPolicy: "disabled", allowFrom: ["z"] })),
    (f, options, one, c, access) =>
      f({ ...readers, ...options, resolveAccess: access && (() => access) })({ cfg: c, account: one }),
  );
  compare(
    "channel-core",
    "createChatChannelPlugin",
    fc.tuple(dm, account, of(undefined, "all"), fc.boolean()),
    async (f, options, one, replyToMode, scoped) => {
      const told = [];
      const plugin = f({
        base: { id: "x" },
        security: { dm: { ...readers, ...options } },
        pairing: { text: { idLabel: "id", message: "in", notify: (notice) => told.push(notice) } },
        threading: scoped
          ? {
              scopedAccountReplyToMode: {
                resolveAccount: () => one,
                resolveReplyToMode: () => replyToMode,
                fallback: "first",
              },
            }
          : { topLevelReplyToMode: "x" },
        outbound: {
          base: { deliveryMode: "direct" },
          attachedResults: { channel: "x", sendText: () => ({ messageId: "1" }) },
        },
      });
      const c = { channels: { x: { replyToMode } } };
      await plugin.pairing.notifyApproval({ id: "7" });
      return [
        Object.keys(plugin).sort(),
        plugin.capabilities,
        plugin.conversationBindings,
        told,
        plugin.security.resolveDmPolicy({ cfg: c, account: one }),
        plugin.threading.resolveReplyToMode({ cfg: c }),
        await plugin.outbound.sendText({}),
      ];
    },
  );
});

describe("settings with several levels", () => {
  const seen = { contextVisibility: of("all", "allowlist", "allowlist_quote") };
  const levels = some({
    channels: some({ defaults: some(seen), x: some({ ...seen, accounts: keyed(id, some(seen)) }) }),
  });
  compare(
    "config-runtime",
    "resolveChannelContextVisibilityMode",
    given({ cfg: levels, channel: of("x") }, { accountId: id, configuredContextVisibility: seen.contextVisibility }),
  );
  const setting = of(true, false, "auto");
  for (const name of [
    "isNativeCommandsExplicitlyDisabled",
    "resolveNativeCommandsEnabled",
    "resolveNativeSkillsEnabled",
  ]) {
    compare(
      "config-runtime",
      name,
      given({ providerId: of("x"), autoDefault: fc.boolean() }, { providerSetting: setting, globalSetting: setting }),
    );
  }
});
