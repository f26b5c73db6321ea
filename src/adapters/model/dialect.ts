import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import type { ThinkingContent } from "../../domain/contract/messages.js";
import type { ApiCall } from "../../domain/models/call.js";

type Signature = Pick<ThinkingContent, "thinkingSignature" | "redacted">;

/** Where a wire format's requests go, and how they are signed. */
export interface Endpoint {
  /** The request's path, from that of the `baseUrl`, which has no slash at its end. */
  readonly path: (base: string, call: ApiCall) => string;
  /** Added to the query of the `baseUrl`. */
  readonly query?: Readonly<Record<string, string>>;
  readonly authorize: (apiKey: string, call: ApiCall) => Record<string, string>;
}

/** What sets one wire format apart, given an AI SDK provider that speaks it. */
export interface Dialect extends Endpoint {
  /** It must be made with `SDK_SETTINGS`. */
  readonly model: (id: string) => LanguageModelV3;
  readonly options: (call: ApiCall, usual: LanguageModelV3CallOptions) => LanguageModelV3CallOptions;
  /** Whether a tool's result can hold images. If not, they follow in a user message. */
  readonly hasImageResults: boolean;
  /** Token counts come with each part of an answer, so only a reason for its end shows that it is whole. */
  readonly countsEarly?: true;
  readonly signatures?: {
    readonly read: (metadata: SharedV3ProviderMetadata) => Signature | undefined;
    /** Nothing for thinking that cannot be sent back. */
    readonly write: (signature: Signature) => SharedV3ProviderMetadata | undefined;
  };
}

export const bearer = (apiKey: string): Record<string, string> => ({ authorization: `Bearer ${apiKey}` });

export const effortOf = ({ request: { thinking }, route: { compat } }: ApiCall): string | undefined =>
  thinking && compat.supportsReasoningEffort !== false
    ? (compat.reasoningEffortMap?.[thinking] ?? thinking)
    : undefined;
