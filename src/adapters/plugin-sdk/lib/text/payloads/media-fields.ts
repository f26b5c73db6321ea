import { type AgentMediaPayload, buildAgentMediaPayload } from "../../media/agent-payload.js";

export type MediaPayload = AgentMediaPayload;
export type MediaPayloadInput = { path: string; contentType?: string };

/** With `preserveMediaTypeCardinality`, an item of unknown type keeps its place in `MediaTypes`. */
export const buildMediaPayload = (
  mediaList: MediaPayloadInput[],
  options?: { preserveMediaTypeCardinality?: boolean },
): MediaPayload => ({
  ...buildAgentMediaPayload(mediaList),
  ...(options?.preserveMediaTypeCardinality && { MediaTypes: mediaList.map(({ contentType }) => contentType ?? "") }),
});
