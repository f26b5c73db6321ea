/** The memory plugin that ships with Chela. A host that has no use for it is not even told of it. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEFAULT_MEMORY_PLUGIN, type MemoryDemand } from "../../domain/embeddings/demand.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { kindsOf } from "../../domain/plugins/manifest.js";
import { isNoteName, mayHoldNotes } from "../bundled/memory-core/names.js";
import { readPluginPackage } from "./plugin-package.js";

const MAX_FOLDERS = 64;
/** The config's watcher asks four times a second. */
const STAMPS_PER_LOOK = 8;

/** A folder's times are coarse, so one that changed this recently may change again and keep them. */
const UNSETTLED_MS = 2_000;

interface Seen {
  readonly changedAt?: number;
  readonly hasNote: boolean;
  /** Those to look in next, `memory` first. */
  readonly folders: ReadonlyArray<string>;
}

const NOTHING: Seen = { hasNote: false, folders: [] };

/** It reads the folder only if that has changed since `before`, so an idle look costs one `stat`, however full it is. */
const lookIn = (dir: string, atTop: boolean, before: Seen | undefined): Seen => {
  try {
    const changedAt = statSync(dir, { throwIfNoEntry: false })?.ctimeMs;
    if (changedAt === undefined) return NOTHING;
    if (before?.changedAt === changedAt) return before;
    const entries = readdirSync(dir, { withFileTypes: true });
    return {
      changedAt: Date.now() - changedAt > UNSETTLED_MS ? changedAt : undefined,
      hasNote: entries.some((entry) => entry.isFile() && isNoteName(entry.name, atTop)),
      folders: entries
        .flatMap((entry) => (atTop && entry.isDirectory() && mayHoldNotes(entry.name, true) ? entry.name : []))
        .sort((a, b) => Number(b === "memory") - Number(a === "memory"))
        .slice(0, MAX_FOLDERS),
    };
  } catch {
    return NOTHING;
  }
};

/** The bundled CLI sits at the same depth as this file. */
export const bundledMemoryDir = (): string =>
  fileURLToPath(new URL(`../bundled/${DEFAULT_MEMORY_PLUGIN}`, import.meta.url));

/** An application's own bundle has no such folder. */
const read = (): ReadonlyArray<Candidate> => {
  const root = bundledMemoryDir();
  return existsSync(root) ? [readPluginPackage({ root, names: readdirSync(root), origin: "bundled" }, false)] : [];
};

export class BundledMemory {
  /** Workspaces whose first note would bring it in. */
  private watched: ReadonlyArray<string> = [];
  private asked = 0;
  private sightings = "";
  private seen = new Map<string, Seen>();

  /** A plugin of the user's with its id wins, and one that is handed in takes its slot. */
  offer({ named, workspaces }: MemoryDemand, others: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> {
    this.watched = [];
    if (others.some(({ manifest }) => manifest.id === DEFAULT_MEMORY_PLUGIN)) return [];
    if (named) return read();
    if (others.some(({ handedIn, manifest }) => handedIn && kindsOf(manifest.kind).includes("memory"))) return [];
    if (this.haveNotes(workspaces)) return read();
    this.watched = workspaces;
    return [];
  }

  /** Changes when a first note has appeared. */
  stamp(): string {
    if (++this.asked % STAMPS_PER_LOOK === 0 && this.haveNotes(this.watched)) {
      this.watched = [];
      this.sightings += "notes\n";
    }
    return this.sightings;
  }

  /** Looks two levels deep. */
  private haveNotes(workspaces: ReadonlyArray<string>): boolean {
    const before = this.seen;
    this.seen = new Map();
    const holds = (dir: string, atTop: boolean): boolean => {
      // One workspace may be a folder of another.
      const key = `${atTop} ${dir}`;
      const seen = lookIn(dir, atTop, before.get(key));
      this.seen.set(key, seen);
      return seen.hasNote || seen.folders.some((name) => holds(join(dir, name), false));
    };
    return workspaces.some((dir) => holds(dir, true));
  }
}
