import type { Open, OpenClawConfig } from "../contract/values.js";
import { getIn, isRecord, lowered } from "../data.js";
import { agentsIn, normalizeAgentId } from "./agent-ids.js";

export interface TtsScope {
  agentId?: string;
  channelId?: string;
  accountId?: string;
}

/** Records are merged member by member, into new ones, and anything else is replaced. */
export const layered = (under: unknown, over: unknown): Open => {
  const top = over === undefined ? under : over;
  if (!isRecord(top)) return top as Open;
  const base = isRecord(under) ? under : {};
  const keys = Object.keys({ ...base, ...top }).filter((key) => key !== "__proto__");
  return Object.fromEntries(keys.map((key) => [key, layered(getIn(base, [key]), getIn(over, [key]))]));
};

const entryIn = (entries: unknown, id: string | undefined): Open | undefined => {
  const key = Object.keys(entries ?? {}).find((each) => lowered(each) === lowered(id));
  return (getIn(entries, [lowered(id)]) ?? (key && getIn(entries, [key]))) as Open | undefined;
};

/** `tts`, over its older place, and under what the agent, the channel and the account say. Ids match in any case. */
export const ttsSettingsFor = (config: OpenClawConfig, { agentId, channelId, accountId }: TtsScope): Open => {
  const agent = agentId ? agentsIn<Open>(config.agents).find(({ id }) => id === normalizeAgentId(agentId)) : undefined;
  const channel = entryIn(config.channels, channelId);
  return [config.messages?.tts, config.tts, agent?.agent.tts, channel?.tts, entryIn(channel?.accounts, accountId)?.tts]
    .filter(isRecord)
    .reduce(layered, {});
};
