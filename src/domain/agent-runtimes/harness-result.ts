import type { Usage } from "../contract/messages.js";
import { childrenOf, getIn, isText, textsIn } from "../data.js";
import { usageIn } from "./usage.js";

type HarnessEnding =
  | { readonly kind: "ok"; readonly text: string; readonly usage?: Usage; readonly mediaUrls: ReadonlyArray<string> }
  | { readonly kind: "aborted" | "timeout" }
  | { readonly kind: "failed"; readonly error: unknown };

/** Reads an attempt's result, which has a `terminal` or the flags that came before it. `blocks` were sent as it ran. */
export const endingOf = (result: unknown, classified: unknown, blocks: ReadonlyArray<unknown>): HarnessEnding => {
  const at = (...path: ReadonlyArray<string>): unknown => getIn(result, path);
  const failed = (error: unknown): HarnessEnding => ({ kind: "failed", error: error ?? "it gave no reason" });
  const kind = at("terminal", "kind");
  if (kind === "timeout" || at("timedOut") === true || at("idleTimedOut") === true) return { kind: "timeout" };
  if (kind === "aborted" || at("aborted") === true) return { kind: "aborted" };
  if (kind === "failed" || at("promptError")) return failed(at("terminal", "error") ?? at("promptError"));
  if (at("lastAssistant", "stopReason") === "error") return failed(at("lastAssistant", "errorMessage"));
  if (!Array.isArray(at("assistantTexts"))) return failed("its result has no list of assistantTexts");
  const classification = classified ?? at("agentHarnessResultClassification");
  if (isText(classification) && classification !== "ok") return failed(`its answer is ${classification}`);

  const ofLast = childrenOf(at("lastAssistant", "content")).map(([, block]) => getIn(block, ["text"]));
  const sources = [at("assistantTexts"), blocks.map((block) => getIn(block, ["text"])), ofLast];
  const media = blocks.flatMap((block) => [getIn(block, ["mediaUrl"]), ...textsIn(getIn(block, ["mediaUrls"]))]);
  return {
    kind: "ok",
    text: sources.map((texts) => textsIn(texts).join("\n\n")).find(isText) ?? "",
    usage: usageIn(at("attemptUsage")) ?? usageIn(at("lastAssistant", "usage")),
    mediaUrls: [...new Set([...textsIn(at("toolMediaUrls")), ...textsIn(media)])],
  };
};
