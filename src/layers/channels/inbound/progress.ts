import { spoken } from "../../../domain/channels/replies.js";
import type { ReplyOptions } from "../../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../../domain/contract/values.js";
import { isText } from "../../../domain/data.js";
import type { AgentEvent } from "../../../domain/turns/events.js";
import { SILENCE } from "../../../domain/turns/turn.js";

interface Audience {
  readonly options: ReplyOptions;
  /** Calls the channel's code without waiting for it. */
  readonly tell: (call: () => unknown) => void;
  /** What the model said before it called a tool, if the channel wants that as a message of its own. */
  readonly block?: (text: string) => void;
  readonly notice: (payload: ReplyPayload) => void;
}

/** Tells a channel how one run is getting on, from that run's events. */
export const progressListener = ({ options, tell, block, notice }: Audience): ((event: AgentEvent) => void) => {
  let said = "";
  return ({ runId, stream, data }) => {
    if (stream === "lifecycle" && data.phase === "start") tell(() => options.onAgentRunStart?.(runId));
    if (stream === "approval" && isText(data.text)) notice({ text: data.text });
    if (stream === "thinking") tell(() => options.onReasoningStream?.({ text: data.text }));
    if (stream === "assistant" && typeof data.text === "string") {
      if (said === "") tell(() => options.onAssistantMessageStart?.());
      said = data.text;
      // The start of a silence must not show in a draft.
      const text = options.onPartialReply && !SILENCE.startsWith(said.trim()) ? spoken(said).text : undefined;
      if (text) tell(() => options.onPartialReply?.({ text }));
    }
    if (stream === "tool" && data.phase === "start") {
      if (isText(said)) block?.(said);
      said = "";
      const { toolCallId, name, phase, args } = data;
      tell(() => options.onToolStart?.({ toolCallId, name, phase, args }));
    }
  };
};
