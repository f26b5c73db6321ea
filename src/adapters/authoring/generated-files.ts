/** The manifest and `package.json` of a tool plugin, as its entry would have them. */
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as Either from "effect/Either";
import { deriveManifest, editsBetween, type ToolMetadata } from "../../domain/authoring/derive.js";
import type { Edit } from "../../domain/config/config-changes.js";
import { formatIssues, formatPath, getIn, isRecord, isText, setIn } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { decodeManifest, MAX_MANIFEST_BYTES } from "../../domain/plugins/manifest.js";
import type { PackageBlock } from "../../domain/plugins/package-entries.js";
import { replaceFile } from "../config/write.js";
import type { PluginFolder } from "../discovery/entry-files.js";
import { MAX_PACKAGE_BYTES, manifestNameIn, readPackage } from "../discovery/plugin-package.js";
import { editJson5 } from "../json5/edit.js";
import { hasOnlyComments } from "../json5/outline.js";
import { parseJson5, readJson5File } from "../json5/read.js";
import { AuthoringError, entryName, pairOf } from "./project.js";

interface Written {
  readonly file: string;
  /** Nothing for a file that is not there yet. */
  readonly text: string | undefined;
  readonly value: Readonly<Record<string, unknown>>;
}

interface StaleFile extends Written {
  readonly edits: ReadonlyArray<Edit>;
}

const readObject = (file: string, code: Problem["code"], maxBytes: number): Either.Either<Written, Problem> => {
  const invalid = (message: string, location = { file }): Either.Either<never, Problem> =>
    Either.left({ code, message, location, fix: `Correct ${basename(file)}.` });
  const read = readJson5File(file, { maxBytes });
  if (Either.isRight(read)) {
    const { text, value } = read.right;
    return isRecord(value) ? Either.right({ file, text, value }) : invalid("The file must hold an object.");
  }
  const { kind, text, message, location } = read.left;
  const isBlank = kind === "missing" || (text !== undefined && hasOnlyComments(text));
  return isBlank ? Either.right({ file, text, value: {} }) : invalid(message, location);
};

/** An entry that is listed in its other form takes that one's place, since a host would load both. */
const listing = (folder: PluginFolder, block: PackageBlock, named: string): PackageBlock => {
  const { extensions = [], runtimeExtensions = [] } = block;
  const { source, built } = pairOf(folder, block, named);
  const indexIn = (list: ReadonlyArray<string>, ...names: string[]): number =>
    list.findIndex((listed) => names.includes(entryName(folder, listed)));
  const own = indexIn(extensions, named);
  if (own >= 0) return { extensions: extensions.with(own, named) };
  if (runtimeExtensions.length > 0) {
    const isListed = indexIn([...extensions, ...runtimeExtensions], source, built) >= 0;
    return isListed ? {} : { extensions: [...extensions, source], runtimeExtensions: [...runtimeExtensions, built] };
  }
  const twin = indexIn(extensions, source, built);
  return { extensions: twin >= 0 ? extensions.with(twin, named) : [...extensions, named] };
};

const checkMetadata = (manifest: unknown, { tools }: ToolMetadata, entry: string): Either.Either<unknown, Problem> => {
  const refuse = (what: string): Either.Either<never, Problem> =>
    Either.left({
      code: "plugin_entry_invalid",
      message: `No manifest can be made from it: ${what}.`,
      fix: "Correct what is passed to defineToolPlugin.",
      location: { file: entry },
    });
  if (!tools.every(({ name }) => isText(name))) return refuse("a tool has no name");
  const names = tools.map(({ name }) => name.trim().toLowerCase());
  const repeated = tools.find((_tool, index) => names.indexOf(names[index] ?? "") !== index);
  if (repeated) return refuse(`two tools are named "${repeated.name}"`);
  return Either.orElse(decodeManifest(manifest), (issues) => refuse(formatIssues(issues)));
};

/** The files that are not in line with the entry. Without `package.json`, the manifest's `version` is the author's. */
export const staleFiles = (
  folder: PluginFolder,
  named: string,
  metadata: ToolMetadata,
): Either.Either<ReadonlyArray<StaleFile>, Problem> =>
  Either.gen(function* () {
    const { root, names } = folder;
    const manifestFile = join(root, manifestNameIn(names) ?? "openclaw.plugin.json");
    const manifest = yield* readObject(manifestFile, "manifest_invalid", MAX_MANIFEST_BYTES);
    const pack = yield* readObject(join(root, "package.json"), "package_invalid", MAX_PACKAGE_BYTES);
    const { key = "openclaw", block, version = "0.0.0" } = readPackage(folder);
    const isPackage = pack.text !== undefined;

    yield* checkMetadata(deriveManifest({}, metadata, version), metadata, join(root, named));
    const derived = deriveManifest(manifest.value, metadata, isPackage ? version : manifest.value.version);
    const listed = { ...(getIn(pack.value, [key]) as object), ...listing(folder, yield* block, named) };
    return [
      { ...manifest, edits: editsBetween(manifest.value, derived) },
      { ...pack, edits: isPackage ? editsBetween(pack.value, setIn(pack.value, [key], listed)) : [] },
    ].filter(({ edits }) => edits.length > 0);
  });

/** The keys that differ, as deep as is useful: `contracts.tools`, and not each element of it. */
export const staleKeys = ({ edits }: StaleFile): string =>
  [...new Set(edits.map(({ path }) => formatPath(path.slice(0, 3).filter((key) => typeof key === "string"))))].join(
    ", ",
  );

export const staleness = (stale: StaleFile): Problem => ({
  code: "metadata_stale",
  message: `${basename(stale.file)} is ${stale.text === undefined ? "missing" : `stale in ${staleKeys(stale)}`}.`,
  fix: 'Run "chela plugins build".',
});

/** Writes all of them, or none. */
export const writeFiles = (files: ReadonlyArray<StaleFile>): void => {
  const failed = (file: string, why: string, fix: string): AuthoringError =>
    new AuthoringError({
      code: "project_write_failed",
      message: `Nothing was written: ${why}.`,
      fix,
      location: { file },
    });
  const planned = files.map(({ file, text, edits }) => {
    const next = editJson5(text ?? "", edits);
    if (basename(file) !== "package.json" && Buffer.byteLength(next) > MAX_MANIFEST_BYTES)
      throw failed(file, `a manifest may not exceed ${MAX_MANIFEST_BYTES} bytes`, "Make the config schema smaller.");
    if (Either.isLeft(parseJson5(file, next)))
      throw failed(file, "it would not read back", "Flatten the config schema.");
    return { file, text, next };
  });
  planned.forEach(({ file, next }, index) => {
    try {
      replaceFile(file, next, 0o664);
    } catch (error) {
      for (const done of planned.slice(0, index)) {
        if (done.text === undefined) rmSync(done.file);
        else replaceFile(done.file, done.text);
      }
      throw failed(file, (error as Error).message, "Make the file and its folder writable.");
    }
  });
};
