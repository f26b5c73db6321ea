import * as Effect from "effect/Effect";
import type { HostServices, Ports } from "../../../services/all.js";
import type { HostOperations } from "../groups/all.js";
import type { Handlers } from "../handler.js";
import { approvalHandlers } from "./approvals.js";
import { capabilityHandlers } from "./capabilities.js";
import { channelHandlers } from "./channels.js";
import { chatHandlers } from "./chat.js";
import { cronHandlers } from "./cron.js";
import { environmentHandlers } from "./environments.js";
import { gatewayHandlers } from "./gateway.js";
import { installHandlers } from "./installs.js";
import { mcpHandlers } from "./mcp.js";
import { modelHandlers } from "./models.js";
import { nodeHandlers } from "./nodes.js";
import { pairingHandlers } from "./pairing.js";
import { pluginHandlers } from "./plugins.js";
import { realtimeHandlers } from "./realtime.js";
import { sessionHandlers } from "./sessions/all.js";
import { toolHandlers } from "./tools.js";

export const hostHandlers: Effect.Effect<Handlers<typeof HostOperations>, never, HostServices | Ports> = Effect.gen(
  function* () {
    return {
      ...(yield* gatewayHandlers),
      ...(yield* toolHandlers),
      ...(yield* chatHandlers),
      ...(yield* pluginHandlers),
      ...(yield* sessionHandlers),
      ...(yield* approvalHandlers),
      ...(yield* installHandlers),
      ...(yield* channelHandlers),
      ...(yield* pairingHandlers),
      ...(yield* cronHandlers),
      ...(yield* environmentHandlers),
      ...(yield* nodeHandlers),
      ...(yield* realtimeHandlers),
      ...(yield* capabilityHandlers),
      ...(yield* modelHandlers),
      ...(yield* mcpHandlers),
    };
  },
);
