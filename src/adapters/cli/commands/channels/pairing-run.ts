import * as Effect from "effect/Effect";
import { type Problem, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { plainLine } from "../../../../domain/text.js";
import { Channels } from "../../../../services/channels/channels.js";
import type { Pairing, PairingScope } from "../../../../services/channels/pairing.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { toolHost } from "../../../presets/cli.js";
import { CliError } from "../../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";
import type { PairingFlags } from "./pairing.js";

const channelNeeded = (message: string, fix = "Name one channel, as an argument or with --channel.") =>
  new CliError({ code: "pairing_channel_needed", message, fix });

const soleChannel = Effect.fnUntraced(function* (pairing: Pairing) {
  const { channels = {} } = (yield* HostConfig).current();
  const ids = (yield* pairing.channels).filter((id) => Object.hasOwn(channels, id));
  if (ids.length === 1 && ids[0]) return ids[0];
  return yield* ids.length > 0
    ? channelNeeded(`These channels pair: ${ids.join(", ")}.`)
    : channelNeeded("No channel in the config pairs.", 'Set one up with "chela channels add", or name one.');
});

/** A host of its own on the store, so it needs no gateway. One that is running sees the change with its next message. */
const withPairing = <A>(
  invocation: Invocation,
  given: string | undefined,
  { channel = given, account }: PairingFlags,
  use: (pairing: Pairing, scope: PairingScope) => Effect.Effect<A, Problem>,
): Promise<{ readonly channel: string; readonly result: A }> => {
  if (given !== undefined && channel?.toLowerCase() !== given.toLowerCase()) {
    throw channelNeeded(`Two channels are named: "${given}" and "${channel}".`);
  }
  return runOn(
    toolHost(invocation.options),
    Effect.gen(function* () {
      yield* blameLivePlugins(invocation);
      const { pairing } = yield* (yield* Channels).engine;
      const scope = { channel: channel ?? (yield* soleChannel(pairing)), accountId: account };
      return {
        channel: scope.channel,
        result: yield* Effect.mapError(use(pairing, scope), (problem) => new CliError(problemOf(problem))),
      };
    }),
  );
};

const listApproved = async (invocation: Invocation, given: string | undefined, flags: PairingFlags) => {
  const { terminal } = invocation;
  const { channel, result } = await withPairing(invocation, given, flags, ({ approved }, scope) => approved(scope));
  if (terminal.wantsJson)
    return terminal.json({ channel, approved: result.map(({ accountId, entry }) => ({ accountId, entry })) });
  if (result.length === 0) return terminal.print(`Nobody has been approved on ${channel}.`);
  terminal.print(...table([["ACCOUNT", "SENDER"], ...result.map(({ accountId, entry }) => [accountId, entry])]));
};

export const list = async (invocation: Invocation, given: string | undefined, flags: PairingFlags): Promise<void> => {
  if (flags.approved) return listApproved(invocation, given, flags);
  const { terminal } = invocation;
  const { channel, result } = await withPairing(invocation, given, flags, ({ pending }, scope) => pending(scope));
  if (terminal.wantsJson) {
    const requests = result.map(({ id, code, createdAt, lastSeenAt, meta }) => ({
      id,
      code,
      createdAt,
      lastSeenAt,
      meta,
    }));
    return terminal.json({ channel, requests });
  }
  if (result.length === 0) return terminal.print(`Nobody is waiting on ${channel}.`);
  const rows = result.map(({ code, accountId, id, createdAt, meta: { accountId: _same, ...meta } }) => [
    code,
    accountId,
    id,
    createdAt.replace(/\.\d+/, ""),
    Object.keys(meta).length > 0 ? clip(JSON.stringify(meta), 80) : "",
  ]);
  terminal.print(...table([["CODE", "ACCOUNT", "SENDER", "ASKED", "DETAILS"], ...rows]));
};

export const approve = async (invocation: Invocation, given: string | undefined, code: string, flags: PairingFlags) => {
  const { terminal } = invocation;
  const { result } = await withPairing(invocation, given, flags, (pairing, scope) =>
    pairing.approve(scope, code, { notify: flags.notify, bootstrapCommandOwner: flags.owner }),
  );
  const { channel, accountId, entry, request, notification, commandOwnerBootstrap, problems } = result;
  const warn = (line: string) => process.stderr.write(`warning: ${plainLine(line)}\n`);
  if (commandOwnerBootstrap === "unavailable") warn("The sender is approved, but has not been made the command owner.");
  if (notification === "failed") warn("The sender is approved, but has not been told.");
  if (notification === "unsupported") warn(`The channel "${channel}" has no way to tell the sender.`);
  for (const { message, code } of problems) warn(`${message} [${code}]`);
  if (terminal.wantsJson) {
    return terminal.json({ channel, accountId, senderId: request.id, entry, notification, commandOwnerBootstrap });
  }
  terminal.print(`Approved ${plainLine(request.id)} on ${channel}, account ${accountId}.`);
  if (commandOwnerBootstrap === "configured") {
    terminal.print("There was no command owner, so commands.ownerAllowFrom now names this sender.");
  }
};

export const dismiss = async (invocation: Invocation, given: string | undefined, code: string, flags: PairingFlags) => {
  const { terminal } = invocation;
  const { result } = await withPairing(invocation, given, flags, (pairing, scope) => pairing.dismiss(scope, code));
  const { channel, accountId, id } = result;
  if (terminal.wantsJson) return terminal.json({ channel, accountId, senderId: id });
  terminal.print(`Dismissed ${plainLine(id)} on ${channel}, account ${accountId}.`);
};

export const revoke = async (
  invocation: Invocation,
  given: string | undefined,
  sender: string,
  flags: PairingFlags,
) => {
  const { terminal } = invocation;
  const { channel, result } = await withPairing(invocation, given, flags, (pairing, scope) =>
    pairing.revoke(scope, sender),
  );
  if (result.length === 0) {
    throw new CliError({
      code: "pairing_sender_not_found",
      message: `${JSON.stringify(sender)} has not been approved on "${channel}".`,
      fix: `See "chela pairing list ${channel} --approved". A sender in the config's allowFrom is removed there.`,
    });
  }
  if (terminal.wantsJson)
    return terminal.json({ channel, revoked: result.map(({ accountId, entry }) => ({ accountId, entry })) });
  terminal.print(
    ...result.map(({ accountId, entry }) => `Revoked ${plainLine(entry)} on ${channel}, account ${accountId}.`),
    "If the config names this sender too, in allowFrom or commands.ownerAllowFrom, that still holds.",
  );
};
