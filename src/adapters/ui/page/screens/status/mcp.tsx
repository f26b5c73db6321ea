import type { VNode } from "preact";
import type { McpServerReport } from "../../../../../domain/mcp/status.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Screen } from "../../parts/layout.js";
import { Empty, Loaded, type Tone } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge, Time } from "../../parts/values.js";
import { Names, PluginLink, POLLED, type Trouble, Troubles, thenReload } from "./common.js";

const STATES: Record<McpServerReport["state"], readonly [tone: Tone, label: string, note?: string]> = {
  ready: ["good", "Connected"],
  idle: ["plain", "Idle", "It connects when it is needed."],
  failed: ["bad", "Failed"],
  refused: ["bad", "Refused"],
  scoped: ["info", "Per requester"],
  disabled: ["plain", "Disabled", "Its entry turns it off. Set enabled: true there."],
};

const TRANSPORTS: Record<McpServerReport["transport"], string> = {
  stdio: "stdio",
  "streamable-http": "Streamable HTTP",
  sse: "SSE",
  auto: "HTTP, else SSE",
};

const troublesOf = ({ name, state, error, pluginId, resolverPluginId }: McpServerReport): ReadonlyArray<Trouble> => {
  if (!error) return [];
  const fix = (
    <>
      {error.fix} <code>{error.code}</code>
      {error.atMs ? " · " : ""}
      <Time ms={error.atMs} />
    </>
  );
  const tone = STATES[state][0] === "bad" ? "bad" : "warn";
  return [{ tone, subject: name, message: error.message, fix, pluginId: resolverPluginId ?? pluginId }];
};

const State = ({ server: { state, connections } }: { readonly server: McpServerReport }): VNode => {
  const [tone, label, note] = STATES[state];
  const live = Object.entries(connections).flatMap(([phase, count]) => (count > 0 ? `${count} ${phase}` : []));
  return (
    <>
      <Badge tone={tone}>{label}</Badge>
      <small>{live.length > 0 ? `Connections: ${live.join(", ")}` : note}</small>
    </>
  );
};

export const McpScreen = (): VNode => {
  const { call } = useGateway();
  const status = useCall("mcp.status", {}, POLLED);
  const columns: Record<string, (server: McpServerReport) => VNode | false> = {
    Server: ({ name, pluginId }) => (
      <>
        <strong>{name}</strong>
        <small>From {pluginId ? <PluginLink id={pluginId} /> : <code>mcp.servers</code>}</small>
      </>
    ),
    State: (server) => <State server={server} />,
    "Reached by": ({ transport, target, resolverPluginId }) =>
      Boolean(target || resolverPluginId) && (
        <>
          {TRANSPORTS[transport]}
          <small>
            {resolverPluginId ? (
              <>
                At the address that <PluginLink id={resolverPluginId} /> gives
              </>
            ) : (
              <code>{target}</code>
            )}
          </small>
        </>
      ),
    Tools: ({ tools }) => <Names names={tools} noun="tools" />,
    Actions: ({ name, state }) =>
      ["idle", "failed", "ready"].includes(state) && (
        <div class="row-actions">
          <Action
            scope="operator.write"
            label={`Check ${name}`}
            run={() => thenReload(call("mcp.check", { name }), status)}
          >
            Check
          </Action>
        </div>
      ),
  };
  return (
    <Screen title="MCP servers" about="Looking starts no server. Check connects one, and lists its tools.">
      <Loaded query={status}>
        {({ servers }) =>
          servers.length === 0 ? (
            <Empty title="No MCP server is declared">
              Add one to the config under <code>mcp.servers</code>, with a <code>command</code> or a <code>url</code>.
            </Empty>
          ) : (
            <>
              <Troubles troubles={servers.flatMap(troublesOf)} />
              <Table label="MCP servers" rows={servers} keyOf={({ name }) => name} columns={columns} />
            </>
          )
        }
      </Loaded>
    </Screen>
  );
};
