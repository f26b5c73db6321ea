import { boundedJsonIssue } from "../bounded-json.js";
import { definedFields, getIn, type Issue, sameData } from "../data.js";
import { all, anything, number, object, optional, recordOf, string } from "../shape.js";
import { ENTRY_FIELDS, type SessionEntry } from "./entry.js";

/** By field. `undefined` takes the field out. */
export type Edits = Readonly<Record<string, unknown>>;

const SHAPES = { text: string, number, state: recordOf(recordOf(anything)) } as const;

const kindOf = (field: string) => getIn(ENTRY_FIELDS, [field]) as (typeof ENTRY_FIELDS)[keyof SessionEntry] | undefined;

/** What a plugin's answer would change in `seen`, apart from the fields that are the host's alone. */
export const editsIn = (seen: SessionEntry, answer: Edits, isWhole: boolean): Edits =>
  Object.fromEntries(
    Object.keys(isWhole ? { ...seen, ...answer } : answer)
      .map((field) => [field, getIn(answer, [field]) ?? undefined] as const)
      .filter(([field, value]) => kindOf(field) !== "host" && !sameData([getIn(seen, [field])], [value])),
  );

export const editsIssue = (edits: Edits): Issue | undefined => {
  const shapeOf = (field: string) => {
    const kind = kindOf(field);
    return optional(kind && kind !== "host" ? all(SHAPES[kind], boundedJsonIssue) : boundedJsonIssue);
  };
  return object(Object.fromEntries(Object.keys(edits).map((field) => [field, shapeOf(field)])))(edits);
};

export const edited = (entry: SessionEntry, edits: Edits): SessionEntry =>
  definedFields({ ...entry, ...edits }) as SessionEntry;

/** Whether the edits, which were made on `seen`, would undo nobody's work in `current`. */
export const stillApply = (edits: Edits, seen: SessionEntry, current: SessionEntry): boolean =>
  seen.sessionId === current.sessionId &&
  Object.keys(edits).every((field) => sameData(getIn(seen, [field]), getIn(current, [field])));
