import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import * as Either from "effect/Either";
import type { Variables } from "../../domain/config/env-references.js";
import { formatPath, isRecord, isText, mapStrings, type Path } from "../../domain/data.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import { AT_HOME } from "../../domain/mcp/server.js";
import type { Candidate, ShippedServer } from "../../domain/plugins/candidate.js";
import { readBundleFile } from "./bundle-package.js";

interface Surroundings {
  readonly variables: Variables;
  readonly stateDir: string;
  /** Told of each file before it is read. */
  readonly note: (file: string) => void;
}

const WRAPPERS = ["mcpServers", "mcp_servers", "servers"];

/** `${NAME}` or `${NAME:-default}`. A doubled `$` stands for the text itself. */
const PLACEHOLDER = /(\$?)\$\{([A-Z_][A-Z0-9_]*)(?::-([^}]*))?\}/g;

const ROOT = /^((CLAUDE|CODEX|CURSOR)_)?PLUGIN_ROOT$/;
const DATA = /^(CLAUDE_)?PLUGIN_DATA$/;

const isNote = (key: string): boolean => /^(\/\/|\$schema|[$_]comment)$/.test(key);

/** The servers stand under one of the usual keys, or at the top. */
const serversIn = (
  value: Readonly<Record<string, unknown>>,
  locate: (path: Path) => Location | undefined,
  wrappers: ReadonlyArray<string> = WRAPPERS,
): Either.Either<ReadonlyArray<ShippedServer>, Problem> => {
  const under = wrappers.filter((key) => Object.hasOwn(value, key)).slice(0, 1);
  const servers = under[0] === undefined ? value : value[under[0]];
  if (!isRecord(servers)) {
    const fix = "Write each server under its name.";
    return Either.left({
      code: "mcp_file_invalid",
      message: `${under} must be an object.`,
      fix,
      location: locate(under),
    });
  }
  return Either.right(
    Object.entries(servers)
      .filter(([name]) => !isNote(name))
      .map(([name, entry]) => ({ name, entry, location: locate([...under, name]) })),
  );
};

/** An argument is taken for a path only if it starts like one. A program runs in the plugin's folder by default. */
const anchor = (entry: Record<string, unknown>, root: string): Record<string, unknown> => {
  const from = (path: unknown, looksLikePath: RegExp): unknown =>
    isText(path) && looksLikePath.test(path) && !AT_HOME.test(path) ? resolve(root, path) : path;
  const paths = ["clientCert", "clientKey"]
    .filter((key) => isText(entry[key]))
    .map((key) => [key, from(entry[key], /./)]);
  const { command, args } = entry;
  return {
    ...entry,
    ...Object.fromEntries(paths),
    ...(isText(command) && {
      command: from(command, /[/\\]/),
      cwd: from(entry.cwd ?? entry.workingDirectory ?? ".", /./),
    }),
    ...(Array.isArray(args) && { args: args.map((arg) => from(arg, /^\.\.?([/\\]|$)/)) }),
  };
};

/** Adds the MCP servers of a plugin's manifest and of a bundle's files. Of two with one name, the later counts. */
export const withServers = (candidate: Candidate, { variables, stateDir, note }: Surroundings): Candidate => {
  const { manifest, bundle, rootDir: root, origin, locateInManifest } = candidate;
  if (!bundle && !manifest.mcpServers) return candidate;
  const fromFile = (name: string, index: number): ReturnType<typeof serversIn> => {
    if (root === undefined) return Either.right([]);
    note(join(root, name));
    if (index === 0 && !existsSync(join(root, name))) return Either.right([]);
    return Either.flatMap(readBundleFile({ root, origin }, name, "mcp_file_invalid"), ({ value, locate }) =>
      serversIn(value, locate),
    );
  };
  const read = [
    ...(bundle?.serverFiles ?? []).map(fromFile),
    serversIn(manifest.mcpServers ?? {}, (path) => locateInManifest?.(["mcpServers", ...path]), bundle ? WRAPPERS : []),
  ];

  const warnings = [...candidate.warnings];
  // An Agent Plugins bundle is promised its two folders, and none of the host's variables.
  const isStandard = bundle?.format === "agent";
  const dataDir = (): string => {
    const dir = join(stateDir, "plugin-data", encodeURIComponent(manifest.id).replaceAll(".", "%2E"));
    // If it cannot be made, the server that needs it says so.
    Either.try(() => mkdirSync(dir, { recursive: true, mode: 0o700 }));
    return dir;
  };
  const settle = ({ name, entry, location }: ShippedServer): ShippedServer => {
    if (!isRecord(entry)) return { name, entry, location };
    const fill = (written: string, escaped: string, variable: string, fallback: string | undefined): string => {
      if (escaped) return written.slice(1);
      if (ROOT.test(variable)) return root ?? written;
      if (DATA.test(variable)) return dataDir();
      if (isStandard) return written;
      const value = variables[variable] || fallback;
      if (value === undefined) {
        const message = `${formatPath(["mcpServers", name])} refers to ${variable}, which is not set.`;
        warnings.push({ code: "config_env_missing", message, fix: `Set ${variable}.`, location });
      }
      return value ?? written;
    };
    const filled = mapStrings(entry, (text) => {
      // Past the last brace, each `${A:-` would be read to the end in vain.
      const end = text.lastIndexOf("}") + 1;
      return text.slice(0, end).replace(PLACEHOLDER, fill) + text.slice(end);
    });
    const env = filled.env ?? {};
    if (bundle && isText(filled.command) && isRecord(env)) {
      filled.env = {
        ...env,
        ...(isStandard ? { PLUGIN_ROOT: root, PLUGIN_DATA: dataDir() } : { CLAUDE_PLUGIN_ROOT: root }),
      };
    }
    return { name, entry: root === undefined ? filled : anchor(filled, root), location };
  };

  const byName = new Map(read.flatMap(Either.getOrElse(() => [])).map((server) => [server.name, server]));
  const mcpServers = [...byName.values()].map(settle);
  return {
    ...candidate,
    mcpServers,
    mcpProblems: read.flatMap((each) => (Either.isLeft(each) ? [each.left] : [])),
    warnings,
  };
};
