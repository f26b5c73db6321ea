/** The corpora that other plugins add. One that fails spoils no other. */
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import {
  listMemoryCorpusSupplements,
  type MemoryCorpusSupplement,
} from "openclaw/plugin-sdk/memory-core-host-runtime-core";
import type { OpenClawPluginToolContext } from "openclaw/plugin-sdk/plugin-entry";

interface Asked<T> {
  readonly answers: T[];
  readonly outcome: "ok" | "unavailable" | "not-registered";
  readonly warning?: string;
}

const ask = async <T>(call: (supplement: MemoryCorpusSupplement) => Promise<T>): Promise<Asked<T>> => {
  const all = listMemoryCorpusSupplements();
  if (all.length === 0) return { answers: [], outcome: "not-registered" };
  const settled = await Promise.allSettled(all.map(async ({ supplement }) => call(supplement)));
  const answers = settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const warning = settled
    .flatMap((each, index) =>
      each.status === "rejected"
        ? `The corpus of "${all[index]?.pluginId}" failed: ${formatErrorMessage(each.reason)}`
        : [],
    )
    .join(" ");
  return { answers, outcome: answers.length > 0 ? "ok" : "unavailable", ...(warning && { warning }) };
};

const whose = ({ agentId, sessionKey, sandboxed = false }: OpenClawPluginToolContext) => ({
  agentId,
  agentSessionKey: sessionKey,
  sandboxed,
});

export const searchSupplements = (context: OpenClawPluginToolContext, query: string, maxResults: number) =>
  ask((supplement) => supplement.search({ query, maxResults, ...whose(context) }));

/** An answer is nothing where the corpus lacks the page. */
export const readSupplements = (
  context: OpenClawPluginToolContext,
  lookup: string,
  fromLine?: number,
  lineCount?: number,
) =>
  ask(async (supplement) => {
    const page = await supplement.get({ lookup, fromLine, lineCount, ...whose(context) });
    if (!page) return undefined;
    const { content: text, ...rest } = page;
    return { ...rest, status: "ok", text };
  });
