import { type Freshness, useGateway, useLoad } from "../../gateway/hooks.js";
import { type Account, accountsIn } from "../status/channel-accounts.js";
import type { Plugin } from "./verdict.js";

/** By channel. One that has not answered is left out. */
export type Accounts = ReadonlyMap<string, ReadonlyArray<Account>>;

const NONE: Accounts = new Map();

/** The accounts of the channels that are loaded. Each is asked by name, since asking for all would load the others. */
export const useAccounts = (plugins: ReadonlyArray<Plugin>, freshness: Freshness): Accounts => {
  const { call } = useGateway();
  const channels = plugins.flatMap(({ runtime, activity, channelIds = [] }) =>
    runtime.state === "active" && !activity.idleChannels ? channelIds : [],
  );
  const load = async (signal: AbortSignal): Promise<Accounts> => {
    const answers = await Promise.allSettled(
      channels.map(
        async (channel) => [channel, accountsIn(await call("channels.status", { channel }, { signal }))] as const,
      ),
    );
    return new Map(answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : [])));
  };
  return useLoad(channels.join(), load, freshness).data ?? NONE;
};
