import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";
import { all, one, some } from "./records.js";

const IN = "channel-inbound";
const flag = fc.boolean();
const list = (item, maxLength = 3) => fc.array(item, { maxLength });
const word = one("a", " b ", "", "Ann [x]\nB", "x:1", "Ann id:7");
const words = (names) => Object.fromEntries(names.split(" ").map((name) => [name, one(name, `${name} 2`)]));
const check = (name, ...args) => compare(IN, name, fc.tuple(...args));

const NOW = 1_700_000_000_000;
const zone = one("utc", "user", "local", "America/New_York", "nowhere");
const stamps = {
  timestamp: one(NOW, 0, new Date(NOW)),
  previousTimestamp: fc.oneof(fc.integer({ min: -5, max: 2e5 }), fc.nat(4e8)).map((gap) => NOW - gap),
  envelope: some({ timezone: zone, userTimezone: one("Asia/Tokyo"), includeTimestamp: flag, includeElapsed: flag }),
};
check("formatAgentEnvelope", all({ channel: word, body: word }, { from: word, host: word, ip: word, ...stamps }));
const chatType = one("direct", "group", "channel", "dm");
const sender = some({ name: word, username: word, tag: word, e164: word, id: word });
check(
  "formatInboundEnvelope",
  all({ channel: word, from: word, body: word }, { chatType, sender, senderLabel: word, fromMe: flag }),
);
check(
  "formatInboundFromLabel",
  all({ isGroup: flag, directLabel: word }, { groupLabel: word, groupId: word, directId: word, groupFallback: word }),
);
// Chela also reads the envelope settings that 2026.9 has dropped.
check(
  "resolveEnvelopeFormatOptions",
  some({ agents: all({ defaults: some({ userTimezone: one("Asia/Tokyo", "nowhere") }) }) }),
);

const kind = one("image", "audio", "sticker", "unknown");
const file = some({
  path: one("/a.png", "/b", "/c.pdf"),
  url: one("https://x/a.mp4", "u"),
  contentType: one("image/png", "audio/ogg", "application/octet-stream"),
  kind,
  transcribed: flag,
  messageId: one("m"),
  width: one(1, 0),
});
check("toInboundMediaFacts", list(file), some({ kind, messageId: one("d") }));
check("toHistoryMediaEntries", list(file), some({ kind, messageId: one("d") }));
check("buildChannelInboundMediaPayload", list(file));
check("formatMediaPlaceholderText", list(file));
check("formatInboundMediaUnavailableText", all({ notice: one("n", " n ") }, { body: word }));

const location = all(
  { latitude: one(1.23456789), longitude: one(-2) },
  {
    accuracy: one(3.6, 0),
    name: word,
    address: word,
    caption: word,
    isLive: flag,
    source: one("pin", "place", "live"),
  },
);
check("formatLocationText", location);
check("toLocationContext", location);

const turnInput = all({ authorized: flag }, { commandName: word, body: word });
check("createCommandTurnContext", one("native", "text", "message"), turnInput);
const turn = fc.option(all({ kind: one("native", "text-slash", "normal"), authorized: flag }), { nil: undefined });
for (const name of ["Native", "TextSlash", "AuthorizedTextSlash", "Explicit"]) check(`is${name}CommandTurn`, turn);

const policy = one("room_event", "user_request");
check(
  "classifyChannelInboundEvent",
  all(
    { conversation: all({ kind: one("direct", "group", "channel") }) },
    {
      unmentionedGroupPolicy: policy,
      wasMentioned: flag,
      hasControlCommand: flag,
      hasAbortRequest: flag,
      commandSource: one("native", "text"),
    },
  ),
);
const groupChat = some({ groupChat: some({ unmentionedInbound: policy }) });
check(
  "resolveUnmentionedGroupInboundPolicy",
  all(
    { cfg: some({ messages: groupChat, agents: all({ entries: all({ a: groupChat }) }) }) },
    { agentId: one("a", "b") },
  ),
);
const ms = one(0, 5.5, -1, 300, "7");
check(
  "resolveInboundDebounceMs",
  all(
    {
      channel: one("irc"),
      cfg: all({ messages: all({ inbound: some({ debounceMs: ms, byChannel: some({ irc: ms }) }) }) }),
    },
    { overrideMs: ms },
  ),
);

const contextVisibility = one("all", "allowlist", "allowlist_quote");
const quote = some({ ...words("id body sender"), senderAllowed: flag });
const supplemental = some({
  quote,
  forwarded: some({ ...words("from fromId"), senderAllowed: flag }),
  thread: some({ ...words("label starterBody"), senderAllowed: flag }),
  ...words("groupSystemPrompt untrustedGroupSystemPrompt"),
});
check("filterChannelInboundQuoteContext", contextVisibility, quote);
check("filterChannelInboundSupplementalContext", some({ supplemental, contextVisibility }));

const text = one("hi", "/new x", "a\r\nb", "");
const texts = Object.fromEntries(
  ["Body", "RawBody", "CommandBody", "BodyForAgent", "BodyForCommands", "Transcript"].map((name) => [name, text]),
);
// Here `CommandTurn` alone authorises nothing, and `BodyForAgent` wins over `agentText`.
const context = some({
  ...texts,
  ...words(
    "SenderName GroupSubject GroupChannel ThreadLabel To OriginatingTo MessageSid SessionKey ReplyToId SenderId",
  ),
  From: one("x:12", "x:ann", "1@g.us"),
  Provider: one("x", "heartbeat"),
  ChatType: chatType,
  CommandAuthorized: flag,
  CommandSource: one("text", "native"),
  MediaPaths: list(one("/a", "/b"), 2),
  MediaTypes: list(one("image/png"), 2),
});
compare(
  "reply-runtime",
  "finalizeInboundContext",
  fc.tuple(context, some({ forceBodyForAgent: flag, forceBodyForCommands: flag })),
);

/** Chela keeps the older media fields in a built context, for older plugins. */
const withoutOlderMedia = (ctx) =>
  Object.fromEntries(Object.entries(ctx).filter(([name]) => !name.startsWith("Media")));
const facts = all(
  {
    ...words("channel from"),
    sender: some({ ...words("id name username displayLabel"), isBot: flag, isSelf: flag }),
    conversation: all(
      { kind: one("direct", "group"), id: one("c") },
      words("label spaceId parentId threadId nativeChannelId"),
    ),
    route: all(words("agentId routeSessionKey"), words("accountId dispatchSessionKey parentSessionKey")),
    reply: all(words("to"), words("originatingTo replyToId messageThreadId threadParentId")),
    message: all({ rawBody: text }, { body: text, bodyForAgent: text, commandBody: text }),
  },
  {
    ...words("accountId provider surface messageId"),
    access: some({ commands: all({ authorized: flag }), mentions: all({ wasMentioned: flag }) }),
    command: all({ kind: one("native", "text-slash") }, { authorized: flag, name: one("n"), body: text }),
    media: list(all({ path: one("/a"), contentType: one("image/png") })),
    supplemental,
    contextVisibility,
  },
);
compare(IN, "buildChannelInboundEventContext", fc.tuple(facts), (build, given) => withoutOlderMedia(build(given)));

const count = one(0, 1);
const result = some({
  queuedFinal: flag,
  counts: some({ tool: count, final: count }),
  observedReplyDelivery: flag,
  settledReceipt: all({
    anyVisibleDelivered: flag,
    counts: some({ final: all({ delivered: count, failedAfterSend: count }) }),
  }),
});
const signals = some({ fallbackDelivered: flag, deliverySummaryDelivered: flag, observedReplyDelivery: flag });
check("resolveInboundReplyDispatchCounts", result);
check("hasFinalInboundReplyDispatch", result, signals);
check("hasVisibleInboundReplyDispatch", result, signals);

compare(IN, "logInboundDrop", fc.tuple(all(words("channel reason"), words("target hint"))), (drop, given) => {
  const lines: string[] = [];
  drop({ ...given, log: (line) => lines.push(line) });
  return lines;
});

const guard = some({ enabled: flag, maxEventsPerWindow: one(1, 2), windowSeconds: one(1, 2), cooldownSeconds: one(1) });
const botEvent = all(
  { gap: one(0, 400, 1000), senderId: one("a", "b"), receiverId: one("a", "b") },
  { eventId: one("1", "2") },
);
compare(
  IN,
  "recordChannelBotPairLoopAndCheckSuppression",
  fc.tuple(all({ defaultEnabled: flag }, { config: guard, defaultsConfig: guard }), list(botEvent, 10)),
  (record, settings, events) => {
    const scopeId = crypto.randomUUID();
    let nowMs = 1;
    return events.map(({ gap, ...event }) => {
      nowMs += gap;
      return record({ ...settings, ...event, scopeId, conversationId: "c", nowMs });
    });
  },
);

const HOOKS = "hook-runtime";
// Chela also reads the older media fields, which OpenClaw's mapper leaves to `finalizeInboundContext`.
const hooked = fc.tuple(context, list(all({ path: one("/a"), contentType: one("image/png") })));
compare(HOOKS, "deriveInboundMessageHookContext", hooked, (derive, ctx, media) =>
  derive({ ...withoutOlderMedia(ctx), media }),
);
const inbound = all(
  words("from content channelId"),
  words(
    "to accountId conversationId sessionKey messageId senderId senderName replyToId replyToBody threadId provider guildId runId",
  ),
);
for (const name of ["toPluginMessageContext", "toPluginMessageReceivedEvent", "toInternalMessageReceivedContext"]) {
  compare(HOOKS, name, fc.tuple(inbound));
}
const sent = all(
  { ...words("to content channelId"), success: flag },
  { ...words("error accountId conversationId sessionKey runId messageId groupId"), isGroup: flag },
);
for (const name of [
  "buildCanonicalSentMessageHookContext",
  "toPluginMessageSentEvent",
  "toInternalMessageSentContext",
]) {
  compare(HOOKS, name, fc.tuple(sent));
}

const HISTORY = "reply-history";
const entry = all({ sender: word, body: word }, { timestamp: one(1), messageId: word });
const framing = { lineBreak: one("|"), historyKind: one("recent", "pending") };
const limit = one(0, 1, 2, 5);
const formatEntry = ({ body }) => body;
compare(HISTORY, "buildHistoryContext", fc.tuple(all({ historyText: word, currentMessage: word }, framing)));
compare(
  HISTORY,
  "buildHistoryContextFromEntries",
  fc.tuple(all({ entries: list(entry), currentMessage: word }, { ...framing, excludeLast: flag })),
  (build, given) => build({ ...given, formatEntry }),
);
compare(HISTORY, "buildInboundHistoryFromEntries", fc.tuple(all({ entries: list(entry), limit })));
compare(
  HISTORY,
  "normalizeHistoryMediaEntries",
  fc.tuple(all({ media: list(file, 6) }, { limit, messageId: one("d") })),
);
const step = all({
  method: one("record", "recordWithMedia", "buildPendingContext", "buildInboundHistory", "clear"),
  historyKey: one("a", "b"),
  limit,
  entry,
  media: list(file),
});
compare(HISTORY, "createChannelHistoryWindow", fc.tuple(list(step, 8)), async (create, steps) => {
  const historyMap = new Map();
  const window = create({ historyMap });
  const results: unknown[] = [];
  for (const given of steps) {
    results.push(structuredClone(await window[given.method]({ ...given, currentMessage: "now", formatEntry })));
  }
  return [results, [...historyMap]];
});

const amount = one(-1, 0, 2.5, 9, Number.NaN);
check(
  "createDirectDmPreCryptoGuardPolicy",
  some({ maxFutureSkewSec: amount, maxPlaintextBytes: amount, rateLimit: some({ windowMs: amount }) }),
);
check("mergeInboundPathRoots", list(one("/a/", "rel", "/a", "/b/*/c", "/")), list(one("/b/../x", "/a")));

const activation = list(one("/activation", " ", ":", "Always", "mention", "x"), 4).map((parts) => parts.join(""));
compare("reply-runtime", "parseActivationCommand", fc.tuple(activation));
compare("reply-runtime", "normalizeGroupActivation", fc.tuple(activation));
const reply = some({ text: one("a", " ", "Reasoning:\n_b_"), isReasoning: flag, mediaUrl: one("m") });
compare("reply-runtime", "resolveHeartbeatReplyPayload", fc.tuple(fc.oneof(reply, list(reply))));
// Slash commands are those of a host, and there is none here.
check(
  "shouldDebounceTextInbound",
  all({ text: one("hi", " ", "stop", null), cfg: one({}) }, { hasMedia: flag, allowDebounce: flag }),
);
