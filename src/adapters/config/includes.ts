import { realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import * as Either from "effect/Either";
import type { Variables } from "../../domain/config/env-references.js";
import { childrenOf, isRecord, isText, type Path } from "../../domain/data.js";
import type { Location } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import { type Json5Document, readJson5File } from "../json5/read.js";
import { configError, fromFault, LIMITS } from "./files.js";
import { INCLUDE } from "./object.js";

const MAX_NESTING = 10;
/** In all, counting a file each time. Ten files that each name the next ten times would be ten billion readings. */
const MAX_INCLUDED = { files: 1_000, characters: 16 * 1024 * 1024 };
const MAX_PATH_LENGTH = 4095;

/** A value that remembers where each part of it is written. */
interface Sourced {
  readonly value: unknown;
  readonly members: ReadonlyMap<string, Sourced>;
  readonly where: () => Location;
}

const list = (items: ReadonlyArray<Sourced>, where: () => Location): Sourced => ({
  value: items.map((item) => item.value),
  members: new Map(items.map((item, index) => [`${index}`, item])),
  where,
});

const record = (members: ReadonlyMap<string, Sourced>, where: () => Location): Sourced => ({
  value: Object.fromEntries([...members].map(([key, member]) => [key, member.value])),
  members,
  where,
});

/** Objects merge by key, arrays are joined, and otherwise the later value wins. */
const merge = (earlier: Sourced, later: Sourced): Sourced => {
  if (Array.isArray(earlier.value) && Array.isArray(later.value)) {
    return list([...earlier.members.values(), ...later.members.values()], later.where);
  }
  if (!isRecord(earlier.value) || !isRecord(later.value)) return later;
  const members = new Map(earlier.members);
  for (const [key, member] of later.members) {
    const present = members.get(key);
    members.set(key, present ? merge(present, member) : member);
  }
  return record(members, later.where);
};

export const locateIn = (sourced: Sourced, [key, ...rest]: Path): Location => {
  const member = key === undefined ? undefined : sourced.members.get(`${key}`);
  return member ? locateIn(member, rest) : sourced.where();
};

export const realPath = (path: string): string =>
  Either.getOrElse(
    Either.try(() => realpathSync(path)),
    () => path,
  );

export const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
};

interface Source {
  readonly file: string;
  readonly document: Json5Document;
  /** The real paths of the files that led here, and last this one's. */
  readonly chain: ReadonlyArray<string>;
}

/** Replaces each `$include` with what it names. Only the config's folder and `OPENCLAW_INCLUDE_ROOTS` are in reach. */
export const expandIncludes = (
  file: string,
  document: Json5Document,
  variables: Variables,
  beforeReading?: (file: string) => void,
): Either.Either<Sourced, ConfigError> => {
  const roots = [dirname(file), ...(variables.OPENCLAW_INCLUDE_ROOTS?.split(delimiter).filter(isAbsolute) ?? [])];
  const invalid = (source: Source, path: Path, message: string, fix: string) =>
    Either.left(configError({ code: "config_invalid", message, fix, location: source.document.locate(path) }));

  const left = { ...MAX_INCLUDED };

  const include = (source: Source, path: Path, name: unknown): Either.Either<Sourced, ConfigError> => {
    const refuse = (message: string, fix: string) => invalid(source, path, message, fix);
    if (!isText(name)) return refuse("$include takes a path or a list of paths.", 'Write $include: "./other.json5".');
    const target = resolve(dirname(source.file), name);
    if (name.includes("\0") || Math.max(name.length, target.length) > MAX_PATH_LENGTH) {
      return refuse(`The path has a NUL or over ${MAX_PATH_LENGTH} characters.`, "Correct the path.");
    }
    beforeReading?.(target);
    const read = readJson5File(target, LIMITS);
    if (Either.isLeft(read) && read.left.kind === "missing") {
      const message = `The included file ${target} does not exist.`;
      return Either.left(fromFault({ kind: "missing", message, location: source.document.locate(path) }));
    }
    const real = realPath(target);
    if (!roots.some((root) => isInside(realPath(root), real))) {
      return refuse(
        `The included file ${real} is outside the config's folder.`,
        `Move it into ${dirname(file)}, or add its folder to OPENCLAW_INCLUDE_ROOTS.`,
      );
    }
    const chain = [...source.chain, real];
    if (source.chain.includes(real)) {
      return refuse(`The includes form a cycle: ${chain.join(" -> ")}.`, "Remove this $include.");
    }
    if (source.chain.length > MAX_NESTING) {
      return refuse(`Includes nest more than ${MAX_NESTING} deep.`, "Include this file from nearer the top.");
    }
    left.characters -= Either.isRight(read) ? read.right.text.length : 0;
    if (--left.files < 0 || left.characters < 0) {
      const { files, characters } = MAX_INCLUDED;
      return refuse(
        `The includes come to more than ${files} files or ${characters} characters.`,
        "Include fewer. A file counts each time that it is included.",
      );
    }
    return Either.flatMap(Either.mapLeft(read, fromFault), (document) =>
      expand({ file: target, document, chain }, [], document.value),
    );
  };

  const expand = (source: Source, path: Path, value: unknown): Either.Either<Sourced, ConfigError> => {
    const where = () => source.document.locate(path);
    if (typeof value !== "object" || value === null) return Either.right({ value, members: new Map(), where });
    return Either.gen(function* () {
      const members = new Map<string, Sourced>();
      for (const [key, child] of childrenOf(value)) {
        if (key !== INCLUDE) members.set(`${key}`, yield* expand(source, [...path, key], child));
      }
      if (!isRecord(value)) return list([...members.values()], where);
      if (!Object.hasOwn(value, INCLUDE)) return record(members, where);

      const names = value[INCLUDE];
      let included = record(new Map(), where);
      for (const [index, name] of (Array.isArray(names) ? names : [names]).entries()) {
        included = merge(included, yield* include(source, [...path, INCLUDE, index], name));
      }
      if (members.size === 0) return included;
      if (isRecord(included.value)) return merge(included, record(members, where));
      return yield* invalid(
        source,
        [...path, INCLUDE],
        "This $include has other keys beside it, but what it includes is not an object.",
        "Remove the other keys, or include an object.",
      );
    });
  };

  return expand({ file, document, chain: [realPath(file)] }, [], document.value);
};
