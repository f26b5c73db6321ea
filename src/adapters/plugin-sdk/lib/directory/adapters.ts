import type { RuntimeEnv } from "../../../../domain/contract/channels.js";
import type { Awaitable, OpenClawConfig, Untyped } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";
import type { ChannelDirectoryEntry, DirectoryConfigParams } from "./entries.js";

type Asked = DirectoryConfigParams & { runtime: RuntimeEnv };

type Lister = (params: Asked) => Promise<ChannelDirectoryEntry[]>;

/** The `Live` listers ask the service, and the others read config. */
export interface ChannelDirectoryAdapter {
  self?: (params: Asked) => Promise<ChannelDirectoryEntry | null>;
  listPeers?: Lister;
  listPeersLive?: Lister;
  listGroups?: Lister;
  listGroupsLive?: Lister;
  listGroupMembers?: (params: Asked & { groupId: string }) => Promise<ChannelDirectoryEntry[]>;
}

export type ReadOnlyInspectedAccount = Record<string, unknown>;

export const nullChannelDirectorySelf: NonNullable<ChannelDirectoryAdapter["self"]> = async () => null;

export const emptyChannelDirectoryList: Lister = async () => [];

export const createChannelDirectoryAdapter = (adapter: ChannelDirectoryAdapter = {}): ChannelDirectoryAdapter => ({
  ...adapter,
  self: adapter.self ?? nullChannelDirectorySelf,
});

export const createEmptyChannelDirectoryAdapter = (): ChannelDirectoryAdapter =>
  createChannelDirectoryAdapter({ listPeers: emptyChannelDirectoryList, listGroups: emptyChannelDirectoryList });

const LIVE_METHODS = ["self", "listPeersLive", "listGroupsLive", "listGroupMembers"] as const;

type LiveMethod = (typeof LIVE_METHODS)[number];

/** Each method that is given picks its function from a runtime, which is fetched only when the method is called. */
export const createRuntimeDirectoryLiveAdapter = <Runtime>(
  params: { getRuntime: () => Awaitable<Runtime> } & {
    [Method in LiveMethod]?: (runtime: Runtime) => ChannelDirectoryAdapter[Method] | null | undefined;
  },
): Pick<ChannelDirectoryAdapter, LiveMethod> => {
  const forward = (name: LiveMethod) => async (asked: Untyped) => {
    const method = params[name]?.(await params.getRuntime());
    if (method) return method(asked);
    const message = `The channel's runtime has no ${name} for its directory. Provide it, or leave it out of the adapter.`;
    throw Object.assign(new Error(message), { code: "directory_method_missing" });
  };
  return Object.fromEntries(LIVE_METHODS.filter((name) => params[name]).map((name) => [name, forward(name)]));
};

/** What a registered channel's `config.inspectAccount` says. Null if there is none. */
export const inspectReadOnlyChannelAccount = async (params: {
  channelId: string;
  cfg: OpenClawConfig;
  accountId?: string | null;
}): Promise<ReadOnlyInspectedAccount | null> => {
  const channel = requireHost("inspectReadOnlyChannelAccount").channels.find(params.channelId);
  return (await channel?.config.inspectAccount?.(params.cfg, params.accountId)) ?? null;
};
