import type { RuntimeEnv } from "./channels.js";
import type { Awaitable, Open, OpenClawConfig, Untyped } from "./values.js";

export type DmPolicy = "pairing" | "allowlist" | "open" | "disabled";

export type GroupPolicy = "allowlist" | "open" | "disabled";

type Choices<Value> = { message: string; options: Array<{ value: Value; label: string; hint?: string }> };

export type WizardSelectParams<Value = string> = Open<Choices<Value> & { initialValue?: Value }>;

export type WizardMultiSelectParams<Value = string> = Open<Choices<Value> & { initialValues?: Value[] }>;

export type WizardTextParams = Open<{
  message: string;
  initialValue?: string;
  placeholder?: string;
  /** Gives what is wrong with an answer, which is then asked for again. */
  validate?: (value: string) => string | undefined;
  /** The answer is not shown. */
  sensitive?: boolean;
  signal?: AbortSignal;
}>;

export interface WizardProgress {
  update(message: string): void;
  stop(message?: string): void;
}

/** A question rejects with `WizardCancelledError` if the user gives up. */
export interface WizardPrompter {
  intro(title: string): Promise<void>;
  outro(message: string): Promise<void>;
  note(message: string, title?: string): Promise<void>;
  plain?(message: string): Promise<void>;
  select<Value>(params: WizardSelectParams<Value>): Promise<Value>;
  multiselect<Value>(params: WizardMultiSelectParams<Value>): Promise<Value[]>;
  text(params: WizardTextParams): Promise<string>;
  confirm(params: Open<{ message: string; initialValue?: boolean }>): Promise<boolean>;
  progress(label: string): WizardProgress;
}

export type InAccount = { cfg: OpenClawConfig; accountId: string };

/** What `channels add` was given. A channel may read keys of its own. */
export type ChannelSetupInput = Open<{
  name?: string;
  token?: string;
  tokenFile?: string;
  useEnv?: boolean;
  defaultTo?: string;
  allowFrom?: string[];
}>;

/** Which of a channel's own settings go with its first account, when it gains a second. */
export interface ChannelSetupPromotion {
  configPromotion?: "preserve-root";
  singleAccountKeysToMove?: readonly string[];
  namedAccountPromotionKeys?: readonly string[];
  resolveSingleAccountPromotionTarget?(params: { channel: Record<string, unknown> }): string | undefined;
}

export interface ChannelSetupAdapter<Input = ChannelSetupInput> extends ChannelSetupPromotion {
  accountKeyPolicy?: { canonicalAliasesRequireOwnField: string };
  resolveAccountId?(params: { cfg: OpenClawConfig; accountId?: string; input?: Input }): string;
  prepareAccountConfigInput?(params: InAccount & { input: Input; runtime: RuntimeEnv }): Awaitable<Input>;
  resolveBindingAccountId?(params: { cfg: OpenClawConfig; agentId: string; accountId?: string }): string | undefined;
  applyAccountName?(params: InAccount & { name?: string }): OpenClawConfig;
  /** Gives what is wrong with the input. */
  validateInput?(params: InAccount & { input: Input }): string | null;
  applyAccountConfig(params: InAccount & { input: Input }): OpenClawConfig;
  afterAccountConfigWritten?(
    params: InAccount & { previousCfg: OpenClawConfig; input: Input; runtime: RuntimeEnv },
  ): Awaitable<void>;
}

export type ChannelSetupField = {
  cli: { flags: string; negatedFlags?: string; description: string; defaultValue?: boolean | string };
} & (
  | { kind: "string" | "string-list"; sensitive?: boolean }
  | { kind: "boolean"; envVars?: readonly string[]; envVarMode?: "all" | "any" }
  | { kind: "integer" }
  | { kind: "choice"; choices: readonly string[] }
);

/** An adapter that declares its own flags. */
export interface ChannelSetupContract extends ChannelSetupAdapter<unknown> {
  kind: "channel-owned";
  metadata: { fields: ReadonlyArray<ChannelSetupField & { key: string }> };
  parseInput(input: unknown): { ok: true; value: unknown } | { ok: false; error: string };
}

export interface ChannelSetupDmPolicy {
  label: string;
  channel: string;
  policyKey: string;
  allowFromKey: string;
  resolveConfigKeys?(cfg: OpenClawConfig, accountId?: string): { policyKey: string; allowFromKey: string };
  getCurrent(cfg: OpenClawConfig, accountId?: string): DmPolicy;
  setPolicy(cfg: OpenClawConfig, policy: DmPolicy, accountId?: string): OpenClawConfig;
  promptAllowFrom?(params: {
    cfg: OpenClawConfig;
    prompter: WizardPrompter;
    accountId?: string;
  }): Promise<OpenClawConfig>;
}

type StatusQuery = { cfg: OpenClawConfig; accountId?: string };

type KnownStatus = StatusQuery & { configured: boolean };

export interface ChannelSetupWizardStatus {
  configuredLabel: string;
  unconfiguredLabel: string;
  configuredHint?: string;
  unconfiguredHint?: string;
  configuredScore?: number;
  unconfiguredScore?: number;
  resolveConfigured(params: StatusQuery): Awaitable<boolean>;
  resolveStatusLines?(params: KnownStatus): Awaitable<string[]>;
  resolveSelectionHint?(params: KnownStatus): Awaitable<string | undefined>;
  resolveQuickstartScore?(params: KnownStatus): Awaitable<number | undefined>;
}

/** `credentialValues` has the answers so far, by `inputKey`. */
export type InWizard = InAccount & { credentialValues: Partial<Record<string, string>> };

export type WizardHelp = { helpTitle?: string; helpLines?: string[] };

export interface ChannelSetupWizardNote {
  title: string;
  lines: string[];
  shouldShow?(params: InWizard): Awaitable<boolean>;
}

interface CredentialState {
  accountConfigured: boolean;
  hasConfiguredValue: boolean;
  resolvedValue?: string;
  envValue?: string;
}

export interface ChannelSetupWizardCredential extends WizardHelp {
  inputKey: string;
  providerHint: string;
  credentialLabel: string;
  preferredEnvVar?: string;
  envPrompt: string;
  keepPrompt: string;
  inputPrompt: string;
  allowEnv?(params: InAccount): boolean;
  inspect(params: InAccount): CredentialState;
  shouldPrompt?(params: InWizard & { currentValue?: string; state: CredentialState }): Awaitable<boolean>;
  applyUseEnv?(params: InAccount): Awaitable<OpenClawConfig>;
  applySet?(params: InWizard & { value: unknown; resolvedValue: string }): Awaitable<OpenClawConfig>;
}

export interface ChannelSetupWizardTextInput extends WizardHelp {
  inputKey: string;
  message: string;
  placeholder?: string;
  sensitive?: boolean;
  required?: boolean;
  applyEmptyValue?: boolean;
  confirmCurrentValue?: boolean;
  applyCurrentValue?: boolean;
  keepPrompt?: string | ((value: string) => string);
  currentValue?(params: InWizard): Awaitable<string | undefined>;
  initialValue?(params: InWizard): Awaitable<string | undefined>;
  shouldPrompt?(params: InWizard & { currentValue?: string }): Awaitable<boolean>;
  validate?(params: InWizard & { value: string }): string | undefined;
  normalizeValue?(params: InWizard & { value: string }): string;
  applySet?(params: InAccount & { value: string }): Awaitable<OpenClawConfig>;
}

export type ChannelSetupWizardAllowFromEntry = { input: string; resolved: boolean; id: string | null };

export interface ChannelSetupWizardAllowFrom extends WizardHelp {
  credentialInputKey?: string;
  message: string;
  placeholder: string;
  invalidWithoutCredentialNote: string;
  parseInputs?(raw: string): string[];
  parseId(raw: string): string | null;
  resolveEntries(params: InWizard & { entries: string[] }): Promise<ChannelSetupWizardAllowFromEntry[]>;
  apply(params: InAccount & { allowFrom: string[] }): Awaitable<OpenClawConfig>;
}

export interface ChannelSetupWizardGroupAccess extends WizardHelp {
  label: string;
  placeholder: string;
  skipAllowlistEntries?: boolean;
  currentPolicy(params: InAccount): GroupPolicy;
  currentEntries(params: InAccount): string[];
  updatePrompt(params: InAccount): boolean;
  setPolicy(params: InAccount & { policy: GroupPolicy }): OpenClawConfig;
  resolveAllowlist?(params: InWizard & { entries: string[]; prompter: Pick<WizardPrompter, "note"> }): Promise<unknown>;
  applyAllowlist?(params: InAccount & { resolved: Untyped }): OpenClawConfig;
}

type SetupOptions = Open<{ secretInputMode?: "plaintext" | "ref" }>;

type AtTerminal = { runtime: RuntimeEnv; prompter: WizardPrompter; options?: SetupOptions };

type Advance = Awaitable<Partial<Pick<InWizard, "cfg" | "credentialValues">> | void>;

/** The declarative form of `setupWizard`: the host asks the questions. */
export interface ChannelSetupWizard {
  channel: string;
  status: ChannelSetupWizardStatus;
  introNote?: ChannelSetupWizardNote;
  envShortcut?: {
    prompt: string;
    preferredEnvVar?: string;
    isAvailable(params: InAccount): boolean;
    apply(params: InAccount): Awaitable<OpenClawConfig>;
  };
  resolveAccountIdForConfigure?(params: {
    cfg: OpenClawConfig;
    prompter: WizardPrompter;
    options?: SetupOptions;
    accountOverride?: string;
    shouldPromptAccountIds: boolean;
    listAccountIds(cfg: OpenClawConfig): string[];
    defaultAccountId: string;
  }): Awaitable<string>;
  resolveShouldPromptAccountIds?(params: {
    cfg: OpenClawConfig;
    options?: SetupOptions;
    shouldPromptAccountIds: boolean;
  }): boolean;
  prepare?(params: InWizard & AtTerminal): Advance;
  stepOrder?: "credentials-first" | "text-first";
  credentials: ChannelSetupWizardCredential[];
  textInputs?: ChannelSetupWizardTextInput[];
  groupAccess?: ChannelSetupWizardGroupAccess;
  allowFrom?: ChannelSetupWizardAllowFrom;
  finalize?(params: InWizard & AtTerminal & { forceAllowFrom: boolean }): Advance;
  completionNote?: ChannelSetupWizardNote;
  dmPolicy?: ChannelSetupDmPolicy;
  disable?(cfg: OpenClawConfig): OpenClawConfig;
  onAccountRecorded?(accountId: string, options?: SetupOptions): void;
}

export type ChannelSetupContext = AtTerminal & {
  cfg: OpenClawConfig;
  accountOverrides: Partial<Record<string, string>>;
  shouldPromptAccountIds: boolean;
  forceAllowFrom: boolean;
};

/** A paused set-up is saved as far as it got. */
export type ChannelSetupResult = { cfg: OpenClawConfig; accountId?: string; completion?: "configured" | "paused" };

type Interactive = (
  context: ChannelSetupContext & { configured: boolean; label: string },
) => Promise<ChannelSetupResult | "skip">;

/** The imperative form of `setupWizard`, and the older `onboarding`: the channel asks the questions. */
export interface ChannelSetupWizardAdapter
  extends Pick<ChannelSetupWizard, "channel" | "dmPolicy" | "disable" | "onAccountRecorded"> {
  getStatus(
    context: Pick<ChannelSetupContext, "cfg" | "options" | "accountOverrides">,
  ): Promise<Open<{ channel: string; configured: boolean; statusLines: string[] }>>;
  configure(context: ChannelSetupContext): Promise<ChannelSetupResult>;
  configureInteractive?: Interactive;
  configureWhenConfigured?: Interactive;
  afterConfigWritten?(context: InAccount & { previousCfg: OpenClawConfig; runtime: RuntimeEnv }): Awaitable<void>;
}
