import type { AssistantMessage } from "./messages.js";
import type { AssistantMessageEvent } from "./model-stream.js";

/** The events of one answer. Each goes to one reader, and waits for it. Nothing is taken after `done` or `error`. */
export class AssistantMessageEventStream implements AsyncIterable<AssistantMessageEvent> {
  private queue: AssistantMessageEvent[] = [];
  private read = 0;
  private readonly readers: (() => void)[] = [];
  private isOver = false;
  private settle!: { resolve(message: AssistantMessage): void; reject(error: Error): void };
  private readonly outcome = new Promise<AssistantMessage>((resolve, reject) => {
    this.settle = { resolve, reject };
  });

  push(event: AssistantMessageEvent): void {
    if (this.isOver) return;
    this.queue.push(event);
    if (event.type === "done") this.end(event.message);
    else if (event.type === "error") this.end(event.error);
    else this.readers.shift()?.();
  }

  end(result?: AssistantMessage): void {
    if (result !== undefined) this.settle.resolve(result);
    else {
      this.outcome.catch(() => {});
      this.settle.reject(new Error("The stream ended with no result."));
    }
    this.isOver = true;
    for (const wake of this.readers.splice(0)) wake();
  }

  result(): Promise<AssistantMessage> {
    return this.outcome;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<AssistantMessageEvent> {
    while (true) {
      if (this.read < this.queue.length) {
        yield this.queue[this.read++] as AssistantMessageEvent;
        continue;
      }
      this.queue = [];
      this.read = 0;
      if (this.isOver) return;
      await new Promise<void>((wake) => this.readers.push(wake));
    }
  }
}

export const createAssistantMessageEventStream = (): AssistantMessageEventStream => new AssistantMessageEventStream();
