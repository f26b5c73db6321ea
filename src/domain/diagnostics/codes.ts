import { agentRuntimeCodes } from "./codes/agent-runtime.js";
import { approvalCodes } from "./codes/approval.js";
import { authoringCodes } from "./codes/authoring.js";
import { capabilityCodes } from "./codes/capability.js";
import { channelCodes } from "./codes/channel.js";
import { channelSdkCodes } from "./codes/channel-sdk.js";
import { channelSetupCodes } from "./codes/channel-setup.js";
import { chatCodes } from "./codes/chat.js";
import { checkCodes } from "./codes/check.js";
import { configCodes } from "./codes/config.js";
import { contractCodes } from "./codes/contract.js";
import { cronCodes } from "./codes/cron.js";
import { embeddingCodes } from "./codes/embedding.js";
import { httpCodes } from "./codes/http.js";
import { installCodes } from "./codes/install.js";
import { lifecycleCodes } from "./codes/lifecycle.js";
import { mcpCodes } from "./codes/mcp.js";
import { mcpClientCodes } from "./codes/mcp-client.js";
import { mcpConfigCodes } from "./codes/mcp-config.js";
import { mcpServeCodes } from "./codes/mcp-serve.js";
import { memoryCodes } from "./codes/memory.js";
import { modelCodes } from "./codes/model.js";
import { modelAuthCodes } from "./codes/model-auth.js";
import { nodeCodes } from "./codes/node.js";
import { operationCodes } from "./codes/operation.js";
import { pairingCodes } from "./codes/pairing.js";
import { pluginCodes } from "./codes/plugin.js";
import { promptCodes } from "./codes/prompt.js";
import { providerCodes } from "./codes/provider.js";
import { providerSdkCodes } from "./codes/provider-sdk.js";
import { realtimeCodes } from "./codes/realtime.js";
import { registrationCodes } from "./codes/registration.js";
import { sessionCodes } from "./codes/session.js";
import { setupCodes } from "./codes/setup.js";
import { storageCodes } from "./codes/storage.js";
import { telemetryCodes } from "./codes/telemetry.js";
import { toolCodes } from "./codes/tool.js";
import { transferCodes } from "./codes/transfer.js";
import { turnCodes } from "./codes/turn.js";
import { workerCodes } from "./codes/worker.js";

/** Every stable code, with what it means and the usual remedy. `docs/errors.md` is made from this table. */
export const codes = {
  ...configCodes,
  ...pluginCodes,
  ...registrationCodes,
  ...toolCodes,
  ...approvalCodes,
  ...turnCodes,
  ...promptCodes,
  ...chatCodes,
  ...channelCodes,
  ...channelSetupCodes,
  ...channelSdkCodes,
  ...pairingCodes,
  ...modelCodes,
  ...providerCodes,
  ...modelAuthCodes,
  ...providerSdkCodes,
  ...agentRuntimeCodes,
  ...memoryCodes,
  ...embeddingCodes,
  ...capabilityCodes,
  ...realtimeCodes,
  ...sessionCodes,
  ...cronCodes,
  ...mcpConfigCodes,
  ...workerCodes,
  ...nodeCodes,
  ...mcpClientCodes,
  ...mcpCodes,
  ...storageCodes,
  ...transferCodes,
  ...lifecycleCodes,
  ...httpCodes,
  ...mcpServeCodes,
  ...operationCodes,
  ...installCodes,
  ...authoringCodes,
  ...setupCodes,
  ...checkCodes,
  ...telemetryCodes,
  ...contractCodes,
} as const satisfies Record<string, readonly [meaning: string, remedy: string]>;

export type Code = keyof typeof codes;
