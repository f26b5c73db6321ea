import { readlinkSync } from "node:fs";
import * as Either from "effect/Either";
import { isRecord } from "../../domain/data.js";
import { formatLocation, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import { hasOnlyComments } from "../json5/outline.js";
import { type Json5Document, type Json5Fault, readJson5File } from "../json5/read.js";
import type { ConfigFile } from "./environment.js";
import { notAnObject } from "./object.js";

export const LIMITS = { maxBytes: 2 * 1024 * 1024 };

/** The message repeats the location, since an embedder often prints nothing else. */
export const configError = (problem: Problem): ConfigError =>
  new ConfigError({
    ...problem,
    message: problem.location ? `${formatLocation(problem.location)}: ${problem.message}` : problem.message,
  });

const FIXES: Record<Json5Fault["kind"], string> = {
  missing: "Create the file, or correct the path.",
  unreadable: "Name a regular file, saved as UTF-8, that this user may read.",
  "too-large": "Split it into smaller files with $include.",
  syntax: "Correct the JSON5 at that position.",
};

export const fromFault = ({ kind, message, location }: Json5Fault): ConfigError =>
  configError({ code: kind === "syntax" ? "config_syntax" : "config_unreadable", message, location, fix: FIXES[kind] });

const isLink = (path: string): boolean => Either.isRight(Either.try(() => readlinkSync(path)));

/** The top file, as written. Its value is always an object. */
export const readConfigFile = ({ path, namedBy }: ConfigFile): Either.Either<Json5Document, ConfigError> => {
  const empty = (text: string) => Either.right<Json5Document>({ text, value: {}, locate: () => ({ file: path }) });
  return readJson5File(path, LIMITS).pipe(
    Either.orElse((fault) => {
      if (fault.text !== undefined && hasOnlyComments(fault.text)) return empty(fault.text);
      if (fault.kind !== "missing") return Either.left(fromFault(fault));
      // A broken link is a config that went astray, and running without it would drop its restrictions.
      if (isLink(path)) return Either.left(fromFault({ ...fault, message: "This is a link to a missing file." }));
      if (namedBy === "default") return empty("");
      const subject = namedBy === "option" ? "The config file" : `The config file that ${namedBy} names`;
      return Either.left(fromFault({ ...fault, message: `${subject} does not exist.` }));
    }),
    Either.filterOrLeft(
      ({ value }) => isRecord(value),
      ({ locate }) => notAnObject(locate([])),
    ),
  );
};

export const goneBlank = ({ path }: ConfigFile): ConfigError =>
  configError({
    code: "config_unreadable",
    message: "The file held settings, and is now empty or missing.",
    fix: "Restore it. To do without settings, write {} in it.",
    location: { file: path },
  });
