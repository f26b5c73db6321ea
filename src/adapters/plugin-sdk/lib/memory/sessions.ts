import { join } from "node:path";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";
import { normalizeAgentId } from "../../../../domain/messaging/agent-ids.js";
import { resolveDefaultAgentId } from "../../agent-scope-runtime.js";
import { resolveStateDir } from "../../state-paths.js";
import { parseAgentSessionKey } from "../routing/session-keys.js";

interface SessionParams {
  sessionKey?: string;
  config?: OpenClawConfig;
  agentId?: string;
  fallbackAgentId?: string;
}

export const resolveSessionAgentIds = (params: SessionParams): { defaultAgentId: string; sessionAgentId: string } => {
  const defaultAgentId = resolveDefaultAgentId(params.config ?? {});
  const named = [params.agentId, parseAgentSessionKey(params.sessionKey)?.agentId, params.fallbackAgentId].find(isText);
  return { defaultAgentId, sessionAgentId: named ? normalizeAgentId(named) : defaultAgentId };
};

export const resolveSessionAgentId = (params: SessionParams): string => resolveSessionAgentIds(params).sessionAgentId;

/** Transcripts are in the store. This folder has the copies that a context engine is given. */
export const resolveSessionTranscriptsDirForAgent = (agentId?: string): string =>
  join(resolveStateDir(), "agents", normalizeAgentId(agentId), "sessions");
