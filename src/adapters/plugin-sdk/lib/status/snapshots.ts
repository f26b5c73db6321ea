/** One account's status, from its config and from what it has reported while it ran. */
import type { ChannelAccountSnapshot, ChannelStatusAdapter } from "../../../../domain/contract/channels.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import { asBoolean } from "../coerce/booleans.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { buildTrafficStatusSummary, lifeCycleOf } from "./summaries.js";

type Fields = Record<string, unknown>;

interface Observed {
  runtime?: Partial<ChannelAccountSnapshot> | null | undefined;
  probe?: unknown;
}

interface Described {
  accountId: string;
  name?: string | undefined;
  enabled?: boolean | undefined;
  configured?: boolean | undefined;
}

const is = (type: string) => (value: unknown) => typeof value === type;

/** What is copied from an account's report, each only if it passes its test. */
const REPORTED: Record<string, (value: unknown) => boolean> = {
  linked: is("boolean"),
  connected: is("boolean"),
  restartPending: is("boolean"),
  reconnectAttempts: is("number"),
  lastConnectedAt: is("number"),
  lastDisconnect: Boolean,
  lastEventAt: is("number"),
  lastTransportActivityAt: is("number"),
  healthState: is("string"),
  lifecycle: Boolean,
  ingressUnavailable: (value) => value === true,
  terminalDisconnect: (value) => value === true,
  busy: is("boolean"),
  activeRuns: is("number"),
  lastRunActivityAt: is("number"),
  activeRunStartedAt: is("number"),
};

export const createDefaultChannelRuntimeState = <Extra extends Fields>(accountId: string, extra?: Extra) => ({
  accountId,
  running: false as const,
  lastStartAt: null,
  lastStopAt: null,
  lastError: null,
  ...(extra as Extra),
});

export const buildRuntimeAccountStatusSnapshot = <Extra extends Fields>(
  { runtime, probe }: Observed,
  extra?: Extra,
) => ({
  ...lifeCycleOf(runtime),
  probe,
  ...Object.fromEntries(
    Object.entries(REPORTED).flatMap(([key, fits]) => (fits(runtime?.[key]) ? [[key, runtime?.[key]]] : [])),
  ),
  ...(extra as Extra),
});

/** An account that cannot run is shown as stopped, with the reason, whatever it last reported. */
const reconcile = ({
  linked,
  connected,
  stateReason: _,
  ...snapshot
}: ChannelAccountSnapshot): ChannelAccountSnapshot => {
  const configured = snapshot.configured === true;
  const disabled = snapshot.enabled === false;
  const stateReason = disabled ? "disabled" : !configured ? "not configured" : linked === false && "not linked";
  return {
    ...snapshot,
    configured,
    running: snapshot.running === true,
    ...((configured || disabled) && asBoolean(linked) !== undefined && { linked }),
    ...(stateReason ? { running: false, stateReason } : asBoolean(connected) !== undefined && { connected }),
  };
};

export const buildBaseAccountStatusSnapshot = <Extra extends Fields>(
  params: Observed & { account: Described },
  extra?: Extra,
): ChannelAccountSnapshot & Extra => {
  const { accountId, name, enabled, configured } = params.account;
  const observed = { ...buildRuntimeAccountStatusSnapshot(params), ...buildTrafficStatusSummary(params.runtime) };
  const snapshot = { accountId, name, enabled, ...observed, ...extra, configured };
  return reconcile(snapshot as ChannelAccountSnapshot) as ChannelAccountSnapshot & Extra;
};

export const buildComputedAccountStatusSnapshot = <Extra extends Fields>(
  params: Observed & Described,
  extra?: Extra,
): ChannelAccountSnapshot & Extra => buildBaseAccountStatusSnapshot({ ...params, account: params }, extra);

type Computed<Extra> = Described & { extra?: Extra };

type ComputedOptions<Account, Probe, Audit, Snapshot> = ChannelStatusAdapter<Account> & {
  resolveAccountSnapshot(params: {
    account: Account;
    cfg: OpenClawConfig;
    runtime?: ChannelAccountSnapshot;
    probe?: Probe;
    audit?: Audit;
  }): Snapshot;
};

const complete = ({ extra, ...account }: Computed<Fields>, { runtime, probe }: Observed) =>
  buildBaseAccountStatusSnapshot({ account, runtime, probe }, extra);

/** A status adapter for a channel that only says which account it is, and whether it is configured. */
export const createComputedAccountStatusAdapter = <
  Account,
  Probe = unknown,
  Audit = unknown,
  Extra extends Fields = Fields,
>({
  resolveAccountSnapshot,
  ...adapter
}: ComputedOptions<Account, Probe, Audit, Computed<Extra>>): ChannelStatusAdapter<Account> => ({
  ...adapter,
  buildAccountSnapshot: (params) => complete(resolveAccountSnapshot(params), params),
});

export const createAsyncComputedAccountStatusAdapter = <
  Account,
  Probe = unknown,
  Audit = unknown,
  Extra extends Fields = Fields,
>({
  resolveAccountSnapshot,
  ...adapter
}: ComputedOptions<Account, Probe, Audit, Promise<Computed<Extra>>>): ChannelStatusAdapter<Account> => ({
  ...adapter,
  buildAccountSnapshot: async (params) => complete(await resolveAccountSnapshot(params), params),
});

interface Description {
  account: { accountId?: string | null; enabled?: boolean | null; name?: string | null | undefined };
  configured?: boolean | undefined;
  extra?: Fields | undefined;
}

/** For `config.describeAccount`. Of the account it takes the id, name and switch alone, and so no secret. */
export const describeAccountSnapshot = ({ account, configured, extra }: Description): ChannelAccountSnapshot =>
  ({
    accountId: account.accountId ?? DEFAULT_ACCOUNT_ID,
    name: normalizeOptionalString(account.name),
    enabled: account.enabled !== false,
    configured,
    ...extra,
  }) as ChannelAccountSnapshot;

export const describeWebhookAccountSnapshot = (
  params: Description & { mode?: string | undefined },
): ChannelAccountSnapshot =>
  describeAccountSnapshot({ ...params, extra: { mode: params.mode ?? "webhook", ...params.extra } });
