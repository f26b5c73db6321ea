import type { ServerResponse } from "node:http";
import type { CompletionRequest } from "../../../domain/openai/request.js";
import type { TurnResult } from "../../../domain/turns/turn.js";
import { markFinite } from "../messages.js";
import { jsonReply, type Reply, send } from "../replies.js";

const usageOf = ({ usage }: TurnResult): object => ({
  prompt_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
  completion_tokens: usage.output,
  total_tokens: usage.totalTokens,
  prompt_tokens_details: { cached_tokens: usage.cacheRead },
});

/** The answer to one request. A stream begins as late as it can, so that an early failure still has its status. */
export class Completion {
  private readonly head: object;
  private isStreaming = false;

  constructor(
    private readonly response: ServerResponse,
    private readonly asked: CompletionRequest,
    now: number,
  ) {
    this.head = { id: asked.turn.runId, created: Math.floor(now / 1000), model: asked.model };
  }

  say(content: string): void {
    if (content) this.choice({ content });
  }

  keepAlive(): void {
    this.write(": waiting");
  }

  finish(result: TurnResult): void {
    const reason = result.stopReason === "length" ? "length" : "stop";
    if (this.asked.stream) {
      this.choice({}, reason);
      if (this.asked.wantsUsage) this.chunk({ choices: [], usage: usageOf(result) });
      this.end();
    } else {
      const message = { role: "assistant", content: result.text, refusal: null };
      const choices = [{ index: 0, message, logprobs: null, finish_reason: reason }];
      send(this.response, jsonReply(200, { ...this.head, object: "chat.completion", choices, usage: usageOf(result) }));
    }
  }

  fail(reply: Reply): void {
    if (this.isStreaming) {
      this.write(`data: ${reply.body}`);
      this.end();
    } else send(this.response, reply);
  }

  private choice(delta: object, reason: string | null = null): void {
    this.chunk({ choices: [{ index: 0, delta, finish_reason: reason }] });
  }

  private chunk(fields: object): void {
    this.write(`data: ${JSON.stringify({ ...this.head, object: "chat.completion.chunk", ...fields })}`);
  }

  private end(): void {
    this.write("data: [DONE]");
    this.response.end();
  }

  private write(event: string): void {
    const { response } = this;
    if (response.writableEnded || response.destroyed) return;
    if (!this.isStreaming) {
      this.isStreaming = true;
      markFinite(response);
      response.writeHead(200, {
        "content-type": "text/event-stream; charset=utf-8",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      });
      this.choice({ role: "assistant", content: "" });
    }
    response.write(`${event}\n\n`);
  }
}
