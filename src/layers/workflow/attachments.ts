import * as Effect from "effect/Effect";
import type { ActionApi } from "../../domain/contract/sessions.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { all, filledListOf, object, optional, string, text, where } from "../../domain/shape.js";
import { messageOf } from "../../domain/text.js";
import { sessionFor } from "../../domain/turns/request.js";
import { Channels } from "../../services/channels/channels.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Environment } from "../../services/ports/environment.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { checked } from "../runtime/arguments.js";

const MAX_FILES = 10;

const attachmentShape = object({
  sessionKey: text,
  files: all(
    filledListOf(object({ path: text })),
    where((files) => (files as unknown[]).length <= MAX_FILES, `must have at most ${MAX_FILES} files`),
  ),
  text: optional(string),
});

type Attach = ActionApi["sendSessionAttachment"];

/** Files go only to the chat that the session already has. A relative path starts from the agent's workspace. */
export const makeAttachmentAction = Effect.gen(function* () {
  const config = yield* HostConfig;
  const { resolvePath } = yield* Environment;
  const running = yield* RunningHost;
  const store = yield* SessionStore;

  const attach = Effect.fnUntraced(function* (params: Parameters<Attach>[0]) {
    yield* checked("params", attachmentShape, params);
    const { agentId, sessionKey } = yield* sessionFor(config.roster, { sessionKey: params.sessionKey });
    if (!(yield* store.get(sessionKey))?.deliveryContext) {
      return { ok: false, error: `The session ${sessionKey} has no chat to send it to.` } as const;
    }
    const { files, text: caption, channelHints: hints, forceDocument } = params;
    const mediaUrls = files.map(({ path }) => resolvePath(config.foldersOf(agentId).workspaceDir, path));
    const { channel, to, cancelled } = yield* (yield* Channels).announce({
      sessionKey,
      payloads: [{ text: caption, mediaUrls }],
      trustsMedia: true,
      threadId: params.threadId ?? hints?.threadId ?? hints?.slack?.threadTs,
      silent: hints?.silent ?? hints?.telegram?.disableNotification,
      forceDocument,
    });
    return cancelled > 0
      ? ({ ok: false, error: "A plugin has cancelled the message." } as const)
      : ({ ok: true, channel, deliveredTo: to, count: files.length } as const);
  });

  return (owner: Owner): Attach =>
    async (params) =>
      owner.origin === "bundled"
        ? running.call(attach(params)).catch((thrown) => ({ ok: false, error: messageOf(thrown) }))
        : { ok: false, error: "Only a bundled plugin may send a session's attachments." };
});
