import type { SessionCatalogProvider } from "../../../../domain/contract/sessions.js";
import type { JsonValue } from "../../../../domain/contract/values.js";
import type { Argument, Result } from "./signatures.js";

export type { SessionCatalogProvider };

export type SessionCatalogListProviderParams = Argument<SessionCatalogProvider["list"]>;
export type SessionCatalogHost = Result<SessionCatalogProvider["list"]>[number];
export type SessionCatalogSession = SessionCatalogHost["sessions"][number];
export type SessionCatalogReadProviderParams = Argument<SessionCatalogProvider["read"]>;
export type SessionsCatalogReadResult = Result<SessionCatalogProvider["read"]>;
export type SessionCatalogTranscriptItem = SessionsCatalogReadResult["items"][number];
export type SessionCatalogContinueProviderParams = Argument<SessionCatalogProvider["continueSession"]>;
export type SessionCatalogContinueProviderResult = Result<SessionCatalogProvider["continueSession"]>;
export type SessionCatalogArchiveProviderParams = Argument<SessionCatalogProvider["archive"]>;
export type SessionsCatalogArchiveResult = Result<SessionCatalogProvider["archive"]>;

/** An adopted session, for its catalog to check whether someone has gone on with it elsewhere. */
export interface SessionUpstreamProbe {
  sessionKey: string;
  agentId: string;
  hostId: string;
  threadId: string;
  upstreamKind: string;
  upstreamRef: JsonValue;
  marker: JsonValue;
  ownRecentUserTexts: string[];
}
