/** The `Media*` members of an inbound context, as plugins before 2026.9 build them. */
export interface AgentMediaPayload {
  MediaPath?: string;
  MediaUrl?: string;
  MediaType?: string;
  MediaPaths?: string[];
  MediaUrls?: string[];
  MediaTypes?: string[];
}

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

export const buildAgentMediaPayload = (
  mediaList: ReadonlyArray<{ path: string; contentType?: string | null }>,
): AgentMediaPayload => {
  const paths = mediaList.map(({ path }) => path);
  return {
    MediaPath: paths[0],
    MediaUrl: paths[0],
    MediaType: mediaList[0]?.contentType ?? undefined,
    MediaPaths: unlessEmpty(paths),
    MediaUrls: unlessEmpty([...paths]),
    MediaTypes: unlessEmpty(mediaList.flatMap(({ contentType }) => contentType || [])),
  };
};
