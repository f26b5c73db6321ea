import * as Effect from "effect/Effect";
import { mediaIn, spoken, withMedia } from "../../../domain/channels/replies.js";
import type { ReplyPayload } from "../../../domain/contract/values.js";
import { isText } from "../../../domain/data.js";
import { about, type Problem } from "../../../domain/diagnostics/diagnostic.js";
import { isSettingsFile } from "../../../domain/messaging/settings-files.js";
import { registered } from "../../../domain/registrations/registry.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Environment } from "../../../services/ports/environment.js";
import { lifeStep } from "../../bridge/life-step.js";

const RESOLVE_MS = 10_000;

const isRemote = (location: string): boolean => /^https?:\/\//i.test(location);

const isWithin = (root: string, path: string): boolean =>
  path.startsWith(root) && /[/\\]/.test(path.charAt(root.length));

export type OutboundMedia = Effect.Effect.Success<typeof makeMedia>;

/** Decides where outgoing media is. The channel reads it, and the SDK's readers then follow links within `rootsOf`. */
export const makeMedia = Effect.gen(function* () {
  const config = yield* HostConfig;
  const { resolvePath, stateDir } = yield* Environment;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;

  const rootsOf = (agentId: string): readonly [workspace: string, store: string] => [
    config.foldersOf(agentId).workspaceDir,
    resolvePath(stateDir, "media"),
  ];

  /** The first resolver that knows the location says where it really is. */
  const hosted = Effect.fnUntraced(function* (location: string) {
    for (const { owner, args } of registered(plugins.current().registry, "registerHostedMediaResolver")) {
      const found = yield* Effect.either(
        lifeStep(owner, "registerHostedMediaResolver()", RESOLVE_MS, () => args[0](location)),
      );
      if (found._tag === "Left")
        reporter.incident(about(owner, "warn", { ...found.left.diagnostic, code: "channel_failed" }));
      else if (isText(found.right)) return found.right.trim();
    }
    return undefined;
  });

  /** With an agent, the location is not to be trusted, and a file must be that agent's. */
  const locate = Effect.fnUntraced(function* (location: string, agentId?: string) {
    const found = yield* hosted(location);
    if (found || agentId === undefined || isRemote(location)) return found ?? location;
    const roots = rootsOf(agentId);
    const path = resolvePath(roots[0], location);
    const isOwn = !/^[a-z][\w+.-]+:/i.test(location) && roots.some((root) => isWithin(root, path));
    if (isOwn && !isSettingsFile(path) && path !== config.file) return path;
    return yield* Effect.fail<Problem>({
      code: "channel_media_refused",
      message: `The media ${JSON.stringify(location.slice(0, 200))} is neither a web address nor a file of the workspace that may be sent.`,
      fix: "Put the file in the agent's workspace, or give an https URL.",
    });
  });

  const located = (payload: ReplyPayload, agentId?: string): Effect.Effect<ReplyPayload, Problem> =>
    Effect.map(
      Effect.forEach(mediaIn(payload), (location) => locate(location, agentId)),
      (media) => withMedia(payload, media),
    );

  /** A model's text as a payload. Media that it may not send is logged and left out, and the rest still goes. */
  const answerOf = Effect.fnUntraced(function* (text: string, agentId: string, messageId?: string) {
    const payload = spoken(text, messageId);
    const [refused, media] = yield* Effect.partition(mediaIn(payload), (location) => locate(location, agentId));
    for (const problem of refused) reporter.incident({ ...problem, level: "warn" });
    const isLost = refused.length > 0 && media.length === 0 && !payload.text;
    return isLost ? { text: "The attachment could not be sent.", isError: true } : withMedia(payload, media);
  });

  return { rootsOf, located, answerOf };
});
