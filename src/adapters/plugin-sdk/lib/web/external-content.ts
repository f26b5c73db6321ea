import { randomBytes } from "node:crypto";
import { fenced, type WrapExternalContentOptions } from "../../../../domain/messaging/external-content.js";

export type { WrapExternalContentOptions };

export const wrapExternalContent = (content: string, options: WrapExternalContentOptions): string =>
  fenced(content, options, randomBytes(8).toString("hex"));

/** Search results come as many short pieces, so only a fetched page carries the warning. */
export const wrapWebContent = (content: string, source: "web_search" | "web_fetch" = "web_search"): string =>
  wrapExternalContent(content, { source, includeWarning: source === "web_fetch" });
