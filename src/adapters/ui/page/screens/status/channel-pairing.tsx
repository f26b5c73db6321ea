import type { VNode } from "preact";
import { messageOf } from "../../../../../domain/text.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Section } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Time } from "../../parts/values.js";
import { POLLED, thenReload } from "./common.js";

export const ChannelPairing = (): VNode => {
  const { call, can } = useGateway();
  const pairing = useCall("channels.pairing.list", {}, can("operator.pairing") ? POLLED : {});
  return (
    <Section title="Pairing requests" about="Approving lets a sender write to that account in private.">
      <Loaded query={pairing}>
        {({ requests, accounts }) =>
          requests.length === 0 ? (
            <Empty title="Nobody is waiting">
              {accounts.length > 0 ? (
                "A stranger's first message makes a request here."
              ) : (
                <>
                  Strangers can ask where a channel has <code>dmPolicy: "pairing"</code>.
                </>
              )}
            </Empty>
          ) : (
            <Table
              label="Pairing requests"
              rows={requests}
              keyOf={({ requestId }) => requestId}
              columns={{
                Sender: ({ senderId }) => <strong>{senderId}</strong>,
                Account: ({ channelLabel, accountId }) => `${messageOf(channelLabel)} (${accountId})`,
                "They say": ({ metadata }) =>
                  Object.entries(metadata).map(([name, value]) => <div key={name}>{`${name}: ${value}`}</div>),
                Expires: ({ expiresAt }) => <Time ms={Date.parse(expiresAt)} />,
                Actions: ({ channel, accountId, requestId, senderId }) => {
                  const settle = (method: "channels.pairing.approve" | "channels.pairing.dismiss") => () =>
                    thenReload(call(method, { channel, accountId, requestId }), pairing);
                  return (
                    <div class="row-actions">
                      <Action
                        scope="operator.pairing"
                        kind="primary"
                        label={`Approve ${senderId}`}
                        run={settle("channels.pairing.approve")}
                      >
                        Approve
                      </Action>
                      <Action
                        scope="operator.pairing"
                        label={`Dismiss ${senderId}`}
                        run={settle("channels.pairing.dismiss")}
                      >
                        Dismiss
                      </Action>
                    </div>
                  );
                },
              }}
            />
          )
        }
      </Loaded>
    </Section>
  );
};
