/** The warnings that a channel gives an audit when its groups are open. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import {
  resolveAllowlistProviderRuntimeGroupPolicy,
  resolveDefaultGroupPolicy,
  resolveOpenProviderRuntimeGroupPolicy,
} from "./runtime-group-policy.js";
import type { GroupPolicy } from "./types.js";

type Collector<Params> = (params: Params) => string[];
type Loose<Params> = (params: Params) => string | string[] | null | undefined | false;
type WithConfig = { cfg: OpenClawConfig };
type WithPolicy = { groupPolicy: GroupPolicy };

const gather =
  <Params>(...collectors: Array<Loose<Params> | null | undefined>): Collector<Params> =>
  (params) =>
    collectors.flatMap((collect) => collect?.(params) || []);

export const composeWarningCollectors: <Params>(
  ...collectors: Array<Collector<Params> | null | undefined>
) => Collector<Params> = gather;

const findings =
  <Params>(options: {
    collectWarnings: Collector<Params>;
    checkId: string;
    severity: "info" | "warn" | "critical";
    title: string;
  }) =>
  (params: Params) => {
    const { checkId, severity, title } = options;
    return options
      .collectWarnings(params)
      .map((line) => ({ checkId, severity, title, detail: line.replace(/^-\s*/, "") }));
  };

export const createConditionalWarningCollector = Object.assign(
  <Params>(...collectors: Array<Loose<Params>>) => gather(...collectors),
  { findings },
);

export const projectWarningCollector =
  <Params, Part>(project: (params: Params) => Part, collect: Collector<Part>): Collector<Params> =>
  (params) =>
    collect(project(params));

export const projectConfigWarningCollector = (collect: Collector<WithConfig>) =>
  projectWarningCollector(({ cfg }: WithConfig) => ({ cfg }), collect);

type WithAccountId = WithConfig & { accountId?: string | null };

export const projectConfigAccountIdWarningCollector = (collect: Collector<WithAccountId>) =>
  projectWarningCollector(({ cfg, accountId }: WithAccountId) => ({ cfg, accountId }), collect);

export const projectAccountWarningCollector = <Account>(collect: Collector<Account>) =>
  projectWarningCollector(({ account }: { account: Account }) => account, collect);

export const projectAccountConfigWarningCollector = <Account, Part>(
  project: (cfg: OpenClawConfig) => Part,
  collect: Collector<{ account: Account; cfg: Part }>,
) =>
  projectWarningCollector(
    ({ account, cfg }: WithConfig & { account: Account }) => ({ account, cfg: project(cfg) }),
    collect,
  );

export const composeAccountWarningCollectors = <Account, Params extends { account: Account }>(
  base: Collector<Params>,
  ...collectors: Array<Loose<Account>>
) => gather<Params>(base, projectAccountWarningCollector(gather(...collectors)));

interface OpenWarning {
  surface: string;
  openBehavior: string;
  remediation: string;
}

interface Opening {
  surface: string;
  groupPolicyPath: string;
  mentionGated?: boolean;
}

export type RestrictSenders = Opening & { openScope: string; groupAllowFromPath: string };
type ConfigureRoutes = Opening & { openScope: string; routeAllowlistPath: string };
type NoRoutes = Opening & { routeScope: string; routeAllowlistPath: string; groupAllowFromPath: string };

export const buildOpenGroupPolicyWarning = ({ surface, openBehavior, remediation }: OpenWarning): string =>
  `- ${surface}: groupPolicy="open" ${openBehavior}. ${remediation}.`;

const warnOf = ({ surface, groupPolicyPath, mentionGated = true }: Opening, who: string, lists: string): string =>
  buildOpenGroupPolicyWarning({
    surface,
    openBehavior: `lets ${who} reach the agent${mentionGated ? " by mentioning it" : ""}`,
    remediation: `To close it, make ${groupPolicyPath} "allowlist" and fill in ${lists}`,
  });

export const buildOpenGroupPolicyRestrictSendersWarning = (params: RestrictSenders): string =>
  warnOf(params, params.openScope, params.groupAllowFromPath);

export const buildOpenGroupPolicyConfigureRouteAllowlistWarning = (params: ConfigureRoutes): string =>
  warnOf(params, params.openScope, params.routeAllowlistPath);

const ifOpen = ({ groupPolicy }: WithPolicy, warning: () => string): string[] =>
  groupPolicy === "open" ? [warning()] : [];

export const collectOpenGroupPolicyRestrictSendersWarnings = (params: RestrictSenders & WithPolicy) =>
  ifOpen(params, () => buildOpenGroupPolicyRestrictSendersWarning(params));

type Routed = WithPolicy & { routeAllowlistConfigured: boolean };
type RouteWarnings = { restrictSenders: RestrictSenders; noRouteAllowlist: NoRoutes };
type ConfiguredRouteWarnings = { configureRouteAllowlist: ConfigureRoutes; missingRouteAllowlist: OpenWarning };

export const collectOpenGroupPolicyRouteAllowlistWarnings = (params: Routed & RouteWarnings) =>
  ifOpen(params, () => {
    if (params.routeAllowlistConfigured) return buildOpenGroupPolicyRestrictSendersWarning(params.restrictSenders);
    const { routeScope, routeAllowlistPath, groupAllowFromPath } = params.noRouteAllowlist;
    return warnOf(params.noRouteAllowlist, `any ${routeScope}`, `${groupAllowFromPath} or ${routeAllowlistPath}`);
  });

export const collectOpenGroupPolicyConfiguredRouteWarnings = (params: Routed & ConfiguredRouteWarnings) =>
  ifOpen(params, () =>
    params.routeAllowlistConfigured
      ? buildOpenGroupPolicyConfigureRouteAllowlistWarning(params.configureRouteAllowlist)
      : buildOpenGroupPolicyWarning(params.missingRouteAllowlist),
  );

type Provider = WithConfig & { providerConfigPresent: boolean; configuredGroupPolicy?: GroupPolicy | null };

const underPolicy =
  (resolve: typeof resolveOpenProviderRuntimeGroupPolicy) =>
  (params: Provider & { collect: Collector<GroupPolicy> }): string[] =>
    params.collect(
      resolve({
        providerConfigPresent: params.providerConfigPresent,
        groupPolicy: params.configuredGroupPolicy ?? undefined,
        defaultGroupPolicy: resolveDefaultGroupPolicy(params.cfg),
      }).groupPolicy,
    );

export const collectAllowlistProviderGroupPolicyWarnings = underPolicy(resolveAllowlistProviderRuntimeGroupPolicy);

export const collectOpenProviderGroupPolicyWarnings = underPolicy(resolveOpenProviderRuntimeGroupPolicy);

export const collectAllowlistProviderRestrictSendersWarnings = (params: Provider & RestrictSenders) =>
  collectAllowlistProviderGroupPolicyWarnings({
    ...params,
    collect: (groupPolicy) => collectOpenGroupPolicyRestrictSendersWarnings({ ...params, groupPolicy }),
  });

interface PolicySource<From> {
  providerConfigPresent: (cfg: OpenClawConfig) => boolean;
  resolveGroupPolicy: (from: From) => GroupPolicy | null | undefined;
}

const collectorOver =
  (collectUnder: ReturnType<typeof underPolicy>) =>
  <Params extends WithConfig>(
    options: PolicySource<Params> & { collect: Collector<Params & WithPolicy> },
  ): Collector<Params> =>
  (params) =>
    collectUnder({
      cfg: params.cfg,
      providerConfigPresent: options.providerConfigPresent(params.cfg),
      configuredGroupPolicy: options.resolveGroupPolicy(params),
      collect: (groupPolicy) => options.collect({ ...params, groupPolicy }),
    });

export const createAllowlistProviderGroupPolicyWarningCollector = collectorOver(
  collectAllowlistProviderGroupPolicyWarnings,
);

export const createOpenProviderGroupPolicyWarningCollector = collectorOver(collectOpenProviderGroupPolicyWarnings);

type AccountSource<Account> = PolicySource<Account> & {
  resolveRouteAllowlistConfigured?: (account: Account) => boolean;
};

const forAccount = <Account>(
  source: AccountSource<Account>,
  collect: Collector<Routed>,
  create = createAllowlistProviderGroupPolicyWarningCollector,
) =>
  create<WithConfig & { account: Account }>({
    providerConfigPresent: source.providerConfigPresent,
    resolveGroupPolicy: ({ account }) => source.resolveGroupPolicy(account),
    collect: ({ account, groupPolicy }) =>
      collect({ groupPolicy, routeAllowlistConfigured: source.resolveRouteAllowlistConfigured?.(account) ?? false }),
  });

export const createAllowlistProviderRestrictSendersWarningCollector = <Account>(
  params: PolicySource<Account> & RestrictSenders,
) => forAccount(params, (state) => collectOpenGroupPolicyRestrictSendersWarnings({ ...params, ...state }));

export const createAllowlistProviderOpenWarningCollector = <Account>(
  params: PolicySource<Account> & { buildOpenWarning: OpenWarning },
) => forAccount(params, (state) => ifOpen(state, () => buildOpenGroupPolicyWarning(params.buildOpenWarning)));

export const createAllowlistProviderRouteAllowlistWarningCollector = <Account>(
  params: Required<AccountSource<Account>> & RouteWarnings,
) => forAccount(params, (state) => collectOpenGroupPolicyRouteAllowlistWarnings({ ...params, ...state }));

export const createOpenProviderConfiguredRouteWarningCollector = <Account>(
  params: Required<AccountSource<Account>> & ConfiguredRouteWarnings,
) =>
  forAccount(
    params,
    (state) => collectOpenGroupPolicyConfiguredRouteWarnings({ ...params, ...state }),
    createOpenProviderGroupPolicyWarningCollector,
  );

export const createOpenGroupPolicyRestrictSendersWarningCollector =
  <Account>(
    params: Pick<PolicySource<Account>, "resolveGroupPolicy"> & RestrictSenders & { defaultGroupPolicy?: GroupPolicy },
  ): Collector<Account> =>
  (account) =>
    collectOpenGroupPolicyRestrictSendersWarnings({
      ...params,
      groupPolicy: params.resolveGroupPolicy(account) ?? params.defaultGroupPolicy ?? "allowlist",
    });
