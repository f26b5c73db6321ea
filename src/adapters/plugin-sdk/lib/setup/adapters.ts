/** Ready-made `setup` adapters, for `channels add` with flags. */
import type { ChannelSetupAdapter, ChannelSetupInput, InAccount } from "../../../../domain/contract/channel-setup.js";
import { getIn } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import { patchScopedAccountConfig, prepareScopedSetupConfig } from "./sections.js";

type Validate<Input> = (params: InAccount & { input: Input }) => string | null;

interface PatchedAdapterParams<Input> extends Pick<ChannelSetupAdapter, "accountKeyPolicy"> {
  channelKey: string;
  alwaysUseAccounts?: boolean;
  ensureChannelEnabled?: boolean;
  ensureAccountEnabled?: boolean;
  validateInput?: Validate<Input>;
  buildPatch: (input: Input) => Record<string, unknown>;
}

export const createPatchedAccountSetupAdapter = <Input extends { name?: string } = ChannelSetupInput>(
  params: PatchedAdapterParams<Input>,
): ChannelSetupAdapter<Input> => {
  const { channelKey, alwaysUseAccounts, accountKeyPolicy, validateInput } = params;
  return {
    accountKeyPolicy,
    resolveAccountId: ({ accountId }) => normalizeAccountId(accountId),
    applyAccountName: (naming) => prepareScopedSetupConfig({ ...naming, channelKey, alwaysUseAccounts }),
    validateInput,
    applyAccountConfig: ({ cfg, accountId, input }) => {
      const place = { channelKey, accountId, alwaysUseAccounts };
      return patchScopedAccountConfig({
        ...place,
        cfg: prepareScopedSetupConfig({ ...place, cfg, name: input.name, migrateBaseName: true }),
        patch: params.buildPatch(input),
        ensureChannelEnabled: params.ensureChannelEnabled ?? !alwaysUseAccounts,
        ensureAccountEnabled: params.ensureAccountEnabled ?? true,
        scopeDefaultToAccounts: alwaysUseAccounts,
      });
    },
  };
};

const isPresent = (value: unknown): boolean =>
  typeof value === "string" ? value.trim() !== "" : value !== undefined && value !== null;

export const createSetupInputPresenceValidator =
  <Input extends { name?: string; useEnv?: boolean } = ChannelSetupInput>(params: {
    defaultAccountOnlyEnvError?: string;
    whenNotUseEnv?: Array<{ someOf: string[]; message: string }>;
    validate?: Validate<Input>;
  }): Validate<Input> =>
  (given) => {
    const { input, accountId } = given;
    if (input.useEnv && accountId !== DEFAULT_ACCOUNT_ID && params.defaultAccountOnlyEnvError) {
      return params.defaultAccountOnlyEnvError;
    }
    const required = input.useEnv ? [] : (params.whenNotUseEnv ?? []);
    const unmet = required.find(({ someOf }) => !someOf.some((key) => isPresent(getIn(input, [key]))));
    return unmet?.message ?? params.validate?.(given) ?? null;
  };

/** For a channel whose default account may take its credentials from the environment. */
export const createEnvPatchedAccountSetupAdapter = (
  params: PatchedAdapterParams<ChannelSetupInput> & {
    defaultAccountOnlyEnvError: string;
    missingCredentialError: string;
    hasCredentials: (input: ChannelSetupInput) => boolean;
  },
): ChannelSetupAdapter =>
  createPatchedAccountSetupAdapter({
    ...params,
    validateInput: createSetupInputPresenceValidator({
      defaultAccountOnlyEnvError: params.defaultAccountOnlyEnvError,
      validate: (given) =>
        given.input.useEnv || params.hasCredentials(given.input)
          ? (params.validateInput?.(given) ?? null)
          : params.missingCredentialError,
    }),
  });
