import { boundedJsonIssue } from "../bounded-json.js";
import type { JsonValue } from "../contract/values.js";
import { copyData, formatIssues, getIn, setIn } from "../data.js";
import type { Registration } from "../registrations/row.js";
import type { SessionEntry } from "./entry.js";

export type Extension = Registration<"registerSessionExtension">;

export const extensionState = (entry: SessionEntry | undefined, pluginId: string, namespace: string) =>
  getIn(entry, ["pluginExtensions", pluginId, namespace]) as JsonValue | undefined;

/** What clients see of an extension. It is nothing if there is no state, or if `project` fails. */
export const projection = (
  { owner, names: [namespace = ""], args: [extension] }: Extension,
  entry: SessionEntry,
  onFault: (thrown: unknown) => void,
): JsonValue | undefined => {
  const state = copyData(extensionState(entry, owner.id, namespace));
  if (state === undefined || !extension.project) return state;
  try {
    const { sessionKey, sessionId } = entry;
    const value: unknown = owner.enter(() => extension.project?.({ sessionKey, sessionId, state }));
    if (value instanceof Promise) value.catch(() => {});
    const issue = value === undefined ? undefined : boundedJsonIssue(value);
    if (issue) throw new Error(formatIssues([issue], ["its result"]));
    return copyData(value) as JsonValue | undefined;
  } catch (thrown) {
    onFault(thrown);
    return undefined;
  }
};

/** Takes out what is at `path`, and the records that this leaves empty. */
const without = (value: unknown, [key, ...rest]: ReadonlyArray<string>): unknown => {
  if (key === undefined) return undefined;
  const changed = setIn(value, [key], without(getIn(value, [key]), rest)) as object;
  const members = Object.entries(changed).filter(([, member]) => member !== undefined);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
};

/** Without one extension's state and slot or, given no namespace, without all of a plugin's. */
export const withoutExtensions = (entry: SessionEntry, pluginId: string, namespace?: string): SessionEntry => {
  const path = namespace === undefined ? [pluginId] : [pluginId, namespace];
  const slots = Object.entries(getIn(entry, ["pluginExtensionSlotKeys", pluginId]) ?? {})
    .filter(([name]) => name === (namespace ?? name))
    .map(([, slot]) => [String(slot)]);
  const paths = [...slots, ["pluginExtensions", ...path], ["pluginExtensionSlotKeys", ...path]];
  return paths.reduce<unknown>(without, entry) as SessionEntry;
};

/** Replaces an extension's state whole, or takes it out. Its slot follows. */
export const withExtension = (
  entry: SessionEntry,
  extension: Extension,
  state: JsonValue | undefined,
  onFault: (thrown: unknown) => void,
): SessionEntry => {
  const path = [extension.owner.id, extension.names[0] ?? ""] as const;
  const bare = withoutExtensions(entry, ...path);
  if (state === undefined) return bare;
  const next = setIn(bare, ["pluginExtensions", ...path], state) as SessionEntry;
  const slot = extension.args[0].sessionEntrySlotKey?.trim();
  const shown = slot ? projection(extension, next, onFault) : undefined;
  if (!slot || shown === undefined) return next;
  return setIn({ ...next, [slot]: shown }, ["pluginExtensionSlotKeys", ...path], slot) as SessionEntry;
};
