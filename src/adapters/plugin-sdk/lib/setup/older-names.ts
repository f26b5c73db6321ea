/** Helpers that OpenClaw has dropped, and that plugins of earlier releases import. */
import type {
  ChannelSetupDmPolicy,
  DmPolicy,
  GroupPolicy,
  InAccount,
} from "../../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { addWildcardAllowFrom, type Entries } from "./entries.js";
import { createLegacyCompatChannelDmPolicy, setTopLevelChannelDmPolicyWithAllowFrom } from "./policies.js";
import {
  createPromptParsedAllowFromForAccount,
  type createTopLevelChannelParsedAllowFromPrompt,
  type PromptAllowFrom,
  promptParsedAllowFromForAccount,
} from "./questions.js";
import {
  patchChannelConfigForAccount,
  patchTopLevelChannelConfigSection,
  recordAt,
  setAccountAllowFromForChannel,
  without,
} from "./sections.js";

/** A block of a channel's section, such as `dm`. */
type Nested = { channel: string; section: string; enabled?: boolean };

type NestedSenders = Nested & { getAllowFrom?: (cfg: OpenClawConfig) => Entries | undefined };

const sendersIn = (cfg: OpenClawConfig, { channel, section }: Nested) =>
  (getIn(cfg, ["channels", channel, section, "allowFrom"]) ?? []) as Array<string | number>;

export const patchNestedChannelConfigSection = (
  params: Nested & { cfg: OpenClawConfig; clearFields?: string[]; patch: Record<string, unknown> },
): OpenClawConfig => {
  const { cfg, channel, section, enabled } = params;
  const block = { ...without(recordAt(cfg, "channels", channel, section), params.clearFields), ...params.patch };
  return patchTopLevelChannelConfigSection({ cfg, channel, enabled, patch: { [section]: block } });
};

export const setNestedChannelAllowFrom = (params: Nested & { cfg: OpenClawConfig; allowFrom: string[] }) =>
  patchNestedChannelConfigSection({ ...params, patch: { allowFrom: params.allowFrom } });

export const setNestedChannelDmPolicyWithAllowFrom = (
  params: NestedSenders & { cfg: OpenClawConfig; dmPolicy: DmPolicy },
) => {
  const { cfg, dmPolicy: policy } = params;
  const allowFrom = addWildcardAllowFrom(params.getAllowFrom?.(cfg) ?? sendersIn(cfg, params));
  return patchNestedChannelConfigSection({ ...params, patch: { policy, ...(policy === "open" && { allowFrom }) } });
};

export const createNestedChannelAllowFromSetter = (params: Nested) => (cfg: OpenClawConfig, allowFrom: string[]) =>
  setNestedChannelAllowFrom({ ...params, cfg, allowFrom });

export const createNestedChannelDmPolicySetter = (params: NestedSenders) => (cfg: OpenClawConfig, dmPolicy: DmPolicy) =>
  setNestedChannelDmPolicyWithAllowFrom({ ...params, cfg, dmPolicy });

export const createNestedChannelDmPolicy = ({
  section,
  enabled,
  getAllowFrom,
  ...policy
}: NestedSenders & Omit<ChannelSetupDmPolicy, "setPolicy">): ChannelSetupDmPolicy => ({
  ...policy,
  setPolicy: createNestedChannelDmPolicySetter({ channel: policy.channel, section, enabled, getAllowFrom }),
});

export const createNestedChannelParsedAllowFromPrompt = (
  params: Nested & Parameters<typeof createTopLevelChannelParsedAllowFromPrompt>[0],
): PromptAllowFrom =>
  createPromptParsedAllowFromForAccount<OpenClawConfig>({
    ...params,
    getExistingAllowFrom: ({ cfg }) => params.getExistingAllowFrom?.(cfg) ?? sendersIn(cfg, params),
    applyAllowFrom: ({ cfg, allowFrom }) => setNestedChannelAllowFrom({ ...params, cfg, allowFrom }),
  });

export const promptParsedAllowFromForScopedChannel = (
  params: Omit<Parameters<typeof promptParsedAllowFromForAccount>[0], "applyAllowFrom"> & { channel: string },
): Promise<OpenClawConfig> =>
  promptParsedAllowFromForAccount({
    ...params,
    applyAllowFrom: (list) => setAccountAllowFromForChannel({ ...list, channel: params.channel }),
  });

export const setAccountDmAllowFromForChannel = (params: InAccount & { channel: string; allowFrom: string[] }) =>
  patchChannelConfigForAccount({ ...params, patch: { dmPolicy: "allowlist", allowFrom: params.allowFrom } });

export const setAccountGroupPolicyForChannel = (params: InAccount & { channel: string; groupPolicy: GroupPolicy }) =>
  patchChannelConfigForAccount({ ...params, patch: { groupPolicy: params.groupPolicy } });

type DmChange = { cfg: OpenClawConfig; channel: string; dmPolicy: DmPolicy };

export const setChannelDmPolicyWithAllowFrom: (params: DmChange) => OpenClawConfig =
  setTopLevelChannelDmPolicyWithAllowFrom;

export const setLegacyChannelDmPolicyWithAllowFrom = ({ cfg, channel, dmPolicy }: DmChange): OpenClawConfig =>
  createLegacyCompatChannelDmPolicy({ channel, label: channel }).setPolicy(cfg, dmPolicy);

type Parsed<Input> = { success: true; data: Input } | { success: false; error: { issues: Array<{ message: string }> } };

export const createZodSetupInputValidator =
  <Input>(params: {
    schema: { safeParse(input: unknown): Parsed<Input> };
    validate?: (params: InAccount & { input: Input }) => string | null;
  }) =>
  (given: InAccount & { input: unknown }): string | null => {
    const parsed = params.schema.safeParse(given.input);
    if (!parsed.success) return parsed.error.issues[0]?.message ?? "The input is not valid.";
    return params.validate?.({ ...given, input: parsed.data }) ?? null;
  };
