/** Compiled and never run: a channel built with `createChatChannelPlugin`, whose callbacks need no annotations. */
import {
  createAccountListHelpers,
  describeAccountSnapshot,
  normalizeAccountId,
} from "openclaw/plugin-sdk/account-core";
import { createScopedChannelConfigAdapter } from "openclaw/plugin-sdk/channel-config-helpers";
import {
  buildChannelAccountSchemaParts,
  buildChannelConfigSchema,
  buildMultiAccountChannelSchema,
  refineChannelDmPolicy,
} from "openclaw/plugin-sdk/channel-config-schema";
import {
  buildChannelOutboundSessionRoute,
  createChannelPluginBase,
  createChatChannelPlugin,
  defineChannelPluginEntry,
  defineSetupPluginEntry,
  type OpenClawConfig,
} from "openclaw/plugin-sdk/channel-core";
import {
  createChannelDirectoryAdapter,
  createResolvedDirectoryEntriesLister,
} from "openclaw/plugin-sdk/directory-runtime";
import { runStoppablePassiveMonitor } from "openclaw/plugin-sdk/extension-shared";
import { buildOptionalSecretInputSchema, normalizeResolvedSecretInputString } from "openclaw/plugin-sdk/secret-input";
import {
  createComputedAccountStatusAdapter,
  createDefaultChannelRuntimeState,
} from "openclaw/plugin-sdk/status-helpers";
import { z } from "zod";

declare const pager: {
  send(to: string, text: string): Promise<{ id: string }>;
  listen(token: string): Promise<{ stop(): void }>;
};

const { accountShape } = buildChannelAccountSchemaParts({ omit: ["streaming"] });
const AccountSchema = z.strictObject({ ...accountShape, token: buildOptionalSecretInputSchema() });
const SectionSchema = buildMultiAccountChannelSchema(AccountSchema).superRefine((value, ctx) =>
  refineChannelDmPolicy({ channelId: "pager", value, ctx }),
);

type Settings = z.infer<typeof AccountSchema>;
type Account = { accountId: string; token: string | undefined; settings: Settings };

const accounts = createAccountListHelpers<Settings>("pager", { implicitDefaultAccount: { channelKeys: ["token"] } });

const resolveAccount = (cfg: OpenClawConfig, id?: string | null): Account => {
  const accountId = normalizeAccountId(id);
  const settings = accounts.resolveAccountConfig(cfg, accountId);
  return { accountId, settings, token: normalizeResolvedSecretInputString({ value: settings.token, path: "token" }) };
};

const plugin = createChatChannelPlugin<Account>({
  base: {
    ...createChannelPluginBase<Account>({
      id: "pager",
      configSchema: buildChannelConfigSchema(SectionSchema),
      config: {
        ...createScopedChannelConfigAdapter({
          sectionKey: "pager",
          listAccountIds: accounts.listAccountIds,
          defaultAccountId: accounts.resolveDefaultAccountId,
          resolveAccount,
          clearBaseFields: ["token"],
          resolveAllowFrom: (account) => account.settings.allowFrom,
          formatAllowFrom: (entries) => entries.map(String),
        }),
        inspectAccount: (cfg, accountId) => ({ configured: resolveAccount(cfg, accountId).token !== undefined }),
        describeAccount: (account) => describeAccountSnapshot({ account, configured: account.token !== undefined }),
      },
      setup: { applyAccountConfig: ({ cfg, input }) => ({ ...cfg, channels: { ...cfg.channels, pager: input } }) },
    }),
    messaging: {
      normalizeTarget: (raw) => raw.trim(),
      resolveOutboundSessionRoute: ({ cfg, agentId, target: to }) =>
        buildChannelOutboundSessionRoute({
          cfg,
          agentId,
          channel: "pager",
          peer: { kind: "direct", id: to },
          chatType: "direct",
          from: to,
          to,
        }),
    },
    directory: createChannelDirectoryAdapter({
      listPeers: createResolvedDirectoryEntriesLister({
        kind: "user",
        resolveAccount,
        resolveSources: (account) => [account.settings.allowFrom ?? []],
        normalizeId: (entry) => entry,
      }),
    }),
    status: createComputedAccountStatusAdapter<Account>({
      defaultRuntime: createDefaultChannelRuntimeState("default"),
      resolveAccountSnapshot: ({ account }) => ({ accountId: account.accountId, configured: Boolean(account.token) }),
    }),
    gateway: {
      startAccount: ({ account, abortSignal }) =>
        runStoppablePassiveMonitor({ abortSignal, start: () => pager.listen(account.token ?? "") }),
    },
  },
  security: {
    dm: {
      channelKey: "pager",
      resolvePolicy: (account) => account.settings.dmPolicy,
      resolveAllowFrom: (account) => account.settings.allowFrom,
      defaultPolicy: "allowlist",
    },
  },
  pairing: {
    text: {
      idLabel: "number",
      message: "You may write now.",
      notify: async ({ id, message }) => void (await pager.send(id, message)),
    },
  },
  threading: { topLevelReplyToMode: "pager" },
  outbound: {
    base: { deliveryMode: "direct" },
    attachedResults: {
      channel: "pager",
      sendText: async ({ to, text }) => ({ messageId: (await pager.send(to, text)).id }),
    },
  },
});

export const setupEntry = defineSetupPluginEntry(plugin);

export default defineChannelPluginEntry({ id: "pager", name: "Pager", description: "Pages people.", plugin });

// @ts-expect-error: not a policy
export const misspelt: Settings = { dmPolicy: "everyone" };
// @ts-expect-error: left out of the shape
export const omitted: Settings = { streaming: {} };
// @ts-expect-error: an account's token is not a number
export const section: z.infer<typeof SectionSchema> = { accounts: { work: { token: 1 } } };
// @ts-expect-error: no config adapter
createChannelPluginBase({ id: "pager" });
