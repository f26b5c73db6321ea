import * as Effect from "effect/Effect";
import type { AgentMessage } from "../../../../domain/contract/values.js";
import { mapStrings } from "../../../../domain/data.js";
import { about } from "../../../../domain/diagnostics/diagnostic.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { registered } from "../../../../domain/registrations/registry.js";
import type { SessionEntry } from "../../../../domain/sessions/entry.js";
import { type Extension, projection } from "../../../../domain/sessions/extensions.js";
import { type PreviewItem, previewOf, rowOf, type SessionRow } from "../../../../domain/sessions/rows.js";
import { sessionFor } from "../../../../domain/turns/request.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { Plugins } from "../../../../services/plugins/plugins.js";
import { SessionStore } from "../../../../services/sessions/session-store.js";
import { Chat } from "../../../../services/turns/chat.js";
import { Models } from "../../../../services/turns/models.js";

/** How far into a transcript a row looks for a message with text. */
const GLANCE = 8;

interface Extras {
  readonly includeLastMessage?: boolean | undefined;
  readonly includeDerivedTitles?: boolean | undefined;
}

/** What the handlers of `sessions.*` share: how a session is named, and how it is shown. */
export const makeViews = Effect.gen(function* () {
  const chat = yield* Chat;
  const config = yield* HostConfig;
  const models = yield* Models;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const store = yield* SessionStore;

  const extensions = (): ReadonlyArray<Extension> => registered(plugins.current().registry, "registerSessionExtension");

  /** It is logged once, since a list would repeat it for every row. */
  const faultIn =
    ({ owner, method, names }: Extension) =>
    (thrown: unknown): void => {
      const { message, location } = owner.explain(thrown);
      const problem = { message: `project() failed: ${message}`, fix: "Make it return JSON at once.", location };
      reporter.report(about(owner, "warn", { code: "hook_failed", ...problem }, labelOf(method, names)));
    };

  /** For data that a program may read, in which only known secrets are masked. */
  const masked = <A>(data: A): A => mapStrings(data, reporter.maskKnown);

  const row = (entry: SessionEntry): SessionRow => {
    const pluginExtensions = extensions().flatMap((extension) => {
      const value = masked(projection(extension, entry, faultIn(extension)));
      return value === undefined ? [] : [{ pluginId: extension.owner.id, namespace: extension.names[0] ?? "", value }];
    });
    return { ...rowOf(entry), ...(pluginExtensions.length > 0 && { pluginExtensions }) };
  };

  const lastMessages = (entry: SessionEntry, count: number) =>
    store.messages(entry, Math.max(0, entry.messageCount - count));

  const preview = (messages: ReadonlyArray<AgentMessage>, maxChars: number): ReadonlyArray<PreviewItem> =>
    previewOf(messages, maxChars, reporter.redact);

  const rowWith = Effect.fnUntraced(function* (entry: SessionEntry, extras: Extras) {
    const opening = { ...entry, messageCount: Math.min(entry.messageCount, GLANCE) };
    const first = extras.includeDerivedTitles ? preview(yield* store.messages(opening), 60) : [];
    const last = extras.includeLastMessage ? preview(yield* lastMessages(entry, GLANCE), 240).at(-1) : undefined;
    const derivedTitle =
      extras.includeDerivedTitles && (entry.label ?? first.find(({ role }) => role === "user")?.text);
    return { ...row(entry), ...(derivedTitle && { derivedTitle }), ...(last && { lastMessagePreview: last.text }) };
  });

  /** With their runs, for which the replicas are asked once. */
  const rowsWith = Effect.fnUntraced(function* (entries: ReadonlyArray<SessionEntry>, extras: Extras) {
    const rows = yield* Effect.forEach(entries, (entry) => rowWith(entry, extras));
    const runs = yield* chat.find({ turnsOnly: true });
    return rows.map((shown): SessionRow => {
      const activeRunIds = runs.flatMap(({ sessionKey, runId }) => (sessionKey === shown.key ? runId : []));
      return { ...shown, hasActiveRun: activeRunIds.length > 0, activeRunIds };
    });
  });

  return {
    extensions,
    faultIn,
    row,
    rowsWith,
    lastMessages,
    masked,
    preview,
    /** For a session that may have to be made, whose agent must therefore be in the config. */
    named: (sessionKey: string, agentId: string | undefined) => sessionFor(config.roster, { sessionKey, agentId }),
    /** The model that the next turn would ask, if there is one. */
    modelOf: (entry: Pick<SessionEntry, "agentId" | "providerOverride" | "modelOverride">) =>
      models
        .resolve({ agentId: entry.agentId, provider: entry.providerOverride, model: entry.modelOverride })
        .pipe(Effect.match({ onFailure: () => undefined, onSuccess: ([first]) => first })),
  };
});
