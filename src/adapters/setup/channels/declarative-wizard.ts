/** Asks the questions that a declarative `setupWizard` lists. */
import type {
  ChannelSetupContext,
  ChannelSetupInput,
  ChannelSetupWizard,
  ChannelSetupWizardAdapter,
  ChannelSetupWizardCredential,
  ChannelSetupWizardNote,
  ChannelSetupWizardTextInput,
  InWizard,
  WizardHelp,
} from "../../../domain/contract/channel-setup.js";
import { normalizeAccountId } from "../../plugin-sdk/account-id.js";
import { splitSetupEntries } from "../../plugin-sdk/lib/setup/entries.js";
import {
  promptAccountId,
  promptChannelAccessConfig,
  promptResolvedAllowFrom,
  required,
} from "../../plugin-sdk/lib/setup/questions.js";
import { runSingleChannelSecretStep } from "../../plugin-sdk/lib/setup/secrets.js";
import { applyInput, makeRoomFor } from "./apply-input.js";
import { defaultAccountOf, type Session } from "./session.js";

/** One run of a wizard, for one account. `state` is what each step is shown, and what it changes. */
class Interview {
  constructor(
    private readonly session: Session,
    private readonly wizard: ChannelSetupWizard,
    private readonly state: InWizard,
  ) {}

  async run({ runtime, prompter, options, forceAllowFrom }: ChannelSetupContext) {
    const { wizard, state } = this;
    const usesEnv = await this.offerEnv();
    if (!usesEnv) await this.tell(wizard.introNote);
    this.advance(await wizard.prepare?.({ ...state, runtime, prompter, options }));
    if (!usesEnv) {
      const secrets = (wizard.credentials ?? []).map((step) => () => this.askSecret(step));
      const texts = (wizard.textInputs ?? []).map((step) => () => this.askText(step));
      for (const ask of wizard.stepOrder === "text-first" ? [...texts, ...secrets] : [...secrets, ...texts])
        await ask();
    }
    await this.askGroups();
    // With a DM policy, the list is asked for only if the user chooses that policy.
    if (forceAllowFrom || !wizard.dmPolicy) await this.askSenders();
    this.advance(await wizard.finalize?.({ ...state, runtime, prompter, options, forceAllowFrom }));
    await this.tell(wizard.completionNote);
    return { cfg: state.cfg, accountId: state.accountId };
  }

  private advance(step: Partial<Pick<InWizard, "cfg" | "credentialValues">> | void): void {
    this.state.cfg = step?.cfg ?? this.state.cfg;
    Object.assign(this.state.credentialValues, step?.credentialValues);
  }

  private async tell(note: ChannelSetupWizardNote | undefined): Promise<void> {
    if (note && ((await note.shouldShow?.(this.state)) ?? true))
      await this.help({ helpTitle: note.title, helpLines: note.lines });
  }

  private async help({ helpTitle, helpLines }: WizardHelp): Promise<void> {
    if (helpLines?.length) await this.session.prompter.note(helpLines.join("\n"), helpTitle);
  }

  /** For a step that does not say how to store its answer. */
  private async throughAdapter(input: ChannelSetupInput) {
    return (await applyInput(this.session, this.state.cfg, this.state.accountId, input)).cfg;
  }

  private async offerEnv(): Promise<boolean> {
    const { envShortcut: shortcut } = this.wizard;
    if (!shortcut?.isAvailable(this.state)) return false;
    if (!(await this.session.prompter.confirm({ message: shortcut.prompt, initialValue: true }))) return false;
    this.state.cfg = await shortcut.apply(this.state);
    return true;
  }

  private async askSecret(step: ChannelSetupWizardCredential): Promise<void> {
    const { state } = this;
    const known = step.inspect(state);
    let value = known.resolvedValue?.trim();
    if ((await step.shouldPrompt?.({ ...state, currentValue: value, state: known })) ?? true) {
      const answer = await runSingleChannelSecretStep({
        ...step,
        ...known,
        cfg: state.cfg,
        prompter: this.session.prompter,
        hasConfigToken: known.hasConfiguredValue,
        allowEnv: step.allowEnv?.(state) ?? false,
        onMissingConfigured: () => this.help(step),
        applyUseEnv: () => step.applyUseEnv?.(state) ?? this.throughAdapter({ useEnv: true }),
        applySet: (_cfg, given, resolvedValue) => {
          this.session.conceal(resolvedValue);
          const applied = step.applySet?.({ ...state, value: given, resolvedValue });
          return applied ?? this.throughAdapter({ [step.inputKey]: given, useEnv: false });
        },
      });
      state.cfg = answer.cfg;
      value = answer.resolvedValue ?? value;
    }
    state.credentialValues[step.inputKey] = value || undefined;
  }

  private async askText(step: ChannelSetupWizardTextInput): Promise<void> {
    const { state } = this;
    const { prompter } = this.session;
    const { inputKey, message, sensitive, keepPrompt } = step;
    const take = async (value: string | undefined, isStored: boolean | undefined): Promise<void> => {
      if (isStored && value !== undefined) {
        state.cfg = await (step.applySet?.({ ...state, value }) ?? this.throughAdapter({ [inputKey]: value }));
      }
      state.credentialValues[inputKey] = value || undefined;
    };
    const current = state.credentialValues[inputKey]?.trim() || (await step.currentValue?.(state))?.trim() || undefined;
    if (sensitive && current) this.session.conceal(current);
    if (!((await step.shouldPrompt?.({ ...state, currentValue: current })) ?? true)) {
      return take(current, step.applyCurrentValue);
    }
    await this.help(step);
    if (current && step.confirmCurrentValue !== false) {
      const shown = sensitive ? "hidden" : current;
      const question = typeof keepPrompt === "function" ? keepPrompt(shown) : keepPrompt;
      if (await prompter.confirm({ message: question ?? `${message}: keep it (${shown})?`, initialValue: true })) {
        return take(current, step.applyCurrentValue);
      }
    }
    const typed = await prompter.text({
      message,
      sensitive,
      placeholder: step.placeholder,
      initialValue: sensitive ? undefined : ((await step.initialValue?.(state)) ?? current),
      validate: (value) =>
        (step.required === false ? undefined : required(value)) ?? step.validate?.({ ...state, value: value.trim() }),
    });
    const value = typed.trim();
    if (!value) return take(value, step.applyEmptyValue);
    return take((step.normalizeValue?.({ ...state, value }) ?? value).trim(), true);
  }

  private async askGroups(): Promise<void> {
    const { state } = this;
    const { prompter } = this.session;
    const step = this.wizard.groupAccess;
    if (!step) return;
    await this.help(step);
    const answer = await promptChannelAccessConfig({
      ...step,
      prompter,
      currentPolicy: step.currentPolicy(state),
      currentEntries: step.currentEntries(state),
      updatePrompt: step.updatePrompt(state),
    });
    if (!answer) return;
    const { policy, entries } = answer;
    state.cfg = step.setPolicy({ ...state, policy });
    if (policy !== "allowlist" || step.skipAllowlistEntries || !step.applyAllowlist) return;
    const resolved = (await step.resolveAllowlist?.({ ...state, entries, prompter })) ?? entries;
    state.cfg = step.applyAllowlist({ ...state, resolved });
  }

  private async askSenders(): Promise<void> {
    const { state, wizard } = this;
    const { prompter, channel, label } = this.session;
    const step = wizard.allowFrom;
    if (!step || !(await prompter.confirm({ message: "Name the senders who may write?", initialValue: true }))) return;
    await this.help(step);
    const allowFrom = await promptResolvedAllowFrom({
      ...step,
      prompter,
      label: step.helpTitle ?? label,
      existing: channel.config.resolveAllowFrom?.(state) ?? [],
      token: state.credentialValues[step.credentialInputKey ?? wizard.credentials?.[0]?.inputKey ?? ""],
      parseInputs: step.parseInputs ?? splitSetupEntries,
      invalidWithoutTokenNote: step.invalidWithoutCredentialNote,
      resolveEntries: async ({ entries }) => step.resolveEntries({ ...state, entries }),
    });
    state.cfg = await step.apply({ ...state, allowFrom });
  }
}

const askAccount = async (session: Session, wizard: ChannelSetupWizard, context: ChannelSetupContext) => {
  const { cfg, prompter, options } = context;
  const asked = { cfg, options, shouldPromptAccountIds: context.shouldPromptAccountIds };
  const question = {
    ...asked,
    prompter,
    accountOverride: context.accountOverrides[session.id],
    shouldPromptAccountIds: wizard.resolveShouldPromptAccountIds?.(asked) ?? asked.shouldPromptAccountIds,
    listAccountIds: (config: typeof cfg) => session.channel.config.listAccountIds(config),
    defaultAccountId: defaultAccountOf(session.channel, cfg),
  };
  if (wizard.resolveAccountIdForConfigure) return wizard.resolveAccountIdForConfigure(question);
  if (question.accountOverride) return normalizeAccountId(question.accountOverride);
  return question.shouldPromptAccountIds
    ? promptAccountId({ ...question, label: session.label })
    : question.defaultAccountId;
};

/** The wizard in its imperative form. */
export const asAdapter = (session: Session, wizard: ChannelSetupWizard): ChannelSetupWizardAdapter => ({
  ...wizard,
  getStatus: async ({ cfg, accountOverrides }) => {
    const { status, channel } = wizard;
    const query = { cfg, accountId: accountOverrides[session.id] };
    const configured = await status.resolveConfigured(query);
    const line = `${session.label}: ${configured ? status.configuredLabel : status.unconfiguredLabel}`;
    return {
      channel,
      configured,
      statusLines: (await status.resolveStatusLines?.({ ...query, configured })) ?? [line],
    };
  },
  configure: async (context) => {
    const accountId = await askAccount(session, wizard, context);
    const cfg = makeRoomFor(session, context.cfg, accountId);
    return new Interview(session, wizard, { cfg, accountId, credentialValues: {} }).run(context);
  },
});
