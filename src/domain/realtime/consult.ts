import type { RealtimeVoiceTool } from "../contract/realtime.js";
import { CONSULT_TOOL_NAME } from "../contract/realtime-settings.js";
import { fromJson, getIn, isText } from "../data.js";

/** The one tool of a voice model whose brain is the agent. */
export const CONSULT_TOOL: RealtimeVoiceTool = {
  type: "function",
  name: CONSULT_TOOL_NAME,
  description: "Asks the agent, which has the user's tools, files and memory, to answer a question or to do a task.",
  parameters: {
    type: "object",
    properties: {
      question: { type: "string", description: "What the user wants, in full." },
      context: { type: "string", description: "What was said earlier that bears on it." },
      responseStyle: { type: "string", description: "How the answer should sound." },
    },
    required: ["question"],
  },
};

export const CONSULT_INSTRUCTIONS =
  "You are the voice of an assistant, so speak briefly. For all that needs tools, memory or fresh facts, " +
  `call ${CONSULT_TOOL.name}, and then say what it answered.`;

/** The agent's message for a call's arguments, which may still be JSON. Nothing, if they hold no question. */
export const consultMessage = (given: unknown): string | undefined => {
  const args = typeof given === "string" ? fromJson(given) : given;
  const part = (key: string, lead = ""): string[] =>
    [getIn(args, [key])].filter(isText).map((said) => lead + said.trim());
  const question = part("question");
  if (question.length === 0) return undefined;
  return [...question, ...part("context", "Context: "), ...part("responseStyle", "Style of the spoken answer: ")].join(
    "\n\n",
  );
};
