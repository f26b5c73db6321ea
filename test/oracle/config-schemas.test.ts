import { z } from "zod";
import { fc } from "../support/property.js";
import { compare } from "./compare.js";

const of = fc.constantFrom;
const subpath = "channel-config-schema";

/** The JSON Schema, with a choice among constants as an `enum`. Chela has no `store` source for secrets. */
const described = (schema) =>
  JSON.parse(JSON.stringify(z.toJSONSchema(schema, { unrepresentable: "any", io: "input" })), (_, node) => {
    if (node?.anyOf?.every((one) => typeof one.const === "string"))
      return { $schema: node.$schema, type: "string", enum: node.anyOf.map((one) => one.const) };
    if (node?.oneOf) return { oneOf: node.oneOf.filter((one) => one.properties.source.const !== "store") };
    return node;
  });

const none = fc.constant([]);
const once = (describe) => {
  const known = new Map();
  return (exported) => known.get(exported) ?? known.set(exported, describe(exported)).get(exported);
};

for (const name of [
  "AllowFromList",
  "BlockStreamingChunk",
  "BlockStreamingCoalesce",
  "ChannelBotLoopProtection",
  "ChannelDangerouslyAllowNameMatching",
  "ChannelDeliveryStreamingConfig",
  "ChannelGroupEntry",
  "ChannelImplicitMentions",
  "ChannelPreviewStreamingConfig",
  "ChannelSendReadReceipts",
  "ChannelStreamingBlock",
  "ChannelStreamingPreview",
  "ChannelStreamingProgress",
  "ContextVisibilityMode",
  "DmConfig",
  "DmPolicy",
  "GroupPolicy",
  "MSTeamsReplyStyle",
  "MarkdownConfig",
  "MentionPatternsPolicy",
  "ProviderCommands",
  "ReplyToMode",
  "TextChunkMode",
  "TtsConfig",
  "UnifiedStreamingMode",
]) {
  compare(subpath, `${name}Schema`, none, once(described));
}

// Chela also takes the flat spellings of `streaming` that 2026.7 had.
compare(
  subpath,
  "ReplyRuntimeConfigSchemaShape",
  none,
  once(({ chunkMode, blockStreaming, blockStreamingCoalesce, ...shape }) => described(z.object(shape))),
);

for (const name of ["buildSecretInputSchema", "buildOptionalSecretInputSchema", "buildSecretInputArraySchema"]) {
  compare(
    "secret-input",
    name,
    none,
    once((build) => described(build())),
  );
}

const extra = { room: z.string() };
const base = z.strictObject(extra);
for (const [name, build] of Object.entries({
  buildGroupEntrySchema: (f) => [f(), f(extra, { omit: ["skills"] })],
  buildNestedDmConfigSchema: (f) => [f(), f(extra)],
  buildChannelAllowBotsSchema: (f) => [f(), f({ allowMentions: true })],
  buildChannelExecApprovalsSchema: (f) => [f(z.string(), extra)],
  buildChannelReactionShape: (f) =>
    [
      f({}),
      f({ notificationModes: ["a"], reactionLevels: ["b"], reactionAllowlist: true, ackReaction: z.string() }),
    ].map((shape) => z.object(shape)),
  buildChannelAccountSchemaParts: (f) =>
    [f(), f({ omit: ["dms"], defaultTo: z.number().optional() })].flatMap((parts) =>
      Object.values(parts).map((shape) => z.object(shape)),
    ),
  buildCatchallMultiAccountChannelSchema: (f) => [f(base)],
})) {
  compare(
    subpath,
    name,
    none,
    once((f) => build(f).map(described)),
  );
}

const some = (shape) => fc.record(shape, { requiredKeys: [] });
const paths = (schema, value) => schema.safeParse(value).error?.issues.map(({ path }) => path);

const room = some({ room: of("ok", "refused", 1), other: of(1) });
compare(
  subpath,
  "buildMultiAccountChannelSchema",
  fc.tuple(
    some({ room: of("ok", "refused"), accounts: some({ a: fc.option(room, { nil: undefined }) }) }),
    some({ accountsMode: of("catchall"), optionalAccount: fc.boolean() }),
  ),
  (f, value, options) =>
    paths(
      f(base, {
        ...options,
        refine: (one, ctx) => one.room === "refused" && ctx.addIssue({ code: "custom", path: ["room"] }),
      }),
      value,
    ),
);

const names = of([], ["a"]);
compare(
  subpath,
  "ToolPolicySchema",
  fc.tuple(some({ allow: names, alsoAllow: names, deny: names, other: names })),
  paths,
);
compare(
  subpath,
  "ExecutableTokenSchema",
  fc.tuple(
    fc
      .array(of("a", "-", " ", "/", ".", "~", ";", "$", "+", "\\", "(", "'"), { maxLength: 4 })
      .map((parts) => parts.join("")),
  ),
  paths,
);

const raised = (raise) => {
  const issues = [];
  raise({ addIssue: ({ code, path }) => issues.push([code, path]) });
  return issues;
};
const policy = of("open", "allowlist", "pairing");
const allowFrom = fc.array(of("*", " * ", " ", "ann", 7), { maxLength: 2 });
for (const name of ["requireOpenAllowFrom", "requireAllowlistAllowFrom"]) {
  compare(subpath, name, fc.tuple(some({ policy, allowFrom })), (f, p) =>
    raised((ctx) => f({ ...p, ctx, path: ["p"], message: "m" })),
  );
}
const access = { dmPolicy: policy, allowFrom };
compare(
  subpath,
  "refineChannelDmPolicy",
  fc.tuple(some({ ...access, accounts: some({ a: some(access) }) }), of(undefined, "a")),
  (f, value, accountId) => raised((ctx) => f({ channelId: "x", value, accountId, ctx })),
);

const on = fc.boolean();
compare(
  "channel-core",
  "createChannelConfigUiHints",
  fc.tuple(
    some({
      dmPolicy: some({ includeLegacyNestedPolicy: on }),
      configWrites: on,
      mentionPatterns: of({ targetDescription: "rooms" }),
      nativeCommands: on,
      implicitMentions: on,
      progress: some({ includeCommentary: on }),
      streaming: some({ "": of("help"), "block.enabled": of({ label: "l", help: "h" }) }),
      retry: on,
    }),
  ),
  (f, p) => Object.keys(f({ ...p, channelLabel: "X" })).sort(),
);

compare(
  "extension-shared",
  "mapPluginConfigIssues",
  fc.tuple(
    fc.array(
      fc.record({
        code: of("unrecognized_keys", "invalid_type", "custom"),
        keys: of([], ["k"]),
        path: of([], ["a", 1]),
        message: of("m"),
      }),
    ),
  ),
  (f, issues) => f(issues, { unknownKeyMessage: (key) => `no ${key}`, rootInvalidTypeMessage: "root" }),
);
