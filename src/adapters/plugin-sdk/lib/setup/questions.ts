/** Questions that many wizards ask. */
import type { ChannelSetupDmPolicy, GroupPolicy, WizardPrompter } from "../../../../domain/contract/channel-setup.js";
import type { Awaitable, OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeAccountId } from "../../account-id.js";
import {
  type Entries,
  mergeAllowFromEntries,
  type ParsedEntries,
  resolveParsedAllowFromEntries,
  resolveSetupAccountId,
  splitSetupEntries,
} from "./entries.js";
import { patchBesideDmBlock, setTopLevelChannelAllowFrom } from "./policies.js";
import { sectionOf } from "./sections.js";

export class WizardCancelledError extends Error {
  override readonly name = "WizardCancelledError";

  /** The host's prompter throws its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "WizardCancelledError";
  }

  constructor(message = "The set-up was cancelled.") {
    super(message);
  }
}

export const required = (answer: string | undefined): string | undefined =>
  answer?.trim() ? undefined : "This needs an answer.";

/** A plugin's own tests choose this value to add an account. */
const NEW_ACCOUNT = "__new__";

export const promptAccountId = async (params: {
  cfg: OpenClawConfig;
  prompter: WizardPrompter;
  label: string;
  currentId?: string;
  listAccountIds: (cfg: OpenClawConfig) => string[];
  defaultAccountId: string;
}): Promise<string> => {
  const { prompter, label } = params;
  const existing = params.listAccountIds(params.cfg).map((id) => ({ value: id, label: id }));
  const choice = await prompter.select({
    message: `Which ${label} account?`,
    options: [...existing, { value: NEW_ACCOUNT, label: "A new one" }],
    initialValue: params.currentId?.trim() || params.defaultAccountId || normalizeAccountId(""),
  });
  if (choice !== NEW_ACCOUNT) return normalizeAccountId(choice);
  const typed = await prompter.text({ message: "An id for the account", validate: required });
  const id = normalizeAccountId(typed);
  if (id !== typed.trim()) await prompter.note(`Its id will be "${id}".`, label);
  return id;
};

/** Asks which groups are served. It gives nothing if the user leaves that as it is. */
export const promptChannelAccessConfig = async (params: {
  prompter: WizardPrompter;
  label: string;
  currentPolicy?: GroupPolicy;
  currentEntries?: string[];
  placeholder?: string;
  allowOpen?: boolean;
  allowDisabled?: boolean;
  skipAllowlistEntries?: boolean;
  defaultPrompt?: boolean;
  updatePrompt?: boolean;
}): Promise<{ policy: GroupPolicy; entries: string[] } | null> => {
  const { prompter, label, placeholder, currentEntries = [] } = params;
  const message = `${params.updatePrompt ? "Change" : "Choose"} which ${label} are served?`;
  const initialValue = params.defaultPrompt ?? currentEntries.length === 0;
  if (!(await prompter.confirm({ message, initialValue }))) return null;
  const policy = await prompter.select<GroupPolicy>({
    message: label,
    options: [
      { value: "allowlist", label: "Only those on a list" },
      ...(params.allowOpen === false ? [] : [{ value: "open" as const, label: "All" }]),
      ...(params.allowDisabled === false ? [] : [{ value: "disabled" as const, label: "None" }]),
    ],
    initialValue: params.currentPolicy ?? "allowlist",
  });
  if (policy !== "allowlist" || params.skipAllowlistEntries) return { policy, entries: [] };
  const typed = await prompter.text({
    message: `${label}, with commas between them`,
    placeholder,
    initialValue: currentEntries.join(", ") || undefined,
  });
  return { policy, entries: splitSetupEntries(typed) };
};

const firstOf = ([first]: Entries): string | undefined => (first ? String(first) : undefined);

interface ParsedQuestion {
  noteTitle?: string;
  noteLines?: string[];
  message: string;
  placeholder: string;
  parseEntries: (raw: string) => ParsedEntries;
  /** Without it, the answer replaces the list. */
  mergeEntries?: (params: { existing: Array<string | number>; parsed: string[] }) => string[];
}

interface AccountList<Config> {
  getExistingAllowFrom: (params: { cfg: Config; accountId: string }) => Array<string | number>;
  applyAllowFrom: (params: { cfg: Config; accountId: string; allowFrom: string[] }) => Awaitable<Config>;
}

export const promptParsedAllowFromForAccount = async <Config extends OpenClawConfig>(
  params: ParsedQuestion &
    AccountList<Config> & {
      cfg: Config;
      accountId?: string;
      defaultAccountId: string;
      prompter: Pick<WizardPrompter, "note" | "text">;
    },
): Promise<Config> => {
  const { cfg, prompter, message, placeholder, noteTitle, noteLines } = params;
  const accountId = resolveSetupAccountId(params);
  const existing = params.getExistingAllowFrom({ cfg, accountId });
  if (noteTitle && noteLines?.length) await prompter.note(noteLines.join("\n"), noteTitle);
  const typed = await prompter.text({
    message,
    placeholder,
    initialValue: firstOf(existing),
    validate: (answer) => required(answer) ?? params.parseEntries(answer.trim()).error,
  });
  const parsed = params.parseEntries(typed).entries;
  const allowFrom = params.mergeEntries?.({ existing, parsed }) ?? mergeAllowFromEntries([], parsed);
  return params.applyAllowFrom({ cfg, accountId, allowFrom });
};

export type PromptAllowFrom = NonNullable<ChannelSetupDmPolicy["promptAllowFrom"]>;

type DefaultAccount<Config> = { defaultAccountId: string | ((cfg: Config) => string) };

export const createPromptParsedAllowFromForAccount =
  <Config extends OpenClawConfig>(
    params: ParsedQuestion & AccountList<Config> & DefaultAccount<Config>,
  ): PromptAllowFrom =>
  ({ cfg: given, prompter, accountId }) => {
    const cfg = given as Config;
    const { defaultAccountId: fallback } = params;
    const defaultAccountId = typeof fallback === "function" ? fallback(cfg) : fallback;
    return promptParsedAllowFromForAccount({ ...params, cfg, prompter, accountId, defaultAccountId });
  };

export const createTopLevelChannelParsedAllowFromPrompt = (
  params: ParsedQuestion &
    DefaultAccount<OpenClawConfig> & {
      channel: string;
      enabled?: boolean;
      getExistingAllowFrom?: (cfg: OpenClawConfig) => Array<string | number>;
    },
): PromptAllowFrom => {
  const { channel, enabled } = params;
  return createPromptParsedAllowFromForAccount<OpenClawConfig>({
    ...params,
    getExistingAllowFrom: ({ cfg }) => params.getExistingAllowFrom?.(cfg) ?? sectionOf(cfg, channel).allowFrom ?? [],
    applyAllowFrom: ({ cfg, allowFrom }) => setTopLevelChannelAllowFrom({ cfg, channel, enabled, allowFrom }),
  });
};

interface ResolvedQuestion {
  prompter: WizardPrompter;
  message: string;
  placeholder: string;
  parseId: (value: string) => string | null;
  invalidWithoutTokenNote: string;
  resolveEntries: (params: {
    token: string;
    entries: string[];
  }) => Promise<Array<{ input: string; resolved: boolean; id?: string | null }>>;
}

/** Asks until each entry gives an id: by a look-up where there is a token, else as it was typed. */
export const promptResolvedAllowFrom = async (
  params: ResolvedQuestion & {
    existing: Entries;
    token?: string | null;
    label: string;
    parseInputs: (value: string) => string[];
  },
): Promise<string[]> => {
  const { prompter, message, placeholder, existing, token, parseId } = params;
  for (;;) {
    const typed = await prompter.text({ message, placeholder, initialValue: firstOf(existing), validate: required });
    const entries = params.parseInputs(typed);
    const results = token
      ? await params.resolveEntries({ token, entries }).catch(() => undefined)
      : resolveParsedAllowFromEntries({ entries, parseId });
    const unknown = results?.filter(({ resolved, id }) => !resolved || !id).map(({ input }) => input);
    if (results && unknown?.length === 0)
      return mergeAllowFromEntries(
        existing,
        results.map(({ id }) => id ?? ""),
      );
    const failure = unknown ? `Not found: ${unknown.join(", ")}` : "The look-up failed. Try again.";
    await prompter.note(token ? failure : params.invalidWithoutTokenNote, params.label);
  }
};

interface LegacyQuestion extends ResolvedQuestion {
  cfg: OpenClawConfig;
  channel: string;
  noteTitle: string;
  noteLines: string[];
}

export const promptLegacyChannelAllowFrom = async (
  params: LegacyQuestion & { existing: Entries; token?: string | null },
): Promise<OpenClawConfig> => {
  await params.prompter.note(params.noteLines.join("\n"), params.noteTitle);
  const allowFrom = await promptResolvedAllowFrom({
    ...params,
    label: params.noteTitle,
    parseInputs: splitSetupEntries,
  });
  return patchBesideDmBlock(params.cfg, params.channel, { allowFrom });
};

export const promptLegacyChannelAllowFromForAccount = async <Account>(
  params: LegacyQuestion & {
    accountId?: string;
    defaultAccountId: string;
    resolveAccount: (cfg: OpenClawConfig, accountId: string) => Account;
    resolveExisting: (account: Account, cfg: OpenClawConfig) => Entries;
    resolveToken: (account: Account) => string | null | undefined;
  },
): Promise<OpenClawConfig> => {
  const account = params.resolveAccount(params.cfg, resolveSetupAccountId(params));
  const existing = params.resolveExisting(account, params.cfg);
  return promptLegacyChannelAllowFrom({ ...params, existing, token: params.resolveToken(account) });
};
