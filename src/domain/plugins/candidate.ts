import type { Path } from "../data.js";
import type { Location, Problem } from "../diagnostics/diagnostic.js";
import type { TrackedInstall } from "../installs/records.js";
import type { Bundle } from "./bundle.js";
import type { Manifest } from "./manifest.js";
import type { ChannelBlock } from "./package-entries.js";

export type Origin = "bundled" | "global" | "workspace" | "config";

/** The files that a plugin is entered through. All are absolute, and inside its folder. */
export interface EntryFiles {
  readonly main: ReadonlyArray<string>;
  readonly setup?: string;
  readonly setupModule?: string;
  readonly cliMetadata?: string;
}

/** An MCP server that a plugin brings. Its paths and placeholders are resolved, and the rest is still unchecked. */
export interface ShippedServer {
  readonly name: string;
  readonly entry: unknown;
  readonly location?: Location;
}

/** A plugin as it was found. None of its code has run. */
export interface Candidate {
  readonly manifest: Manifest;
  readonly origin: Origin;
  /** Named by `--plugin` or by the embedding application, which counts as enabling it. */
  readonly handedIn: boolean;
  readonly rootDir: string | undefined;
  /** The main entry file, or the nearest thing to it. */
  readonly source: string;
  readonly packageName?: string;
  readonly packageVersion?: string;
  /** Set if `plugins install` put it there, or linked it. */
  readonly install?: TrackedInstall;
  /** Looked up on demand, since only a listing needs them. */
  readonly dependencies?: () => ReadonlyArray<{ readonly name: string; readonly installed: boolean }>;
  readonly code: { readonly files: EntryFiles } | { readonly module: object };
  readonly channel?: ChannelBlock;
  /** Its setup entry serves until the gateway listens. */
  readonly defersFullLoad?: boolean;
  /** Set for another agent's plugin, whose `code` has no files. */
  readonly bundle?: Bundle;
  readonly mcpServers?: ReadonlyArray<ShippedServer>;
  /** Why some of its files of MCP servers gave none. The rest of the plugin is unharmed. */
  readonly mcpProblems?: ReadonlyArray<Problem>;
  /** Why it cannot load. Its manifest is then only what could be salvaged. */
  readonly problem?: Problem;
  readonly locateInManifest?: (path: Path) => Location;
  readonly warnings: ReadonlyArray<Problem>;
}

/** A package that an edit has broken is still the plugin that it was, though its manifest may no longer say so. */
export const keepIdentities = (
  found: ReadonlyArray<Candidate>,
  known: ReadonlyArray<Candidate>,
): ReadonlyArray<Candidate> =>
  found.map((candidate) => {
    const was = candidate.problem && known.filter(({ rootDir }) => rootDir && rootDir === candidate.rootDir);
    return was?.length === 1 && was[0] ? { ...candidate, manifest: was[0].manifest } : candidate;
  });

const PRECEDENCE: ReadonlyArray<Origin | "tracked"> = ["config", "tracked", "bundled", "workspace", "global"];

const rankOf = ({ origin, install }: Pick<Candidate, "origin" | "install">): number =>
  PRECEDENCE.indexOf(origin === "global" && install ? "tracked" : origin);

/** One candidate per id, in the order found, and those that lost to another. */
export const settleIds = <C extends Pick<Candidate, "manifest" | "origin" | "install">>(
  candidates: ReadonlyArray<C>,
): { readonly kept: ReadonlyArray<C>; readonly shadowed: ReadonlyArray<{ loser: C; winner: C }> } => {
  const winners = new Map<string, C>();
  for (const candidate of candidates) {
    const rival = winners.get(candidate.manifest.id);
    if (!rival || rankOf(candidate) < rankOf(rival)) {
      winners.set(candidate.manifest.id, candidate);
    }
  }
  const pairs = candidates.map((loser) => ({ loser, winner: winners.get(loser.manifest.id) ?? loser }));
  return {
    kept: candidates.filter((candidate) => winners.get(candidate.manifest.id) === candidate),
    shadowed: pairs.filter(({ loser, winner }) => loser !== winner),
  };
};
