import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname } from "node:path";
import * as Either from "effect/Either";
import JSON5 from "json5";
import { type Edit, planEdits } from "../../domain/config/config-changes.js";
import type { Variables } from "../../domain/config/env-references.js";
import { formatIssues, formatPath, getIn, isRecord, nestsDeeperThan, type Path } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import { editJson5 } from "../json5/edit.js";
import { MAX_DEPTH } from "../json5/limits.js";
import { type Json5Document, parseJson5 } from "../json5/read.js";
import type { ConfigFile } from "./environment.js";
import { configError, LIMITS, readConfigFile } from "./files.js";
import { expandIncludes, realPath } from "./includes.js";
import { hasInclude, INCLUDE } from "./object.js";

/** A reader sees the old text or the new, also after a crash. A link stays a link, and mode and owner are kept. */
export const replaceFile = (path: string, text: string, newMode = 0o600): void => {
  const target = realPath(path);
  const old = fs.statSync(target, { throwIfNoEntry: false });
  // A rename would replace even a file that its owner made read-only.
  if (old) fs.accessSync(target, fs.constants.W_OK);
  else fs.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });

  const temporary = `${target}.${randomUUID()}.tmp`;
  const descriptor = fs.openSync(temporary, "wx", old ? 0o600 : newMode);
  try {
    try {
      fs.writeFileSync(descriptor, text);
      if (old) {
        // Only root may give a file away. Anyone else who may write it becomes its owner.
        Either.try(() => fs.fchownSync(descriptor, process.getuid?.() === 0 ? old.uid : -1, old.gid));
        fs.fchmodSync(descriptor, old.mode);
      }
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
};

/** Whether the value at `path` lies under an `$include`, or holds one. */
const meetsInclude = (value: unknown, [key, ...rest]: Path): boolean =>
  key === undefined
    ? hasInclude(value)
    : getIn(value, [INCLUDE]) !== undefined || meetsInclude(getIn(value, [key]), rest);

const whyForeign = ({ namedBy, path }: ConfigFile): Problem | undefined =>
  namedBy === "OPENCLAW_CONFIG_PATH"
    ? {
        code: "config_read_only",
        message: "This config was found through OPENCLAW_CONFIG_PATH, so it is OpenClaw's and is never written.",
        fix: "Give Chela a config file of its own, with --config or CHELA_CONFIG_PATH.",
        location: { file: path },
      }
    : undefined;

const underInclude = (document: Json5Document, path: Path): Problem => ({
  code: "config_read_only",
  message: `${formatPath(path)} cannot be changed, since an $include has a part in it.`,
  fix: "Make the change by hand, or move that section into the main file.",
  location: document.locate(path),
});

export const whyReadOnly = (file: ConfigFile, document: Json5Document, path: Path): Problem | undefined =>
  whyForeign(file) ?? (meetsInclude(document.value, path) ? underInclude(document, path) : undefined);

/** A new element disturbs none of its neighbours, so it counts as one that is not there. */
const pathTouched = (edit: Edit): Path => (edit.op === "insert" ? (edit.from ?? edit.path.with(-1, -1)) : edit.path);

/** As JSON would have it: `undefined` members are gone, and a date is a string. */
const asData = (config: unknown): unknown => JSON5.parse(JSON5.stringify(config));

/** Synchronous from the read to the rename, so that no two writes in a process interleave, whichever host makes them. */
export const writeConfig = (
  file: ConfigFile,
  before: unknown,
  after: unknown,
  variables: Variables,
  isSpelt = false,
): Either.Either<void, ConfigError> =>
  Either.gen(function* () {
    const location = { file: file.path };
    const failed = (cause: string, fix: string) =>
      configError({ code: "config_write_failed", message: `The config was not written: ${cause}.`, fix, location });

    const foreign = whyForeign(file);
    if (foreign) return yield* Either.left(configError(foreign));
    if ([before, after].some((config) => !isRecord(config) || nestsDeeperThan(config, MAX_DEPTH))) {
      return yield* Either.left(
        failed(`it is not an object, contains itself, or nests more than ${MAX_DEPTH} deep`, "Pass plain JSON data."),
      );
    }
    if (hasInclude(after)) {
      return yield* Either.left(failed("it has a key named $include", "Add includes to the file by hand."));
    }

    const document = yield* readConfigFile(file);
    const { value: config } = yield* expandIncludes(file.path, document, variables);
    const edits = yield* Either.mapLeft(planEdits(config, asData(before), asData(after), variables, isSpelt), (issue) =>
      failed(formatIssues([issue]), "Read the config again and repeat the change, or make it in the file by hand."),
    );
    if (edits.length === 0) return;

    const included = edits.find((edit) => meetsInclude(document.value, pathTouched(edit)));
    if (included) return yield* Either.left(configError(underInclude(document, included.path)));

    const text = editJson5(document.text, edits);
    if (Buffer.byteLength(text) > LIMITS.maxBytes) {
      return yield* Either.left(failed(`it would exceed ${LIMITS.maxBytes} bytes`, "Keep bulky data out of it."));
    }
    yield* Either.mapLeft(parseJson5(file.path, text), () =>
      failed("it would not read back", "Make the change by hand."),
    );
    yield* Either.try({
      try: () => replaceFile(file.path, text),
      catch: (error) =>
        failed(
          (error as Error).message,
          "Make the file and its folder writable. In a container, mount the folder and not the file alone.",
        ),
    });
  });
