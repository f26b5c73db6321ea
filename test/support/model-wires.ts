/** An answer as each vendor sends it: as a stream of events, and whole. */

export interface Said {
  /** A list is sent as one delta for each item. */
  text?: string | string[];
  thinking?: string;
  signature?: string;
  /** `arguments` that are a string are sent as they are. */
  toolCalls?: { id?: string; name: string; arguments?: unknown }[];
  usage?: { input: number; output: number; cacheRead?: number };
  /** The model ran out of output tokens. */
  cut?: boolean;
}

const partsOf = ({ text = [], toolCalls = [], usage = { input: 10, output: 5 }, ...rest }: Said) => ({
  ...rest,
  deltas: [text].flat(),
  text: [text].flat().join(""),
  usage: { cacheRead: 0, ...usage },
  calls: toolCalls.map(({ arguments: given = {}, ...call }) => ({
    ...call,
    json: typeof given === "string" ? given : JSON.stringify(given),
  })),
});

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

const completions = (said: Said) => {
  const { deltas, text, thinking, calls, usage: counts, cut } = partsOf(said);
  const head = { id: "chatcmpl-1", created: 1, model: "m1" };
  const finish_reason = cut ? "length" : calls.length ? "tool_calls" : "stop";
  const usage = {
    prompt_tokens: counts.input + counts.cacheRead,
    completion_tokens: counts.output,
    prompt_tokens_details: { cached_tokens: counts.cacheRead },
  };
  const chunk = (delta, finish_reason: string | null = null) => ({
    ...head,
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const tool_calls = calls.map(({ id, name, json }) => ({ id, type: "function", function: { name, arguments: json } }));
  const message = { role: "assistant", content: text, reasoning_content: thinking, tool_calls };
  return {
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
    body: [
      chunk({ role: "assistant", content: "", reasoning_content: thinking }),
      ...deltas.map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, json }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...halves(json).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
    ],
    end: [chunk({}, finish_reason), { ...head, choices: [], usage }, "[DONE]"],
  };
};

const responses = (said: Said) => {
  const { deltas, text, thinking, signature, calls, usage: counts, cut } = partsOf(said);
  const output: any[] = [];
  const item = (done, begun, events: any[]) => {
    const at = { output_index: output.push(done) - 1 };
    return [
      { type: "response.output_item.added", ...at, item: { ...done, ...begun } },
      ...events.map((event) => ({ ...event, type: `response.${event.type}`, ...at, item_id: done.id })),
      { type: "response.output_item.done", ...at, item: done },
    ];
  };
  const summary = [{ type: "summary_text", text: thinking }];
  const content = [{ type: "output_text", text, annotations: [] }];
  const items = [
    thinking &&
      item({ type: "reasoning", id: "rs_1", summary, encrypted_content: signature }, { encrypted_content: null }, [
        { type: "reasoning_summary_part.added", summary_index: 0 },
        { type: "reasoning_summary_text.delta", summary_index: 0, delta: thinking },
        { type: "reasoning_summary_part.done", summary_index: 0 },
      ]),
    text &&
      item(
        { type: "message", id: "msg_1", role: "assistant", content },
        { content: [] },
        deltas.map((delta) => ({ type: "output_text.delta", content_index: 0, delta })),
      ),
    ...calls.map(({ id = "", name, json }, n) =>
      item(
        {
          type: "function_call",
          id: `fc_${n}`,
          call_id: id,
          name,
          arguments: json,
          status: cut ? "incomplete" : "completed",
        },
        { arguments: "", status: "in_progress" },
        halves(json).map((delta) => ({ type: "function_call_arguments.delta", delta })),
      ),
    ),
  ];
  const head = { id: "resp_1", object: "response", created_at: 1, model: "m1" };
  const usage = {
    input_tokens: counts.input + counts.cacheRead,
    input_tokens_details: { cached_tokens: counts.cacheRead },
    output_tokens: counts.output,
  };
  const whole = { ...head, output, usage, incomplete_details: cut ? { reason: "max_output_tokens" } : null };
  return {
    whole,
    body: [{ type: "response.created", response: head }, ...items.flatMap((events) => events || [])],
    end: [{ type: cut ? "response.incomplete" : "response.completed", response: whole }],
  };
};

const messages = (said: Said) => {
  const { deltas, text, thinking, signature, calls, usage: counts, cut } = partsOf(said);
  const content: any[] = [];
  const block = (done, begun, changes: any[]) => {
    const index = content.push(done) - 1;
    return [
      { type: "content_block_start", index, content_block: { ...done, ...begun } },
      ...changes.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  };
  const blocks = [
    thinking &&
      block({ type: "thinking", thinking, signature }, { thinking: "", signature: "" }, [
        { type: "thinking_delta", thinking },
        ...(signature ? [{ type: "signature_delta", signature }] : []),
      ]),
    text &&
      block(
        { type: "text", text },
        { text: "" },
        deltas.map((text) => ({ type: "text_delta", text })),
      ),
    ...calls.map(({ id = "", name, json }, n) =>
      block(
        { type: "tool_use", id, name, input: said.toolCalls?.[n]?.arguments ?? {} },
        { input: {} },
        halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ),
    ),
  ];
  const stop_reason = cut ? "max_tokens" : calls.length ? "tool_use" : "end_turn";
  const usage = { input_tokens: counts.input, cache_read_input_tokens: counts.cacheRead, output_tokens: counts.output };
  const head = { id: "msg_1", type: "message", role: "assistant", model: "m1" };
  return {
    whole: { ...head, content, stop_reason, usage },
    body: [
      { type: "message_start", message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "ping" },
      ...blocks.flatMap((events) => events || []),
    ],
    end: [
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: counts.output } },
      { type: "message_stop" },
    ],
  };
};

const gemini = (said: Said) => {
  const { deltas, text, thinking, signature, calls, usage: counts, cut } = partsOf(said);
  const usageMetadata = {
    promptTokenCount: counts.input + counts.cacheRead,
    cachedContentTokenCount: counts.cacheRead,
    candidatesTokenCount: counts.output - 1,
    thoughtsTokenCount: 1,
  };
  // Each chunk has the counts so far, so they do not tell that the answer has ended.
  const chunk = (parts: any[], finishReason?: string) => ({
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason }],
    usageMetadata: finishReason ? usageMetadata : { promptTokenCount: usageMetadata.promptTokenCount },
  });
  const thoughts = thinking ? [{ text: thinking, thought: true }] : [];
  const called = calls.map(({ id, name, json }, n) => ({
    functionCall: { id, name, args: JSON.parse(json || "{}") },
    thoughtSignature: n === 0 ? signature : undefined,
  }));
  const finishReason = cut ? "MAX_TOKENS" : "STOP";
  return {
    whole: chunk([...thoughts, { text }, ...called], finishReason),
    body: [...thoughts, ...deltas.map((text) => ({ text })), ...called].map((part) => chunk([part])),
    end: [chunk([{ text: "" }], finishReason)],
  };
};

const ollama = (said: Said) => {
  const { deltas, text, thinking, calls, usage, cut } = partsOf(said);
  const line = (message, end = {}) => ({
    model: "m1",
    message: { role: "assistant", content: "", ...message },
    done: false,
    ...end,
  });
  const tool_calls = calls.map(({ id, name, json }, index) => ({
    id,
    function: { index, name, arguments: JSON.parse(json || "{}") },
  }));
  const done_reason = cut ? "length" : "stop";
  const end = { done: true, done_reason, prompt_eval_count: usage.input + usage.cacheRead, eval_count: usage.output };
  return {
    whole: line({ content: text, thinking, tool_calls }, end),
    body: [line({ thinking }), ...deltas.map((content) => line({ content })), line({ tool_calls })],
    end: [line({}, end)],
  };
};

export const wires = {
  "openai-completions": completions,
  "openai-responses": responses,
  "anthropic-messages": messages,
  "google-generative-ai": gemini,
  ollama,
};

export const eventStream = (events: any[], api?: string): string =>
  events
    .map((event) => {
      const data = typeof event === "string" ? event : JSON.stringify(event);
      if (api === "ollama") return `${data}\n`;
      return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
    })
    .join("");
