import type { Usage } from "../contract/messages.js";
import { fromJson, isRecord, isText } from "../data.js";
import { isPlainArgument } from "./cli-command.js";
import { type CliConfig, outputLimitsOf } from "./cli-config.js";
import { type CliEvent, dialectOf, resultIn } from "./cli-dialects.js";
import { usageIn } from "./usage.js";

export interface CliOutput {
  readonly text: string;
  readonly sessionId?: string;
  readonly usage?: Usage;
  /** The program's own word that it has failed. */
  readonly errorText?: string;
}

export interface OutputListener {
  readonly onDelta: (kind: "text" | "thinking", delta: string) => void;
  /** Of the program's own tools and compactions. */
  readonly onEvent: (stream: "tool" | "compaction", data: Record<string, unknown>) => void;
  /** A plugin's reading of a line. With nothing, the dialect reads it. */
  readonly parse?: (line: string) => unknown;
}

const SESSION_ID_FIELDS = ["session_id", "sessionId", "conversation_id", "conversationId", "thread_id"];

/** Programs put banners and warnings around their JSON. */
const recordsIn = (raw: string, mostLines: number): ReadonlyArray<Record<string, unknown>> => {
  const whole = fromJson(raw) ?? fromJson(raw.slice(raw.indexOf("{"), raw.lastIndexOf("}") + 1));
  return (whole === undefined ? raw.split("\n").slice(-mostLines).map(fromJson) : [whole].flat()).filter(isRecord);
};

/** Reads a program's standard output as it comes. Where it is cut into pieces makes no difference. */
export class OutputReader {
  /** All of it so far. */
  raw = "";
  private readonly format: CliConfig["output"];
  private lines = 0;
  private openLine = "";
  private streamed = "";
  private readonly messages: string[] = [];
  private readonly toolNames = new Map<unknown, unknown>();
  private readonly found: { -readonly [Key in keyof CliOutput]?: CliOutput[Key] } = {};
  private hasRecords = false;

  constructor(
    private readonly config: CliConfig,
    useResume: boolean,
    private readonly listener: OutputListener,
  ) {
    this.format = (useResume ? config.resumeOutput : undefined) ?? config.output ?? "text";
  }

  /** Names the limit that the output has passed, if it has. */
  push(chunk: string): string | undefined {
    const { chars, lines } = outputLimitsOf(this.config);
    const fitting = chunk.slice(0, chars - this.raw.length);
    const tooLong = fitting.length < chunk.length ? `${chars} characters` : undefined;
    this.raw += fitting;
    if (this.format !== "jsonl") return tooLong;
    const [rest = "", ...later] = fitting.split("\n");
    this.openLine += rest;
    for (const next of later) {
      if (++this.lines > lines) return `${lines} lines`;
      this.readLine(this.openLine);
      this.openLine = next;
    }
    return tooLong;
  }

  /** Output that holds no record at all is taken as text. */
  end(): CliOutput {
    if (this.format === "jsonl") this.readLine(this.openLine);
    // Trimming takes a byte order mark too.
    const records = this.format === "json" ? recordsIn(this.raw.trim(), outputLimitsOf(this.config).lines) : [];
    for (const record of records) this.read(record, [resultIn(record)]);
    const texts = this.hasRecords ? [this.found.text, this.streamed, this.messages.join("\n")] : [this.raw];
    return { ...this.found, text: texts.find(isText)?.trim() ?? "" };
  }

  private readLine(given: string): void {
    const line = given.trim();
    if (line === "") return;
    const [parsed, record] = [this.listener.parse?.(line), fromJson(line)];
    if (parsed) this.read(isRecord(record) ? record : {}, [parsed].flat().filter(isRecord));
    else if (isRecord(record)) this.read(record, dialectOf(this.config)(record));
  }

  private read(record: Record<string, unknown>, events: ReadonlyArray<CliEvent>): void {
    const { sessionIdFields = SESSION_ID_FIELDS } = this.config;
    this.hasRecords = true;
    this.take({ sessionId: sessionIdFields.map((field) => record[field]).find(isText) });
    for (const event of events) this.take(event);
  }

  private take({ kind, text, sessionId, toolCallId, ...event }: CliEvent): void {
    const { found, listener } = this;
    // It goes into the next run's command line.
    if (isPlainArgument(sessionId)) found.sessionId = sessionId;
    if ((kind === "text" || kind === "thinking") && typeof text === "string" && text !== "") {
      if (kind === "text") this.streamed += text;
      listener.onDelta(kind, text);
    } else if (kind === "message" && isText(text)) this.messages.push(text);
    else if (kind === "toolStart") {
      this.toolNames.set(toolCallId, event.name);
      listener.onEvent("tool", { phase: "start", name: event.name, toolCallId, args: event.args });
    } else if (kind === "toolResult") {
      const { name = this.toolNames.get(toolCallId), isError, result } = event;
      listener.onEvent("tool", { phase: "result", name, toolCallId, isError: isError === true, result });
    } else if (kind === "compaction") listener.onEvent("compaction", event);
    else if (kind === "result") {
      if (isText(text)) found.text = text;
      found.usage = usageIn(event.usage) ?? found.usage;
      // A program may tell of a fault, try again, and answer after all.
      if (isText(event.errorText)) found.errorText = event.errorText;
      else if (isText(text) || usageIn(event.usage)) found.errorText = undefined;
    }
  }
}
