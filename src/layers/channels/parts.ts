import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import { type Channel, channelNamed, channelsIn } from "../../domain/channels/registry.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { about, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { isNeeded } from "../../domain/plugins/activation.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { nearest } from "../../domain/text.js";
import type { Capabilities } from "../../services/capabilities/capabilities.js";
import type { Channels } from "../../services/channels/channels.js";
import type { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Approvals } from "../../services/plugins/approvals.js";
import type { HookDecisions } from "../../services/plugins/hook-decisions.js";
import type { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import type { Environment } from "../../services/ports/environment.js";
import type { MediaAccess } from "../../services/ports/media-access.js";
import type { Storage } from "../../services/ports/storage.js";
import type { Timekeeper } from "../../services/ports/timekeeper.js";
import type { SessionStore } from "../../services/sessions/session-store.js";
import type { Sessions } from "../../services/sessions/sessions.js";
import type { AgentEvents } from "../../services/turns/agent-events.js";
import type { Chat } from "../../services/turns/chat.js";
import { memoBy } from "../bridge/memo.js";

export type { Channel };

export type EngineNeeds =
  | (
      | Activity
      | AgentEvents
      | Approvals
      | Capabilities
      | Chat
      | Environment
      | HookDecisions
      | HostConfig
      | InternalHooks
    )
  | (MediaAccess | PluginCatalog | Plugins | RegistrationModes | Replicas | Reporter)
  | (Sessions | SessionStore | Storage | Timekeeper);

const ANSWER_MS = 30_000;

type Attempt<A> = Effect.Effect<A, Problem>;

export interface AccountName {
  readonly channel: string;
  readonly accountId: string;
}

/** One account, as its channel reads it from the config. */
export interface Account {
  readonly accountId: string;
  readonly cfg: OpenClawConfig;
  readonly account: unknown;
  readonly enabled: boolean;
  readonly configured: boolean;
  /** Why it cannot run, if it cannot. */
  readonly unready?: string;
}

/** What the parts of the channel engine share. */
export interface ChannelParts extends Pick<Channels["Type"], "list" | "activity"> {
  /** By id or alias. It loads the channel's plugin if that is waiting, and fails with `channel_not_found`. */
  readonly channel: (name: string) => Attempt<Channel>;
  /** Every channel of the enabled plugins, loaded in the same way. */
  readonly all: Effect.Effect<ReadonlyArray<Channel>>;
  /** Calls the channel's code, with a deadline. `what` names the member, as in `pairing.notifyApproval`. */
  readonly ask: <A>(channel: Channel, what: string, call: () => A | Promise<A>, limitMs?: number) => Attempt<A>;
  /** The default account comes first. */
  readonly accountIds: (channel: Channel) => Attempt<ReadonlyArray<string>>;
  /** By default the default account. It fails for an id that the channel does not list. */
  readonly account: (channel: Channel, accountId?: string) => Attempt<Account>;
  /** Logs a fault that has no caller to fail. */
  readonly note: (channel: Channel, problem: Problem) => void;
}

const notFound = (name: string, known: ReadonlyArray<string>): Problem => {
  const guess = nearest(name, known);
  return {
    code: "channel_not_found",
    message: `No enabled plugin has the channel "${name}".`,
    fix:
      guess && guess !== name
        ? `Did you mean "${guess}"?`
        : 'See "chela channels list --all" and "chela plugins doctor".',
  };
};

export const makeParts = Effect.fnUntraced(function* (shell: Pick<Channels["Type"], "list" | "activity">) {
  const catalog = yield* PluginCatalog;
  const config = yield* HostConfig;
  const modes = yield* RegistrationModes;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const scope = yield* Effect.scope;

  const declared = (): ReadonlyArray<string> =>
    catalog.plugins
      .flatMap(({ enablement, manifest }) => (enablement.enabled && manifest.channels) || [])
      .map((id) => id.toLowerCase());

  /** A command's host loads plugins for their tools, in which mode a channel's entry does not register it. */
  const discover = memoBy((plugin: CatalogEntry) =>
    modes
      .snapshot("discovery", ({ id }) => id === plugin.id)
      .pipe(
        Effect.map(({ registry }) => channelsIn(registry)),
        Scope.extend(scope),
      ),
  );

  const load = Effect.fnUntraced(function* (id: string) {
    const need = { for: "channel", id } as const;
    const { outcomes } = yield* Effect.mapError(plugins.ensure(need), problemOf);
    const live = channelNamed(shell.list(), id);
    const owner = catalog.plugins.find((one) => isNeeded(one, need) && outcomes.has(one.id));
    const outcome = owner && outcomes.get(owner.id);
    if (!live && outcome?.status === "error") return yield* Effect.fail(outcome.problem);
    return live ?? (owner && channelNamed(yield* Effect.uninterruptible(discover(owner)), id));
  });

  const all = Effect.gen(function* () {
    const loaded = yield* Effect.forEach(declared(), (id) => Effect.orElseSucceed(load(id), () => undefined));
    // Each load may make the list anew, so that one channel is two objects.
    const found = [...shell.list(), ...loaded.filter((one) => one !== undefined)];
    return found.filter((one, at) => at === found.findIndex(({ id }) => id === one.id));
  });

  const channel = Effect.fnUntraced(function* (name: string) {
    const found =
      channelNamed(shell.list(), name) ?? (yield* load(name.trim().toLowerCase())) ?? channelNamed(yield* all, name);
    return found ?? (yield* Effect.fail(notFound(name, [...declared(), ...shell.list().map(({ id }) => id)])));
  });

  const ask: ChannelParts["ask"] = ({ id, owner }, what, call, limitMs = ANSWER_MS) => {
    const failure = (why: string): Problem => ({
      code: "channel_failed",
      message: reporter.redact(`The channel "${id}" failed in ${what}: ${why}`),
      fix: `Check channels.${id} in the config, and the service that it names.`,
    });
    return Effect.tryPromise({
      try: async () => owner.enter(call),
      catch: (thrown) => failure(owner.explain(thrown).message),
    }).pipe(
      Effect.timeoutFail({ duration: limitMs, onTimeout: () => failure(`no answer in ${limitMs / 1000} s`) }),
      Effect.interruptible,
    );
  };

  const accountIds: ChannelParts["accountIds"] = (of) =>
    ask(of, "config.listAccountIds", () => {
      const cfg = config.current();
      const listed = of.plugin.config.listAccountIds(cfg).filter(isText);
      const chosen = of.plugin.config.defaultAccountId?.(cfg);
      return [...new Set([...listed.filter((id) => id === chosen), ...listed])];
    });

  const account = Effect.fnUntraced(function* (of: Channel, wanted?: string) {
    const ids = yield* accountIds(of);
    const accountId =
      wanted === undefined ? ids[0] : ids.find((id) => id.toLowerCase() === wanted.trim().toLowerCase());
    if (accountId === undefined) {
      return yield* Effect.fail<Problem>({
        code: "channel_account_not_found",
        message: `The channel "${of.id}" has no account${wanted === undefined ? "" : ` "${wanted}"`}.`,
        fix: ids.length > 0 ? `It has ${ids.join(", ")}.` : `Add one with "chela channels add --channel ${of.id}".`,
      });
    }
    return yield* ask(of, "config.resolveAccount", async (): Promise<Account> => {
      const cfg = config.current();
      const adapter = of.plugin.config;
      const account = await adapter.resolveAccount(cfg, accountId);
      const enabled =
        cfg.channels?.[of.id]?.enabled !== false && (adapter.isEnabled?.(account, cfg) ?? account?.enabled !== false);
      const configured = Boolean(adapter.isConfigured ? await adapter.isConfigured(account, cfg) : true);
      const unready = !enabled
        ? (adapter.disabledReason?.(account, cfg) ?? "disabled")
        : configured
          ? undefined
          : (adapter.unconfiguredReason?.(account, cfg) ?? "not configured");
      return { accountId, cfg, account, enabled: Boolean(enabled), configured, unready };
    });
  });

  const note: ChannelParts["note"] = ({ owner }, problem) => reporter.incident(about(owner, "error", problem));

  return { ...shell, channel, all, ask, accountIds, account, note } satisfies ChannelParts;
});

export const ownerAway = ({ channel, accountId }: AccountName, fix: string): Problem => ({
  code: "channel_owner_away",
  message: `The host that runs the account "${accountId}" of the channel "${channel}" cannot be reached from this one.`,
  fix,
});

export const outcomeUnknown = ({ channel }: AccountName): Problem => ({
  code: "channel_send_unknown",
  message: `The replica that runs the channel "${channel}" was given the message, and did not say whether it went.`,
  fix: "Look at the chat, and send it again if it is not there.",
});

export const notReady = ({ id }: Channel, { accountId, unready }: Pick<Account, "accountId" | "unready">): Problem => ({
  code: "channel_not_ready",
  message: `The account "${accountId}" of the channel "${id}" is not ready: ${unready}.`,
  fix: `Set it up with "chela channels add --channel ${id}", or under channels.${id} in the config.`,
});
