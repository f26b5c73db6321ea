import type {
  ChannelSetupDmPolicy,
  ChannelSetupWizard,
  ChannelSetupWizardAdapter,
  DmPolicy,
} from "../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import { sectionOf } from "../../plugin-sdk/lib/setup/sections.js";
import type { Change } from "./apply-input.js";
import { asAdapter } from "./declarative-wizard.js";
import { defaultAccountOf, refusal, type Session } from "./session.js";

const DM_POLICIES: Array<{ value: DmPolicy; label: string }> = [
  { value: "pairing", label: "Those whom you approve, by a code that they are sent" },
  { value: "allowlist", label: "Only those on a list" },
  { value: "open", label: "Anyone" },
  { value: "disabled", label: "Nobody" },
];

const askDmPolicy = async ({ prompter }: Session, step: ChannelSetupDmPolicy, { cfg, accountId }: Change) => {
  const initialValue = step.getCurrent(cfg, accountId);
  const policy = await prompter.select({
    message: "Who may send direct messages?",
    options: DM_POLICIES,
    initialValue,
  });
  const next = policy === initialValue ? cfg : step.setPolicy(cfg, policy, accountId);
  return (policy === "allowlist" && (await step.promptAllowFrom?.({ cfg: next, prompter, accountId }))) || next;
};

/** Runs a channel's wizard, in any of its forms. It gives nothing if the wizard has nothing to save. */
export const runWizard = async (session: Session, cfg: OpenClawConfig): Promise<Change | undefined> => {
  const { id, channel, label, prompter, runtime } = session;
  const given: ChannelSetupWizard | ChannelSetupWizardAdapter | undefined = channel.setupWizard ?? channel.onboarding;
  if (!given) {
    const fix = channel.auth?.login
      ? `Run "chela channels login --channel ${id}".`
      : `Use the flags of "chela channels add ${id} --help", or write channels.${id} in the config.`;
    throw refusal("channel_setup_unsupported", `The channel "${id}" has no wizard.`, fix);
  }
  const wizard = "configure" in given ? given : asAdapter(session, given);
  // The first account needs no name.
  const shouldPromptAccountIds = Object.keys(sectionOf(cfg, id)).length > 0;
  const context = {
    cfg,
    runtime,
    prompter,
    options: {},
    accountOverrides: {},
    shouldPromptAccountIds,
    forceAllowFrom: false,
  };
  const { configured, statusLines } = await wizard.getStatus(context);
  await prompter.intro(statusLines?.join("\n") || label);
  const interactive = wizard.configureInteractive ?? (configured ? wizard.configureWhenConfigured : undefined);
  const result = await (interactive?.call(wizard, { ...context, configured, label }) ?? wizard.configure(context));
  if (result === "skip") return undefined;
  const accountId = result.accountId ?? defaultAccountOf(channel, result.cfg);
  const change = { cfg: result.cfg, accountId };
  if (result.completion === "paused") return change;
  wizard.onAccountRecorded?.(accountId, context.options);
  return {
    accountId,
    cfg: wizard.dmPolicy ? await askDmPolicy(session, wizard.dmPolicy, change) : result.cfg,
    afterWrite: (written) => wizard.afterConfigWritten?.({ ...written, accountId, runtime }),
  };
};
