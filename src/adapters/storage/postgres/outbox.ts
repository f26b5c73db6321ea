import { toFrames } from "../../../domain/storage/frames.js";
import type { Statement } from "./connection.js";

/** In characters. Beyond it messages are dropped, unless nothing waits. */
const BACKLOG = 32 * 1024 * 1024;
/** About 250 kB, so that heartbeats get in between. */
const FRAMES_AT_ONCE = 32;

/** What a host has yet to say, in order. Messages to one channel that wait together share their frames. */
export class Outbox {
  private batches: Array<{ readonly channel: string; readonly texts: string[]; size: number }> = [];
  private frames: Array<readonly [channel: string, frame: string]> = [];
  private size = 0;
  private serial = 0;

  constructor(private readonly host: string) {}

  add(channel: string, text: string): void {
    if (this.size > 0 && this.size + text.length > BACKLOG) return;
    let last = this.batches.at(-1);
    if (last?.channel !== channel) {
      last = { channel, texts: [], size: 0 };
      this.batches.push(last);
    }
    last.texts.push(text);
    last.size += text.length + 1;
    this.size += text.length + 1;
  }

  /** The statement that sends the next frames, if there are any. */
  next(): Statement<void> | undefined {
    while (this.frames.length < FRAMES_AT_ONCE) {
      const batch = this.batches.shift();
      if (!batch) break;
      this.size -= batch.size;
      for (const frame of toFrames(this.host, ++this.serial, batch.texts)) this.frames.push([batch.channel, frame]);
    }
    const sent = this.frames.splice(0, FRAMES_AT_ONCE);
    if (sent.length === 0) return undefined;
    return {
      name: "notify",
      text: "SELECT count(pg_notify(channel, frame)) FROM unnest($1::text[], $2::text[]) AS sent(channel, frame)",
      values: [sent.map(([channel]) => channel), sent.map(([, frame]) => frame)],
      read: () => {},
    };
  }
}
