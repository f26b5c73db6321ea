/** The contract's types, under the names that plugins import them by. */
import type { OpenClawPluginApi } from "../../../../domain/contract/api.js";
import type { OpenClawPluginCommandDefinition } from "../../../../domain/contract/commands.js";
import type {
  GatewayDiscoveryService,
  NodeHostCommand,
  NodeInvokePolicy,
  OpenClawPluginServiceContext,
  SecurityAuditCollector,
} from "../../../../domain/contract/gateway.js";
import type { HookContext, HookEvent, HookResult } from "../../../../domain/contract/hooks.js";
import type { SessionAction } from "../../../../domain/contract/sessions.js";
import type { Argument, Result } from "./signatures.js";

export type {
  OpenClawPluginApi,
  OpenClawPluginConfigSchema,
  OpenClawPluginDefinition,
} from "../../../../domain/contract/api.js";
export type {
  OpenClawPluginCommandDefinition,
  PluginCommandContext,
  PluginCommandResult,
  PromptSurface as AgentPromptSurfaceKind,
} from "../../../../domain/contract/commands.js";
export type {
  GatewayDiscoveryService as OpenClawGatewayDiscoveryService,
  HttpHandler as OpenClawPluginHttpRouteHandler,
  MigrationProvider as MigrationProviderPlugin,
  NodeHostCommand as OpenClawPluginNodeHostCommand,
  NodeInvokePolicy as OpenClawPluginNodeInvokePolicy,
  OpenClawPluginService,
  OpenClawPluginServiceContext,
  ReloadRules as OpenClawPluginReloadRegistration,
  SecurityAuditCollector as OpenClawPluginSecurityAuditCollector,
} from "../../../../domain/contract/gateway.js";
export type {
  AgentEventSubscription as PluginAgentEventSubscriptionRegistration,
  ControlUiDescriptor as PluginControlUiDescriptor,
  SchedulerJobHandle as PluginSessionSchedulerJobHandle,
  SessionAction as PluginSessionActionRegistration,
  SessionExtension as PluginSessionExtensionRegistration,
} from "../../../../domain/contract/sessions.js";
export type {
  AnyAgentTool,
  OpenClawPluginToolContext,
  OpenClawPluginToolFactory,
  ToolMetadata as PluginToolMetadataRegistration,
  TrustedToolPolicy as PluginTrustedToolPolicyRegistration,
} from "../../../../domain/contract/tools.js";
export type { JsonValue as PluginJsonValue, OpenClawConfig, PluginLogger } from "../../../../domain/contract/values.js";

type Given<Method extends keyof OpenClawPluginApi> = Argument<OpenClawPluginApi[Method]>;
type Answer<Method extends keyof OpenClawPluginApi> = Result<OpenClawPluginApi[Method]>;

export type AgentPromptGuidance = NonNullable<OpenClawPluginCommandDefinition["agentPromptGuidance"]>[number];
export type AgentPromptGuidanceEntry = Exclude<AgentPromptGuidance, string>;

export type OpenClawGatewayDiscoveryAdvertiseContext = Argument<GatewayDiscoveryService["advertise"]>;
export type OpenClawPluginGatewayEvents = NonNullable<OpenClawPluginServiceContext["gatewayEvents"]>;
export type OpenClawPluginGatewayEventScope = Parameters<OpenClawPluginGatewayEvents["emit"]>[2]["scope"];
export type OpenClawPluginNodeHostCommandAvailabilityContext = Argument<NodeHostCommand["isAvailable"]>;
export type OpenClawPluginNodeInvokePolicyContext = Argument<NodeInvokePolicy["handle"]>;
export type OpenClawPluginNodeInvokePolicyResult = Result<NodeInvokePolicy["handle"]>;
export type OpenClawPluginSecurityAuditContext = Argument<SecurityAuditCollector>;
export type PluginConversationBindingResolvedEvent = Argument<Given<"onConversationBindingResolved">>;

export type MigrationProviderContext = Argument<Given<"registerMigrationProvider">["plan"]>;
export type MigrationPlan = Result<Given<"registerMigrationProvider">["plan"]>;
export type MigrationApplyResult = Result<Given<"registerMigrationProvider">["apply"]>;

export type PluginAgentEventEmitParams = Given<"emitAgentEvent">;
export type PluginAgentEventEmitResult = Answer<"emitAgentEvent">;
export type PluginNextTurnInjection = Given<"enqueueNextTurnInjection">;
export type PluginNextTurnInjectionEnqueueResult = Answer<"enqueueNextTurnInjection">;
export type PluginRunContextGetParams = Given<"getRunContext">;
export type PluginRunContextPatch = Given<"setRunContext">;
export type PluginRuntimeLifecycleRegistration = Given<"registerRuntimeLifecycle">;
export type PluginSessionActionContext = Argument<SessionAction["handler"]>;
export type PluginSessionActionResult = Result<SessionAction["handler"]>;
export type PluginSessionAttachmentParams = Given<"sendSessionAttachment">;
export type PluginSessionAttachmentResult = Answer<"sendSessionAttachment">;
export type PluginSessionSchedulerJobRegistration = Given<"registerSessionSchedulerJob">;
export type PluginSessionTurnScheduleParams = Given<"scheduleSessionTurn">;
export type PluginSessionTurnUnscheduleByTagParams = Given<"unscheduleSessionTurnsByTag">;
export type PluginSessionTurnUnscheduleByTagResult = Answer<"unscheduleSessionTurnsByTag">;

export type PluginAgentTurnPrepareEvent = HookEvent<"agent_turn_prepare">;
export type PluginAgentTurnPrepareResult = HookResult<"agent_turn_prepare">;
export type PluginHeartbeatPromptContributionEvent = HookEvent<"heartbeat_prompt_contribution">;
export type PluginHeartbeatPromptContributionResult = HookResult<"heartbeat_prompt_contribution">;
export type PluginHookInboundClaimContext = HookContext<"inbound_claim">;
export type PluginHookInboundClaimEvent = HookEvent<"inbound_claim">;
export type PluginHookInboundClaimResult = HookResult<"inbound_claim">;
export type PluginHookMessageReceivedEvent = HookEvent<"message_received">;
export type PluginHookSkillChangedEvent = HookEvent<"skill_changed">;
export type PluginHookSkillContext = HookContext<"skill_changed">;
export type PluginHookSkillProposalChangedEvent = HookEvent<"skill_proposal_changed">;
export type PluginHookSkillProposalEvaluateEvent = HookEvent<"skill_proposal_evaluate">;
export type PluginHookSkillProposalEvaluateResult = HookResult<"skill_proposal_evaluate">;
