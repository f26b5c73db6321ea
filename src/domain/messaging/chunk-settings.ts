import { childrenOf, getIn, type Path } from "../data.js";

/** `newline` prefers to cut between paragraphs. */
export type ChunkMode = "length" | "newline";

const DEFAULT_LIMIT = 4000;

/** An account's settings and then its channel's: the order in which they count. */
export const settingsChain = (cfg: unknown, channel?: string | null, accountId?: string | null): unknown[] => {
  if (!channel || channel === "webchat") return [];
  const section = getIn(cfg, ["channels", channel]);
  const accounts = getIn(section, ["accounts"]);
  const id = accountId?.trim().toLowerCase() || "default";
  const account = getIn(accounts, [id]) ?? childrenOf(accounts).find(([key]) => `${key}`.toLowerCase() === id)?.[1];
  return [account, section];
};

export const resolveTextChunkLimit = (
  cfg: unknown,
  channel?: string,
  accountId?: string | null,
  options?: { readonly fallbackLimit?: number | undefined },
): number => {
  const configured = settingsChain(cfg, channel, accountId)
    .map((settings) => getIn(settings, ["textChunkLimit"]))
    .find((limit) => typeof limit === "number");
  return [configured, options?.fallbackLimit].find((limit) => limit !== undefined && limit > 0) ?? DEFAULT_LIMIT;
};

/** The second is the spelling that older plugins' schemas have. */
const MODE_KEYS: ReadonlyArray<Path> = [["streaming", "chunkMode"], ["chunkMode"]];

export const resolveChunkMode = (cfg: unknown, channel?: string, accountId?: string | null): ChunkMode =>
  settingsChain(cfg, channel, accountId)
    .flatMap((settings) => MODE_KEYS.map((path) => getIn(settings, path)))
    .find((mode): mode is ChunkMode => mode === "length" || mode === "newline") ?? "length";
