import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import type { TranscriptUtterance } from "../contract/realtime.js";
import { formatIssues } from "../data.js";
import { decode, recordOf } from "../decode.js";
import { jsonCopy } from "../gateway/methods.js";

const { optional, String: Text } = Schema;

const Utterance = Schema.Struct({
  id: optional(Text),
  startedAt: optional(Text),
  endedAt: optional(Text),
  speaker: optional(Schema.Struct({ id: optional(Text), label: Text })),
  text: Text,
  final: optional(Schema.Boolean),
  metadata: optional(recordOf(Schema.Unknown)),
});

/** A copy of what a source gave, which belongs to this session whatever the source says. It throws if that is malformed. */
export const utteranceOf = (given: unknown, sessionId: string): TranscriptUtterance => ({
  ...Either.getOrThrowWith(
    decode(Utterance, jsonCopy(given)),
    (issues) => new Error(`${formatIssues(issues, ["utterance"])}.`),
  ),
  sessionId,
});
