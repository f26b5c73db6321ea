/** A workspace's journal of what memory plugins recalled and promoted, one JSON object to a line. */
import { appendFile, constants, mkdir, readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Open } from "../../domain/contract/values.js";
import { fromJson, getIn } from "../../domain/data.js";
import { canonicalPathFromExistingAncestor } from "./lib/files/paths.js";
import { EVENT_LOG } from "./lib/memory/event-log.js";

export { EVENT_LOG as MEMORY_HOST_EVENT_LOG_RELATIVE_PATH };

const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;

const EVENTS = ["memory.recall.recorded", "memory.promotion.applied", "memory.dream.completed"] as const;
const RECORDS = [...EVENTS, "memory.recall.skipped"] as const;

export type MemoryHostEvent = Open<{ type: (typeof EVENTS)[number]; timestamp: string }>;
export type MemoryHostEventRecord = Open<{ type: (typeof RECORDS)[number]; timestamp: string }>;

export const resolveMemoryHostEventLogPath = (workspaceDir: string): string => join(workspaceDir, EVENT_LOG);

/** It refuses to write through a link. */
export const appendMemoryHostEvent = async (workspaceDir: string, event: MemoryHostEventRecord): Promise<void> => {
  await mkdir(workspaceDir, { recursive: true });
  const path = resolveMemoryHostEventLogPath(await realpath(workspaceDir));
  if ((await canonicalPathFromExistingAncestor(path)) !== path) throw new Error(`${path} is behind a symbolic link.`);
  await mkdir(dirname(path), { recursive: true });
  await appendFile(path, `${JSON.stringify(event)}\n`, { flag: APPEND, mode: 0o600 });
};

/** The last `limit` of these types, oldest first. A line that a crash has cut short is passed over. */
const readerOf =
  <Event>(types: ReadonlyArray<unknown>) =>
  async ({ workspaceDir, limit = Infinity }: { workspaceDir: string; limit?: number }): Promise<Event[]> => {
    const text = await readFile(resolveMemoryHostEventLogPath(workspaceDir), "utf8").catch((error) =>
      error.code === "ENOENT" ? "" : Promise.reject(error),
    );
    const events = text
      .split("\n")
      .map(fromJson)
      .filter((event) => types.includes(getIn(event, ["type"])));
    return limit < 1 ? [] : (events.slice(-Math.floor(limit)) as Event[]);
  };

export const readMemoryHostEvents = readerOf<MemoryHostEvent>(EVENTS);
export const readMemoryHostEventRecords = readerOf<MemoryHostEventRecord>(RECORDS);
