export type { AccessGraphGate, ChannelIngressDecision, IngressReasonCode } from "./lib/access/ingress/gates.js";
export {
  type ChannelIngressIdentifierKind,
  type ChannelIngressIdentityAlias,
  type ChannelIngressIdentityDescriptor,
  type ChannelIngressIdentityField,
  type ChannelIngressIdentitySubjectInput,
  defineStableChannelIngressIdentity,
  type IdentifierAuthentication,
  identityEntryAuthenticationClassifier,
  meetsIdentifierAuthentication,
  type StableChannelIngressIdentityParams,
} from "./lib/access/ingress/identity.js";
export type * from "./lib/access/ingress/input.js";
export * from "./lib/access/ingress/resolve.js";
export * from "./lib/access/ingress/resolver.js";
export { type ChannelIngressRouteDescriptor, channelIngressRoutes } from "./lib/access/ingress/routes.js";
export { resolveChannelImplicitMentions } from "./lib/access/mention-gate.js";
export { readStoreAllowFromForDmPolicy as readChannelIngressStoreAllowFromForDmPolicy } from "./lib/access/sources.js";
export { fanInChannelIngressLifecycles } from "./lib/ingress-queue/lifecycle.js";
export { createStandardRawEventIngressMonitor } from "./lib/ingress-queue/raw-event-monitor.js";
