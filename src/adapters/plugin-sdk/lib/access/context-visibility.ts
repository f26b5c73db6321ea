/** Whether the model is shown what senders who are not allowed wrote: in a group's history, a thread or a quote. */

import { normalizeUniqueStringEntries } from "../coerce/lists.js";
import { truncateUtf16Safe } from "../coerce/strings.js";
import { wrapExternalContent } from "../web/external-content.js";

export type ContextVisibilityMode = "all" | "allowlist" | "allowlist_quote";

export type ContextVisibilityKind = "history" | "thread" | "quote" | "forwarded";

type Rule = { mode: ContextVisibilityMode; kind: ContextVisibilityKind };

export interface ContextVisibilityDecision {
  include: boolean;
  reason: "mode_all" | "sender_allowed" | "quote_override" | "blocked";
}

export const evaluateSupplementalContextVisibility = (
  params: Rule & { senderAllowed: boolean },
): ContextVisibilityDecision => {
  if (params.mode === "all") return { include: true, reason: "mode_all" };
  if (params.senderAllowed) return { include: true, reason: "sender_allowed" };
  if (params.mode === "allowlist_quote" && params.kind === "quote") return { include: true, reason: "quote_override" };
  return { include: false, reason: "blocked" };
};

export const shouldIncludeSupplementalContext = (params: Rule & { senderAllowed: boolean }): boolean =>
  evaluateSupplementalContextVisibility(params).include;

export const filterSupplementalContextItems = <T>(
  params: Rule & { items: ReadonlyArray<T>; isSenderAllowed: (item: T) => boolean },
) => {
  const items = params.items.filter((item) =>
    shouldIncludeSupplementalContext({ ...params, senderAllowed: params.isSenderAllowed(item) }),
  );
  return { items, omitted: params.items.length - items.length };
};

const ENTRY_CHARS = 400;

/** A room's topic and the like, which its members write, marked as untrusted. */
export const buildChannelMetadata = (params: {
  source: string;
  label: string;
  entries: Array<string | null | undefined>;
  maxChars?: number;
}): string | undefined => {
  const lines = normalizeUniqueStringEntries(
    params.entries.map((entry) => truncateUtf16Safe((entry ?? "").replace(/\s+/g, " ").trim(), ENTRY_CHARS)),
  );
  if (lines.length === 0) return undefined;
  const text = [`${params.label}, from ${params.source}:`, ...lines].join("\n");
  return wrapExternalContent(truncateUtf16Safe(text, params.maxChars ?? 800), {
    source: "channel_metadata",
    includeWarning: false,
  });
};
