import * as fc from "effect/FastCheck";
import { describe } from "vitest";
import { normalizeMessagePresentation } from "../../src/adapters/plugin-sdk/interactive-runtime.js";
import { mergeStyles } from "../../src/adapters/plugin-sdk/lib/text/markdown/ir.js";
import { markdownToIR } from "../../src/adapters/plugin-sdk/text-chunking.js";
import {
  capabilities,
  chart,
  control,
  joined,
  markdown,
  pick,
  presentation,
  prose,
  some,
  table,
} from "../sdk/text/samples.js";
import { compare } from "./compare.js";

const each = (subpath, names, args, use?) => {
  for (const name of names.split(" ")) compare(subpath, name, fc.tuple(...args), use);
};
const limit = fc.integer({ min: 2, max: 30 });
const mode = pick("length", "newline");

describe("chunks", () => {
  each("reply-chunking", "chunkText chunkByParagraph", [prose, limit]);
  each("reply-chunking", "chunkTextWithMode chunkMarkdownTextWithMode", [prose, limit, mode]);
  each("text-chunking", "chunkTextForOutbound", [prose, limit, some({ preserveWhitespace: fc.boolean() })]);
  each("text-chunking", "chunkTextRanges", [prose, fc.record({ limit, mode: pick("hard", "preferred") })]);
  each("text-chunking", "chunkItems", [fc.array(fc.nat()), fc.integer({ min: -1, max: 4 })]);
  each("text-chunking", "avoidTrailingHighSurrogateBreak", [prose, fc.nat(5), fc.nat(9)]);
  // We also read the older `chunkMode` outside `streaming`.
  const settings = { textChunkLimit: fc.nat(3), streaming: some({ chunkMode: mode }) };
  const section = some({ ...settings, accounts: some({ X: some(settings), default: some(settings) }) });
  const config = fc.record({ channels: fc.record({ a: section }) });
  each("reply-chunking", "resolveTextChunkLimit resolveChunkMode", [config, pick("a", "b"), pick(undefined, "x", "y")]);
});

describe("tokens and tags", () => {
  const silence = joined(["NO_REPLY", "no_reply", " ", ".", "*", '"', "a", '{"action":"NO_REPLY"}'], "", 3);
  each("reply-chunking", "isSilentReplyText isSilentReplyPayloadText", [silence]);
  const tagged = joined(
    ["a", "b c", "[[reply_to_current]]", "[[ reply_to: 7 ]]", "[[audio_as_voice]]", "[[x]]"],
    " ",
    5,
  );
  // 2026.7 acts on tags in code and tidies text that has none. We leave both alone, as 2026.9 does when it strips.
  each("text-runtime", "parseInlineDirectives", [tagged, some({ currentMessageId: pick("9") })], (parse, ...args) => {
    const found = parse(...args);
    return { ...found, text: found.text.replace(/ +/g, " ").trim() };
  });
  each("text-chunking", "stripInlineDirectiveTagsForDisplay", [tagged]);
  // We leave one space for several tags in a row.
  each("text-chunking", "stripInlineDirectiveTagsForDelivery", [tagged], (strip, text) =>
    strip(text).text.replace(/ +/g, " ").trim(),
  );
});

describe("sanitising", () => {
  const answer = joined(
    [
      "a",
      "b.",
      "<think>x</think>",
      "<final>f</final>",
      "`<think>`",
      "<relevant-memories>m</relevant-memories>",
      '<tool_call>{"a":1}</tool_call>',
      "<|im_end|>",
      "\n[Tool Call: x (ID: 1)]\n",
      '[TOOL_RESULT]{"a":1}[/TOOL_RESULT]',
      "<b>",
    ],
    " ",
    5,
  );
  const words = (call, text) => call(`a ${text}`).split(/\s+/).filter(Boolean);
  // The white space that is left around a removed part may differ.
  each(
    "text-chunking",
    "sanitizeAssistantVisibleText sanitizeAssistantVisibleTextWithOptions sanitizeAssistantVisibleTextWithProfile stripAssistantInternalScaffolding stripToolCallXmlTags",
    [answer],
    words,
  );
  each("text-chunking", "stripReasoningTagsFromText", [
    joined(["a", " ", "<think>x</think>", "<final>"], "", 5).chain((text) => pick(text, `${text}<think>y`)),
    some({ mode: pick("strict", "preserve"), trim: pick("none", "start", "both") }),
  ]);
  each("text-chunking", "sanitizeTerminalText", [joined(["a", "\n", "\t", "\x07", "\x1b[31m", "\x1b]8;;u\x07"])]);
  each("text-chunking", "hasSystemMark prefixSystemMessage", [joined(["a", " ", "⚙️"], "", 3)]);
  each("channel-outbound", "sanitizeForPlainText", [
    joined([
      "a",
      " ",
      "<b>x</b>",
      "<em>y</em>",
      "<br>",
      "<p>p</p>",
      "<li>l</li>",
      "<h1>h</h1>",
      " `<b>` ",
      "<https://a.b>",
      " < ",
      "<span>",
    ]),
    pick(undefined, { style: "markdown" }),
  ]);
});

describe("Markdown", () => {
  const options = some({
    tableMode: pick("off", "code", "bullets", "block"),
    headingStyle: pick("bold", "rich"),
    enableSpoilers: fc.boolean(),
    enableHtmlUnderline: fc.boolean(),
    enableTaskLists: fc.boolean(),
    linkify: fc.boolean(),
    blockquotePrefix: pick("> "),
  });
  const plain = (call, ...args) => JSON.parse(JSON.stringify(call(...args)));
  const ir = markdown.map((text) => markdownToIR(text)).map(({ text, styles, links }) => ({ text, styles, links }));
  const styleMarkers = Object.fromEntries(
    ["bold", "italic", "code", "code_block", "blockquote"].map((style) => [
      style,
      { open: `<${style}>`, close: `</${style}>` },
    ]),
  );
  // We always join overlapping spans of one style, which OpenClaw does only if no other span starts between them.
  each("text-chunking", "markdownToIRWithMeta", [markdown, options], (...call) => {
    const { ir, ...rest } = plain(...call);
    return { ...rest, ...ir, styles: mergeStyles(ir.styles) };
  });
  each("text-chunking", "convertMarkdownTables", [markdown, pick("off", "code", "bullets", "block")]);
  each("text-chunking", "stripMarkdown", [markdown, some({ linkStyle: pick("label") })]);
  each("text-chunking", "findCodeRegions", [markdown]);
  each(
    "text-chunking",
    "tokenizeHtmlTags",
    [joined(["<a>", "</B>", '<i x=">"/>', "<!-- <a> -->", "a", "<"])],
    (call, text) => [...call(text)],
  );
  each("text-chunking", "sliceMarkdownIR", [ir, fc.nat(9), fc.nat(30)], plain);
  each("text-chunking", "chunkMarkdownIR", [ir, limit], plain);
  each("text-chunking", "renderMarkdownWithMarkers", [ir], (render, given) =>
    render(given, {
      styleMarkers,
      escapeText: (text) => text.replaceAll("<", "&lt;"),
      buildLink: (link) => ({ ...link, open: "<a>", close: "</a>" }),
    }),
  );
  each("text-chunking", "renderMarkdownWithAttributedRanges", [ir, fc.boolean()], (render, given, trimEnd) =>
    render(given, {
      styleMap: { bold: "B", code: "M", code_block: "M", blockquote: "Q" },
      renderLink: ({ href }) => ` (${href})`,
      trimEnd,
    }),
  );
  const name = joined(["a", ".md", ".com", "/"], "", 4);
  each("text-chunking", "isAutoLinkedFileRef", [name], (call, label) => call(`http://${label}`, label));
});

describe("presentations", () => {
  const at = "interactive-runtime";
  const valid = presentation.map((raw) => normalizeMessagePresentation(raw) ?? { blocks: [] });
  each(
    at,
    "normalizeMessagePresentation normalizeInteractiveReply hasMessagePresentationBlocks hasInteractiveReplyBlocks",
    [presentation],
  );
  each(at, "presentationToInteractiveReply presentationToInteractiveControlsReply", [valid]);
  each(at, "renderMessagePresentationFallbackText", [
    some({ presentation: valid, text: pick(" t "), emptyFallback: pick("e") }),
  ]);
  each(at, "renderMessagePresentationChartFallbackText", [chart]);
  each(at, "renderMessagePresentationTableFallbackText", [table]);
  each(
    at,
    "resolveMessagePresentationButtonAction resolveMessagePresentationOptionAction resolveMessagePresentationControlValue",
    [control, pick(undefined, { modelPicker: true })],
  );
  each(at, "adaptMessagePresentationForChannel", [fc.record({ presentation: valid, capabilities })]);
  each(at, "applyPresentationActionLimits", [fc.array(control), capabilities]);
  each(at, "presentationPageSize", [capabilities, fc.nat(3), pick(undefined, 2, 9)]);
  each(
    at,
    "renderPresentationForDelivery",
    [
      capabilities,
      some({ presentation: valid, text: pick("t"), presentationTextMode: pick("fallback") }),
      fc.boolean(),
    ],
    (render, presentationCapabilities, payload, isNative) =>
      render(
        { presentationCapabilities, renderPresentation: (given) => (isNative ? { ...given, channelData: {} } : null) },
        payload,
      ),
  );
});

describe("payloads", () => {
  const at = "reply-payload";
  const payload = some({
    text: pick("", " ", "a b c", "Reasoning: x", "> thinking.. _x"),
    mediaUrl: pick("", "u"),
    mediaUrls: fc.array(pick("v", " w"), { maxLength: 2 }),
    replyToId: pick("r"),
    isReasoning: fc.boolean(),
    channelData: pick({}, { askUser: { questionId: "q", optionValues: ["A", "b"] } }),
    ttsSupplement: pick({ spokenText: "s" }),
    location: pick({ latitude: 1, longitude: 2 }, { latitude: 99 }),
  });
  each(
    at,
    "countOutboundMedia hasOutboundMedia hasOutboundText hasOutboundReplyContent resolveOutboundMediaUrls resolveSendableOutboundReplyParts normalizeOutboundReplyPayload isReasoningReplyPayload isReplyPayloadTerminalContent getReplyPayloadTtsSupplement markReplyPayloadAsTtsSupplement buildTtsSupplementMediaPayload resolveAskUserQuestionOptionIndices",
    [payload],
  );
  each(at, "buildMediaPayload", [
    fc.array(fc.record({ path: pick("a"), contentType: pick(undefined, "t") })),
    some({ preserveMediaTypeCardinality: fc.boolean() }),
  ]);
  const context = some({
    replyToId: pick("r"),
    replyToMode: pick("off", "first", "all", "batched"),
    replyToIdSource: pick("implicit", "explicit"),
  });
  each(
    at,
    "deliverFormattedTextWithAttachments deliverTextOrMediaReply sendPayloadWithChunkedTextAndMedia sendTextMediaPayload sendPayloadMediaSequence sendPayloadMediaSequenceOrFallback sendPayloadTextChunkSequence sendMediaWithLeadingCaption",
    [payload, context],
    async (call, given, ctx) => {
      const sent: string[] = [];
      const send = async (message) =>
        sent.push(JSON.stringify(message, ["text", "mediaUrl", "caption", "replyToId", "index", "isFirst"]));
      const adapter = { sendText: send, sendMedia: send, chunker: (text) => text.split(" "), textChunkLimit: 1 };
      const { text = "", mediaUrls = [] } = given;
      const common = {
        text,
        caption: text,
        mediaUrls,
        chunks: mediaUrls,
        send,
        emptyResult: 0,
        fallbackResult: 0,
        channel: "c",
      };
      return [await call({ ...common, ...adapter, adapter, payload: given, ctx: { ...ctx, payload: given } }), sent];
    },
  );
});

describe("arguments and values", () => {
  const value = pick(
    undefined,
    null,
    0,
    -1,
    1.5,
    10,
    1e9,
    1.7e12,
    9e15,
    Number.NaN,
    "",
    " a ",
    "10",
    "1700000000.5",
    "2020-01-01",
  );
  each("tool-send", "extractToolSend", [
    some({
      action: pick("sendMessage", "x"),
      to: value,
      accountId: value,
      threadId: pick(null, 3, " ", " a "),
      topLevel: fc.boolean(),
    }),
  ]);
  each("channel-actions", "resolveReactionMessageId", [
    fc.record({ args: some({ messageId: value }), toolContext: some({ currentMessageId: pick(1) }) }),
  ]);
  each("channel-actions", "parseAvailableTags", [fc.array(some({ id: value, name: value, emoji_id: value }))]);
  each("channel-actions", "withNormalizedTimestamp", [some({ timestampMs: value }), value]);
  each("channel-actions", "resolvePollMaxSelections", [fc.nat(4), fc.boolean()]);
  each(
    "number-runtime",
    "parseDateFirstTimestampMs parseDateStringTimestampMs resolveExpiresAtMsFromEpochSeconds resolvePromptHistoryLimit",
    [value],
  );
  each("number-runtime", "resolveExpiresAtMsFromDurationOrEpoch", [value, pick({ nowMs: 1 })]);
  each("number-runtime", "addSafeTimeoutDelayGraceMs", [pick(0, -5, 1.5, 3e9), fc.nat(9)]);
  each("number-runtime", "formatByteSize", [
    fc.nat(),
    fc.record({
      style: pick("iec", "legacy-binary"),
      maxUnit: pick("kilo", "mega", "giga"),
      separator: pick("", " "),
      fractionDigits: fc.nat(2),
    }),
  ]);
  each("text-utility-runtime", "sliceUtf16Safe", [
    prose,
    fc.integer({ min: -9, max: 9 }),
    fc.integer({ min: -9, max: 30 }),
  ]);
  each("text-utility-runtime", "truncateCodePoints truncateUtf8Prefix", [prose, fc.nat(30)]);
  // The count past the limit depends on where the counting stopped.
  each("text-utility-runtime", "boundedJsonUtf8Bytes", [prose, fc.nat(30)], (count, ...args) => {
    const { complete, bytes } = count(...args);
    return complete && bytes;
  });
  each("text-utility-runtime", "findGraphemeChunkEnd", [
    prose.map((text) => `${text} and more`),
    pick(0),
    fc.nat(9),
    fc.nat(9),
    fc.boolean(),
  ]);
  each("text-runtime", "normalizeCsvOrLooseStringList normalizeOptionalThreadValue resolvePrimaryStringValue", [value]);
  each("text-runtime", "redactIdentifier sha256HexPrefix", [prose]);
});

describe("heartbeats", () => {
  // The token in emphasis is an acknowledgement to us, and OpenClaw sends the marks that are left.
  const answer = joined(["HEARTBEAT_OK", "all well", "a\nb"], " ", 4).chain((text) => pick(text, `${text}.`));
  each("reply-runtime", "stripHeartbeatToken", [answer, some({ mode: pick("heartbeat"), maxAckChars: fc.nat(9) })]);
});
