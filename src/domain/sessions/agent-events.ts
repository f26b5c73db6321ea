import { boundedJsonIssue } from "../bounded-json.js";
import { mapStrings } from "../data.js";
import { jsonCopy } from "../gateway/methods.js";
import type { Owner } from "../plugins/owner.js";
import { all, object, optional, type Shape, string, text, where } from "../shape.js";
import type { AgentEvent } from "../turns/events.js";

const HOST_STREAMS =
  "lifecycle tool assistant error item plan approval command_output patch compaction thinking model".split(" ");

/** What a plugin may emit. Only a bundled one may speak on a stream that is not its own. */
export const emittedShape = ({ id, origin }: Pick<Owner, "id" | "origin">): Shape => {
  const isOwn = (stream: string): boolean =>
    !HOST_STREAMS.includes(stream) && (stream === id || stream.startsWith(`${id}.`));
  const allowed = where(
    (stream) => origin === "bundled" || isOwn(String(stream).trim()),
    `must be "${id}" or start with "${id}.", and not be one of the host's`,
  );
  return object({ runId: text, stream: all(text, allowed), data: boundedJsonIssue, sessionKey: optional(string) });
};

/** A copy that is plain JSON, with secrets taken out. Data that cannot be written as JSON is left out. */
export const sanitised = (event: AgentEvent, redact: (text: string) => string): AgentEvent => {
  try {
    return { ...event, data: mapStrings(jsonCopy(event.data) as AgentEvent["data"], redact) };
  } catch {
    const { phase, name, toolCallId } = event.data;
    return { ...event, data: { phase, name, toolCallId } };
  }
};
