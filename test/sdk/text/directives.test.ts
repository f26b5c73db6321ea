import { expect, it } from "vitest";
import {
  stripInlineDirectiveTagsForDelivery,
  stripInlineDirectiveTagsFromMessageForDisplay,
} from "../../../src/adapters/plugin-sdk/text-chunking.js";
import { parseReplyDirectives } from "../../../src/domain/messaging/directives.js";
import { isSilentReplyText, stripHeartbeatToken } from "../../../src/domain/messaging/tokens.js";

it("takes media lines and tags out of an answer", () => {
  const answer =
    '[[reply_to_current]] Here.\n\nMEDIA:/tmp/a b.png\n MEDIA:"https://a.example/v?t=1,"\n\nDone [[audio_as_voice]]';
  expect(parseReplyDirectives(answer, { currentMessageId: "9" })).toEqual({
    text: "Here.\n\nDone",
    mediaUrls: ["/tmp/a b.png", "https://a.example/v?t=1,"],
    replyToId: "9",
    replyToCurrent: true,
    replyToTag: true,
    audioAsVoice: true,
    isSilent: false,
  });
});

it("prefers a named message to the current one", () => {
  expect(parseReplyDirectives("a[[ reply_to: 7 ]]b [[reply_to_current]]", { currentMessageId: "9" })).toMatchObject({
    text: "a b",
    replyToId: "7",
  });
});

it.each([
  "```\nMEDIA:/a.png\n[[audio_as_voice]]\n```",
  "Write `[[reply_to:1]]`",
  "    MEDIA:/a.png",
  "**MEDIA:/a.png**",
  "See MEDIA:/a.png",
  "MEDIA:../../secret.txt",
  "MEDIA:http://a.example/a.png",
  "Media: see example.com",
  "two  spaces\n\n\n\nstay ",
])("leaves %j as it is", (text) => {
  expect(parseReplyDirectives(text)).toEqual({ text, isSilent: false });
});

it("keeps the media of a silent answer", () => {
  expect(parseReplyDirectives("NO_REPLY\nMEDIA:./a.png")).toEqual({ text: "", mediaUrls: ["./a.png"], isSilent: true });
});

it("is silent only where the token is all there is", () => {
  expect(
    [" no_reply ", "**NO_REPLY**", "NO_REPLY.", "ok NO_REPLY", "", "..."].map((text) => isSilentReplyText(text)),
  ).toEqual([true, true, true, false, false, false]);
});

it("skips a heartbeat's short remark, but not a message's", () => {
  expect(stripHeartbeatToken("HEARTBEAT_OK fine", { mode: "heartbeat" }).shouldSkip).toBe(true);
  expect(stripHeartbeatToken("HEARTBEAT_OK fine")).toEqual({ shouldSkip: false, text: "fine", didStrip: true });
  expect(stripHeartbeatToken("**HEARTBEAT_OK**").shouldSkip).toBe(true);
});

it("hides tags, and copies only the messages that have one", () => {
  expect(stripInlineDirectiveTagsForDelivery("a [[reply_to:1]] b")).toEqual({ text: "a b", changed: true });
  const [plain, tagged] = ["a", "a[[audio_as_voice]]"].map((text) => ({ content: [{ type: "text", text }] }));
  expect(stripInlineDirectiveTagsFromMessageForDisplay(plain)).toBe(plain);
  expect(stripInlineDirectiveTagsFromMessageForDisplay(tagged)).toEqual(plain);
});
