import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";

const one = (...values) => fc.constantFrom(...values);
const some = (model) => fc.record(model, { requiredKeys: [] });
const list = (item, maxLength = 3) => fc.array(item, { maxLength });
const args = (...each) => fc.tuple(...each);
const flag = fc.boolean();
const id = one("a", "b", " c ", "");
const OUT = "channel-outbound";

const part = fc.record(
  {
    platformMessageId: one("a", "z"),
    kind: one("text"),
    index: fc.nat(3),
    threadId: one("t", "u"),
    replyToId: one("q"),
  },
  { requiredKeys: ["platformMessageId", "kind", "index"] },
);
const receipt = fc.record(
  {
    platformMessageIds: list(one("a", "b", "y")),
    parts: list(part, 2),
    sentAt: fc.nat(9),
    primaryPlatformMessageId: id,
    threadId: one("t", "u"),
    replyToId: one("R"),
  },
  { requiredKeys: ["platformMessageIds", "parts", "sentAt"] },
);
const result = some({ messageId: id, pollId: id, chatId: id, outcome: one("not_sent"), receipt });
const placement = { threadId: one("t", "v"), replyToId: one("r") };

compare(
  OUT,
  "createMessageReceiptFromOutboundResults",
  args(list(result), some({ ...placement, kind: one("media") })),
  (make, results, rest) => make({ results, ...rest, sentAt: 1 }),
);
compare(OUT, "createPreviewMessageReceipt", args(some({ ...placement, raw: fc.nat() })), (make, rest) =>
  make({ id: 4, sentAt: 1, ...rest }),
);
compare(OUT, "listMessageReceiptPlatformIds", args(receipt));
compare(OUT, "resolveMessageReceiptPrimaryId", args(receipt));
compare(OUT, "defineChannelMessageAdapter", args(some({ id, receive: some({ defaultAckPolicy: one("manual") }) })));

const url = one("u", " u ", "v", "");
const payload = some({
  text: one("hi", "", "NO_REPLY", "a [[reply_to:4]]", "[[audio_as_voice]] b", "[[reply_to_current]] c"),
  mediaUrl: one("u", "w"),
  mediaUrls: list(url, 2),
  audioAsVoice: flag,
  isReasoning: flag,
  replyToId: one("r"),
  channelData: one({}, { a: 1 }),
  presentation: one({ blocks: [] }, { blocks: [{ type: "text", text: "a" }] }),
});
const timeless = (value) => JSON.parse(JSON.stringify(value, (key, member) => (key === "sentAt" ? 0 : member)));

compare(
  OUT,
  "createChannelMessageAdapterFromOutbound",
  args(
    one("text", "media", "payload", "poll"),
    some({ messageId: one("m"), chatId: id, receipt }),
    payload,
    some({ ...placement, audioAsVoice: flag }),
  ),
  async (make, kind, answer, payload, context) => {
    const send = async () => answer;
    const adapter = make({ outbound: { sendText: send, sendMedia: send, sendPayload: send, sendPoll: send } });
    return timeless(await adapter.send[kind]({ ...context, payload, text: "" }));
  },
);
compare(OUT, "createOutboundPayloadPlan", args(list(payload)));
compare(OUT, "createStructuredOutboundPayloadPlan", args(list(payload)));
compare(OUT, "withDurableMessageSendContext", args(list(payload)), (within, payloads) =>
  within({ cfg: {}, channel: "c", to: "t", payloads }, (context) => context.render()),
);
const media = some({
  mediaUrl: one("u", "w"),
  mediaUrls: list(one("u", "v")),
  attachments: list(some({ name: one("n", "m"), url: one("u", "v") }), 2),
});
compare(OUT, "collectReplyMediaEntries", args(media));
compare(
  OUT,
  "deriveDurableFinalDeliveryRequirements",
  args(
    payload,
    some({
      replyToId: one("r", null),
      threadId: one(0, "t", null),
      silent: flag,
      batch: flag,
      messageSendingHooks: flag,
      payloadTransport: flag,
      afterCommit: flag,
      extraCapabilities: some({ poll: flag, text: flag }),
    }),
  ),
  (derive, payload, rest) => derive({ payload, ...rest }),
);
compare(
  OUT,
  "createReplyToFanout",
  args(
    some({
      replyToId: one("r", null),
      replyToMode: one("off", "first", "all", "batched"),
      replyToIdSource: one("explicit", "implicit"),
    }),
  ),
  (make, params) => {
    const next = make(params);
    return [next(), next()];
  },
);
compare(
  OUT,
  "resolveOutboundSendDep",
  args(
    some({ irc: fc.nat(), sendIrc: fc.nat(), sendAb: fc.nat(), old: fc.nat() }),
    one("irc", "a-b"),
    some({ legacyKeys: one(["old"]) }),
  ),
);
// OpenClaw throws if the agent is not the key's. Chela takes the agent that is named.
const key = one("agent:B:irc:group:x", "agent:b:irc:direct:x", "agent:b:main", "k", " ");
compare(
  OUT,
  "buildOutboundSessionContext",
  args(
    some({
      sessionKey: key,
      policySessionKey: key,
      conversationType: one("dm", "channel", "group", "x"),
      isGroup: flag,
      agentId: one("b", ""),
      requesterSenderId: id,
    }),
  ),
  (build, params) => build({ cfg: {}, ...params }),
);

const proofs = (verify, adapter, names) =>
  verify({ adapterName: "a", adapter, proofs: Object.fromEntries(names.map((name) => [name, () => {}])) });
compare(
  OUT,
  "verifyChannelMessageAdapterCapabilityProofs",
  args(some({ durableFinal: some({ capabilities: some({ text: flag, batch: flag }) }) }), list(one("text", "batch"))),
  proofs,
);
const live = some({
  live: some({
    capabilities: some({ draftPreview: flag }),
    finalizer: some({ capabilities: some({ finalEdit: flag }) }),
  }),
});
for (const name of ["verifyChannelMessageLiveCapabilityAdapterProofs", "verifyChannelMessageLiveFinalizerProofs"])
  compare(OUT, name, args(live, list(one("draftPreview", "finalEdit"))), proofs);
const policy = one("manual", "after_durable_send", "after_receive_record");
compare(
  OUT,
  "verifyChannelMessageReceiveAckPolicyAdapterProofs",
  args(some({ receive: some({ defaultAckPolicy: policy, supportedAckPolicies: list(policy) }) }), list(policy)),
  proofs,
);
compare(OUT, "shouldAckMessageAfterStage", args(policy, one("manual", "durable_send", "receive_record")));
compare(OUT, "processPidFromOwnerId", args(one("12:3:u", "12", "x", "", "0:1")));

const words = { responsePrefix: one("", "auto", "[{model}|{Think}|{identity.name}|{x}]"), ackReaction: one("", " x ") };
const identity = some({
  name: one(" Bo ", ""),
  emoji: one("e"),
  theme: one("t"),
  avatar: one("https://example.com/a.png"),
});
const cfg = some({
  messages: some(words),
  channels: some({ c: some({ ...words, accounts: some({ work: some(words), default: some(words) }) }) }),
  agents: fc.oneof(
    identity.map((identity) => ({ list: [{ id: "main", identity }] })),
    identity.map((identity) => ({ entries: { main: { identity } } })),
  ),
});
const scope = some({ channel: one("c", "d"), accountId: one("work", "default") });
const agent = one("main", "Main", "other");
compare(OUT, "resolveAgentOutboundIdentity", args(cfg, agent));
compare("channel-feedback", "resolveAckReaction", args(cfg, agent, scope));
compare(
  "channel-reply-pipeline",
  "createChannelReplyPipeline",
  args(cfg, agent, scope, one("a/b-20250101", "c-latest", "d")),
  (make, cfg, agentId, scope, model) => {
    const pipeline = make({ cfg, agentId, ...scope });
    const before = pipeline.resolveResponsePrefix();
    pipeline.onModelSelected({ provider: "p", model });
    return [before, pipeline.resolveResponsePrefix(), pipeline.responsePrefixContextProvider()];
  },
);
const visible = one("automatic", "message_tool");
compare(
  "channel-reply-pipeline",
  "resolveChannelSourceReplyDeliveryMode",
  args(
    some({ visibleReplies: visible, groupChat: some({ visibleReplies: visible }) }),
    some({
      ChatType: one("direct", "group", "channel"),
      InboundEventKind: one("room_event", "user_request"),
      CommandSource: one("text", "native"),
      CommandAuthorized: flag,
      CommandBody: one("/new", "hi"),
    }),
    some({ requested: one("automatic", "message_tool_only"), messageToolAvailable: flag }),
  ),
  (resolve, messages, ctx, rest) => resolve({ cfg: { messages }, ctx, ...rest }),
);

const flags = (...names) => Object.fromEntries(names.map((name) => [name, flag]));
compare(
  "channel-feedback",
  "shouldAckReaction",
  args(
    fc.record({
      scope: one(undefined, "all", "direct", "group-all", "group-mentions", "off", "none"),
      inboundEventKind: one(undefined, "room_event"),
      ...flags(
        "isDirect",
        "isGroup",
        "isMentionableGroup",
        "canDetectMention",
        "effectiveWasMentioned",
        "shouldBypassMention",
      ),
    }),
  ),
);
compare(
  "channel-feedback",
  "shouldAckReactionForWhatsApp",
  args(
    fc.record({
      emoji: one("", "x"),
      groupMode: one("always", "mentions", "never"),
      ...flags("isDirect", "isGroup", "directEnabled", "wasMentioned", "groupActivated"),
    }),
  ),
);
// OpenClaw has icons for more of its own tools.
compare(
  "channel-feedback",
  "resolveToolEmoji",
  args(
    one(undefined, "exec", " Read ", "web_fetch", "x_deploy", "build_page", "web_search_page", "click", "foo"),
    some({ coding: one("C"), tool: one("T"), web: one("W") }),
  ),
  (resolve, name, overrides) =>
    resolve(
      name,
      { tool: "t", coding: "c", web: "w", deploy: "d", build: "b", concierge: "k", ...overrides },
      overrides,
    ),
);
for (const name of [
  "DEFAULT_EMOJIS",
  "DEFAULT_TIMING",
  ...["BUILD", "CODING", "CONCIERGE", "DEPLOY", "WEB"].map((kind) => `${kind}_TOOL_TOKENS`),
])
  compare("channel-feedback", name, args(), (value) => value);
compare(
  "channel-send-result",
  "buildChannelSendResult",
  args(one("c"), some({ ok: flag, messageId: one("m", null), error: one("e", null) })),
);
compare("channel-send-result", "createEmptyChannelResult", args(one("c"), some({ messageId: id, chatId: id })));

// Only the nested keys: 2026.9 has dropped the flat ones, which Chela still reads for older plugins.
const mode = one("off", "partial", "block", "progress");
const shown = { toolProgress: flag, commandText: one("raw", "status", "x") };
const size = one(0, 3, 300, 5000);
const entry = some({
  streaming: some({
    mode,
    chunkMode: one("length", "newline", "x"),
    nativeTransport: flag,
    block: some({ enabled: flag, coalesce: some({ idleMs: size }) }),
    preview: some({ ...shown, chunk: some({ minChars: size, maxChars: size, breakPreference: one("sentence", "x") }) }),
    progress: some({
      ...shown,
      commentary: flag,
      narration: flag,
      maxLines: size,
      maxLineChars: size,
      render: one("rich"),
    }),
  }),
});
const maybe = (value) => fc.option(value, { nil: undefined });
for (const name of [
  "StreamingBlockCoalesce",
  "StreamingChunkMode",
  "StreamingNativeTransport",
  "StreamingPreviewCommandText",
  "StreamingProgressNarration",
  "ProgressDraftConfig",
  "ProgressDraftMaxLines",
  "ProgressDraftMaxLineChars",
  "ProgressDraftRender",
])
  compare(OUT, `resolveChannel${name}`, args(entry));
for (const name of ["PreviewToolProgress", "ProgressCommentary"])
  compare(OUT, `resolveChannelStreaming${name}`, args(entry, maybe(flag), maybe(mode)));
compare(OUT, "resolveChannelPreviewStreamMode", args(entry, mode));
compare(
  OUT,
  "resolveChannelStreamingBlockEnabled",
  args(entry, maybe(fc.record({ previewAvailable: flag, blockStreamingDefault: one("on", "off", undefined) }))),
);
compare(
  OUT,
  "resolveChannelStreamingSuppressDefaultToolProgressMessages",
  args(entry, some({ mode, ...flags("draftStreamActive", "previewToolProgressEnabled", "previewStreamingEnabled") })),
);
compare(
  OUT,
  "resolveChannelDraftStreamingChunking",
  args(entry, entry, one("work", null), one(100, 4000)),
  (resolve, channel, work, accountId, fallbackLimit) =>
    resolve({ channels: { c: { ...channel, accounts: { work } } } }, "c", accountId, { fallbackLimit }),
);

const stem = fc.integer({ min: 46, max: 50 }).map((length) => "a".repeat(length));
const joined = (...each) => fc.tuple(...each).map((pieces) => pieces.join(""));
const finalText = joined(stem, one("...", "… ", " ....", ".."));
compare(OUT, "isPotentialTruncatedFinal", args(finalText));
compare(
  OUT,
  "selectLongerFinalText",
  args(
    fc.record({
      finalText,
      candidateTexts: list(joined(stem, one("", " ", ","), one("b".repeat(20), "b".repeat(30)))),
    }),
  ),
);

compare(
  OUT,
  "deliverWithFinalizableLivePreviewAdapter",
  args(
    one("final", "block"),
    fc.record(flags("hasId", "edits", "editFails", "retains", "sends", "supplements", "supplementSent")),
  ),
  async (deliver, kind, when) => {
    const calls: string[] = [];
    const call = (name, answer?) => async () => {
      calls.push(name);
      if (answer instanceof Error) throw answer;
      return answer;
    };
    const adapter = {
      draft: {
        id: () => (when.hasId ? "7" : undefined),
        flush: call("flush"),
        seal: call("seal"),
        discardPending: call("discard"),
        clear: call("clear"),
      },
      buildFinalEdit: () => (when.edits ? "edit" : undefined),
      editFinal: call("edit", when.editFails ? new Error("no") : undefined),
      handlePreviewEditError: call("handle", when.retains ? "retain" : "fallback"),
      onPreviewFinalized: call("finalized"),
      buildSupplementalPayload: () => (when.supplements ? {} : undefined),
      deliverSupplemental: call("supplement", when.supplementSent),
    };
    const result = await deliver({
      kind,
      payload: {},
      adapter,
      deliverNormally: call("send", when.sends),
      onNormalDelivered: call("sent"),
    });
    return [calls, result.kind, timeless(result.liveState)];
  },
);

const steps = list(fc.record({ step: one("a", "b  c", " "), status: one("pending", "completed") }), 5);
compare(
  OUT,
  "normalizeAgentPlanSteps",
  args(fc.oneof(id, list(fc.oneof(id, some({ step: id, status: one("pending", "x") }))))),
);
compare(
  OUT,
  "formatPlanChecklistLines",
  args(steps, fc.record({ maxLines: fc.nat(5), maxLineChars: one(40), plain: flag })),
);
compare(
  OUT,
  "formatChannelProgressDraftDiffStat",
  args(fc.record({ files: fc.nat(2), added: fc.nat(2), removed: fc.nat(2) })),
);
compare(OUT, "isCompleteAgentPreamble", args(some({ phase: one("start", "update", "end"), progressText: id })));
compare(
  OUT,
  "isChannelProgressAttentionLine",
  args(some({ kind: one("tool", "approval"), status: one("failed", "exit 0", "exit 2", "running") })),
);
// Rows are worded by each host, so the draft is compared on rows that are given to it.
const row = fc.oneof(
  one("a", "b", "🔎 c"),
  fc.record({ id: one("1", "2"), kind: one("tool"), label: one("L"), text: one("x", "y") }),
);
compare(
  OUT,
  "mergeChannelProgressDraftLine",
  args(list(one("a", "b"), 2), row, fc.record({ maxLines: fc.integer({ min: 2, max: 3 }) })),
);
compare(
  OUT,
  "formatChannelProgressDraftText",
  args(
    list(one("a", "b", "🔎 c")),
    some({ label: one(false, "L", "auto"), maxLines: one(2, 3, 8) }),
    some({ narration: one("N"), plan: steps }),
  ),
  (format, lines, progress, rest) => format({ lines, entry: { streaming: { progress } }, ...rest }),
);

const extras = some({ mode: one("webhook"), lastStopAt: fc.nat() });
compare("gateway-runtime", "channelReadyPatch", args(extras), (make, more) => make({ ...more, lastConnectedAt: 1 }));
compare("gateway-runtime", "channelBlockedPatch", args(id, extras));
compare("gateway-runtime", "channelStoppedPatch", args(extras));
compare("gateway-runtime", "createConnectedChannelStatusPatch", args(fc.nat()));
compare("gateway-runtime", "createTransportActivityStatusPatch", args(fc.nat()));
