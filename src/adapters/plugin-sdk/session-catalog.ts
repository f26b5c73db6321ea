/** For plugins that list another program's sessions, and adopt one so that it can be continued here. */
import { createHash } from "node:crypto";
import type { Awaitable } from "../../domain/contract/values.js";
import type { SessionUpstreamProbe } from "./lib/types/session-catalog.js";

export type * from "./lib/types/session-catalog.js";

export const sessionCatalogAdoptedSourceKey = (hostId: string, threadId: string): string => `${hostId}\0${threadId}`;

export const sessionCatalogAdoptedSessionKey = (prefix: string, source: string): string =>
  prefix + createHash("sha256").update(source).digest("hex");

export const normalizeUserText = (text: string): string => text.trim().replace(/\s+/g, " ");

/** False for a message that the adopted session sent itself. */
export const isExternalUserText = (
  probe: Pick<SessionUpstreamProbe, "ownRecentUserTexts">,
  text: string | undefined,
): boolean => !probe.ownRecentUserTexts.includes(normalizeUserText(text ?? ""));

/** Reports a slow host once it answers. `waitUntil` is told of the outcome, a failure included. */
export const publishSessionCatalogHost = <Host>(
  params: { onHost?: (host: Host) => void; waitUntil?: (completion: Promise<void>) => void },
  pendingHost: Promise<Host>,
): void => {
  const completion = pendingHost.then((host) => params.onHost?.(host));
  // With nobody waiting, a host that fails must not become an unhandled rejection.
  completion.catch(() => {});
  params.waitUntil?.(completion);
};

interface Adoption<Result> {
  sourceKey: string;
  findExisting: () => Awaitable<string | undefined>;
  create: () => Promise<{ sessionKey: string }>;
  complete: (continued: { sessionKey: string }) => Promise<Result>;
}

const adopt = async <Result>({ findExisting, create, complete }: Adoption<Result>): Promise<Result> => {
  const sessionKey = await findExisting();
  return complete(sessionKey ? { sessionKey } : await create());
};

/** Requests that overlap for one source share one adoption, so that it never gets two sessions. */
export const createSessionCatalogAdoptionCoordinator = <Result extends { sessionKey: string }>(): ((
  adoption: Adoption<Result>,
) => Promise<Result>) => {
  const running = new Map<string, Promise<Result>>();
  return (adoption) => {
    const { sourceKey } = adoption;
    const result = running.get(sourceKey) ?? adopt(adoption).finally(() => running.delete(sourceKey));
    running.set(sourceKey, result);
    return result;
  };
};
