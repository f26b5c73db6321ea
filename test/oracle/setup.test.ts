import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const params = (required, optional = {}) =>
  fc.tuple(fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) }));
const { constant, constantFrom: oneOf, boolean } = fc;

const entry = oneOf("a", " a ", "B", "*", "", "<@1>", "user:2", "3");
const entries = fc.array(fc.oneof(entry, fc.nat(3)), { maxLength: 4 });
const texts = fc.array(entry, { maxLength: 3 });
const typed = fc.array(fc.oneof(entry, oneOf(",", ";", "\n", " ")), { maxLength: 8 }).map((parts) => parts.join(""));
const policy = oneOf("open", "pairing", "allowlist", "disabled");
const settings = {
  enabled: boolean(),
  name: oneOf("n", " m "),
  token: constant("t"),
  password: constant("p"),
  other: constant(1),
  dmPolicy: policy,
  allowFrom: entries,
  dm: some({ enabled: boolean(), policy, allowFrom: entries }),
};
const accounts = some({ default: some(settings), work: some(settings), Home: some(settings) });
const cfg = some({
  channels: some({ x: some({ ...settings, accounts, defaultAccount: oneOf("work", "home", "no") }) }),
});
const accountId = oneOf("default", "work", "new");
const patch = some({ token: constant("new"), enabled: boolean(), more: constant(2) });
const clearFields = fc.subarray(["token", "name", "enabled"]);
const [channel, channelKey] = [constant("x"), constant("x")];
const name = oneOf("N", " ", " O ");
const setupSurface = some({
  configPromotion: constant("preserve-root"),
  singleAccountKeysToMove: fc.subarray(["other"]),
  namedAccountPromotionKeys: fc.subarray(["token", "other"]),
});
const parse = (one: string) => (one === "B" ? { error: "no" } : { value: one.toUpperCase() });

/** Gives the scripted answers. The words of a question are each host's own, so only its kind is kept. */
const prompted = async (answers: unknown[], run) => {
  const asked: unknown[] = [];
  const ask = (kind: string) => async (question) => {
    asked.push([kind, question.initialValue, question.sensitive]);
    const answer = answers[asked.length - 1];
    return kind === "confirm" ? Boolean(answer) : kind === "select" ? question.options[answer ? 0 : 1].value : "a, B";
  };
  const prompter = { confirm: ask("confirm"), select: ask("select"), text: ask("text"), note: async () => {} };
  return [await run(prompter), asked];
};
const answers = fc.array(boolean(), { minLength: 4, maxLength: 4 });

compare("setup", "splitSetupEntries", fc.tuple(typed));
compare("setup", "addWildcardAllowFrom", fc.tuple(fc.option(entries)));
compare("setup", "mergeAllowFromEntries", fc.tuple(fc.option(entries), entries));
compare("setup", "normalizeAllowFromEntries", fc.tuple(entries), (run, list) => [
  run(list),
  run(list, (one) => (one === "3" ? null : one.toLowerCase())),
]);
for (const helper of ["parseSetupEntriesWithParser", "parseSetupEntriesAllowingWildcard"]) {
  compare("setup", helper, fc.tuple(typed), (run, raw) => run(raw, parse));
}
compare("setup", "parseMentionOrPrefixedId", fc.tuple(entry), (run, value) =>
  run({
    value,
    mentionPattern: /^<@(\d+)>$/,
    prefixPattern: /^user:/,
    idPattern: /^\d+$/,
    normalizeId: (id) => `#${id}`,
  }),
);
compare("setup", "resolveSetupAccountId", params({ defaultAccountId: entry }, { accountId: entry }));
compare(
  "setup",
  "formatDocsLink",
  fc.tuple(
    oneOf("/a", "a", "", null, "https://h.test/a"),
    oneOf("L", undefined),
    some({ force: boolean(), fallback: constant("F") }),
  ),
);
compare(
  "setup",
  "buildSingleChannelSecretPromptState",
  params({ accountConfigured: boolean(), hasConfigToken: boolean(), allowEnv: boolean() }, { envValue: name }),
);

compare("setup", "setSetupChannelEnabled", fc.tuple(cfg, channel, boolean()));
compare(
  "setup",
  "patchTopLevelChannelConfigSection",
  params({ cfg, channel, patch }, { enabled: boolean(), clearFields }),
);
const naming = { name, alwaysUseAccounts: boolean() };
compare("setup", "applyAccountNameToChannelSection", params({ cfg, channelKey, accountId }, naming));
compare("setup", "migrateBaseNameToDefaultAccount", params({ cfg, channelKey }, naming));
compare(
  "setup",
  "prepareScopedSetupConfig",
  params({ cfg, channelKey, accountId }, { ...naming, migrateBaseName: boolean() }),
);
compare("setup", "applySetupAccountConfigPatch", params({ cfg, channelKey, accountId, patch }));
const ensuring = { ensureChannelEnabled: boolean(), ensureAccountEnabled: boolean() };
compare(
  "setup",
  "patchScopedAccountConfig",
  params(
    { cfg, channelKey, accountId, patch },
    { ...ensuring, accountPatch: patch, clearFields, scopeDefaultToAccounts: boolean() },
  ),
);
compare("setup", "moveSingleAccountChannelSectionToDefaultAccount", params({ cfg, channelKey, setupSurface }));
compare("setup", "patchChannelConfigForAccount", params({ cfg, channel, accountId, patch, setupSurface }));
compare(
  "setup-runtime",
  "setAccountAllowFromForChannel",
  params({ cfg, channel, accountId, allowFrom: texts, setupSurface }),
);
compare("setup", "setTopLevelChannelDmPolicyWithAllowFrom", params({ cfg, channel, dmPolicy: policy }));
const setter = (make, options, ...given) => make(options)(...given);
const place = fc.record({ channel, section: constant("dm"), enabled: boolean() });
for (const level of ["TopLevel", "Nested"]) {
  compare("setup", `create${level}ChannelAllowFromSetter`, fc.tuple(place, cfg, texts), setter);
  compare("setup", `create${level}ChannelDmPolicySetter`, fc.tuple(place, cfg, policy), setter);
}
compare("setup", "createTopLevelChannelGroupPolicySetter", fc.tuple(place, cfg, policy), setter);
compare("setup", "setLegacyChannelDmPolicyWithAllowFrom", params({ cfg, channel, dmPolicy: policy }));

const usePolicy = (step, config, next, id) => [
  step.resolveConfigKeys(config, id),
  step.getCurrent(config, id),
  step.setPolicy(config, next, id),
];
compare("setup-runtime", "createLegacyCompatChannelDmPolicy", fc.tuple(cfg, policy, accountId), (make, ...given) =>
  usePolicy(make({ label: "X", channel: "x" }), ...given),
);
compare(
  "channel-dm-policy",
  "createChannelDmPolicy",
  fc.tuple(
    some({ policyKey: constant("k"), policyPath: constant("dm.policy"), allowFromPath: constant("dm.a") }),
    cfg,
    policy,
    accountId,
  ),
  (make, options, ...given) => {
    const resolveAccount = (config, id) => ({ accountId: id, config: config.channels?.x ?? {} });
    return usePolicy(make({ ...options, label: "X", channel: "x", resolveAccount, setupSurface: {} }), ...given);
  },
);

const input = some({ name, token: oneOf("t", " ", 0, false, null, [], ["a"]), useEnv: boolean() });
const given = fc.record({ cfg, accountId, input });
compare(
  "setup",
  "createPatchedAccountSetupAdapter",
  fc.tuple(some({ ...ensuring, alwaysUseAccounts: boolean() }), given),
  (make, options, one) => {
    const adapter = make({ ...options, channelKey: "x", buildPatch: ({ token }) => ({ token }) });
    return [
      adapter.applyAccountConfig(one),
      adapter.applyAccountName({ ...one, name: "N" }),
      adapter.resolveAccountId(one),
    ];
  },
);
compare("setup", "createSetupInputPresenceValidator", fc.tuple(given), (make, one) =>
  make({ defaultAccountOnlyEnvError: "env", whenNotUseEnv: [{ someOf: ["token"], message: "token" }] })(one),
);
compare("setup-runtime", "createEnvPatchedAccountSetupAdapter", fc.tuple(given), (make, one) =>
  make({
    channelKey: "x",
    defaultAccountOnlyEnvError: "env",
    missingCredentialError: "none",
    hasCredentials: ({ token }) => Boolean(token),
  }).validateInput(one),
);

const kinds = ["string", "boolean", "integer", "string-list", "choice"];
const value = oneOf("a", "a, b", "7", " 7", "-1", "1.5", "", 7, -1, true, ["a"], [1], null);
compare(
  "channel-setup",
  "defineChannelSetupContract",
  fc.tuple(oneOf(...kinds), some({ a: value, name: value, b: value })),
  (make, kind, raw) => {
    const contract = make({
      fields: { a: { kind, choices: ["a"], cli: { flags: "--a <a>" } } },
      adapter: { applyAccountConfig() {} },
    });
    return [contract.metadata, { ...contract.parseInput(raw), error: undefined }];
  },
);
compare(
  "setup",
  "defineTokenCredential",
  fc.tuple(
    some(settings),
    some({
      configuredFields: fc.subarray(["token", "password"]),
      set: some({ clearFields, value: oneOf("input", "resolved") }),
      useEnv: some({ clearFields }),
    }),
    oneOf("r", undefined),
  ),
  async (make, config, options, resolved) => {
    const step = make({
      ...options,
      configKey: "token",
      resolveAccount: () => ({ config }),
      resolvedValue: () => resolved,
      patchAccount: (all) => all,
    });
    const at = { cfg: {}, accountId: "a" };
    return [
      step.inspect(at),
      await step.applySet?.({ ...at, value: "v", resolvedValue: "r" }),
      await step.applyUseEnv?.(at),
    ];
  },
);

const secretState = { accountConfigured: boolean(), hasConfigToken: boolean() };
compare(
  "setup",
  "promptSingleChannelSecretInput",
  fc.tuple(fc.record({ ...secretState, canUseEnv: boolean() }), answers),
  (ask, state, script) =>
    prompted(script, (prompter) => ask({ ...state, cfg: {}, prompter, secretInputMode: "plaintext" })),
);
compare(
  "setup",
  "runSingleChannelSecretStep",
  fc.tuple(fc.record({ ...secretState, allowEnv: boolean(), envValue: name }), answers),
  (ask, state, script) =>
    prompted(script, (prompter) =>
      ask({ ...state, cfg: {}, prompter, secretInputMode: "plaintext", applySet: (_cfg, set) => ({ set }) }),
    ),
);
compare(
  "setup",
  "promptChannelAccessConfig",
  fc.tuple(
    some({
      currentEntries: fc.subarray(["a", "b"]),
      defaultPrompt: boolean(),
      allowOpen: boolean(),
      skipAllowlistEntries: boolean(),
    }),
    answers,
  ),
  (ask, options, script) => prompted(script, (prompter) => ask({ ...options, label: "L", prompter })),
);
compare("setup", "promptAccountId", fc.tuple(some({ currentId: entry }), answers), (ask, options, script) =>
  prompted(script, (prompter) =>
    ask({ ...options, cfg: {}, label: "L", prompter, listAccountIds: () => ["a"], defaultAccountId: "a" }),
  ),
);
compare("setup", "createTopLevelChannelParsedAllowFromPrompt", fc.tuple(cfg, boolean()), (make, config, enabled) =>
  prompted([], (prompter) =>
    make({ channel: "x", enabled, defaultAccountId: "default", parseEntries: (raw) => ({ entries: raw.split(",") }) })({
      cfg: config,
      prompter,
    }),
  ),
);
compare("setup-runtime", "promptResolvedAllowFrom", fc.tuple(entries, oneOf("t", null)), (ask, existing, token) => {
  const resolveEntries = async (lookUp) => lookUp.entries.map((one) => ({ input: one, resolved: true, id: `#${one}` }));
  return prompted([], (prompter) =>
    ask({ prompter, existing, token, parseInputs: (raw) => raw.split(","), parseId: String, resolveEntries }),
  );
});
