import type {
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import { getIn, isText } from "../../domain/data.js";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { messageOf } from "../../domain/text.js";
import type { Dialect } from "./dialect.js";

type Finish = Pick<LanguageModelV3GenerateResult, "finishReason" | "usage">;

type Habits = Pick<Dialect, "countsEarly" | "signatures">;

const count = (tokens = 0): number => Math.max(0, tokens);

/** An SDK may tell of a finish though the stream merely stopped. */
const isMadeUp = ({ finishReason, usage }: Finish, { countsEarly }: Habits): boolean =>
  finishReason.unified === "other" &&
  finishReason.raw === undefined &&
  (countsEarly === true || usage.inputTokens.total === undefined);

/** An SDK's own errors are about what it could not read, unless they hold a body. Any other value is what the provider sent. */
const failureIn = (error: unknown): CallFailure => {
  const sent = error instanceof Error ? getIn(error, ["responseBody"]) : (JSON.stringify(error) ?? "");
  return new CallFailure(
    typeof sent === "string" ? { kind: "reported", detail: sent } : { kind: "broken", detail: messageOf(error) },
  );
};

/** Gathers an answer from the SDK's parts, and tells its text as it comes. */
export class Reading {
  /** In the order in which they began. */
  private readonly blocks: RawAnswer["content"][number][] = [];
  private readonly places = new Map<string, number>();
  private finish: Finish | undefined;

  constructor(
    private readonly onDelta: ApiCall["onDelta"],
    private readonly habits: Habits = {},
  ) {}

  /** Throws a `CallFailure` for a part that is one. */
  take(part: LanguageModelV3StreamPart): void {
    if (part.type === "text-delta") this.text(part.delta);
    else if (part.type === "reasoning-delta") this.thinking(part.id, part.delta, part.providerMetadata);
    else if (part.type === "reasoning-start" || part.type === "reasoning-end") {
      this.thinking(part.id, "", part.providerMetadata);
    } else if (part.type === "tool-call" && !part.providerExecuted) {
      const signature = Object.values(part.providerMetadata ?? {}).map((own) => getIn(own, ["thoughtSignature"]));
      const thoughtSignature = signature.find(isText);
      const call = { id: part.toolCallId, name: part.toolName, json: part.input };
      this.blocks.push({ type: "toolCall", ...call, ...(thoughtSignature && { thoughtSignature }) });
    } else if (part.type === "finish") this.finish = isMadeUp(part, this.habits) ? undefined : part;
    else if (part.type === "error") throw failureIn(part.error);
  }

  takeWhole({ content, ...finish }: LanguageModelV3GenerateResult): void {
    for (const [index, part] of content.entries()) {
      if (part.type === "text") this.text(part.text);
      else if (part.type === "reasoning") this.thinking(String(index), part.text, part.providerMetadata);
      else if (part.type === "tool-call") this.take(part);
    }
    this.finish = this.habits.countsEarly && isMadeUp(finish, this.habits) ? undefined : finish;
  }

  answer(): RawAnswer {
    if (!this.finish || this.finish.finishReason.unified === "error") {
      throw new CallFailure({ kind: "broken", detail: "it ended before the model had finished" });
    }
    const { finishReason, usage } = this.finish;
    if (finishReason.unified === "content-filter" && this.blocks.length === 0) {
      throw new CallFailure({ kind: "refused", detail: "the provider's content filter withheld the answer" });
    }
    const { noCache, total, cacheRead, cacheWrite } = usage.inputTokens;
    return {
      content: this.blocks,
      wasCut: finishReason.unified === "length",
      tokens: {
        input: count(noCache ?? total),
        output: count(usage.outputTokens.total),
        cacheRead: count(cacheRead),
        cacheWrite: count(cacheWrite),
      },
    };
  }

  private placeOf(key: string): number {
    const place = this.places.get(key) ?? this.blocks.length;
    this.places.set(key, place);
    return place;
  }

  /** Text that comes in a row is one block, so that the answer reads exactly as it was told. */
  private text(delta: string): void {
    if (!delta) return;
    const last = this.blocks.at(-1);
    if (last?.type === "text") last.text += delta;
    else this.blocks.push({ type: "text", text: delta });
    this.onDelta("text", delta);
  }

  private thinking(id: string, delta: string, metadata: SharedV3ProviderMetadata | undefined): void {
    const place = this.placeOf(id);
    const earlier = this.blocks[place];
    const block = earlier?.type === "thinking" ? earlier : { type: "thinking" as const, thinking: "" };
    const signature = metadata && this.habits.signatures?.read(metadata);
    this.blocks[place] = { ...block, ...signature, thinking: block.thinking + delta };
    if (delta) this.onDelta("thinking", delta);
  }
}
