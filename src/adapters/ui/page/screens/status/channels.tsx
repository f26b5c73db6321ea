import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ChannelsStatus } from "../../../../../domain/channels/status.js";
import { type Query, useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Screen } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge, Time } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { type Account, accountsIn, issuesIn, type Probed, probeIn } from "./channel-accounts.js";
import { ChannelPairing } from "./channel-pairing.js";
import { From, POLLED, type Trouble, Troubles, thenReload, useOwners } from "./common.js";

const setUp = (channel: string): VNode => <code>chela channels add --channel {channel}</code>;

const lastAt = (ms: number | undefined): VNode => (ms ? <Time ms={ms} /> : <span class="quiet">None yet</span>);

const troublesIn = (status: ChannelsStatus, ownerOf: (channel: string) => string | undefined): Trouble[] => [
  ...accountsIn(status).flatMap(({ channel, title, state, badge, error, reason }): Trouble[] => {
    const about = { subject: title, pluginId: ownerOf(channel) };
    if (state === "unconfigured")
      return [{ ...about, tone: "warn", message: reason ?? badge[1], fix: <>Set it up with {setUp(channel)}.</> }];
    if (!error || state === "disabled") return [];
    const next = { stopped: "Then start it.", restarting: "It is started again by itself." };
    const fix = (
      <>
        {badge[0] === "good" && "That was its last error, and it runs now. If it comes back: "}
        Check <code>channels.{channel}</code> in the config, and the gateway's log.{" "}
        {(state === "stopped" || state === "restarting") && next[state]}
      </>
    );
    return [{ ...about, tone: badge[0] === "good" ? "warn" : "bad", message: error, fix }];
  }),
  ...issuesIn(status).map(
    ({ channel, accountId, message, fix = "Look at the gateway's log." }): Trouble => ({
      tone: "warn",
      subject: accountId ? `${channel} (${accountId})` : channel,
      message,
      fix,
      pluginId: ownerOf(channel),
    }),
  ),
  ...status.channelOrder
    .filter((channel) => status.channelAccounts[channel]?.length === 0)
    .map(
      (channel): Trouble => ({
        tone: "warn",
        subject: status.channelLabels[channel] ?? channel,
        message: "it has no account",
        fix: <>Add one with {setUp(channel)}.</>,
        pluginId: ownerOf(channel),
      }),
    ),
];

const Controls = ({ account, status }: { readonly account: Account; readonly status: Query<unknown> }): VNode => {
  const { call } = useGateway();
  const [probed, setProbed] = useState<Probed>();
  const { channel, accountId, title, state } = account;
  const [verb, method] = state === "stopped" ? ["Start", "channels.start"] : ["Stop", "channels.stop"];
  const probe = async (): Promise<void> => {
    setProbed(undefined);
    setProbed(probeIn(await call("channels.status", { channel, probe: true }), account));
  };
  return (
    <>
      <div class="row-actions">
        <Action
          scope="operator.admin"
          label={`${verb} ${title}`}
          run={() => thenReload(call(method, { channel, accountId }), status)}
        >
          {verb}
        </Action>
        <Action scope="operator.read" label={`Probe ${title}`} run={probe}>
          Probe
        </Action>
      </div>
      <small role="status" class={probed?.isBad ? "status-error" : undefined}>
        {probed?.text}
      </small>
    </>
  );
};

export const ChannelsScreen = (): VNode => {
  const status = useCall("channels.status", {}, POLLED);
  const ownerOf = useOwners("channelIds");
  const accounts = status.data ? accountsIn(status.data) : [];
  return (
    <Screen title="Channels" about="A start or a stop lasts until the channel's plugin is next reloaded.">
      <Loaded query={status}>
        {(data) => (
          <>
            <Troubles troubles={troublesIn(data, ownerOf)} />
            {accounts.length === 0 ? (
              <Empty title="No channel is set up">
                Install a channel's plugin with <code>chela plugins install</code>, and run{" "}
                <code>chela channels add</code>. If you have, look for it under <a href={linkTo("plugins")}>Plugins</a>.
              </Empty>
            ) : (
              <Table
                label="Accounts"
                rows={accounts}
                keyOf={({ channel, accountId }) => `${channel} ${accountId}`}
                columns={{
                  Account: ({ channel, title, name }) => (
                    <>
                      <strong>{title}</strong> {name}
                      <From plugin={ownerOf(channel)} />
                    </>
                  ),
                  State: ({ channel, state, replica, badge: [tone, label] }) => (
                    <>
                      <Badge tone={tone}>{label}</Badge>
                      {replica && (
                        <small>
                          On the replica <code>{replica}</code>
                        </small>
                      )}
                      {state === "disabled" && (
                        <small>
                          Enable it under <code>channels.{channel}</code>.
                        </small>
                      )}
                    </>
                  ),
                  "Last in": ({ inAt }) => lastAt(inAt),
                  "Last out": ({ outAt }) => lastAt(outAt),
                  Actions: (account) =>
                    account.state !== "disabled" &&
                    account.state !== "unconfigured" && <Controls account={account} status={status} />,
                }}
              />
            )}
          </>
        )}
      </Loaded>
      {accounts.length > 0 && <ChannelPairing />}
    </Screen>
  );
};
