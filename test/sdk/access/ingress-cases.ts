import * as fc from "effect/FastCheck";

export const some = (fields) => fc.record(fields, { requiredKeys: [] });
const withSome = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });
const of = fc.constantFrom;
const flag = fc.boolean();

const strength = of("verified", "asserted", "unverified", "mutable");
const groups = ["staff", "crowd", "live", "broken", "gone"].map((name) => `accessGroup:${name}`);
const names = ["ann", "ann", "ANN", "bob", "nick", "x:ann", "bad", " ", "*", 7];
export const list = fc.array(fc.oneof({ weight: 4, arbitrary: of(...names) }, of(...groups)), { maxLength: 3 });

export const accessGroups = {
  staff: { type: "message.senders", members: { chat: ["ann", "nick"], other: ["bob"] } },
  crowd: { type: "message.senders", members: { "*": ["7", "*"] } },
  live: { type: "discord.channelAudience" },
  broken: { type: "discord.channelAudience" },
};

const lower = (value) => (value === "bad" ? null : value.toLowerCase().replace(/^x:/, ""));

export const identities = {
  plain: {},
  lower: { key: "id", normalize: lower, entryIdPrefix: "e", authentication: "verified" },
  aliased: { normalize: lower, aliases: [{ key: "name", kind: "username", dangerous: true, sensitivity: "pii" }] },
  twins: { aliases: [{ key: "name", kind: "stable-id", authentication: "unverified" }] },
  graded: {
    isWildcardEntry: (value) => value === "bob",
    aliases: [{ key: "name", normalizeEntry: lower, dangerous: (value) => value === "nick" }],
  },
  matching: {
    aliases: [{ key: "name", dangerous: true }],
    matchEntry: ({ entry, context }) => ({ bob: context !== "command", ann: false, "*": false })[entry.value],
  },
};

const route = withSome(
  { id: of("room", "topic", "server") },
  {
    kind: of("route", "nestedAllowlist", "routeSender"),
    configured: of(true, true, true, false),
    matched: flag,
    allowed: of(true, true, true, false),
    enabled: of(true, true, true, false),
    precedence: fc.nat(2),
    senderPolicy: of("inherit", "replace", "deny-when-empty"),
    senderAllowFrom: list,
    senderAllowFromSource: of("effective-dm", "effective-group"),
    matchId: of("m"),
    blockReason: of("why", "because"),
  },
);

const identifier = withSome(
  { opaqueId: of("stableId", "name"), kind: of("stable-id", "username"), value: of("ann", "nick") },
  { authentication: strength, dangerous: flag },
);
const kinds = fc.array(of("reply_to_bot", "quoted_bot", "bot_thread_participant", "native"), { maxLength: 2 });
const rarely = (arbitrary) => fc.oneof({ weight: 2, arbitrary: of(undefined) }, arbitrary);

export const mentionFacts = withSome(
  { canDetectMention: flag, wasMentioned: flag },
  { hasAnyMention: flag, implicitMentionKinds: kinds },
);

export const activation = withSome(
  { requireMention: flag, allowTextCommands: flag },
  {
    order: of("before-sender", "after-command"),
    allowedImplicitMentionKinds: kinds,
    implicitMentions: fc.record({ replyToBot: flag, quotedBot: flag, threadParticipation: flag }),
  },
);

/** Plain data, which `paramsOf` gives its functions. */
export const ingressCase = withSome(
  {
    identity: of(...Object.keys(identities)),
    subject: some({
      stableId: of("ann", "ANN", "eve", 7, ""),
      aliases: some({ name: of("nick", "ann", "*") }),
      authentication: rarely(some({ stableId: strength, id: strength, name: strength })),
    }),
    conversation: fc.record({ kind: of("direct", "direct", "group", "channel"), id: of("c") }),
  },
  {
    dmPolicy: of("pairing", "allowlist", "open", "disabled"),
    groupPolicy: of("allowlist", "allowlist", "open", "disabled"),
    allowFrom: list,
    groupAllowFrom: list,
    store: fc.oneof(list, of("broken")),
    isLive: flag,
    useAccessGroups: rarely(flag),
    accessGroupMatchedAllowFromEntry: rarely(of("member")),
    accessGroupMembership: rarely(
      fc.array(
        fc.record({
          kind: of("matched", "not-matched", "failed"),
          groupName: of("live", "staff"),
          matchedEntryIds: of(["f"]),
        }),
        { maxLength: 2 },
      ),
    ),
    route: rarely(fc.oneof(route, fc.array(route, { maxLength: 3 }))),
    mentionFacts,
    event: rarely(
      some({
        kind: of("message", "reaction"),
        authMode: of("inbound", "command", "origin-subject", "route-only", "none"),
        mayPair: flag,
        isGroup: flag,
        originSubject: fc.record({ identifiers: fc.array(identifier, { maxLength: 3 }) }),
      }),
    ),
    policy: some({
      groupAllowFromFallbackToAllowFrom: flag,
      minIdentifierAuthentication: rarely(strength),
      mutableIdentifierMatching: of("enabled", "disabled"),
      activation,
      command: rarely(fc.record({ allowTextCommands: flag, hasControlCommand: flag })),
    }),
    command: some({
      requested: rarely(flag),
      useAccessGroups: rarely(flag),
      allowTextCommands: flag,
      hasControlCommand: flag,
      modeWhenAccessGroupsOff: of("allow", "deny", "configured"),
      commandOwnerAllowFrom: rarely(list),
      groupOwnerAllowFrom: of("configured", "none"),
      directGroupAllowFrom: of("effective", "none"),
      commandGroupAllowFromFallbackToAllowFrom: flag,
    }),
  },
);

const fail = () => Promise.reject(new Error("down"));

export const paramsOf = ({ identity, store, isLive, ...rest }) => ({
  channelId: "chat",
  accountId: "default",
  cfg: { accessGroups },
  identity: identities[identity],
  readStoreAllowFrom: store && (store === "broken" ? fail : async () => store),
  resolveAccessGroupMembership: isLive === undefined ? undefined : ({ name }) => (name === "live" ? isLive : fail()),
  ...rest,
});
