/** Envelopes that know how long their session has been quiet. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { type ResolveAgentRouteInput, type ResolvedAgentRoute, resolveAgentRoute } from "../routing/route.js";
import {
  type AgentEnvelopeParams,
  type EnvelopeFormatOptions,
  formatAgentEnvelope,
  resolveEnvelopeFormatOptions,
} from "./envelope.js";
import { readSessionUpdatedAt, resolveStorePath } from "./sessions.js";

type Route = { agentId: string; sessionKey: string };

type Message = { channel: string; from: string; body: string; timestamp?: number };

type BuildEnvelope = (input: Message) => { storePath: string; body: string };

interface SessionTools {
  resolveStorePath: (store: string | undefined, options: { agentId: string }) => string;
  readSessionUpdatedAt: (params: { storePath: string; sessionKey: string }) => number | undefined;
}

interface ReplyTools<Config, Envelope> {
  resolveEnvelopeFormatOptions: (cfg: Config) => Envelope;
  formatAgentEnvelope: (params: Message & { previousTimestamp?: number; envelope: Envelope }) => string;
}

type Origin<Config, Peer> = { cfg: Config; channel: string; accountId: string; peer: Peer };

type RoutingTools<Config, Peer, Found> = { resolveAgentRoute: (params: Origin<Config, Peer>) => Found };

export const createInboundEnvelopeBuilder = <Config, Envelope>(
  params: SessionTools & ReplyTools<Config, Envelope> & { cfg: Config; route: Route; sessionStore?: string },
): BuildEnvelope => {
  const { agentId, sessionKey } = params.route;
  const storePath = params.resolveStorePath(params.sessionStore, { agentId });
  const envelope = params.resolveEnvelopeFormatOptions(params.cfg);
  return (input) => {
    const previousTimestamp = params.readSessionUpdatedAt({ storePath, sessionKey });
    return { storePath, body: params.formatAgentEnvelope({ ...input, previousTimestamp, envelope }) };
  };
};

export const resolveInboundRouteEnvelopeBuilder = <Config, Envelope, Found extends Route, Peer>(
  params: Origin<Config, Peer> &
    RoutingTools<Config, Peer, Found> &
    SessionTools &
    ReplyTools<Config, Envelope> & { sessionStore?: string },
): { route: Found; buildEnvelope: BuildEnvelope } => {
  const { cfg, channel, accountId, peer } = params;
  const route = params.resolveAgentRoute({ cfg, channel, accountId, peer });
  return { route, buildEnvelope: createInboundEnvelopeBuilder({ ...params, route }) };
};

export const resolveInboundRouteEnvelopeBuilderWithRuntime = <Config, Envelope, Found extends Route, Peer>({
  runtime: { routing, session, reply },
  ...params
}: Origin<Config, Peer> & {
  runtime: { routing: RoutingTools<Config, Peer, Found>; session: SessionTools; reply: ReplyTools<Config, Envelope> };
  sessionStore?: string;
}): { route: Found; buildEnvelope: BuildEnvelope } =>
  resolveInboundRouteEnvelopeBuilder({ ...routing, ...session, ...reply, ...params });

export const resolveInboundSessionEnvelopeContext = (
  params: Route & { cfg: OpenClawConfig },
): { storePath: string; envelopeOptions: EnvelopeFormatOptions; previousTimestamp: number | undefined } => ({
  storePath: resolveStorePath(params.cfg.session?.store, { agentId: params.agentId }),
  envelopeOptions: resolveEnvelopeFormatOptions(params.cfg),
  previousTimestamp: readSessionUpdatedAt(params),
});

/** A `previousTimestamp` of null leaves the elapsed time out. */
export type ChannelInboundEnvelopeInput = Omit<AgentEnvelopeParams, "previousTimestamp"> & {
  previousTimestamp?: number | Date | null;
};

export const createChannelInboundEnvelopeBuilder =
  ({ cfg, route }: { cfg: OpenClawConfig; route: Route }) =>
  ({ previousTimestamp = readSessionUpdatedAt(route), ...input }: ChannelInboundEnvelopeInput): string =>
    formatAgentEnvelope({
      ...input,
      previousTimestamp: previousTimestamp ?? undefined,
      envelope: input.envelope ?? resolveEnvelopeFormatOptions(cfg),
    });

export const resolveChannelInboundRouteEnvelope = (
  params: ResolveAgentRouteInput,
): { route: ResolvedAgentRoute; buildEnvelope: (input: ChannelInboundEnvelopeInput) => string } => {
  const route = resolveAgentRoute(params);
  return { route, buildEnvelope: createChannelInboundEnvelopeBuilder({ cfg: params.cfg, route }) };
};
