/** Light wizards for a set-up entry, which load the real one when a step needs it. */
import type {
  ChannelSetupWizard,
  ChannelSetupWizardAllowFrom,
  ChannelSetupWizardGroupAccess,
  ChannelSetupWizardStatus,
  ChannelSetupWizardTextInput,
} from "../../../../domain/contract/channel-setup.js";
import type { PromptAllowFrom } from "./questions.js";

type LoadWizard = () => Promise<ChannelSetupWizard>;

type StatusResolvers = Required<
  Pick<ChannelSetupWizardStatus, Extract<keyof ChannelSetupWizardStatus, `resolve${string}`>>
>;

export const createDelegatedResolveConfigured =
  (load: LoadWizard): StatusResolvers["resolveConfigured"] =>
  async (query) =>
    (await load()).status.resolveConfigured(query);

export const createDelegatedSetupWizardStatusResolvers = (
  load: LoadWizard,
): Omit<StatusResolvers, "resolveConfigured"> => ({
  resolveStatusLines: async (known) => (await load()).status.resolveStatusLines?.(known) ?? [],
  resolveSelectionHint: async (known) => (await load()).status.resolveSelectionHint?.(known),
  resolveQuickstartScore: async (known) => (await load()).status.resolveQuickstartScore?.(known),
});

export const createDelegatedPrepare =
  (load: LoadWizard): NonNullable<ChannelSetupWizard["prepare"]> =>
  async (params) =>
    (await load()).prepare?.(params);

export const createDelegatedFinalize =
  (load: LoadWizard): NonNullable<ChannelSetupWizard["finalize"]> =>
  async (params) =>
    (await load()).finalize?.(params);

export const createDelegatedSetupWizardProxy = ({
  loadWizard,
  status,
  credentials = [],
  delegatePrepare,
  delegateFinalize,
  ...wizard
}: Omit<ChannelSetupWizard, "status" | "credentials"> & {
  loadWizard: LoadWizard;
  status: Omit<ChannelSetupWizardStatus, keyof StatusResolvers>;
  credentials?: ChannelSetupWizard["credentials"];
  delegatePrepare?: boolean;
  delegateFinalize?: boolean;
}): ChannelSetupWizard => ({
  ...wizard,
  credentials,
  status: {
    ...status,
    resolveConfigured: createDelegatedResolveConfigured(loadWizard),
    ...createDelegatedSetupWizardStatusResolvers(loadWizard),
  },
  ...(delegatePrepare && { prepare: createDelegatedPrepare(loadWizard) }),
  ...(delegateFinalize && { finalize: createDelegatedFinalize(loadWizard) }),
});

export const createDelegatedTextInputShouldPrompt =
  (params: { loadWizard: LoadWizard; inputKey: string }): NonNullable<ChannelSetupWizardTextInput["shouldPrompt"]> =>
  async (given) => {
    const input = (await params.loadWizard()).textInputs?.find(({ inputKey }) => inputKey === params.inputKey);
    return (await input?.shouldPrompt?.(given)) ?? false;
  };

type GroupLookUp = Parameters<NonNullable<ChannelSetupWizardGroupAccess["resolveAllowlist"]>>[0];

export const createAllowlistSetupWizardProxy = <Resolved>(params: {
  loadWizard: LoadWizard;
  createBase: (handlers: {
    promptAllowFrom: PromptAllowFrom;
    resolveAllowFromEntries: ChannelSetupWizardAllowFrom["resolveEntries"];
    resolveGroupAllowlist: (lookUp: GroupLookUp) => Promise<Resolved>;
  }) => ChannelSetupWizard;
  fallbackResolvedGroupAllowlist: (entries: string[]) => Resolved;
}): ChannelSetupWizard =>
  params.createBase({
    promptAllowFrom: async (given) => (await params.loadWizard()).dmPolicy?.promptAllowFrom?.(given) ?? given.cfg,
    resolveAllowFromEntries: async (lookUp) =>
      (await params.loadWizard()).allowFrom?.resolveEntries(lookUp) ??
      lookUp.entries.map((input) => ({ input, resolved: false, id: null })),
    resolveGroupAllowlist: async (lookUp) =>
      ((await params.loadWizard()).groupAccess?.resolveAllowlist?.(lookUp) as Promise<Resolved> | undefined) ??
      params.fallbackResolvedGroupAllowlist(lookUp.entries),
  });
