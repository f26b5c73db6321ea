/** The memory plugin that ships with Chela. A host that has no use for it is not even told of it. */
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as Either from "effect/Either";
import { DEFAULT_MEMORY_PLUGIN, type MemoryDemand } from "../../domain/embeddings/demand.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { kindsOf } from "../../domain/plugins/manifest.js";
import { isNoteName, mayHoldNotes } from "../bundled/memory-core/names.js";
import { readPluginPackage } from "./plugin-package.js";

const MAX_FOLDERS = 64;
/** The config's watcher asks four times a second. */
const STAMPS_PER_LOOK = 8;

const entriesOf = (dir: string): Dirent[] =>
  existsSync(dir)
    ? Either.getOrElse(
        Either.try(() => readdirSync(dir, { withFileTypes: true })),
        () => [],
      )
    : [];

/** Looks two levels deep, and in `memory` first. */
const hasNotes = (workspaceDir: string): boolean => {
  const holds = (entries: Dirent[], atTop: boolean): boolean =>
    entries.some((entry) => entry.isFile() && isNoteName(entry.name, atTop));
  const top = entriesOf(workspaceDir);
  const folders = top
    .filter((entry) => entry.isDirectory() && mayHoldNotes(entry.name, true))
    .sort((a, b) => Number(b.name === "memory") - Number(a.name === "memory"))
    .slice(0, MAX_FOLDERS);
  return holds(top, true) || folders.some(({ name }) => holds(entriesOf(join(workspaceDir, name)), false));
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

  /** A plugin of the user's with its id wins, and one that is handed in takes its slot. */
  offer({ named, workspaces }: MemoryDemand, others: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> {
    this.watched = [];
    if (others.some(({ manifest }) => manifest.id === DEFAULT_MEMORY_PLUGIN)) return [];
    if (named) return read();
    if (others.some(({ handedIn, manifest }) => handedIn && kindsOf(manifest.kind).includes("memory"))) return [];
    if (workspaces.some(hasNotes)) return read();
    this.watched = workspaces;
    return [];
  }

  /** Changes when a first note has appeared. */
  stamp(): string {
    if (++this.asked % STAMPS_PER_LOOK === 0 && this.watched.some(hasNotes)) {
      this.watched = [];
      this.sightings += "notes\n";
    }
    return this.sightings;
  }
}
