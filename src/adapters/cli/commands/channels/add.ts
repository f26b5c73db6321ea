import type { Command } from "commander";
import * as Effect from "effect/Effect";
import { secretsIn } from "../../../../domain/config/redaction.js";
import type { ChannelSetupContract, ChannelSetupInput } from "../../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isRecord, isText } from "../../../../domain/data.js";
import { applyEdits, setEnabled } from "../../../../domain/installs/config-edits.js";
import { atTerminal } from "../../../approvals/terminal-approver.js";
import { keyOfFlags } from "../../../plugin-sdk/lib/setup/contract.js";
import { createTerminalPrompter } from "../../../plugin-sdk/lib/setup/terminal-prompter.js";
import { catalogHost } from "../../../presets/cli.js";
import { applyInput } from "../../../setup/channels/apply-input.js";
import { channelOptions, readFlags } from "../../../setup/channels/flags.js";
import { findOffer, listOffers } from "../../../setup/channels/offers.js";
import { CANCELLED, type Offer, openSession, refusal, type Session } from "../../../setup/channels/session.js";
import { runWizard } from "../../../setup/channels/wizard.js";
import { type Invocation, runOn } from "../../invocation.js";

type AddFlags = { channel?: string; account?: string; name?: string; help?: boolean };

/** A contract's `--use-env` names the variables that it relies on. */
const checkEnvFlags = ({ channel }: Session, input: ChannelSetupInput): void => {
  for (const field of (channel.setupContract as ChannelSetupContract | undefined)?.metadata.fields ?? []) {
    const given = input[field.key];
    if (field.kind !== "boolean" || given !== true || !field.envVars?.length) continue;
    const unset = field.envVars.filter((name) => !isText(process.env[name]));
    if (unset.length < (field.envVarMode === "any" ? field.envVars.length : 1)) continue;
    const fix = `Set ${unset.join(field.envVarMode === "any" ? " or " : " and ")}, here and for the gateway.`;
    throw refusal("channel_setup_refused", `${field.cli.flags} needs variables that are not set.`, fix);
  }
};

const byFlags = async (session: Session, cfg: OpenClawConfig, flags: AddFlags, args: ReadonlyArray<string>) => {
  const { input, guesses } = readFlags(session, args);
  if (flags.name !== undefined) input.name = flags.name;
  const fields: ChannelSetupContract["metadata"]["fields"] = session.channel.setupContract?.metadata.fields ?? [];
  const sensitive = fields.filter((field) => getIn(field, ["sensitive"])).map(({ key }) => input[key]);
  [...secretsIn(input), ...secretsIn(sensitive, true)].forEach(session.conceal);
  checkEnvFlags(session, input);
  const read = new Set<unknown>();
  const get = (target: object, key: PropertyKey): unknown => read.add(key) && Reflect.get(target, key);
  const change = await applyInput(session, cfg, flags.account, guesses.length > 0 ? new Proxy(input, { get }) : input);
  const unread = guesses.filter((flag) => !read.has(keyOfFlags(flag)));
  if (unread.length === 0) return change;
  const message = `The channel "${session.id}" has no use for ${unread.join(", ")}.`;
  throw refusal("request_invalid", message, "Check the spelling, or write the setting in the config.");
};

const askForChannel = (offers: ReadonlyArray<Offer>) => {
  const options = offers
    .filter(({ id }, index) => offers.findIndex((other) => other.id === id) === index)
    .map(({ id, plugin }) => ({ value: id, label: id, hint: plugin.channel?.label }));
  return options.length === 0
    ? refusal("channel_not_found", "No plugin declares a channel.", 'Install one with "chela plugins install".')
    : Effect.tryPromise({
        try: () => createTerminalPrompter().select({ message: "Which channel?", options }),
        catch: () => refusal(...CANCELLED),
      });
};

export const add = async (invocation: Invocation, command: Command): Promise<void> => {
  const { terminal } = invocation;
  const flags = command.opts<AddFlags>();
  const args = [...command.args];
  const positional = args[0]?.startsWith("-") ? undefined : args.shift();
  const named = flags.channel ?? positional;
  const isGuided = args.length === 0 && flags.account === undefined && flags.name === undefined;
  if (flags.help && named === undefined) return command.outputHelp();
  if (positional !== undefined && positional !== named) {
    throw refusal("request_invalid", "Two channels are named.", "Name one: first, or with --channel.");
  }
  if (!isGuided && named === undefined) throw refusal("request_invalid", "No channel is named.", "Add --channel <id>.");

  const work = Effect.gen(function* () {
    const offers = yield* listOffers;
    const chosen = named === undefined ? undefined : yield* findOffer(offers, named);
    if (isGuided && !flags.help && !atTerminal()) {
      const fix = `Run it at a terminal, or use the flags of "chela channels add ${chosen?.id ?? "<channel>"} --help".`;
      return yield* refusal("request_invalid", "The wizard needs a terminal, and there is none.", fix);
    }
    const offer = chosen ?? (yield* findOffer(offers, yield* askForChannel(offers)));
    const session = yield* openSession(offer, "setup-only", invocation);
    const { id, plugin, channel, runtime, call } = session;
    if (flags.help) {
      const isTaken = ({ long }: { long?: string }): boolean => command.options.some((own) => own.long === long);
      for (const option of yield* call(() => channelOptions(session))) if (!isTaken(option)) command.addOption(option);
      return command.outputHelp();
    }

    const prevCfg = session.read();
    const change = yield* call(() =>
      isGuided ? runWizard(session, session.read()) : byFlags(session, session.read(), flags, args),
    );
    if (!change) return terminal.wantsJson ? terminal.json({ channel: id }) : terminal.print("Nothing was changed.");
    const { accountId } = change;
    const enabling = plugin.enablement.enabled || !isRecord(change.cfg) ? [] : [setEnabled(plugin.entryPath, true)];
    const cfg = yield* session.save(prevCfg, applyEdits(change.cfg, enabling));
    yield* session.followUp(async () => {
      await channel.lifecycle?.onAccountConfigChanged?.({ prevCfg, nextCfg: cfg, accountId, runtime });
      await change.afterWrite?.({ previousCfg: prevCfg, cfg });
    });
    if (terminal.wantsJson) return terminal.json({ channel: id, accountId });
    terminal.print(`Saved the ${session.label} account "${accountId}". A running gateway takes it up by itself.`);
  });
  await runOn(catalogHost(invocation.options), work);
};
