import { getIn, type Path, setIn } from "../data.js";

/** An event of which the first `kept` characters of the text are left out, since the run's last event had them. */
export interface Abridged {
  readonly event: string;
  readonly payload: unknown;
  readonly kept?: number;
}

/** Past this many, the stream that has been silent the longest is sent whole again. */
export const MAX_STREAMS = 1_000;

const TEXT_AT = new Map<string, Path>([
  ["agent", ["data", "text"]],
  ["chat", ["message", "content", 0, "text"]],
]);

/**
 * Each delta of an answer repeats its whole text, which need not cross between replicas again. A sender has one of these,
 * and a receiver one for each sender, which must see all that was abridged since the sender's was made.
 */
export class StreamedTexts {
  private readonly texts = new Map<string, string>();

  abridge({ event, payload }: Abridged): Abridged {
    const found = this.find(event, payload);
    if (!found) return { event, payload };
    const { path, text, before } = found;
    this.note(found, text);
    // A run's last event must get through even to a replica that has missed the rest.
    if (found.isLast || before === "" || !text.startsWith(before)) return { event, payload };
    return { event, payload: setIn(payload, path, text.slice(before.length)), kept: before.length };
  }

  /** Nothing if the start of its text was missed. */
  restore({ event, payload, kept }: Abridged): Abridged | undefined {
    const found = this.find(event, payload);
    if (!found) return { event, payload };
    if (kept && kept !== found.before.length) return undefined;
    const text = kept ? found.before + found.text : found.text;
    this.note(found, text);
    return { event, payload: kept ? setIn(payload, found.path, text) : payload };
  }

  private find(event: string, payload: unknown) {
    const path = TEXT_AT.get(event);
    const text = path && getIn(payload, path);
    if (!path || typeof text !== "string") return undefined;
    // A `chat` event has the text of the `agent` event before it.
    const key = JSON.stringify([getIn(payload, ["runId"]), getIn(payload, ["stream"]) ?? "assistant"]);
    const isLast = event === "chat" && getIn(payload, ["state"]) !== "delta";
    return { path, key, text, isLast, before: this.texts.get(key) ?? "" };
  }

  private note({ key, isLast }: { readonly key: string; readonly isLast: boolean }, text: string): void {
    this.texts.delete(key);
    if (!isLast) this.texts.set(key, text);
    if (this.texts.size > MAX_STREAMS) this.texts.delete(this.texts.keys().next().value ?? "");
  }
}
