/** A catalog's answers are a plugin's, and the gateway checks little of them. These take anything, and never throw. */
import type { ResultOf } from "chela/rpc";
import { getIn, listIn, textAt } from "../../../../../../domain/data.js";
import type { PreviewItem } from "../../../../../../domain/sessions/rows.js";

export type Catalog = ResultOf<"sessions.catalog.list">["catalogs"][number];

export interface Thread {
  /** Without one it is listed, but cannot be opened. */
  readonly threadId: string | undefined;
  readonly sourceHomeId: string | undefined;
  readonly name: string;
  readonly cwd: string | undefined;
  readonly status: string | undefined;
  readonly updatedAt: number | undefined;
  readonly canContinue: boolean;
  readonly canArchive: boolean;
}

export interface Paged {
  readonly nextCursor: string | undefined;
}

export interface CatalogHost extends Paged {
  readonly hostId: string | undefined;
  readonly label: string;
  readonly isConnected: boolean;
  readonly error: string | undefined;
  readonly threads: ReadonlyArray<Thread>;
}

export interface Transcript extends Paged {
  readonly label: string | undefined;
  /** Oldest first. */
  readonly items: ReadonlyArray<PreviewItem>;
}

const ROLES = new Map([
  ["userMessage", "user"],
  ["agentMessage", "assistant"],
  ["toolCall", "tool call"],
  ["toolResult", "tool"],
]);

const threadOf = (given: unknown): Thread => {
  const isArchived = getIn(given, ["archived"]) === true;
  return {
    threadId: textAt(given, "threadId"),
    sourceHomeId: textAt(given, "sourceHomeId"),
    name: textAt(given, "name") ?? textAt(given, "threadId") ?? "A thread with no id",
    cwd: textAt(given, "cwd"),
    status: isArchived ? "archived" : textAt(given, "status"),
    updatedAt: ["updatedAt", "recencyAt", "createdAt"]
      .map((key) => getIn(given, [key]))
      .find((at) => typeof at === "number"),
    canContinue: getIn(given, ["canContinue"]) !== false,
    canArchive: getIn(given, ["canArchive"]) !== false && !isArchived,
  };
};

export const hostOf = (given: unknown): CatalogHost => {
  const error = getIn(given, ["error"]);
  return {
    hostId: textAt(given, "hostId"),
    label: textAt(given, "label") ?? textAt(given, "hostId") ?? "A host with no id",
    isConnected: getIn(given, ["connected"]) !== false,
    error: error ? (textAt(error) ?? textAt(error, "message") ?? JSON.stringify(error)) : undefined,
    threads: listIn(getIn(given, ["sessions"])).map(threadOf),
    nextCursor: textAt(given, "nextCursor"),
  };
};

/** A catalog gives the newest item first. One that has no text is shown as JSON. */
export const transcriptOf = (given: unknown): Transcript => ({
  label: textAt(given, "label"),
  nextCursor: textAt(given, "nextCursor"),
  items: listIn(getIn(given, ["items"]))
    .map((item) => {
      const type = textAt(item, "type") ?? "other";
      return { role: ROLES.get(type) ?? type, text: textAt(item, "text") ?? JSON.stringify(item) };
    })
    .reverse(),
});
