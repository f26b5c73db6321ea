import type { AgentHarnessAttemptParams } from "../../../domain/contract/agent-runtimes.js";
import { getIn, isRecord, isText } from "../../../domain/data.js";
import type { Task } from "../runtime.js";

type Callbacks = Pick<
  AgentHarnessAttemptParams,
  "onAgentEvent" | "onAssistantMessageStart" | "onBlockReply" | "onPartialReply" | "onReasoningStream"
>;

/** The host alone begins and ends a run, and asks for approvals. */
const HOSTS_STREAMS = ["lifecycle", "approval"];

/** A harness's ways to tell of its work. `blocks` gathers the replies that it sends whole. */
export const callbacksFor = (task: Task, blocks: unknown[]): Callbacks => {
  const told = { text: "", thinking: "" };

  /** It may tell the same text by two ways, so only what is new is passed on. */
  const tell = (kind: keyof typeof told, payload: unknown): void => {
    const [text, delta] = [getIn(payload, ["text"]), getIn(payload, ["delta"])];
    const before = told[kind];
    const whole = typeof text === "string" ? text : typeof delta === "string" ? before + delta : before;
    if (whole === before || whole === "") return;
    told[kind] = whole;
    const goesOn = before !== "" && whole.startsWith(before);
    task.onDelta(kind, goesOn ? whole.slice(before.length) : whole, !goesOn);
  };

  return {
    onPartialReply: (payload) => tell("text", payload),
    onReasoningStream: (payload) => tell("thinking", payload),
    onAssistantMessageStart: () => void Object.assign(told, { text: "", thinking: "" }),
    onBlockReply: (payload) => void (getIn(payload, ["isReasoning"]) || blocks.push(payload)),
    onAgentEvent: (event) => {
      const [stream, data] = [getIn(event, ["stream"]), getIn(event, ["data"])];
      if (!isText(stream) || !isRecord(data) || HOSTS_STREAMS.includes(stream)) return;
      if (stream === "assistant" || stream === "thinking") tell(stream === "assistant" ? "text" : stream, data);
      // The host tells of its own tools' calls.
      else if (stream !== "tool" || !task.tools.some(({ name }) => name === data.name)) task.onEvent(stream, data);
    },
  };
};
