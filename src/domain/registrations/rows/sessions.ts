import type { SessionApi } from "../../contract/sessions.js";
import { isRecord, isText } from "../../data.js";
import { inactive } from "../../inactive.js";
import { ENTRY_FIELDS } from "../../sessions/entry.js";
import { all, args, func, listOf, matching, number, object, oneOf, optional, text, where } from "../../shape.js";
import { isTabPath } from "../../ui/tab-path.js";
import { RUNTIME_PASSES } from "../modes.js";
import { byId, type Rows, scope } from "../row.js";

const synchronous = all(
  func,
  where((value) => (value as object).constructor.name !== "AsyncFunction", "must not be async"),
);

const slotKey = all(
  matching(/^[A-Za-z]\w*$/, "must be a letter, then letters, digits or _"),
  where((key) => !(String(key).trim() in ENTRY_FIELDS), "must not be a field of the host's"),
);

const scopes = optional(listOf(scope));

const perPlugin = { duplicate: "unique-in-plugin" } as const;

export const sessionRows: Rows<SessionApi> = {
  registerSessionExtension: {
    ...perPlugin,
    shape: args({
      extension: object({
        namespace: text,
        description: text,
        project: optional(synchronous),
        cleanup: optional(func),
        sessionEntrySlotKey: optional(slotKey),
      }),
    }),
    names: ({ namespace }) => [namespace.trim()],
    conflict: ([{ sessionEntrySlotKey: taken }], [{ sessionEntrySlotKey: wanted }]) =>
      wanted && wanted === taken ? `shares the slot key "${wanted}"` : undefined,
    group: "session.state",
  },
  registerSessionSchedulerJob: {
    ...perPlugin,
    shape: args({ job: object({ id: text, sessionKey: text, kind: text, cleanup: optional(func) }) }),
    names: byId,
    returns: (owner, { id, sessionKey, kind }) => ({ id, pluginId: owner.id, sessionKey, kind }),
    group: "session.workflow",
  },
  registerSessionAction: {
    ...perPlugin,
    shape: args({ action: object({ id: text, handler: func, requiredScopes: scopes }) }),
    names: byId,
    group: "session.controls",
  },
  registerControlUiDescriptor: {
    ...perPlugin,
    shape: args({
      descriptor: all(
        object({
          id: text,
          surface: optional(oneOf("session", "tool", "run", "settings", "tab", "widget", "link-reader")),
          group: optional(oneOf("control", "agent")),
          order: optional(number),
          path: optional(
            where(
              isTabPath,
              "must start with one /, and have no dot segment, backslash, semicolon, control character or bad escape",
            ),
          ),
          requiredScopes: scopes,
        }),
        where((descriptor) => isRecord(descriptor) && isText(descriptor.label ?? descriptor.name), "needs a label"),
      ),
    }),
    names: byId,
    group: "session.controls",
    inactive: ({ surface }) =>
      surface === "widget" || surface === "link-reader" ? inactive.never(`${surface.replace("-", " ")}s`) : undefined,
  },
  registerAgentEventSubscription: {
    ...perPlugin,
    shape: args({ subscription: object({ id: text, handle: func, streams: optional(listOf(text)) }) }),
    names: byId,
    group: "agent.events",
  },
  registerRuntimeLifecycle: {
    duplicate: "unique-in-plugin",
    shape: args({ lifecycle: object({ id: text, cleanup: optional(func) }) }),
    names: byId,
    group: "lifecycle",
  },
  registerSessionCatalog: {
    shape: args({
      provider: object({
        id: text,
        label: text,
        list: func,
        read: func,
        continueSession: optional(func),
        archive: optional(func),
      }),
    }),
    names: byId,
    duplicate: "first-wins",
    passes: [...RUNTIME_PASSES, "setup-runtime"],
    capability: "session-catalog",
  },
  registerWidgetPresenter: {
    shape: args({ presenter: object({ target: text }) }),
    names: ({ target }) => [target],
    duplicate: "accumulate",
    inactive: inactive.never("widgets"),
  },
  registerBoardWidgetContentKind: {
    shape: args({ definition: object({ kind: text }) }),
    names: ({ kind }) => [kind.trim()],
    duplicate: "unique-in-plugin",
    inactive: inactive.never("widgets"),
  },
};
