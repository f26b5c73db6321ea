import * as Data from "effect/Data";
import type { ThinkingContent, TokenCounts } from "../contract/messages.js";
import type { TextContent } from "../contract/tools.js";
import type { Awaitable } from "../contract/values.js";
import type { FailureCode } from "./failures.js";
import type { ModelRequest } from "./model.js";
import type { Route } from "./providers.js";

export interface Credentials {
  readonly apiKey?: string;
  /** Where the key was found, for the user who has to mend it. */
  readonly source?: string;
  readonly headers: Readonly<Record<string, string>>;
  /** In place of the model's, where the key is good only there. */
  readonly baseUrl?: string;
}

/** One request to a provider. Its messages and settings have been fitted to the model. */
export interface ApiCall {
  readonly route: Route;
  readonly credentials: Credentials;
  readonly request: ModelRequest;
  readonly onDelta: (kind: "text" | "thinking", delta: string) => void;
  /** Told of all traffic, keep-alives included. */
  readonly onBytes: (way: "sent" | "received", count: number) => void;
  /** Given the body just before it is sent. It may change it in place, or give another. */
  readonly onPayload?: (body: unknown) => Awaitable<unknown>;
  /** Told of the response before its body is read, whatever its status. */
  readonly onResponse?: (response: { status: number; headers: Record<string, string> }) => Awaitable<void>;
}

/** As the model sent it: the id may be blank or taken, and `json` may be anything. */
interface RawToolCall {
  readonly type: "toolCall";
  readonly id: string;
  readonly name: string;
  readonly json: string;
  readonly thoughtSignature?: string;
}

export interface RawAnswer {
  readonly content: ReadonlyArray<TextContent | ThinkingContent | RawToolCall>;
  readonly tokens: TokenCounts;
  /** The model reached its limit of output tokens. */
  readonly wasCut: boolean;
}

export class CallFailure extends Data.TaggedError("CallFailure")<{
  /** `reported` is the provider's own word, in a status or in the stream. `refused` is one that no retry mends. */
  readonly kind: "reported" | "unreachable" | "stalled" | "broken" | "refused";
  /** It may hold anything that the provider echoes, secrets too. */
  readonly detail: string;
  readonly status?: number;
  readonly headers?: Readonly<Record<string, unknown>>;
  /** What the provider's plugin makes of it, which beats the host's own guess. */
  readonly verdict?: FailureCode;
}> {}
