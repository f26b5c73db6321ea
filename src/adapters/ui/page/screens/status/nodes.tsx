import type { ComponentChildren, VNode } from "preact";
import type { Profile } from "../../../../../domain/nodes/pairing.js";
import type { NodeView } from "../../../../../domain/nodes/view.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Screen, Section } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge, Time } from "../../parts/values.js";
import { Names, POLLED, type Trouble, Troubles, thenReload } from "./common.js";

type Identity = Profile & Pick<NodeView, "nodeId" | "platform">;

const shortId = ({ nodeId }: Identity): string => nodeId.slice(0, 12);

const nameOf = (node: Identity): string => node.displayName ?? shortId(node);

/** A node chooses its own name, so its id and address stand beside it. */
const IDENTITY: Record<string, (node: Identity) => ComponentChildren> = {
  Node: (node) => (
    <>
      <strong>{nameOf(node)}</strong>
      <small>
        <code title={node.nodeId}>{shortId(node)}</code> at {node.remoteIp}
      </small>
    </>
  ),
  Platform: ({ platform, version }) => (
    <>
      {platform}
      <small>Version {version}</small>
    </>
  ),
};

const troublesOf = (node: NodeView): ReadonlyArray<Trouble> => {
  const { pendingRequestId, paired, connected, withheldCommands } = node;
  const warning = (message: string, fix: ComponentChildren): Trouble => ({
    tone: "warn",
    subject: nameOf(node),
    message,
    fix,
  });
  const found = withheldCommands.map(({ command, reason, fix }) => warning(`${command} ${reason}`, fix));
  if (pendingRequestId) {
    const fix = (
      <>
        Approve its request below, or with <code>chela nodes approve {pendingRequestId}</code>.
      </>
    );
    return [
      warning(paired ? "it asks for more than was approved" : "it runs nothing until it is paired", fix),
      ...found,
    ];
  }
  return connected && !paired ? [warning("it is not paired", "Restart the node, and it asks again.")] : found;
};

const Commands = ({ node }: { readonly node: NodeView }): VNode => {
  const withheld = node.withheldCommands.map(({ command }) => command);
  const asked = (node.pendingDeclaredCommands ?? []).filter((one) => ![...node.commands, ...withheld].includes(one));
  const groups = { "Not allowed by the gateway": withheld, "Not yet approved": asked };
  return (
    <>
      <Names names={node.commands} noun="commands" />
      {Object.entries(groups)
        .filter(([, names]) => names.length > 0)
        .map(([title, names]) => (
          <div key={title} class="quiet">
            <small>{title}:</small>
            <Names names={names} noun="commands" />
          </div>
        ))}
    </>
  );
};

const PAIRING_EVENTS = ["node.pair.requested", "node.pair.resolved"];

export const NodesScreen = (): VNode => {
  const { call, can } = useGateway();
  const freshness = { ...POLLED, on: [...POLLED.on, ...PAIRING_EVENTS] };
  const list = useCall("node.list", {}, freshness);
  const pairings = useCall("node.pair.list", {}, can("operator.pairing") ? freshness : {});
  const change = (work: Promise<unknown>): Promise<unknown> => thenReload(work, list, pairings);

  return (
    <Screen title="Nodes" about="Other machines that run plugins' commands for this gateway.">
      <Loaded query={list}>
        {({ nodes }) =>
          nodes.length === 0 ? (
            <Empty title="There are no nodes">
              On the other machine, put the gateway's secret in <code>CHELA_GATEWAY_TOKEN</code>, and run{" "}
              <code>chela node run --url {location.origin.replace(/^http/, "ws")}</code>, with an address that it can
              reach.
            </Empty>
          ) : (
            <>
              <Troubles troubles={nodes.flatMap(troublesOf)} />
              <Table<NodeView>
                label="Nodes"
                rows={nodes}
                keyOf={({ nodeId }) => nodeId}
                columns={{
                  ...IDENTITY,
                  State: ({ connected, paired, lastConnectedAtMs }) => (
                    <>
                      <Badge tone={connected ? "good" : "plain"}>{connected ? "Connected" : "Away"}</Badge>{" "}
                      {!paired && <Badge tone="warn">Not paired</Badge>}
                      <small>
                        {connected ? "Since" : "Last connected"} <Time ms={lastConnectedAtMs} />
                      </small>
                    </>
                  ),
                  Commands: (node) => <Commands node={node} />,
                  Actions: (node) =>
                    node.paired && (
                      <div class="row-actions">
                        <Action
                          scope="operator.pairing"
                          kind="danger"
                          label={`Remove ${nameOf(node)}`}
                          confirm={`Remove ${nameOf(node)}? It runs nothing until it is paired again.`}
                          run={() => change(call("node.pair.remove", { nodeId: node.nodeId }))}
                        >
                          Remove
                        </Action>
                      </div>
                    ),
                }}
              />
            </>
          )
        }
      </Loaded>
      <Section
        title="Pairing requests"
        about="An approval covers the platform, commands and capabilities of its request."
      >
        <Loaded query={pairings}>
          {({ pending }) =>
            pending.length === 0 ? (
              <Empty title="No node is waiting">A node asks when it first connects, and when it offers more.</Empty>
            ) : (
              <Table<(typeof pending)[number]>
                label="Pairing requests"
                rows={pending}
                keyOf={({ requestId }) => requestId}
                columns={{
                  ...IDENTITY,
                  Commands: ({ commands }) => <Names names={commands} noun="commands" />,
                  Capabilities: ({ caps }) => <Names names={caps} noun="capabilities" />,
                  Actions: ({ requestId, ...node }) => (
                    <div class="row-actions">
                      <Action
                        scope="operator.pairing"
                        kind="primary"
                        label={`Approve ${nameOf(node)}`}
                        run={() => change(call("node.pair.approve", { requestId }))}
                      >
                        Approve
                      </Action>
                      <Action
                        scope="operator.pairing"
                        label={`Reject ${nameOf(node)}`}
                        run={() => change(call("node.pair.reject", { requestId }))}
                      >
                        Reject
                      </Action>
                    </div>
                  ),
                }}
              />
            )
          }
        </Loaded>
      </Section>
    </Screen>
  );
};
