import * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { applyEdits, setEnabled } from "../../../../domain/installs/config-edits.js";
import { atTerminal } from "../../../approvals/terminal-approver.js";
import { normalizeAccountId } from "../../../plugin-sdk/account-id.js";
import { catalogHost } from "../../../presets/cli.js";
import { findOffer, listOffers } from "../../../setup/channels/offers.js";
import { defaultAccountOf, openSession, refusal, type Session } from "../../../setup/channels/session.js";
import { callGateway } from "../../client/call.js";
import { type Invocation, runOn } from "../../invocation.js";

export interface AccountFlags {
  readonly channel?: string;
  readonly account?: string;
  readonly delete?: boolean;
  readonly verbose?: boolean;
}

const unnamed = () => refusal("request_invalid", "No channel is named.", "Add --channel <id>.");

const unsupported = ({ id }: Session, what: string) =>
  refusal(
    "channel_setup_unsupported",
    `The channel "${id}" has no way to ${what}.`,
    `Edit channels.${id} in the config.`,
  );

const existingAccount = ({ id, channel }: Session, cfg: OpenClawConfig, asked: string | undefined): string => {
  const known = channel.config.listAccountIds(cfg);
  const wanted = asked ?? defaultAccountOf(channel, cfg);
  const found = known.find((one) => one === wanted) ?? known.find((one) => one === normalizeAccountId(wanted));
  if (found !== undefined) return found;
  const fix = known.length > 0 ? `It has: ${known.join(", ")}.` : `Add one with "chela channels add ${id}".`;
  throw refusal("channel_account_not_found", `The channel "${id}" has no account "${wanted}".`, fix);
};

const answer = ({ terminal }: Invocation, json: object, text: string): void =>
  terminal.wantsJson ? terminal.json(json) : terminal.print(text);

export const remove = (invocation: Invocation, flags: AccountFlags): Promise<void> =>
  runOn(
    catalogHost(invocation.options),
    Effect.gen(function* () {
      if (flags.channel === undefined) return yield* unnamed();
      const session = yield* openSession(yield* findOffer(yield* listOffers, flags.channel), "setup-only", invocation);
      const { id, label, channel, runtime, prompter, call } = session;
      const prevCfg = session.read();
      if (getIn(prevCfg, ["channels", id]) === undefined && (flags.delete || !session.plugin.channelInUse)) {
        return yield* refusal(
          "channel_account_not_found",
          `The config has no channels.${id}.`,
          'See "chela channels list".',
        );
      }
      const accountId = yield* call(() => existingAccount(session, prevCfg, flags.account));
      const account = `the ${label} account "${accountId}"`;
      if (!channel.config[flags.delete ? "deleteAccount" : "setAccountEnabled"]) {
        return yield* unsupported(session, `${flags.delete ? "delete" : "disable"} an account`);
      }
      const asks = !flags.delete && atTerminal();
      if (asks && !(yield* call(() => prompter.confirm({ message: `Disable ${account}?` })))) {
        return answer(invocation, { channel: id }, "Nothing was changed.");
      }
      const edit = { cfg: session.read(), accountId };
      const edited = yield* call(() =>
        flags.delete
          ? channel.config.deleteAccount?.(edit)
          : channel.config.setAccountEnabled?.({ ...edit, enabled: false }),
      );
      const nextCfg = yield* session.save(prevCfg, edited);
      yield* session.followUp(() =>
        flags.delete
          ? channel.lifecycle?.onAccountRemoved?.({ prevCfg, accountId, runtime })
          : channel.lifecycle?.onAccountConfigChanged?.({ prevCfg, nextCfg, accountId, runtime }),
      );
      const json = { channel: id, accountId, deleted: flags.delete === true };
      answer(invocation, json, `${flags.delete ? "Deleted" : "Disabled"} ${account}.`);
    }),
  );

/** Whether a running gateway has done it. That there is none is no fault. */
const askGateway = (invocation: Invocation, method: string, params: object): Effect.Effect<boolean> =>
  Effect.isSuccess(Effect.tryPromise(() => callGateway(invocation, {}, method, params)));

/** Signing in and out needs the full entry. With no channel named, it is the only one that is in use. */
const openForAuth = (invocation: Invocation, { channel }: AccountFlags) =>
  Effect.gen(function* () {
    const offers = yield* listOffers;
    const inUse = offers.filter(({ plugin }) => plugin.enablement.enabled && plugin.channelInUse);
    const name = channel ?? (inUse.length === 1 ? inUse[0]?.id : undefined);
    if (name === undefined) return yield* unnamed();
    return yield* openSession(yield* findOffer(offers, name), "discovery", invocation);
  });

export const login = (invocation: Invocation, flags: AccountFlags): Promise<void> =>
  runOn(
    catalogHost(invocation.options),
    Effect.gen(function* () {
      const session = yield* openForAuth(invocation, flags);
      const { id, label, plugin, channel, runtime, call } = session;
      if (!channel.auth?.login) return yield* unsupported(session, "sign in");
      const cfg = session.read();
      const accountId = flags.account ?? (yield* call(() => defaultAccountOf(channel, cfg)));
      const verbose = flags.verbose === true;
      yield* call(() => channel.auth.login({ cfg, accountId, runtime, verbose, channelInput: flags.channel ?? id }));
      // The sign-in may be kept outside the config, and a channel starts only if the config names it.
      const now = session.read();
      const edits = [
        ...(plugin.enablement.enabled ? [] : [setEnabled(plugin.entryPath, true)]),
        ...(getIn(now, ["channels", id]) === undefined ? [setEnabled(["channels", id], true)] : []),
      ];
      if (edits.length > 0) yield* session.save(now, applyEdits(now, edits));
      const reloaded = yield* askGateway(invocation, "plugins.reload", { plugins: [{ pluginId: plugin.id }] });
      const advice = reloaded ? "The gateway has taken it up." : "It takes effect when the gateway next starts.";
      answer(invocation, { channel: id, accountId }, `Signed in to ${label}. ${advice}`);
    }),
  );

export const logout = (invocation: Invocation, flags: AccountFlags): Promise<void> =>
  runOn(
    catalogHost(invocation.options),
    Effect.gen(function* () {
      const session = yield* openForAuth(invocation, flags);
      const { id, label, channel, runtime, call } = session;
      if (!channel.gateway?.logoutAccount) return yield* unsupported(session, "sign out");
      const cfg = session.read();
      const accountId = yield* call(() => existingAccount(session, cfg, flags.account));
      const stopped = yield* askGateway(invocation, "channels.stop", { channel: id, accountId });
      const result: unknown = yield* call(() =>
        channel.gateway?.logoutAccount({
          cfg,
          accountId,
          account: channel.config.resolveAccount(cfg, accountId),
          runtime,
        }),
      );
      const cleared = getIn(result, ["cleared"]) === true;
      const loggedOut = (getIn(result, ["loggedOut"]) ?? cleared) === true;
      const lines = [
        `${cleared ? "Cleared the" : "There was no"} saved sign-in of the ${label} account "${accountId}".`,
        ...(loggedOut ? [] : ["It may have other credentials, as in the environment."]),
        stopped ? "The gateway has stopped it." : "No gateway has stopped it. Restart any that is running.",
      ];
      answer(invocation, { channel: id, accountId, cleared, loggedOut }, lines.join("\n"));
    }),
  );
