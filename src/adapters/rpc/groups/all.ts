import type * as RpcGroup from "@effect/rpc/RpcGroup";
import { ApprovalOperations } from "./approvals.js";
import { CapabilityOperations } from "./capabilities.js";
import { ChannelOperations } from "./channels.js";
import { ChatOperations } from "./chat.js";
import { ConnectionOperations } from "./connection.js";
import { CronOperations } from "./cron.js";
import { EnvironmentOperations } from "./environments.js";
import { GatewayOperations } from "./gateway.js";
import { InstallOperations } from "./installs.js";
import { McpOperations } from "./mcp.js";
import { ModelOperations } from "./models.js";
import { NodeOperations } from "./nodes.js";
import { PairingOperations } from "./pairing.js";
import { PluginOperations } from "./plugins.js";
import { RealtimeOperations } from "./realtime.js";
import { SessionPluginOperations } from "./session-plugins.js";
import { SessionOperations } from "./sessions.js";
import { ToolOperations } from "./tools.js";

type Merged<Group> = RpcGroup.RpcGroup<RpcGroup.Rpcs<Group>>;

/** The host's own operations, under the names of OpenClaw's methods. */
export const HostOperations: Merged<
  | typeof GatewayOperations
  | typeof ToolOperations
  | typeof ChatOperations
  | typeof PluginOperations
  | typeof SessionOperations
  | typeof SessionPluginOperations
  | typeof ApprovalOperations
  | typeof InstallOperations
  | typeof ChannelOperations
  | typeof PairingOperations
  | typeof CronOperations
  | typeof EnvironmentOperations
  | typeof NodeOperations
  | typeof RealtimeOperations
  | typeof CapabilityOperations
  | typeof ModelOperations
  | typeof McpOperations
> = GatewayOperations.merge(
  ToolOperations,
  PluginOperations,
  SessionOperations,
  SessionPluginOperations,
  ApprovalOperations,
  ChatOperations,
  InstallOperations,
  ChannelOperations,
  PairingOperations,
  CronOperations,
  EnvironmentOperations,
  NodeOperations,
  RealtimeOperations,
  CapabilityOperations,
  ModelOperations,
  McpOperations,
);

/** All that `/rpc` serves. */
export const Operations: Merged<typeof HostOperations | typeof ConnectionOperations> =
  HostOperations.merge(ConnectionOperations);
