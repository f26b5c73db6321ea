import { existsSync } from "node:fs";
import { basename, join, normalize } from "node:path";
import * as Either from "effect/Either";
import { formatIssues, getIn, isRecord, isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import {
  BARE_MARKERS,
  type BundleCapability,
  type BundleFormat,
  bundleId,
  LAYOUTS,
  WHY_INACTIVE,
} from "../../domain/plugins/bundle.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { decodeManifest, MAX_MANIFEST_BYTES, PRODUCT_NAMES } from "../../domain/plugins/manifest.js";
import { type Json5Document, readJson5File } from "../json5/read.js";
import { type PluginFolder, scriptNamed, trustedPath } from "./entry-files.js";

const FORMATS = Object.keys(LAYOUTS) as ReadonlyArray<BundleFormat>;

const MANIFESTS = [
  ...PRODUCT_NAMES.map((product) => `${product}.plugin.json`),
  ...FORMATS.map((format) => LAYOUTS[format].manifest),
];

/** For a folder that is no native plugin. A folder of plugins is no bundle, even if one of them is called `skills`. */
export const bundleFormatOf = ({ root, names }: Pick<PluginFolder, "root" | "names">): BundleFormat | undefined => {
  const marked = FORMATS.find((format) => existsSync(join(root, LAYOUTS[format].manifest)));
  if (marked || scriptNamed(names, "index") || !BARE_MARKERS.some((name) => names.includes(name))) return marked;
  return names.some((name) => MANIFESTS.some((file) => existsSync(join(root, name, file)))) ? undefined : "claude";
};

/** A file that can name a program to run is held to the rules for code. */
export const readBundleFile = (
  folder: Pick<PluginFolder, "root" | "origin">,
  name: string,
  code: Problem["code"],
): Either.Either<Json5Document & { readonly value: Record<string, unknown> }, Problem> => {
  const invalid = ({ message, location }: Pick<Problem, "message" | "location">): Problem => ({
    code,
    message,
    fix: `Correct ${name}.`,
    location,
  });
  return trustedPath(folder, name).pipe(
    Either.flatMap((file) => Either.mapLeft(readJson5File(file, { maxBytes: MAX_MANIFEST_BYTES }), invalid)),
    Either.flatMap(({ value, ...document }) =>
      isRecord(value)
        ? Either.right({ ...document, value })
        : Either.left(invalid({ message: "The file must hold an object.", location: document.locate([]) })),
    ),
  );
};

export const readBundle = (folder: PluginFolder, format: BundleFormat, handedIn: boolean): Candidate => {
  const { root, origin } = folder;
  const layout = LAYOUTS[format];
  const file = existsSync(join(root, layout.manifest))
    ? readBundleFile(folder, layout.manifest, "manifest_invalid")
    : Either.right(undefined);
  const document = Either.getOrUndefined(file);
  const written = document?.value ?? {};
  const text = (key: string): string | undefined => [written[key]].find(isText);
  // The Agent Plugins standard fixes where the parts are.
  const listed = (part: string): unknown[] => (format === "agent" ? [] : [getIn(written, [part]) ?? []].flat());
  const isThere = (path: string | undefined): path is string => path !== undefined && existsSync(join(root, path));
  const placesOf = (part: BundleCapability, usual: ReadonlyArray<string>): string[] => [
    ...new Set([...usual, ...listed(part).filter(isText)].map((path) => normalize(path).replace(/(.)[/\\]$/, "$1"))),
  ];
  const capabilities = (Object.keys(layout.parts) as BundleCapability[]).filter(
    (part) => isThere(layout.parts[part]) || listed(part).length > 0,
  );

  const id = bundleId([text("name"), folder.label ?? basename(root)]);
  const inline = listed("mcpServers").filter(isRecord);
  const decoded = decodeManifest({
    id,
    configSchema: {},
    name: text("name"),
    description: text("description"),
    version: text("version"),
    skills: placesOf("skills", [layout.parts.skills].filter(isThere)),
    mcpServers: Object.fromEntries(inline.flatMap((servers) => Object.entries(servers))),
  });
  const checked = Either.all([
    trustedPath(folder, "."),
    file,
    Either.mapLeft(
      decoded,
      (issues): Problem => ({
        code: "manifest_invalid",
        message: `${formatIssues(issues)}.`,
        fix: "Give the bundle another name.",
        location: document?.locate(["name"]),
      }),
    ),
  ]);
  return {
    manifest: Either.getOrUndefined(decoded)?.manifest ?? { id, configSchema: {} },
    origin,
    handedIn,
    rootDir: root,
    source: root,
    bundle: { format, capabilities, serverFiles: placesOf("mcpServers", [layout.parts.mcpServers]) },
    code: { files: { main: [] } },
    problem: Either.getOrUndefined(Either.flip(checked)),
    locateInManifest: document?.locate,
    warnings: capabilities
      .filter((part) => WHY_INACTIVE[part])
      .map((part) => ({
        code: "bundle_part_inactive",
        message: `The bundle's ${part} are inactive: ${WHY_INACTIVE[part]}.`,
        fix: "No setting changes this. Its MCP servers and skills are used.",
      })),
  };
};
